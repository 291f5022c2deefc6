package session

import (
	"context"

	"turnview/session/changes"
	"turnview/session/internal/undo"
	"turnview/session/internal/workspace"
	"turnview/session/store"
)

// Diff returns what a turn changed, or with 0 the whole conversation, and what is to be said of that.
//
// Deprecated: use package client.
func Diff(ctx context.Context, s *store.Store, id string, number int) (patches []changes.Patch, notes []string, err error) {
	found, notes, err := workspace.Diff(ctx, s, id, number)
	for _, p := range found {
		entry := changes.Entry{Verb: changes.Verb(p.Verb), Path: p.Path, Added: p.Added, Removed: p.Removed, Remark: p.Remark}
		patches = append(patches, changes.Patch{Entry: entry, Text: p.Text})
	}
	return patches, notes, err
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
	found, err := workspace.FindUndo(context.Background(), s, id, workspace.UndoRequest{Turn: number})
	return Undoing{found.Turn, found.Notes, found}, err
}

// Reversed makes the turn's changes again.
func (u Undoing) Reversed() Undoing {
	u.undo.Redo = !u.undo.Redo
	return u
}

// Preview says what Apply would do now.
func (u Undoing) Preview() ([]changes.Step, error) {
	return releasedSteps(u.undo.Preview(context.Background()))
}

// Apply is refused during a turn.
func (u Undoing) Apply() ([]changes.Step, error) {
	return releasedSteps(u.undo.Apply(context.Background()))
}

func releasedSteps(steps []undo.Step, err error) (released []changes.Step, _ error) {
	for _, step := range steps {
		released = append(released, changes.Step{Path: step.Path, Effect: changes.Effect(step.Effect), Err: step.Err})
	}
	return released, err
}
