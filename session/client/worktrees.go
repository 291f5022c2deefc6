package client

import (
	"context"
	"errors"

	"turnview/session/internal/workspace"
	"turnview/session/internal/worktree"
	"turnview/session/store"
)

// Branches returns a project's branches, the one that is checked out first. A folder with no repository or no commit has none.
func (c *Client) Branches(ctx context.Context, project string, withRemote bool) []string {
	return worktree.Branches(ctx, project, withRemote)
}

// PlanWorktree checks that a project can have a worktree from a base. An empty base means what is checked out there.
func (c *Client) PlanWorktree(ctx context.Context, project, base string) (Worktree, error) {
	return workspace.PlanWorktree(ctx, c.store, project, base)
}

// ChooseWorktree has a conversation get a planned worktree with its first prompt. With the zero Worktree it works in its project.
func (c *Client) ChooseWorktree(id string, planned Worktree) error {
	return c.store.ChooseWorktree(id, planned)
}

// SetUpScript returns the path of the script that a project has for new worktrees, or "".
func (c *Client) SetUpScript(project string) string { return worktree.SetUpScript(project) }

// Clashes warns of what a conversation's worktree would conflict with.
func (c *Client) Clashes(ctx context.Context, id string) ([]string, error) {
	return workspace.Clashes(ctx, c.store, id)
}

// Merge commits a worktree's work and merges it, and reports false if there was none. With a [Conflict] it has changed nothing.
func (c *Client) Merge(ctx context.Context, id string, request MergeRequest) (merged bool, err error) {
	return workspace.Merge(ctx, c.store, id, request)
}

// Archive puts a conversation away, with its branches and its worktree. It fails with an [Unsaved] until the Consent covers that.
func (c *Client) Archive(ctx context.Context, id string, consent Consent) error {
	tree, err := c.store.Tree(id)
	if err != nil {
		return err
	}
	// The worktree goes with the last, so the others come back if that fails.
	var archived []string
	for _, branch := range tree {
		if other, _ := c.store.Get(branch.ID); branch.ID != id && !other.Archived {
			err = errors.Join(err, c.store.SetArchived(branch.ID, true))
			archived = append(archived, branch.ID)
		}
	}
	if err == nil {
		err = c.archive(ctx, id, consent)
	}
	for _, branch := range archived {
		if err != nil {
			_ = c.store.SetArchived(branch, false) // it can still be reached from the others
		}
	}
	return err
}

func (c *Client) archive(ctx context.Context, id string, consent Consent) error {
	conversation, err := c.store.Get(id)
	if err != nil {
		return err
	}
	if workspace.ArchivesWorktree(ctx, c.store, conversation) {
		if err := c.stopRunnersIn(ctx, conversation); err != nil {
			return err
		}
		if err := workspace.ArchiveWorktree(ctx, c.store, id, consent); err != nil {
			return err
		}
	}
	return c.store.SetArchived(id, true)
}

// Restore brings a conversation back, and its worktree if that is archived or broken.
func (c *Client) Restore(ctx context.Context, id string) error {
	conversation, err := c.store.Get(id)
	if err != nil {
		return err
	}
	// A runtime would go on in the folder that has gone.
	if workspace.CheckWorktree(ctx, conversation) != nil {
		if err := c.stopRunnersIn(ctx, conversation); err != nil {
			return err
		}
	}
	if err := workspace.RestoreWorktree(ctx, c.store, id); err != nil {
		return err
	}
	tree, err := c.store.Tree(id)
	for _, branch := range tree {
		err = errors.Join(err, c.store.SetArchived(branch.ID, false))
	}
	return err
}

// stopRunnersIn ends the idle runners whose agents are in a conversation's worktree, and refuses if a turn is running there.
func (c *Client) stopRunnersIn(ctx context.Context, conversation Conversation) error {
	resting, err := workspace.CheckNoTurn(c.store, conversation)
	for _, other := range resting {
		if err == nil && InRunner(other) {
			err = c.Stop(ctx, other.ID)
		}
	}
	return err
}

// RemoveWorktree comes before deleting a conversation, and removes its worktree unless another has that too. It fails with an
// [Unsaved] until the Consent covers that. It returns a sentence that says where the work is kept, if the base lacks any of it.
func (c *Client) RemoveWorktree(ctx context.Context, id string, consent Consent) (kept string, err error) {
	conversation, err := c.store.Get(id)
	if err != nil || !workspace.RemovesWorktree(c.store, conversation) {
		return "", err
	}
	if conversation.Holder != "" && !InRunner(conversation) {
		return "", store.Refusal("the conversation is held by " + conversation.Holder)
	}
	if err := c.stopRunnersIn(ctx, conversation); err != nil {
		return "", err
	}
	return workspace.RemoveWorktree(ctx, c.store, id, consent)
}
