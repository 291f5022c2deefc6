package engine

import (
	"cmp"

	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/internal/item"
)

// A steerQueue holds each steer until it is stored, and then until the agent takes it.
type steerQueue struct {
	unsaved []unsavedSteer
	// toAgent has no capacity if the agent cannot be steered.
	toAgent chan string
}

type unsavedSteer struct {
	text  string
	saved <-chan struct{}
}

func newSteerQueue(adapter agent.Adapter) steerQueue {
	capacity := 0
	if steerer, ok := adapter.(agent.Steerer); ok {
		capacity = steerer.MaxSteers()
	}
	return steerQueue{toAgent: make(chan string, capacity)}
}

func (q *steerQueue) full() bool { return len(q.unsaved)+len(q.toAgent) == cap(q.toAgent) }

// nextSaved is ready when passOn is due.
func (q *steerQueue) nextSaved() <-chan struct{} {
	if len(q.unsaved) == 0 {
		return nil
	}
	return q.unsaved[0].saved
}

func (q *steerQueue) passOn() {
	q.toAgent <- q.unsaved[0].text
	q.unsaved = q.unsaved[1:]
}

// steer commits the person's words before the agent sees them.
func (t *turn) steer(r request) error {
	switch err := t.config.Rules.CheckPrompt(r.Text); {
	case err != nil:
		return t.returnSteer(r, err.Error())
	case cap(t.steers.toAgent) == 0:
		return t.returnSteer(r, t.runtime.agent.Title+" cannot be steered")
	case t.cancelled() || t.steers.full():
		return t.returnSteer(r, "the turn takes no more")
	}
	if err := t.show(agent.Event{Kind: agent.Steered, Text: r.Text}); err != nil {
		return err
	}
	t.steers.unsaved = append(t.steers.unsaved, unsavedSteer{r.Text, t.recorder.SaveSoon()})
	return t.acknowledge(r)
}

// returnSteer gives a steer that is not taken back to its sender.
func (e *Engine) returnSteer(r request, reason string) error {
	returned := control.Status{Type: control.Returned, Text: r.Text}
	return cmp.Or(e.tell(r, Update{Status: &returned}), e.decline(r, "not steered: "+reason))
}

// returnLateSteer tells of a steer that was taken, but that the model will never get.
func (t *turn) returnLateSteer(text string) error {
	return cmp.Or(
		t.record(agent.Event{Kind: agent.Notice, Text: item.UndeliveredText, Cause: agent.Undelivered}),
		t.announce(control.Status{Type: control.Returned, Text: text}),
		t.announce(control.Status{Type: control.Declined, Text: "not steered: the turn ended before the model got it"}))
}

// returnWaitingSteers comes once the agent has stopped.
func (t *turn) returnWaitingSteers() (err error) {
	for len(t.steers.unsaved) > 0 {
		t.steers.passOn()
	}
	for len(t.steers.toAgent) > 0 {
		err = cmp.Or(err, t.returnLateSteer(<-t.steers.toAgent))
	}
	return err
}
