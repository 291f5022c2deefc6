package session

import (
	"context"
	"maps"
	"slices"

	"turnview/session/agent"
	"turnview/session/settings"
)

// Agents returns the names of the agents, in order.
func Agents() []string { return slices.Sorted(maps.Keys(adapters)) }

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

// currentSettings reads the file each time, so that a change needs no new connection.
func currentSettings() settings.Settings {
	path, err := settings.Path()
	if err != nil {
		return settings.Default()
	}
	chosen, _ := settings.File{Path: path}.Load() // the window and doctor show what is wrong with it
	return chosen
}
