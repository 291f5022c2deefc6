package termview

import (
	"image"
	"math"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"turnview/ptyhost/history"
	"turnview/ptyhost/vt"
	"turnview/ui/internal/paint"
	"turnview/ui/termview/internal/page"
)

const (
	// wheelUnitsPerRow makes a notch, which Fyne reports as 25, three rows.
	wheelUnitsPerRow   = wheelUnitsPerNotch / 3.0
	autoScrollPeriod   = 40 * time.Millisecond
	multiClickDistance = 4
	copiedTime         = 1200 * time.Millisecond
)

type gesture int

const (
	noGesture gesture = iota
	selecting
	movingThumb
	// reporting is a button that is held for a terminal's program.
	reporting
)

type pointer struct {
	gesture gesture
	at      image.Point // in device pixels
	// grip is how far below its top the thumb is held.
	grip       int
	autoScroll *time.Timer

	clicks paint.Clicks
	// pressed is where a single click began, and over what the pointer is now.
	pressed, over history.Spot
	copiedRow     int

	// reported is whether the last press was the program's. notches is a part of one that it has yet to get.
	reported   bool
	reportedAt history.Point
	button     vt.Button
	notches    float64
}

func notify[T any](callback func(T), value T) {
	if callback != nil {
		callback(value)
	}
}

func (v *View) track(position fyne.Position) {
	if v.painter != nil {
		v.pointer.at = image.Pt(v.painter.pixels(position.X), v.painter.pixels(position.Y))
	}
}

func (v *View) point() history.Point { return v.painter.pointAt(v.pointer.at) }

func (v *View) spot() history.Spot {
	if v.painter == nil || v.overScrollbar() {
		return history.Spot{}
	}
	at := v.point()
	spot := v.history.SpotAt(at.Row, int(math.Floor(at.Column)))
	if shape := v.painter.shapeAt(v.pointer.at); shape != nil && shape.Kind == page.Thumbnail {
		spot.Action = shape.Action
	}
	if action := v.painter.promptButtonAt(v.pointer.at); action != "" {
		spot.Action = action
	}
	if spot.Link == "" && spot.Word != "" && v.IsLink != nil && v.IsLink(spot.Word) {
		spot.Link = spot.Word
	}
	return spot
}

func (v *View) overScrollbar() bool {
	return v.painter != nil && !v.painter.thumb.Empty() && v.pointer.at.In(v.painter.track())
}

func (v *View) isCopyButton(spot history.Spot) bool {
	if !spot.CodeHeading {
		return false
	}
	if v.painter.setter == nil {
		return v.pointer.at.X >= v.painter.copyButtonLeft()
	}
	shape := v.painter.shapeAt(v.pointer.at)
	return shape != nil && shape.Kind == page.CopyButton
}

func (v *View) gestured() {
	v.Update()
	if v.OnGesture != nil {
		v.OnGesture()
	}
}

// Scrolled implements [fyne.Scrollable].
func (v *View) Scrolled(event *fyne.ScrollEvent) {
	if v.reportWheel(event) {
		return
	} else if v.shifted && event.Scrolled.DY == 0 {
		event.Scrolled.DY = event.Scrolled.DX // as Fyne has turned it
	}
	v.history.Glide(-float64(event.Scrolled.DY) / wheelUnitsPerRow)
	if v.pointer.gesture == selecting {
		v.history.Drag(v.point())
	}
	v.hover(history.Spot{})
	v.gestured()
}

// MouseDown implements [desktop.Mouseable].
func (v *View) MouseDown(event *desktop.MouseEvent) {
	if v.painter == nil || event.Button != desktop.MouseButtonPrimary && v.program == nil {
		return
	}
	// Fyne does not focus a custom widget on a click.
	if c := fyne.CurrentApp().Driver().CanvasForObject(v); c != nil {
		c.Focus(v)
	}
	v.track(event.Position)
	switch spot := v.spot(); {
	case v.reportPress(event), event.Button == desktop.MouseButtonSecondary:
	case event.Button == desktop.MouseButtonTertiary:
		v.program.MiddleClick()
	case event.Button != desktop.MouseButtonPrimary:
	case v.overScrollbar():
		v.grabThumb()
	case v.isCopyButton(spot):
		v.copyCode(spot)
	case spot.Link != "" && event.Modifier&fyne.KeyModifierShortcutDefault != 0:
		notify(v.OnLink, spot.Link)
	case event.Modifier&fyne.KeyModifierShift != 0 && !v.shiftSelects():
		v.pointer.gesture = selecting
		v.history.Extend(v.point())
	default:
		v.pointer.gesture, v.pointer.pressed = selecting, spot
		v.history.Press(v.point(), v.countClick())
	}
	v.gestured()
}

// shiftSelects reports whether Shift only takes the pointer from a program, and so does not extend.
func (v *View) shiftSelects() bool {
	state, running := v.running()
	return running && state.Mouse
}

func (v *View) countClick() history.Unit {
	clicks := v.pointer.clicks.Count(v.pointer.at, v.painter.pixels(multiClickDistance))
	return []history.Unit{history.Line, history.Character, history.Word}[clicks%3]
}

func (v *View) grabThumb() {
	thumb := v.painter.thumb
	v.pointer.gesture, v.pointer.grip = movingThumb, v.pointer.at.Y-thumb.Min.Y
	if v.pointer.grip < 0 || v.pointer.grip >= thumb.Dy() {
		v.pointer.grip = thumb.Dy() / 2
		v.moveThumb()
	}
}

func (v *View) copyCode(spot history.Spot) {
	notify(v.OnCopy, spot.CodeText())
	v.pointer.copiedRow = v.point().Row
	time.AfterFunc(copiedTime, func() {
		fyne.Do(func() {
			v.pointer.copiedRow = -1
			v.Update()
		})
	})
}

// MouseUp implements [desktop.Mouseable].
func (v *View) MouseUp(event *desktop.MouseEvent) {
	if event.Button == desktop.MouseButtonPrimary || v.pointer.gesture == reporting {
		v.DragEnd()
	}
}

// TappedSecondary implements [fyne.SecondaryTappable].
func (v *View) TappedSecondary(event *fyne.PointEvent) {
	if v.track(event.Position); v.OnMenu != nil && (v.program == nil || !v.pointer.reported) {
		v.OnMenu(v.spot(), event.AbsolutePosition)
	}
}

// Dragged implements [fyne.Draggable].
func (v *View) Dragged(event *fyne.DragEvent) {
	v.track(event.Position)
	switch v.pointer.gesture {
	case movingThumb:
		v.moveThumb()
	case selecting:
		v.history.Drag(v.point())
		v.scheduleAutoScroll()
	case reporting:
		v.report(v.pointer.button, vt.Move, 0)
		return
	case noGesture:
		return
	}
	v.gestured()
}

// DragEnd implements [fyne.Draggable]. A release outside the window sends no MouseUp.
func (v *View) DragEnd() {
	gesture, pressed := v.pointer.gesture, v.pointer.pressed
	v.pointer.gesture, v.pointer.pressed = noGesture, history.Spot{}
	if gesture == reporting {
		v.report(v.pointer.button, vt.Release, 0)
	}
	if gesture != selecting {
		return
	}
	// The view is still held, so the fold's heading is where it was clicked.
	clicked := !v.history.HasSelection()
	if clicked && pressed.Fold && pressed.Action == "" {
		if pressed.ToggleFold(); v.OnFold != nil {
			v.OnFold()
		}
	}
	v.history.Release()
	if v.selected(); clicked && pressed.Action != "" {
		notify(v.OnAction, pressed)
	}
}

func (v *View) selected() {
	if v.OnSelect != nil && v.history.HasSelection() {
		v.OnSelect()
	}
	v.gestured()
}

func (v *View) moveThumb() {
	travel := max(v.painter.track().Dy()-v.painter.thumb.Dy(), 1)
	v.history.ScrollTo(float64(v.pointer.at.Y-v.pointer.grip) / float64(travel))
}

// rowsOutside is how far the pointer is above (negative) or below the View.
func (v *View) rowsOutside() int {
	y, rowHeight := v.pointer.at.Y, v.painter.rowHeight()
	if y < 0 {
		return y/rowHeight - 1
	}
	if below := y - v.painter.Image.Rect.Dy(); below >= 0 {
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
				v.history.Drag(v.point())
				v.scheduleAutoScroll()
				v.gestured()
			}
		})
	})
}

// MouseIn implements [desktop.Hoverable].
func (v *View) MouseIn(event *desktop.MouseEvent) { v.MouseMoved(event) }

// MouseMoved implements [desktop.Hoverable].
func (v *View) MouseMoved(event *desktop.MouseEvent) {
	if v.track(event.Position); v.pointer.gesture == reporting {
		v.report(v.pointer.button, vt.Move, 0)
	} else if v.reportsMouse(0) {
		v.report(vt.NoButton, vt.Move, 0)
	}
	v.hover(v.spot())
}

// MouseOut implements [desktop.Hoverable].
func (v *View) MouseOut() { v.hover(history.Spot{}) }

func (v *View) hover(spot history.Spot) {
	before := v.pointer.over.Link
	if v.pointer.over = spot; spot.Link != before {
		notify(v.OnHover, spot.Link)
	}
}

// Cursor implements [desktop.Cursorable].
func (v *View) Cursor() desktop.Cursor {
	switch over := v.pointer.over; {
	case v.overScrollbar():
		return desktop.DefaultCursor
	case over.Fold || over.Link != "" || over.Action != "" || v.isCopyButton(over):
		return desktop.PointerCursor
	case v.reportsMouse(0):
		return desktop.DefaultCursor
	default:
		return desktop.TextCursor
	}
}
