package shell

import "fyne.io/fyne/v2"

const sidebarWidth = 240

// besideLayout is the sidebar, a separator and the rest. A narrow window has only the rest.
type besideLayout struct{}

const leastBesideSidebar = 560

func (besideLayout) MinSize(objects []fyne.CanvasObject) fyne.Size { return objects[2].MinSize() }

func (besideLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	sidebar, separator, rest := objects[0], objects[1], objects[2]
	var x float32
	if sidebar.Visible() && size.Width >= sidebarWidth+max(leastBesideSidebar, rest.MinSize().Width) {
		x = sidebarWidth
	}
	sidebar.Move(fyne.NewPos(x-sidebarWidth, 0))
	sidebar.Resize(fyne.NewSize(sidebarWidth, size.Height))
	separator.Move(fyne.NewPos(x-1, 0))
	separator.Resize(fyne.NewSize(1, size.Height))
	rest.Move(fyne.NewPos(x, 0))
	rest.Resize(fyne.NewSize(size.Width-x, size.Height))
}
