package client

import (
	"context"
	"errors"
	"io"
	"os"

	"turnview/session"
	"turnview/session/control"
	"turnview/session/exchange"
	"turnview/session/internal/engine"
	"turnview/session/internal/workspace"
)

// List returns every conversation, archived ones too, the most recently used first.
func (c *Client) List() ([]Conversation, error) { return c.store.List() }

// Get returns one conversation.
func (c *Client) Get(id string) (Conversation, error) { return c.store.Get(id) }

// Turn returns a turn by its number, from 1. Of a running one it returns what is stored so far.
func (c *Client) Turn(id string, number int) (Turn, error) { return c.store.Turn(id, number) }

// Search finds a text in all conversations, the last stored first.
func (c *Client) Search(ctx context.Context, query Query) ([]Hit, error) {
	return c.store.Find(ctx, query)
}

// Outline returns the start of each of a conversation's prompts.
func (c *Client) Outline(id string) ([]Heading, error) { return c.store.Outline(id) }

// Obstacle returns why a conversation can take no prompt, or nil. With a [Lost], a fresh session can.
func (c *Client) Obstacle(conversation Conversation) error {
	if err := c.store.CheckWritable(); err != nil {
		return err
	}
	return session.Obstacle(conversation)
}

// A NewConversation says what to create. Only its Choices are needed.
type NewConversation struct {
	Choices Choices
	Name    string
	// Worktree comes from [Client.PlanWorktree].
	Worktree Worktree
	// Operation makes a repeat return the first result.
	Operation string
}

// Create adds a conversation with no turn, and returns its id.
func (c *Client) Create(wanted NewConversation) (string, error) {
	return c.store.CreateIn(wanted.Operation, wanted.Name, wanted.Choices, wanted.Worktree)
}

// Choose changes a conversation's choices, from its next turn on.
func (c *Client) Choose(id string, choices Choices) error { return c.store.Choose(id, choices) }

// Rename also tells an agent that is running.
func (c *Client) Rename(ctx context.Context, id, name string) error {
	if err := c.store.Rename(id, name); err != nil {
		return err
	}
	_ = c.ask(ctx, id, engine.Request{Type: control.Rename, Text: name}) // any other gets the name when it starts
	return nil
}

// SetPinned keeps a conversation at the top of the list, or lets it go.
func (c *Client) SetPinned(id string, pinned bool) error { return c.store.SetPinned(id, pinned) }

// Fork makes a new conversation of the turns up to last, and returns its id.
func (c *Client) Fork(ctx context.Context, id string, last int) (string, error) {
	return session.Fork(ctx, c.store, id, last)
}

// Index adds what is new to the search index, until ctx ends. Search is right without it, but slower.
func (c *Client) Index(ctx context.Context) { _ = c.store.Index(ctx) }

// Delete stops a conversation's runner, and removes the conversation. It fails if any other process holds that. See [Client.RemoveWorktree].
func (c *Client) Delete(ctx context.Context, id string) error {
	if conversation, err := c.store.Get(id); err == nil && InRunner(conversation) {
		if err := c.Stop(ctx, id); err != nil {
			return err
		}
	}
	defer workspace.Tidy(c.store, false)
	return c.store.Delete(ctx, id)
}

// InRunner reports whether a runner holds a conversation, and so whether a turn there outlives its clients.
func InRunner(conversation Conversation) bool { return conversation.Runner != 0 }

// Draft returns a conversation's unsent prompt.
func (c *Client) Draft(id string) (Draft, error) { return c.store.Draft(id) }

// SaveDraft replaces a conversation's unsent prompt.
func (c *Client) SaveDraft(id string, draft Draft) error { return c.store.SaveDraft(id, draft) }

// Place returns where a conversation was last read.
func (c *Client) Place(id string) (Place, error) { return c.store.Place(id) }

// SavePlace stores a reading position.
func (c *Client) SavePlace(id string, place Place) error { return c.store.SavePlace(id, place) }

// Queue returns the prompts that wait to be sent, in order.
func (c *Client) Queue(id string) ([]Queued, error) { return c.store.Queue(id) }

// TakeBack removes a queued prompt. If draft is not nil, it becomes the unsent prompt in the same step.
func (c *Client) TakeBack(id, operation string, draft *Draft) error {
	return c.store.TakeBack(id, operation, draft)
}

// HoldQueue makes the queued prompts wait for [Client.SendQueue].
func (c *Client) HoldQueue(id string) error { return c.store.HoldQueue(id) }

// EditQueued changes the text of a queued prompt, unless that has been sent meanwhile.
func (c *Client) EditQueued(id, operation, text string) error {
	return c.store.EditQueued(id, operation, text)
}

// IsStored reports whether the prompt with an operation id has been accepted or queued.
func (c *Client) IsStored(operation string) (bool, error) {
	id, err := c.store.MadeBy(operation)
	return id != "", err
}

// A Format is a way to export a conversation. Its value is the usual extension.
type Format string

// The formats.
const (
	Markdown Format = ".md"
	JSON     Format = ".json"
)

// Export writes a conversation to a file. Unless replace is set, it fails with [os.ErrExist] if there is one.
func (c *Client) Export(id string, format Format, path string, replace bool) error {
	flags := os.O_WRONLY | os.O_CREATE | os.O_EXCL
	if replace {
		flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(c.Write(context.Background(), id, format, file), file.Close())
}

// Write is Export to a stream.
func (c *Client) Write(ctx context.Context, id string, format Format, to io.Writer) error {
	_ = c.Recover(ctx, id) // or else a turn that was cut off lacks its list of changes
	if format == JSON {
		return exchange.ExportJSON(c.store, id, to)
	}
	return exchange.ExportMarkdown(c.store, id, to)
}

// Discover finds the sessions that the person's agents have kept, by project. What it could find is returned with any error.
func (c *Client) Discover() ([]Sessions, error) { return exchange.Discover(c.store) }

// ErrNoPrompt is the error for importing a session that has nothing to keep.
var ErrNoPrompt = exchange.ErrNoPrompt

// Import brings in an agent's session file or a JSON export. It calls progress with the share of the file that it has read.
// It leaves [Client.Index] to the caller.
func (c *Client) Import(ctx context.Context, path string, progress func(share float64)) (ImportReport, error) {
	return exchange.ImportUnindexed(ctx, c.store, path, progress)
}
