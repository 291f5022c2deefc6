package composer

import (
	"math"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"turnview/ui/internal/draft"
	"turnview/ui/internal/paint"
	"turnview/ui/internal/platform"
)

const (
	// Clicks are counted here, since Fyne has no triple click and delays a single one.
	multiClickTime     = paint.MultiClickTime
	multiClickDistance = 4
	wheelUnitsPerRow   = 25 / 3.0
)

type pointer struct {
	at, pressedAt fyne.Position
	pressed       time.Time
	clicks        int
	// from and to are what the press has selected, from which a drag goes on.
	from, to int
	// chip is the one that was pressed, until the pointer moves away.
	chip *draft.Chip
	// wheel is the part of a row that is yet to be scrolled.
	wheel float32
}

// locate returns the place nearest to a position, and the start of the character there. Past the top or bottom it takes the next row.
func (f *Field) locate(at fyne.Position) (place, character int, chip *draft.Chip) {
	x := at.X*f.look.scale - float32(f.pixels(sideMargin))
	index := int(math.Floor(float64(at.Y*f.look.scale-float32(f.rowTop(0))) / float64(f.pixels(lineHeight))))
	r := f.rows[min(max(index, 0), len(f.rows)-1)]
	if at.Y < 0 && r.start() > 0 {
		r = f.setter.rowAt(f.doc, r.start()-1)
	} else if at.Y > f.Size().Height && r.after >= 0 {
		r = f.setter.rowAt(f.doc, r.after)
	}
	place = r.placeAt(f.doc.Typed, x)
	under, _ := r.Locate(x - r.left)
	if under == nil {
		return place, place, nil
	}
	character = r.base + under.From
	if strings.HasPrefix(f.doc.Typed[character:], draft.Mark) {
		chip = f.doc.Chips[f.doc.ChipsBefore(character)]
	}
	return place, character, chip
}

// unitAt returns what so many clicks select at a position.
func (f *Field) unitAt(at fyne.Position) (from, to int) {
	place, character, _ := f.locate(at)
	switch f.pointer.clicks {
	case 1:
		return place, place
	case 2:
		return wordAround(f.doc.Typed, character)
	default:
		return paragraphAround(f.doc.Typed, character)
	}
}

func isNear(a, b fyne.Position) bool {
	return math.Hypot(float64(a.X-b.X), float64(a.Y-b.Y)) <= multiClickDistance
}

// MouseDown implements [desktop.Mouseable].
func (f *Field) MouseDown(event *desktop.MouseEvent) {
	f.editor.services.Focus.Set(f)
	if event.Button == desktop.MouseButtonSecondary || f.composition != "" {
		return
	}
	p := &f.pointer
	if time.Since(p.pressed) > multiClickTime || !isNear(event.Position, p.pressedAt) || event.Button != desktop.MouseButtonPrimary {
		p.clicks = 0
	}
	p.clicks = p.clicks%3 + 1
	p.pressed, p.pressedAt = time.Now(), event.Position
	p.from, p.to = f.unitAt(event.Position)
	p.chip = nil
	switch {
	case event.Button == desktop.MouseButtonTertiary:
		text := platform.Primary()
		f.choose(p.from, p.to)
		f.editor.Paste(text)
	case event.Modifier&fyne.KeyModifierShift != 0:
		f.move(p.to, true)
		p.from, p.to = f.anchor, f.anchor
	default:
		_, _, p.chip = f.locate(event.Position)
		f.choose(p.from, p.to)
	}
	f.editor.edited()
}

// MouseUp implements [desktop.Mouseable].
func (f *Field) MouseUp(*desktop.MouseEvent) { f.DragEnd() }

// Tapped implements [fyne.Tappable].
func (f *Field) Tapped(*fyne.PointEvent) {
	if chip := f.pointer.chip; chip != nil {
		f.editor.open(chip)
	}
}

// TappedSecondary implements [fyne.SecondaryTappable].
func (f *Field) TappedSecondary(event *fyne.PointEvent) {
	f.editor.services.Keys.PopUpAt(event.AbsolutePosition, f.editor.menu())
}

// Dragged implements [fyne.Draggable].
func (f *Field) Dragged(event *fyne.DragEvent) {
	p := &f.pointer
	if f.composition != "" || p.to > len(f.doc.Typed) {
		return
	}
	p.chip = nil
	if from, to := f.unitAt(event.Position); from < p.from {
		f.choose(p.to, from)
	} else {
		f.choose(p.from, max(to, p.to))
	}
	f.editor.edited()
}

// DragEnd implements [fyne.Draggable].
func (f *Field) DragEnd() {
	if f.hasSelection() {
		platform.SetPrimary(f.selected().Text())
	}
}

// Scrolled implements [fyne.Scrollable].
func (f *Field) Scrolled(event *fyne.ScrollEvent) {
	f.pointer.wheel += event.Scrolled.DY / wheelUnitsPerRow
	rows := int(f.pointer.wheel)
	f.pointer.wheel -= float32(rows)
	doc, _ := f.shown()
	if rows > 0 {
		f.scrollTo(f.setter.rowsAbove(doc, f.top, rows))
	} else {
		f.scrollTo(f.rows[min(-rows, len(f.rows)-1)].start())
	}
	f.Refresh()
}

// MouseIn implements [desktop.Hoverable].
func (f *Field) MouseIn(event *desktop.MouseEvent) { f.pointer.at = event.Position }

// MouseMoved implements [desktop.Hoverable].
func (f *Field) MouseMoved(event *desktop.MouseEvent) { f.pointer.at = event.Position }

// MouseOut implements [desktop.Hoverable].
func (f *Field) MouseOut() {}

// Cursor implements [desktop.Cursorable].
func (f *Field) Cursor() desktop.Cursor {
	if f.composition == "" {
		if _, _, chip := f.locate(f.pointer.at); chip != nil {
			return desktop.PointerCursor
		}
	}
	return desktop.TextCursor
}
