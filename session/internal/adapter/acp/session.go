package acp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"turnview/session/agent"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/adapter/jsonrpc"
	"turnview/session/internal/adapter/lifecycle"
)

// An agent need not exit when its input ends. It gets exitGrace, or closedGrace once it has closed its session.
const exitGrace, closedGrace = time.Second, 100 * time.Millisecond

type session struct {
	adapter
	lifecycle.Runtime
	options   agent.Options
	program   install.Program
	examining bool
	folder    string
	// withoutFlags is set once the program has refused those of the Setup.
	withoutFlags bool

	native   agent.Native
	record   record
	prompted bool
	// forgotten is how many of the latest turns the model lacks.
	forgotten int

	// The rest is of the agent that was launched last.
	runtime  *jsonrpc.Peer
	greeting greeting
	setup    Setup
	account  account
	// id is empty while a session has to be opened.
	id       sdk.SessionId
	choices  choices
	commands []agent.Command
	usage    agent.Usage
	tokens   tokenCounter
	// earlierCalls holds the ids of the calls of turns that have ended.
	earlierCalls map[sdk.ToolCallId]bool
}

func (a adapter) newSession(program install.Program, options agent.Options) *session {
	a.profile = cmp.Or(a.profile, unknownProgram)
	s := &session{adapter: a, options: options, program: program, native: options.Resume, earlierCalls: map[sdk.ToolCallId]bool{}}
	s.Hooks = lifecycle.Hooks{Title: a.title, Open: s.start, Farewell: s.closeSession, Gone: s.dropVolatileRecord}
	return s
}

var unknownProgram = &Profile{}

// Start passes the choices on each time, since the person or the agent may have changed them.
func (s *session) Start(ctx context.Context, turn agent.Turn) error {
	if err := s.Runtime.Start(ctx, turn); err != nil {
		return err
	}
	var err error
	if s.id == "" {
		err = s.open(ctx, turn)
	}
	if err == nil {
		err = s.applyChoices(ctx, turn)
	}
	if err != nil {
		return err
	}
	s.announce(turn)
	return nil
}

func (s *session) announce(turn agent.Turn) {
	turn.Emit(agent.Event{
		Kind: agent.ModelChosen, Text: s.choices.model().current, Item: s.choices.effort().current, Mode: s.choices.mode().current, Commands: s.allCommands(),
	})
}

func (s *session) allCommands() []agent.Command { return slices.Concat(s.commands, s.profile.Commands) }

func (s *session) Native() agent.Native { return s.native }
func (s *session) TakesImages() bool    { return s.greeting.AgentCapabilities.PromptCapabilities.Image }

// SetName does nothing: in the stable protocol, only an agent names its sessions.
func (s *session) SetName(context.Context, string) error { return nil }

// Switch implements [agent.Switcher]. Start does the work, and says what is wrong with a choice.
func (s *session) Switch(_ context.Context, wanted agent.Options) bool {
	dropsChoice := wanted.Model == "" && s.options.Model != "" || wanted.Effort == "" && s.options.Effort != ""
	if dropsChoice {
		return false
	}
	s.options.Model = wanted.Model
	s.options.Effort = wanted.Effort
	s.options.Mode = wanted.Mode
	return true
}

// Forgotten implements [agent.Forgetter]. A command has to start its prompt, so the transcript waits for the next.
func (s *session) Forgotten(prompt string) int {
	if s.isCommand(prompt) {
		return 0
	}
	return s.forgotten
}

func (s *session) isCommand(prompt string) bool { return hasCommand(s.allCommands(), prompt) }

func hasCommand(commands []agent.Command, prompt string) bool {
	return slices.ContainsFunc(commands, func(command agent.Command) bool {
		return strings.HasPrefix(strings.TrimSpace(prompt)+" ", "/"+command.Name+" ")
	})
}

// forgetTurn counts the running turn among those that the model lacks.
func (s *session) forgetTurn() {
	if s.forgotten < agent.AllTurns {
		s.forgotten++
	}
}

func (s *session) Run(ctx context.Context, turn agent.Turn) error {
	if turn.Cancelled() {
		return agent.ErrCancelled
	}
	if strings.HasPrefix(turn.Prompt, "/") {
		s.awaitCommands(ctx)
	}
	if s.options.Access == agent.Read && s.isCommand(turn.Prompt) && !hasCommand(s.profile.Commands, turn.Prompt) {
		return agent.Refused{Err: errors.New("a command of " + s.title + "'s own may write or run something, and this conversation may only read")}
	}
	if turn.Typed != "" && s.forgotten == 0 {
		s.forgotten = agent.AllTurns // a fresh session has all that it knows in this prompt
	}
	r := newRun(s, turn)
	r.sendPrompt(ctx)
	return r.follow(ctx)
}

// Listen implements [agent.Initiator].
func (s *session) Listen(ctx context.Context) bool {
	for len(s.runtime.Backlog) == 0 {
		m, err := s.read(ctx, nil)
		if err != nil {
			return false
		}
		s.takeBetweenTurns(ctx, m)
	}
	return true
}

// Follow implements [agent.Initiator].
func (s *session) Follow(ctx context.Context, turn agent.Turn) error {
	s.announce(turn)
	r := newRun(s, turn)
	r.sent = true
	return r.follow(ctx)
}

// read returns the next message, or [agent.ErrCancelled] once ctx ends or timeout fires.
func (s *session) read(ctx context.Context, timeout <-chan time.Time) (jsonrpc.Message, error) {
	select {
	case line, open := <-s.runtime.Lines():
		return s.runtime.Decode(line, open)
	case <-timeout:
	case <-ctx.Done():
	}
	return jsonrpc.Message{}, agent.ErrCancelled
}

// takeBetweenTurns keeps, for the next turn, what shows that the agent is at work.
func (s *session) takeBetweenTurns(ctx context.Context, m jsonrpc.Message) {
	n, isUpdate := notificationIn(m)
	switch u := n.Update; {
	case m.Method == sdk.ClientMethodSessionRequestPermission && m.ID != nil:
		s.runtime.Keep(m)
	case isUpdate && n.SessionId == s.id && !s.noteSettings(u):
		if u.AgentMessageChunk != nil || u.AgentThoughtChunk != nil || u.ToolCall != nil || len(s.runtime.Backlog) > 0 {
			s.runtime.Keep(m)
		}
	default:
		s.takeWhileOpening(ctx, m)
	}
}

// closeSession returns how long the agent then gets to exit.
func (s *session) closeSession(ctx context.Context) time.Duration {
	if s.greeting.AgentCapabilities.SessionCapabilities.Close == nil || s.id == "" {
		return exitGrace
	}
	ctx, cancel := context.WithTimeout(ctx, exitGrace)
	defer cancel()
	if s.runtime.Call(ctx, nil, sdk.AgentMethodSessionClose, sdk.CloseSessionRequest{SessionId: s.id}, nil) != nil {
		return exitGrace
	}
	return closedGrace
}
