package client

import (
	"context"

	"turnview/session/internal/workspace"
)

// A Diff is what a turn or a whole conversation has changed.
type Diff struct {
	Patches []Patch
	// Notes say what the patches leave out.
	Notes []string
}

// Diff returns a turn's changes. Turn 0 means the whole conversation.
func (c *Client) Diff(ctx context.Context, id string, turn int) (Diff, error) {
	patches, notes, err := workspace.Diff(ctx, c.store, id, turn)
	return Diff{Patches: patches, Notes: notes}, err
}

// Recover works out what a conversation's last turn had changed if that was cut off, and ends any undo that was. It is cheap if there is nothing to do.
func (c *Client) Recover(ctx context.Context, id string) error {
	return workspace.Recover(ctx, c.store, id, false)
}

// An UndoResult is what an undo has done, or would do.
type UndoResult struct {
	Turn  int
	Steps []UndoStep
	// Notes are those that the turn ended with, and Meanwhile has the files that changed during it but not by it.
	Notes     []string
	Meanwhile []ChangedFile
}

// PreviewUndo says what Undo would do now, and changes no file.
func (c *Client) PreviewUndo(ctx context.Context, id string, request UndoRequest) (UndoResult, error) {
	return c.undo(ctx, id, request, workspace.Undo.Preview)
}

// Undo puts back what a turn has changed. Whatever it overwrites is saved first.
func (c *Client) Undo(ctx context.Context, id string, request UndoRequest) (UndoResult, error) {
	return c.undo(ctx, id, request, workspace.Undo.Apply)
}

func (c *Client) undo(ctx context.Context, id string, request UndoRequest, run func(workspace.Undo, context.Context) ([]UndoStep, error)) (UndoResult, error) {
	undo, err := workspace.FindUndo(ctx, c.store, id, request)
	if err != nil {
		return UndoResult{}, err
	}
	steps, err := run(undo, ctx)
	return UndoResult{Turn: undo.Turn, Steps: steps, Notes: undo.Notes, Meanwhile: undo.Meanwhile}, err
}

// Uncommitted lists the files that a commit could take, and says which of them the conversation has changed.
func (c *Client) Uncommitted(ctx context.Context, id string) ([]Pending, error) {
	return workspace.Uncommitted(ctx, c.store, id)
}

// Commit commits files by their Paths, through the person's own git, and returns the commit's id in each repository. A refusal of git's or a hook's is a [Rejection].
func (c *Client) Commit(ctx context.Context, id string, paths []string, message string) ([]string, error) {
	return workspace.Commit(ctx, c.store, id, paths, message)
}

// Space measures what is kept of projects' files.
func (c *Client) Space(ctx context.Context) Space { return workspace.MeasureSpace(ctx, c.store) }

// FreeSnapshots removes the snapshots that no running turn needs. No diff or undo depends on them.
func (c *Client) FreeSnapshots() { workspace.Tidy(c.store, true) }
