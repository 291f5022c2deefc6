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
	sameContent := a.Typed == b.Typed && slices.Equal(a.Pastes, b.Pastes) && slices.Equal(a.Images, b.Images) && slices.Equal(a.Chips, b.Chips)
	blank := a.Typed == "" && len(a.Pastes)+len(a.Images) == 0
	return sameContent && (blank || a.Operation == b.Operation)
}

// unstoredPrompts returns those that were the draft, and that are on their way.
func (p *prompts) unstoredPrompts() []*outgoing {
	return slices.DeleteFunc(slices.Clone(p.outgoing), func(o *outgoing) bool { return !o.fromDraft || o.parked })
}

// toStore divides what the store lacks. A prompt that is on its way is kept under its operation id, so that
// after a crash it is offered again only if it was never accepted. It stays the stored draft until more has been written.
func (c *Conversation) toStore() (unsent client.Draft, toPark []*outgoing) {
	p := &c.prompts
	doc, sent := p.withReturned(), p.unstoredPrompts()
	if len(sent) == 1 && doc.IsBlank() {
		return sent[0].doc.Stored(sent[0].command.OperationID), nil
	}
	return doc.Stored(p.operation), sent
}

// park needs the prompts to be marked as parked already, so that none comes back to the draft meanwhile.
func (c *Conversation) park(id string, prompts []*outgoing) (err error) {
	for _, o := range prompts {
		if err == nil {
			err = c.config.Client.Park(id, client.Prompt{Text: o.command.Text, Operation: o.command.OperationID, Fresh: o.command.Fresh}, o.doc.Images())
		}
		if err == nil {
			continue
		}
		c.change(func() {
			o.parked = false
			if o.left {
				c.prompts.giveBack(o)
			}
		})
	}
	return err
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
	unsent, toPark := c.toStore()
	return c.loaded && !c.trial && len(toPark) == 0 && sameDraft(unsent, c.saved.draft) && c.saved.wantedPlace == c.saved.place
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
	unsent, toPark := c.toStore()
	for _, o := range toPark {
		o.parked = !skip
	}
	c.mu.Unlock()
	if before.timer != nil {
		before.timer.Stop()
	}
	if skip {
		return
	}

	err := c.park(id, toPark)
	if err == nil && !sameDraft(unsent, before.draft) {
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
