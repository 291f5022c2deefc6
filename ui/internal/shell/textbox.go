package shell

import (
	"fyne.io/fyne/v2"

	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
	"turnview/ui/termview"
)

// A TextBox shows a text of any length, from which one can select and copy.
type TextBox struct {
	View *termview.View

	services Services
	history  *history.History
	typeface Typeface
}

// NewTextBox returns an empty one.
func NewTextBox(s Services) *TextBox {
	b := &TextBox{services: s, history: history.New(1, 1, history.DefaultLimit)}
	b.View = termview.New(b.history)
	b.View.OnGesture = s.Tasks.Refresh
	b.View.OnResize = func(int, int) { s.Tasks.DrawSoon() }
	b.View.OnKey = func(event *fyne.KeyEvent) {
		if !b.Scroll(event.Name) {
			s.Keys.TypedKey(event.Name)
		}
	}
	b.View.OnShortcut = func(shortcut fyne.Shortcut) {
		if _, copies := shortcut.(*fyne.ShortcutCopy); copies {
			Copy(b.history.Selection())
		} else {
			s.Keys.TypedShortcut(shortcut)
		}
	}
	return b
}

// Show puts another text on view, from its start.
func (b *TextBox) Show(content protocol.Content) {
	b.history = history.New(1, 1, history.DefaultLimit)
	b.history.Append("", "text", content)
	b.history.GoTo(history.Place{Block: "text"})
	b.View.SetHistory(b.history)
}

// Scroll reports whether a key is one that scrolls.
func (b *TextBox) Scroll(name fyne.KeyName) bool {
	_, page := b.history.Size()
	rows := map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1, fyne.KeyPageUp: -page, fyne.KeyPageDown: page}[name]
	b.history.Scroll(rows)
	b.View.Update()
	return rows != 0
}

// Columns returns how many characters fit in a row.
func (b *TextBox) Columns() int {
	columns, _ := b.history.Size()
	return columns
}

// HasMoreBelow reports whether the end of the text is out of sight.
func (b *TextBox) HasMoreBelow() bool {
	below, _ := b.history.Below()
	return below
}

// Draw gives it the person's font, and repaints it if it has changed.
func (b *TextBox) Draw() {
	b.typeface.Apply(b.services.Preferences, b.View)
	b.View.Update()
}
