package acp

import (
	"context"
	"errors"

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
func (a Adapter) Disclosure() string {
	return "Your prompts, this conversation and whatever " + a.Name + " reads are sent to the model that it uses. " +
		"That may use your allowance. Do not enter secrets."
}

// CheckTrust implements [agent.TrustChecker].
func (a Adapter) CheckTrust(options agent.Options) error {
	if options.Project != "" && !options.Trusted {
		return errors.New(a.Name + " loads a project's own instructions and programs in any case, so trust the folder first")
	}
	return nil
}

// ExplainFork implements [agent.ForkExplainer].
func (a Adapter) ExplainFork() string {
	return a.Name + " cannot take up a copy of a session, so the model does not know this conversation"
}
