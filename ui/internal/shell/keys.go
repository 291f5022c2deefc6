package shell

import (
	"cmp"
	"runtime"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"turnview/ui/internal/widgets"
)

// A Key is a key with its modifiers.
type Key struct {
	Name     fyne.KeyName
	Modifier fyne.KeyModifier
}

const (
	ctrl      = fyne.KeyModifierShortcutDefault // Cmd on macOS
	ctrlShift = ctrl | fyne.KeyModifierShift
)

// Bare returns a key with no modifier.
func Bare(name fyne.KeyName) Key { return Key{Name: name} }

// Ctrl returns a key with Ctrl, or on macOS with Cmd.
func Ctrl(name fyne.KeyName) Key { return Key{name, ctrl} }

// CtrlShift is Ctrl with Shift too.
func CtrlShift(name fyne.KeyName) Key { return Key{name, ctrlShift} }

// Shift returns a key with Shift.
func Shift(name fyne.KeyName) Key { return Key{name, fyne.KeyModifierShift} }

// Alt returns a key with Alt.
func Alt(name fyne.KeyName) Key { return Key{name, fyne.KeyModifierAlt} }

// Control is Ctrl with the Control key on macOS too, for a key that with Cmd belongs to the system.
func Control(name fyne.KeyName) Key { return Key{name, fyne.KeyModifierControl} }

// The keys that step through the list.
var (
	NextTab     = Control(fyne.KeyTab)
	PreviousTab = Key{fyne.KeyTab, fyne.KeyModifierControl | fyne.KeyModifierShift}
)

// DockKey shows and hides the dock, whose program therefore does not get it.
var DockKey = Ctrl(fyne.KeyJ)

// These are the same in a conversation and in its review.
var (
	CommitKey = CtrlShift(fyne.KeyS)
	MergeKey  = CtrlShift(fyne.KeyY)
	ReviewKey = CtrlShift(fyne.KeyD)
)

// Digits are the keys that, with Ctrl, pick a dialog's answers.
var Digits = []fyne.KeyName{fyne.Key1, fyne.Key2, fyne.Key3, fyne.Key4, fyne.Key5, fyne.Key6, fyne.Key7, fyne.Key8, fyne.Key9}

var keyNames = map[fyne.KeyName]string{
	fyne.KeyReturn: "Enter", fyne.KeyPeriod: "Period", fyne.KeyComma: "Comma", fyne.KeyPlus: "Plus", fyne.KeyMinus: "Minus",
	fyne.KeyPageUp: "PageUp", fyne.KeyPageDown: "PageDown",
}

func (k Key) String() string {
	name := cmp.Or(keyNames[k.Name], string(k.Name))
	switch {
	case k.Modifier == fyne.KeyModifierControl:
		return "Ctrl+" + name
	case k == PreviousTab:
		return "Ctrl+Shift+Tab"
	case k.Modifier == ctrl:
		return CtrlName() + "+" + name
	case k.Modifier == ctrlShift:
		return CtrlName() + "+Shift+" + name
	case k.Modifier == fyne.KeyModifierAlt:
		return "Alt+" + name
	case k.Modifier == fyne.KeyModifierShift:
		return "Shift+" + name
	default:
		return name
	}
}

// CtrlName is what this system calls the key of [Ctrl].
func CtrlName() string {
	if runtime.GOOS == "darwin" {
		return "Cmd"
	}
	return "Ctrl"
}

// Reserved reports whether the window keeps a key from a terminal's program.
func (k Key) Reserved() bool {
	switch {
	case k.Modifier == ctrlShift, k.Modifier&fyne.KeyModifierSuper != 0:
		return true
	case k.Name == fyne.KeyTab:
		return k.Modifier&fyne.KeyModifierControl != 0
	default:
		return k == Shift(fyne.KeyPageUp) || k == Shift(fyne.KeyPageDown) || k == Shift(fyne.KeyInsert)
	}
}

func (k Key) shortcut() fyne.Shortcut {
	return &desktop.CustomShortcut{KeyName: k.Name, Modifier: k.Modifier}
}

// Keys is the one route from every widget's keys to the open dialog, or else to the actions of the pane on view.
type Keys struct {
	window  fyne.Window
	tasks   *Tasks
	dialogs *Dialogs
	focus   *Focus
	// current is the pane's, and docked the dock's, which takes its place while the dock has the focus.
	current, docked *keymap
	// beside is the side pane's.
	beside *keymap
}

func newKeys(window fyne.Window, tasks *Tasks, dialogs *Dialogs, focus *Focus) *Keys {
	k := &Keys{window: window, tasks: tasks, dialogs: dialogs, focus: focus, current: &keymap{}, docked: &keymap{}, beside: &keymap{}}
	canvas := window.Canvas()
	k.listenFor(&fyne.ShortcutCopy{})
	canvas.AddShortcut(&fyne.ShortcutPaste{}, func(paste fyne.Shortcut) {
		if canvas.Overlays().Top() != nil {
			return
		}
		if target, ok := focus.ResumeTyping().(fyne.Shortcutable); ok {
			target.TypedShortcut(paste)
		}
	})
	for _, digit := range Digits { // they answer a dialog, in which nothing may have the focus
		k.listenFor(Ctrl(digit).shortcut())
	}
	// A click on a menu or a bare part of the window leaves nothing focused.
	canvas.SetOnTypedRune(func(r rune) {
		if canvas.Overlays().Top() == nil {
			focus.ResumeTyping().TypedRune(r)
		}
	})
	canvas.SetOnTypedKey(func(event *fyne.KeyEvent) {
		if canvas.Overlays().Top() != nil {
			k.TypedKey(event.Name)
		} else if !widgets.IsShift(event.Name) {
			focus.ResumeTyping().TypedKey(event)
		}
	})
	return k
}

// listenFor takes a shortcut while nothing has the focus.
func (k *Keys) listenFor(shortcut fyne.Shortcut) {
	k.window.Canvas().AddShortcut(shortcut, func(typed fyne.Shortcut) { k.TypedShortcut(typed) })
}

// Press reports whether the key belongs to one of the pane's actions. A dialog that is open gets it instead.
func (k *Keys) Press(key Key) bool {
	if k.dialogs.IsOpen() {
		k.dialogs.press(key)
		k.tasks.Refresh()
		return false
	}
	action := k.current.byKey[key]
	if k.focus.IsInDock() {
		action = k.docked.byKey[key]
	} else if k.focus.IsInSide() {
		action = cmp.Or(k.beside.byKey[key], action)
	}
	if action != nil {
		k.perform(action)
	}
	return action != nil
}

// TypedKey implements [widgets.Router].
func (k *Keys) TypedKey(name fyne.KeyName) bool { return k.Press(Bare(name)) }

// TypedShortcut implements [widgets.Router].
func (k *Keys) TypedShortcut(shortcut fyne.Shortcut) bool {
	switch s := shortcut.(type) {
	case *desktop.CustomShortcut:
		return k.Press(Key{s.KeyName, s.Modifier})
	case *fyne.ShortcutCopy:
		return k.Press(CtrlShift(fyne.KeyC))
	default:
		return false
	}
}
