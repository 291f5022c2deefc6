package composer

import (
	"maps"
	"runtime"

	"fyne.io/fyne/v2"

	"turnview/ui/internal/draft"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

// A motion returns where it takes the caret.
type motion func(*Field) int

func backward(f *Field) int     { return previousGrapheme(f.doc.Typed, f.caret) }
func forward(f *Field) int      { return nextGrapheme(f.doc.Typed, f.caret) }
func wordBackward(f *Field) int { return previousWord(f.doc.Typed, f.caret) }
func wordForward(f *Field) int  { return nextWord(f.doc.Typed, f.caret) }
func rowStart(f *Field) int     { return f.caretRow().start() }
func rowEnd(f *Field) int       { return f.caretRow().end(f.doc.Typed) }
func documentStart(*Field) int  { return 0 }
func documentEnd(f *Field) int  { return len(f.doc.Typed) }

func paragraphStart(f *Field) int {
	from, _ := paragraphAround(f.doc.Typed, f.caret)
	return from
}

func paragraphEnd(f *Field) int {
	_, to := paragraphAround(f.doc.Typed, f.caret)
	return to
}

func rowAbove(f *Field) int {
	if start := rowStart(f); start > 0 {
		return f.setter.rowAt(f.doc, start-1).placeAt(f.doc.Typed, f.column)
	}
	return 0
}

func rowBelow(f *Field) int {
	if after := f.caretRow().after; after >= 0 {
		return f.setter.rowAt(f.doc, after).placeAt(f.doc.Typed, f.column)
	}
	return len(f.doc.Typed)
}

func (f *Field) caretRow() row { return f.setter.rowAt(f.doc, f.caret) }

// A keymap has the keys that move the caret, which with Shift select, and those that erase as far as a motion goes.
type keymap struct{ moves, erases map[shell.Key]motion }

func keymapFor(system string) keymap {
	bare, control, alt := shell.Bare, shell.Control, shell.Alt
	keys := keymap{
		moves: map[shell.Key]motion{
			bare(fyne.KeyLeft): backward, bare(fyne.KeyRight): forward, bare(fyne.KeyUp): rowAbove, bare(fyne.KeyDown): rowBelow,
			bare(fyne.KeyHome): rowStart, bare(fyne.KeyEnd): rowEnd,
		},
		erases: map[shell.Key]motion{bare(fyne.KeyBackspace): backward, bare(fyne.KeyDelete): forward},
	}
	word, whole := control, control
	if system == "darwin" {
		word = alt
		whole = func(name fyne.KeyName) shell.Key { return shell.Key{Name: name, Modifier: fyne.KeyModifierSuper} }
		maps.Copy(keys.moves, map[shell.Key]motion{
			whole(fyne.KeyLeft): rowStart, whole(fyne.KeyRight): rowEnd, whole(fyne.KeyUp): documentStart, whole(fyne.KeyDown): documentEnd,
			control(fyne.KeyA): paragraphStart, control(fyne.KeyE): paragraphEnd, control(fyne.KeyB): backward, control(fyne.KeyF): forward,
		})
		maps.Copy(keys.erases, map[shell.Key]motion{
			whole(fyne.KeyBackspace): rowStart, control(fyne.KeyH): backward, control(fyne.KeyD): forward, control(fyne.KeyK): paragraphEnd,
		})
	}
	maps.Copy(keys.moves, map[shell.Key]motion{
		word(fyne.KeyLeft): wordBackward, word(fyne.KeyRight): wordForward, whole(fyne.KeyHome): documentStart, whole(fyne.KeyEnd): documentEnd,
	})
	maps.Copy(keys.erases, map[shell.Key]motion{word(fyne.KeyBackspace): wordBackward, word(fyne.KeyDelete): wordForward})
	return keys
}

var systemKeys = keymapFor(runtime.GOOS)

var mirrored = map[fyne.KeyName]fyne.KeyName{fyne.KeyLeft: fyne.KeyRight, fyne.KeyRight: fyne.KeyLeft}

// edit reports whether a key is one that moves the caret or erases.
func (f *Field) edit(keys keymap, key shell.Key) bool {
	selecting := key.Modifier&fyne.KeyModifierShift != 0
	key.Modifier &^= fyne.KeyModifierShift
	if erase := keys.erases[key]; erase != nil {
		f.erase(erase(f))
		return true
	}
	if other, ok := mirrored[key.Name]; ok && f.caretRow().RightToLeft {
		key.Name = other
	}
	move := keys.moves[key]
	if move == nil {
		return false
	}
	if f.column < 0 {
		f.column = f.caretRow().xOf(f.caret)
	}
	target := move(f)
	from, to := f.selection()
	switch {
	case selecting:
	case f.hasSelection() && key == shell.Bare(fyne.KeyLeft):
		target = from
	case f.hasSelection() && key == shell.Bare(fyne.KeyRight):
		target = to
	case !f.hasSelection() && target == f.caret && (key == shell.Ctrl(fyne.KeyHome) || key == shell.Ctrl(fyne.KeyEnd)):
		return false // with nowhere to go here, it scrolls the history
	}
	f.move(target, selecting)
	return true
}

// FocusGained implements [fyne.Focusable].
func (f *Field) FocusGained() {
	f.focused = true
	f.Refresh()
}

// FocusLost implements [fyne.Focusable].
func (f *Field) FocusLost() {
	f.focused = false
	f.shifted = false // its release will go elsewhere
	f.Refresh()
}

// AcceptsTab implements [fyne.Tabbable]. The focus stays, so that what is typed next is text too.
func (f *Field) AcceptsTab() bool { return true }

// KeyDown implements [desktop.Keyable], since Fyne's key events carry no modifiers.
func (f *Field) KeyDown(event *fyne.KeyEvent) { f.shifted = f.shifted || widgets.IsShift(event.Name) }

// KeyUp implements [desktop.Keyable].
func (f *Field) KeyUp(event *fyne.KeyEvent) { f.shifted = f.shifted && !widgets.IsShift(event.Name) }

// TypedRune implements [fyne.Focusable].
func (f *Field) TypedRune(r rune) {
	f.insert(draft.Typing(string(r)), typing)
	f.editor.edited()
}

// TypedKey implements [fyne.Focusable].
func (f *Field) TypedKey(event *fyne.KeyEvent) {
	if widgets.ShiftIsDown(f.shifted) {
		f.editor.press(shell.Shift(event.Name))
	} else {
		f.editor.press(shell.Bare(event.Name))
	}
}

// TypedShortcut implements [fyne.Shortcutable].
func (f *Field) TypedShortcut(shortcut fyne.Shortcut) {
	switch s := shortcut.(type) {
	case *fyne.ShortcutPaste:
		f.editor.pasteFrom(s.Clipboard)
	case fyne.KeyboardShortcut:
		f.editor.press(shell.Key{Name: s.Key(), Modifier: s.Mod()})
	}
}
