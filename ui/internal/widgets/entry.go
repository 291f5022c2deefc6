package widgets

import (
	"strings"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/ui/internal/ime"
	"turnview/ui/internal/platform"
	"turnview/ui/internal/words"
)

// A Router takes the keys that belong to a menu or a dialog. Each method reports whether it has taken the key.
type Router interface {
	TypedKey(fyne.KeyName) bool
	TypedShortcut(fyne.Shortcut) bool
}

// An Entry offers its keys to a Router first. Fyne's own would swallow them.
type Entry struct {
	widget.Entry
	// OnKey, if set, comes before the Router, and reports whether it has taken the key.
	OnKey func(name fyne.KeyName, shifted bool) bool
	// OnPaste gets pasted text, and inserts it unless it is changed.
	OnPaste func(text string)
	// TakesTab makes Tab a key for OnKey, where otherwise it moves the focus.
	TakesTab bool

	placeholder string
	router      Router
	shifted     bool
	composition *ime.Label
}

// NewEntry returns an empty one.
func NewEntry(router Router, placeholder string) *Entry {
	e := &Entry{router: router, placeholder: placeholder, composition: ime.NewLabel()}
	e.OnPaste = e.Insert
	e.PlaceHolder = placeholder
	e.ExtendBaseWidget(e)
	return e
}

// NewLineEntry returns an Entry that takes only the first line of a paste.
func NewLineEntry(router Router, placeholder string) *Entry {
	e := NewEntry(router, placeholder)
	e.OnPaste = func(text string) { e.Insert(words.FirstLine(text)) }
	return e
}

// IsShift reports whether a key is either Shift.
func IsShift(key fyne.KeyName) bool {
	return key == desktop.KeyShiftLeft || key == desktop.KeyShiftRight
}

// ShiftIsDown asks the driver, since a widget may get the focus after Shift has gone down. A driver that cannot tell leaves it to what the widget has seen.
func ShiftIsDown(seen bool) bool {
	if driver, ok := fyne.CurrentApp().Driver().(desktop.Driver); ok {
		return driver.CurrentKeyModifiers()&fyne.KeyModifierShift != 0
	}
	return seen
}

// IsEnter reports whether a key is either Enter.
func IsEnter(key fyne.KeyName) bool { return key == fyne.KeyReturn || key == fyne.KeyEnter }

// KeyDown tracks Shift, since Fyne's key events carry no modifiers.
func (e *Entry) KeyDown(event *fyne.KeyEvent) {
	e.shifted = e.shifted || IsShift(event.Name)
	e.Entry.KeyDown(event)
}

// KeyUp implements [desktop.Keyable].
func (e *Entry) KeyUp(event *fyne.KeyEvent) {
	e.shifted = e.shifted && !IsShift(event.Name)
	e.Entry.KeyUp(event)
}

// FocusLost implements [fyne.Focusable].
func (e *Entry) FocusLost() {
	e.shifted = false // its release will go elsewhere
	e.Entry.FocusLost()
}

// AcceptsTab implements [fyne.Tabbable].
func (e *Entry) AcceptsTab() bool { return e.TakesTab }

// CreateRenderer implements [fyne.Widget].
func (e *Entry) CreateRenderer() fyne.WidgetRenderer {
	return e.composition.Over(e.Entry.CreateRenderer())
}

// Compose implements [ime.Target].
func (e *Entry) Compose(text string, _ int) {
	if e.Password {
		text = strings.Repeat("•", utf8.RuneCountInString(text))
	}
	// The placeholder would show beside the composition.
	e.PlaceHolder = e.placeholder
	if text != "" {
		e.PlaceHolder = ""
	}
	e.composition.Set(text, theme.TextSize(), e)
}

// Caret implements [ime.Target].
func (e *Entry) Caret() (top fyne.Position, height float32) {
	top = e.CursorPosition().AddXY(1, 1)
	if e.Icon != nil {
		top.X += theme.IconInlineSize() + theme.LineSpacing()
	}
	top.X = min(top.X, e.Size().Width)
	return top, fyne.MeasureText("M", theme.TextSize(), fyne.TextStyle{}).Height
}

// TypedKey implements [fyne.Focusable].
func (e *Entry) TypedKey(event *fyne.KeyEvent) {
	if e.OnKey != nil && e.OnKey(event.Name, ShiftIsDown(e.shifted)) {
		return
	}
	if !e.router.TypedKey(event.Name) {
		e.Entry.TypedKey(event)
	}
}

// TypedShortcut implements [fyne.Shortcutable].
func (e *Entry) TypedShortcut(shortcut fyne.Shortcut) {
	switch shortcut := shortcut.(type) {
	case *fyne.ShortcutPaste:
		e.OnPaste(shortcut.Clipboard.Content())
		return
	case *fyne.ShortcutCopy:
		if e.SelectedText() != "" {
			e.Entry.TypedShortcut(shortcut)
			return
		}
	}
	if !e.router.TypedShortcut(shortcut) {
		e.Entry.TypedShortcut(shortcut)
	}
}

// MouseDown pastes the primary selection on a middle click.
func (e *Entry) MouseDown(event *desktop.MouseEvent) {
	e.Entry.MouseDown(event)
	if event.Button == desktop.MouseButtonTertiary {
		e.OnPaste(platform.Primary())
	}
}

// Insert puts text at the cursor, as one step that can be undone.
func (e *Entry) Insert(text string) {
	if text != "" {
		e.Entry.TypedShortcut(&fyne.ShortcutPaste{Clipboard: fixedClipboard(text)})
	}
}

// SelectAll selects the text, so that typing replaces it.
func (e *Entry) SelectAll() { e.Entry.TypedShortcut(&fyne.ShortcutSelectAll{}) }

// Edit presses a key in the entry itself, with nobody asked first.
func (e *Entry) Edit(name fyne.KeyName) { e.Entry.TypedKey(&fyne.KeyEvent{Name: name}) }

type fixedClipboard string

func (c fixedClipboard) Content() string { return string(c) }
func (fixedClipboard) SetContent(string) {}
