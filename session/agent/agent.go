// Package agent is what the engine knows of a coding agent. Each package
// under it adapts one agent.
package agent

import (
	"context"
	"encoding/base64"
	"errors"

	"turnview/session/internal/keeper"
)

// Access is how much an agent may do.
type Access string

// The levels, narrowest first.
const (
	// Sample offers the model one tool, which returns a fixed text.
	Sample Access = "sample"
	// Read lets it read, and change nothing.
	Read Access = "read"
	// Ask wants approval for whatever could change something, and Edit for all of that but edits inside the project.
	Ask  Access = "ask"
	Edit Access = "edit"
	Full Access = "full"
)

// Options are a conversation's choices, and the limits that its agent enforces.
type Options struct {
	// Program overrides the search for the agent's executable.
	Program string
	// Model and Effort may be empty for the agent's own default.
	Model, Effort string
	// Mode is one of a [ModeChooser]'s own, or empty for that of the access level.
	Mode string
	// Project is the working folder; without one the agent gets a scratch folder.
	Project string
	// Trusted lets the project's own instructions, skills and extensions load.
	Trusted bool
	Access  Access
	// Guarded names the files and folders of a project that Edit does not cover, since they decide what runs later.
	Guarded []string
	// Without names what has been [Broken], and is not to be loaded.
	Without []string
	// SampleReads limits the sample tool for the whole Session; 0 is no limit.
	SampleReads int
	// NoRetries switches off the agent's own retries and compaction.
	NoRetries bool

	Home Home
	// Resume is the session to go on with. Without a Record a new one begins,
	// which takes this ID if the agent lets its caller choose.
	Resume Native
}

// A Home is a stored conversation's place on disk. With the zero Home, nothing outlasts the Session.
type Home struct {
	// Folder is for the agent's record and scratch files. It may not exist yet.
	Folder string
	// Lock is a file that each runtime's keeper locks until all its processes are gone.
	Lock string
}

// Native is the agent's own session, as the agent has reported it.
type Native struct {
	ID string
	// Record is the file in which the agent keeps it, a line at a time. It may not exist yet.
	Record string
}

// A Description is what people are told about an agent.
type Description struct {
	Title string
	// Notice is shown before anything is sent.
	Notice string
	// Example is a prompt to offer in an empty conversation, if there is a good one.
	Example string
	// Access lists the levels on offer, narrowest first.
	Access []Access
	// Enforces says what the chosen level means for this agent.
	Enforces string

	// Deprecated: ask whether the Adapter is a [Remote], [Restrictable], [ModelChooser], [Steerer] or [Compactor].
	Remote, Trial, Models, Steer, Compact bool
	// Deprecated: ask whether the Adapter is an [ImageTaker], [TrustChecker], [ForkExplainer] or [UIProvider].
	Images, NeedsTrust, ForksAfresh, OwnUI bool
	// Deprecated: see [Traits].
	Traits
}

// An Adapter drives one kind of agent.
type Adapter interface {
	// Describe fails for options that the agent can never take.
	Describe(Options) (Description, error)
	// Examine uses a short-lived runtime that loads nothing of any project.
	Examine(context.Context, Options) Report
	// Open checks that the agent is installed. No runtime starts before the first turn.
	Open(Options) (Session, error)
	// CheckRecord says why a session cannot be resumed from a file, if it cannot.
	CheckRecord(path string) error
	// Branch makes the first lines of a record into one that resumes as a session of its own.
	Branch(record []byte) ([]byte, error)
}

// ErrCancelled is the result of a turn that stopped because it was asked to.
var ErrCancelled = errors.New("cancelled")

// Broken is the failure of a start because of one extension or server, which Without can leave out.
type Broken struct {
	Name string
	Err  error
}

func (b Broken) Error() string { return b.Name + " failed to load: " + b.Err.Error() }

// Refused is the failure of a turn whose prompt the agent has certainly not taken.
type Refused struct{ Err error }

func (r Refused) Error() string { return r.Err.Error() }

// A Session is a conversation with a model. Its methods are called one at a time.
type Session interface {
	// Start brings up a runtime, unless one is live that has loaded the person's
	// instructions, skills and extensions as they are now. It sends no prompt, and ends as Run does.
	Start(ctx context.Context, turn Turn) error
	// Native is known after Start if the agent starts without input, and otherwise after Run.
	Native() Native
	// TakesImages reports, after Start, whether the model in use does.
	TakesImages() bool
	// SetName gives the live runtime's session a name.
	SetName(ctx context.Context, name string) error
	// Run follows a Start. It returns nil once the agent has settled, [ErrCancelled],
	// or the cause of a failure; a failure wins over a cancel. When ctx ends it
	// kills the runtime, and the next Start resumes the conversation in a new one.
	Run(ctx context.Context, turn Turn) error
	// Live reports whether there is a runtime.
	Live() bool
	// HasJobs reports whether a process that the runtime began in a turn is still running.
	HasJobs() bool
	// Stop ends the runtime, by force once ctx ends. The next Start resumes.
	Stop(ctx context.Context)
	// Close is Stop for good, and removes what is not to outlast the Session.
	Close(ctx context.Context) error
}

// An Image is a file that goes to the model with a prompt.
type Image struct {
	Path, MediaType string
	Data            []byte
}

// ImageFromBase64 returns an Image with as much Data as can be decoded. Whoever stores it checks that it is whole.
func ImageFromBase64(encoded string) Image {
	data, _ := base64.StdEncoding.DecodeString(encoded)
	return Image{Data: data}
}

// A Turn is one prompt and the way back for its answer.
type Turn struct {
	Prompt string
	// Typed is the person's own words if Prompt has a transcript of earlier turns as well, and is otherwise empty.
	Typed  string
	Images []Image
	// Compact has the agent summarise the conversation in place of answering.
	Compact bool
	// Last reports that nobody will listen after this turn. So work that the agent is about to begin by itself belongs in it.
	Last bool
	// Cancel is closed to ask the agent to stop.
	Cancel <-chan struct{}
	// Replies answer the questions that were [Asked]. Steers are further words of the person's.
	Replies <-chan Reply
	Steers  <-chan string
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

// Notify emits a [Notice].
func (t Turn) Notify(text string) { t.Emit(Event{Kind: Notice, Text: text}) }

// KeeperCommand is the first argument with which a program that starts runtimes
// is run again. It must then pass the others to [Keep] and exit with the result.
const KeeperCommand = keeper.Command

// Keep runs an agent and ends all its descendants when it, or our parent, goes.
func Keep(args []string) int { return keeper.Main(args) }
