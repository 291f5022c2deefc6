package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
)

// A Header is the top of a pane: a title over details, with buttons beside them.
type Header struct {
	*fyne.Container
	title, details *Line
}

// NewHeader returns one with no text.
func NewHeader(buttons ...fyne.CanvasObject) *Header {
	h := &Header{title: NewLine(theme.SizeNameText), details: NewLine(theme.SizeNameCaptionText)}
	h.Container = container.New(headerLayout{}, Inset(TightColumn(h.title, h.details), 0, 0), container.NewHBox(buttons...))
	return h
}

// Set changes the texts.
func (h *Header) Set(title, details string) {
	h.title.Set(Bold(title))
	h.details.Set(Quiet(details))
}

// A StatusLine is a light and one line of text, with buttons beside them.
type StatusLine struct {
	*fyne.Container
	text  *Caption
	light *Swatch
}

// NewStatusLine returns one with no text.
func NewStatusLine(buttons ...fyne.CanvasObject) *StatusLine {
	s := &StatusLine{text: NewCaption().Truncated(), light: NewSwatch(4, ColorNone)}
	s.Container = container.NewBorder(nil, nil, container.NewCenter(s.light), container.NewHBox(buttons...), s.text)
	return s
}

// Set shows a status. An aside, unless it is empty, takes the place of its text.
func (s *StatusLine) Set(status Run, light fyne.ThemeColorName, aside string) {
	if aside != "" {
		status = Plain(aside)
	}
	s.text.Set(status.Text, status.Color)
	s.light.Set(light)
}
