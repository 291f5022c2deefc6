// Package pi drives the Pi coding agent through `pi --mode rpc`.
package pi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"turnview/session/agent"
	"turnview/session/agent/demo"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/adapter/lifecycle"
	"turnview/session/internal/adapter/released"
)

// LocalModel is the model name for the demo's model, served to Pi on loopback.
const LocalModel = "local"

// startUpGrace lets a Pi that is starting exit by itself. Killed while it holds
// the lock on the person's settings, it leaves the lock behind, which holds up the next Pi.
const startUpGrace = 2 * time.Second

// switchesInPlace is the oldest Pi that is known to change its model without writing the person's settings.
const switchesInPlace = "1.10.0"

var (
	npmPackage = install.Package{Title: "Pi", Command: "pi", Name: "@earendil-works/pi-coding-agent", Tested: []string{"0.86.1", "1.10.0"}}
	efforts    = []string{"off", "minimal", "low", "medium", "high", "xhigh", "max"}
	enforced   = map[agent.Access]string{
		agent.Sample: "Pi can read one built-in sample text, and nothing of yours.",
		agent.Read:   "Pi can read any file of yours, and has no tool that runs or changes anything.",
		agent.Ask:    "Pi reads freely. Every edit, command and other tool waits for you. What you allow runs with no sandbox.",
		agent.Edit:   "Pi edits inside the project freely. Commands and other tools wait for you, and run with no sandbox.",
		agent.Full:   "Nothing asks, and there is no sandbox: Pi can do whatever you can.",
	}
)

// Adapter is Pi's [agent.Adapter]. It uses the person's own Pi and sign-in.
type Adapter struct{}

// Describe refuses an effort that no model has.
func (a Adapter) Describe(options agent.Options) (agent.Description, error) {
	if options.Effort != "" && !slices.Contains(efforts, options.Effort) {
		return agent.Description{}, fmt.Errorf("unknown effort %q; choose one of: %s", options.Effort, strings.Join(efforts, ", "))
	}
	description := agent.Description{
		Title:    "Pi",
		Notice:   a.Disclosure(),
		Access:   []agent.Access{agent.Sample, agent.Read, agent.Ask, agent.Edit, agent.Full},
		Enforces: enforced[options.Access],
	}
	if options.Model == LocalModel {
		description.Title = "Pi with the demo model"
		description.Notice = "The real Pi, on the demo's scripted model. It needs no sign-in, and nothing leaves this computer."
		description.Access = []agent.Access{agent.Sample}
	}
	description.EmptyIsDurable = true // released programs may read it
	return released.Describe(description, a.For(options), options), nil
}

// Examine loads the person's own extensions, which may add models and commands, unless one of them is broken.
func (Adapter) Examine(ctx context.Context, options agent.Options) agent.Report {
	var warning string
	report := npmPackage.Examine(ctx, options.Program, func(ctx context.Context, program install.Program, scratch string) (agent.Catalogue, error) {
		try := func(access agent.Access) (agent.Catalogue, error) {
			s := newSession(program, agent.Options{Access: access, Home: agent.Home{Folder: scratch}})
			s.examining = true
			defer s.Stop(ctx)
			err := s.Start(ctx, agent.Turn{Emit: func(agent.Event) {}})
			return s.catalogue, err
		}
		catalogue, err := try(agent.Read)
		if broken, ok := errors.AsType[agent.Broken](err); ok {
			warning = "The extension " + broken.Name + " fails to load."
			return try(agent.Sample)
		}
		return catalogue, err
	})
	report.Advice = strings.TrimSpace(report.Advice + " " + warning)
	return report
}

// Open says what to install if Pi or Node is missing.
func (Adapter) Open(options agent.Options) (agent.Session, error) {
	program, err := npmPackage.Find(options.Program)
	if err != nil {
		return nil, err
	}
	return newSession(program, options), nil
}

type session struct {
	lifecycle.Runtime
	options agent.Options
	program install.Program
	// folder holds our files. It is the conversation's own, or else temporary.
	folder string
	native agent.Native
	// name is the session's name as Pi has it.
	name  string
	local *demo.Server
	// runtime speaks to the Pi that was launched last, with the command in launched.
	runtime   *rpc
	launched  []string
	catalogue agent.Catalogue
	effort    string
	// handled names the commands that an extension runs in place of a prompt.
	handled     []string
	sampleReads int
	// hushed is whether our extension keeps others from starting runs. examining is whether there is no conversation.
	hushed, examining bool
	// version is empty until it is needed.
	version string
	// unknown holds the types of record that have been logged.
	unknown map[string]bool
}

func newSession(program install.Program, options agent.Options) *session {
	s := &session{options: options, program: program, native: options.Resume, unknown: map[string]bool{}}
	s.Hooks = lifecycle.Hooks{
		Title:      "Pi",
		Open:       s.start,
		Resources:  s.resources,
		StartGrace: startUpGrace,
		Gone:       func() { s.hushed = false },
		// A Pi that has asked a question while starting cannot take the answer.
		KeepsStarting: func() bool { return len(s.runtime.dialogs) == 0 },
	}
	return s
}

func (s *session) Start(ctx context.Context, turn agent.Turn) error {
	if err := s.Runtime.Start(ctx, turn); err != nil {
		return err
	}
	if turn.Cancelled() {
		return agent.ErrCancelled
	}
	s.tellModel(turn)
	return nil
}

func (s *session) tellModel(turn agent.Turn) {
	turn.Emit(agent.Event{Kind: agent.ModelChosen, Text: s.catalogue.Default, Item: s.effort, Commands: s.catalogue.Commands})
}

// Switch implements [agent.Switcher]. An older Pi would write the choice to the person's settings, and only a new runtime knows their defaults.
func (s *session) Switch(ctx context.Context, options agent.Options) bool {
	model, effort := options.Model, options.Effort
	keepsChoices := (model != "" || s.options.Model == "") && (effort != "" || s.options.Effort == "")
	wanted := cmp.Or(model, s.catalogue.Default)
	if !s.Ready() || !keepsChoices || s.catalogue.Check(wanted, effort) != nil || !s.isAtLeast(ctx, switchesInPlace) {
		return false
	}
	provider, id, _ := strings.Cut(wanted, "/")
	commands := []command{{Type: "set_model", Provider: provider, ModelID: id}}
	if effort != "" {
		commands = append(commands, command{Type: "set_thinking_level", Level: effort})
	}
	var state facts
	for _, c := range append(commands, command{Type: "get_state"}) {
		if s.runtime.ask(ctx, agent.Turn{}, c, &state) != nil {
			return false
		}
	}
	s.options.Model, s.options.Effort = model, effort
	s.catalogue.Default, s.effort = state.Model.String(), state.ThinkingLevel
	return s.catalogue.Default == wanted && (effort == "" || s.effort == effort)
}

// isAtLeast reports false for a Pi whose version is not known.
func (s *session) isAtLeast(ctx context.Context, version string) bool {
	if s.version == "" {
		s.version = s.program.Version(ctx)
	}
	return s.version != "" && !install.Older(s.version, version)
}

func (s *session) Native() agent.Native { return s.native }

func (s *session) TakesImages() bool {
	model, _ := s.catalogue.Find("")
	return !model.TextOnly
}

// SetName does not wait, since what Pi sends before its reply is for the next turn to read.
func (s *session) SetName(ctx context.Context, name string) error {
	if s.Ready() && name != s.name {
		s.runtime.send(ctx, command{Type: "set_session_name", Name: name})
		s.name = name
	}
	return nil
}

func (s *session) Run(ctx context.Context, turn agent.Turn) error {
	if turn.Cancelled() {
		return agent.ErrCancelled
	}
	r := newRun(s, turn)
	r.sendPrompt(ctx)
	return s.explainFailure(ctx, r.followAll(ctx))
}

func (s *session) Close(ctx context.Context) error {
	s.Stop(ctx)
	var err error
	if s.local != nil {
		err = s.local.Close()
	}
	return errors.Join(err, os.RemoveAll(s.temporary()))
}

// temporary returns the folder, unless it is a stored conversation's.
func (s *session) temporary() string {
	if s.options.Home.Folder != "" {
		return ""
	}
	return s.folder
}
