package ui

import (
	"fmt"
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

const sideMargin = 10

func inset(content fyne.CanvasObject, top, bottom float32) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(top, bottom, sideMargin, sideMargin), content)
}

func tightColumn(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedVBoxLayout(0), objects...)
}

func iconButton(icon fyne.Resource, tapped func()) *widget.Button {
	return &widget.Button{Icon: icon, Importance: widget.LowImportance, OnTapped: tapped}
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprint(n, " ", noun, "s")
}

// A toggle is a button that stays pressed.
type toggle struct {
	widget.Button
	on       bool
	onChange func()
}

func newToggle(text string, onChange func()) *toggle {
	t := &toggle{onChange: onChange}
	t.Text, t.Importance, t.OnTapped = text, widget.LowImportance, t.flip
	t.ExtendBaseWidget(t)
	return t
}

func (t *toggle) flip() {
	if t.on, t.Importance = !t.on, widget.LowImportance; t.on {
		t.Importance = widget.HighImportance
	}
	t.Refresh()
	t.onChange()
}

// Any refresh repaints the whole window, so these setters act only on a change.

func setEnabled(w fyne.Disableable, enabled bool) {
	if enabled && w.Disabled() {
		w.Enable()
	} else if !enabled && !w.Disabled() {
		w.Disable()
	}
}

func setVisible(object fyne.CanvasObject, visible bool) (changed bool) {
	if changed = visible != object.Visible(); changed && visible {
		object.Show()
	} else if changed {
		object.Hide()
	}
	return changed
}

// A caption is small text in a theme colour. Its text is never markup.
type caption struct {
	widget.RichText
	segment *widget.TextSegment
}

func newCaption() *caption {
	c := &caption{segment: &widget.TextSegment{Style: widget.RichTextStyle{SizeName: theme.SizeNameCaptionText}}}
	c.Segments, c.Scroll = []widget.RichTextSegment{c.segment}, fyne.ScrollNone
	c.ExtendBaseWidget(c)
	return c
}

func (c *caption) set(text string, color fyne.ThemeColorName) {
	if c.segment.Text != text || c.segment.Style.ColorName != color {
		c.segment.Text, c.segment.Style.ColorName = text, color
		c.Refresh()
	}
}

// A swatch is a rounded patch of a theme colour.
type swatch struct {
	widget.BaseWidget
	color fyne.ThemeColorName
	patch canvas.Rectangle
}

func newSwatch(radius float32) *swatch {
	s := &swatch{color: theme.ColorNameBackground}
	s.patch.CornerRadius = radius
	s.patch.SetMinSize(fyne.NewSquareSize(2 * radius))
	s.ExtendBaseWidget(s)
	return s
}

func (s *swatch) set(color fyne.ThemeColorName) {
	if s.color != color {
		s.color = color
		s.Refresh()
	}
}

func (s *swatch) CreateRenderer() fyne.WidgetRenderer {
	r := swatchRenderer{widget.NewSimpleRenderer(&s.patch), s}
	r.Refresh()
	return r
}

type swatchRenderer struct {
	fyne.WidgetRenderer
	swatch *swatch
}

func (r swatchRenderer) Refresh() {
	r.swatch.patch.FillColor = theme.ColorForWidget(r.swatch.color, r.swatch)
	r.WidgetRenderer.Refresh()
}

// A tapArea is invisible, and takes a click without taking the focus.
type tapArea struct {
	widget.BaseWidget
	tapped func()
}

func newTapArea(tapped func()) *tapArea {
	a := &tapArea{tapped: tapped}
	a.ExtendBaseWidget(a)
	return a
}

func (a *tapArea) Tapped(*fyne.PointEvent) { a.tapped() }

func (a *tapArea) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(canvas.NewRectangle(color.Transparent))
}
