package termview

import (
	"math"
	"runtime"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"turnview/ptyhost/vt"
)

// A Program takes the keys and clicks of a View that shows its terminal.
type Program interface {
	// Screen returns false once it has exited. The View is then only for reading.
	Screen() (state vt.State, running bool)
	// Claims is offered each key first, and reports whether the window has taken it.
	Claims(fyne.KeyName, fyne.KeyModifier) bool
	Key(vt.Key, vt.Modifiers)
	Mouse(vt.MouseEvent)
	Focus(gained bool)
	// MiddleClick is for one that the program does not take.
	MiddleClick()
}

const wheelUnitsPerNotch = 25

var terminalKeys = map[fyne.KeyName]vt.Key{
	fyne.KeyReturn: vt.Enter, fyne.KeyEnter: vt.Enter, fyne.KeyTab: vt.Tab, fyne.KeyEscape: vt.Escape, fyne.KeyBackspace: vt.Backspace,
	fyne.KeyUp: vt.Up, fyne.KeyDown: vt.Down, fyne.KeyRight: vt.Right, fyne.KeyLeft: vt.Left, fyne.KeyHome: vt.Home, fyne.KeyEnd: vt.End,
	fyne.KeyInsert: vt.Insert, fyne.KeyDelete: vt.Delete, fyne.KeyPageUp: vt.PageUp, fyne.KeyPageDown: vt.PageDown,
	fyne.KeyF1: vt.F1, fyne.KeyF2: vt.F1 + 1, fyne.KeyF3: vt.F1 + 2, fyne.KeyF4: vt.F1 + 3, fyne.KeyF5: vt.F1 + 4, fyne.KeyF6: vt.F1 + 5,
	fyne.KeyF7: vt.F1 + 6, fyne.KeyF8: vt.F1 + 7, fyne.KeyF9: vt.F1 + 8, fyne.KeyF10: vt.F1 + 9, fyne.KeyF11: vt.F1 + 10, fyne.KeyF12: vt.F1 + 11,
}

// running returns the program's state, if there is one that takes input.
func (v *View) running() (vt.State, bool) {
	if v.program == nil {
		return vt.State{}, false
	}
	return v.program.Screen()
}

func (v *View) takesKeys() bool {
	_, running := v.running()
	return running
}

func modifiers(from fyne.KeyModifier) (held vt.Modifiers) {
	for theirs, ours := range map[fyne.KeyModifier]vt.Modifiers{fyne.KeyModifierShift: vt.Shift, fyne.KeyModifierAlt: vt.Alt, fyne.KeyModifierControl: vt.Ctrl} {
		if from&theirs != 0 {
			held |= ours
		}
	}
	return held
}

// keyOf undoes Fyne's turning of Ctrl+C and the like into editing commands.
func keyOf(shortcut fyne.Shortcut) (fyne.KeyName, fyne.KeyModifier) {
	switch s := shortcut.(type) {
	case *fyne.ShortcutCopy:
		if s.Secondary {
			return fyne.KeyInsert, fyne.KeyModifierShortcutDefault
		}
	case *fyne.ShortcutPaste:
		if s.Secondary {
			return fyne.KeyInsert, fyne.KeyModifierShift
		}
	case *fyne.ShortcutCut:
		if s.Secondary {
			return fyne.KeyDelete, fyne.KeyModifierShift
		}
	}
	if s, ok := shortcut.(fyne.KeyboardShortcut); ok {
		return s.Key(), s.Mod()
	}
	return "", 0
}

// sendKey leaves a key that makes a character to TypedRune.
func (v *View) sendKey(name fyne.KeyName, modifier fyne.KeyModifier) {
	if v.program.Claims(name, modifier) || modifier&fyne.KeyModifierSuper != 0 {
		return
	}
	held := modifiers(modifier)
	if key, ok := terminalKeys[name]; ok {
		v.program.Key(key, held)
		return
	}
	if name == fyne.KeySpace {
		name = " "
	}
	// Option on macOS, and AltGr on Windows, make characters too.
	makesCharacter := map[string]vt.Modifiers{"darwin": vt.Alt, "windows": vt.Ctrl | vt.Alt}[runtime.GOOS]
	if chord := held &^ vt.Shift; len(name) != 1 || chord == 0 || chord == makesCharacter {
		return
	}
	key := vt.Key(unicode.ToLower(rune(name[0])))
	if held&vt.Shift != 0 {
		key = key.Shifted()
	}
	v.program.Key(key, held)
}

// showsScreen reports whether the View's rows are the program's, and not earlier ones.
func (v *View) showsScreen() bool {
	more, _ := v.history.Below()
	return v.painter != nil && !more
}

// reportsMouse is false with Shift, which keeps the pointer for selecting.
func (v *View) reportsMouse(held fyne.KeyModifier) bool {
	state, running := v.running()
	return running && state.Mouse && held&fyne.KeyModifierShift == 0 && !v.shifted && !v.overScrollbar() && v.showsScreen()
}

func (v *View) report(button vt.Button, action vt.Action, held fyne.KeyModifier) {
	at := v.point()
	at.Column = math.Floor(at.Column)
	if action != vt.Move || at != v.pointer.reportedAt {
		v.pointer.reportedAt = at
		v.program.Mouse(vt.MouseEvent{Button: button, Action: action, Held: modifiers(held), Column: int(at.Column), Row: at.Row})
	}
}

var buttons = map[desktop.MouseButton]vt.Button{
	desktop.MouseButtonPrimary: vt.LeftButton, desktop.MouseButtonTertiary: vt.MiddleButton, desktop.MouseButtonSecondary: vt.RightButton,
}

// reportPress reports whether the program has taken it.
func (v *View) reportPress(event *desktop.MouseEvent) bool {
	button, known := buttons[event.Button]
	followsLink := button == vt.LeftButton && event.Modifier&fyne.KeyModifierShortcutDefault != 0 && v.spot().Link != ""
	if v.pointer.reported = known && !followsLink && v.reportsMouse(event.Modifier); v.pointer.reported {
		v.pointer.gesture, v.pointer.button = reporting, button
		v.history.ClearSelection()
		v.report(button, vt.Press, event.Modifier)
	}
	return v.pointer.reported
}

// reportWheel reports whether the program has taken it.
func (v *View) reportWheel(event *fyne.ScrollEvent) bool {
	state, running := v.running()
	if !running || !state.Wheel || v.shifted || v.pointer.gesture == selecting || !v.showsScreen() {
		return false
	}
	v.track(event.Position)
	notches, rest := math.Modf(v.pointer.notches + float64(event.Scrolled.DY)/wheelUnitsPerNotch)
	button := vt.WheelUp
	if v.pointer.notches = rest; notches < 0 {
		button = vt.WheelDown
	}
	for range int(math.Abs(notches)) {
		v.report(button, vt.Press, 0)
	}
	return true
}
