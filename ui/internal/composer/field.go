package composer

import (
	"image"
	"image/color"
	"math"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/ui/internal/atlas"
	"turnview/ui/internal/draft"
	"turnview/ui/internal/paint"
	"turnview/ui/internal/typeset"
	"turnview/ui/internal/widgets"
)

// Lengths are in units, and grow with the history's text.
const (
	textSize, chipTextSize = 14, 13
	lineHeight             = 22
	sideMargin, topMargin  = 13, 10
	bottomMargin           = 4
	maxRows                = 10
)

// A Field is the widget in which a prompt is written. Its Editor gives it its keys' meanings.
type Field struct {
	widget.BaseWidget
	editor *Editor
	buffer

	// composition is what an input method shows at the caret, with its own caret so many bytes in.
	composition      string
	compositionCaret int
	placeholder      string
	focused, shifted bool
	pointer          pointer
	// column is where Up and Down aim for, in pixels, while they follow each other. It is negative otherwise.
	column float32

	look   look
	setter *setter
	// top is the start of the first row on view, and rows are those on view.
	top     int
	rows    []row
	picture paint.Picture
}

// A look is all that the rows depend on, beside the text.
type look struct {
	scale, zoom, width float32
	monospace          bool
	maxRows            int
}

func newField(e *Editor) *Field {
	f := &Field{editor: e, column: -1}
	f.ExtendBaseWidget(f)
	f.setLook(look{scale: 1, zoom: 1, width: widgets.PageWidth, maxRows: maxRows})
	return f
}

// Text returns the prompt as it would be sent.
func (f *Field) Text() string { return f.doc.Text() }

func (f *Field) setLook(next look) {
	old := f.look
	if next == old {
		return
	}
	f.look = next
	s := &setter{monospace: next.monospace, unit: next.scale * next.zoom}
	if f.setter != nil && f.setter.unit == s.unit {
		s.font, s.chipFont = f.setter.font, f.setter.chipFont
	} else {
		s.font, s.chipFont = atlas.New(paint.Fonts(), textSize*s.unit), atlas.New(paint.Fonts(), chipTextSize*s.unit)
	}
	s.width = max(next.width*next.scale-2*sideMargin*s.unit, 4*textSize*s.unit)
	f.setter = s
	f.revealCaret()
}

// shown returns the document with the composition in it, and the caret in that.
func (f *Field) shown() (doc draft.Document, caret int) {
	if f.composition == "" {
		return f.doc, f.caret
	}
	return f.doc.Replace(f.caret, f.caret, draft.Typing(f.composition)), f.caret + f.compositionCaret
}

func (f *Field) revealCaret() {
	doc, caret := f.shown()
	f.scrollTo(min(max(f.top, f.setter.rowsAbove(doc, caret, f.look.maxRows-1)), caret))
}

// scrollTo leaves no room under the text while there is more above.
func (f *Field) scrollTo(top int) {
	doc, _ := f.shown()
	f.rows = f.setter.rowsFrom(doc, top, f.look.maxRows)
	if missing := f.look.maxRows - len(f.rows); missing > 0 && f.rows[0].start() > 0 {
		f.rows = f.setter.rowsFrom(doc, f.setter.rowsAbove(doc, top, missing), f.look.maxRows)
	}
	f.top = f.rows[0].start()
}

func (f *Field) pixels(units float32) int { return int(math.Round(float64(units * f.setter.unit))) }

func (f *Field) rowTop(index int) int { return f.pixels(topMargin) + index*f.pixels(lineHeight) }

// caretArea is empty while the caret is scrolled out of sight.
func (f *Field) caretArea() image.Rectangle {
	_, caret := f.shown()
	for i, r := range f.rows {
		if caret >= r.start() && (caret < r.after || r.after < 0) {
			x := f.pixels(sideMargin) + int(r.xOf(caret))
			// Spaces at the end of a row hang in the margin, and so does the caret after them.
			if caret > r.base+r.End && !r.RightToLeft {
				x += f.pixels(4)
			}
			return image.Rect(x, f.rowTop(i)+f.pixels(2), x+max(f.pixels(1.4), 1), f.rowTop(i+1)-f.pixels(2))
		}
	}
	return image.Rectangle{}
}

// Caret implements [ime.Target].
func (f *Field) Caret() (top fyne.Position, height float32) {
	at := f.caretArea().Min
	return fyne.NewPos(float32(at.X)/f.look.scale, float32(at.Y)/f.look.scale), lineHeight * f.look.zoom
}

// Compose implements [ime.Target].
func (f *Field) Compose(text string, caret int) {
	if text != "" && f.hasSelection() {
		f.insert(draft.Document{}, single)
	}
	f.composition, f.compositionCaret = text, caret
	f.editor.edited()
}

// CreateRenderer implements [fyne.Widget].
func (f *Field) CreateRenderer() fyne.WidgetRenderer {
	raster := canvas.NewRaster(f.draw)
	raster.ScaleMode = canvas.ImageScalePixels
	return fieldRenderer{widget.NewSimpleRenderer(raster), f}
}

type fieldRenderer struct {
	fyne.WidgetRenderer
	field *Field
}

func (r fieldRenderer) MinSize() fyne.Size { return r.field.sizeOf(len(r.field.rows)) }

// LargestSize is the least that shows as many rows as the Field ever grows to.
func (f *Field) LargestSize() fyne.Size { return f.sizeOf(f.look.maxRows) }

func (f *Field) sizeOf(rows int) fyne.Size {
	const leastWidth = 100
	height := float32(f.rowTop(rows)+f.pixels(bottomMargin)) / f.look.scale
	return fyne.NewSize(leastWidth, float32(math.Ceil(float64(height))))
}

func (r fieldRenderer) Layout(size fyne.Size) {
	r.WidgetRenderer.Layout(size)
	next := r.field.look
	next.width = size.Width
	r.field.takeLook(next)
}

// takeLook is setLook in the midst of a layout, after which the pane may need another.
func (f *Field) takeLook(next look) {
	if next != f.look && next.width > 0 {
		f.setLook(next)
		f.editor.services.Tasks.DrawSoon()
	}
}

func (f *Field) color(name fyne.ThemeColorName, under color.RGBA) color.RGBA {
	c := color.NRGBAModel.Convert(theme.ColorForWidget(name, f)).(color.NRGBA)
	return paint.Blend(under, color.RGBA{c.R, c.G, c.B, 0xFF}, c.A)
}

func (f *Field) draw(width, height int) image.Image {
	next := f.look
	next.scale = paint.ScaleOf(width, f.Size().Width)
	f.takeLook(next)
	if whole := image.Rect(0, 0, max(width, 1), max(height, 1)); f.picture.Image == nil || f.picture.Image.Rect != whole {
		f.picture.Image = image.NewRGBA(whole)
	}
	paper := f.color(widgets.ColorPanel, color.RGBA{})
	f.picture.Fill(f.picture.Image.Rect, paper)
	doc, _ := f.shown()
	for i, r := range f.rows {
		f.paintRow(doc, r, f.rowTop(i), paper)
	}
	if doc.Typed == "" {
		hint := typeset.Shape(f.placeholder, 0, len(f.placeholder), f.setter.spans(f.placeholder, f.setter.font), false).Cut(f.setter.width)
		f.paintLine(hint, f.setter.font, float32(f.pixels(sideMargin)), f.rowTop(0), f.color(theme.ColorNamePlaceHolder, paper))
	}
	if f.focused {
		f.picture.Fill(f.caretArea(), f.color(theme.ColorNamePrimary, paper))
	}
	f.paintScrollbar(len(doc.Typed), f.color(theme.ColorNameInputBorder, paper))
	return f.picture.Image
}

func (f *Field) baseline(rowTop int) int { return rowTop + f.pixels(lineHeight*0.73) }

func (f *Field) paintLine(line typeset.Line, font *atlas.Atlas, left float32, top int, ink color.RGBA) {
	for i := range line.Clusters {
		c := &line.Clusters[i]
		f.picture.Cluster(c, typeset.Span{Atlas: font}, left+c.X, f.baseline(top), ink, f.picture.Image.Rect)
	}
}

func (f *Field) paintRow(doc draft.Document, r row, top int, paper color.RGBA) {
	left, clip := float32(f.pixels(sideMargin))+r.left, f.picture.Image.Rect
	ink, selection := f.color(theme.ColorNameForeground, paper), paint.Blend(paper, f.color(theme.ColorNamePrimary, paper), 80)
	across := func(x, width float32) image.Rectangle {
		return image.Rect(int(left+x+0.5), top, int(left+x+width+0.5), top+f.pixels(lineHeight))
	}
	from, to := f.selection()
	for _, c := range r.Clusters {
		if r.base+c.From >= from && r.base+c.From < to {
			f.picture.Fill(across(c.X, c.Width), selection)
		}
	}
	if end := r.base + r.End; end >= from && end < to && !r.RightToLeft {
		f.picture.Fill(across(r.Width, 4*f.setter.unit), selection)
	}
	for i := range r.Clusters {
		c := &r.Clusters[i]
		at, area := r.base+c.From, across(c.X, c.Width)
		if strings.HasPrefix(doc.Typed[at:], draft.Mark) {
			f.picture.FillRounded(area.Inset(f.pixels(1)), f.pixels(5), f.color(widgets.ColorChip, paper), clip)
			label := f.setter.labelOf(doc.Chips[doc.ChipsBefore(at)])
			f.paintLine(label, f.setter.chipFont, left+c.X+chipPadding*f.setter.unit, top, f.color(theme.ColorNamePrimary, paper))
			continue
		}
		f.picture.Cluster(c, typeset.Span{Atlas: f.setter.font}, left+c.X, f.baseline(top), ink, clip)
		if at >= f.caret && at < f.caret+len(f.composition) {
			area.Min.Y = f.baseline(top) + f.pixels(3)
			area.Max.Y = area.Min.Y + f.setter.font.Stroke
			f.picture.Fill(area, ink)
		}
	}
}

// paintScrollbar goes by bytes, since rows that are not on view are never set.
func (f *Field) paintScrollbar(length int, ink color.RGBA) {
	end := f.rows[len(f.rows)-1].after
	if f.top == 0 && end < 0 {
		return
	}
	if end < 0 {
		end = length
	}
	least := f.pixels(16)
	track := f.rowTop(len(f.rows)) - f.rowTop(0) - least
	right := f.picture.Image.Rect.Dx() - f.pixels(3)
	thumb := image.Rect(right-f.pixels(4), track*f.top/length, right, track*end/length+least).Add(image.Pt(0, f.rowTop(0)))
	f.picture.FillRounded(thumb, f.pixels(2), ink, f.picture.Image.Rect)
}
