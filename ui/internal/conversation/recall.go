package conversation

import (
	"slices"

	"turnview/ui/internal/draft"
)

const (
	maxRecalled = 200
	// recallAhead is how many stored prompts are read before they are asked for.
	recallAhead = 3
)

// recall holds earlier prompts, the oldest first.
type recall struct {
	prompts []draft.Document
	// unread is the number of the newest stored turn whose prompt has not been read, or 0.
	unread  int
	reading bool
}

func (r *recall) add(doc draft.Document) {
	r.prompts = append(r.prompts, doc)
	if len(r.prompts) > maxRecalled {
		r.prompts = r.prompts[1:]
		r.unread = 0
	}
}

// Recall returns the prompt that is so many back from the draft. With 0 it returns the empty one.
func (c *Conversation) Recall(back int) (doc draft.Document, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.readEarlierPrompts(back + recallAhead)
	prompts := c.prompts.recall.prompts
	if back < 1 || back > len(prompts) {
		return draft.Document{}, back == 0
	}
	return prompts[len(prompts)-back], true
}

// readEarlierPrompts reads stored prompts in the background until there are so many.
func (c *Conversation) readEarlierPrompts(wanted int) {
	r := &c.prompts.recall
	if r.reading || r.unread == 0 || len(r.prompts) >= wanted || c.closed {
		return
	}
	r.reading = true
	id, number := c.id, r.unread
	c.workers.Go(func() {
		turn, err := c.config.Client.Turn(id, number)
		c.mu.Lock()
		defer c.mu.Unlock()
		r.reading = false
		if r.unread != number {
			return
		}
		r.unread--
		if err == nil && !turn.ByAgent {
			r.prompts = slices.Insert(r.prompts, 0, draft.FromPrompt(turn.Prompt, turn.Images()))
		}
		c.readEarlierPrompts(wanted)
	})
}
