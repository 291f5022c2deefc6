package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"turnview/session/agent"
	"turnview/session/internal/diff"
	"turnview/session/internal/files"
	"turnview/session/internal/git"
	"turnview/session/internal/undo"
	"turnview/session/internal/worktree"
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

// NewRewind returns the Rollback that puts the files back as they were before a turn. The conversation's own record of them stays whole.
func NewRewind(ctx context.Context, s *store.Store, id string, turn int) (Rollback, error) {
	c, err := recovered(ctx, s, id)
	if err != nil {
		return Rollback{}, err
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
	move, err := NewRewind(ctx, s, from, shared+1)
	if err != nil {
		return move, err
	}
	left, errLeft := s.Get(from)
	wanted, errWanted := recovered(ctx, s, to)
	if err := cmp.Or(errLeft, errWanted); err != nil || left.Folder != wanted.Folder {
		return Rollback{store: s, id: from}, err
	}
	changes, err := changesAfter(s, wanted, shared)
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

// PlanCopy checks that a conversation's files can be copied into a worktree, and returns one that is still to be made.
func PlanCopy(ctx context.Context, s *store.Store, from store.Conversation) (store.Worktree, error) {
	return PlanWorktree(ctx, s, from.Project, from.Worktree.Base)
}

// MakeCopy makes a fork's worktree, with the files of its original as they were after some turns. It returns the steps that had to be left.
func MakeCopy(ctx context.Context, s *store.Store, id string, from store.Conversation, turns int) (left []undo.Step, err error) {
	if from.Worktree.State == store.Wanted {
		return nil, nil // both start from the base, at their first prompts
	}
	if err := CheckFolder(ctx, from); err != nil {
		return nil, err
	}
	later, err := changesAfter(s, from, turns)
	if err != nil {
		return nil, err
	}
	err = withFiles(ctx, s, id, func(c store.Conversation) (err error) {
		head := git.Quiet(from.Folder).Commit(ctx, "HEAD")
		if c.Worktree.Branch, err = worktree.NewBranch(ctx, c.Project, "turnview/"+worktree.Slug(cmp.Or(c.Name, c.Agent)), head); err != nil {
			return err
		}
		if err := s.UpdateWorktree(c.Worktree); err != nil {
			return err
		}
		if err := makeWorktree(ctx, s, &c, agent.Turn{Emit: func(agent.Event) {}}); err != nil {
			return err
		}
		tree := treeOf(s, c)
		if err := copyUncommitted(ctx, s, from, tree.Root); err != nil {
			return err
		}
		plan, err := undo.Prepare(ctx, undo.Request{Folder: tree.Folder(), Changes: later})
		if err != nil {
			return err
		}
		steps, err := plan.Apply("") // nothing has to be saved, since the original has it all
		left = slices.DeleteFunc(steps, func(step undo.Step) bool { return step.Acts() || step.Effect == undo.Already })
		return err
	})
	return left, err
}

// copyUncommitted makes the files of a checkout of the same commit what a conversation's are.
func copyUncommitted(ctx context.Context, s *store.Store, from store.Conversation, top string) error {
	source := topAbove(filepath.Join(from.Folder, "any"))
	paths, err := uncommittedIn(ctx, s, from, source)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, path := range paths {
		if info, err := os.Lstat(filepath.Join(source, path)); err != nil || !info.IsDir() {
			_ = root.RemoveAll(path) // if it stays, copying fails
		}
	}
	for _, path := range paths {
		if files.Exists(filepath.Join(source, path)) {
			err = errors.Join(err, worktree.CopyIn(root, source, path))
		}
	}
	return err
}
