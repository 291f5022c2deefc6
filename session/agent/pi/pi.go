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
		Access: []agent.Access{agent.Sample, agent.Read},
		Trial:  true,
		// Pi takes an id only for a session that it then writes late; it is given an empty file instead.
		Traits: agent.Traits{StartsWithoutInput: true, EmptyIsDurable: true},
	}
	if options.Access == agent.Read {
		description.Notice = "Pi can read your files, and change none. Your prompts, this conversation and what it reads " +
			"are sent to the model that Pi is signed in to. That uses your allowance."
	}
	if options.Model == LocalModel {
		description.Title, description.Remote, description.Access = "Pi with the demo model", false, []agent.Access{agent.Sample}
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
	return &session{options: options, program: program, native: options.Resume}, nil
}

type session struct {
	options agent.Options
	program string
	// folder holds our files. It is the conversation's own, or else temporary.
	folder string
	native agent.Native
	// name is the session's as Pi has it, and loaded tells what of the person's the runtime has read.
	name, loaded string
	local        *demo.Server
	runtime      *rpc
	// ready is whether runtime has started and its choices have been checked.
	ready bool
	model string
	// commands are the names that Pi would run in place of a prompt.
	commands    []string
	sampleReads int
}

func (s *session) Start(ctx context.Context, turn agent.Turn) error {
	switch {
	case s.runtime == nil:
	case s.runtime.Exited():
		s.kill()
		turn.Emit(agent.Event{Kind: agent.Notice, Text: "Pi had stopped. A new one takes over the conversation."})
	case s.loaded != s.resources():
		stopping, cancel := context.WithTimeout(ctx, startUpGrace)
		defer cancel()
		s.Stop(stopping)
		turn.Emit(agent.Event{Kind: agent.Notice, Text: "Your instructions, skills or extensions have changed, so Pi starts again."})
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
	turn.Emit(agent.Event{Kind: agent.ModelChosen, Text: s.model})
	return nil
}

func (s *session) Native() agent.Native { return s.native }

func (s *session) SetName(ctx context.Context, name string) error {
	if !s.ready || name == s.name {
		return nil
	}
	err := s.runtime.ask(ctx, nil, command{Type: "set_session_name", Name: name}, nil)
	if err == nil {
		s.name = name
	}
	return err
}

func (s *session) Run(ctx context.Context, turn agent.Turn) error {
	if turn.Cancelled() {
		return agent.ErrCancelled
	}
	return (&run{session: s, turn: turn, outputs: map[string]string{}}).follow(ctx)
}

func (s *session) Live() bool { return s.runtime != nil && !s.runtime.Exited() }

func (s *session) HasJobs() bool { return s.ready && s.runtime.HasJobs() }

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

func (s *session) Stop(ctx context.Context) {
	if s.ready {
		s.runtime.Stop(ctx)
	}
	s.kill()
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
