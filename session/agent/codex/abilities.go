package codex

import (
	"context"

	"turnview/session/agent"
)

// CheckModel implements [agent.ModelChooser].
func (a Adapter) CheckModel(ctx context.Context, options agent.Options) error {
	return a.Examine(ctx, agent.Options{Program: options.Program}).CheckOptions(options)
}

// MaxSteers implements [agent.Steerer].
func (Adapter) MaxSteers() int { return agent.DefaultMaxSteers }

// ModelTakesImages implements [agent.ImageTaker].
func (Adapter) ModelTakesImages(s agent.Session) bool { return s.TakesImages() }

// Disclosure implements [agent.Remote].
func (Adapter) Disclosure() string {
	return "Your prompts, this conversation and whatever Codex reads are sent to the model that Codex is signed in to. " +
		"That uses your allowance. Do not enter secrets."
}

// Compact implements [agent.Compactor].
func (Adapter) Compact(ctx context.Context, s agent.Session, turn agent.Turn) error {
	turn.Compact = true
	return s.Run(ctx, turn)
}

// UIFor implements [agent.UIProvider].
func (Adapter) UIFor(s agent.Session) agent.Launch { return s.(*session).OwnUI() }
