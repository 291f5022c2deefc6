package control

import (
	"bytes"
	"encoding/base64"

	"github.com/go-json-experiment/json"
)

// statusPrefix is the number of Turnview's private OSC.
const statusPrefix = "7787;"

// A StatusType says what a [Status] reports, and so which fields it has.
type StatusType string

// The status messages. A reader ignores types and fields that it does not know.
const (
	// Ready: the child waits for the prompt of Turn, out of TurnLimit if that is not 0.
	Ready StatusType = "ready"
	// Accepted: the last prompt is stored as Turn of Conversation, and the child is busy.
	Accepted StatusType = "accepted"
	// Began: Turn of Conversation is running, and is not that of the last prompt.
	// It was queued, or begun by the agent or another client, or running before we came.
	Began StatusType = "began"
	// Queued: the last prompt is stored, and will be sent after the turns before it.
	Queued StatusType = "queued"
	// Held: the queued prompts wait for the person, for the reason in Text.
	Held StatusType = "held"
	// Occupied: Text says what the agent is doing that shows as nothing else. With no Text that is over, as it is at the turn's end.
	Occupied StatusType = "occupied"
	// Detached: the child has left the conversation as it is, and exits.
	Detached StatusType = "detached"
	// Repeated: the last prompt's operation was Turn, which had Outcome or is running.
	Repeated StatusType = "repeated"
	// Refused: the last prompt was dropped, for the reason in Text.
	Refused StatusType = "refused"
	// Declined: a command other than a prompt had no effect, for the reason in Text.
	Declined StatusType = "declined"
	// Runtime: between turns there is now a runtime, if Resident, or else none.
	Runtime StatusType = "runtime"
	// Model: the agent uses the model named in Text, at Effort and in its own Mode, and has Commands.
	Model StatusType = "model"
	// Used: Usage is the session's so far.
	Used StatusType = "usage"
	// Metered: Limits are those of the agent's account.
	Metered StatusType = "limits"
	// Asked: Question waits for an answer, and Text is all that it is about. Withdrawn: it no longer waits.
	Asked     StatusType = "asked"
	Withdrawn StatusType = "withdrawn"
	// Returned: the model never got the steer in Text.
	Returned StatusType = "returned"
	// Part: Text goes before that of the next message.
	Part StatusType = "part"
	// Annotation: Block of Context, which is appended next, has Role in Turn.
	Annotation StatusType = "annotation"
	// Noted: Block of Context, which is there already, has the Notes.
	Noted StatusType = "notes"
	// TurnEnded: Turn had Outcome. Unsent means that the agent never got its
	// prompt, and Unsaved that the store lacks the turn's end.
	TurnEnded StatusType = "turn_ended"
	// Ended: the child is about to exit 0, for the reason in Text.
	// Resumable means that the conversation's holder has left with nobody having ended the session.
	Ended StatusType = "ended"
	// Failure: the child is about to exit 1 or 2, for the cause in Text. Broken names
	// an extension or server without which the agent may start, and SignedOut says that it wants a sign-in.
	Failure StatusType = "failure"
)

// An Outcome is how a turn ended.
type Outcome string

// The outcomes. A child can report Interrupted only if its terminal is still there.
const (
	Completed   Outcome = "completed"
	Cancelled   Outcome = "cancelled"
	Failed      Outcome = "failed"
	Interrupted Outcome = "interrupted"
)

// A Status is a message from a child that was started with --status.
type Status struct {
	Type         StatusType     `json:"type"`
	Turn         int            `json:"turn,omitzero"`
	TurnLimit    int            `json:"turn_limit,omitzero"`
	Text         string         `json:"text,omitzero"`
	Outcome      Outcome        `json:"outcome,omitzero"`
	Unsent       bool           `json:"unsent,omitzero"`
	Unsaved      bool           `json:"unsaved,omitzero"`
	Resident     bool           `json:"resident,omitzero"`
	Resumable    bool           `json:"resumable,omitzero"`
	Conversation string         `json:"conversation,omitzero"`
	Effort       string         `json:"effort,omitzero"`
	Mode         string         `json:"mode,omitzero"`
	Commands     []SlashCommand `json:"commands,omitzero"`
	Usage        *Usage         `json:"usage,omitzero"`
	Limits       []Limit        `json:"limits,omitzero"`
	Question     *Question      `json:"question,omitzero"`
	Broken       string         `json:"broken,omitzero"`
	SignedOut    bool           `json:"signed_out,omitzero"`
	Context      string         `json:"context,omitzero"`
	Block        string         `json:"block,omitzero"`
	Notes        `json:",embed"`
}

// Sequence returns the status as an escape sequence.
func (s Status) Sequence() []byte {
	return append(base64.StdEncoding.AppendEncode([]byte("\x1b]"+statusPrefix), encode(s)), "\x1b\\"...)
}

// ParseStatus reads the payload of an OSC string, if it is a status message.
func ParseStatus(payload []byte) (Status, bool) {
	var status Status
	encoded, ours := bytes.CutPrefix(payload, []byte(statusPrefix))
	data, err := base64.StdEncoding.AppendDecode(nil, encoded)
	ok := ours && err == nil && json.Unmarshal(data, &status) == nil
	lacking := (status.Type == Asked || status.Type == Withdrawn) && status.Question == nil || status.Type == Used && status.Usage == nil
	return status, ok && !lacking
}
