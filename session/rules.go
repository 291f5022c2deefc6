package session

import (
	"errors"

	"turnview/session/internal/engine"
	"turnview/session/internal/registry"
	"turnview/session/internal/runner"
	"turnview/session/settings"
	"turnview/session/store"
)

// rules are the [engine.Rules] under one profile's limits.
type rules struct{ Limits }

func (r rules) Agent(c store.Conversation) (engine.Agent, error) {
	plan, err := Resume(c.Choices)
	if err != nil {
		return engine.Agent{}, err
	}
	plan.Limits = r.Limits
	chosen := plan.agent()
	chosen.Options.Trusted = c.Trusted
	chosen.Options.Guarded = registry.Guarded()
	if c.Worktree.Name != "" {
		chosen.Options.Project = c.Folder
	}
	chosen.Options.Program = plan.program()
	return chosen, nil
}

func (rules) Obstacle(c store.Conversation) (needsFresh bool, err error) {
	err = Obstacle(c)
	_, needsFresh = errors.AsType[Lost](err)
	return needsFresh, err
}

func (rules) StopsAfterEachTurn() bool { return registry.Settings().Runtime == settings.PerTurn }

// engineConfig returns what every engine of ours is given.
func engineConfig(s *store.Store, l Limits, who, conversation string) engine.Config {
	return engine.Config{
		Store:        s,
		Rules:        rules{l},
		Limits:       engine.Limits{Turns: l.Turns, TurnBytes: l.TurnBytes, TurnTime: l.TurnTime, Grace: l.Grace, Idle: l.Idle, InMemory: l.InMemory},
		Who:          who,
		Conversation: conversation,
		Log:          func(line string) { runner.Log(s, line) },
	}
}
