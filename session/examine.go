package session

import (
	"context"
	"maps"
	"slices"

	"turnview/session/agent"
	"turnview/session/agent/acp"
	"turnview/session/settings"
)

// Agents returns the names of the agents: ours in order, and then those of the settings.
func Agents() []string { return append(slices.Sorted(maps.Keys(adapters)), namedAgents()...) }

func namedAgents() []string { return slices.Sorted(maps.Keys(settingsFile().Agents())) }

// adapterFor returns nil if there is no such agent.
func adapterFor(name string) agent.Adapter {
	if adapter := adapters[name]; adapter != nil {
		return adapter
	} else if named, ok := settingsFile().Agents()[name]; ok {
		return acp.Adapter{Name: name, Command: named.Command, Modes: named.Modes}
	}
	return nil
}

// An Examination is how one agent stands on this machine.
type Examination struct {
	Agent string `json:"agent"`
	Title string `json:"title"`
	agent.Report
}

// Examine asks a short-lived runtime, which loads nothing from any project.
func (p Plan) Examine(ctx context.Context) Examination {
	return Examination{p.Options.Agent, p.Description.Title, p.adapter.Examine(ctx, agent.Options{Program: currentSettings().Program(p.Options.Agent)})}
}

// settingsFile is read each time, so that a change needs no new connection.
func settingsFile() settings.File {
	path, err := settings.Path()
	if err != nil {
		return settings.File{}
	}
	return settings.File{Path: path}
}

func currentSettings() settings.Settings {
	chosen, _ := settingsFile().Load() // the window and doctor show what is wrong with it
	return chosen
}
