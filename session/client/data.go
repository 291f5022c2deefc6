package client

import (
	"turnview/session"
	"turnview/session/exchange"
	"turnview/session/internal/diff"
	"turnview/session/internal/undo"
	"turnview/session/internal/workspace"
	"turnview/session/internal/worktree"
	"turnview/session/store"
)

// The data that a Client takes and returns. Each is explained where it is defined.
//
//revive:disable:exported
type (
	Conversation   = store.Conversation
	Goal           = store.Goal
	Choices        = store.Choices
	Turn           = store.Turn
	Prompt         = store.Prompt
	Queued         = store.Queued
	Draft          = store.PlacedForm
	Form           = store.Form
	ChipPlace      = store.ChipPlace
	Place          = store.Place
	Query          = store.Query
	Hit            = store.Hit
	Heading        = store.Heading
	Refusal        = store.Refusal
	Rule           = store.Rule
	Image          = store.Attachment
	Options        = session.Options
	Limits         = session.Limits
	Lost           = session.Lost
	Examination    = session.Examination
	Patch          = diff.Patch
	ChangedFile    = diff.Entry
	UndoStep       = undo.Step
	UndoRequest    = workspace.UndoRequest
	Pending        = workspace.Pending
	Rejection      = worktree.Rejection
	Space          = workspace.Space
	Worktree       = store.Worktree
	BrokenWorktree = workspace.BrokenWorktree
	MergeRequest   = workspace.MergeRequest
	Conflict       = worktree.Conflict
	Unsaved        = workspace.Unsaved
	Consent        = workspace.Consent
	Scope          = workspace.Scope
	ScopeKind      = workspace.ScopeKind
	Review         = workspace.Review
	ReviewFile     = workspace.ReviewFile
	Comment        = workspace.Comment
	Rollback       = workspace.Rollback
	ForkRequest    = session.ForkRequest
	Forked         = session.Forked
	Tree           = store.Tree
	Branch         = store.Branch
	Sessions       = exchange.Project
	ImportReport   = exchange.Report
)

// The values of their fields that a front end has to tell apart.
const (
	Running     = store.Running
	Completed   = store.Completed
	Failed      = store.Failed
	Interrupted = store.Interrupted

	Unsent   = store.Unsent
	Handed   = store.Handed
	Received = store.Received

	AnswerItem  = store.Answer
	ToolItem    = store.Tool
	ChangesItem = store.Changes

	Added    = store.Added
	Extended = store.Extended

	PasteChip = store.PasteChip
	ImageChip = store.ImageChip
	FileChip  = store.FileChip

	WorktreeArchived = store.Archived

	Unreviewed     = workspace.Unreviewed
	OneTurn        = workspace.OneTurn
	AllTurns       = workspace.AllTurns
	AllUncommitted = workspace.AllUncommitted
	WholeBranch    = workspace.WholeBranch

	Created = diff.Created
	Deleted = diff.Deleted
	Renamed = diff.Renamed

	UndoNotNeeded = undo.Already
	UndoFailed    = undo.Failed

	CompactPrompt = session.CompactPrompt
	FirstPage     = store.FirstPage
	MaxImages     = session.MaxImages
	MaxImageBytes = session.MaxImageBytes
)

//revive:enable:exported

// NewID returns an id for an operation.
func NewID() string { return store.NewID() }

// NameFrom makes a name of the first line of a text.
func NameFrom(text string) string { return store.NameFrom(text) }

// Shorten cuts a text to at most limit characters, of which the last is then an ellipsis.
func Shorten(text string, limit int) string { return store.Shorten(text, limit) }

// Labelled replaces each control but LF and tab with a label such as <U+001B>.
func Labelled(text string) string { return session.Labelled(text) }

// Names lists files in a sentence, and counts those beyond the first few.
func Names(paths []string) string { return diff.Names(paths) }
