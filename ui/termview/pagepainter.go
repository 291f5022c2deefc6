package termview

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"

	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
	"turnview/ui/internal/paint"
	"turnview/ui/internal/typeset"
	"turnview/ui/termview/internal/page"
)

// A pageRow is a row of a page, with all else that its picture depends on.
type pageRow struct {
	history.PageRow
	// copied is set while its copy button says so.
	copied    bool
	thumbnail image.Image
	buttons   []Button
}

func (r pageRow) set() *page.Row { return r.Set.(*page.Row) }

func (r pageRow) equal(o pageRow) bool {
	return r.Set == o.Set && r.Top == o.Top && r.EndSelected == o.EndSelected && r.copied == o.copied && r.thumbnail == o.thumbnail &&
		slices.Equal(r.buttons, o.buttons) && slices.Equal(r.Marks, o.Marks)
}

func (r pageRow) bottom() int { return r.Top + r.Set.Height() }

// paintPage redraws the rows that have changed.
func (p *painter) paintPage(rows []pageRow) {
	whole := image.Rect(0, 0, p.track().Min.X, p.Image.Rect.Max.Y)
	bottom := 0
	for i, row := range rows {
		bottom = row.bottom()
		if i >= len(p.drawnPage) || !row.equal(p.drawnPage[i]) {
			p.paintPageRow(row, image.Rect(0, row.Top, whole.Max.X, bottom).Intersect(whole))
		}
	}
	if n := len(p.drawnPage); n > 0 && p.drawnPage[n-1].bottom() > bottom {
		p.Fill(image.Rect(0, bottom, whole.Max.X, p.drawnPage[n-1].bottom()).Intersect(whole), p.palette.background)
	}
	p.drawnPage = rows
}

func (p *painter) paintPageRow(row pageRow, clip image.Rectangle) {
	if clip.Empty() {
		return
	}
	set := row.set()
	p.Fill(clip, p.palette.background)
	for _, shape := range set.Shapes {
		shape.Area = shape.Area.Add(image.Pt(0, row.Top))
		p.paintShape(shape, row, clip)
	}
	paper := p.palette.tone(set.Paper)
	for _, line := range set.Lines {
		p.paintLine(line, row.Top, row.Marks, paper, clip)
	}
	// A closed group's heading shows whether its Blocks are selected.
	var labelMarks []history.MarkedText
	if _, _, next := set.Extent(); row.EndSelected && next == 0 {
		labelMarks = []history.MarkedText{{To: math.MaxInt, Mark: history.Selected}}
	}
	for _, line := range set.Labels {
		p.paintLine(line, row.Top, labelMarks, paper, clip)
	}
	if n := len(set.Lines); row.EndSelected && n > 0 && len(set.Labels) == 0 {
		last := set.Lines[n-1]
		x, width := int(last.Left+last.Width+0.5), p.setter.Pixels(4)
		if last.RightToLeft {
			x = int(last.Left+0.5) - width
		}
		p.Fill(image.Rect(x, last.Top, x+width, last.Top+last.Height).Add(image.Pt(0, row.Top)).Intersect(clip), p.palette.selection)
	}
}

func markOf(c *typeset.Cluster, marks []history.MarkedText) (mark history.Mark) {
	for _, m := range marks {
		if m.From < c.To && c.From < m.To {
			mark = m.Mark
		}
	}
	return mark
}

// paintLine paints all backgrounds first, since a glyph may lean into the next.
func (p *painter) paintLine(line page.Line, rowTop int, marks []history.MarkedText, paper color.RGBA, clip image.Rectangle) {
	top, baseline := rowTop+line.Top, rowTop+line.Baseline
	if top >= clip.Max.Y || top+line.Height <= clip.Min.Y {
		return
	}
	across := func(c *typeset.Cluster) image.Rectangle {
		return image.Rect(int(line.Left+c.X+0.5), top, int(line.Left+c.X+c.Width+0.5), top+line.Height)
	}
	var tint image.Rectangle
	for i := range line.Clusters {
		c := &line.Clusters[i]
		if !line.Looks[c.Span].Tinted {
			continue
		}
		tint = tint.Union(across(c))
		if i+1 == len(line.Clusters) || line.Clusters[i+1].Span != c.Span {
			tint.Min.Y += p.setter.Pixels(2)
			tint.Max.Y -= p.setter.Pixels(2)
			p.FillRounded(tint, p.setter.Pixels(4), p.palette.tint, clip)
			tint = image.Rectangle{}
		}
	}
	inks := make([]color.RGBA, len(line.Clusters))
	for i := range line.Clusters {
		c := &line.Clusters[i]
		var bg color.RGBA
		inks[i], bg = p.palette.colors(history.Cell{Text: c.Cells, Style: line.Looks[c.Span].Style, Mark: markOf(c, marks)}, paper)
		if bg != paper {
			p.Fill(across(c).Intersect(clip), bg)
		}
	}
	for i := range line.Clusters {
		c := &line.Clusters[i]
		span, style := line.Spans[c.Span], line.Looks[c.Span].Style
		stroke := func(y int) {
			area := across(c)
			area.Min.Y, area.Max.Y = y, y+span.Atlas.Stroke
			p.Fill(area.Intersect(clip), inks[i])
		}
		if style.Underline {
			stroke(baseline + 2*span.Atlas.Stroke)
		}
		if style.Strikethrough {
			stroke(baseline - span.Atlas.Cell.Y/4)
		}
		p.Cluster(c, span, line.Left+c.X+c.Inset, baseline, inks[i], clip)
	}
}

const cornerRadius = 7

func (p *painter) paintShape(shape page.Shape, row pageRow, clip image.Rectangle) {
	area, quiet := shape.Area, paint.Blend(p.palette.background, p.palette.foreground, faintAlpha)
	unit := float64(p.setter.Pixels(100)) / 100
	switch shape.Kind {
	case page.Box, page.Border:
		p.paintBox(shape, clip)
	case page.ClosedArrow:
		p.Stroke(area, unit, quiet, clip, [2]float64{-2, -4}, [2]float64{2, 0}, [2]float64{-2, 4})
	case page.OpenArrow:
		p.Stroke(area, unit, quiet, clip, [2]float64{-4, -2}, [2]float64{0, 2}, [2]float64{4, -2})
	case page.WrapMark:
		p.Stroke(area, unit, p.palette.thumb, clip, [2]float64{2, -3}, [2]float64{2, 2}, [2]float64{-2.5, 2}, [2]float64{-0.5, 0})
	case page.CopyButton:
		words := protocol.Span{Text: "Copy", Style: protocol.Style{Faint: true}}
		if row.copied {
			words.Text = "Copied"
		}
		p.paintLine(p.setter.Words(words, area), 0, nil, p.palette.code, clip)
	case page.PromptButtons:
		for _, line := range p.setButtons(row.buttons, area) {
			p.paintLine(line, 0, nil, p.palette.background, clip)
		}
	case page.Thumbnail:
		if row.thumbnail == nil {
			p.FillRounded(area, p.setter.Pixels(cornerRadius), p.palette.code, clip)
			return
		}
		picture := row.thumbnail.Bounds().Sub(row.thumbnail.Bounds().Min)
		picture = picture.Add(image.Pt(area.Min.X, area.Max.Y-picture.Dy()))
		p.Fill(picture.Inset(-1).Intersect(clip), p.palette.rule)
		shown := picture.Intersect(clip)
		draw.Draw(p.Image, shown, row.thumbnail, row.thumbnail.Bounds().Min.Add(shown.Min.Sub(picture.Min)), draw.Over)
	}
}

// paintBox draws the part of a box that one row has. A side that goes on in another row is moved out of sight.
func (p *painter) paintBox(shape page.Shape, clip image.Rectangle) {
	area, radius := shape.Area, p.setter.Pixels(cornerRadius)
	clip = clip.Intersect(area)
	if !shape.Opens {
		area.Min.Y -= 2 * radius
	}
	if !shape.Closes {
		area.Max.Y += 2 * radius
	}
	p.FillRounded(area, radius, p.palette.tone(shape.Tone), clip)
	if stroke := p.atlas.Stroke; shape.Kind == page.Border {
		p.FillRounded(area.Inset(stroke), radius-stroke, p.palette.background, clip)
	}
}

// shapeAt returns the topmost shape of the page under a pixel, or nil.
func (p *painter) shapeAt(at image.Point) *page.Shape {
	for _, row := range p.drawnPage {
		if at.Y >= row.Top && at.Y < row.bottom() {
			return row.set().ShapeAt(at.Sub(image.Pt(0, row.Top)))
		}
	}
	return nil
}
