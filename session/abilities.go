package session

import (
	"context"
	"os"
	"slices"

	"turnview/session/agent"
	"turnview/session/internal/engine"
	"turnview/session/internal/registry"
)

// An Examination is how one agent stands on this machine.
type Examination struct {
	Agent string `json:"agent"`
	Title string `json:"title"`
	agent.Report
}

// Examine asks a short-lived runtime, which loads nothing from any project.
func (p Plan) Examine(ctx context.Context) Examination {
	report := p.adapter.Examine(ctx, agent.Options{Program: p.program()})
	return Examination{Agent: p.Options.Agent, Title: p.Description.Title, Report: report}
}

// program is the agent's executable if the settings name one.
func (p Plan) program() string { return registry.Program(p.Options.Agent) }

func (p Plan) agent() engine.Agent {
	return engine.Agent{Title: p.Description.Title, Adapter: p.adapter, Options: p.agentOptions()}
}

func has[Ability any](p Plan) bool {
	_, ok := p.adapter.(Ability)
	return ok
}

// IsRemote reports whether prompts may leave this machine.
func (p Plan) IsRemote() bool { return has[agent.Remote](p) }

// CanChooseModel reports whether the person can choose a model and an effort.
func (p Plan) CanChooseModel() bool { return has[agent.ModelChooser](p) }

// CanChooseMode reports whether the agent may have modes of its own.
func (p Plan) CanChooseMode() bool { return has[agent.ModeChooser](p) }

// CanSteer reports whether the agent takes further words during a turn.
func (p Plan) CanSteer() bool { return has[agent.Steerer](p) }

// CanCompact reports whether the agent can summarise the conversation.
func (p Plan) CanCompact() bool { return p.agent().CanCompact() }

// CanSignIn reports whether the agent has a sign-in of its own.
func (p Plan) CanSignIn() bool { return has[agent.Signer](p) }

// HasOwnUI reports whether [OpenInOwnUI] can work.
func (p Plan) HasOwnUI() bool { return has[agent.UIProvider](p) }

// LoadedOnTrust returns the files that trusting the project would load. With required, the agent works only in a trusted one.
func (p Plan) LoadedOnTrust() (files []string, required bool) {
	project := p.Options.Project
	if loader, ok := p.agent().Adapter.(agent.ProjectLoader); ok && project != "" {
		files = slices.DeleteFunc(loader.ProjectFiles(project), func(file string) bool {
			_, err := os.Stat(file)
			return err != nil
		})
	}
	return files, project != "" && has[agent.TrustChecker](p)
}

// CheckImages says why a conversation takes no images, whatever its model.
func (p Plan) CheckImages() error { return p.agent().CheckImages(p.Limits.InMemory) }

// CheckModel asks the agent whether it offers the Plan's model, effort and mode.
func (p Plan) CheckModel(ctx context.Context) error {
	chooser, ok := p.adapter.(agent.ModelChooser)
	if !ok {
		return nil
	}
	options := p.agentOptions()
	options.Program = p.program()
	return chooser.CheckModel(ctx, options)
}
