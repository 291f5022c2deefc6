// Package pi drives the Pi coding agent through `pi --mode rpc`.
package pi

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"turnview/session/agent"
	"turnview/session/agent/demo"
)

// LocalModel is the model name for the demo's model, served to Pi on loopback.
const LocalModel = "local"

// startUpGrace lets a Pi that is starting exit by itself. Killed while it holds
// the lock on the person's settings, it leaves the lock behind, and the next Pi
// silently ignores those settings and may pick another provider.
const startUpGrace = 2 * time.Second

var efforts = []string{"off", "minimal", "low", "medium", "high", "xhigh", "max"}

// Adapter is Pi's [agent.Adapter]. It uses the Pi on PATH and the person's own sign-in.
type Adapter struct{}

// Describe refuses an effort that no model has.
func (Adapter) Describe(options agent.Options) (agent.Description, error) {
	if options.Effort != "" && !slices.Contains(efforts, options.Effort) {
		return agent.Description{}, fmt.Errorf("unknown effort %q; choose one of: %s", options.Effort, strings.Join(efforts, ", "))
	}
	description := agent.Description{
		Title: "Pi",
		Notice: "Your prompts, this conversation and the sample file are sent to the model that Pi is signed in to. " +
			"That uses your allowance. Do not enter secrets.",
		Remote: true,
		Access: []agent.Access{agent.Sample},
		Trial:  true,
	}
	if options.Model == LocalModel {
		description.Title, description.Remote = "Pi with the demo model", false
		description.Notice = "The real Pi, on the demo's scripted model. It needs no sign-in, and nothing leaves this computer."
	}
	return description, nil
}

// Open says what to install if Pi or Node is missing.
func (Adapter) Open(options agent.Options) (agent.Session, error) {
	program, err := findProgram()
	if err != nil {
		return nil, err
	}
	return &session{options: options, program: program}, nil
}

type session struct {
	options agent.Options
	program string
	scratch string
	local   *demo.Server
	runtime *rpc
	// ready is whether runtime has started and its choices have been checked.
	ready bool
	// commands are the names that Pi would run in place of a prompt.
	commands    []string
	sampleReads int
}

func (s *session) Run(ctx context.Context, turn agent.Turn) error {
	if s.runtime != nil && s.runtime.Exited() {
		s.kill()
		turn.Emit(agent.Event{Kind: agent.Notice, Text: "Pi had stopped. A new one takes over the conversation."})
	}
	if !s.ready && !turn.Cancelled() {
		if err := s.start(ctx, turn); err != nil {
			// After a mere cancel Pi goes on starting, for the next turn.
			if !errors.Is(err, agent.ErrCancelled) || ctx.Err() != nil {
				s.kill()
			}
			return err
		}
	}
	if turn.Cancelled() {
		return agent.ErrCancelled
	}
	return (&run{session: s, turn: turn, outputs: map[string]string{}}).follow(ctx)
}

func (s *session) kill() {
	if s.runtime == nil {
		return
	}
	if !s.ready {
		ctx, cancel := context.WithTimeout(context.Background(), startUpGrace)
		defer cancel()
		s.runtime.Stop(ctx)
	}
	s.runtime.Kill()
	s.runtime, s.ready = nil, false
}

func (s *session) Close(ctx context.Context) error {
	if s.ready {
		s.runtime.Stop(ctx)
	}
	s.kill()
	var err error
	if s.local != nil {
		err = s.local.Close()
	}
	return errors.Join(err, os.RemoveAll(s.scratch))
}
