package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// HeaderHeight is that of what [Top] returns.
const HeaderHeight = buttonHeight + 2*headerMargin + 1

const headerMargin = 5

// Top returns a row of buttons or a Header with its margins, and a line under it.
func Top(row fyne.CanvasObject) *fyne.Container {
	return TightColumn(Inset(row, headerMargin, headerMargin), widget.NewSeparator())
}

// A Header is the top of a pane: a title and its details, with buttons beside them.
type Header struct {
	*fyne.Container
	title, details *Line
}

// NewHeader returns one with no text.
func NewHeader(buttons ...fyne.CanvasObject) *Header {
	h := &Header{title: NewLine(theme.SizeNameText), details: NewLine(theme.SizeNameText)}
	h.Container = Bar(Padded(ShrinkingRow(12, h.title, h.details), 0, 6), SpacedRow(2, buttons...))
	return h
}

// Set changes the texts.
func (h *Header) Set(title, details string) {
	changed := title != h.title.String() || details != h.details.String()
	h.title.Set(Bold(title))
	h.details.Set(Quiet(details))
	if changed {
		h.Refresh()
	}
}

// A StatusLine is one line of text and a note at its right, with buttons beside them.
type StatusLine struct {
	*fyne.Container
	text, note *Line
}

// NewStatusLine returns one with no text.
func NewStatusLine(buttons ...fyne.CanvasObject) *StatusLine {
	s := &StatusLine{text: NewLine(theme.SizeNameCaptionText), note: NewLine(theme.SizeNameCaptionText)}
	s.Container = Bar(Padded(container.New(endsLayout{}, s.text, s.note), 0, 12), SpacedRow(0, buttons...))
	return s
}

// Set shows a status. A passing remark follows it, and takes the note's place but never the status's.
func (s *StatusLine) Set(status Run, aside, note string) {
	if aside != "" {
		aside, note = "    "+aside, ""
	}
	changed := s.text.String() != status.Text+aside || s.note.String() != note
	s.text.Set(status, Plain(aside))
	s.note.Set(Quiet(note))
	if changed {
		s.Refresh()
	}
}

// endsLayout sets one Line at each end. The left comes first where they do not fit.
type endsLayout struct{}

func (endsLayout) MinSize(objects []fyne.CanvasObject) fyne.Size { return objects[0].MinSize() }

func (endsLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	const gap, leastWorthShowing = 16, 60
	left, right := objects[0].(*Line), objects[1].(*Line)
	left.Resize(size)
	width := min(right.FullWidth()+1, size.Width-left.FullWidth()-gap)
	right.Hidden = width < min(leastWorthShowing, right.FullWidth())
	right.Move(fyne.NewPos(size.Width-width, 0))
	right.Resize(fyne.NewSize(width, size.Height))
}
