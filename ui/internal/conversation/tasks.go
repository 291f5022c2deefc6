package conversation

import (
	"turnview/session/client"
)

// tasks is the conversation's own work on the store, which runs in the order in which it was asked for.
type tasks struct {
	// last is closed when the latest task has ended. It is nil before the first.
	last chan struct{}
	// unsettled counts the tasks whose results have not been through Settle.
	unsettled int
	results   []func()
	// changing counts the changes to the choices that a prompt has to wait for.
	changing int
}

// inOrder needs the lock. The task runs without it, and what it returns, unless nil, is run by Settle.
func (c *Conversation) inOrder(task func() (then func())) {
	previous, done := c.tasks.last, make(chan struct{})
	c.tasks.last = done
	c.tasks.unsettled++
	c.workers.Go(func() {
		defer close(done)
		if previous != nil {
			<-previous
		}
		then := task()
		c.change(func() { c.tasks.results = append(c.tasks.results, then) })
	})
}

// Settle takes up what has come from the background: text that goes back into the draft,
// and the results of tasks. It is for the UI thread, so that nothing changes the draft under a key.
func (c *Conversation) Settle() {
	c.mu.Lock()
	c.prompts.draft = c.prompts.withReturned()
	c.prompts.returned = nil
	results := c.tasks.results
	c.tasks.results = nil
	c.tasks.unsettled -= len(results)
	c.notePlace()
	c.saveSoon()
	c.mu.Unlock()
	for _, then := range results {
		if then != nil {
			then()
		}
	}
}

// Change alters what the store has of the conversation's choices. A prompt that
// is sent meanwhile waits for it, and goes back to the draft if it fails.
func (c *Conversation) Change(work func(*client.Client, client.Conversation) error, done func(error)) {
	c.change(func() {
		c.tasks.changing++
		c.inOrder(func() func() {
			row, err := c.config.Client.Get(c.ID())
			if err == nil {
				err = work(c.config.Client, row)
			}
			c.Sync()
			c.change(func() {
				c.tasks.changing--
				if err != nil {
					c.returnUnwritten()
				}
			})
			return func() { done(err) }
		})
	})
}

// Choose changes the conversation's options, from its next turn on.
func (c *Conversation) Choose(change func(*client.Options), done func(error)) {
	c.Change(func(cl *client.Client, row client.Conversation) error {
		options := cl.SetupOf(row.Choices).Options
		change(&options)
		setup, err := cl.Fit(options)
		if err != nil {
			return err
		}
		if setup.Choices.Agent == row.Agent {
			setup.Choices.Without = row.Without
		}
		return cl.Choose(row.ID, setup.Choices)
	}, done)
}
