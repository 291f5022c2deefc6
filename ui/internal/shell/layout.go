package shell

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"turnview/ui/internal/widgets"
)

// Sizes are those of the window's parts, as the person has left them.
type Sizes struct {
	SidebarWidth  float32 `json:"list_width"`
	SidebarHidden bool    `json:"list_hidden"`
	DockHeight    float32 `json:"terminal_height"`
}

const (
	leastSidebar, usualSidebar, mostSidebar = 180, 240, 480
	leastBesideSidebar                      = 560
	leastDock, usualDock                    = 100, 260
	// leastHistory is what is worth keeping of a pane's middle. With less, the dock takes its place.
	leastHistory = 160
	leastHeight  = 320
)

// A frame lays the window out: the sidebar, and beside it a pane over the dock. A narrow window has no sidebar.
type frame struct {
	*fyne.Container
	sizes                 *Sizes
	sidebar, pane, dock   *fyne.Container
	sidebarEdge, dockEdge *widgets.Divider
}

func newFrame(sizes *Sizes, resized func()) *frame {
	f := &frame{sizes: sizes, sidebar: container.NewStack(), pane: container.NewStack(), dock: container.NewStack()}
	f.sidebarEdge = widgets.NewDivider(true, func(to fyne.Position) {
		sizes.SidebarWidth = min(max(to.X, leastSidebar), mostSidebar, max(f.Size().Width-leastBesideSidebar, leastSidebar))
		f.Refresh()
	}, resized)
	f.dockEdge = widgets.NewDivider(false, func(to fyne.Position) {
		bottom := fyne.CurrentApp().Driver().AbsolutePositionForObject(f.Container).Y + f.Size().Height
		sizes.DockHeight = max(min(bottom-to.Y, f.Size().Height), leastDock)
		f.Refresh()
	}, resized)
	f.dock.Hide()
	f.Container = container.New(frameLayout{f}, f.sidebar, f.pane, f.dock, f.sidebarEdge, f.dockEdge)
	return f
}

type frameLayout struct{ *frame }

func (f frameLayout) MinSize([]fyne.CanvasObject) fyne.Size {
	size := f.pane.MinSize()
	return fyne.NewSize(size.Width, max(size.Height, leastHeight))
}

func (f frameLayout) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	place := func(part fyne.CanvasObject, x, y, width, height float32) {
		part.Move(fyne.NewPos(x, y))
		part.Resize(fyne.NewSize(width, height))
	}
	const reach, thickness = widgets.DividerReach, 2*widgets.DividerReach + 1
	sidebarWidth := min(max(f.sizes.SidebarWidth, leastSidebar), mostSidebar)
	var left float32
	if !f.sizes.SidebarHidden && size.Width >= sidebarWidth+max(leastBesideSidebar, f.pane.MinSize().Width) {
		left = sidebarWidth
	}
	place(f.sidebar, left-sidebarWidth, 0, sidebarWidth, size.Height)
	place(f.sidebarEdge, left-reach-1, 0, thickness, size.Height)

	bottom := size.Height
	f.dockEdge.Hidden = f.dock.Hidden
	if f.dock.Visible() {
		least := f.pane.MinSize().Height
		bottom -= max(f.sizes.DockHeight, leastDock)
		if bottom < least+leastHistory {
			bottom = least
		}
		place(f.dock, left, bottom, size.Width-left, size.Height-bottom)
		place(f.dockEdge, left, bottom-reach, size.Width-left, thickness)
	}
	place(f.pane, left, 0, size.Width-left, bottom)
}
