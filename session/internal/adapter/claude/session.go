package claude

import (
	"cmp"
	"context"
	"slices"

	"turnview/session/agent"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/adapter/lifecycle"
)

type session struct {
	lifecycle.Runtime
	options agent.Options
	program install.Program
	// examining is whether there is no conversation.
	examining bool

	folder string
	native agent.Native
	// wire speaks to the runtime that was launched last. The fields after it are what that runtime has said.
	wire      *wire
	catalogue agent.Catalogue
	aliases   map[string]string
	effort    string
	name      string
	planning  bool
	usage     agent.Usage
	// unknown holds the types of line that have been logged.
	unknown map[string]bool
}

func newSession(program install.Program, options agent.Options) *session {
	s := &session{options: options, program: program, native: options.Resume, unknown: map[string]bool{}}
	s.Hooks = lifecycle.Hooks{Title: title, Open: s.start, Resources: s.resources}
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
	turn.Emit(agent.Event{Kind: agent.ModelChosen, Text: s.catalogue.Default, Item: s.effort, Commands: s.catalogue.Commands})
}

func (s *session) Native() agent.Native {
	s.native.Record = locate(s.native.Record)
	return s.native
}

func (*session) TakesImages() bool { return true }

// SetName does not wait, since the turn that reads the response has no use for it.
func (s *session) SetName(ctx context.Context, name string) error {
	if s.Ready() && name != s.name {
		s.wire.request(ctx, "rename_session", object{"title": name})
		s.name = name
	}
	return nil
}

func (s *session) Run(ctx context.Context, turn agent.Turn) error {
	if turn.Cancelled() {
		return agent.ErrCancelled
	}
	r := newRun(s, turn)
	if err := r.sendPrompt(ctx); err != nil {
		return err
	}
	return r.follow(ctx)
}

// Listen implements [agent.Initiator]. Claude Code goes on by itself when a background command ends, or at a time that it has set.
func (s *session) Listen(ctx context.Context) bool {
	for !s.wire.hasWork() {
		l, err := s.wire.read(ctx, nil)
		if err != nil {
			return false
		}
		s.wire.keep(l)
	}
	return true
}

// Follow implements [agent.Initiator].
func (s *session) Follow(ctx context.Context, turn agent.Turn) error {
	s.tellModel(turn)
	return newRun(s, turn).follow(ctx)
}

// HasJobs goes by what Claude Code says, since it also starts MCP servers late, which are no jobs.
func (s *session) HasJobs() bool {
	return s.Ready() && s.Live() && (s.wire.tasks > 0 || s.wire.HasOrphans() || slices.ContainsFunc(s.wire.backlog, line.leadsToWork))
}

// leadsToWork also counts the end of a task, after which Claude Code calls the model.
func (l line) leadsToWork() bool { return l.beginsWork() || l.Subtype == "task_notification" }

// Switch implements [agent.Switcher]. Only a new runtime knows the defaults of the person's settings.
func (s *session) Switch(ctx context.Context, options agent.Options) bool {
	model, effort := options.Model, options.Effort
	dropsChoice := model == "" && s.options.Model != "" || effort == "" && s.options.Effort != ""
	if !s.Ready() || dropsChoice || s.catalogue.Check(model, effort) != nil {
		return false
	}
	// Given a full name, it would try the model out with a request of its own.
	if model != s.options.Model && s.wire.call(ctx, nil, "set_model", object{"model": cmp.Or(s.aliases[model], model)}, nil) != nil {
		return false
	}
	if effort != s.options.Effort && s.wire.call(ctx, nil, "apply_flag_settings", object{"settings": object{"effortLevel": effort}}, nil) != nil {
		return false
	}
	s.options.Model = model
	s.options.Effort = effort
	return s.readChoices(ctx, nil) == nil
}
