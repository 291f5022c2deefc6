// Package acp drives any agent that speaks the Agent Client Protocol. The messages are the SDK's. Its
// connection is not used: that takes no line over 10 MB, and hangs up on an agent that is quicker than the terminal.
package acp

import (
	"context"

	"turnview/session/agent"
	"turnview/session/internal/adapter/install"
)

// A Profile is what the protocol leaves open, for one program. The zero Profile assumes nothing.
type Profile struct {
	// Names are those by which the program introduces itself.
	Names   []string
	Package install.Package
	// Args make the program speak the protocol, and SignInArgs run its own sign-in.
	Args, SignInArgs []string
	// Enforces says what each level on offer means.
	Enforces map[agent.Access]string
	// Instructions are the names in a project, or above it, that it loads once that is trusted.
	Instructions []string

	// Prepare makes a level true for one start. It may write to the Home's Folder, which exists.
	Prepare func(agent.Options) (Setup, error)
	// Modes names the mode for a level. Unasking lists those that need full access.
	Modes    map[agent.Access]string
	Unasking []string
	// Renamed gives the name that a newer version has for a mode.
	Renamed map[string]string
	// SessionMeta goes with the request that opens a session.
	SessionMeta map[string]any
	// Commands are those that it takes, but does not list.
	Commands []agent.Command

	// RefusesSignedOut is whether a session proves a sign-in.
	RefusesSignedOut bool
	// NeverResume is for a program that harms a session by loading it. Each runtime is told the conversation instead.
	NeverResume bool
	AfterCancel Memory
	// DeniesTogether is whether a denial also ends the other calls that wait for an answer.
	DeniesTogether bool
	// TokensPerPrompt is whether it counts each prompt's tokens, where the protocol wants the session's.
	TokensPerPrompt bool
	// ModePrefix starts a piece of an answer that really reports a change of mode.
	ModePrefix string
	// Mend corrects a call after each of its updates.
	Mend func(context.Context, *Call)
}

// A Setup is what a start needs beyond the program's command.
type Setup struct {
	Args, Env []string
	// Mode takes the place of the level's.
	Mode string
	// Check, if any, fails unless the started program has taken the Setup.
	Check func() error
}

// Memory is what an agent sends its model of a turn that did not finish.
type Memory int

// The kinds of Memory. The zero value is for an agent of which that is not known.
const (
	KeepsAnswer Memory = iota + 1
	LosesAnswer
	// LosesTurn is for an agent that drops the prompt too. The next prompt retells that turn.
	LosesTurn
)
