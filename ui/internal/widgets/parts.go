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

// TightColumn stacks objects with no gaps.
func TightColumn(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedVBoxLayout(0), objects...)
}

// IconButton returns a flat button with no text.
func IconButton(icon fyne.Resource, tapped func()) *widget.Button {
	return FlatButton("", icon, tapped)
}

// FlatButton returns a button with no background.
func FlatButton(text string, icon fyne.Resource, tapped func()) *widget.Button {
	return &widget.Button{Text: text, Icon: icon, Importance: widget.LowImportance, OnTapped: tapped}
}

// Paragraph returns a label that wraps at words.
func Paragraph(text string) *widget.Label {
	return &widget.Label{Text: text, Wrapping: fyne.TextWrapWord}
}

// A Toggle is a button that stays pressed.
type Toggle struct {
	widget.Button
	on       bool
	onChange func()
}

// NewToggle returns one that is off.
func NewToggle(text string, onChange func()) *Toggle {
	t := &Toggle{onChange: onChange}
	t.Text, t.Importance, t.OnTapped = text, widget.LowImportance, t.Flip
	t.ExtendBaseWidget(t)
	return t
}

// On reports whether it is pressed.
func (t *Toggle) On() bool { return t.on }

// Flip does what a click does.
func (t *Toggle) Flip() {
	t.on = !t.on
	t.Importance = widget.LowImportance
	if t.on {
		t.Importance = widget.HighImportance
	}
	t.Refresh()
	t.onChange()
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
	color fyne.ThemeColorName
	patch canvas.Rectangle
}

// NewSwatch returns one with corners of that radius.
func NewSwatch(radius float32, color fyne.ThemeColorName) *Swatch {
	s := &Swatch{color: color}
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
	r.WidgetRenderer.Refresh()
}

// A TapArea is invisible, and takes a click without taking the focus.
type TapArea struct {
	widget.BaseWidget
	tapped func()
}

// NewTapArea returns one that calls tapped.
func NewTapArea(tapped func()) *TapArea {
	a := &TapArea{tapped: tapped}
	a.ExtendBaseWidget(a)
	return a
}

// Tapped implements [fyne.Tappable].
func (a *TapArea) Tapped(*fyne.PointEvent) { a.tapped() }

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
