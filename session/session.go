// Package session is the application side of a conversation. It puts an engine, which owns
// the conversation, together with an agent, the store, and a terminal or a socket.
package session

import (
	"context"
	"errors"
	"math"
	"os"

	"turnview/session/internal/engine"
	"turnview/session/internal/runner"
	"turnview/session/internal/viewer"
	"turnview/session/store"
)

// The exit statuses of a connection, and of every Turnview command.
const (
	ExitDone     = 0
	ExitFailed   = 1
	ExitNotBegun = 2
)

// CompactPrompt is what a turn that compacts shows as its prompt.
const CompactPrompt = engine.CompactPrompt

// Config says how to run a connection.
type Config struct {
	// Plan is for a new conversation. With Conversation, only its Limits count.
	Plan Plan
	// Conversation is the id of a stored one to go on with.
	Conversation string
	// Who is how another writer is told of this one.
	Who string
	// Status sends typed status messages in place of the markers.
	Status bool
	// Pipes skips the check for a terminal, and raw mode.
	Pipes                 bool
	Stdin, Stdout, Stderr *os.File

	// Attach shows a Conversation that another process holds, so that the end of
	// the connection leaves a turn running. If none does, it starts a runner.
	Attach bool
	// NoRunner has Attach fail where it would start a runner.
	NoRunner bool
	// FromTurn has Attach first show the stored turns from this one on.
	FromTurn int
}

// Run holds one connection and returns its exit status, having reported any failure. When
// ctx ends, the connection fails with its cause. On return the terminal's mode is as it
// was, and unless the connection was attached, no runtime is left.
func Run(ctx context.Context, config Config) int {
	limits := config.Plan.Limits
	ctx, cancel := engine.WithDeadline(ctx, limits.ConnectionTime, "the connection")
	defer cancel()
	if config.Attach {
		limits.Stall = math.MaxInt64 // a terminal that is paused holds no turn up
	}
	screen, err := viewer.Open(ctx, viewer.Config{
		Stdin: config.Stdin, Stdout: config.Stdout, Stderr: config.Stderr, Status: config.Status, Pipes: config.Pipes,
		Negotiation: limits.Negotiation, Stall: limits.Stall, CommandBytes: limits.CommandBytes,
	})
	if err != nil {
		return ExitNotBegun
	}
	defer screen.Close()

	open := OpenStore
	if limits.InMemory {
		open = store.InMemory
	}
	s, err := open()
	if err != nil {
		return fail(screen, err)
	}
	defer func() { _ = s.Close() }() // everything has been committed
	if config.Attach {
		return attach(ctx, s, config, screen)
	}
	return own(ctx, s, config, screen)
}

func fail(screen *viewer.Viewer, err error) int {
	screen.Fail(engine.FailureStatus(err))
	return ExitFailed
}

// failToBegin is fail for an error that came before the conversation was ours.
func failToBegin(screen *viewer.Viewer, err error) int {
	status := fail(screen, err)
	if _, refused := errors.AsType[store.Refusal](err); refused {
		return ExitNotBegun
	}
	return status
}

// own runs the engine in this process, so that the end of the connection interrupts a turn.
func own(ctx context.Context, s *store.Store, config Config, screen *viewer.Viewer) int {
	plan := config.Plan
	if config.Conversation != "" {
		var err error
		if plan, err = storedPlan(s, config.Conversation); err != nil {
			return failToBegin(screen, err)
		}
		runner.AskToYield(ctx, s, config.Conversation)
	}
	server := &runner.Server{Store: s}
	defer server.Drain()
	setUp := engineConfig(s, config.Plan.Limits, config.Who, config.Conversation)
	setUp.Choices = plan.Choices()
	setUp.Owner = screen
	if !config.Plan.Limits.InMemory {
		setUp.Serve = server.ServeIfPossible
	}
	e, err := engine.Open(ctx, setUp)
	if err != nil {
		return failToBegin(screen, err)
	}
	if plan.Options.Trust {
		err = s.SetTrust(plan.Options.Project, true)
	}
	if err == nil {
		err = plan.checkInstalled(ctx)
	}
	if err != nil {
		e.Abandon(ctx)
		return fail(screen, err)
	}
	screen.PassRequests(ReadImages, e.Ask)
	if err := e.Run(ctx); err != nil {
		return fail(screen, err)
	}
	return ExitDone
}

func storedPlan(s *store.Store, conversation string) (Plan, error) {
	c, err := s.Get(conversation)
	if err != nil {
		return Plan{}, err
	}
	return Resume(c.Choices)
}
