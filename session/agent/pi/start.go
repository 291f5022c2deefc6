package pi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/adapter/stamp"
)

const (
	missingSignIn = agent.SignedOut("Pi is not signed in to any model. Run “pi” in a terminal, type /login, and try again.")
	oldestNode    = "22.19.0"
	// checksSignIn is the oldest Pi that is known to have “pi auth check”. Another would take those words as a prompt.
	checksSignIn = "1.10.0"
)

type model struct {
	Provider, ID     string
	Reasoning        bool
	Input            []string
	ThinkingLevelMap map[string]*string
}

func (m model) String() string { return m.Provider + "/" + m.ID }

// efforts follows Pi's rule, since asking about a model means switching to it, which may rewrite the person's settings.
func (m model) efforts() []string {
	return slices.DeleteFunc(slices.Clone(efforts), func(level string) bool {
		mapped, named := m.ThinkingLevelMap[level]
		if !m.Reasoning {
			return level != "off"
		}
		return named && mapped == nil || !named && (level == "xhigh" || level == "max")
	})
}

// facts is the replies to the questions that a new runtime is asked.
type facts struct {
	SessionID, SessionName, ThinkingLevel string
	Model                                 model
	Models                                []model
	Levels                                []string
	Commands                              []struct{ Name, Description, Source string }
}

// start waits for Pi and checks its choices, since Pi lets bad ones pass.
func (s *session) start(ctx context.Context, turn agent.Turn) error {
	if !s.Launched() {
		if err := s.launch(ctx, turn.Cancel); err != nil {
			return err
		}
	}
	var f facts
	for _, question := range []string{"get_state", "get_available_models", "get_available_thinking_levels", "get_commands"} {
		if err := s.runtime.ask(ctx, turn, command{Type: question}, &f); errors.Is(err, agent.ErrCancelled) {
			return err
		} else if err != nil {
			return s.explainStop(ctx, err)
		}
	}
	s.catalogue, s.handled = agent.Catalogue{Default: f.Model.String()}, nil
	if len(f.Models) == 0 {
		s.catalogue.Default = "" // Pi reports a placeholder
	}
	for _, m := range f.Models {
		offer := agent.Model{ID: m.String(), Efforts: m.efforts(), TextOnly: !slices.Contains(m.Input, "image")}
		if offer.ID == s.catalogue.Default {
			offer.Efforts = f.Levels
		}
		s.catalogue.Models = append(s.catalogue.Models, offer)
	}
	for _, c := range f.Commands {
		if c.Name == hushCommand {
			continue
		}
		if c.Source == "extension" {
			s.handled = append(s.handled, "/"+c.Name)
		}
		if s.options.Access != agent.Sample {
			s.catalogue.Commands = append(s.catalogue.Commands, agent.Command{Name: c.Name, Description: c.Description})
		}
	}
	if err := s.verify(f); err != nil {
		return err
	}
	s.native.ID = f.SessionID
	s.name = f.SessionName
	s.effort = f.ThinkingLevel
	return nil
}

func (s *session) verify(f facts) error {
	// Pi also takes a part of a name, or one that it does not know.
	wanted := cmp.Or(s.options.Model, f.Model.String())
	if wanted == f.Model.ID || wanted == LocalModel {
		wanted = f.Model.String()
	}
	switch {
	case len(f.Models) == 0:
		return missingSignIn
	case s.runtime.folder == "":
		return errors.New("the Turnview extension did not load in Pi, so nothing would ask for approval")
	}
	return cmp.Or(s.catalogue.Check(wanted, s.options.Effort), agent.Differs("model", wanted, f.Model.String()),
		agent.Differs("effort", s.options.Effort, f.ThinkingLevel), stamp.SameFolder(s.workingFolder(), s.runtime.folder))
}

var (
	brokenExtension = regexp.MustCompile(`Failed to load extension "(.+?)": (.*)`)
	unknownModel    = regexp.MustCompile(`Model ".*" not found|Unknown provider`)
)

// explainStop improves on the words with which Pi stops at its start. They only ever change the message.
func (s *session) explainStop(ctx context.Context, stopped error) error {
	if len(s.runtime.dialogs) > 0 {
		return install.Advice("An extension asked a question while Pi was starting. Pi cannot take an answer then, and stopped. Run “pi” in a terminal to answer it, or switch that extension off.")
	}
	if found := brokenExtension.FindStringSubmatch(stopped.Error()); found != nil && found[1] != filepath.Join(s.folder, extensionFile) {
		return agent.Broken{Name: found[1], Err: errors.New(found[2])}
	}
	if s.options.Model != "" && unknownModel.MatchString(stopped.Error()) {
		if report := (Adapter{}).Examine(ctx, s.options); report.Ready {
			return cmp.Or(report.Check(s.options.Model, ""), stopped)
		}
	}
	if strings.TrimSuffix(filepath.Base(s.program.Interpreter), ".exe") == "node" {
		if version := (install.Program{Path: s.program.Interpreter}).Version(ctx); install.Older(version, oldestNode) {
			return install.Advice(fmt.Sprintf("Pi cannot run on Node.js %s. %s, and try again.", version[:strings.LastIndexByte(version, '.')], install.GetNode))
		}
	}
	return stopped
}

// authWait bounds Pi's check of a sign-in, for which it may ask the provider.
const authWait = 10 * time.Second

// explainFailure asks Pi whether a model has failed for want of a sign-in. An older Pi cannot tell.
func (s *session) explainFailure(ctx context.Context, failure error) error {
	_, limited := errors.AsType[agent.Limited](failure)
	_, byModel := errors.AsType[modelFailure](failure)
	if !byModel || limited || s.local != nil {
		return failure
	}
	ctx, cancel := context.WithTimeout(ctx, authWait)
	defer cancel()
	provider, _, _ := strings.Cut(s.catalogue.Default, "/")
	if !s.isAtLeast(ctx, checksSignIn) {
		return failure
	}
	words := s.program.Command("auth", "check", "--provider", provider, "--json")
	check := exec.CommandContext(ctx, words[0], words[1:]...)
	check.Dir = s.folder
	check.Env = s.environment()
	output, _ := check.Output() // its status is not 0 for a sign-in that has expired
	var verdict struct{ Status, Reason string }
	// A provider that an extension adds is unknown to that command.
	if json.Unmarshal(output, &verdict) != nil || verdict.Status == "ready" || verdict.Reason == "provider_not_found" {
		return failure
	}
	return agent.SignedOut("Pi's sign-in for " + provider + " no longer works; " + failure.Error())
}

// A modelFailure is the error of a request to the model, as opposed to one of Pi itself.
type modelFailure struct{ error }

func (f modelFailure) Unwrap() error { return f.error }
