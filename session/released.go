package session

import (
	"context"

	"turnview/session/changes"
	"turnview/session/internal/workspace"
	"turnview/session/store"
)

// Diff returns what a turn changed, or with 0 the whole conversation, and what is to be said of that.
//
// Deprecated: use package client.
func Diff(ctx context.Context, s *store.Store, id string, number int) (patches []changes.Patch, notes []string, err error) {
	return workspace.Diff(ctx, s, id, number)
}

// An Undoing takes back one turn's changes to a project.
type Undoing struct {
	Turn int
	// Notes are those that the turn ended with.
	Notes []string
	undo  workspace.Undo
}

// Undo works out how to reverse a turn's changes. Turn 0 means the latest turn that changed a file. It changes nothing yet.
//
// Deprecated: use package client, which can also undo a file or a hunk.
func Undo(s *store.Store, id string, number int) (Undoing, error) {
	undo, err := workspace.FindUndo(context.Background(), s, id, workspace.UndoRequest{Turn: number})
	return Undoing{undo.Turn, undo.Notes, undo}, err
}

// Reversed makes the turn's changes again.
func (u Undoing) Reversed() Undoing {
	u.undo.Redo = !u.undo.Redo
	return u
}

// Preview says what Apply would do now.
func (u Undoing) Preview() ([]changes.Step, error) { return u.undo.Preview(context.Background()) }

// Apply is refused during a turn.
func (u Undoing) Apply() ([]changes.Step, error) { return u.undo.Apply(context.Background()) }
