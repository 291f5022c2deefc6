package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"turnview/ui/internal/clipboard"
)

// A keyEntry offers its keys to the window first. A plain Entry would swallow them.
type keyEntry struct {
	widget.Entry
	window *window
	// onKey reports whether it took the key.
	onKey   func(name fyne.KeyName, shifted bool) bool
	onPaste func(text string)
	// onPasteImage, if set, gets a paste when the clipboard has no text.
	onPasteImage func()
	takesTab     func() bool
	shifted      bool
}

func newKeyEntry(w *window, placeholder string, onKey func(fyne.KeyName, bool) bool) *keyEntry {
	e := &keyEntry{window: w, onKey: onKey}
	e.onPaste = e.insert
	e.PlaceHolder = placeholder
	e.ExtendBaseWidget(e)
	return e
}

func isShift(key fyne.KeyName) bool {
	return key == desktop.KeyShiftLeft || key == desktop.KeyShiftRight
}
func isEnter(key fyne.KeyName) bool { return key == fyne.KeyReturn || key == fyne.KeyEnter }

// KeyDown tracks Shift, since Fyne's key events carry no modifiers.
func (e *keyEntry) KeyDown(event *fyne.KeyEvent) {
	e.shifted = e.shifted || isShift(event.Name)
	e.Entry.KeyDown(event)
}

func (e *keyEntry) KeyUp(event *fyne.KeyEvent) {
	e.shifted = e.shifted && !isShift(event.Name)
	e.Entry.KeyUp(event)
}

func (e *keyEntry) FocusLost() {
	e.shifted = false // its release will go elsewhere
	e.Entry.FocusLost()
}

// AcceptsTab lets Tab move on to the buttons.
func (e *keyEntry) AcceptsTab() bool { return e.takesTab != nil && e.takesTab() }

func (e *keyEntry) TypedKey(event *fyne.KeyEvent) {
	if e.onKey(event.Name, e.shifted) || e.window.pressed(key{name: event.Name}) {
		return
	}
	e.Entry.TypedKey(event)
}

func (e *keyEntry) TypedShortcut(shortcut fyne.Shortcut) {
	if paste, ok := shortcut.(*fyne.ShortcutPaste); ok {
		if text := paste.Clipboard.Content(); e.onPasteImage != nil && !clipboard.IsText(text) {
			e.onPasteImage()
		} else {
			e.onPaste(text)
		}
	} else if _, isCopy := shortcut.(*fyne.ShortcutCopy); isCopy && e.SelectedText() != "" || !e.window.shortcut(shortcut) {
		e.Entry.TypedShortcut(shortcut)
	}
}

// MouseDown pastes the primary selection on a middle click.
func (e *keyEntry) MouseDown(event *desktop.MouseEvent) {
	if e.Entry.MouseDown(event); event.Button == desktop.MouseButtonTertiary {
		e.onPaste(primary())
	}
}

// insert puts text at the cursor, as one step that can be undone.
func (e *keyEntry) insert(text string) {
	if text != "" {
		e.Entry.TypedShortcut(&fyne.ShortcutPaste{Clipboard: fixedClipboard(text)})
	}
}

type fixedClipboard string

func (c fixedClipboard) Content() string { return string(c) }
func (fixedClipboard) SetContent(string) {}
