package ui

import (
	"runtime"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"

	"turnview/ui/internal/conversation"
)

// An action is a menu item, and what its keys do. One with no label is a separator.
type action struct {
	label string
	run   func()
	// keys may be empty. The menu shows the first that works.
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

// A keymap is a menu bar, and the one table through which every widget routes its keys.
type keymap struct {
	bar     *fyne.MainMenu
	actions []*action
	keys    map[key]*action
}

const nativeMenus = runtime.GOOS == "darwin"

// labelOf adds the key at a tab stop, because Fyne's own menus draw keys too faintly to read.
func (m menu) labelOf(a *action, shown []key) string {
	if nativeMenus || len(shown) == 0 {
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
	return label + shown[0].String()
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

func (w *window) newKeymap(menus []menu, works func(key) bool) *keymap {
	all := &keymap{bar: fyne.NewMainMenu(), keys: map[key]*action{}}
	for _, m := range menus {
		items := fyne.NewMenu(m.label)
		for _, a := range m.actions {
			shown := slices.DeleteFunc(slices.Clone(a.keys), func(k key) bool { return !works(k) })
			if a.item = fyne.NewMenuItemSeparator(); a.label != "" {
				a.item = fyne.NewMenuItem(m.labelOf(a, shown), func() { w.perform(a) })
				a.item.IsQuit = a.quits
			}
			if len(shown) > 0 && nativeMenus {
				a.item.Shortcut = shown[0].shortcut()
			}
			for _, k := range a.keys {
				all.keys[k] = a
				w.Canvas().AddShortcut(k.shortcut(), w.route)
			}
			items.Items, all.actions = append(items.Items, a.item), append(all.actions, a)
		}
		all.bar.Items = append(all.bar.Items, items)
	}
	return all
}

func (k key) shortcut() fyne.Shortcut {
	return &desktop.CustomShortcut{KeyName: k.name, Modifier: k.modifier}
}

func (w *window) route(shortcut fyne.Shortcut) { w.shortcut(shortcut) }

func (w *window) useKeymap(keys *keymap) {
	if w.keymap != keys {
		w.keymap = keys
		w.SetMainMenu(keys.bar)
	}
}

func (w *window) bindActions() {
	canvas := w.Canvas()
	w.conversationKeys, w.terminalKeys = w.newKeymap(w.conversationMenus(), func(key) bool { return true }), w.newKeymap(w.terminalMenus(), key.reserved)
	w.reviewKeys = w.newKeymap(w.reviewMenus(), func(key) bool { return true })
	w.useKeymap(w.conversationKeys)
	canvas.AddShortcut(&fyne.ShortcutCopy{}, w.route)
	for _, digit := range digitKeys { // they answer a dialog, in which nothing may have the focus
		canvas.AddShortcut(key{digit, ctrl}.shortcut(), w.route)
	}
	// A click on a menu or a bare part of the window leaves nothing focused.
	resume := func() fyne.Focusable {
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
