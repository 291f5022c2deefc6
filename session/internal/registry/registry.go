// Package registry knows which agents there are: those built in, and those in the person's settings.
package registry

import (
	"maps"
	"slices"

	"turnview/session/agent"
	"turnview/session/agent/acp"
	"turnview/session/agent/codex"
	"turnview/session/agent/demo"
	"turnview/session/agent/pi"
	"turnview/session/internal/adapter/claude"
	"turnview/session/settings"
)

// Default is the agent of a conversation that names none.
const Default = "demo"

var builtIn = map[string]agent.Adapter{Default: demo.Adapter{}, "pi": pi.Adapter{}, "codex": codex.Adapter{}, "claude": claude.Adapter{}}

// guarded holds, by the program that reads them, the names in a project that decide what it runs.
var guarded = map[string][]string{
	"git":      {".git"},
	"turnview": {".worktreesetup"},
	"pi":       {".pi", ".agents"},
	"codex":    {".codex", ".agents"},
	"claude":   {".claude", ".mcp.json"},
	"opencode": {".opencode", "opencode.json", "opencode.jsonc", ".claude", ".agents"},
	"gemini":   {".gemini", ".agents"},
}

// Guarded returns those names for all programs, in lower case: what one agent writes, another may run.
func Guarded() []string {
	names := slices.Concat(slices.Collect(maps.Values(guarded))...)
	slices.Sort(names)
	return slices.Compact(names)
}

// Names returns the built-in agents, and then those of the settings. A newer agent comes later, so that a released list keeps its start.
func Names() []string {
	return slices.Concat(unlessConfigured("codex", Default, "pi", "claude"), configured())
}

// unlessConfigured leaves out the names that the settings give to other agents. Those win, since they may be older than the built-in ones.
func unlessConfigured(names ...string) []string {
	taken := configured()
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(taken, name) })
}

func configured() []string { return slices.Sorted(maps.Keys(settingsFile().Agents())) }

// An Offer is an agent that a person can pick with no more questions.
type Offer struct{ Agent, Model string }

// Offers returns them in the order in which they are shown.
func Offers() []Offer {
	var offers []Offer
	for _, name := range slices.Concat(unlessConfigured(Default, "pi", "codex", "claude"), configured()) {
		offers = append(offers, Offer{Agent: name})
	}
	return append(offers, Offer{Agent: "pi", Model: pi.LocalModel})
}

// Find returns an agent's adapter for a model, which may be empty. It returns nil if there is no such agent.
func Find(name, model string) agent.Adapter {
	if named, ok := settingsFile().Agents()[name]; ok {
		return acp.Adapter{Name: name, Command: named.Command, Modes: named.Modes}
	}
	adapter := builtIn[name]
	if specialiser, ok := adapter.(agent.Specialiser); ok {
		return specialiser.For(agent.Options{Model: model})
	}
	return adapter
}

// Importers returns, by agent, the adapters that can read that agent's own sessions.
func Importers() map[string]agent.Importer {
	importers := map[string]agent.Importer{}
	for name, adapter := range builtIn {
		if importer, ok := adapter.(agent.Importer); ok {
			importers[name] = importer
		}
	}
	return importers
}

// Settings reads the person's settings anew, so that a change needs no restart.
func Settings() settings.Settings {
	chosen, _ := settingsFile().Load() // the window and doctor show what is wrong with the file
	return chosen
}

func settingsFile() settings.File {
	path, err := settings.Path()
	if err != nil {
		return settings.File{}
	}
	return settings.File{Path: path}
}
