// Package codex drives OpenAI's Codex through `codex app-server`.
package codex

import (
	"context"
	"errors"
	"time"

	"turnview/session/agent"
	"turnview/session/agent/internal/install"
	"turnview/session/agent/internal/jsonrpc"
	"turnview/session/agent/internal/stamp"
)

// stopGrace lets a runtime that is rebuilt finish its record.
const stopGrace = 2 * time.Second

var npmPackage = install.Package{Title: "Codex", Command: "codex", Name: "@openai/codex", Tested: []string{"0.177.3"}}

type object = map[string]any

// A level is an access level in Codex's terms. It reports a sandbox by another name than it takes.
type level struct{ sandbox, reported, approvals, enforces string }

var levels = map[agent.Access]level{
	agent.Read: {"read-only", "readOnly", "never", "Codex runs commands in its sandbox, where they can read any file of yours, but not write or reach the network."},
	agent.Ask:  {"read-only", "readOnly", "on-request", "Codex runs commands in its read-only sandbox. Every edit, and every command outside the sandbox, waits for you."},
	agent.Edit: {"workspace-write", "workspaceWrite", "on-request", "Codex edits and runs commands in a sandbox that can write to the project and to temporary folders. Anything more waits for you."},
	agent.Full: {"danger-full-access", "dangerFullAccess", "never", "Nothing asks, and there is no sandbox: Codex can do whatever you can."},
}

// Adapter is Codex's [agent.Adapter]. It uses the person's own Codex and sign-in.
type Adapter struct{}

// Describe takes any model and effort, since only a runtime knows which there are.
func (Adapter) Describe(options agent.Options) (agent.Description, error) {
	return agent.Description{
		Title: "Codex",
		Notice: "Your prompts, this conversation and whatever Codex reads are sent to the model that Codex is signed in to. " +
			"That uses your allowance. Do not enter secrets.",
		Access: []agent.Access{agent.Read, agent.Ask, agent.Edit, agent.Full}, Enforces: levels[options.Access].enforces,
		Remote: true, Models: true, Images: true, Steer: true, Compact: true, OwnUI: true,
		// A thread is written only once it has a name or a prompt.
		Traits: agent.Traits{StartsWithoutInput: true},
	}, nil
}

// Examine starts no thread.
func (Adapter) Examine(ctx context.Context, options agent.Options) agent.Report {
	return npmPackage.Examine(ctx, options.Program, func(ctx context.Context, program install.Program, scratch string) (agent.Catalogue, error) {
		s := &session{program: program, options: agent.Options{Home: agent.Home{Folder: scratch}}}
		defer s.Stop(ctx)
		return s.connect(ctx, agent.Turn{Emit: func(agent.Event) {}})
	})
}

// Open says what to install if Codex or Node is missing.
func (Adapter) Open(options agent.Options) (agent.Session, error) {
	program, err := npmPackage.Find(options.Program)
	if err != nil {
		return nil, err
	}
	return &session{options: options, program: program, native: options.Resume}, nil
}

type session struct {
	options agent.Options
	program install.Program
	native  agent.Native
	// runtime is nil, or has the thread open with its choices checked.
	runtime *jsonrpc.Peer
	// folder is the working folder. loaded tells what of the person's the runtime has read.
	folder, loaded      string
	name, model, effort string
	// planChosen is whether the person's settings say if the model may keep a plan.
	textOnly, planChosen bool
	warned               []string
	// limits are the account's, as last reported.
	limits []agent.Limit
	// overrides is what the thread was given in place of the person's settings.
	overrides object
}

func (s *session) Start(ctx context.Context, turn agent.Turn) error {
	switch {
	case s.runtime == nil:
	case s.runtime.Exited():
		s.kill()
		turn.Notify("Codex had stopped. A new one takes over the conversation.")
	case s.loaded != s.resources():
		stopping, cancel := context.WithTimeout(ctx, stopGrace)
		defer cancel()
		s.Stop(stopping)
		turn.Notify(stamp.Changed)
	}
	if turn.Cancelled() {
		return agent.ErrCancelled
	}
	if s.runtime == nil {
		if err := s.start(ctx, turn); err != nil {
			s.kill()
			return err
		}
	}
	turn.Emit(agent.Event{Kind: agent.ModelChosen, Text: s.model, Item: s.effort})
	return nil
}

func (s *session) Native() agent.Native { return s.native }

func (s *session) TakesImages() bool { return !s.textOnly }

// SetName also makes a new thread durable.
func (s *session) SetName(ctx context.Context, name string) error {
	if s.runtime == nil || name == s.name {
		return nil
	}
	err := s.runtime.Call(ctx, nil, "thread/name/set", object{"threadId": s.native.ID, "name": name}, nil)
	if _, refused := errors.AsType[*jsonrpc.Failure](err); err == nil || refused {
		s.name = name
		return nil
	}
	return err
}

func (s *session) Run(ctx context.Context, turn agent.Turn) error {
	if turn.Cancelled() {
		return agent.ErrCancelled
	}
	return newRun(s, turn).follow(ctx)
}

func (s *session) Live() bool { return s.runtime != nil && !s.runtime.Exited() }

// HasJobs asks Codex, since it also starts MCP servers late, which are no jobs.
func (s *session) HasJobs() bool {
	if !s.Live() {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopGrace)
	defer cancel()
	terminals, err := s.terminals(ctx)
	return len(terminals) > 0 || s.runtime.HasOrphans() || err != nil && s.runtime.HasJobs()
}

type terminal struct{ ItemID, ProcessID string }

// terminals lists the commands that are still running.
func (s *session) terminals(ctx context.Context) ([]terminal, error) {
	var list struct{ Data []terminal }
	err := s.runtime.Call(ctx, nil, "thread/backgroundTerminals/list", object{"threadId": s.native.ID}, &list)
	return list.Data, err
}

func (s *session) kill() {
	if s.runtime != nil {
		s.runtime.Kill()
		s.runtime = nil
	}
}

func (s *session) Stop(ctx context.Context) {
	if s.runtime != nil {
		s.runtime.Stop(ctx)
		s.runtime = nil
	}
}

func (s *session) Close(ctx context.Context) error {
	s.Stop(ctx)
	return nil
}
