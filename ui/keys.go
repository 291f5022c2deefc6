package ui

import (
	"cmp"
	"runtime"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
)

const (
	ctrl      = fyne.KeyModifierShortcutDefault // Cmd on macOS
	ctrlShift = ctrl | fyne.KeyModifierShift
	shift     = fyne.KeyModifierShift
	alt       = fyne.KeyModifierAlt
	// realCtrl is Ctrl on macOS too, where Cmd+Tab belongs to the system.
	realCtrl = fyne.KeyModifierControl
)

type key struct {
	name     fyne.KeyName
	modifier fyne.KeyModifier
}

var keyNames = map[fyne.KeyName]string{
	fyne.KeyReturn: "Enter", fyne.KeyPeriod: "Period", fyne.KeyComma: "Comma", fyne.KeyPlus: "Plus", fyne.KeyMinus: "Minus",
	fyne.KeyPageUp: "PageUp", fyne.KeyPageDown: "PageDown",
}

func (k key) String() string {
	prefixes := map[fyne.KeyModifier]string{ctrl: ctrlName() + "+", ctrlShift: ctrlName() + "+Shift+", alt: "Alt+", shift: "Shift+"}
	if k.name == fyne.KeyTab {
		prefixes = map[fyne.KeyModifier]string{realCtrl: "Ctrl+", realCtrl | shift: "Ctrl+Shift+"}
	}
	return prefixes[k.modifier] + cmp.Or(keyNames[k.name], string(k.name))
}

func ctrlName() string {
	if runtime.GOOS == "darwin" {
		return "Cmd"
	}
	return "Ctrl"
}

// reserved reports whether the window keeps a key from a terminal's program.
func (k key) reserved() bool {
	return k.modifier == ctrlShift || k.modifier&fyne.KeyModifierSuper != 0 || k.name == fyne.KeyTab && k.modifier&realCtrl != 0 ||
		k.modifier == shift && (k.name == fyne.KeyPageUp || k.name == fyne.KeyPageDown || k.name == fyne.KeyInsert)
}

// pressed reports whether the key is one of the window's.
func (w *window) pressed(k key) bool {
	if w.dialog != nil {
		w.answerDialog(k)
		w.refresh()
		return false
	}
	a := w.keys[k]
	if a != nil {
		w.perform(a)
	}
	return a != nil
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
		w.scroll(-1)
		w.refresh()
	case fyne.KeyDown:
		w.scroll(1)
		w.refresh()
	case fyne.KeyHome, fyne.KeyEnd:
		w.pressed(key{event.Name, ctrl})
	default:
		w.pressed(key{name: event.Name})
	}
}

func (w *window) historyShortcut(shortcut fyne.Shortcut) {
	if _, all := shortcut.(*fyne.ShortcutSelectAll); all {
		w.pressed(key{fyne.KeyA, ctrlShift})
	} else {
		w.shortcut(shortcut)
	}
}
