package conversation

import (
	"slices"

	"turnview/session/client"
	"turnview/ui/internal/draft"
)

// waitingPrompts returns the stored queue, and for a trial the prompts that wait here.
func (c *Conversation) waitingPrompts() []client.Queued {
	var queue []client.Queued
	for _, q := range c.queue {
		// With no holder nothing will send it, as when one was killed while it handed the queue on.
		q.Held = q.Held || c.row.Holder == "" && !c.connection.exists()
		isParked := q.Held && slices.ContainsFunc(c.prompts.outgoing, func(o *outgoing) bool { return o.command.OperationID == q.Operation })
		if !isParked {
			queue = append(queue, q)
		}
	}
	for _, o := range c.prompts.outgoing {
		if c.trial && o.command.Queue && !o.written {
			queue = append(queue, client.Queued{Operation: o.command.OperationID, Text: o.command.Text})
		}
	}
	return queue
}

// TakeBack moves a queued prompt back into the draft, unless it has been sent meanwhile.
func (c *Conversation) TakeBack(q client.Queued, done func(error)) {
	c.change(func() {
		if !c.trial {
			c.inOrder(func() func() {
				err := c.takeBackStored(q)
				c.Sync()
				return func() { done(err) }
			})
			return
		}
		p := &c.prompts
		if i := slices.IndexFunc(p.outgoing, func(o *outgoing) bool { return o.command.OperationID == q.Operation && !o.written }); i >= 0 {
			p.giveBack(p.outgoing[i])
			p.outgoing = slices.Delete(p.outgoing, i, i+1)
		}
	})
}

// HoldQueue keeps the stored prompts that wait from being sent, while one of them is edited.
func (c *Conversation) HoldQueue() {
	c.change(func() {
		c.inOrder(func() func() {
			_ = c.config.Client.HoldQueue(c.ID()) // if the prompt goes after all, saving the edit says so
			c.Sync()
			return nil
		})
	})
}

// EditQueued gives a stored prompt that waits another text. If that cannot be done, the text goes into the draft.
// Otherwise the queue goes on, unless the prompt was held already or its turn has not completed.
func (c *Conversation) EditQueued(q client.Queued, text string, done func(error)) {
	c.change(func() {
		limits := c.setup.Limits
		c.inOrder(func() func() {
			err := limits.CheckPrompt(text)
			if err == nil && text != q.Text {
				err = c.config.Client.EditQueued(c.ID(), q.Operation, text)
			}
			if err != nil {
				c.change(func() { c.prompts.returned = append(c.prompts.returned, draft.FromPrompt(text, nil)) })
			} else if !q.Held {
				c.resumeQueue()
			}
			c.Sync()
			return func() { done(err) }
		})
	})
}

func (c *Conversation) resumeQueue() {
	row, err := c.config.Client.Get(c.ID())
	if err == nil && (row.Last == client.Running || row.Last == client.Completed) {
		_ = c.config.Client.SendQueue(c.ctx, c.ID()) // a queue that stays held is on view, with its button
	}
}

// takeBackStored has the store move the text in one step, so that a crash finds it in the queue or in the draft.
func (c *Conversation) takeBackStored(q client.Queued) error {
	c.saving.Lock()
	defer c.saving.Unlock()
	doc := draft.FromPrompt(q.Text, q.Images)
	c.mu.Lock()
	merged := doc.Then(c.prompts.withReturned()).Stored(c.prompts.operation)
	c.mu.Unlock()
	if err := c.config.Client.TakeBack(c.ID(), q.Operation, &merged); err != nil {
		return err
	}
	c.change(func() {
		c.saved.draft = merged
		c.prompts.returned = append(c.prompts.returned, doc)
	})
	return nil
}

// SendQueue sends the queued prompts that are held.
func (c *Conversation) SendQueue(done func(error)) {
	c.change(func() {
		c.tail()
		c.note("", false)
		c.inOrder(func() func() {
			err := c.config.Client.SendQueue(c.ctx, c.ID())
			c.Sync()
			return func() { done(err) }
		})
	})
}
