package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
)

// Middle centres content from top to bottom, and gives it all the width.
func Middle(content fyne.CanvasObject) *fyne.Container {
	return container.NewVBox(layout.NewSpacer(), content, layout.NewSpacer())
}

// Stacked gives top and bottom the height that they need, and middle the rest, with no gaps between them.
func Stacked(top, middle, bottom fyne.CanvasObject) *fyne.Container {
	return container.New(stackedLayout{}, top, middle, bottom)
}

type stackedLayout struct{}

func (stackedLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return layout.NewCustomPaddedVBoxLayout(0).MinSize(objects)
}

func (stackedLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	top, middle, bottom := objects[0], objects[1], objects[2]
	// Wrapped text knows its height only once it has its width.
	bottom.Resize(fyne.NewSize(size.Width, bottom.MinSize().Height))
	topHeight, bottomHeight := top.MinSize().Height, bottom.MinSize().Height
	top.Resize(fyne.NewSize(size.Width, topHeight))
	middle.Move(fyne.NewPos(0, topHeight))
	middle.Resize(fyne.NewSize(size.Width, size.Height-topHeight-bottomHeight))
	bottom.Move(fyne.NewPos(0, size.Height-bottomHeight))
	bottom.Resize(fyne.NewSize(size.Width, bottomHeight))
}

// headerLayout gives the buttons their width and the title the rest. It asks for
// little, since a longer model name must not make the window grow.
type headerLayout struct{}

func (headerLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(0, max(objects[0].MinSize().Height, objects[1].MinSize().Height))
}

func (headerLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	title, buttons := objects[0], objects[1]
	rest := size.Width - buttons.MinSize().Width
	title.Resize(fyne.NewSize(max(rest, 0), size.Height))
	buttons.Move(fyne.NewPos(rest, 0))
	buttons.Resize(fyne.NewSize(buttons.MinSize().Width, size.Height))
}

// Column centres content, at no more than a width.
func Column(width float32, content fyne.CanvasObject) *fyne.Container {
	return container.New(columnLayout{width}, content)
}

type columnLayout struct{ width float32 }

func (columnLayout) MinSize(objects []fyne.CanvasObject) fyne.Size { return objects[0].MinSize() }

func (l columnLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	column, width := objects[0], min(l.width, size.Width-2*SideMargin)
	for range 2 { // wrapped text knows its height only once it has its width
		column.Resize(fyne.NewSize(width, column.MinSize().Height))
	}
	column.Move(fyne.NewPos((size.Width-width)/2, max(size.Height-column.Size().Height, 0)/2))
}
