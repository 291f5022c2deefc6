package termview

import (
	"image"

	"turnview/ptyhost/history"
)

// paintCursor draws an outline while the keys go elsewhere.
func (p *painter) paintCursor(row history.Row, top int, clip image.Rectangle) {
	under, column := history.Cell{Text: " ", Width: 1}, 0
	for _, c := range row.Cells {
		if column+c.Width > row.CursorColumn {
			under = c
			break
		}
		column += c.Width
	}
	if under.Width == 1 {
		column = row.CursorColumn
	}
	ink, paper := p.palette.colors(history.Cell{Style: under.Style}, p.palette.background)
	if ink == paper {
		ink = p.palette.foreground
	}
	origin, stroke := image.Point{X: p.left() + column*p.atlas.Cell.X, Y: top}, p.atlas.Stroke
	box := image.Rectangle{Min: origin, Max: origin.Add(image.Point{X: under.Width * p.atlas.Cell.X, Y: p.atlas.Cell.Y})}
	switch {
	case !p.focused:
		for _, edge := range []image.Point{{X: box.Dx() - stroke}, {X: stroke - box.Dx()}, {Y: box.Dy() - stroke}, {Y: stroke - box.Dy()}} {
			p.Fill(box.Add(edge).Intersect(box).Intersect(clip), ink)
		}
	case row.Cursor == history.BlockCursor:
		p.Fill(box.Intersect(clip), ink)
		p.paintCell(under, origin, paper, clip)
	case row.Cursor == history.BarCursor:
		p.Fill(box.Add(image.Point{X: 2*stroke - box.Dx()}).Intersect(box).Intersect(clip), ink)
	default:
		p.Fill(box.Add(image.Point{Y: box.Dy() - 2*stroke}).Intersect(box).Intersect(clip), ink)
	}
}
