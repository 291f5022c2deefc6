package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"turnview/session/agent"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/adapter/jsonrpc"
	"turnview/session/internal/adapter/stamp"
	"turnview/session/internal/keeper"
)

const (
	signInRequired   = -32000
	notFound         = -32002
	requestCancelled = -32800
	modelChoice      = sdk.SessionConfigOptionCategoryModel
	effortChoice     = sdk.SessionConfigOptionCategoryThoughtLevel
)

var errCannotResume = errors.New("it cannot resume a session")

func (s *session) start(ctx context.Context, turn agent.Turn) error {
	err := s.connect(ctx, turn)
	var opened sdk.NewSessionResponse
	if err == nil {
		opened, err = s.open(ctx, turn)
	}
	if s.choices = opened.ConfigOptions; err != nil {
		return s.explain(err)
	}
	// The efforts on offer are those of the model.
	if err = s.choose(ctx, turn, modelChoice, "model", s.options.Model); err == nil {
		err = s.choose(ctx, turn, effortChoice, "effort", s.options.Effort)
	}
	if mode := s.Modes[string(s.options.Access)]; err == nil && mode != "" {
		err = s.setMode(ctx, turn, opened.Modes, mode)
	} else if err == nil && len(s.Modes) > 0 && s.options.Access != "" {
		// A resumed session may still be in the mode of a wider level.
		err = install.Advice(fmt.Sprintf("Turnview's settings give %s modes, but none for the access level “%s”. Add one, or choose another level.", s.Name, s.options.Access))
	}
	if err == nil {
		s.runtime.Intercept = nil
	}
	return err
}

func (s *session) connect(ctx context.Context, turn agent.Turn) (err error) {
	if s.folder, err = stamp.WorkingFolder(s.options); err != nil {
		return err
	}
	process, err := s.Launch(keeper.Spec{
		Command: s.program.Command(s.Command[1:]...), Dir: s.folder, Env: s.program.Environ(), Lock: s.options.Home.Lock,
	})
	if err != nil {
		return err
	}
	s.runtime = &jsonrpc.Peer{Runtime: process, Name: s.Name, Intercept: func(ctx context.Context, m jsonrpc.Message) {
		// Loading replays the history, which the store has already.
		if m.ID != nil {
			turn.Notify(s.runtime.Refuse(ctx, m))
		} else if n, ok := notificationIn(m); ok {
			s.noteSettings(n.Update)
		}
	}}
	var greeting struct {
		ProtocolVersion   int
		AgentCapabilities sdk.AgentCapabilities
		AgentInfo         struct{ Version string }
	}
	hello := sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber, ClientInfo: &sdk.Implementation{Name: "turnview", Version: "1"}}
	if err := s.runtime.Call(ctx, turn.Cancel, sdk.AgentMethodInitialize, hello, &greeting); err != nil {
		return err
	} else if greeting.ProtocolVersion != sdk.ProtocolVersionNumber {
		return fmt.Errorf("%s speaks version %d of ACP, and Turnview only version %d", s.Name, greeting.ProtocolVersion, sdk.ProtocolVersionNumber)
	}
	s.abilities, s.version = greeting.AgentCapabilities, greeting.AgentInfo.Version
	return nil
}

func (s *session) open(ctx context.Context, turn agent.Turn) (opened sdk.NewSessionResponse, err error) {
	if !s.hasRecord() {
		if s.prompted { // and the runtime has died since the record was last checked
			return opened, s.lost(errCannotResume)
		}
		err = s.runtime.Call(ctx, turn.Cancel, sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: s.folder, McpServers: []sdk.McpServer{}}, &opened)
		s.native = agent.Native{ID: string(opened.SessionId), Record: s.newRecordPath()}
		return opened, err
	}
	method := sdk.AgentMethodSessionLoad
	if !s.canResume() {
		return opened, s.lost(errCannotResume)
	} else if s.abilities.SessionCapabilities.Resume != nil {
		method = sdk.AgentMethodSessionResume
	}
	err = s.runtime.Call(ctx, turn.Cancel, method, sdk.LoadSessionRequest{SessionId: s.id(), Cwd: s.folder, McpServers: []sdk.McpServer{}}, &opened)
	if refusal, refused := errors.AsType[*jsonrpc.Failure](err); refused && refusal.Code == notFound {
		err = s.lost(refusal)
	} else if refused && refusal.Code != signInRequired {
		err = fmt.Errorf("%w; if that lasts, a fork of the conversation goes on in a fresh session", err)
	}
	return opened, err
}

// lost removes the record, so that a fresh session is offered.
func (s *session) lost(why error) error {
	_ = os.Remove(s.native.Record) // if it stays, the next prompt fails in the same way
	return fmt.Errorf("%s no longer has this conversation: %w", s.Name, why)
}

func (s *session) explain(err error) error {
	if refusal, refused := errors.AsType[*jsonrpc.Failure](err); refused && refusal.Code == signInRequired {
		return install.Advice(fmt.Sprintf("%s wants a sign-in (%v). Sign in with the agent's own program, in a terminal tab for example, and try again.", s.Name, refusal))
	}
	return err
}

// A choice is one of the agent's options. It has no id if the agent does not offer it.
type choice struct {
	id      sdk.SessionConfigId
	current string
	values  []string
}

func (s *session) choice(category sdk.SessionConfigOptionCategory) (c choice) {
	for _, option := range s.choices {
		o := option.Select
		if o == nil || o.Category == nil || *o.Category != category {
			continue
		}
		var offered []sdk.SessionConfigSelectOption
		if o.Options.Ungrouped != nil {
			offered = *o.Options.Ungrouped
		} else if o.Options.Grouped != nil {
			for _, group := range *o.Options.Grouped {
				offered = append(offered, group.Options...)
			}
		}
		for _, one := range offered {
			c.values = append(c.values, string(one.Value))
		}
		c.id, c.current = o.Id, string(o.CurrentValue)
		break
	}
	return c
}

// catalogue gives every model the efforts of the one in use, since asking means switching.
func (s *session) catalogue() agent.Catalogue {
	models := s.choice(modelChoice)
	catalogue := agent.Catalogue{Default: models.current, Commands: s.commands}
	for _, id := range models.values {
		catalogue.Models = append(catalogue.Models, agent.Model{ID: id, Efforts: s.choice(effortChoice).values, TextOnly: !s.TakesImages()})
	}
	return catalogue
}

func (s *session) notOffered(what, wanted string, values []string) error {
	return fmt.Errorf("%s has no %s %q; choose one of: %s", s.Name, what, wanted, cmp.Or(strings.Join(values, ", "), "(it offers none)"))
}

func (s *session) choose(ctx context.Context, turn agent.Turn, category sdk.SessionConfigOptionCategory, what, wanted string) error {
	c := s.choice(category)
	if wanted == "" || wanted == c.current {
		return nil
	} else if !slices.Contains(c.values, wanted) {
		return s.notOffered(what, wanted, c.values)
	}
	var now sdk.SetSessionConfigOptionResponse
	request := sdk.SetSessionConfigOptionRequest{ValueId: &sdk.SetSessionConfigOptionValueId{SessionId: s.id(), ConfigId: c.id, Value: sdk.SessionConfigValueId(wanted)}}
	if err := s.runtime.Call(ctx, turn.Cancel, sdk.AgentMethodSessionSetConfigOption, request, &now); err != nil {
		return err
	}
	s.choices = now.ConfigOptions
	return agent.Differs(what, wanted, s.choice(category).current)
}

func (s *session) setMode(ctx context.Context, turn agent.Turn, modes *sdk.SessionModeState, wanted string) error {
	if s.choice(sdk.SessionConfigOptionCategoryMode).id != "" || modes == nil {
		return s.choose(ctx, turn, sdk.SessionConfigOptionCategoryMode, "mode", wanted)
	}
	var offered []string
	for _, mode := range modes.AvailableModes {
		offered = append(offered, string(mode.Id))
	}
	if !slices.Contains(offered, wanted) {
		return s.notOffered("mode", wanted, offered)
	}
	return s.runtime.Call(ctx, turn.Cancel, sdk.AgentMethodSessionSetMode, sdk.SetSessionModeRequest{SessionId: s.id(), ModeId: sdk.SessionModeId(wanted)}, nil)
}

// noteSettings reports whether an update is one of the session's commands or choices.
func (s *session) noteSettings(update sdk.SessionUpdate) bool {
	if u := update.AvailableCommandsUpdate; u != nil {
		s.commands = nil
		for _, command := range u.AvailableCommands {
			s.commands = append(s.commands, agent.Command{Name: command.Name, Description: command.Description})
		}
	} else if u := update.ConfigOptionUpdate; u != nil {
		s.choices = u.ConfigOptions
	}
	return update.AvailableCommandsUpdate != nil || update.ConfigOptionUpdate != nil
}
