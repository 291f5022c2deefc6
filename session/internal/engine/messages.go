package engine

import (
	"errors"
	"time"

	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/internal/item"
	"turnview/session/store"
	"turnview/session/transcript"
)

// The requests that a client can make besides the child's commands in package control.
const (
	// Interrupt kills the agent and ends the engine. A running turn is marked as interrupted.
	Interrupt control.CommandType = "interrupt"
	// Yield ends a runner that has no turn and no job, so that another process can hold the conversation.
	Yield control.CommandType = "yield"
	// Leave lets an idle runner end with its last client, even if it has jobs.
	Leave control.CommandType = "leave"
	// RunQueue sends the queued prompts that are held.
	RunQueue control.CommandType = "run_queue"
)

// A Request is what a client asks of the engine. Each gets exactly one [Update] with Reply set.
type Request struct {
	Type control.CommandType `json:"type"`
	Text string              `json:"text,omitzero"`

	// These belong to a prompt. With Queue, one that comes during a turn waits for its own.
	Operation string             `json:"operation,omitzero"`
	Fresh     bool               `json:"fresh,omitzero"`
	Queue     bool               `json:"queue,omitzero"`
	Images    []store.Attachment `json:"images,omitzero"`
	// Unreadable says why the images could not be read. The engine then refuses the prompt, so that replies stay in order.
	Unreadable string `json:"unreadable,omitzero"`

	// Question is the id of the question that Decision answers.
	Question string           `json:"question,omitzero"`
	Decision control.Decision `json:"decision,omitzero"`

	// Failure ends the engine with that error. Only the owner can send it.
	Failure error `json:"-"`
}

// CompactPrompt is what a turn that compacts shows as its prompt.
const CompactPrompt = "/compact"

func (r Request) prompt() store.Prompt {
	if r.Type == control.Compact {
		return store.Prompt{Text: CompactPrompt, Operation: r.Operation, Compact: true}
	}
	return store.Prompt{Text: r.Text, Images: r.Images, Operation: r.Operation, Fresh: r.Fresh}
}

// An Update is what the engine tells a client. At most one of its pointers is set.
type Update struct {
	Status    *control.Status `json:"status,omitzero"`
	Start     *Start          `json:"start,omitzero"`
	Change    *item.Change    `json:"change,omitzero"`
	Questions *Questions      `json:"questions,omitzero"`
	End       *End            `json:"end,omitzero"`

	// Reply marks the last Update that the client's oldest open Request causes.
	Reply bool `json:"reply,omitzero"`
	// NeedsFresh comes with a refusal that a fresh session would overcome.
	NeedsFresh bool `json:"needs_fresh,omitzero"`
}

// A Start is a turn as far as it has come.
type Start struct {
	Conversation string       `json:"conversation,omitzero"`
	Turn         int          `json:"turn"`
	Prompt       string       `json:"prompt,omitzero"`
	Time         time.Time    `json:"time"`
	ByAgent      bool         `json:"by_agent,omitzero"`
	Undone       store.Extent `json:"undone,omitzero"`
	// Own reports whether it is this client's prompt, in which case an Accepted status follows.
	Own   bool        `json:"own,omitzero"`
	Items []item.Item `json:"items,omitzero"`
}

// Questions lists all the questions that wait now, oldest first.
type Questions struct {
	Open []Question `json:"open,omitzero"`
}

// A Question is one that waits for the person, with all that it is about in Detail.
type Question struct {
	control.Question
	Detail string `json:"detail,omitzero"`
}

// An End is how a turn has ended.
type End struct {
	Turn     int             `json:"turn"`
	Outcome  control.Outcome `json:"outcome"`
	Duration time.Duration   `json:"duration"`
	// Unsent reports that the agent never got the prompt, and Unsaved that the store lacks the turn's end.
	Unsent  bool `json:"unsent,omitzero"`
	Unsaved bool `json:"unsaved,omitzero"`
	// Cause is why a stored turn failed. For a live turn the Failure status that follows says that.
	Cause string `json:"cause,omitzero"`
}

// Replay returns the updates that show a stored turn. The End is nil while the turn runs.
func Replay(conversation string, turn store.Turn) (*Start, *End) {
	start := &Start{Conversation: conversation, Turn: turn.Number, Prompt: turn.Prompt, Time: turn.Started, ByAgent: turn.ByAgent, Undone: turn.Undone, Items: item.Of(turn.Events())}
	if turn.Status == store.Running {
		return start, nil
	}
	return start, &End{Turn: turn.Number, Outcome: control.Outcome(turn.Status), Duration: turn.Duration, Unsent: turn.Delivery == store.Unsent, Cause: turn.Cause}
}

// An Interruption is the loss of whoever a turn depended on, as opposed to a failure of the turn.
type Interruption struct{ Err error }

func (i Interruption) Error() string { return i.Err.Error() }
func (i Interruption) Unwrap() error { return i.Err }

// maxCause keeps a provider's error page from filling the screen.
const maxCause = 4096

// FailureStatus tells of the error with which an engine has ended.
func FailureStatus(err error) control.Status {
	broken, _ := errors.AsType[agent.Broken](err)
	_, signedOut := errors.AsType[agent.SignedOut](err)
	return control.Status{Type: control.Failure, Text: transcript.Clip(err.Error(), maxCause), Broken: broken.Name, SignedOut: signedOut}
}
