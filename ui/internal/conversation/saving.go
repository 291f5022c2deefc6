package conversation

import (
	"fmt"
	"slices"
	"time"

	"turnview/session/client"
)

const (
	// savePeriod is how long a change may wait to be stored, and retryPeriod the wait after a write has failed.
	savePeriod  = 400 * time.Millisecond
	retryPeriod = 2 * time.Second
)

// savedState is what the store has of the draft and the reading position.
type savedState struct {
	draft client.Draft
	place client.Place
	// wantedPlace is where the person is reading now.
	wantedPlace client.Place
	timer       *time.Timer
}

func sameDraft(a, b client.Draft) bool {
	sameContent := a.Typed == b.Typed && slices.Equal(a.Pastes, b.Pastes) && slices.Equal(a.Images, b.Images)
	blank := a.Typed == "" && len(a.Pastes)+len(a.Images) == 0
	return sameContent && (blank || a.Operation == b.Operation)
}

// draftToStore is a prompt that is on its way, for as long as there is one. It has its operation
// id, so after a crash the store offers it again only if it was never accepted.
func (c *Conversation) draftToStore() client.Draft {
	for _, o := range c.prompts.outgoing {
		if o.fromDraft {
			return o.doc.Stored(o.command.OperationID)
		}
	}
	return c.prompts.withReturned().Stored(c.prompts.operation)
}

// notePlace leaves the place alone while the turns on view are about to be replaced.
func (c *Conversation) notePlace() {
	t := &c.turns
	switch {
	case !c.loaded || t.next != nil:
	case t.shown.Following() && (t.shown == t.live || t.shown.cut || t.shown.last >= t.ended):
		c.saved.wantedPlace = client.Place(t.shown.resumeAt)
	default:
		c.saved.wantedPlace = client.Place(t.shown.Top())
	}
}

func (c *Conversation) isSaved() bool {
	return c.loaded && !c.trial && sameDraft(c.draftToStore(), c.saved.draft) && c.saved.wantedPlace == c.saved.place
}

func (c *Conversation) saveSoon() { c.saveIn(savePeriod) }

func (c *Conversation) saveIn(wait time.Duration) {
	if c.saved.timer == nil && c.loaded && !c.trial && !c.closed && !c.isSaved() {
		c.saved.timer = time.AfterFunc(wait, c.save)
	}
}

func (c *Conversation) save() {
	c.saving.Lock()
	defer c.saving.Unlock()
	c.mu.Lock()
	before, id, skip := c.saved, c.id, c.trial || !c.loaded
	unsent := c.draftToStore()
	c.mu.Unlock()
	if before.timer != nil {
		before.timer.Stop()
	}
	if skip {
		return
	}

	var err error
	if !sameDraft(unsent, before.draft) {
		err = c.config.Client.SaveDraft(id, unsent)
	}
	if err == nil && before.wantedPlace != before.place {
		err = c.config.Client.SavePlace(id, before.wantedPlace)
	}
	c.change(func() {
		c.saved.timer = nil
		if err != nil {
			c.state.Unsaved = fmt.Errorf("not saved yet, neither what you type nor where you are reading: %w", err)
			c.saveIn(retryPeriod)
			return
		}
		c.state.Unsaved = nil
		c.saved.draft = unsent
		c.saved.place = before.wantedPlace
	})
}
