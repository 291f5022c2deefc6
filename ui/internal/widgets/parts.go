// Package widgets has the parts that panes share: the theme, small widgets and layouts.
package widgets

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// SideMargin is the room between the window's edge and what it holds.
const SideMargin = 10

// Inset gives content the side margins, and some room above and below.
func Inset(content fyne.CanvasObject, top, bottom float32) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(top, bottom, SideMargin, SideMargin), content)
}

// Padded gives content room on its four sides.
func Padded(content fyne.CanvasObject, vertical, horizontal float32) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(vertical, vertical, horizontal, horizontal), content)
}

// SpacedColumn stacks objects with a gap between them.
func SpacedColumn(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedVBoxLayout(gap), objects...)
}

// SpacedRow sets objects side by side with a gap between them.
func SpacedRow(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedHBoxLayout(gap), objects...)
}

// TightColumn stacks objects with no gaps.
func TightColumn(objects ...fyne.CanvasObject) *fyne.Container {
	return SpacedColumn(0, objects...)
}

// Paragraph returns a label that wraps at words.
func Paragraph(text string) *widget.Label {
	return &widget.Label{Text: text, Wrapping: fyne.TextWrapWord}
}

// Any refresh repaints the whole window, so these setters act only on a change.

// SetEnabled enables or disables a widget.
func SetEnabled(w fyne.Disableable, enabled bool) {
	if enabled && w.Disabled() {
		w.Enable()
	} else if !enabled && !w.Disabled() {
		w.Disable()
	}
}

// SetVisible reports whether it has changed anything.
func SetVisible(object fyne.CanvasObject, visible bool) (changed bool) {
	changed = visible != object.Visible()
	if changed && visible {
		object.Show()
	} else if changed {
		object.Hide()
	}
	return changed
}

// A Caption is small text in a theme colour. Its text is never markup.
type Caption struct {
	widget.RichText
	segment *widget.TextSegment
}

// NewCaption returns an empty one.
func NewCaption() *Caption {
	c := &Caption{segment: &widget.TextSegment{Style: widget.RichTextStyle{SizeName: theme.SizeNameCaptionText}}}
	c.Segments, c.Scroll = []widget.RichTextSegment{c.segment}, fyne.ScrollNone
	c.ExtendBaseWidget(c)
	return c
}

// Set changes the text and its colour, and reports whether the text is another.
func (c *Caption) Set(text string, color fyne.ThemeColorName) (changed bool) {
	changed = c.segment.Text != text
	if changed || c.segment.Style.ColorName != color {
		c.segment.Text = text
		c.segment.Style.ColorName = color
		c.Refresh()
	}
	return changed
}

// Wrapped makes a Caption wrap at words, and returns it.
func (c *Caption) Wrapped() *Caption {
	c.Wrapping = fyne.TextWrapWord
	return c
}

// Truncated makes a Caption end in an ellipsis where it does not fit, and returns it.
func (c *Caption) Truncated() *Caption {
	c.Truncation = fyne.TextTruncateEllipsis
	return c
}

// Centred centres a Caption's text, and returns it.
func (c *Caption) Centred() *Caption {
	c.segment.Style.Alignment = fyne.TextAlignCenter
	return c
}

// A Swatch is a rounded patch of a theme colour.
type Swatch struct {
	widget.BaseWidget
	color, edge fyne.ThemeColorName
	patch       canvas.Rectangle
}

// NewSwatch returns one with corners of that radius.
func NewSwatch(radius float32, color fyne.ThemeColorName) *Swatch {
	s := &Swatch{color: color, edge: ColorNone}
	s.patch.CornerRadius = radius
	s.patch.SetMinSize(fyne.NewSquareSize(2 * radius))
	s.ExtendBaseWidget(s)
	return s
}

// Set changes the colour.
func (s *Swatch) Set(color fyne.ThemeColorName) {
	if s.color != color {
		s.color = color
		s.Refresh()
	}
}

// SetEdge gives it a thin border.
func (s *Swatch) SetEdge(color fyne.ThemeColorName) {
	if s.edge != color {
		s.edge = color
		s.patch.StrokeWidth = 1
		s.Refresh()
	}
}

// Card returns content on a rounded patch with a thin border.
func Card(edge fyne.ThemeColorName, content fyne.CanvasObject) *fyne.Container {
	paper := NewSwatch(9, ColorPanel)
	paper.SetEdge(edge)
	return container.NewStack(paper, content)
}

// CreateRenderer implements [fyne.Widget].
func (s *Swatch) CreateRenderer() fyne.WidgetRenderer {
	r := swatchRenderer{widget.NewSimpleRenderer(&s.patch), s}
	r.Refresh()
	return r
}

type swatchRenderer struct {
	fyne.WidgetRenderer
	swatch *Swatch
}

func (r swatchRenderer) Refresh() {
	r.swatch.patch.FillColor = theme.ColorForWidget(r.swatch.color, r.swatch)
	r.swatch.patch.StrokeColor = theme.ColorForWidget(r.swatch.edge, r.swatch)
	// Fyne blends a border with the fill's colour, and that of a clear one is black.
	if edge, ok := r.swatch.patch.StrokeColor.(color.NRGBA); ok && r.swatch.color == ColorNone && edge.A > 0 {
		edge.A = 1
		r.swatch.patch.FillColor = edge
	}
	// Fyne would shade every pixel of any other clear colour, in every frame.
	if r.swatch.color == ColorNone && r.swatch.edge == ColorNone {
		r.swatch.patch.FillColor = color.Transparent
	}
	r.WidgetRenderer.Refresh()
}

// A TapArea is invisible, and takes a click without taking the focus.
type TapArea struct {
	widget.BaseWidget
	OnTap func()
}

// NewTapArea returns one that calls tapped.
func NewTapArea(tapped func()) *TapArea {
	a := &TapArea{OnTap: tapped}
	a.ExtendBaseWidget(a)
	return a
}

// Tapped implements [fyne.Tappable].
func (a *TapArea) Tapped(*fyne.PointEvent) { a.OnTap() }

// CreateRenderer implements [fyne.Widget].
func (a *TapArea) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(canvas.NewRectangle(color.Transparent))
}

// A Relayout gathers whether anything that is drawn has changed its size or visibility.
type Relayout struct{ Needed bool }

// Note takes the result of a setter.
func (r *Relayout) Note(changed bool) { r.Needed = r.Needed || changed }

// SetVisible is the function of that name, with its result noted.
func (r *Relayout) SetVisible(object fyne.CanvasObject, visible bool) {
	r.Note(SetVisible(object, visible))
}
