package termview

import (
	"image"
	"image/color"
	"iter"
	"math"
	"slices"

	"turnview/ptyhost/history"
	"turnview/ui/internal/atlas"
	"turnview/ui/internal/paint"
	"turnview/ui/termview/internal/page"
)

// Lengths in Fyne's units.
const (
	leftMargin = 28
	// A terminal has no markers or folds.
	terminalMargin = 10
	markerLeft     = 8
	markerWidth    = 3
	codeInset      = 8
	bottomMargin   = 12
)

// A scene is all that a picture shows.
type scene struct {
	history.Frame
	ticks []history.Tick
	// copiedRow is the row whose copy button has just been used, or -1.
	copiedRow int
	focused   bool
	// page has the rows of a page, in place of the Frame's.
	page []pageRow
}

// A painter keeps the picture of the viewport, and redraws the rows that have changed.
type painter struct {
	paint.Picture
	atlas   *atlas.Atlas
	palette *palette
	scale   float32
	drawn   []history.Row
	// shift is how many pixels of the top row are out of sight.
	shift, copiedRow  int
	terminal, focused bool
	thumb             image.Rectangle // empty when there is nothing to scroll
	ticks             []history.Tick

	// setter is nil unless the picture is of a page, whose rows are in drawnPage.
	setter    *page.Setter
	drawnPage []pageRow
}

// newPainter paints a grid if face is nil.
func newPainter(glyphs *atlas.Atlas, face *page.Face, colors *palette, scale float32, size image.Point, terminal bool) *painter {
	p := &painter{atlas: glyphs, palette: colors, scale: scale, Picture: paint.Picture{Image: image.NewRGBA(image.Rectangle{Max: size})}, copiedRow: -1, terminal: terminal}
	p.Fill(p.Image.Rect, colors.background)
	if face != nil {
		p.setter = page.NewSetter(face, size.X)
		return p
	}
	_, rows := p.grid()
	p.drawn = make([]history.Row, rows+2)
	return p
}

func (p *painter) pixels(units float32) int { return int(math.Round(float64(units * p.scale))) }

// left is where text starts. Large text gets more room, for a fold's arrow.
func (p *painter) left() int {
	if p.terminal {
		return p.pixels(terminalMargin)
	}
	return max(p.pixels(leftMargin), p.pixels(markerLeft+markerWidth+4)+p.atlas.Cell.X)
}

// pageHeight leaves a margin under the newest text.
func (p *painter) pageHeight() int { return p.Image.Rect.Dy() - p.pixels(bottomMargin) }

func (p *painter) rowHeight() int {
	if p.setter != nil {
		return p.setter.LineHeight()
	}
	return p.atlas.Cell.Y
}

// grid returns a page's size roughly.
func (p *painter) grid() (cols, rows int) {
	if p.setter != nil {
		return p.setter.Columns(), max(p.pageHeight()/p.rowHeight(), 1)
	}
	return max((p.track().Min.X-p.left())/p.atlas.Cell.X, 1), max(p.Image.Rect.Dy()/p.atlas.Cell.Y, 1)
}

// pointAt returns the place under a pixel, or the nearest that is on view.
func (p *painter) pointAt(at image.Point) history.Point {
	y := min(max(at.Y, 0), p.Image.Rect.Dy()-1)
	if p.setter != nil {
		return history.Point{Row: y, Column: float64(at.X)}
	}
	return history.Point{Row: (y + p.shift) / p.atlas.Cell.Y, Column: float64(at.X-p.left()) / float64(p.atlas.Cell.X)}
}

func (p *painter) shiftOf(s scene) int { return int(s.Shift * float64(p.atlas.Cell.Y)) }

// staleRows yields the rows of a scene that differ from the picture.
func (p *painter) staleRows(s scene) iter.Seq2[int, history.Row] {
	rows, all := slices.Concat(s.Rows, s.Below), p.shift != p.shiftOf(s) || p.copiedRow != s.copiedRow
	refocused := p.focused != s.focused
	return func(yield func(int, history.Row) bool) {
		for i, old := range p.drawn {
			var row history.Row
			if i < len(rows) {
				row = rows[i]
			}
			if (all || refocused && row.Cursor != history.NoCursor || row.Look != old.Look || !slices.Equal(row.Cells, old.Cells)) && !yield(i, row) {
				return
			}
		}
	}
}

func (p *painter) shows(s scene) bool {
	for range p.staleRows(s) {
		return false
	}
	return slices.EqualFunc(p.drawnPage, s.page, pageRow.equal) && p.showsScrollbar(s)
}

func (p *painter) paint(s scene) {
	if p.setter != nil {
		p.paintPage(s.page)
	}
	stale := p.staleRows(s)
	p.shift, p.copiedRow, p.focused = p.shiftOf(s), s.copiedRow, s.focused
	for i, row := range stale {
		p.paintRow(i, row)
		p.drawn[i] = row
	}
	if !p.showsScrollbar(s) {
		p.paintScrollbar(s)
	}
}

func (p *painter) paintRow(index int, row history.Row) {
	cell, left := p.atlas.Cell, p.left()
	top := index*cell.Y - p.shift
	band := image.Rect(0, top, p.track().Min.X, top+cell.Y).Intersect(p.Image.Rect)
	across := func(from, to int) image.Rectangle { return image.Rect(from, top, to, top+cell.Y).Intersect(band) }
	paper := p.palette.background
	p.Fill(band, paper)
	if role := row.Annotation.Role; role == history.RolePrompt || role == history.RoleSteer || role == history.RoleImage {
		paper = p.palette.band
		p.Fill(across(p.pixels(markerLeft), band.Max.X), paper)
	} else if row.Code {
		paper = p.palette.code
		p.Fill(across(left-p.pixels(codeInset), band.Max.X), paper)
	}
	if marker, ok := p.palette.marker(row.Annotation.Role); ok {
		p.Fill(across(p.pixels(markerLeft), p.pixels(markerLeft+markerWidth)), marker)
	}

	// All backgrounds come first, since a glyph may lean into the next cell.
	x := left
	for _, c := range row.Cells {
		if _, bg := p.palette.colors(c, paper); bg != paper {
			p.Fill(across(x, x+c.Width*cell.X), bg)
		}
		x += c.Width * cell.X
	}
	if cols, _ := p.grid(); row.Fill != 0 && x < left+cols*cell.X {
		p.Fill(across(x, left+cols*cell.X), resolve(p.palette, row.Fill, paper))
	}
	if row.BreakSelected {
		p.Fill(across(x, x+cell.X/2), p.palette.selection)
	}
	x = left
	for _, c := range row.Cells {
		ink, _ := p.palette.colors(c, paper)
		p.paintCell(c, image.Pt(x, top), ink, band)
		x += c.Width * cell.X
	}
	if row.Cursor != history.NoCursor {
		p.paintCursor(row, top, band)
	}
	if row.Fold {
		p.paintArrow(image.Pt((p.pixels(markerLeft+markerWidth)+left)/2, top+cell.Y/2), row.Closed, band)
	}
	if row.CodeHeading {
		p.paintCopyButton(top, index == p.copiedRow, band)
	}
}

// paintArrow draws a triangle itself, since fonts disagree about their size.
func (p *painter) paintArrow(center image.Point, closed bool, clip image.Rectangle) {
	size := max(p.atlas.Cell.X/2, 2)
	for step := range size + 1 {
		along, reach := step-size/2, size-step
		stripe := image.Rect(-reach, along, reach+1, along+1)
		if closed {
			stripe = image.Rect(along, -reach, along+1, reach+1)
		}
		p.Fill(stripe.Add(center).Intersect(clip), paint.Blend(p.palette.background, p.palette.foreground, faintAlpha))
	}
}

// copyButtonCells is the room for the button's longer text, and a margin.
const copyButtonCells = len("Copied") + 1

func (p *painter) copyButtonLeft() int { return p.track().Min.X - copyButtonCells*p.atlas.Cell.X }

func (p *painter) paintCopyButton(top int, used bool, clip image.Rectangle) {
	text, x := "  Copy", p.copyButtonLeft()
	if used {
		text = "Copied"
	}
	p.Fill(image.Rect(x, top, clip.Max.X, clip.Max.Y).Intersect(clip), p.palette.code)
	for i := range len(text) {
		p.paintCell(history.Cell{Text: text[i : i+1], Width: 1}, image.Pt(x+i*p.atlas.Cell.X, top), p.palette.ansi[ansiBlue], clip)
	}
}

func (p *painter) paintCell(c history.Cell, origin image.Point, ink color.RGBA, clip image.Rectangle) {
	stroke := func(y int) {
		p.Fill(image.Rect(0, y, c.Width*p.atlas.Cell.X, y+p.atlas.Stroke).Add(origin).Intersect(clip), ink)
	}
	if c.Style.Underline {
		stroke(p.atlas.Baseline + 2*p.atlas.Stroke)
	}
	if c.Style.Strikethrough {
		stroke(p.atlas.Cell.Y / 2)
	}
	if c.Text == " " {
		return
	}
	p.Glyph(p.atlas.Glyph(c.Text, c.Width, atlas.Style{Bold: c.Style.Bold, Italic: c.Style.Italic}), origin, ink, clip)
}
