package client

import (
	"context"

	"turnview/ptyhost/protocol"
	"turnview/session/internal/markdown"
	"turnview/session/internal/workspace"
)

// Review reads a conversation's changes as they are now, with those of a running turn.
// If they are many, it first gives the first files to early, unless that is nil.
func (c *Client) Review(ctx context.Context, id string, scope Scope, early func(Review)) (Review, error) {
	return workspace.NewReview(ctx, c.store, id, scope, early)
}

// CountLines returns how many lines a conversation's recorded changes add and remove, as far as they are still there.
func (c *Client) CountLines(ctx context.Context, id string) (added, removed int, err error) {
	return workspace.CountLines(ctx, c.store, id)
}

// SetReviewed marks a file as the ReviewFile has it. With false it removes the mark.
func (c *Client) SetReviewed(ctx context.Context, id string, file *ReviewFile, reviewed bool) error {
	return workspace.SetReviewed(ctx, c.store, id, file, reviewed)
}

// Revert returns the Rollback of a file's change, or of one of its hunks by its number from 1.
func (c *Client) Revert(ctx context.Context, id string, file *ReviewFile, hunk int) (Rollback, error) {
	return workspace.NewRevert(ctx, c.store, id, file, hunk)
}

// Unrevert returns the Rollback that takes back the latest revert.
func (c *Client) Unrevert(id string) (Rollback, error) { return workspace.NewUnrevert(c.store, id) }

// Comments returns those that wait for the next prompt, in their places in the files as they are now.
func (c *Client) Comments(id string) ([]Comment, error) {
	conversation, err := c.store.Get(id)
	if err != nil {
		return nil, err
	}
	return workspace.Comments(c.store, conversation)
}

// SaveComment stores a new Comment, with an ID from [NewID], on a file. For one that a Client has returned, it changes the Text.
func (c *Client) SaveComment(ctx context.Context, id string, file *ReviewFile, comment Comment) error {
	return workspace.SaveComment(ctx, c.store, id, file, comment)
}

// DeleteComments takes their IDs.
func (c *Client) DeleteComments(id string, comments ...string) error {
	return c.store.DeleteComments(id, comments...)
}

// Highlight returns some lines of a file, which have no line ends, as spans with the colours of its language. It returns nil if that is not known.
func Highlight(name string, lines []string) [][]protocol.Span {
	return markdown.HighlightFile(name, lines)
}
