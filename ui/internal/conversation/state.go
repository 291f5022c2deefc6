package conversation

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"turnview/session/control"
)

// A Phase is what a conversation is doing.
type Phase int

// The phases.
const (
	Offline Phase = iota
	Connecting
	Ready
	// Sending lasts until the child accepts or refuses the prompt.
	Sending
	Busy
	Cancelling
	Ending
	Disconnecting
)

// State is what the window shows of a conversation.
type State struct {
	Phase Phase
	// Turn is the running or the next turn.
	Turn, TurnLimit int
	// TurnsEnded counts the turns of all connections that have had an outcome.
	TurnsEnded int
	// Outcome is that of the last turn, until another is accepted.
	Outcome control.Outcome
	// Model, Effort and Commands are as the last runtime reported them.
	Model, Effort string
	Commands      []control.SlashCommand
	Usage         control.Usage
	// Limits are those of the agent's account, as it reported them at the time Metered.
	Limits  []control.Limit
	Metered time.Time
	// Questions are the agent's, oldest first. Broken is what kept it from starting.
	Questions []*Question
	Broken    string
	// SignedOut is whether it did not start for want of a sign-in.
	SignedOut bool
	// Note says why the connection ended or a prompt was refused; Trouble, that it is bad news.
	Note             string
	Trouble          bool
	Stored, HasTurns bool
	// Resident is whether a runtime is waiting for the next turn.
	Resident bool

	// Holder is another process that has the conversation, and BusyElsewhere whether it is in a turn.
	Holder        string
	BusyElsewhere bool
	// Obstacle says why no prompt can be sent. If Lost, a fresh session can, and with Afresh will.
	Obstacle     string
	Lost, Afresh bool
	// FolderGone is whether what is Lost is the project's folder.
	FolderGone bool
	Unfinished *Unfinished
	// Unsaved says why the form or the reading position could not be stored.
	Unsaved error
}

// A FormChange tells the form what became of its text.
type FormChange struct {
	// Accepted: the prompt is now in the history. Returned: it never reached the agent, or the store.
	Accepted, Returned bool
	// These are for a prompt that was not the form's.
	AsideAccepted, AsideReturned bool
	// Steers are those that the model never got.
	Steers []string
}

// CanSend reports whether a prompt can be sent.
func (s State) CanSend() bool {
	return !s.InTurn() && s.Phase != Ending && s.Phase != Disconnecting && s.Holder == "" && (s.Obstacle == "" || s.Lost && s.Afresh)
}

// Waiting reports whether the agent needs an answer.
func (s State) Waiting() bool { return slices.ContainsFunc(s.Questions, (*Question).Waits) }

// InTurn reports whether a prompt is on its way or being answered.
func (s State) InTurn() bool { return s.CanCancel() || s.Phase == Cancelling }

// CanCancel reports whether there is a turn to cancel.
func (s State) CanCancel() bool { return s.Phase == Sending || s.Phase == Busy }

// CanEnd reports whether there is a connection to end in good order.
func (s State) CanEnd() bool { return s.CanDisconnect() && s.Phase != Ending }

// CanDisconnect reports whether there is a connection.
func (s State) CanDisconnect() bool { return s.Phase != Offline && s.Phase != Disconnecting }

var phaseNames = map[Phase]string{
	Offline: "Ready", Connecting: "Starting", Ready: "Ready", Sending: "Sending", Busy: "Working",
	Cancelling: "Cancelling", Ending: "Ending the session", Disconnecting: "Disconnecting",
}

// String is the status line.
func (s State) String() string {
	note, _, _ := strings.Cut(s.Note, "\n")
	switch {
	case s.Phase != Offline:
	case !s.CanSend():
		return "Read only"
	case s.Trouble:
		return "Stopped · " + note
	case note != "" && s.Stored:
		return Sentence(note) + " · Send resumes it"
	case note != "":
		return Sentence(note) + " · Send starts a new session"
	}
	parts := []string{phaseNames[s.Phase]}
	if s.Waiting() {
		parts[0] = "Waiting for you"
	}
	if s.TurnLimit > 0 {
		parts = append(parts, fmt.Sprintf("turn %d of %d", s.Turn, s.TurnLimit))
	} else if s.Turn > 0 {
		parts = append(parts, fmt.Sprint("turn ", s.Turn))
	}
	if note != "" {
		parts = append(parts, note)
	} else if s.Phase == Ready && s.Outcome != "" {
		parts = append(parts, "last turn "+string(s.Outcome))
	}
	return strings.Join(parts, " · ")
}

// Sentence gives an error's text a capital.
func Sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
