package ui

import (
	"runtime"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"

	"turnview/ptyhost/history"
	"turnview/session/control"
	"turnview/ui/internal/conversation"
)

// An action is a menu item, and what its keys do. One with no label is a separator.
type action struct {
	label string
	run   func()
	// keys may be empty. The menu shows the first.
	keys []key
	// applies is nil for an action that always does.
	applies func(conversation.State) bool
	// shows is the switch whose state the item has a tick for, if any.
	shows *toggle
	// quits keeps Fyne from adding a Quit of its own, which would not ask.
	quits bool
	item  *fyne.MenuItem
}

type menu struct {
	label   string
	actions []*action
}

const nativeMenus = runtime.GOOS == "darwin"

// labelOf adds the key at a tab stop, because Fyne's own menus draw keys too faintly to read.
func (m menu) labelOf(a *action) string {
	if nativeMenus || len(a.keys) == 0 {
		return a.label
	}
	width := func(text string) float32 { return fyne.MeasureText(text, theme.TextSize(), fyne.TextStyle{}).Width }
	var widest float32
	for _, other := range m.actions {
		widest = max(widest, width(other.label+"\t\t|"))
	}
	label := a.label + "\t"
	for width(label+"|") < widest-1 {
		label += "\t"
	}
	return label + a.keys[0].String()
}

func act(label string, run func(), keys ...key) *action {
	return &action{label: label, run: run, keys: keys}
}

func switching(label string, t *toggle) *action { return &action{label: label, run: t.flip, shows: t} }

func quit(a *action) *action {
	a.quits = true
	return a
}

func (a *action) when(applies func(conversation.State) bool) *action {
	a.applies = applies
	return a
}

func (w *window) menus() []menu {
	onView := func(use func(history.Spot)) func() {
		return func() {
			_, rows := w.history.Size()
			use(w.history.SpotAt(rows-1, 0))
		}
	}
	onCurrent := func(use func(id string)) func() { return func() { use(w.id) } }
	selected := func(conversation.State) bool { return w.history.HasSelection() }
	return []menu{
		{"Conversation", []*action{
			act("New conversation", w.newConversation, key{fyne.KeyN, ctrl}),
			act("Rename…", onCurrent(w.rename), key{fyne.KeyF2, 0}).when(isStored),
			act("Archive, or bring back", onCurrent(w.toggleArchived)).when(isStored),
			act("Fork from the turn on view", onView(w.fork)).when(func(state conversation.State) bool { return state.Stored && state.HasTurns }),
			act("Delete…", onCurrent(w.askToDelete)),
			{},
			act("Import…", w.offerImport),
			act("Export as Markdown…", onCurrent(w.exportMarkdown)).when(isStored),
			act("Export as JSON…", onCurrent(w.exportJSON)).when(isStored),
			{},
			act("Settings…", w.openSettings, key{fyne.KeyComma, ctrl}),
			quit(act("Quit", w.askToClose, key{fyne.KeyQ, ctrl})),
		}},
		{"Turn", []*action{
			act("Send prompt", w.send, key{fyne.KeyReturn, ctrl}, key{fyne.KeyEnter, ctrl}),
			act("Send after this turn", w.sendAfterTurn, key{fyne.KeyReturn, alt}, key{fyne.KeyEnter, alt}),
			act("Steer this turn", w.steer, key{fyne.KeyReturn, ctrlShift}, key{fyne.KeyEnter, ctrlShift}),
			act("Cancel turn", w.cancel, key{fyne.KeyPeriod, ctrl}).when(conversation.State.CanCancel),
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
		{"Find", []*action{
			act("Find…", w.find.open, key{fyne.KeyF, ctrl}),
			act("Find selection", w.findSelection, key{fyne.KeyE, ctrl}).when(selected),
			act("Next match", func() { w.find.step(1) }, key{fyne.KeyG, ctrl}),
			act("Previous match", func() { w.find.step(-1) }, key{fyne.KeyG, ctrlShift}),
			act("Search all conversations…", w.searchAll, key{fyne.KeyF, ctrlShift}),
			{},
			switching("Match case", w.find.matchCase),
			switching("Whole word", w.find.wholeWord),
			switching("Regular expression", w.find.pattern),
		}},
		{"View", []*action{
			act("Show or hide the list", w.toggleSidebar, key{fyne.KeyB, ctrl}),
			{},
			// Plus is its own key on some layouts, and Shift with Equal on others.
			act("Larger text", func() { w.zoom(textSizeStep) }, key{fyne.KeyPlus, ctrl}, key{fyne.KeyEqual, ctrl}, key{fyne.KeyEqual, ctrlShift}),
			act("Smaller text", func() { w.zoom(-textSizeStep) }, key{fyne.KeyMinus, ctrl}),
			act("Usual text size", func() { w.view.SetTextSize(float32(w.settings.FontSize)) }, key{fyne.Key0, ctrl}),
		}},
		{"Go", []*action{
			act("Prompt", w.focusPrompt, key{fyne.KeyL, ctrl}),
			act("History", func() { w.Canvas().Focus(w.view) }, key{fyne.KeyL, ctrlShift}),
			{},
			act("Conversation by name…", w.pickConversation, key{fyne.KeyK, ctrl}),
			act("Next conversation", func() { w.stepConversation(1) }, key{fyne.KeyTab, realCtrl}),
			act("Previous conversation", func() { w.stepConversation(-1) }, key{fyne.KeyTab, realCtrl | fyne.KeyModifierShift}),
			{},
			act("Previous turn", func() { w.stepTurn(-1) }, key{fyne.KeyUp, alt}),
			act("Next turn", func() { w.stepTurn(1) }, key{fyne.KeyDown, alt}),
			act("Page up", func() { w.page(-1) }, key{fyne.KeyPageUp, 0}),
			act("Page down", func() { w.page(1) }, key{fyne.KeyPageDown, 0}),
			act("Start", func() { w.conversation.GoToStart() }, key{fyne.KeyHome, ctrl}),
			act("Latest", func() { w.conversation.GoToEnd() }, key{fyne.KeyEnd, ctrl}),
		}},
		{"Help", []*action{
			act("Show the log", w.showLog),
			act("About", w.showAbout), // macOS moves an item of this name to the application's menu
		}},
	}
}

// bindActions makes the menu bar, and the one table through which every widget routes its keys.
func (w *window) bindActions() {
	canvas, bar := w.Canvas(), fyne.NewMainMenu()
	route := func(shortcut fyne.Shortcut) { w.shortcut(shortcut) }
	w.keys = map[key]*action{}
	for _, m := range w.menus() {
		items := fyne.NewMenu(m.label)
		for _, a := range m.actions {
			if a.item = fyne.NewMenuItemSeparator(); a.label != "" {
				a.item = fyne.NewMenuItem(m.labelOf(a), func() { w.perform(a) })
				a.item.IsQuit = a.quits
			}
			for i, k := range a.keys {
				shortcut := &desktop.CustomShortcut{KeyName: k.name, Modifier: k.modifier}
				if w.keys[k] = a; i == 0 && nativeMenus {
					a.item.Shortcut = shortcut
				}
				canvas.AddShortcut(shortcut, route)
			}
			items.Items, w.actions = append(items.Items, a.item), append(w.actions, a)
		}
		bar.Items = append(bar.Items, items)
	}
	w.SetMainMenu(bar)
	canvas.AddShortcut(&fyne.ShortcutCopy{}, route)
	for _, digit := range digitKeys { // they answer a dialog, in which nothing may have the focus
		canvas.AddShortcut(&desktop.CustomShortcut{KeyName: digit, Modifier: ctrl}, route)
	}
	// A click on a menu or a bare part of the window leaves nothing focused.
	resume := func() *keyEntry {
		canvas.Focus(w.typingTarget())
		return w.typingTarget()
	}
	canvas.SetOnTypedRune(func(r rune) {
		if canvas.Overlays().Top() == nil {
			resume().TypedRune(r)
		}
	})
	canvas.SetOnTypedKey(func(event *fyne.KeyEvent) {
		if canvas.Overlays().Top() != nil {
			w.pressed(key{name: event.Name})
		} else if !isShift(event.Name) {
			resume().TypedKey(event)
		}
	})
}

// perform does nothing behind a dialog, where Fyne still fires a menu's keys.
func (w *window) perform(a *action) {
	if w.dialog == nil && (a.applies == nil || a.applies(w.conversation.State())) {
		a.run()
		w.refresh()
	}
}

func (w *window) showActions(state conversation.State) {
	changed := false
	for _, a := range w.actions {
		disabled, checked := a.applies != nil && !a.applies(state), a.shows != nil && a.shows.on
		if disabled != a.item.Disabled || checked != a.item.Checked {
			a.item.Disabled, a.item.Checked, changed = disabled, checked, true
		}
	}
	// Fyne's own menus look at their items when they open, and a refresh would close them.
	if changed && nativeMenus {
		w.MainMenu().Refresh()
	}
}
