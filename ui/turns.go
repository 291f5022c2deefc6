package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"

	"turnview/ptyhost/history"
	"turnview/session"
	"turnview/session/control"
	"turnview/session/settings"
	"turnview/ui/internal/conversation"
)

func (w *window) begin(plan session.Plan) {
	if w.conversation != nil {
		w.closing.Go(w.conversation.Close)
	}
	w.plan, w.history, w.queued, w.turnsSeen = plan, history.New(1, 1, history.DefaultLimit), false, 0
	w.view.SetHistory(w.history)
	w.conversation = conversation.Start(conversation.Config{
		Plan: plan, Program: w.program, Env: w.env, History: w.history, OnChange: w.invalidate,
	})
	w.SetTitle("Turnview · " + plan.Description.Title)
	w.form.describe(plan.Description)
	w.welcome.offer(plan.Description.Example)
	w.find.close()
}

func (w *window) newConversation() { w.replaceConversation(w.plan) }

// replaceConversation asks first if there is something to lose, since nothing is stored.
func (w *window) replaceConversation(plan session.Plan) {
	if !w.conversation.HasTurns() {
		w.begin(plan)
		return
	}
	message := wrapped("This conversation is not saved. Copy what you want to keep first.")
	w.ask(dialog.NewCustomConfirm("Start a new conversation?", "Start new", "Keep this one", message, func(confirmed bool) {
		if confirmed {
			w.begin(plan)
		}
	}, w))
}

func (w *window) enterSends() bool { return w.settings.Enter == settings.EnterSends }

func (w *window) send() {
	state, draft := w.conversation.State(), w.form.draft
	draft.apply(w.conversation.TakeFormChange()) // or a quick second Enter might send it twice
	if !draft.hasText() {
		return
	}
	w.tooEarly = state.Phase == conversation.Busy
	if state.CanSend() {
		w.conversation.Send(draft.submit())
	}
}

func (w *window) sendAfterTurn() {
	if w.conversation.State().Phase == conversation.Busy {
		w.queued = !w.queued
	} else {
		w.send()
	}
}

// followQueue sends a prompt that was waiting, and returns a hint about one that still is.
func (w *window) followQueue(state conversation.State) (hint string) {
	if w.queued && state.Phase == conversation.Ready && state.Outcome == control.Completed {
		w.send()
	}
	waiting := state.Phase == conversation.Busy && w.form.draft.hasText()
	w.queued, w.tooEarly = w.queued && waiting, w.tooEarly && waiting
	switch {
	case w.queued:
		return "your prompt goes when it is done"
	case w.tooEarly:
		return "not sent; Alt+Enter sends it after this turn"
	default:
		return ""
	}
}

func (w *window) cancel()     { w.conversation.Cancel() }
func (w *window) end()        { w.conversation.End() }
func (w *window) disconnect() { w.conversation.Disconnect() }

// announce tells somebody who is in another window that a turn has ended. It
// quotes nothing, since notifications show on a locked screen and may be read as markup.
func (w *window) announce(state conversation.State) {
	ended := state.TurnsEnded > w.turnsSeen
	if w.turnsSeen = state.TurnsEnded; ended && w.inBackground && state.Outcome != "" {
		go w.app.SendNotification(fyne.NewNotification(w.Title(), "Turn "+string(state.Outcome)))
	}
}
