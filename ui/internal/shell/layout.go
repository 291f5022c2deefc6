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
	SideWidth     float32 `json:"review_width"`
	// SideIsWide puts the side pane in the history's place, however much room there is.
	SideIsWide bool `json:"review_wide"`
}

const (
	leastSidebar, usualSidebar, mostSidebar = 180, 240, 480
	leastBesideSidebar                      = 560
	leastDock, usualDock                    = 100, 260
	leastSide, usualSide, leastBesideSide   = 440, 520, 480
	// leastHistory is what is worth keeping of a pane's middle. With less, the dock takes its place.
	leastHistory = 160
	leastHeight  = 320
)

// A frame lays the window out: the sidebar, a pane over the dock, and the side pane. In a narrow window
// the sidebar gives way to the side pane. In a narrower one the side pane takes the history's place.
type frame struct {
	*fyne.Container
	sizes                           *Sizes
	sidebar, pane, dock, side       *fyne.Container
	sidebarEdge, dockEdge, sideEdge *widgets.Divider
}

func newFrame(sizes *Sizes, resized func()) *frame {
	f := &frame{sizes: sizes, sidebar: container.NewStack(), pane: container.NewStack(), dock: container.NewStack(), side: container.NewStack()}
	f.sidebarEdge = widgets.NewDivider(true, func(to fyne.Position) {
		sizes.SidebarWidth = min(max(to.X, leastSidebar), mostSidebar, max(f.Size().Width-leastBesideSidebar, leastSidebar))
		f.Refresh()
	}, resized)
	f.dockEdge = widgets.NewDivider(false, func(to fyne.Position) {
		bottom := fyne.CurrentApp().Driver().AbsolutePositionForObject(f.Container).Y + f.Size().Height
		sizes.DockHeight = max(min(bottom-to.Y, f.Size().Height), leastDock)
		f.Refresh()
	}, resized)
	f.sideEdge = widgets.NewDivider(true, func(to fyne.Position) {
		sizes.SideWidth = max(f.Size().Width-to.X, leastSide)
		f.Refresh()
	}, resized)
	f.dock.Hide()
	f.side.Hide()
	f.Container = container.New(frameLayout{f}, f.sidebar, f.pane, f.dock, f.side, f.sidebarEdge, f.dockEdge, f.sideEdge)
	return f
}

type frameLayout struct{ *frame }

func (f frameLayout) MinSize([]fyne.CanvasObject) fyne.Size {
	size := f.pane.MinSize()
	return fyne.NewSize(size.Width, max(size.Height, leastHeight))
}

func place(part fyne.CanvasObject, x, y, width, height float32) {
	part.Move(fyne.NewPos(x, y))
	part.Resize(fyne.NewSize(width, height))
}

func (f frameLayout) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	const reach, thickness = widgets.DividerReach, 2*widgets.DividerReach + 1
	least := f.pane.MinSize()
	leastWidth := max(leastBesideSidebar, least.Width)
	isBeside := f.side.Visible() && !f.sizes.SideIsWide && size.Width >= leastBesideSide+leastSide
	if isBeside {
		leastWidth = leastBesideSide + leastSide
	}
	sidebarWidth := min(max(f.sizes.SidebarWidth, leastSidebar), mostSidebar)
	left, right, bottom := float32(0), size.Width, size.Height
	if !f.sizes.SidebarHidden && size.Width >= sidebarWidth+leastWidth {
		left = sidebarWidth
	}
	place(f.sidebar, left-sidebarWidth, 0, sidebarWidth, size.Height)
	place(f.sidebarEdge, left-reach-1, 0, thickness, size.Height)

	f.sideEdge.Hidden = !isBeside
	if isBeside {
		right = max(size.Width-max(f.sizes.SideWidth, leastSide), left+leastBesideSide)
		place(f.side, right, 0, size.Width-right, size.Height)
		place(f.sideEdge, right-reach, 0, thickness, size.Height)
	}
	f.dockEdge.Hidden = f.dock.Hidden
	if f.dock.Visible() {
		bottom -= max(f.sizes.DockHeight, leastDock)
		if bottom < least.Height+leastHistory {
			bottom = least.Height
		}
		place(f.dock, left, bottom, right-left, size.Height-bottom)
		place(f.dockEdge, left, bottom-reach, right-left, thickness)
	}
	var top float32
	if f.side.Visible() && !isBeside {
		// The pane keeps its form on view, so that the agent's questions are too. Its header is covered.
		top = bottom - least.Height
		place(f.side, left, 0, right-left, top+widgets.HeaderHeight)
	}
	place(f.pane, left, top, right-left, bottom-top)
}
