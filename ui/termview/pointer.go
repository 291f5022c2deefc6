package termview

import (
	"image"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
)

const (
	// wheelUnitsPerRow makes a notch, which Fyne reports as 25, three rows.
	wheelUnitsPerRow = 25.0 / 3
	autoScrollPeriod = 40 * time.Millisecond
)

type gesture int

const (
	noGesture gesture = iota
	selecting
	movingThumb
)

type pointer struct {
	gesture gesture
	at      image.Point // in device pixels
	// grip is how far below its top the thumb is held.
	grip       int
	wheel      float32 // movement short of a row
	autoScroll *time.Timer
}

func (v *View) track(position fyne.Position) {
	if v.painter != nil {
		v.pointer.at = image.Pt(v.painter.pixels(position.X), v.painter.pixels(position.Y))
	}
}

func (v *View) overScrollbar() bool {
	return v.painter != nil && !v.painter.thumb.Empty() && v.pointer.at.In(v.painter.track())
}

func (v *View) gestured() {
	v.Update()
	if v.OnGesture != nil {
		v.OnGesture()
	}
}

// Scrolled implements [fyne.Scrollable].
func (v *View) Scrolled(event *fyne.ScrollEvent) {
	v.pointer.wheel -= event.Scrolled.DY / wheelUnitsPerRow
	rows := int(v.pointer.wheel * 1.001) // rounding must not cost a notch a row
	if v.pointer.wheel -= float32(rows); rows == 0 {
		return
	}
	v.history.Scroll(rows)
	if v.pointer.gesture == selecting {
		v.history.Drag(v.painter.edgeAt(v.pointer.at))
	}
	v.gestured()
}

// MouseDown implements [desktop.Mouseable].
func (v *View) MouseDown(event *desktop.MouseEvent) {
	if v.painter == nil || event.Button != desktop.MouseButtonPrimary {
		return
	}
	// Fyne does not focus a custom widget on a click.
	if c := fyne.CurrentApp().Driver().CanvasForObject(v); c != nil {
		c.Focus(v)
	}
	v.track(event.Position)
	if v.overScrollbar() {
		thumb := v.painter.thumb
		v.pointer.gesture, v.pointer.grip = movingThumb, v.pointer.at.Y-thumb.Min.Y
		if v.pointer.grip < 0 || v.pointer.grip >= thumb.Dy() {
			v.pointer.grip = thumb.Dy() / 2
			v.moveThumb()
		}
	} else {
		v.pointer.gesture = selecting
		v.history.Press(v.painter.edgeAt(v.pointer.at))
	}
	v.gestured()
}

// MouseUp implements [desktop.Mouseable].
func (v *View) MouseUp(event *desktop.MouseEvent) {
	if event.Button == desktop.MouseButtonPrimary {
		v.DragEnd()
	}
}

// Dragged implements [fyne.Draggable].
func (v *View) Dragged(event *fyne.DragEvent) {
	v.track(event.Position)
	switch v.pointer.gesture {
	case movingThumb:
		v.moveThumb()
	case selecting:
		v.history.Drag(v.painter.edgeAt(v.pointer.at))
		v.scheduleAutoScroll()
	case noGesture:
		return
	}
	v.gestured()
}

// DragEnd implements [fyne.Draggable]. A release outside the window sends no MouseUp.
func (v *View) DragEnd() {
	if v.pointer.gesture == selecting {
		v.history.Release()
		v.gestured()
	}
	v.pointer.gesture = noGesture
}

func (v *View) moveThumb() {
	travel := max(v.painter.track().Dy()-v.painter.thumb.Dy(), 1)
	v.history.ScrollTo(float64(v.pointer.at.Y-v.pointer.grip) / float64(travel))
}

// rowsOutside is how far the pointer is above (negative) or below the View.
func (v *View) rowsOutside() int {
	y, rowHeight := v.pointer.at.Y, v.painter.atlas.Cell.Y
	if y < 0 {
		return y/rowHeight - 1
	}
	if below := y - v.painter.image.Rect.Dy(); below >= 0 {
		return below/rowHeight + 1
	}
	return 0
}

// scheduleAutoScroll keeps a selection growing while the pointer rests outside.
func (v *View) scheduleAutoScroll() {
	if v.pointer.autoScroll != nil || v.rowsOutside() == 0 {
		return
	}
	v.pointer.autoScroll = time.AfterFunc(autoScrollPeriod, func() {
		fyne.Do(func() {
			v.pointer.autoScroll = nil
			if v.pointer.gesture == selecting {
				v.history.Scroll(v.rowsOutside())
				v.history.Drag(v.painter.edgeAt(v.pointer.at))
				v.scheduleAutoScroll()
				v.gestured()
			}
		})
	})
}

// MouseIn implements [desktop.Hoverable].
func (v *View) MouseIn(event *desktop.MouseEvent) { v.track(event.Position) }

// MouseMoved implements [desktop.Hoverable].
func (v *View) MouseMoved(event *desktop.MouseEvent) { v.track(event.Position) }

// MouseOut implements [desktop.Hoverable].
func (v *View) MouseOut() {}

// Cursor implements [desktop.Cursorable].
func (v *View) Cursor() desktop.Cursor {
	if v.overScrollbar() {
		return desktop.DefaultCursor
	}
	return desktop.TextCursor
}
