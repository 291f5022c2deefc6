// Package agent is what the turn loop knows of a coding agent. Each package
// under it adapts one agent.
package agent

import (
	"context"
	"errors"

	"turnview/session/agent/internal/keeper"
)

// Access is how much an agent may do.
type Access string

// Sample offers the model one tool, which returns a fixed text.
const Sample Access = "sample"

// Options are a conversation's choices, and the limits that its agent enforces.
type Options struct {
	// Model and Effort may be empty for the agent's own default.
	Model, Effort string
	// SampleReads limits the sample tool for the whole Session; 0 is no limit.
	SampleReads int
	// NoRetries switches off the agent's own retries and compaction.
	NoRetries bool
}

// A Description is what people are told about an agent, and what it can enforce.
type Description struct {
	Title string
	// Notice is shown before anything is sent.
	Notice string
	// Example is a prompt to offer in an empty conversation, if there is a good one.
	Example string
	// Remote is whether prompts may leave the machine.
	Remote bool
	// Access lists the levels on offer, narrowest first.
	Access []Access
	// Trial is whether the agent can keep to the trial profile.
	Trial bool
}

// An Adapter drives one kind of agent.
type Adapter interface {
	// Describe fails for options that the agent can never take.
	Describe(Options) (Description, error)
	// Open checks that the agent is installed. No runtime starts before the first turn.
	Open(Options) (Session, error)
}

// ErrCancelled is the result of a turn that stopped because it was asked to.
var ErrCancelled = errors.New("cancelled")

// A Session is a conversation with a model. Its methods are called one at a time.
type Session interface {
	// Run returns nil once the agent has settled, [ErrCancelled], or the cause
	// of a failure; a failure wins over a cancel. When ctx ends it kills the
	// runtime, and the next Run resumes the conversation in a new one.
	Run(ctx context.Context, turn Turn) error
	// Close ends the runtime, by force once ctx ends, and removes scratch files.
	Close(ctx context.Context) error
}

// A Turn is one prompt and the way back for its answer.
type Turn struct {
	Prompt string
	// Cancel is closed to ask the agent to stop.
	Cancel <-chan struct{}
	// Emit may wait, which slows the agent down.
	Emit func(Event)
}

// Cancelled reports whether Cancel is closed.
func (t Turn) Cancelled() bool {
	select {
	case <-t.Cancel:
		return true
	default:
		return false
	}
}

// A Kind says what an [Event] reports.
type Kind int

// The kinds of event.
const (
	// Sent: the prompt is now in the agent's hands.
	Sent Kind = iota + 1
	// ModelChosen: Text names the model in use.
	ModelChosen
	// Answer and Thinking: Text continues Item.
	Answer
	Thinking
	// ToolStarted: Item calls Tool. Text is its command or path, or else its arguments.
	ToolStarted
	// ToolOutput: Text is more of Item's output, or with Replace all of it so far.
	ToolOutput
	// ToolEnded: Text is Item's whole output, with Failed its error, or with Diff a unified diff.
	ToolEnded
	// Notice: Text tells of something that the agent did, such as a retry.
	Notice
)

// An Event is a step of a turn.
type Event struct {
	Kind                  Kind
	Item                  string
	Tool                  string
	Text                  string
	Failed, Replace, Diff bool
}

// KeeperCommand is the first argument with which a program that starts runtimes
// is run again. It must then pass the others to [Keep] and exit with the result.
const KeeperCommand = keeper.Command

// Keep runs an agent and ends all its descendants when it, or our parent, goes.
func Keep(args []string) int { return keeper.Main(args) }
