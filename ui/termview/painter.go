package termview

import (
	"image"
	"image/color"
	"image/draw"
	"iter"
	"math"
	"slices"

	"turnview/ptyhost/history"
	"turnview/ui/termview/internal/atlas"
)

// Lengths in Fyne's units.
const (
	leftMargin     = 18
	scrollbarWidth = 16
	thumbWidth     = 6
	minThumbHeight = 28
	markerWidth    = 3
)

// A painter keeps the picture of the viewport, and redraws the rows that have changed.
type painter struct {
	atlas   *atlas.Atlas
	palette *palette
	scale   float32
	image   *image.RGBA
	drawn   []history.Row
	thumb   image.Rectangle // empty when there is nothing to scroll
}

func newPainter(glyphs *atlas.Atlas, colors *palette, scale float32, size image.Point) *painter {
	p := &painter{atlas: glyphs, palette: colors, scale: scale, image: image.NewRGBA(image.Rectangle{Max: size})}
	p.fill(p.image.Rect, colors.background)
	_, rows := p.grid()
	p.drawn = make([]history.Row, rows)
	return p
}

func (p *painter) pixels(units float32) int { return int(math.Round(float64(units * p.scale))) }

func (p *painter) track() image.Rectangle {
	track := p.image.Rect
	track.Min.X = track.Max.X - p.pixels(scrollbarWidth)
	return track
}

func (p *painter) grid() (cols, rows int) {
	return max((p.track().Min.X-p.pixels(leftMargin))/p.atlas.Cell.X, 1), max(p.image.Rect.Dy()/p.atlas.Cell.Y, 1)
}

// edgeAt returns the row under a point, and the cell edge nearest to it.
func (p *painter) edgeAt(at image.Point) (row, column int) {
	cell := p.atlas.Cell
	return min(max(at.Y/cell.Y, 0), len(p.drawn)-1), (at.X - p.pixels(leftMargin) + cell.X/2) / cell.X
}

// staleRows yields the rows of frame that differ from the picture.
func (p *painter) staleRows(frame history.Frame) iter.Seq2[int, history.Row] {
	return func(yield func(int, history.Row) bool) {
		for i, old := range p.drawn {
			var row history.Row
			if i < len(frame.Rows) {
				row = frame.Rows[i]
			}
			same := row.BreakSelected == old.BreakSelected && row.Annotation == old.Annotation && slices.Equal(row.Cells, old.Cells)
			if !same && !yield(i, row) {
				return
			}
		}
	}
}

func (p *painter) shows(frame history.Frame) bool {
	for range p.staleRows(frame) {
		return false
	}
	return p.thumb == p.thumbFor(frame)
}

func (p *painter) paint(frame history.Frame) {
	for i, row := range p.staleRows(frame) {
		p.paintRow(i, row)
		p.drawn[i] = row
	}
	p.fill(p.thumb, p.palette.background)
	if p.thumb = p.thumbFor(frame); !p.thumb.Empty() {
		// Two overlapping bars leave the corners out.
		for _, corner := range []image.Point{{X: p.atlas.Stroke}, {Y: p.atlas.Stroke}} {
			p.fill(image.Rectangle{p.thumb.Min.Add(corner), p.thumb.Max.Sub(corner)}, p.palette.thumb)
		}
	}
}

func (p *painter) paintRow(index int, row history.Row) {
	cell, left := p.atlas.Cell, p.pixels(leftMargin)
	band := image.Rect(0, index*cell.Y, p.track().Min.X, (index+1)*cell.Y).Intersect(p.image.Rect)
	paper, marker := p.palette.background, p.palette.background
	switch row.Annotation.Role {
	case history.RolePrompt:
		paper, marker = p.palette.band, p.palette.ansi[ansiBlue]
	case history.RoleTool:
		marker = p.palette.rule
	}
	markerLeft := left/2 - p.pixels(markerWidth)
	p.fill(band, p.palette.background)
	p.fill(image.Rect(markerLeft, band.Min.Y, band.Max.X, band.Max.Y), paper)
	p.fill(image.Rect(markerLeft, band.Min.Y, left/2, band.Max.Y), marker)

	// All backgrounds come first, since a glyph may lean into the next cell.
	x := left
	for _, c := range row.Cells {
		if _, bg := p.palette.colors(c, paper); bg != paper {
			p.fill(image.Rect(x, band.Min.Y, x+c.Width*cell.X, band.Max.Y).Intersect(band), bg)
		}
		x += c.Width * cell.X
	}
	if row.BreakSelected {
		p.fill(image.Rect(x, band.Min.Y, x+cell.X/2, band.Max.Y).Intersect(band), p.palette.selection)
	}
	x = left
	for _, c := range row.Cells {
		ink, _ := p.palette.colors(c, paper)
		p.paintCell(c, image.Pt(x, band.Min.Y), ink, band)
		x += c.Width * cell.X
	}
}

func (p *painter) paintCell(c history.Cell, origin image.Point, ink color.RGBA, clip image.Rectangle) {
	stroke := func(y int) {
		p.fill(image.Rect(0, y, c.Width*p.atlas.Cell.X, y+p.atlas.Stroke).Add(origin).Intersect(clip), ink)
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
	glyph := p.atlas.Glyph(c.Text, c.Width, atlas.Style{Bold: c.Style.Bold, Italic: c.Style.Italic})
	if glyph.Color != nil {
		area := glyph.Color.Rect.Add(origin).Intersect(clip)
		draw.Draw(p.image, area, glyph.Color, area.Min.Sub(origin), draw.Over)
		return
	}
	area := glyph.Mask.Rect.Add(origin).Intersect(clip)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		coverage := glyph.Mask.Pix[glyph.Mask.PixOffset(area.Min.X-origin.X, y-origin.Y):][:area.Dx()]
		pixels := p.image.Pix[p.image.PixOffset(area.Min.X, y):]
		for i, alpha := range coverage {
			if alpha != 0 {
				pixel := pixels[4*i : 4*i+3]
				pixel[0], pixel[1], pixel[2] = mix(pixel[0], ink.R, alpha), mix(pixel[1], ink.G, alpha), mix(pixel[2], ink.B, alpha)
			}
		}
	}
}

func (p *painter) thumbFor(frame history.Frame) image.Rectangle {
	if frame.Share >= 1 {
		return image.Rectangle{}
	}
	track, width := p.track(), p.pixels(thumbWidth)
	height := min(max(int(frame.Share*float64(track.Dy())), p.pixels(minThumbHeight)), track.Dy())
	corner := image.Pt(track.Min.X+(track.Dx()-width)/2, int(frame.Position*float64(track.Dy()-height)))
	return image.Rect(0, 0, width, height).Add(corner)
}

func (p *painter) fill(area image.Rectangle, c color.RGBA) {
	draw.Draw(p.image, area, &image.Uniform{c}, image.Point{}, draw.Src)
}
