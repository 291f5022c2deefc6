// Package codex drives OpenAI's Codex through `codex app-server`.
package codex

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/adapter/jsonrpc"
	"turnview/session/internal/adapter/lifecycle"
	"turnview/session/internal/adapter/released"
)

const (
	// exitGrace lets a Codex that has no thread open, as when it is examined, close its files.
	exitGrace = 500 * time.Millisecond
	// jobsWait bounds the wait for Codex to list its commands.
	jobsWait = 2 * time.Second
)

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
func (a Adapter) Describe(options agent.Options) (agent.Description, error) {
	description := agent.Description{
		Title:    "Codex",
		Notice:   a.Disclosure(),
		Access:   []agent.Access{agent.Read, agent.Ask, agent.Edit, agent.Full},
		Enforces: levels[options.Access].enforces,
	}
	return released.Describe(description, a, options), nil
}

// Examine starts no thread.
func (Adapter) Examine(ctx context.Context, options agent.Options) agent.Report {
	return npmPackage.Examine(ctx, options.Program, func(ctx context.Context, program install.Program, scratch string) (agent.Catalogue, error) {
		s := newSession(program, agent.Options{Home: agent.Home{Folder: scratch}})
		defer s.Stop(ctx)
		turn := agent.Turn{Emit: func(agent.Event) {}}
		if err := s.connect(ctx, turn); err != nil {
			return s.catalogue, err
		}
		_, err := s.listSkills(ctx, turn)
		s.catalogue.Commands = s.commands()
		return s.catalogue, err
	})
}

// Open says what to install if Codex or Node is missing.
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
	native  agent.Native
	// runtime speaks to the Codex that was launched last.
	runtime *jsonrpc.Peer
	// folder is the working folder.
	folder              string
	name, model, effort string
	catalogue           agent.Catalogue
	// planChosen is whether the person's settings say if the model may keep a plan, and summary what they say of its thinking.
	planChosen bool
	summary    string
	skills     []skill
	// overrides is what the thread was given in place of the person's settings.
	overrides object

	goal goal
	// limits holds the account's, as last reported, by the id of their bucket.
	limits map[string]rateLimits
	// helperNames holds the name of each sub-agent by its thread, and background the commands that have outlasted their turns.
	helperNames map[string]string
	background  map[string]*item
	// stoppedTurns holds the turns that were cancelled, whose last items may come late.
	stoppedTurns map[string]bool
	// told holds the warnings, and the names of unknown things, that have been passed on.
	told map[string]bool
}

func newSession(program install.Program, options agent.Options) *session {
	s := &session{
		options: options, program: program, native: options.Resume,
		limits: map[string]rateLimits{}, helperNames: map[string]string{}, background: map[string]*item{}, told: map[string]bool{},
		stoppedTurns: map[string]bool{},
	}
	s.Hooks = lifecycle.Hooks{Title: "Codex", Open: s.start, Resources: s.resources, StartGrace: exitGrace, Gone: func() { clear(s.background) }}
	return s
}

func (s *session) Start(ctx context.Context, turn agent.Turn) error {
	if err := s.Runtime.Start(ctx, turn); err != nil {
		return err
	}
	s.tellModel(turn)
	return nil
}

func (s *session) tellModel(turn agent.Turn) {
	turn.Emit(agent.Event{Kind: agent.ModelChosen, Text: s.model, Item: s.effort, Commands: s.commands()})
}

// Switch implements [agent.Switcher]. Only a new runtime knows what the person's settings give in place of a choice.
func (s *session) Switch(ctx context.Context, options agent.Options) bool {
	model, effort := options.Model, options.Effort
	keepsChoices := (model != "" || s.options.Model == "") && (effort != "" || s.options.Effort == "")
	model = cmp.Or(model, s.model)
	if !s.Ready() || !keepsChoices || s.catalogue.Check(model, cmp.Or(effort, s.effort)) != nil {
		return false
	}
	params := object{"threadId": s.native.ID, "model": model}
	if effort != "" {
		params["effort"] = effort
	}
	if s.runtime.Call(ctx, nil, "thread/settings/update", params, nil) != nil {
		return false
	}
	if model != s.model || s.options.Model != "" {
		s.options.Model = model
	}
	s.options.Effort = effort
	s.model = model
	s.effort = cmp.Or(effort, s.effort)
	return true
}

func (s *session) Native() agent.Native { return s.native }

func (s *session) TakesImages() bool {
	model, _ := s.catalogue.Find(s.model)
	return !model.TextOnly
}

// SetName also makes a new thread durable.
func (s *session) SetName(ctx context.Context, name string) error {
	if !s.Ready() || name == s.name {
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
	defer s.watchGuarded(turn)()
	r := newRun(s, turn)
	r.begin(ctx)
	return r.follow(ctx)
}

// HasJobs asks Codex, since it also starts MCP servers late, which are no jobs.
func (s *session) HasJobs() bool {
	if !s.Live() {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), jobsWait)
	defer cancel()
	for _, thread := range s.threadsOf(s.background) {
		if terminals, err := s.terminals(ctx, thread); len(terminals) > 0 || err != nil && s.runtime.HasJobs() {
			return true
		}
	}
	return s.runtime.HasOrphans() || slices.ContainsFunc(s.runtime.Backlog, beginsWork)
}

// threadsOf returns our own thread, and those of the sub-agents that have some of the items.
func (s *session) threadsOf(items map[string]*item) []string {
	threads := []string{s.native.ID}
	for _, it := range items {
		if !slices.Contains(threads, it.thread) {
			threads = append(threads, it.thread)
		}
	}
	return threads
}

type terminal struct{ ItemID, ProcessID string }

// terminals lists the commands that are still running.
func (s *session) terminals(ctx context.Context, thread string) ([]terminal, error) {
	var list struct{ Data []terminal }
	err := s.runtime.Call(ctx, nil, "thread/backgroundTerminals/list", object{"threadId": thread}, &list)
	return list.Data, err
}
