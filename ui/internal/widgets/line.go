package widgets

import (
	"sort"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
	"github.com/clipperhouse/uax29/v2/graphemes"

	"turnview/session/client"
)

// A Run is text in one style.
type Run struct {
	Text  string
	Color fyne.ThemeColorName
	Bold  bool
}

// Plain returns a Run in the usual colour.
func Plain(text string) Run { return Run{Text: text, Color: theme.ColorNameForeground} }

// Bold returns a bold Run in the usual colour.
func Bold(text string) Run { return Run{Text: text, Color: theme.ColorNameForeground, Bold: true} }

// Quiet returns a Run that stands back.
func Quiet(text string) Run { return Run{Text: text, Color: ColorQuietText} }

// A Line is text that is cut to fit at a grapheme, where Fyne would cut inside an emoji or before an accent.
type Line struct {
	widget.BaseWidget
	size fyne.ThemeSizeName
	runs [4]Run
}

// NewLine returns an empty one.
func NewLine(size fyne.ThemeSizeName) *Line {
	l := &Line{size: size}
	l.ExtendBaseWidget(l)
	return l
}

// Set takes up to four runs.
func (l *Line) Set(runs ...Run) {
	var next [len(l.runs)]Run
	copy(next[:], runs)
	if next != l.runs {
		l.runs = next
		l.Refresh()
	}
}

func (l *Line) String() string {
	return l.runs[0].Text + l.runs[1].Text + l.runs[2].Text + l.runs[3].Text
}

// FullWidth is that of all its text.
func (l *Line) FullWidth() (width float32) {
	for _, run := range l.runs {
		width += fyne.MeasureText(run.Text, theme.Size(l.size), fyne.TextStyle{Bold: run.Bold}).Width
	}
	return width
}

// CreateRenderer implements [fyne.Widget].
func (l *Line) CreateRenderer() fyne.WidgetRenderer {
	r := &lineRenderer{line: l}
	for range l.runs {
		r.texts = append(r.texts, &canvas.Text{})
	}
	return r
}

type lineRenderer struct {
	line  *Line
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
		text.Text, text.TextSize, text.TextStyle = "", theme.SizeForWidget(r.line.size, r.line), fyne.TextStyle{Bold: part.Bold}
		if cut || part.Text == "" {
			continue
		}
		width := func(s string) float32 { return fyne.MeasureText(s, text.TextSize, text.TextStyle).Width }
		text.Text = part.Text
		text.Color = theme.ColorForWidget(part.Color, r.line)
		if x+width(part.Text) > size.Width {
			text.Text, cut = fit(part.Text, func(s string) bool { return x+width(s) <= size.Width }), true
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
	return client.Shorten(text, max(sort.Search(count, func(n int) bool { return !fits(client.Shorten(text, n+1)) }), 1))
}
