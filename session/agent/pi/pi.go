// Package pi drives the Pi coding agent through `pi --mode rpc`.
package pi

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"turnview/session/agent"
	"turnview/session/agent/demo"
)

// LocalModel is the model name for the demo's model, served to Pi on loopback.
const LocalModel = "local"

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
	// commands are the names that Pi would run in place of a prompt.
	commands    []string
	sampleReads int
}

func (s *session) Run(ctx context.Context, turn agent.Turn) error {
	if s.runtime != nil && s.runtime.Exited() {
		s.kill()
		turn.Emit(agent.Event{Kind: agent.Notice, Text: "Pi had stopped. A new one takes over the conversation."})
	}
	if s.runtime == nil && !turn.Cancelled() {
		if err := s.start(ctx, turn); err != nil {
			s.kill()
			return err
		}
	}
	if turn.Cancelled() {
		return agent.ErrCancelled
	}
	return (&run{session: s, turn: turn}).follow(ctx)
}

func (s *session) kill() {
	if s.runtime != nil {
		s.runtime.Kill()
		s.runtime = nil
	}
}

func (s *session) Close(ctx context.Context) error {
	if s.runtime != nil {
		s.runtime.Stop(ctx)
	}
	var err error
	if s.local != nil {
		err = s.local.Close()
	}
	return errors.Join(err, os.RemoveAll(s.scratch))
}
