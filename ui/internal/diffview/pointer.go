package diffview

import (
	"image"
	"math"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"turnview/ui/internal/paint"
)

const (
	// wheelUnitsPerRow makes a notch, which Fyne reports as 25, three rows.
	wheelUnitsPerRow = 25 / 3.0
	autoScrollPeriod = 40 * time.Millisecond
)

type gesture int

const (
	noGesture gesture = iota
	selecting
	// pickingLines is a drag over the line numbers, which ends in a comment.
	pickingLines
	movingThumb
)

type pointer struct {
	gesture gesture
	at      image.Point // in device pixels
	isOver  bool
	// grip is how far below its top the thumb is held.
	grip       int
	clicks     paint.Clicks
	autoScroll *time.Timer
}

func (v *View) track(position fyne.Position) {
	v.pointer.at = image.Pt(int(position.X*v.scale), int(position.Y*v.scale))
}

// rowUnder returns the nearest row, and whether the pixel is on it.
func (v *View) rowUnder(y int) (shown, bool) {
	rows := v.shownRows()
	if i := slices.IndexFunc(rows, func(r shown) bool { return y < r.bottom }); i >= 0 {
		return rows[i], y >= 0
	}
	return rows[len(rows)-1], false
}

// columnUnder is on the selected side.
func (v *View) columnUnder(r shown) column {
	return v.layout.columnsOf(v.files[r.file], v.bothSides)[v.side]
}

func (v *View) placeUnder() place {
	r, isOn := v.rowUnder(v.pointer.at.Y)
	l := v.lineOn(v.rowAt(r.place))
	if l == nil {
		return r.place
	}
	c := v.columnUnder(r)
	parts := v.layout.setLine(l, c).parts
	part := max(v.pointer.at.Y-r.top, 0) / v.layout.code.Cell.Y
	if part >= len(parts) || !isOn && v.pointer.at.Y > 0 {
		return v.endOf(r.place)
	}
	_, r.offset = parts[part].Locate(float32(v.pointer.at.X - c.text))
	if r.offset >= maxShown {
		r.offset = len(l.bare())
	}
	return r.place
}

func (v *View) buttonUnder() (button, bool) {
	for _, b := range slices.Backward(v.buttons) {
		if v.pointer.at.In(b.area) {
			return b, true
		}
	}
	return button{}, false
}

func (v *View) takeFocus(position fyne.Position) {
	// Fyne does not focus a custom widget on a click.
	if c := fyne.CurrentApp().Driver().CanvasForObject(v); c != nil {
		c.Focus(v)
	}
	v.track(position)
}

func (v *View) pickSide() {
	v.side = newSide
	if v.bothSides && v.pointer.at.X < v.layout.width()/2 {
		v.side = oldSide
	}
}

func (v *View) isOverNumbers() bool {
	r, isOn := v.rowUnder(v.pointer.at.Y)
	columns := v.layout.columnsOf(v.files[r.file], v.bothSides)
	x := v.pointer.at.X
	return isOn && v.rowAt(r.place).kind == lineRow && (x < columns[oldSide].mark || x >= columns[newSide].left && x < columns[newSide].mark)
}

// MouseDown implements [desktop.Mouseable].
func (v *View) MouseDown(event *desktop.MouseEvent) {
	if event.Button != desktop.MouseButtonPrimary {
		return
	}
	if v.takeFocus(event.Position); !v.isLaidOut() {
		return
	}
	defer v.changed()
	extends := event.Modifier&fyne.KeyModifierShift != 0
	_, isButton := v.buttonUnder()
	top, height := v.thumb(v.shownRows())
	if !extends && !isButton {
		v.pickSide()
	}
	switch {
	case height > 0 && v.pointer.at.X >= v.layout.width():
		v.pointer.gesture, v.pointer.grip = movingThumb, v.pointer.at.Y-top
		if v.pointer.grip < 0 || v.pointer.grip >= height {
			v.pointer.grip = height / 2
			v.drag()
		}
	case isButton:
	case event.Modifier&fyne.KeyModifierShortcutDefault != 0:
		v.cursor = v.placeUnder()
		v.anchor = v.cursor
		v.hooks.Open()
	default:
		v.pointer.gesture = selecting
		if v.isOverNumbers() {
			v.pointer.gesture = pickingLines
		}
		if !extends {
			v.anchor = v.placeUnder()
		}
		v.drag()
		v.selectUnit(v.pointer.clicks.Count(v.pointer.at, v.layout.pixels(4)))
	}
}

// selectUnit takes the word at a second click, and the line at a third.
func (v *View) selectUnit(clicks int) {
	l := v.lineOn(v.rowAt(v.cursor))
	switch {
	case l == nil || v.pointer.gesture != selecting || clicks%3 == 1:
		return
	case clicks%3 == 0:
		v.selectRows(v.cursor, v.cursor)
	default:
		text := l.bare()
		for _, word := range token.FindAllStringIndex(text[:min(len(text), maxShown)], -1) {
			if v.cursor.offset <= word[1] && (v.cursor.offset < word[1] || word[1] == len(text)) {
				v.anchor.offset, v.cursor.offset = word[0], word[1]
				break
			}
		}
	}
	v.pointer.gesture = noGesture
	v.hooks.Selected()
}

func (v *View) drag() {
	switch v.pointer.gesture {
	case movingThumb:
		_, height := v.thumb(v.shownRows())
		v.scrollTo(float64(v.pointer.at.Y-v.pointer.grip) / float64(max(v.layout.size.Y-height, 1)))
	case pickingLines:
		v.selectRows(v.anchor, v.placeUnder())
	case selecting:
		v.cursor = v.placeUnder()
	}
}

// Dragged implements [fyne.Draggable].
func (v *View) Dragged(event *fyne.DragEvent) {
	if v.track(event.Position); v.pointer.gesture != noGesture && v.isLaidOut() {
		v.drag()
		v.scheduleAutoScroll()
		v.changed()
	}
}

// scheduleAutoScroll keeps a selection growing while the pointer rests outside.
func (v *View) scheduleAutoScroll() {
	outside := min(v.pointer.at.Y, 0) + max(v.pointer.at.Y-v.layout.size.Y, 0)
	if v.pointer.autoScroll != nil || outside == 0 || v.pointer.gesture == movingThumb {
		return
	}
	v.pointer.autoScroll = time.AfterFunc(autoScrollPeriod, func() {
		fyne.Do(func() {
			if v.pointer.autoScroll = nil; v.pointer.gesture != noGesture && v.isLaidOut() {
				v.scroll(outside)
				v.drag()
				v.scheduleAutoScroll()
				v.changed()
			}
		})
	})
}

// DragEnd implements [fyne.Draggable]. A release outside the window sends no MouseUp.
func (v *View) DragEnd() {
	gesture := v.pointer.gesture
	v.pointer.gesture = noGesture
	switch {
	case gesture == noGesture || !v.isLaidOut():
		return
	case gesture == pickingLines:
		v.comment("")
	case gesture == selecting:
		v.hooks.Selected()
	}
	v.changed()
}

// MouseUp implements [desktop.Mouseable].
func (v *View) MouseUp(event *desktop.MouseEvent) {
	if event.Button != desktop.MouseButtonPrimary {
		return
	}
	v.track(event.Position)
	if b, isButton := v.buttonUnder(); isButton && v.pointer.gesture == noGesture {
		v.cursor, v.anchor = b.row, b.row
		b.run()
		v.changed()
	}
	v.DragEnd()
}

// TappedSecondary implements [fyne.SecondaryTappable]. A selection stays, and is what the menu is about.
func (v *View) TappedSecondary(event *fyne.PointEvent) {
	if v.takeFocus(event.Position); v.isLaidOut() && !v.HasSelection() {
		v.pickSide()
		v.cursor = v.placeUnder()
		if b, isButton := v.buttonUnder(); isButton {
			v.cursor = b.row
		}
		v.anchor = v.cursor
	}
	v.Refresh()
	v.hooks.Menu(event.AbsolutePosition)
}

// Scrolled implements [fyne.Scrollable].
func (v *View) Scrolled(event *fyne.ScrollEvent) {
	if v.isLaidOut() {
		v.scroll(int(math.Round(-float64(event.Scrolled.DY) / wheelUnitsPerRow * float64(v.layout.code.Cell.Y))))
		v.changed()
	}
}

// MouseIn implements [desktop.Hoverable].
func (v *View) MouseIn(event *desktop.MouseEvent) { v.MouseMoved(event) }

// A hover is all that the picture shows of the pointer.
type hover struct {
	button     image.Rectangle
	numbers    place
	file, hunk int
}

func (v *View) hover() (h hover) {
	if !v.pointer.isOver || !v.isLaidOut() {
		return h
	}
	b, _ := v.buttonUnder()
	r, _ := v.rowUnder(v.pointer.at.Y)
	h = hover{button: b.area, file: r.file, hunk: v.hunkAt(r.place)}
	if v.isOverNumbers() {
		h.numbers = r.place
	}
	return h
}

// MouseMoved implements [desktop.Hoverable].
func (v *View) MouseMoved(event *desktop.MouseEvent) {
	before := v.hover()
	v.pointer.isOver = true
	if v.track(event.Position); v.hover() != before {
		v.Refresh()
	}
}

// MouseOut implements [desktop.Hoverable].
func (v *View) MouseOut() {
	v.pointer.isOver = false
	v.Refresh()
}

// Cursor implements [desktop.Cursorable].
func (v *View) Cursor() desktop.Cursor {
	switch h := v.hover(); {
	case !v.isLaidOut() || v.pointer.at.X >= v.layout.width():
		return desktop.DefaultCursor
	case !h.button.Empty() || h.numbers != place{}:
		return desktop.PointerCursor
	default:
		return desktop.TextCursor
	}
}
