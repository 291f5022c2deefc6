package agent

import (
	"context"
	"math"
)

// The interfaces in this file are an [Adapter]'s optional abilities. An adapter
// has an ability by having its method, and callers ask with a type assertion.

// A Specialiser is an adapter that has other abilities under some options.
type Specialiser interface {
	// For returns the adapter to use with these options.
	For(Options) Adapter
}

// A Remote sends prompts off this machine.
type Remote interface {
	// Disclosure tells the person where their words go, before anything is sent.
	Disclosure() string
}

// A Restrictable can keep to the trial profile.
type Restrictable interface {
	// Restrict returns options under which the agent makes no request of its own, such as a retry.
	Restrict(Options) Options
}

// A ModelChooser lets the person choose a model and an effort.
type ModelChooser interface {
	// CheckModel refuses a model or an effort that the agent does not offer.
	// If the agent cannot be asked it refuses nothing, and the next prompt says why.
	CheckModel(context.Context, Options) error
}

// A ModeChooser may have modes of its own, which its [Catalogue] lists.
type ModeChooser interface {
	// HasModes does nothing.
	HasModes()
}

// A Steerer takes further words from the person during a turn, through [Turn.Steers].
type Steerer interface {
	// MaxSteers is how many steers may wait for the agent at once.
	MaxSteers() int
}

// DefaultMaxSteers suits a [Steerer] whose agent has no limit of its own.
const DefaultMaxSteers = 16

// A Compactor can summarise a conversation, to free the model's context.
type Compactor interface {
	// Compact is like [Session.Run], for a turn that asks for the summary.
	Compact(context.Context, Session, Turn) error
}

// An ImageTaker can pass a prompt's images to a model that takes them.
type ImageTaker interface {
	// ModelTakesImages reports whether the model of a started Session does.
	ModelTakesImages(Session) bool
}

// A TrustChecker loads a project's own instructions and programs even if it is told not to.
type TrustChecker interface {
	// CheckTrust refuses options whose project the person has not trusted.
	CheckTrust(Options) error
}

// A ProjectLoader knows which of a project's files it loads once that is trusted.
type ProjectLoader interface {
	// ProjectFiles returns their paths, whether they exist or not.
	ProjectFiles(project string) []string
}

// A ForkExplainer cannot branch a session, so its forks go on in fresh sessions.
type ForkExplainer interface {
	// ExplainFork says why the model does not know a fork's earlier turns.
	ExplainFork() string
}

// A UIProvider has a terminal UI of its own, whose turns can be read back from its record.
type UIProvider interface {
	Importer
	// UIFor returns the command that takes a started Session up in that UI.
	UIFor(Session) Launch
}

// An Initiator is a [Session] whose agent can begin a turn with no prompt.
type Initiator interface {
	// Listen reads the agent between turns. It returns true when the agent has
	// begun a turn, and false when ctx ends or the runtime does.
	Listen(ctx context.Context) bool
	// Follow is like [Session.Run], for the turn that Listen has found.
	Follow(ctx context.Context, turn Turn) error
}

// A Forgetter is a [Session] whose model can lose turns, which the next prompt then retells.
type Forgetter interface {
	// Forgotten follows a Start, and returns how many of the latest turns to retell with this prompt, or [AllTurns].
	Forgotten(prompt string) int
}

// AllTurns is what a [Forgetter] has forgotten when it has had to begin a new session.
const AllTurns = math.MaxInt

// A Switcher is a [Session] whose live runtime can take another model, effort or mode.
type Switcher interface {
	// Switch reports whether it has. If not, a new runtime gets them, and says what is wrong with them.
	Switch(ctx context.Context, wanted Options) bool
}
