package widgets

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// Stacked gives top and bottom the height that they need, and middle the rest, with no gaps between them.
func Stacked(top, middle, bottom fyne.CanvasObject) *fyne.Container {
	return container.New(stackedLayout{}, top, middle, bottom)
}

type stackedLayout struct{}

func (stackedLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	// The middle gives way entirely, so that in a small window something else can take its place.
	top, bottom := objects[0].MinSize(), objects[2].MinSize()
	return fyne.NewSize(max(top.Width, objects[1].MinSize().Width, bottom.Width), top.Height+bottom.Height)
}

func (stackedLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	top, middle, bottom := objects[0], objects[1], objects[2]
	// Wrapped text knows its height only once it has its width.
	bottom.Resize(fyne.NewSize(size.Width, bottom.MinSize().Height))
	topHeight, bottomHeight := top.MinSize().Height, bottom.MinSize().Height
	top.Resize(fyne.NewSize(size.Width, topHeight))
	middle.Move(fyne.NewPos(0, topHeight))
	middle.Resize(fyne.NewSize(size.Width, max(size.Height-topHeight-bottomHeight, 0)))
	bottom.Move(fyne.NewPos(0, size.Height-bottomHeight))
	bottom.Resize(fyne.NewSize(size.Width, bottomHeight))
}

// Bar gives its right part the width that it needs, and its left the rest. It asks for
// little, since a longer name must not make the window grow.
func Bar(left, right fyne.CanvasObject) *fyne.Container {
	return container.New(barLayout{}, left, right)
}

type barLayout struct{}

func (barLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(0, max(objects[0].MinSize().Height, objects[1].MinSize().Height))
}

func (barLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	left, right := objects[0], objects[1]
	rest := size.Width - right.MinSize().Width
	left.Resize(fyne.NewSize(max(rest, 0), size.Height))
	right.Move(fyne.NewPos(rest, 0))
	right.Resize(fyne.NewSize(right.MinSize().Width, size.Height))
}

// A Column centres content, at no more than its Width.
type Column struct {
	*fyne.Container
	Width float32
}

// PageWidth is that of the history's column at the usual text size, and pageMargin the least room beside that.
const PageWidth, pageMargin = 740, 24

// NewColumn returns one as wide as the history's.
func NewColumn(content fyne.CanvasObject) *Column {
	c := &Column{Width: PageWidth}
	c.Container = container.New(columnLayout{c}, content)
	return c
}

type columnLayout struct{ column *Column }

func (columnLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return objects[0].MinSize().AddWidthHeight(2*pageMargin, 0)
}

func (l columnLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	content, width := objects[0], min(l.column.Width, size.Width-2*pageMargin)
	for range 2 { // wrapped text knows its height only once it has its width
		content.Resize(fyne.NewSize(width, content.MinSize().Height))
	}
	content.Move(fyne.NewPos(float32(int(size.Width-width)/2), max(size.Height-content.Size().Height, 0)/2))
}

// A Shrinker can do with less than its full width.
type Shrinker interface {
	fyne.CanvasObject
	FullWidth() float32
}

// ShrinkingRow sets things side by side. Where they do not fit, the widest are cut first.
func ShrinkingRow(gap float32, parts ...Shrinker) *fyne.Container {
	row := container.New(shrinkingLayout{gap})
	for _, part := range parts {
		row.Add(part)
	}
	return row
}

type shrinkingLayout struct{ gap float32 }

func (shrinkingLayout) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	for _, object := range objects {
		size.Height = max(size.Height, object.MinSize().Height)
	}
	return size
}

func (l shrinkingLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	shown := slices.DeleteFunc(slices.Clone(objects), func(o fyne.CanvasObject) bool { return !o.Visible() })
	var widths []float32
	for _, object := range shown {
		widths = append(widths, object.(Shrinker).FullWidth()+1)
	}
	room, widest := size.Width-l.gap*float32(len(shown)-1), size.Width
	for i, width := range slices.Sorted(slices.Values(widths)) {
		if share := room / float32(len(widths)-i); width > share {
			widest = max(share, 0)
			break
		}
		room -= width
	}
	var x float32
	for i, object := range shown {
		object.Move(fyne.NewPos(x, 0))
		object.Resize(fyne.NewSize(min(widths[i], widest), size.Height))
		x += object.Size().Width + l.gap
	}
}
