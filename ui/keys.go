package ui

import (
	"runtime"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"turnview/ui/termview"
)

const (
	ctrl      = fyne.KeyModifierShortcutDefault // Cmd on macOS
	ctrlShift = ctrl | fyne.KeyModifierShift
	alt       = fyne.KeyModifierAlt

	textSizeStep, minTextSize, maxTextSize = 1.5, 7.5, 36
)

type key struct {
	name     fyne.KeyName
	modifier fyne.KeyModifier
}

func ctrlName() string {
	if runtime.GOOS == "darwin" {
		return "Cmd"
	}
	return "Ctrl"
}

// bindKeys makes the one table through which every focusable widget routes its keys.
func (w *window) bindKeys() {
	larger, smaller := func() { w.zoom(textSizeStep) }, func() { w.zoom(-textSizeStep) }
	w.keys = map[key]func(){
		{fyne.KeyReturn, ctrl}: w.send,
		{fyne.KeyEnter, ctrl}:  w.send,
		{fyne.KeyReturn, alt}:  w.sendAfterTurn,
		{fyne.KeyEnter, alt}:   w.sendAfterTurn,
		{fyne.KeyPeriod, ctrl}: w.cancel,
		{fyne.KeyL, ctrl}:      w.focusPrompt,
		{fyne.KeyN, ctrl}:      w.newConversation,
		{fyne.KeyF, ctrl}:      w.find.open,
		{fyne.KeyEscape, 0}:    w.escape,
		{fyne.KeyA, ctrlShift}: func() { w.history.SelectAll() },
		{fyne.KeyC, ctrlShift}: w.copySelection,
		{fyne.KeyPageUp, 0}:    func() { w.page(-1) },
		{fyne.KeyPageDown, 0}:  func() { w.page(1) },
		{fyne.KeyHome, ctrl}:   func() { w.history.ScrollTo(0) },
		{fyne.KeyEnd, ctrl}:    func() { w.history.Follow() },
		{fyne.KeyUp, alt}:      func() { w.history.ScrollToPrompt(-1) },
		{fyne.KeyDown, alt}:    func() { w.history.ScrollToPrompt(1) },
		// Plus is its own key on some layouts, and Shift with Equal on others.
		{fyne.KeyPlus, ctrl}:       larger,
		{fyne.KeyEqual, ctrl}:      larger,
		{fyne.KeyEqual, ctrlShift}: larger,
		{fyne.KeyMinus, ctrl}:      smaller,
		{fyne.Key0, ctrl}:          func() { w.view.SetTextSize(termview.DefaultTextSize) },
	}
	canvas := w.Canvas()
	route := func(shortcut fyne.Shortcut) { w.shortcut(shortcut) }
	for k := range w.keys {
		if k.modifier != 0 {
			canvas.AddShortcut(&desktop.CustomShortcut{KeyName: k.name, Modifier: k.modifier}, route)
		}
	}
	canvas.AddShortcut(&fyne.ShortcutCopy{}, route)
	canvas.SetOnTypedKey(func(event *fyne.KeyEvent) { w.pressed(key{name: event.Name}) })
	w.view.OnKey, w.view.OnShortcut = w.historyKey, w.historyShortcut
}

// pressed reports whether the key is one of the window's.
func (w *window) pressed(k key) bool {
	switch action := w.keys[k]; {
	case w.question != nil && k.name == fyne.KeyEscape:
		w.question.Dismiss()
	case w.question != nil && isEnter(k.name):
		w.question.Confirm()
	case action != nil && w.Canvas().Overlays().Top() == nil:
		action()
	default:
		return false
	}
	w.refresh()
	return true
}

func (w *window) shortcut(shortcut fyne.Shortcut) bool {
	switch s := shortcut.(type) {
	case *desktop.CustomShortcut:
		return w.pressed(key{s.KeyName, s.Modifier})
	case *fyne.ShortcutCopy:
		return w.pressed(key{fyne.KeyC, ctrlShift})
	default:
		return false
	}
}

// historyKey adds the keys that an entry would need for its cursor.
func (w *window) historyKey(event *fyne.KeyEvent) {
	switch event.Name {
	case fyne.KeyUp:
		w.history.Scroll(-1)
	case fyne.KeyDown:
		w.history.Scroll(1)
	case fyne.KeyHome, fyne.KeyEnd:
		w.pressed(key{event.Name, ctrl})
	default:
		w.pressed(key{name: event.Name})
	}
	w.refresh()
}

func (w *window) historyShortcut(shortcut fyne.Shortcut) {
	if _, all := shortcut.(*fyne.ShortcutSelectAll); all {
		w.pressed(key{fyne.KeyA, ctrlShift})
	} else {
		w.shortcut(shortcut)
	}
}

func (w *window) escape() {
	if w.find.Visible() {
		w.find.close()
	} else {
		w.history.ClearSelection()
	}
}

// page keeps one row of the page before, to read on from.
func (w *window) page(direction int) {
	_, rows := w.history.Size()
	w.history.Scroll(direction * max(rows-1, 1))
}

func (w *window) zoom(step float32) {
	w.view.SetTextSize(min(max(w.view.TextSize()+step, minTextSize), maxTextSize))
}

func (w *window) copySelection() {
	if text := w.history.Selection(); text != "" {
		w.app.Clipboard().SetContent(text)
	}
}
