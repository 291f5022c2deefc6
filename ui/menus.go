package ui

import (
	"slices"

	"fyne.io/fyne/v2"

	"turnview/ptyhost/history"
	"turnview/session/control"
	"turnview/ui/internal/conversation"
)

func (w *window) conversationMenus() []menu {
	onView := func(use func(history.Spot)) func() {
		return func() {
			_, rows := w.history.Size()
			use(w.history.SpotAt(rows-1, 0))
		}
	}
	onCurrent := func(use func(id string)) func() { return func() { use(w.id) } }
	selected := w.hasSelection
	return []menu{
		{"Conversation", slices.Concat([]*action{
			act("New conversation", w.newConversation, key{fyne.KeyN, ctrl}),
			act("New terminal", w.newTerminal, key{fyne.KeyT, ctrlShift}),
			{},
			act("Rename…", onCurrent(w.rename), key{fyne.KeyF2, 0}).when(isStored),
			act("Archive, or bring back", onCurrent(w.toggleArchived)).when(isStored),
			act("Show all its changes", func() { w.showDiff(0, "") }, key{fyne.KeyD, ctrlShift}).when(hasStoredTurns),
			act("Fork from the turn on view", onView(w.fork)).when(hasStoredTurns),
			act("Open in the agent's own UI", onCurrent(w.openInOwnUI)).when(w.canOpenOwnUI),
			act("Delete…", onCurrent(w.askToDelete)),
			{},
			act("Import…", w.offerImport),
			act("Export as Markdown…", onCurrent(w.exportMarkdown)).when(isStored),
			act("Export as JSON…", onCurrent(w.exportJSON)).when(isStored),
			{},
		}, w.appActions())},
		{"Turn", []*action{
			act("Send prompt", w.send, key{fyne.KeyReturn, ctrl}, key{fyne.KeyEnter, ctrl}),
			act("Send after this turn", w.sendAfterTurn, key{fyne.KeyReturn, alt}, key{fyne.KeyEnter, alt}),
			act("Steer this turn", w.steer, key{fyne.KeyReturn, ctrlShift}, key{fyne.KeyEnter, ctrlShift}),
			act("Cancel turn", w.cancel, key{fyne.KeyPeriod, ctrl}).when(conversation.State.CanCancel),
			{},
			act("Add an image…", w.pickImage, key{fyne.KeyI, ctrl}).when(w.takesImages),
			act("Show this turn's changes", onView(func(spot history.Spot) { w.showDiff(spot.Turn, "") }), key{fyne.KeyD, ctrl}).when(hasStoredTurns),
			act("Undo this turn's changes…", onView(func(spot history.Spot) { w.offerUndo(spot.Turn) })).when(hasStoredTurns),
			{},
			act("Allow once", func() { w.form.card.decide(control.Allow) }, allowKey).when(awaitsApproval),
			act("Allow in this conversation", func() { w.form.card.decide(control.AllowAlways) }, allowAlwaysKey).when(awaitsApproval),
			act("Deny", func() { w.form.card.decide(control.Deny) }, denyKey).when(awaitsApproval),
			{},
			act("Continue unfinished turn", w.continueTurn).when(canTakeUp),
			act("Resend unfinished turn", w.resendTurn).when(canTakeUp),
			{},
			act("Model…", w.pickModel, key{fyne.KeyM, ctrl}).when(func(state conversation.State) bool {
				return state.Stored && !state.InTurn() && w.plan.Description.Models
			}),
			act("Compact", w.compact).when(w.canCompact),
			act("Reload agent", w.reload, key{fyne.KeyR, ctrlShift}),
			act("End session", w.end).when(conversation.State.CanEnd),
			act("Disconnect immediately", w.disconnect).when(conversation.State.CanDisconnect),
		}},
		{"Edit", []*action{
			act("Copy", w.copySelection, key{fyne.KeyC, ctrlShift}).when(selected),
			act("Copy answer as Markdown", onView(w.copyMarkdown), key{fyne.KeyM, ctrlShift}),
			act("Copy turn", onView(w.copyTurn)),
			act("Quote in prompt", w.quoteSelection).when(selected),
			{},
			act("Select all history", func() { w.history.SelectAll() }, key{fyne.KeyA, ctrlShift}),
			act("Close find, or clear selection", w.escape, key{fyne.KeyEscape, 0}),
		}},
		w.findMenu(),
		w.viewMenu(),
		{"Go", slices.Concat([]*action{
			act("Prompt", w.focusPrompt, key{fyne.KeyL, ctrl}),
			act("History", func() { w.Canvas().Focus(w.view) }, key{fyne.KeyL, ctrlShift}),
			{},
		}, w.listActions(), []*action{
			act("Previous turn", func() { w.stepTurn(-1) }, key{fyne.KeyUp, alt}),
			act("Next turn", func() { w.stepTurn(1) }, key{fyne.KeyDown, alt}),
		}, w.pageActions("Latest"))},
		w.helpMenu(),
	}
}

// terminalMenus shows only the keys that a program does not get. The others work in the find bar, and once it has exited.
func (w *window) terminalMenus() []menu {
	running := func(conversation.State) bool { return w.terminal.running() }
	return []menu{
		{"Terminal", slices.Concat([]*action{
			act("New terminal", w.newTerminal, key{fyne.KeyT, ctrlShift}),
			act("New conversation", w.newConversation, key{fyne.KeyN, ctrl}, key{fyne.KeyN, ctrlShift}),
			{},
			act("Reset its modes", func() { w.terminal.ResetModes() }).when(running),
			act("Close terminal", func() { w.askToCloseTerminal(w.terminal) }, key{fyne.KeyW, ctrl}, key{fyne.KeyW, ctrlShift}),
			{},
		}, w.appActions())},
		{"Edit", []*action{
			act("Copy", w.copySelection, key{fyne.KeyC, ctrl}, key{fyne.KeyC, ctrlShift}).when(w.hasSelection),
			act("Paste", w.pasteInTerminal, key{fyne.KeyV, ctrl}, key{fyne.KeyV, ctrlShift}, key{fyne.KeyInsert, shift}).when(running),
			{},
			act("Select all history", func() { w.history.SelectAll() }, key{fyne.KeyA, ctrl}, key{fyne.KeyA, ctrlShift}),
			act("Close find, or clear selection", w.escape, key{fyne.KeyEscape, 0}),
		}},
		{"Find", slices.Concat([]*action{
			act("Find…", w.find.open, key{fyne.KeyF, ctrl}, key{fyne.KeyF, ctrlShift}),
			act("Find selection", w.findSelection, key{fyne.KeyE, ctrl}, key{fyne.KeyE, ctrlShift}).when(w.hasSelection),
			act("Next match", func() { w.find.step(1) }, key{fyne.KeyG, ctrl}),
			act("Previous match", func() { w.find.step(-1) }, key{fyne.KeyG, ctrlShift}),
			act("Search all conversations…", w.searchAll),
		}, w.findSwitches())},
		w.viewMenu(),
		{"Go", []*action{
			act("Conversation by name…", w.pickConversation, key{fyne.KeyK, ctrl}, key{fyne.KeyK, ctrlShift}),
			act("Next in the list", func() { w.stepConversation(1) }, key{fyne.KeyTab, realCtrl}),
			act("Previous in the list", func() { w.stepConversation(-1) }, key{fyne.KeyTab, realCtrl | shift}),
			{},
			act("Page up", func() { w.page(-1) }, key{fyne.KeyPageUp, shift}, key{fyne.KeyPageUp, 0}),
			act("Page down", func() { w.page(1) }, key{fyne.KeyPageDown, shift}, key{fyne.KeyPageDown, 0}),
			act("Start", func() { w.terminal.GoToStart() }, key{fyne.KeyHome, ctrl}, key{fyne.KeyHome, ctrlShift}),
			act("Latest", func() { w.terminal.GoToEnd() }, key{fyne.KeyEnd, ctrl}, key{fyne.KeyEnd, ctrlShift}),
		}},
		w.helpMenu(),
	}
}

func (w *window) reviewMenus() []menu {
	return []menu{
		{"Changes", slices.Concat([]*action{
			act("Back to the conversation", w.leaveReview, key{fyne.KeyW, ctrl}, key{fyne.KeyL, ctrl}),
			act("Undo this turn's changes…", func() { w.offerUndo(w.review.turn) }).when(func(conversation.State) bool { return w.review.undoable }),
			act("Cancel turn", w.cancel, key{fyne.KeyPeriod, ctrl}).when(conversation.State.CanCancel),
			{},
			act("New conversation", w.newConversation, key{fyne.KeyN, ctrl}),
			act("New terminal", w.newTerminal, key{fyne.KeyT, ctrlShift}),
			{},
		}, w.appActions())},
		{"Edit", []*action{
			act("Copy", w.copySelection, key{fyne.KeyC, ctrlShift}).when(w.hasSelection),
			act("Copy the whole diff", func() { w.copyText(w.review.text) }),
			{},
			act("Select all", func() { w.history.SelectAll() }, key{fyne.KeyA, ctrlShift}),
			act("Close find, clear selection, or go back", w.escape, key{fyne.KeyEscape, 0}),
		}},
		w.findMenu(),
		w.viewMenu(),
		{"Go", slices.Concat(w.listActions(), []*action{
			act("Previous file", func() { w.stepTurn(-1) }, key{fyne.KeyUp, alt}),
			act("Next file", func() { w.stepTurn(1) }, key{fyne.KeyDown, alt}),
		}, w.pageActions("End"))},
		w.helpMenu(),
	}
}

func (w *window) findMenu() menu {
	return menu{"Find", slices.Concat([]*action{
		act("Find…", w.find.open, key{fyne.KeyF, ctrl}),
		act("Find selection", w.findSelection, key{fyne.KeyE, ctrl}).when(w.hasSelection),
		act("Next match", func() { w.find.step(1) }, key{fyne.KeyG, ctrl}),
		act("Previous match", func() { w.find.step(-1) }, key{fyne.KeyG, ctrlShift}),
		act("Search all conversations…", w.searchAll, key{fyne.KeyF, ctrlShift}),
	}, w.findSwitches())}
}

func (w *window) listActions() []*action {
	return []*action{
		act("Conversation by name…", w.pickConversation, key{fyne.KeyK, ctrl}),
		act("Next conversation", func() { w.stepConversation(1) }, key{fyne.KeyTab, realCtrl}),
		act("Previous conversation", func() { w.stepConversation(-1) }, key{fyne.KeyTab, realCtrl | shift}),
		{},
	}
}

func (w *window) pageActions(end string) []*action {
	return []*action{
		act("Page up", func() { w.page(-1) }, key{fyne.KeyPageUp, 0}),
		act("Page down", func() { w.page(1) }, key{fyne.KeyPageDown, 0}),
		act("Start", func() { w.reader().GoToStart() }, key{fyne.KeyHome, ctrl}),
		act(end, func() { w.reader().GoToEnd() }, key{fyne.KeyEnd, ctrl}),
	}
}

func hasStoredTurns(state conversation.State) bool { return state.Stored && state.HasTurns }

func (w *window) hasSelection(conversation.State) bool { return w.history.HasSelection() }

func (w *window) appActions() (actions []*action) {
	for _, plan := range signInPlans() {
		actions = append(actions, act("Sign in to "+plan.Description.Title+"…", func() { w.signIn(plan) }))
	}
	return append(actions, act("Settings…", w.openSettings, key{fyne.KeyComma, ctrl}), quit(act("Quit", w.askToClose, key{fyne.KeyQ, ctrl}, key{fyne.KeyQ, ctrlShift})))
}

func (w *window) findSwitches() []*action {
	return []*action{{}, switching("Match case", w.find.matchCase), switching("Whole word", w.find.wholeWord), switching("Regular expression", w.find.pattern)}
}

func (w *window) viewMenu() menu {
	return menu{"View", []*action{
		act("Show or hide the list", w.toggleSidebar, key{fyne.KeyB, ctrl}, key{fyne.KeyB, ctrlShift}),
		{},
		// Plus is its own key on some layouts, and Shift with Equal on others.
		act("Larger text", func() { w.zoom(textSizeStep) }, key{fyne.KeyPlus, ctrl}, key{fyne.KeyEqual, ctrl}, key{fyne.KeyEqual, ctrlShift}),
		act("Smaller text", func() { w.zoom(-textSizeStep) }, key{fyne.KeyMinus, ctrl}),
		act("Usual text size", func() { w.view.SetTextSize(float32(w.settings.FontSize)) }, key{fyne.Key0, ctrl}, key{fyne.Key0, ctrlShift}),
	}}
}

func (w *window) helpMenu() menu {
	return menu{"Help", []*action{
		act("Show the log", w.showLog),
		act("About", w.showAbout), // macOS moves an item of this name to the application's menu
	}}
}
