package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

const (
	buttonHeight = 28
	iconSize     = 16
	// leastShrunk is the width of a Button that has given up all it can.
	leastShrunk = 44
)

// A Button never takes the focus, so no typing can press it. Its action has a key, or is in the palette.
type Button struct {
	widget.DisableableWidget
	Text     string
	Icon     fyne.Resource
	OnTapped func()
	// Importance is High for the one strong control, and Low for a button with no border.
	Importance widget.Importance
	// Opens shows an arrow after the text, for a menu. Leading puts the text at the left.
	Opens, Leading bool
	// Shrinks lets the text be cut where there is little room.
	Shrinks bool
	// Pressed shows a state that the button has switched on.
	Pressed bool

	// runs, if any, are the Text in colours of its own.
	runs    []Run
	hovered bool
}

// NewButton returns one with a thin border. The icon may be nil.
func NewButton(text string, icon fyne.Resource, tapped func()) *Button {
	b := &Button{Text: text, Icon: icon, OnTapped: tapped}
	b.ExtendBaseWidget(b)
	return b
}

// FlatButton returns one with no border.
func FlatButton(text string, icon fyne.Resource, tapped func()) *Button {
	b := NewButton(text, icon, tapped)
	b.Importance = widget.LowImportance
	return b
}

// IconButton returns a flat one with no text.
func IconButton(icon fyne.Resource, tapped func()) *Button { return FlatButton("", icon, tapped) }

// MenuButton returns a flat one that opens a menu, and gives way where there is little room.
func MenuButton(tapped func()) *Button {
	b := FlatButton("", nil, tapped)
	b.Opens = true
	b.Shrinks = true
	return b
}

// SetText reports whether the text is another.
func (b *Button) SetText(text string) (changed bool) {
	if b.Text == text {
		return false
	}
	b.Text = text
	b.Refresh()
	return true
}

// SetRuns is SetText for a text in colours.
func (b *Button) SetRuns(runs ...Run) (changed bool) {
	var text string
	for _, run := range runs {
		text += run.Text
	}
	b.runs = runs
	return b.SetText(text)
}

// SetImportance acts only on a change.
func (b *Button) SetImportance(importance widget.Importance) {
	if b.Importance != importance {
		b.Importance = importance
		b.Refresh()
	}
}

// Tapped implements [fyne.Tappable].
func (b *Button) Tapped(*fyne.PointEvent) {
	if !b.Disabled() {
		b.OnTapped()
	}
}

// MouseIn implements [desktop.Hoverable].
func (b *Button) MouseIn(*desktop.MouseEvent) {
	b.hovered = true
	b.Refresh()
}

// MouseMoved implements [desktop.Hoverable].
func (b *Button) MouseMoved(*desktop.MouseEvent) {}

// MouseOut implements [desktop.Hoverable].
func (b *Button) MouseOut() {
	b.hovered = false
	b.Refresh()
}

func (b *Button) isFlat() bool { return b.Importance == widget.LowImportance || b.Opens }

func (b *Button) colors() (ink, paper, edge fyne.ThemeColorName) {
	ink, paper, edge = theme.ColorNameForeground, ColorNone, theme.ColorNameInputBorder
	if b.isFlat() {
		edge = ColorNone
	}
	switch {
	case b.Disabled() && b.isFlat():
		return theme.ColorNameDisabled, paper, edge
	case b.Disabled():
		return theme.ColorNameDisabled, paper, theme.ColorNameSeparator
	case b.Importance == widget.HighImportance:
		return theme.ColorNameForegroundOnPrimary, theme.ColorNamePrimary, ColorNone
	case b.Importance == widget.DangerImportance:
		ink = theme.ColorNameError
	case b.isFlat() && !b.Leading && !b.Pressed && !b.hovered:
		ink = ColorQuietText
	}
	if b.Pressed {
		paper = theme.ColorNameSelection
	} else if b.hovered {
		paper = theme.ColorNameHover
	}
	return ink, paper, edge
}

func (b *Button) padding() float32 {
	if b.Text == "" || b.isFlat() {
		return 6
	}
	return 12
}

// iconRoom and arrowRoom are what stands before and after the text.
func (b *Button) iconRoom() float32 {
	switch {
	case b.Icon == nil:
		return 0
	case b.Text == "":
		return iconSize
	default:
		return iconSize + 7
	}
}

func (b *Button) arrowRoom() float32 {
	if b.Opens {
		return iconSize - 2
	}
	return 0
}

// FullWidth is that of the button with all its text. It allows for bold, so that a change of Importance moves nothing.
func (b *Button) FullWidth() float32 {
	text := fyne.MeasureText(b.Text, theme.TextSize(), fyne.TextStyle{Bold: !b.isFlat()}).Width
	return 2*b.padding() + b.iconRoom() + text + 1 + b.arrowRoom()
}

// CreateRenderer implements [fyne.Widget].
func (b *Button) CreateRenderer() fyne.WidgetRenderer {
	r := &buttonRenderer{button: b, paper: NewSwatch(6, ColorNone), label: NewLine(theme.SizeNameText), icon: widget.NewIcon(nil), arrow: widget.NewIcon(nil)}
	r.Refresh()
	return r
}

type buttonRenderer struct {
	button      *Button
	paper       *Swatch
	label       *Line
	icon, arrow *widget.Icon
	// ink and source are what the icons were last made of.
	ink    fyne.ThemeColorName
	source fyne.Resource
}

func (r *buttonRenderer) Destroy() {}

func (r *buttonRenderer) Objects() []fyne.CanvasObject {
	return []fyne.CanvasObject{r.paper, r.icon, r.label, r.arrow}
}

func (r *buttonRenderer) MinSize() fyne.Size {
	if r.button.Shrinks {
		return fyne.NewSize(leastShrunk, buttonHeight)
	}
	return fyne.NewSize(r.button.FullWidth(), buttonHeight)
}

func (r *buttonRenderer) Refresh() {
	b := r.button
	ink, paper, edge := b.colors()
	r.paper.Set(paper)
	r.paper.SetEdge(edge)
	if b.runs != nil {
		r.label.Set(b.runs...)
	} else {
		r.label.Set(Run{Text: b.Text, Color: ink, Bold: paper == theme.ColorNamePrimary})
	}
	if ink != r.ink || b.Icon != r.source {
		r.ink, r.source = ink, b.Icon
		if b.Icon != nil {
			r.icon.Resource = theme.NewColoredResource(b.Icon, ink)
		}
		if b.Opens {
			r.arrow.Resource = theme.NewColoredResource(theme.MenuDropDownIcon(), ink)
		}
	}
	r.Layout(b.Size())
	for _, part := range r.Objects() {
		part.Refresh()
	}
}

func (r *buttonRenderer) Layout(size fyne.Size) {
	b := r.button
	r.paper.Resize(size)
	textWidth := max(min(r.label.FullWidth()+1, size.Width-2*b.padding()-b.iconRoom()-b.arrowRoom()), 0)
	x, iconTop := b.padding(), (size.Height-iconSize)/2
	if !b.Leading {
		x = (size.Width - textWidth - b.iconRoom() - b.arrowRoom()) / 2
	}
	r.icon.Move(fyne.NewPos(x, iconTop))
	r.label.Move(fyne.NewPos(x+b.iconRoom(), 0))
	r.arrow.Move(fyne.NewPos(x+b.iconRoom()+textWidth, iconTop))
	r.icon.Resize(fyne.NewSquareSize(iconSize))
	r.label.Resize(fyne.NewSize(textWidth, size.Height))
	r.arrow.Resize(fyne.NewSquareSize(iconSize))
}

// A Toggle is a button that stays pressed.
type Toggle struct {
	*Button
	onChange func()
}

// NewToggle returns one that is off. Its Button is what goes into a layout.
func NewToggle(text string, onChange func()) *Toggle {
	t := &Toggle{onChange: onChange}
	t.Button = FlatButton(text, nil, t.Flip)
	return t
}

// On reports whether it is pressed.
func (t *Toggle) On() bool { return t.Pressed }

// Flip does what a click does.
func (t *Toggle) Flip() {
	t.Pressed = !t.Pressed
	t.Refresh()
	t.onChange()
}
