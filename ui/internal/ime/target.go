package ime

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
)

// A Target is a widget into which text can be composed.
type Target interface {
	fyne.CanvasObject
	fyne.Focusable
	// Compose is as in a [Window].
	Compose(text string, caret int)
	// Caret returns the top of the caret within the widget, and its height. That is 0 while it takes no text.
	Caret() (top fyne.Position, height float32)
}

// A Label shows a composition over a widget that cannot show it among its own text.
type Label struct {
	*fyne.Container
	text        canvas.Text
	paper, line canvas.Rectangle
}

// NewLabel returns one that shows nothing.
func NewLabel() *Label {
	l := &Label{}
	l.Container = container.NewWithoutLayout(&l.paper, &l.text, &l.line)
	l.Hide()
	return l
}

// Text returns what it shows.
func (l *Label) Text() string { return l.text.Text }

// Set shows a text at a Target's caret, as far to the left as it needs to fit.
func (l *Label) Set(text string, size float32, in Target) {
	top, height := in.Caret()
	l.text.Text = text
	l.text.TextSize = size
	l.text.Color = theme.Color(theme.ColorNameForeground)
	l.line.FillColor = l.text.Color
	l.paper.FillColor = theme.Color(theme.ColorNameInputBackground)
	extent := fyne.NewSize(l.text.MinSize().Width, height)
	l.text.Resize(extent)
	l.paper.Resize(extent)
	l.line.Move(fyne.NewPos(0, height-1))
	l.line.Resize(fyne.NewSize(extent.Width, 1))
	l.Move(fyne.NewPos(max(min(top.X, in.Size().Width-extent.Width), 0), top.Y))
	l.Resize(extent)
	l.Hidden = text == ""
	l.Refresh()
	in.Refresh()
}

// Over returns a widget's renderer with the Label on top.
func (l *Label) Over(renderer fyne.WidgetRenderer) fyne.WidgetRenderer { return overlaid{renderer, l} }

type overlaid struct {
	fyne.WidgetRenderer
	label *Label
}

func (o overlaid) Objects() []fyne.CanvasObject {
	objects := o.WidgetRenderer.Objects()
	return append(objects[:len(objects):len(objects)], o.label.Container)
}
