package acp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
)

// A signInMethod with no Type is one that the agent carries out by itself.
type signInMethod struct{ ID, Type string }

// An account is what the agent has said of its sign-in.
type account int

const (
	unknownAccount account = iota
	signedIn
	signedOut
)

// note reads an extension that several agents share.
func (a *account) note(m jsonrpc.Message) {
	var report struct{ AuthStatus struct{ Kind string } }
	if m.Method != "_auth/status_update" || jsonrpc.Loosely(m.Params, &report) != nil {
		return
	}
	switch report.AuthStatus.Kind {
	case "":
	case "none":
		*a = signedOut
	default:
		*a = signedIn
	}
}

// isSignedIn is for a session that has been opened. It is false where that is not known.
func (s *session) isSignedIn() bool { return s.profile.RefusesSignedOut || s.account == signedIn }

func (s *session) checkSignIn() error {
	if s.account == signedOut {
		return s.wantsSignIn("it has no account")
	}
	return nil
}

// ownMethods returns the ids of the ways in which the agent signs in by itself.
func (s *session) ownMethods() (ids []string) {
	for _, method := range s.greeting.AuthMethods {
		if method.Type == "" || method.Type == "agent" {
			ids = append(ids, method.ID)
		}
	}
	return ids
}

// signIn reports whether the agent has signed in. That may open a browser or change the
// agent's settings, so it is asked for only if the person has named a way, or has sent a prompt and there is only one.
func (s *session) signIn(ctx context.Context, turn agent.Turn) bool {
	method := s.settings.SignIn
	if own := s.ownMethods(); method == "" && len(own) == 1 && !s.examining && s.profile == unknownProgram {
		method = own[0]
	}
	return method != "" && s.runtime.Call(ctx, turn.Cancel, sdk.AgentMethodAuthenticate, map[string]any{"methodId": method}, nil) == nil
}

func (s *session) explain(err error) error {
	if refusal, refused := errors.AsType[*jsonrpc.Failure](err); refused && refusal.Code == signInRequired {
		return s.wantsSignIn(strings.TrimSuffix(refusal.Error(), "."))
	}
	return err
}

func (s *session) wantsSignIn(why string) error {
	advice := "Sign in with the agent's own program, in a terminal tab for example, and try again."
	if s.isBuiltIn() {
		command := append([]string{s.profile.Package.Command}, s.profile.SignInArgs...)
		advice = fmt.Sprintf("Run “%s” in a terminal to sign in, and try again.", strings.Join(command, " "))
	} else if own := s.ownMethods(); len(own) > 0 && s.profile == unknownProgram {
		advice += " If that is not enough, give it a sign_in in Turnview's settings, one of: " + strings.Join(own, ", ") + "."
	}
	return agent.SignedOut(fmt.Sprintf("%s wants a sign-in (%s). %s", s.title, why, advice))
}
