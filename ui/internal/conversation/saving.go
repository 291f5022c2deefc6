package conversation

import (
	"fmt"
	"slices"
	"time"

	"turnview/session/store"
)

// retryPeriod is the wait after a write has failed.
const retryPeriod = 2 * time.Second

// A desk is what the person has left open in a conversation.
type desk struct {
	form  store.Form
	place store.Place
}

func sameForm(a, b store.Form) bool {
	blank := func(f store.Form) bool { return f.Typed == "" && len(f.Pastes)+len(f.Images) == 0 }
	return a.Typed == b.Typed && slices.Equal(a.Pastes, b.Pastes) && slices.Equal(a.Images, b.Images) && (a.Operation == b.Operation || blank(a))
}

// Form returns the unsent prompt, as it was stored or last kept.
func (c *Conversation) Form() store.Form {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.desk.form
}

// Keep has the unsent prompt and the reading position stored soon, if they have changed.
func (c *Conversation) Keep(typed string, pastes []string, images ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.desk.form.Typed, c.desk.form.Pastes, c.desk.form.Images = typed, pastes, images
	if s := c.shown; c.next == nil && s.Following() && (s == c.live || s.last >= c.ended) {
		c.desk.place = store.Place{}
	} else if c.next == nil {
		c.desk.place = store.Place(s.Top())
	}
	c.saveIn(store.SavePeriod)
}

// Saved reports whether all that was kept has reached the store.
func (c *Conversation) Saved() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.isSaved()
}

func (c *Conversation) isSaved() bool {
	return c.Stored() && sameForm(c.desk.form, c.saved.form) && c.desk.place == c.saved.place
}

func (c *Conversation) saveIn(wait time.Duration) {
	if c.Stored() && !c.isSaved() && c.saveTimer == nil && !c.closed {
		c.saveTimer = time.AfterFunc(wait, c.save)
	}
}

func (c *Conversation) save() {
	c.storing.Lock()
	defer c.storing.Unlock()
	c.mu.Lock()
	if c.saveTimer != nil {
		c.saveTimer.Stop()
	}
	now, saved := c.desk, c.saved
	c.saveTimer = nil
	c.mu.Unlock()

	var err error
	if !sameForm(now.form, saved.form) {
		err = c.config.Store.SaveForm(c.config.ID, now.form)
	}
	if err == nil && now.place != saved.place {
		err = c.config.Store.SavePlace(c.config.ID, now.place)
	}
	c.change(func() {
		if c.state.Unsaved = nil; err != nil {
			c.state.Unsaved = fmt.Errorf("not saved yet, neither what you type nor where you are reading: %w", err)
			c.saveIn(retryPeriod)
		} else {
			c.saved = now
			c.saveIn(store.SavePeriod)
		}
	})
}
