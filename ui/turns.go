package ui

import (
	"slices"

	"turnview/ptyhost/history"
	"turnview/session"
	"turnview/session/settings"
	"turnview/ui/internal/conversation"
)

func (w *window) enterSends() bool { return w.settings.Enter == settings.EnterSends }

func (w *window) send() {
	w.followTabs() // or a quick second Enter might send it twice
	if w.attaching > 0 {
		w.attached = w.send
	} else if !w.runCommand(w.tab.send) {
		w.tab.send()
	}
}

func isBusy(state conversation.State) bool { return state.Phase == conversation.Busy }

// duringTurn has use take the form's prompt, which leaves the form if it returns true. Between turns it simply sends.
func (w *window) duringTurn(use func(parts) bool) {
	take := func() {
		if !w.written.blank() && use(w.written) {
			w.remember(w.written)
			w.written = parts{}
			w.form.draft.show(w.written)
		}
	}
	state := w.conversation.State()
	switch w.followTabs(); {
	case w.attaching > 0:
		w.attached = func() { w.duringTurn(use) }
	case !state.InTurn():
		w.send()
	case state.Phase == conversation.Sending && w.dequeued == nil: // the form still holds the prompt that is on its way
	case !w.runCommand(take):
		take()
	}
}

func (w *window) sendAfterTurn() {
	w.duringTurn(func(p parts) bool {
		w.queue = append(w.queue, &p)
		return true
	})
}

func (w *window) steer() {
	w.duringTurn(func(p parts) bool {
		if len(p.images()) > 0 {
			w.tell("A steer takes no images", "Send it after this turn, or take the images out.")
			return false
		}
		return w.conversation.Steer(p.text())
	})
}

// unqueue puts a prompt that was waiting back in the form.
func (w *window) unqueue(p *parts) {
	if slices.Contains(w.queue, p) && p != w.dequeued {
		w.queue = slices.DeleteFunc(slices.Clone(w.queue), func(other *parts) bool { return other == p })
		w.written = joined(*p, w.form.draft.parts())
		w.form.draft.show(w.written)
	}
}

// cancel empties the queue first, or a turn that completes just then would send it.
func (w *window) cancel() {
	for _, p := range slices.Backward(w.queue) {
		w.unqueue(p)
	}
	w.conversation.Cancel()
}

func (w *window) end()        { w.conversation.End() }
func (w *window) disconnect() { w.conversation.Disconnect() }
func (w *window) compact()    { w.conversation.Compact() }

func (w *window) canCompact(state conversation.State) bool {
	return w.plan.Description.Compact && state.HasTurns && state.CanSend()
}

func canTakeUp(state conversation.State) bool { return state.Unfinished != nil && state.CanSend() }

func (w *window) continueTurn() {
	if state := w.conversation.State(); canTakeUp(state) {
		u := state.Unfinished
		w.takeUp(u, u.Continuation, map[bool][]string{true: u.Images}[u.Unseen])
	}
}

func (w *window) resendTurn() {
	if state := w.conversation.State(); canTakeUp(state) {
		w.takeUp(state.Unfinished, state.Unfinished.Prompt, state.Unfinished.Images)
	}
}

// takeUp leaves the form alone, unless that has had this very prompt back.
func (w *window) takeUp(turn *conversation.Unfinished, prompt string, images []string) {
	switch w.followTabs(); {
	case turn.Prompt == session.CompactPrompt && w.plan.Description.Compact:
		w.compact()
	case w.written.text() == prompt && slices.Equal(w.written.images(), images):
		w.tab.send()
	default:
		w.conversation.SendAside(prompt, images...)
	}
}

func (w *window) goOnAfresh() { w.conversation.GoOnAfresh() }

// fork copies in the background, since a long conversation takes a while.
func (w *window) fork(spot history.Spot) {
	id := w.id
	if !w.conversation.Stored() || spot.Turn == 0 {
		return
	}
	w.background.Go(func() {
		fork, err := session.Fork(w.running, w.store, id, spot.Turn)
		w.post(func() {
			if w.complain("The conversation was not forked", err); err == nil {
				w.reloadList()
				w.goTo(fork)
			}
		})
		_ = w.store.Index(w.running) // it only makes search quicker
	})
}
