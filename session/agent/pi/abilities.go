package pi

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
	return "Your prompts, this conversation and whatever Pi reads are sent to the model that Pi is signed in to. " +
		"That uses your allowance. Do not enter secrets."
}

// Compact implements [agent.Compactor].
func (Adapter) Compact(ctx context.Context, s agent.Session, turn agent.Turn) error {
	turn.Compact = true
	return s.Run(ctx, turn)
}

// UIFor implements [agent.UIProvider].
func (Adapter) UIFor(s agent.Session) agent.Launch { return s.(*session).OwnUI() }

// Restrict implements [agent.Restrictable].
func (Adapter) Restrict(options agent.Options) agent.Options {
	options.NoRetries = true
	return options
}

// withLocalModel is Pi on the demo's model. It has only the abilities that are embedded here.
type withLocalModel struct {
	agent.Adapter
	agent.Steerer
	agent.Restrictable
}

// For implements [agent.Specialiser].
func (a Adapter) For(options agent.Options) agent.Adapter {
	if options.Model == LocalModel {
		return withLocalModel{a, a, a}
	}
	return a
}
