package acp

import (
	"context"

	"turnview/session/agent"
	"turnview/session/internal/adapter/install"
)

// adapter is what a [BuiltIn] and a [Configured] agent share.
type adapter struct {
	title string
	// profile is nil for an agent that is not known by its command. It may yet be one of known, by its greeting.
	profile *Profile
	known   []*Profile
	// settings have no Command for a built-in agent.
	settings Settings
}

func (a adapter) isBuiltIn() bool { return len(a.settings.Command) == 0 }

// examine begins a session in an empty folder, since only that tells the models and whether a sign-in is wanted.
func (a adapter) examine(ctx context.Context, program install.Program, scratch string) (*session, error) {
	s := a.newSession(program, agent.Options{Access: agent.Ask, Home: agent.Home{Folder: scratch}})
	s.examining = true
	defer s.Stop(ctx)
	if err := s.Start(ctx, agent.Turn{Emit: func(agent.Event) {}}); err != nil {
		return s, err
	}
	s.awaitCommands(ctx)
	return s, s.checkSignIn()
}

// MaxSteers implements [agent.Steerer].
func (adapter) MaxSteers() int { return agent.DefaultMaxSteers }

// ModelTakesImages implements [agent.ImageTaker].
func (adapter) ModelTakesImages(s agent.Session) bool { return s.TakesImages() }

// Disclosure implements [agent.Remote].
func (a adapter) Disclosure() string {
	return "Your prompts, this conversation and whatever " + a.title + " reads are sent to the model that it uses. " +
		"That may use your allowance. Do not enter secrets."
}

// ExplainFork implements [agent.ForkExplainer].
func (a adapter) ExplainFork() string {
	return a.title + " cannot take up a copy of a session, so the model does not know this conversation"
}

// HasModes implements [agent.ModeChooser].
func (adapter) HasModes() {}
