package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

// DividerReach is how far to either side of its line a Divider can be grabbed.
const DividerReach = 3

// A Divider is a thin line that can be dragged.
type Divider struct {
	widget.BaseWidget
	upright bool
	// moved gets the pointer's position on the canvas.
	moved func(to fyne.Position)
	ended func()
}

// NewDivider returns one between two parts that stand side by side if it is upright.
func NewDivider(upright bool, moved func(to fyne.Position), ended func()) *Divider {
	d := &Divider{upright: upright, moved: moved, ended: ended}
	d.ExtendBaseWidget(d)
	return d
}

// CreateRenderer implements [fyne.Widget].
func (d *Divider) CreateRenderer() fyne.WidgetRenderer {
	line := Padded(widget.NewSeparator(), DividerReach, 0)
	if d.upright {
		line = Padded(widget.NewSeparator(), 0, DividerReach)
	}
	return widget.NewSimpleRenderer(container.NewStack(line))
}

// Cursor implements [desktop.Cursorable].
func (d *Divider) Cursor() desktop.Cursor {
	if d.upright {
		return desktop.HResizeCursor
	}
	return desktop.VResizeCursor
}

// Tapped implements [fyne.Tappable], so that a press does not reach what lies under it.
func (d *Divider) Tapped(*fyne.PointEvent) {}

// Dragged implements [fyne.Draggable].
func (d *Divider) Dragged(event *fyne.DragEvent) { d.moved(event.AbsolutePosition) }

// DragEnd implements [fyne.Draggable].
func (d *Divider) DragEnd() { d.ended() }
