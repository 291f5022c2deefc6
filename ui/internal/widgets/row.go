package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// A Row is a list's item: a mark, a title over a detail, and a note at the right.
type Row struct {
	widget.BaseWidget
	Title, Detail, Note *Line
	// Mark has its room unless it is hidden.
	Mark *Swatch
	// Icon stands before the Note, unless it is hidden.
	Icon   *widget.Icon
	OnTap  func()
	OnMenu func(at fyne.Position)
}

// NewRow returns an empty one.
func NewRow() *Row {
	r := &Row{Title: NewLine(theme.SizeNameText), Detail: NewLine(theme.SizeNameCaptionText), Note: NewLine(theme.SizeNameCaptionText), Mark: NewSwatch(3.5, ColorNone)}
	r.Icon = widget.NewIcon(nil)
	r.Icon.Hide()
	r.ExtendBaseWidget(r)
	return r
}

// Set gives it plain texts and a mark.
func (r *Row) Set(title, detail string, mark fyne.ThemeColorName) {
	r.Title.Set(Plain(title))
	r.Detail.Set(Quiet(detail))
	r.Mark.Set(mark)
}

// CreateRenderer implements [fyne.Widget].
func (r *Row) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.New(rowLayout{r}, r.Mark, SpacedColumn(1, r.Title, r.Detail), r.Note, r.Icon))
}

type rowLayout struct{ row *Row }

const rowPadding, rowMargin, markRoom, rowIcon = 4, 8, 15, 13

func (rowLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return objects[1].MinSize().AddWidthHeight(2*rowMargin, 2*rowPadding)
}

func (l rowLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	mark, texts, note := l.row.Mark, objects[1], l.row.Note
	left, right := float32(rowMargin), size.Width-rowMargin
	if mark.Visible() {
		mark.Resize(mark.MinSize())
		mark.Move(fyne.NewPos(left, (size.Height-mark.Size().Height)/2))
		left += markRoom
	}
	noteWidth := min(note.FullWidth()+1, size.Width/2)
	note.Move(fyne.NewPos(right-noteWidth, 0))
	note.Resize(fyne.NewSize(noteWidth, size.Height))
	if note.String() != "" {
		right -= noteWidth + rowMargin
	}
	if icon := l.row.Icon; icon.Visible() {
		right -= rowIcon - rowMargin/2
		icon.Move(fyne.NewPos(right, (size.Height-rowIcon)/2))
		icon.Resize(fyne.NewSquareSize(rowIcon))
	}
	height := texts.MinSize().Height
	texts.Move(fyne.NewPos(left, (size.Height-height)/2))
	texts.Resize(fyne.NewSize(max(right-left, 0), height))
}

// Tapped implements [fyne.Tappable].
func (r *Row) Tapped(*fyne.PointEvent) { r.OnTap() }

// TappedSecondary implements [fyne.SecondaryTappable].
func (r *Row) TappedSecondary(event *fyne.PointEvent) {
	if r.OnMenu != nil {
		r.OnMenu(event.AbsolutePosition)
	}
}

// A List leaves every key to a Router. Fyne's own takes the focus on a click, and then swallows Escape and Enter.
type List struct {
	widget.List
	router Router
}

// NewList takes what [widget.NewList] does.
func NewList(router Router, length func() int, newRow func() fyne.CanvasObject, draw func(int, fyne.CanvasObject)) *List {
	l := &List{router: router}
	l.Length, l.CreateItem, l.UpdateItem = length, newRow, draw
	l.HideSeparators = true
	l.ExtendBaseWidget(l)
	return l
}

// FocusGained implements [fyne.Focusable]. No row shows it.
func (l *List) FocusGained() {}

// TypedKey implements [fyne.Focusable].
func (l *List) TypedKey(event *fyne.KeyEvent) { l.router.TypedKey(event.Name) }

// A Check leaves every key but Space to a Router.
type Check struct {
	widget.Check
	router Router
}

// NewCheck returns one with no label.
func NewCheck(router Router, checked bool) *Check {
	c := &Check{router: router}
	c.Checked = checked
	c.ExtendBaseWidget(c)
	return c
}

// TypedKey implements [fyne.Focusable].
func (c *Check) TypedKey(event *fyne.KeyEvent) { c.router.TypedKey(event.Name) }
