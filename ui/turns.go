package ui

import (
	"turnview/session/settings"
	"turnview/ui/internal/conversation"
)

func (w *window) enterSends() bool { return w.settings.Enter == settings.EnterSends }

func (w *window) send() {
	w.followTabs() // or a quick second Enter might send it twice
	w.tab.send()
}

func (w *window) sendAfterTurn() {
	if w.conversation.State().Phase == conversation.Busy {
		w.queued = !w.queued
	} else {
		w.send()
	}
}

func (w *window) cancel()     { w.conversation.Cancel() }
func (w *window) end()        { w.conversation.End() }
func (w *window) disconnect() { w.conversation.Disconnect() }
func (w *window) reload()     { w.conversation.Reload() }

func canTakeUp(state conversation.State) bool { return state.Unfinished != nil && state.CanSend() }

func (w *window) continueTurn() {
	if state := w.conversation.State(); canTakeUp(state) {
		w.sendAside(state.Unfinished.Continuation)
	}
}

func (w *window) resendTurn() {
	if state := w.conversation.State(); canTakeUp(state) {
		w.sendAside(state.Unfinished.Prompt)
	}
}

// sendAside leaves the form alone, unless that has had this very prompt back.
func (w *window) sendAside(prompt string) {
	if w.followTabs(); w.written.text() == prompt {
		w.send()
	} else {
		w.conversation.SendAside(prompt)
	}
}

func (w *window) goOnAfresh() { w.conversation.GoOnAfresh() }
