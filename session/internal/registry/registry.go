// Package registry knows which agents there are: those built in, and those in the person's settings.
package registry

import (
	"maps"
	"slices"

	"turnview/session/agent"
	"turnview/session/agent/codex"
	"turnview/session/agent/demo"
	"turnview/session/agent/pi"
	"turnview/session/internal/adapter/acp"
	"turnview/session/internal/adapter/claude"
	"turnview/session/internal/adapter/past"
	"turnview/session/settings"
)

// Default is the agent of a conversation that names none.
const Default = "demo"

// An entry is a built-in agent.
type entry struct {
	name    string
	adapter agent.Adapter
	// guarded are the names in a project that decide what it runs.
	guarded []string
}

// builtIn is in the order in which the agents are offered.
var builtIn = []entry{
	{Default, demo.Adapter{}, nil},
	{"pi", pi.Adapter{}, []string{".pi", ".agents"}},
	{"codex", codex.Adapter{}, []string{".codex", ".agents"}},
	{"claude", claude.Adapter{}, []string{".claude", ".mcp.json"}},
	{"opencode", acp.NewBuiltIn(openCode), []string{".opencode", "opencode.json", "opencode.jsonc", ".claude", ".agents"}},
	{"gemini", acp.NewBuiltIn(gemini), []string{".gemini", ".agents", ".env"}},
}

// known are the programs that are recognised when the settings name them.
var known = []*acp.Profile{openCode, gemini, claudeBridge, codexBridge}

// Guarded returns the guarded names of git, Turnview and all agents, in lower case: what one agent writes, another may run.
func Guarded() []string {
	names := []string{".git", ".worktreesetup"}
	for _, e := range builtIn {
		names = append(names, e.guarded...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Names returns the built-in agents, and then those of the settings. The first release's come in its order, so that its list keeps its start.
func Names() []string {
	const firstRelease = 3
	names := inOrder()
	slices.Sort(names[:firstRelease])
	return names
}

// inOrder lets the settings take a newer built-in agent's name, since they may be older than that.
func inOrder() (names []string) {
	configured := settingsFile().Agents()
	for _, e := range builtIn {
		if _, taken := configured[e.name]; !taken {
			names = append(names, e.name)
		}
	}
	return append(names, slices.Sorted(maps.Keys(configured))...)
}

// An Offer is an agent that a person can pick with no more questions.
type Offer struct{ Agent, Model string }

// Offers returns them in the order in which they are shown.
func Offers() []Offer {
	var offers []Offer
	for _, name := range inOrder() {
		offers = append(offers, Offer{Agent: name})
	}
	return append(offers, Offer{Agent: "pi", Model: pi.LocalModel})
}

// Find returns an agent's adapter for a model, which may be empty. It returns nil if there is no such agent.
func Find(name, model string) agent.Adapter {
	if named, ok := settingsFile().Agents()[name]; ok {
		return acp.NewConfigured(name, acp.Settings(named), known)
	}
	i := slices.IndexFunc(builtIn, func(e entry) bool { return e.name == name })
	if i < 0 {
		return nil
	}
	if specialiser, ok := builtIn[i].adapter.(agent.Specialiser); ok {
		return specialiser.For(agent.Options{Model: model})
	}
	return builtIn[i].adapter
}

// Importers returns, by agent, the adapters that can read that agent's own sessions.
func Importers() map[string]past.Reader {
	importers := map[string]past.Reader{}
	for _, e := range builtIn {
		if importer, ok := e.adapter.(past.Reader); ok {
			importers[e.name] = importer
		}
	}
	return importers
}

// Settings reads the person's settings anew, so that a change needs no restart.
func Settings() settings.Settings {
	chosen, _ := settingsFile().Load() // the window and doctor show what is wrong with the file
	return chosen
}

// Program returns an agent's executable, if the settings name one.
func Program(name string) string { return settingsFile().Programs()[name] }

func settingsFile() settings.File {
	path, err := settings.Path()
	if err != nil {
		return settings.File{}
	}
	return settings.File{Path: path}
}
