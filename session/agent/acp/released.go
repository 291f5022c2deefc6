// Package acp drives any agent that speaks the Agent Client Protocol.
package acp

import (
	"context"

	"turnview/session/agent"
	"turnview/session/internal/adapter/acp"
)

// Adapter is the [agent.Adapter] of one agent in the person's settings.
//
// Deprecated: name the agent in the settings, and use it through package session, which also knows what particular agents need.
type Adapter struct {
	Name    string
	Command []string
	// Modes names the agent's own mode for an access level.
	Modes map[string]string
}

func (a Adapter) current() agent.Adapter {
	return acp.NewConfigured(a.Name, acp.Settings{Command: a.Command, Modes: a.Modes}, nil)
}

// Describe offers no read access, since an agent need not ask before it writes.
func (a Adapter) Describe(options agent.Options) (agent.Description, error) {
	return a.current().Describe(options)
}

// Examine begins a session, since only that tells the models and whether a sign-in is wanted.
func (a Adapter) Examine(ctx context.Context, options agent.Options) agent.Report {
	return a.current().Examine(ctx, options)
}

// Open runs nothing.
func (a Adapter) Open(options agent.Options) (agent.Session, error) { return a.current().Open(options) }

// CheckRecord cannot know whether the agent still has the session.
func (a Adapter) CheckRecord(path string) error { return a.current().CheckRecord(path) }

// Branch always fails, since the protocol cannot cut a session at a turn.
func (a Adapter) Branch(record []byte) ([]byte, error) { return a.current().Branch(record) }
