package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"turnview/session/internal/diff"
	"turnview/session/internal/files"
	"turnview/session/internal/git"
	"turnview/session/internal/worktree"
	"turnview/session/store"
)

// Unsaved lists what a worktree has that git does not. It is the refusal to remove that before the person has decided.
type Unsaved struct{ Names []string }

func (u Unsaved) Error() string {
	return "the worktree has files of which git has no copy: " + diff.Names(u.Names)
}

// Unwrap makes it a refusal.
func (u Unsaved) Unwrap() error { return store.Refusal(u.Error()) }

// A Consent is what the person has decided about an [Unsaved].
type Consent struct {
	// Keep has archiving keep all of it.
	Keep bool
	// Discard has the names that may go.
	Discard []string
}

// check refuses names that the Consent does not cover.
func (c Consent) check(names []string) error {
	if !c.Keep && slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(c.Discard, name) }) {
		return Unsaved{names}
	}
	return nil
}

// CheckNoTurn refuses a worktree in which any conversation has a turn running, and returns those that are at rest there.
func CheckNoTurn(s *store.Store, c store.Conversation) (resting []store.Conversation, err error) {
	all, err := s.List()
	for _, other := range all {
		switch {
		case c.Worktree.Name == "" || !files.Contains(s.WorktreeRoot(c.Worktree), other.Folder):
		case other.Last != store.Running:
			resting = append(resting, other)
		case other.ID == c.ID:
			return nil, errTurnRunning
		default:
			return nil, refuse("“%s” has a turn running in the worktree; wait for its end, or cancel it", store.Shorten(other.Name, 40))
		}
	}
	return resting, err
}

func checkUnused(ctx context.Context, s *store.Store, c store.Conversation) error {
	if _, err := CheckNoTurn(s, c); err != nil {
		return err
	}
	return cmp.Or(git.CheckVersion(ctx), treeOf(s, c).CheckUnused(ctx))
}

// ArchivesWorktree reports whether archiving a conversation puts a worktree away, which it does once no other needs that.
func ArchivesWorktree(ctx context.Context, s *store.Store, c store.Conversation) bool {
	sharers, err := Sharers(s, c)
	return err == nil && c.Worktree.IsOpen() && CheckFolder(ctx, c) == nil && !slices.ContainsFunc(sharers, func(other store.Conversation) bool { return !other.Archived })
}

// ArchiveWorktree saves a conversation's worktree, and only then removes it.
func ArchiveWorktree(ctx context.Context, s *store.Store, id string, consent Consent) error {
	return withFiles(ctx, s, id, func(c store.Conversation) error {
		if !ArchivesWorktree(ctx, s, c) {
			return nil
		}
		tree := treeOf(s, c)
		if err := checkUnused(ctx, s, c); err != nil {
			return err
		}
		ignored, err := tree.Ignored(ctx)
		if err = cmp.Or(err, consent.check(ignored)); err != nil {
			return err
		}
		if consent.Keep {
			ignored = nil
		}
		if err := tree.Save(ctx, c.Worktree.State == store.Made || len(ignored) > 0); err != nil {
			return fmt.Errorf("nothing was removed, since the worktree could not be saved: %w", err)
		}
		archived := c.Worktree
		archived.State = store.Archived
		if err := s.UpdateWorktree(archived); err != nil {
			return err
		}
		err = tree.PutAway(context.WithoutCancel(ctx), ignored)
		if err != nil && !tree.IsSaved() {
			return errors.Join(fmt.Errorf("nothing was removed, since the worktree could not be moved: %w", err), s.UpdateWorktree(c.Worktree))
		}
		return err
	})
}

// RemovesWorktree reports whether deleting a conversation removes a worktree, which it does once no other has that.
func RemovesWorktree(s *store.Store, c store.Conversation) bool {
	sharers, err := Sharers(s, c)
	return err == nil && c.Worktree.Branch != "" && len(sharers) == 0
}

// RemoveWorktree is for a conversation that is about to be deleted. It returns a sentence that says where the work is, unless its base has all of that.
func RemoveWorktree(ctx context.Context, s *store.Store, id string, consent Consent) (kept string, err error) {
	err = withFiles(ctx, s, id, func(c store.Conversation) error {
		tree := treeOf(s, c)
		switch {
		case !RemovesWorktree(s, c):
			return nil
		case IsGone(c.Project):
			kept = "The worktree's files stay in " + tree.Where() + ", since its repository is gone."
			return nil
		case c.Worktree.State == store.Wanted:
			return tree.Discard(ctx)
		}
		wasArchived := c.Worktree.State == store.Archived
		if CheckFolder(ctx, c) != nil {
			if err := restore(ctx, s, &c); err != nil {
				return err
			}
			tree = treeOf(s, c)
		}
		branch, err := removeTree(ctx, s, c, tree, Consent{Discard: consent.Discard})
		if branch != "" {
			kept = "The worktree's work is kept on the branch " + branch + "."
		}
		if err != nil && wasArchived && tree.Check(ctx) == nil {
			putAwayAgain(ctx, s, c, tree)
		}
		return err
	})
	return kept, err
}

func removeTree(ctx context.Context, s *store.Store, c store.Conversation, tree worktree.Tree, consent Consent) (branch string, err error) {
	if err := checkUnused(ctx, s, c); err != nil {
		return "", err
	}
	ignored, err := tree.Ignored(ctx)
	if err != nil {
		return "", err
	}
	others, err := tree.Uncommittable(ctx)
	if err = cmp.Or(err, consent.check(append(ignored, others...))); err != nil {
		return "", err
	}
	return tree.Remove(ctx)
}

// putAwayAgain is for a worktree that was restored only to be looked at. If that fails, it merely stays open.
func putAwayAgain(ctx context.Context, s *store.Store, c store.Conversation, tree worktree.Tree) {
	needsSetUp := c.Worktree.State == store.Made
	c.Worktree.State = store.Archived
	if tree.Save(ctx, needsSetUp) == nil && s.UpdateWorktree(c.Worktree) == nil {
		_ = tree.PutAway(ctx, nil)
	}
}
