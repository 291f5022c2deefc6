package ui

import (
	"slices"
	"strings"
	"time"

	"turnview/session"
	"turnview/session/control"
	"turnview/session/store"
	"turnview/ui/internal/conversation"
)

const maxRecalled = 200

// A tab is a conversation that is open: the one on view, and any with a child or something unsaved.
type tab struct {
	id           string
	plan         session.Plan
	conversation *conversation.Conversation

	// written is the prompt in the form, and sent what went to the child last.
	written, sent parts
	// earlier holds prompts to recall, and older counts the stored ones before those.
	earlier []parts
	older   int
	// queue holds the prompts to send after the turn, of which dequeued is on its way.
	queue    []*parts
	dequeued *parts
	// running is the one that was taken from the queue for the latest turn.
	running *parts
	// tooEarly is set by Enter during a turn, and waiting is whether the agent needed an answer at the last refresh.
	tooEarly, waiting bool
	// attaching counts the images that are on their way to the form, and attached is what waits for them.
	attaching int
	attached  func()
	// ownUI is whether the agent's own UI is to open, once our child has let go.
	ownUI bool
	// turnsSeen is how many turns had ended at the last refresh.
	turnsSeen int
	// used is when it last had a turn, and resting whether its runtime has since been asked to stop.
	used    time.Time
	resting bool
}

// follow takes an accepted prompt out of the form, but nothing added since, puts
// one back that was never sent, and sends one that was waiting.
func (t *tab) follow() conversation.State {
	state, change := t.conversation.State(), t.conversation.TakeFormChange()
	if change.Accepted {
		t.remember(t.sent)
		t.written = parts{
			strings.TrimPrefix(t.written.typed, t.sent.typed),
			slices.DeleteFunc(slices.Clone(t.written.chips), func(c *chip) bool { return slices.Contains(t.sent.chips, c) }),
		}
	}
	if change.Returned && t.written.blank() {
		t.written = t.sent
	}
	t.plan = t.conversation.Plan()
	for _, steer := range slices.Backward(change.Steers) {
		t.written = joined(partsOf(store.Form{Typed: steer}), t.written)
	}
	t.followQueue(state, change.AsideAccepted)
	if change.AsideReturned && t.running != nil {
		t.written, t.running = joined(*t.running, t.written), nil
	}
	t.tooEarly = t.tooEarly && isBusy(state) && !t.written.blank()
	if state.InTurn() {
		t.used, t.resting = time.Now(), false
	}
	unsent := t.unsent() // after a crash, what was waiting is back in the form
	t.conversation.Keep(unsent.typed, unsent.pastes(), unsent.images()...)
	return t.conversation.State()
}

func (t *tab) unsent() parts {
	all := t.written
	for _, p := range slices.Backward(t.queue) {
		all = joined(*p, all)
	}
	return all
}

// followQueue sends the next prompt after a turn that has completed. After any other end, all go back to the form.
func (t *tab) followQueue(state conversation.State, accepted bool) {
	if accepted {
		if t.running = t.dequeued; t.dequeued != nil {
			t.queue, t.dequeued = t.queue[1:], nil
		}
	}
	switch {
	case len(t.queue) == 0 || state.InTurn():
	case t.dequeued == nil && state.Phase == conversation.Ready && state.Outcome == control.Completed && state.CanSend():
		t.dequeued = t.queue[0]
		t.conversation.SendAside(t.dequeued.text(), t.dequeued.images()...)
	default:
		t.written, t.queue, t.dequeued = t.unsent(), nil, nil
	}
}

func (t *tab) send() {
	if t.written.blank() {
		return
	}
	state := t.conversation.State()
	if t.tooEarly = state.Phase == conversation.Busy; state.CanSend() {
		t.sent = t.written
		t.conversation.Send(t.sent.text(), t.sent.images()...)
	}
}

func (t *tab) hint() string {
	if t.tooEarly {
		return "not sent; steer with it, or send it after this turn"
	}
	return ""
}

func (t *tab) remember(p parts) {
	if t.earlier = append(t.earlier, p); len(t.earlier) > maxRecalled {
		t.earlier, t.older = t.earlier[1:], 0
	}
}

// recall returns the prompt that is so many back from the form, fetching stored ones as they are needed.
func (t *tab) recall(back int) (p parts, ok bool) {
	if back > len(t.earlier) && t.older > 0 {
		if prompt, err := t.conversation.Prompt(t.older); err == nil {
			t.earlier, t.older = slices.Insert(t.earlier, 0, partsOf(prompt)), t.older-1
		}
	}
	if back < 1 || back > len(t.earlier) {
		return parts{}, back == 0
	}
	return t.earlier[len(t.earlier)-back], true
}
