package ui

import (
	"slices"
	"strings"
	"time"

	"turnview/session"
	"turnview/session/control"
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
	// queued is set by Alt+Enter, and tooEarly by Enter, during a turn.
	queued, tooEarly bool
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
	if t.queued && state.Phase == conversation.Ready && state.Outcome == control.Completed {
		t.send()
	}
	waiting := state.Phase == conversation.Busy && !t.written.blank()
	t.queued, t.tooEarly = t.queued && waiting, t.tooEarly && waiting
	if state.InTurn() {
		t.used, t.resting = time.Now(), false
	}
	t.conversation.Keep(t.written.typed, t.written.pastes())
	return state
}

func (t *tab) send() {
	if t.written.blank() {
		return
	}
	state := t.conversation.State()
	if t.tooEarly = state.Phase == conversation.Busy; state.CanSend() {
		t.sent = t.written
		t.conversation.Send(t.sent.text())
	}
}

func (t *tab) hint() string {
	switch {
	case t.queued:
		return "your prompt goes when it is done"
	case t.tooEarly:
		return "not sent; Alt+Enter sends it after this turn"
	default:
		return ""
	}
}

func (t *tab) remember(p parts) {
	if t.earlier = append(t.earlier, p); len(t.earlier) > maxRecalled {
		t.earlier, t.older = t.earlier[1:], 0
	}
}

// recall returns the prompt that is so many back from the form, fetching stored ones as they are needed.
func (t *tab) recall(back int) (p parts, ok bool) {
	if back > len(t.earlier) && t.older > 0 {
		if text, err := t.conversation.Prompt(t.older); err == nil {
			t.earlier, t.older = slices.Insert(t.earlier, 0, partsOf(text, nil)), t.older-1
		}
	}
	if back < 1 || back > len(t.earlier) {
		return parts{}, back == 0
	}
	return t.earlier[len(t.earlier)-back], true
}
