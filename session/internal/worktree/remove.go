package worktree

import (
	"context"
	"errors"
	"os"

	"turnview/session/internal/git"
)

// Remove removes the Tree for good. It first commits what is uncommitted, and returns the branch that then has
// the Tree's work. That is empty if the Base has all of it, in which case the Tree's own branch goes too.
func (t Tree) Remove(ctx context.Context) (kept string, err error) {
	admin, err := t.adminFolder(ctx)
	if err != nil {
		return "", err
	}
	g := asUs(git.Quiet(t.Root))
	head := g.Commit(ctx, "HEAD")
	tip, err := t.commitLeftovers(ctx, g, head)
	switch {
	case err != nil, isAncestor(ctx, g, tip, t.Base):
	case g.Branch(ctx) == t.Branch:
		kept = t.Branch
		_, err = g.Run(ctx, "update-ref", "refs/heads/"+kept, tip, head)
	default:
		kept, err = NewBranch(ctx, t.Project, t.Branch, tip)
	}
	if err != nil {
		return "", err
	}
	// It is moved first, so that after a kill nobody takes what is left of it for work.
	if err := errors.Join(os.RemoveAll(t.Root+".removed"), os.Rename(t.Root, t.Root+".removed")); err != nil {
		return "", err
	}
	return kept, errors.Join(os.RemoveAll(admin), t.forget(ctx))
}

// commitLeftovers makes a commit of what is staged, and another of all else that git does not ignore. It returns the last, or head if there is nothing.
func (t Tree) commitLeftovers(ctx context.Context, g git.Git, head string) (tip string, err error) {
	tip = head
	add := func(tree, message string) error {
		differences, err := g.Between(ctx, tip, tree)
		if err == nil && len(differences) > 0 {
			tip, err = commitTree(ctx, g, tree, message, tip)
		}
		return err
	}
	if staged, conflict := g.Line(ctx, "write-tree"); conflict == nil {
		if err := add(staged, "What was staged when the conversation was deleted"); err != nil {
			return "", err
		}
	}
	paths, err := t.Work(ctx)
	if err != nil {
		return "", err
	}
	tree, err := withScratch(func(scratch string) (string, error) {
		staged, err := stage(ctx, g, scratch, paths)
		if err != nil {
			return "", err
		}
		return staged.Line(ctx, "write-tree")
	})
	if err == nil {
		err = add(tree, "What was uncommitted when the conversation was deleted")
	}
	return tip, err
}

// forget ends a Remove. It deletes the Tree's branch if the Base has all of that, and no other worktree is on it.
func (t Tree) forget(ctx context.Context) error {
	if g := git.Quiet(t.Project); t.Branch != "" && isAncestor(ctx, g, "refs/heads/"+t.Branch, t.Base) {
		_, _ = g.Run(ctx, "branch", "--quiet", "-D", "--", t.Branch) // one that stays does no harm
	}
	return os.RemoveAll(t.Root + ".removed")
}

// Discard removes what a Make that never finished has left. No agent has run there.
func (t Tree) Discard(ctx context.Context) error {
	admin, err := t.adminFolder(ctx)
	if err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(t.Root), os.RemoveAll(admin), t.forget(ctx))
}
