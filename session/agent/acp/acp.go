// Package acp drives any agent that speaks the Agent Client Protocol. The messages are the SDK's. Its
// connection is not used: that takes no line over 10 MB, and hangs up on an agent that is quicker than the terminal.
package acp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"turnview/session/agent"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/adapter/jsonrpc"
	"turnview/session/internal/adapter/lifecycle"
	"turnview/session/internal/adapter/released"
)

const (
	examineTime = 30 * time.Second
	// An agent need not exit when its input ends. It gets exitGrace, or closedGrace once it has closed its session.
	exitGrace, closedGrace = time.Second, 100 * time.Millisecond
)

var enforced = map[agent.Access]string{
	agent.Ask:  "Whatever %s asks about waits for you. It decides by itself what that is, and Turnview cannot stop the rest.",
	agent.Edit: "When %s asks about an edit inside the project, that is allowed; its other requests wait for you. Turnview cannot stop what it does unasked.",
	agent.Full: "All that %s asks for is allowed: it can do whatever you can.",
}

// Adapter is the [agent.Adapter] of one agent in the person's settings.
type Adapter struct {
	Name    string
	Command []string
	// Modes names the agent's own mode for an access level.
	Modes map[string]string
}

// Describe offers no read access, since an agent need not ask before it writes.
func (a Adapter) Describe(options agent.Options) (agent.Description, error) {
	description := agent.Description{
		Title:  a.Name,
		Notice: a.Disclosure(),
		Access: []agent.Access{agent.Ask, agent.Edit, agent.Full},
	}
	if text, offered := enforced[options.Access]; offered {
		description.Enforces = fmt.Sprintf(text, a.Name)
	}
	return released.Describe(description, a, options), nil
}

func (a Adapter) find() (install.Program, error) {
	var named string
	if strings.ContainsAny(a.Command[0], `/\`) {
		named = a.Command[0]
	}
	program, err := install.Package{Title: a.Name, Command: a.Command[0]}.Find(named)
	if err != nil && program.Path == "" {
		err = install.Advice(fmt.Sprintf("%s cannot be run: the program “%s” was not found. Install it, or correct its command in Turnview's settings.", a.Name, a.Command[0]))
	}
	return program, err
}

// Examine begins a session, since only that tells the models and whether a sign-in is wanted.
func (a Adapter) Examine(ctx context.Context, _ agent.Options) agent.Report {
	ctx, cancel := context.WithTimeout(ctx, examineTime)
	defer cancel()
	s := a.newSession(install.Program{}, agent.Options{})
	var err error
	if s.program, err = a.find(); err == nil {
		s.options.Home.Folder, err = os.MkdirTemp("", "turnview-examine-")
	}
	if err == nil {
		defer func() { _ = os.RemoveAll(s.options.Home.Folder) }()
		defer s.Stop(ctx)
		err = s.Start(ctx, agent.Turn{Emit: func(agent.Event) {}})
	}
	report := agent.Report{Program: s.program.Path, Version: s.version, Tested: []string{}, Ready: err == nil, Catalogue: s.catalogue()}
	if errors.Is(err, agent.ErrCancelled) {
		report.Advice = fmt.Sprintf("%s gave no answer in %g s. Its command may lack the flag that makes it speak ACP.", a.Name, examineTime.Seconds())
	} else if err != nil {
		report.Advice = err.Error()
	}
	return report
}

// Open runs nothing.
func (a Adapter) Open(options agent.Options) (agent.Session, error) {
	program, err := a.find()
	if err != nil {
		return nil, err
	}
	return a.newSession(program, options), nil
}

type session struct {
	Adapter
	lifecycle.Runtime
	options  agent.Options
	program  install.Program
	native   agent.Native
	prompted bool
	// runtime speaks to the agent that was launched last.
	runtime         *jsonrpc.Peer
	folder, version string
	abilities       sdk.AgentCapabilities
	choices         []sdk.SessionConfigOption
	commands        []agent.Command
	usage           agent.Usage
}

func (s *session) id() sdk.SessionId { return sdk.SessionId(s.native.ID) }

func (a Adapter) newSession(program install.Program, options agent.Options) *session {
	s := &session{Adapter: a, options: options, program: program, native: options.Resume}
	s.Hooks = lifecycle.Hooks{Title: a.Name, Open: s.start, Farewell: s.closeSession, Gone: s.dropVolatileRecord}
	return s
}

func (s *session) Start(ctx context.Context, turn agent.Turn) error {
	if err := s.Runtime.Start(ctx, turn); err != nil {
		return err
	}
	s.announce(turn)
	return nil
}

func (s *session) announce(turn agent.Turn) {
	turn.Emit(agent.Event{Kind: agent.ModelChosen, Text: s.choice(modelChoice).current, Item: s.choice(effortChoice).current, Commands: s.commands})
}

func (s *session) Native() agent.Native { return s.native }
func (s *session) TakesImages() bool    { return s.abilities.PromptCapabilities.Image }

// SetName does nothing: in the stable protocol, only an agent names its sessions.
func (s *session) SetName(context.Context, string) error { return nil }

func (s *session) Run(ctx context.Context, turn agent.Turn) error {
	if turn.Cancelled() {
		return agent.ErrCancelled
	}
	return (&run{session: s, turn: turn, calls: map[sdk.ToolCallId]*call{}, waiting: map[string]permission{}}).follow(ctx)
}

// closeSession returns how long the agent then gets to exit.
func (s *session) closeSession(ctx context.Context) time.Duration {
	if s.abilities.SessionCapabilities.Close == nil {
		return exitGrace
	}
	ctx, cancel := context.WithTimeout(ctx, exitGrace)
	defer cancel()
	if s.runtime.Call(ctx, nil, sdk.AgentMethodSessionClose, sdk.CloseSessionRequest{SessionId: s.id()}, nil) != nil {
		return exitGrace
	}
	return closedGrace
}
