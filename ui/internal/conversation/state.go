package conversation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"turnview/session/client"
	"turnview/session/control"
	"turnview/ui/internal/words"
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
	// Name is empty until the conversation has one. Trusted is whether its project is.
	Name    string
	Trusted bool
	// Turn is the running or the next turn.
	Turn, TurnLimit int
	// StoredTurns counts those that the store has. Edition changes when one of them does.
	StoredTurns, Edition int
	// Comments counts those that go with the next prompt. Tree and Contest are as in the store.
	Comments      int
	Tree, Contest string
	// Began is when the running turn did.
	Began time.Time
	// Folder is where the agent works, or the project while its worktree is not there. ProjectFolder is that too, but empty with no project.
	Folder, ProjectFolder string
	Worktree              client.Worktree
	// WorktreeBroken is whether the Obstacle is one that restoring that removes.
	WorktreeBroken bool
	// TurnsEnded counts the turns of all connections that have had an outcome.
	TurnsEnded int
	// Outcome is that of the last turn, until another is accepted.
	Outcome control.Outcome
	// Model, Effort, Mode and Commands are as the last runtime reported them.
	Model, Effort, Mode string
	Commands            []control.SlashCommand
	Usage               control.Usage
	// Limits are those of the agent's account, as it reported them at the time Metered.
	Limits  []control.Limit
	Metered time.Time
	// Questions are the agent's, oldest first. Broken is what kept it from starting.
	Questions []*Question
	Broken    string
	// Occupation is what the agent is doing that shows as nothing else.
	Occupation string
	Goal       client.Goal
	// Waiting is whether the agent needs an answer. Only a conversation on view has the Questions themselves.
	Waiting bool
	// Queue holds the prompts that wait for a turn, and Attaching counts the images on their way to the draft.
	Queue     []client.Queued
	Attaching int
	// Changing is whether a change to the choices is on its way to the store.
	Changing bool
	// SignedOut is whether it did not start for want of a sign-in.
	SignedOut bool
	// Note says why the connection ended or a prompt was refused; Trouble, that it is bad news.
	Note             string
	Trouble          bool
	Stored, HasTurns bool
	// Resident is whether a runtime is waiting for the next turn.
	Resident bool

	// Holder is a process that has the conversation and takes no clients, and BusyElsewhere whether it is in a turn.
	Holder        string
	BusyElsewhere bool
	// Obstacle says why no prompt can be sent. If Lost, a fresh session can, and with Afresh will.
	Obstacle     string
	Lost, Afresh bool
	// FolderGone is whether what is Lost is the project's folder.
	FolderGone bool
	Unfinished *Unfinished
	// Unsaved says why the draft or the reading position could not be stored.
	Unsaved error
}

// State returns the state now.
func (c *Conversation) State() State {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.currentState()
}

func (c *Conversation) currentState() State {
	n := &c.connection
	s := c.state
	s.Phase = c.phase()
	s.Name = c.row.Name
	s.Trusted = c.row.Trusted
	s.Goal = c.row.Goal
	s.StoredTurns, s.Edition = c.row.Turns, c.row.Edition
	s.Comments, s.Tree, s.Contest = c.row.Comments, c.row.Tree, c.row.Contest
	s.Worktree = c.row.Worktree
	s.Folder = c.row.Folder
	if s.Worktree.Name != "" && !s.Worktree.IsOpen() {
		s.Folder = c.row.Project
	}
	s.ProjectFolder = c.setup.Options.Project
	if s.Worktree.IsOpen() {
		s.ProjectFolder = s.Folder
	}
	if c.row.Last == client.Running && c.row.Turns == s.Turn && (s.Began.IsZero() || c.row.Updated.Before(s.Began)) {
		s.Began = c.row.Updated // the turn may be older than the window
	}
	s.Stored = !c.trial
	s.HasTurns = c.turns.ended > 0 || c.row.Turns > 0 || n.busy
	s.Queue = c.waitingPrompts()
	s.Changing = c.tasks.changing > 0
	s.Attaching = c.prompts.attaching
	s.Waiting = slices.ContainsFunc(s.Questions, (*Question).Waits) || !n.takesCommands() && s.Phase == Busy && c.row.Waiting != ""
	if n.unreachable && n.presence == nil {
		s.Holder = c.row.Holder
		s.BusyElsewhere = s.Holder != "" && n.busy
	}
	return s
}

func (c *Conversation) phase() Phase {
	n := &c.connection
	switch {
	case n.ending == atOnce:
		return Disconnecting
	case n.ending == orderly:
		return Ending
	case n.cancelling:
		return Cancelling
	case n.busy && n.exists() && (!n.unreachable || n.presence != nil):
		return Busy
	case len(c.prompts.outgoing) > 0:
		return Sending
	case n.presence != nil || n.takesCommands():
		return Ready
	case n.child != nil:
		return Connecting
	default:
		return Offline
	}
}

// Unnamed stands in for the name of a conversation that has none yet.
const Unnamed = "New conversation"

// Title is what the conversation is called.
func (s State) Title() string {
	if !s.Stored {
		return "Trial conversation"
	}
	return cmp.Or(s.Name, Unnamed)
}

// CanSend reports whether a prompt can be sent.
func (s State) CanSend() bool {
	return !s.InTurn() && s.Phase != Ending && s.Phase != Disconnecting && s.Holder == "" && (s.Obstacle == "" || s.Lost && s.Afresh)
}

// CanReview reports whether there may be changes to look at.
func (s State) CanReview() bool { return s.Stored && s.HasTurns }

// CanCommit reports whether there may be work to commit, and no turn that is still adding to it.
func (s State) CanCommit() bool { return s.CanReview() && s.ProjectFolder != "" && !s.InTurn() }

// CanMerge is CanCommit for a worktree.
func (s State) CanMerge() bool { return s.CanCommit() && s.Worktree.IsOpen() }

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
		return words.Sentence(note) + " · Send resumes it"
	case note != "":
		return words.Sentence(note) + " · Send starts a new session"
	}
	parts := []string{phaseNames[s.Phase]}
	if s.Waiting {
		parts[0] = "Waiting for you"
	}
	if s.Phase == Busy && !s.Began.IsZero() {
		parts = append(parts, words.Duration(time.Since(s.Began)))
	}
	if s.TurnLimit > 0 {
		parts = append(parts, fmt.Sprintf("turn %d of %d", s.Turn, s.TurnLimit))
	}
	if note != "" {
		parts = append(parts, note)
	} else if s.Phase == Busy && s.Occupation != "" {
		parts = append(parts, s.Occupation)
	}
	return strings.Join(parts, " · ")
}
