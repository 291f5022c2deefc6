package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"turnview/session/internal/diff"
	"turnview/session/internal/undo"
	"turnview/session/store"
)

// A Rollback takes changes out of a conversation's folder by the rules of undo, though they are not those of one turn.
type Rollback struct {
	store   *store.Store
	id      string
	changes []diff.Set
	// as is the turn under which it is saved, and tell makes what the model is told of the files that it has changed.
	as   int
	tell func(files string) string
	// undone is the id of the revert that it takes back, if it is that.
	undone int64
}

// NewRevert returns the Rollback of a file's change, or of one of its hunks by its number from 1.
func NewRevert(ctx context.Context, s *store.Store, id string, f *ReviewFile, hunk int) (Rollback, error) {
	c := f.Comparison
	change, contents, err := f.versions(ctx)
	if err != nil {
		return Rollback{}, err
	}
	c.File = change
	set, what := diff.Set{Files: c.Parts(), Contents: contents}, "the changes"
	if hunk > 0 && change.Before.IsFile() && change.After.IsFile() {
		if change, err = contents.OnlyHunk(c, hunk-1); err != nil {
			return Rollback{}, store.Refusal(err.Error())
		}
		set.Files, what = []diff.File{change}, fmt.Sprint("the change near line ", c.Hunks()[hunk-1].FirstChange())
	}
	if f.checkOut != nil {
		err = f.checkOut(ctx, set)
	}
	tell := func(files string) string { return fmt.Sprintf("The user reverted %s in %s.", what, files) }
	return Rollback{store: s, id: id, changes: []diff.Set{set}, as: store.Reverted, tell: tell}, err
}

// NewUnrevert returns the Rollback that takes back a conversation's latest revert.
func NewUnrevert(s *store.Store, id string) (Rollback, error) {
	undos, err := s.Undos(id)
	for _, u := range slices.Backward(undos) {
		if u.Turn == store.Reverted {
			record, err := readRecord(s, id, u.Record)
			tell := func(files string) string { return "The user brought back what they had reverted in " + files + "." }
			return Rollback{store: s, id: id, changes: []diff.Set{record}, as: store.Moved, tell: tell, undone: u.ID}, err
		}
	}
	return Rollback{}, cmp.Or(err, refuse("nothing has been reverted"))
}

func (r Rollback) plan(ctx context.Context, c store.Conversation) (*undo.Plan, error) {
	if err := CheckFolder(ctx, c); err != nil {
		return nil, err
	}
	return undo.Prepare(ctx, undo.Request{Folder: c.Folder, Changes: r.changes})
}

// Preview says what Apply would do now.
func (r Rollback) Preview(ctx context.Context) ([]undo.Step, error) {
	c, err := r.store.Get(r.id)
	if err != nil || len(r.changes) == 0 {
		return nil, err
	}
	plan, err := r.plan(ctx, c)
	if err != nil {
		return nil, err
	}
	return plan.Steps(), nil
}

// Apply saves whatever it is going to overwrite, and then changes the files.
func (r Rollback) Apply(ctx context.Context) (steps []undo.Step, err error) {
	if len(r.changes) == 0 {
		return nil, nil
	}
	err = withFiles(ctx, r.store, r.id, func(c store.Conversation) error {
		if err := checkNoBranchRuns(r.store, c); err != nil {
			return err
		}
		plan, err := r.plan(ctx, c)
		if err != nil {
			return err
		}
		if steps, err = carryOut(r.store, c, r.as, plan); err != nil {
			return err
		}
		if r.undone != 0 {
			err = r.dropIfTakenBack(ctx, c)
		}
		done := pathsOf(plan.Record().Files)
		if len(done) > 0 && r.tell != nil {
			err = errors.Join(err, r.store.AddAside(r.id, store.Aside{Text: r.tell(diff.Names(done)) + " " + readAgain}))
		}
		return errors.Join(err, r.store.SetUndone(r.id, r.as, store.Partly, ""))
	})
	return steps, err
}

func (r Rollback) dropIfTakenBack(ctx context.Context, c store.Conversation) error {
	if left, err := stillToTakeBack(ctx, c.Folder, r.changes); err != nil || len(left) > 0 {
		return err
	}
	return r.store.DropUndo(r.undone)
}
