package termview

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"turnview/ptyhost/history"
	"turnview/ptyhost/vt"
)

var motions = map[fyne.KeyName]history.Motion{
	fyne.KeyLeft: history.Left, fyne.KeyRight: history.Right, fyne.KeyUp: history.Up, fyne.KeyDown: history.Down,
	fyne.KeyHome: history.RowStart, fyne.KeyEnd: history.RowEnd,
}

// FocusGained implements [fyne.Focusable].
func (v *View) FocusGained() {
	v.focused = true
	if v.tellFocus(true); v.program != nil {
		v.Update()
	}
}

// FocusLost implements [fyne.Focusable]. The selection stays.
func (v *View) FocusLost() {
	v.tellFocus(false)
	if v.shifted, v.focused = false, false; v.program != nil {
		v.Update()
	}
}

// AcceptsTab implements [fyne.Tabbable].
func (v *View) AcceptsTab() bool { return v.takesKeys() }

// KeyDown implements [desktop.Keyable], since Fyne's key events carry no modifiers.
func (v *View) KeyDown(event *fyne.KeyEvent) { v.trackShift(event, true) }

// KeyUp implements [desktop.Keyable].
func (v *View) KeyUp(event *fyne.KeyEvent) { v.trackShift(event, false) }

func (v *View) trackShift(event *fyne.KeyEvent, down bool) {
	if event.Name == desktop.KeyShiftLeft || event.Name == desktop.KeyShiftRight {
		v.shifted = down
	}
}

// TypedRune implements [fyne.Focusable].
func (v *View) TypedRune(r rune) {
	if v.takesKeys() {
		v.program.Key(vt.Key(r), 0)
	} else {
		notify(v.OnRune, r)
	}
}

// TypedKey implements [fyne.Focusable]. With Shift, the arrows, Home and End select.
func (v *View) TypedKey(event *fyne.KeyEvent) {
	if v.takesKeys() {
		v.sendKey(event.Name, map[bool]fyne.KeyModifier{true: fyne.KeyModifierShift}[v.shifted])
	} else if motion, ok := motions[event.Name]; ok && v.shifted {
		v.history.MoveSelection(motion)
		v.selected()
	} else {
		notify(v.OnKey, event)
	}
}

// TypedShortcut implements [fyne.Shortcutable].
func (v *View) TypedShortcut(shortcut fyne.Shortcut) {
	if v.takesKeys() {
		v.sendKey(keyOf(shortcut))
	} else {
		notify(v.OnShortcut, shortcut)
	}
}
