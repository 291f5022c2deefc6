package ui

import (
	"sort"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
	"github.com/clipperhouse/uax29/v2/graphemes"

	"turnview/session/store"
)

// A run is text in one style.
type run struct {
	text  string
	color fyne.ThemeColorName
	bold  bool
}

// A line is text that is cut to fit at a grapheme, where Fyne would cut inside an emoji or before an accent.
type line struct {
	widget.BaseWidget
	size fyne.ThemeSizeName
	runs [3]run
}

func newLine(size fyne.ThemeSizeName) *line {
	l := &line{size: size}
	l.ExtendBaseWidget(l)
	return l
}

func (l *line) set(runs ...run) {
	var next [3]run
	if copy(next[:], runs); next != l.runs {
		l.runs = next
		l.Refresh()
	}
}

func (l *line) String() string { return l.runs[0].text + l.runs[1].text + l.runs[2].text }

func (l *line) CreateRenderer() fyne.WidgetRenderer {
	r := &lineRenderer{line: l}
	for range l.runs {
		r.texts = append(r.texts, &canvas.Text{})
	}
	return r
}

type lineRenderer struct {
	line  *line
	texts []fyne.CanvasObject
}

func (r *lineRenderer) Destroy()                     {}
func (r *lineRenderer) Objects() []fyne.CanvasObject { return r.texts }

func (r *lineRenderer) MinSize() fyne.Size {
	return fyne.MeasureText("…", theme.SizeForWidget(r.line.size, r.line), fyne.TextStyle{})
}

func (r *lineRenderer) Refresh() {
	r.Layout(r.line.Size())
	for _, text := range r.texts {
		text.Refresh()
	}
}

func (r *lineRenderer) Layout(size fyne.Size) {
	var x float32
	cut := false
	for i, part := range r.line.runs {
		text := r.texts[i].(*canvas.Text)
		text.Text, text.TextSize, text.TextStyle = "", theme.SizeForWidget(r.line.size, r.line), fyne.TextStyle{Bold: part.bold}
		if cut || part.text == "" {
			continue
		}
		width := func(s string) float32 { return fyne.MeasureText(s, text.TextSize, text.TextStyle).Width }
		if text.Text, text.Color = part.text, theme.ColorForWidget(part.color, r.line); x+width(part.text) > size.Width {
			text.Text, cut = fit(part.text, func(s string) bool { return x+width(s) <= size.Width }), true
		}
		// A fallback font makes a run taller, and must not move it off the line.
		extent, baseline := measure(text.Text, text)
		plain, common := measure("…", text)
		text.Move(fyne.NewPos(x, (size.Height-plain.Height)/2+common-baseline))
		text.Resize(extent)
		x += text.Size().Width
	}
}

func measure(s string, as *canvas.Text) (size fyne.Size, baseline float32) {
	return fyne.CurrentApp().Driver().RenderedTextSize(s, as.TextSize, as.TextStyle, nil)
}

// fit returns the longest short form of a text that fits.
func fit(text string, fits func(string) bool) string {
	count := 0
	for characters := graphemes.FromString(text); characters.Next(); {
		count++
	}
	return store.Shorten(text, max(sort.Search(count, func(n int) bool { return !fits(store.Shorten(text, n+1)) }), 1))
}

// A row is a list's item: a title over a detail, with a mark beside them.
type row struct {
	widget.BaseWidget
	title, detail *line
	mark          *swatch
	onTap         func()
	onMenu        func(at fyne.Position)
}

func newRow() *row {
	r := &row{title: newLine(theme.SizeNameText), detail: newLine(theme.SizeNameCaptionText), mark: newSwatch(4)}
	r.ExtendBaseWidget(r)
	return r
}

func (r *row) set(title, detail string, mark fyne.ThemeColorName) {
	r.title.set(run{title, theme.ColorNameForeground, false})
	r.detail.set(run{detail, colorQuietText, false})
	r.mark.set(mark)
}

func (r *row) CreateRenderer() fyne.WidgetRenderer {
	content := container.NewBorder(nil, nil, nil, container.NewCenter(r.mark), container.New(layout.NewCustomPaddedVBoxLayout(1), r.title, r.detail))
	return widget.NewSimpleRenderer(inset(content, 5, 5))
}

func (r *row) Tapped(*fyne.PointEvent) { r.onTap() }

func (r *row) TappedSecondary(event *fyne.PointEvent) {
	if r.onMenu != nil {
		r.onMenu(event.AbsolutePosition)
	}
}
