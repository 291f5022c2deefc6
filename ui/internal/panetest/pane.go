package panetest

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"turnview/ui/internal/shell"
)

// A Holder is a pane for a test of something that is less than one. It has no actions.
type Holder struct {
	Object fyne.CanvasObject
	Target fyne.Focusable
	// OnUpdate and OnDraw may be nil.
	OnUpdate, OnDraw func()
}

// Blank returns a Holder that has only an entry.
func Blank() *Holder {
	entry := widget.NewEntry()
	return &Holder{Object: entry, Target: entry}
}

// Content implements [shell.Pane].
func (h *Holder) Content() fyne.CanvasObject { return h.Object }

// Update implements [shell.Pane].
func (h *Holder) Update() {
	if h.OnUpdate != nil {
		h.OnUpdate()
	}
}

// Draw implements [shell.Pane].
func (h *Holder) Draw() {
	if h.OnDraw != nil {
		h.OnDraw()
	}
}

// Title implements [shell.Pane].
func (*Holder) Title() string { return "Test" }

// Menus implements [shell.Pane].
func (*Holder) Menus(shell.Common) []shell.Menu { return nil }

// Home implements [shell.Pane].
func (h *Holder) Home() fyne.Focusable { return h.Target }

// TypingTarget implements [shell.Pane].
func (h *Holder) TypingTarget() fyne.Focusable { return h.Target }

// Drop implements [shell.Pane].
func (*Holder) Drop([]fyne.URI) {}

// LinesAdded implements [shell.Pane].
func (*Holder) LinesAdded() int { return 0 }
