package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"turnview/session/agent"
	"turnview/session/internal/files"
	"turnview/session/internal/git"
	"turnview/session/internal/undo"
	"turnview/session/internal/worktree"
	"turnview/session/store"
)

// PlanCopy checks that a conversation's files can be copied into a worktree, and returns one that is still to be made.
func PlanCopy(ctx context.Context, s *store.Store, from store.Conversation) (store.Worktree, error) {
	planned, err := PlanWorktree(ctx, s, from.Project, from.Worktree.Base)
	planned.Copied = from.Worktree.State != store.Wanted
	return planned, err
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
		left = slices.DeleteFunc(steps, func(step undo.Step) bool { return !step.IsLeft() })
		return err
	})
	var names []string
	for _, step := range left {
		names = append(names, step.Path)
	}
	if len(names) > 0 {
		err = errors.Join(err, s.AddAside(id, store.Aside{Text: tellOfLeft(names), Notice: tellOfLeft(names)}))
	}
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
