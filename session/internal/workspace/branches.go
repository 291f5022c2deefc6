package workspace

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"turnview/session/internal/diff"
	"turnview/session/store"
)

// changesAfter returns, in order, all that has been done to a conversation's files after some turns: by later turns, and by undos and reverts among those.
func changesAfter(s *store.Store, c store.Conversation, turns int) (sets []diff.Set, err error) {
	undos, err := s.Undos(c.ID)
	if err != nil {
		return nil, err
	}
	for number := turns + 1; number <= c.Turns; number++ {
		turn, err := s.Turn(c.ID, number)
		if err != nil {
			return nil, err
		}
		set, _, err := changesOf(s, c.ID, turn)
		if err != nil {
			return nil, err
		}
		// A copy of a turn has no record of its undo.
		hasUndo := slices.ContainsFunc(undos, func(u store.Undo) bool { return u.Turn == number })
		if set != nil && (turn.Undone != store.Wholly || hasUndo) {
			sets = append(sets, *set)
		}
		for _, u := range undos {
			if u.After != number || u.Turn == store.Moved {
				continue
			}
			record, err := readRecord(s, c.ID, u.Record)
			if err != nil {
				return nil, err
			}
			sets = append(sets, record)
		}
	}
	return sets, nil
}

// changesSinceParting is [changesAfter] with what the branch has reverted or inherited before its next turn.
func changesSinceParting(s *store.Store, c store.Conversation, shared int) (sets []diff.Set, err error) {
	undos, err := s.Undos(c.ID)
	if err != nil {
		return nil, err
	}
	for _, u := range undos {
		if u.After == shared && isInheritable(u) {
			record, err := readRecord(s, c.ID, u.Record)
			if err != nil {
				return nil, err
			}
			sets = append(sets, record)
		}
	}
	later, err := changesAfter(s, c, shared)
	return append(sets, later...), err
}

func isInheritable(u store.Undo) bool { return u.Turn == store.Reverted || u.Turn == store.Inherited }

// Inherit gives a fork of some turns what goes with those: the reverts, what the model has to be told of them, and the marks that still hold.
// A fork that isRetold has a model that knows of none of them.
func Inherit(s *store.Store, from store.Conversation, id string, turns int, isRetold bool) error {
	undos, err := s.Undos(from.ID)
	for _, u := range undos {
		if u.After > turns || !isInheritable(u) {
			continue
		}
		record, err := s.Attachment(from.ID, u.Record)
		if err == nil {
			err = s.Inherit(id, u.After, record)
		}
		if err != nil {
			return err
		}
	}
	firstUntold := turns + 1
	if isRetold {
		firstUntold = 1
	}
	return errors.Join(err, s.CopyAsides(from, id, firstUntold, turns+1), copyMarks(s, from, id, turns))
}

// LeaveTo makes the changes that are still in the files those of a branch with some turns, and has its model told.
func (r Rollback) LeaveTo(ctx context.Context, id string, turns int) error {
	c, err := r.store.Get(r.id)
	if err != nil || len(r.changes) == 0 {
		return err
	}
	plan, err := r.plan(ctx, c)
	if err != nil || len(plan.Outstanding()) == 0 {
		return nil //nolint:nilerr // a folder that has gone has no changes
	}
	if left := plan.Record().Reversed(); len(left.Files) > 0 && left.Fits() {
		err = r.store.Inherit(id, turns, store.NewAttachment("undo", ".zip", left.Encode()))
	}
	return errors.Join(err, r.store.AddAside(id, store.Aside{Text: tellOfLeft(plan.Outstanding())}))
}

func tellOfLeft[P ~string](paths []P) string {
	return "These files still have changes from turns that are no longer in this conversation: " + diff.Names(paths) + "."
}

// NewRewind returns the Rollback that puts the files back as they were before a turn. The conversation's own record of them stays whole.
func NewRewind(ctx context.Context, s *store.Store, id string, turn int) (Rollback, error) {
	c, err := recovered(ctx, s, id)
	if err != nil {
		return Rollback{}, err
	}
	if turn < 1 || turn > c.Turns {
		return Rollback{}, refuse("the conversation has no turn %d to go back to; it has %d", turn, c.Turns)
	}
	changes, err := changesAfter(s, c, turn-1)
	return Rollback{store: s, id: id, changes: changes, as: store.Moved}, err
}

// NewMove returns the Rollback that takes one branch's own changes out of the files, and puts another's in.
func NewMove(ctx context.Context, s *store.Store, from, to string) (Rollback, error) {
	tree, err := s.Tree(from)
	if err != nil {
		return Rollback{}, err
	}
	shared := tree.Find(from).Shares(tree.Find(to))
	move := Rollback{store: s, id: from, as: store.Moved}
	left, errLeft := recovered(ctx, s, from)
	wanted, errWanted := recovered(ctx, s, to)
	if err := cmp.Or(errLeft, errWanted); err != nil || left.Folder != wanted.Folder {
		return move, err
	}
	if move.changes, err = changesSinceParting(s, left, shared); err != nil {
		return move, err
	}
	changes, err := changesSinceParting(s, wanted, shared)
	for _, set := range changes {
		move.changes = slices.Insert(move.changes, 0, set.Reversed())
	}
	return move, err
}

// checkNoBranchRuns refuses while another branch is at work on the same files.
func checkNoBranchRuns(s *store.Store, c store.Conversation) error {
	if c.Tree == "" {
		return nil
	}
	tree, err := s.Tree(c.ID)
	for _, branch := range tree {
		if other, _ := s.Get(branch.ID); other.Last == store.Running && other.Folder == c.Folder {
			return refuse("a turn is running in another branch of this conversation; wait for its end, or cancel it")
		}
	}
	return err
}
