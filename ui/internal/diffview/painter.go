package diffview

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"golang.org/x/image/draw"

	"turnview/ptyhost/protocol"
	"turnview/ui/internal/paint"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

type palette struct {
	paint.Inks
	paper, ink, quiet, rule, panel, accent, added, removed color.RGBA
}

func paletteOf(w fyne.Widget) palette {
	named := func(name fyne.ThemeColorName) color.RGBA {
		return color.RGBAModel.Convert(theme.ColorForWidget(name, w)).(color.RGBA)
	}
	paper := named(theme.ColorNameBackground)
	return palette{
		Inks: paint.InksOn(paper), paper: paper, ink: named(theme.ColorNameForeground), quiet: named(widgets.ColorQuietText), rule: named(theme.ColorNameSeparator),
		panel: named(widgets.ColorPanel), accent: named(theme.ColorNamePrimary), added: named(theme.ColorNameSuccess), removed: named(theme.ColorNameError),
	}
}

// tint returns what lies under a line with a mark, and under its words that have changed.
func (p palette) tint(mark byte) (row, word color.RGBA) {
	colour, isChanged := map[byte]color.RGBA{'+': {0x2E, 0xB8, 0x5C, 0xFF}, '-': {0xF0, 0x48, 0x48, 0xFF}}[mark]
	if !isChanged {
		return p.paper, p.paper
	}
	return paint.Blend(p.paper, colour, 28), paint.Blend(p.paper, colour, 72)
}

// A button is a part of the picture that a click acts on.
type button struct {
	area image.Rectangle
	row  place
	run  func()
}

// A painter draws one frame of a View.
type painter struct {
	paint.Picture
	*layout
	palette
	view    *View
	buttons []button
}

func (p *painter) paint() {
	v := p.view
	p.Fill(p.Image.Rect, p.paper)
	rows := v.shownRows()
	for _, r := range rows {
		p.paintRow(r)
	}
	if len(rows) == 0 {
		return
	}
	p.paintHunkButton(rows)
	// The heading of the first file stays on view until the next pushes it out.
	if heading := (shown{place{file: v.top.file}, 0, p.pixels(headerHeight)}); v.top.row > 0 || v.shift > 0 {
		if i := slices.IndexFunc(rows, func(r shown) bool { return r.file > v.top.file }); i >= 0 && rows[i].top < heading.bottom {
			heading.top, heading.bottom = rows[i].top-heading.bottom, rows[i].top
		}
		p.paintRow(heading)
	}
	if top, height := v.thumb(rows); height > 0 {
		thumb := image.Rect(p.width()+p.pixels(3), top, p.size.X-p.pixels(3), top+height)
		p.FillRounded(thumb, p.pixels(3), p.Thumb, p.Image.Rect)
	}
}

func (p *painter) paintRow(at shown) {
	v := p.view
	f, r := v.files[at.file], v.rowAt(at.place)
	area := image.Rect(0, at.top, p.width(), at.bottom)
	switch r.kind {
	case headerRow:
		p.paintHeader(f, at, area)
	case lineRow:
		p.paintLines(f, r, at, area)
	case gapRow:
		left := p.columnsOf(f, v.bothSides)[oldSide].text
		p.write(p.words(words.Plural(r.right.hidden, "unchanged line"), p.small, false), left, area, p.inkOfButton(area))
		p.buttons = append(p.buttons, button{area, at.place, v.Activate})
	case noteRow:
		p.write(p.words(r.text, p.small, false), p.pixels(28), area, p.quiet)
	case imageRow:
		p.paintImages(f.details, area)
	case commentRow:
		p.paintComment(f, r, at, area)
	}
	if v.focused && at.place == v.cursor.rowStart() {
		left := 0
		if r.kind == lineRow && v.bothSides {
			left = p.columnsOf(f, true)[v.side].left
		}
		p.Fill(image.Rect(left, at.top, left+p.pixels(3), at.bottom), p.accent)
	}
}

func (p *painter) inkOfButton(area image.Rectangle) color.RGBA {
	if p.view.pointer.isOver && p.view.pointer.at.In(area) {
		return p.accent
	}
	return p.quiet
}

// write sets a phrase in the middle of an area's height, and returns its right end.
func (p *painter) write(text phrase, left int, area image.Rectangle, ink color.RGBA) int {
	a := text.span.Atlas
	baseline := area.Min.Y + (area.Dy()-a.Cell.Y)/2 + a.Baseline
	clip := area.Intersect(p.Image.Rect)
	for i := range text.Clusters {
		c := &text.Clusters[i]
		p.Cluster(c, text.span, float32(left)+c.X+c.Inset, baseline, ink, clip)
	}
	return left + int(math.Ceil(float64(text.Width)))
}

func (p *painter) paintHeader(f *File, at shown, area image.Rectangle) {
	v, whole := p.view, image.Rect(0, area.Min.Y, p.size.X, area.Max.Y)
	p.Fill(whole, p.rule)
	whole.Max.Y -= p.code.Stroke
	if at.file > 0 && !v.files[at.file-1].folded && at.top > 0 {
		whole.Min.Y += p.code.Stroke
	}
	p.Fill(whole, p.panel)
	p.buttons = append(p.buttons, button{area, at.place, v.Activate})
	arrow := [][2]float64{{-4, -2}, {0, 2}, {4, -2}}
	if f.folded {
		arrow = [][2]float64{{-2, -4}, {2, 0}, {-2, 4}}
	}
	p.Stroke(image.Rect(p.pixels(6), area.Min.Y, p.pixels(24), area.Max.Y), float64(p.unit), p.ink, p.Image.Rect, arrow...)

	reviewed, revert := p.words("Reviewed", p.prose, false), p.words("Revert", p.prose, false)
	tick := image.Rect(area.Max.X-int(reviewed.Width)-p.pixels(26), area.Min.Y, area.Max.X, area.Max.Y)
	p.paintTick(f.Marked, tick)
	p.write(reviewed, tick.Min.X+p.pixels(23), tick, p.ink)
	back := image.Rect(tick.Min.X-int(revert.Width)-p.pixels(14), area.Min.Y, tick.Min.X, area.Max.Y)
	p.write(revert, back.Min.X+p.pixels(7), back, p.inkOfButton(back))
	p.buttons = append(p.buttons, button{tick, at.place, v.toggleMark}, button{back, at.place, v.Revert})
	area.Max.X = back.Min.X
	p.paintName(f, area)
}

// paintName leaves out as much of the path's start as keeps the counts on view.
func (p *painter) paintName(f *File, area image.Rectangle) {
	type part struct {
		text string
		ink  color.RGBA
	}
	var counts []part
	if f.Added > 0 {
		counts = append(counts, part{fmt.Sprint("+", f.Added), p.added})
	}
	if f.Removed > 0 {
		counts = append(counts, part{fmt.Sprint("−", f.Removed), p.removed})
	}
	if len(f.comments) > 0 && f.folded {
		counts = append(counts, part{words.Plural(len(f.comments), "comment"), p.accent})
	}
	x, gap := p.pixels(28), p.pixels(8)
	room := area.Max.X - x
	for _, count := range counts {
		room -= int(p.words(count.text, p.small, false).Width) + gap
	}
	name := []rune(f.Path)
	if fits := max(room/p.code.Cell.X, 6); len(name) > fits {
		name = append([]rune("…"), name[len(name)-fits+1:]...)
	}
	x = p.write(p.words(string(name), p.code, true), x, area, p.ink)
	for _, count := range append(counts, part{f.remarks(), p.quiet}) {
		x = p.write(p.words(count.text, p.small, false), x+gap, area, count.ink)
	}
}

func (p *painter) paintTick(ticked bool, area image.Rectangle) {
	side := p.pixels(13)
	box := image.Rect(0, 0, side, side).Add(image.Pt(area.Min.X+p.pixels(4), area.Min.Y+(area.Dy()-side)/2))
	if ticked {
		p.FillRounded(box, p.pixels(3), p.accent, p.Image.Rect)
		p.Stroke(box, float64(p.unit), p.paper, p.Image.Rect, [2]float64{-3, 0}, [2]float64{-1, 2.5}, [2]float64{3.2, -2.5})
		return
	}
	p.FillRounded(box, p.pixels(3), p.inkOfButton(area), p.Image.Rect)
	p.FillRounded(box.Inset(p.code.Stroke), p.pixels(2), p.paper, p.Image.Rect)
}

func (p *painter) paintLines(f *File, r row, at shown, area image.Rectangle) {
	v := p.view
	columns := p.columnsOf(f, v.bothSides)
	for side, l := range []*line{r.left, r.right} {
		c := columns[side]
		cell := image.Rect(c.left, area.Min.Y, c.right, area.Max.Y)
		switch {
		case side == oldSide && !v.bothSides:
		case l == nil:
			p.Fill(cell, p.panel)
		default:
			var selected stretch
			if side == v.side || !v.bothSides {
				selected = v.selectedIn(at.place)
			}
			tint, _ := p.tint(l.mark)
			p.Fill(cell, tint)
			p.paintGutter(l, side, c, cell)
			p.paintText(f, l, c, cell, selected)
		}
	}
	if v.bothSides {
		p.Fill(image.Rect(columns[newSide].left-p.code.Stroke, area.Min.Y, columns[newSide].left, area.Max.Y), p.rule)
	}
}

func (p *painter) paintGutter(l *line, side int, c column, cell image.Rectangle) {
	first := image.Rect(cell.Min.X, cell.Min.Y, c.text, cell.Min.Y+p.code.Cell.Y)
	numbers := []int{l.old, l.new}
	switch l.mark {
	case '+':
		numbers[oldSide] = 0
		p.write(p.words("+", p.code, true), c.mark, first, p.added)
	case '-':
		numbers[newSide] = 0
		p.write(p.words("−", p.code, true), c.mark, first, p.removed)
	}
	if len(c.numbers) == 1 {
		numbers = numbers[side:]
	}
	for i, right := range c.numbers {
		if text := strconv.Itoa(numbers[i]); numbers[i] > 0 {
			p.write(p.words(text, p.code, true), right-len(text)*p.code.Cell.X, first, p.inkOfButton(first))
		}
	}
}

// inkAt returns the ink of the span that has a byte of a line.
func (p *painter) inkAt(spans []protocol.Span, offset int) color.RGBA {
	for _, span := range spans {
		if offset -= len(span.Text); offset >= 0 {
			continue
		}
		if index, isSet := span.Style.Foreground.Palette(); isSet && index < 16 {
			return p.Basic[index]
		}
		if span.Style.Faint {
			return p.quiet
		}
		break
	}
	return p.ink
}

func (p *painter) paintText(f *File, l *line, c column, cell image.Rectangle, selected stretch) {
	set, spans := p.setLine(l, c), f.details.coloursOf(l)
	matches, current := p.view.find.in(f, l)
	_, wordTint := p.tint(l.mark)
	clip, height := cell.Intersect(p.Image.Rect), p.code.Cell.Y
	anyHas := func(stretches []stretch, offset int) bool {
		return slices.ContainsFunc(stretches, func(s stretch) bool { return s.has(offset) })
	}
	var band image.Rectangle
	for n, part := range set.parts {
		band = image.Rect(c.text, cell.Min.Y+n*height, c.right, cell.Min.Y+(n+1)*height)
		if !band.Overlaps(clip) {
			continue
		}
		if n > 0 {
			mark := image.Rect(c.mark, band.Min.Y, c.mark+p.code.Cell.X, band.Max.Y)
			p.Stroke(mark, float64(p.unit), p.Thumb, clip, [2]float64{-2, -3}, [2]float64{-2, 2}, [2]float64{2.5, 2}, [2]float64{0.5, 0})
		}
		inks := make([]color.RGBA, len(part.Clusters))
		for i, cluster := range part.Clusters {
			under := image.Rect(c.text+int(cluster.X+0.5), band.Min.Y, c.text+int(cluster.X+cluster.Width+0.5), band.Max.Y).Intersect(clip)
			inks[i] = p.ink
			switch at := cluster.From; {
			case selected.has(at):
				p.Fill(under, p.Selection)
			case current.has(at):
				p.Fill(under, p.Current)
				inks[i] = paint.OnCurrent
			case anyHas(matches, at):
				p.Fill(under, p.Match)
			case anyHas(set.changed, at):
				p.Fill(under, wordTint)
			default:
				inks[i] = p.inkAt(spans, at)
			}
		}
		for i := range part.Clusters {
			cluster := &part.Clusters[i]
			p.Cluster(cluster, set.span, float32(c.text)+cluster.X+cluster.Inset, band.Min.Y+p.code.Baseline, inks[i], clip)
		}
	}
	end := c.text + int(set.parts[len(set.parts)-1].Width+0.5)
	if selected.has(len(l.bare())) {
		p.Fill(image.Rect(end, band.Min.Y, end+p.code.Cell.X/2, band.Max.Y).Intersect(clip), p.Selection)
	}
	if remark := afterword(f, l); remark != "" {
		if p.linesHigh(f, l, c) > len(set.parts) {
			band, end = band.Add(image.Pt(0, height)), c.text-p.pixels(margin)
		}
		p.write(p.words(remark, p.small, false), end+p.pixels(margin), band, p.quiet)
	}
}

// paintHunkButton offers to revert the hunk under the pointer, at the first of its rows that is clear of the heading.
func (p *painter) paintHunkButton(rows []shown) {
	v := p.view
	over, ok := v.rowUnder(v.pointer.at.Y)
	if next, more := v.step(over.place, 1); ok && more && v.rowAt(over.place).kind == gapRow {
		over.place = next // the pointer is on its way to the button
	}
	hunk := v.hunkAt(over.place)
	if !ok || !v.pointer.isOver || v.pointer.gesture != noGesture || hunk == 0 {
		return
	}
	i := slices.IndexFunc(rows, func(r shown) bool {
		return r.file == over.file && v.hunkAt(r.place) == hunk && r.top >= p.pixels(headerHeight)
	})
	if i < 0 {
		return
	}
	label := p.words("Revert this hunk", p.small, false)
	top := rows[i].top
	if i > 0 && v.rowAt(rows[i-1].place).kind == gapRow && rows[i-1].top >= p.pixels(headerHeight) {
		top = rows[i-1].top + p.pixels(1) // there it covers no code
	}
	area := image.Rect(p.width()-int(label.Width)-p.pixels(16), top, p.width(), top+p.pixels(21))
	p.FillRounded(area, p.pixels(5), p.rule, p.Image.Rect)
	p.FillRounded(area.Inset(p.code.Stroke), p.pixels(4), p.paper, p.Image.Rect)
	p.write(label, area.Min.X+p.pixels(8), area, p.inkOfButton(area))
	p.buttons = append(p.buttons, button{area, rows[i].place, v.Revert})
}

func (p *painter) paintImages(d *Details, area image.Rectangle) {
	area = area.Inset(p.pixels(margin))
	x := p.pixels(28)
	room := image.Pt((area.Max.X-x)/2-p.pixels(margin), area.Dy())
	for side, picture := range d.images {
		if picture == nil {
			continue
		}
		size := picture.Bounds().Size()
		factor := min(float32(room.X)/float32(size.X), float32(room.Y)/float32(size.Y), p.unit)
		place := image.Rect(0, 0, max(int(float32(size.X)*factor), 1), max(int(float32(size.Y)*factor), 1)).Add(image.Pt(x, area.Min.Y))
		p.Fill(place.Inset(-2*p.code.Stroke), []color.RGBA{p.removed, p.added}[side])
		p.Fill(place, p.panel)
		draw.ApproxBiLinear.Scale(p.Image, place, picture, picture.Bounds(), draw.Over, nil)
		x = place.Max.X + 2*p.pixels(margin)
	}
}

func (p *painter) paintComment(f *File, r row, at shown, area image.Rectangle) {
	left, right := p.commentBox(f, p.view.bothSides)
	box := image.Rect(left, area.Min.Y+p.pixels(5), right, area.Max.Y-p.pixels(5))
	p.FillRounded(box, p.pixels(7), p.accent, p.Image.Rect)
	p.FillRounded(box.Inset(p.code.Stroke), p.pixels(6), p.paper, p.Image.Rect)
	band := image.Rect(left+p.pixels(commentInset), 0, right-p.pixels(commentInset), p.pixels(proseHeight)).Add(image.Pt(0, box.Min.Y+p.pixels(6)))
	for _, text := range p.commentLines(f, r, p.view.bothSides) {
		p.write(text, band.Min.X, band, p.ink)
		band = band.Add(image.Pt(0, band.Dy()))
	}
	facts := []string{r.comment.Place(), "goes with your next prompt"}
	if r.comment.Outdated {
		facts[0] += ", changed since"
	}
	p.write(p.words(strings.Join(facts, " · "), p.small, false), band.Min.X, band, p.quiet)
	p.buttons = append(p.buttons, button{box, at.place, p.view.Activate})
}
