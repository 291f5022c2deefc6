// Package shell is the window's frame. It shows one pane beside the sidebar, routes keys
// to that pane's actions, and gives every pane the same few services.
//
// The window changes in two steps. Update acts on what has happened, and Draw makes the
// widgets show the state. Output from a program causes only a Draw, which changes nothing else.
package shell

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"turnview/assets"
	"turnview/session/client"
	"turnview/session/settings"
	"turnview/ui/internal/widgets"
)

// A Part is anything in the window that has state of its own.
type Part interface {
	Content() fyne.CanvasObject
	// Update acts on what has happened since the last call.
	Update()
	// Draw makes the widgets show the state, and does nothing else.
	Draw()
}

// A Pane is a Part that fills the window beside the sidebar.
type Pane interface {
	Part
	// Title names what it shows.
	Title() string
	// Menus returns its actions, with the window's own among them. It is called once.
	Menus(Common) []Menu
	// Home is what has the focus when nothing else needs it, and TypingTarget what gets a key that nothing was focused for.
	Home() fyne.Focusable
	TypingTarget() fyne.Focusable
	// Drop takes files that were dropped on the window.
	Drop(files []fyne.URI)
	// LinesAdded counts its lines of output so far, by which a flood is told.
	LinesAdded() int
}

// A Dock is a Pane that can be shown under another.
type Dock interface {
	Pane
	// Owns reports whether a widget is one of its own.
	Owns(fyne.Focusable) bool
}

// A Side is a Part that can be shown beside a Pane. While it has the focus, its keys come before the Pane's.
type Side interface {
	Part
	// Actions is called once.
	Actions() []*Action
	Home() fyne.Focusable
	// Owns reports whether a widget is one of its own.
	Owns(fyne.Focusable) bool
}

// Services is all that a pane knows of the window.
type Services struct {
	Tasks       *Tasks
	Keys        *Keys
	Dialogs     *Dialogs
	Focus       *Focus
	Remarks     *Remarks
	Preferences *Preferences
	// Env is the environment of the programs that a pane starts. Nil means our own.
	Env []string
}

// Icon is the program's.
var Icon = fyne.NewStaticResource("turnview.png", assets.Icon)

// A Shell is a window with its services. All of it belongs to the UI thread.
type Shell struct {
	Services
	Window fyne.Window
	// OnUpdate, if set, comes before each Update of the pane on view.
	OnUpdate func()
	Common   Common

	// Sizes may be set before the window is shown. OnResized, if set, is called when the person has changed them.
	Sizes     Sizes
	OnResized func()

	frame   *frame
	sidebar Part
	pane    Pane
	dock    Dock
	side    Side
	keymaps map[Pane]*keymap
}

// New returns a Shell whose window is empty, and not yet shown.
func New(app fyne.App, c *client.Client, file settings.File) *Shell {
	app.SetIcon(Icon)
	s := &Shell{Window: app.NewWindow("Turnview"), Sizes: Sizes{SidebarWidth: usualSidebar, DockHeight: usualDock, SideWidth: usualSide}, keymaps: map[Pane]*keymap{}}
	s.frame = newFrame(&s.Sizes, s.resized)
	s.Tasks = newTasks(c, s.update, s.draw)
	s.Focus = &Focus{canvas: s.Window.Canvas(), shell: s}
	s.Dialogs = &Dialogs{window: s.Window, tasks: s.Tasks, focus: s.Focus}
	s.Keys = newKeys(s.Window, s.Tasks, s.Dialogs, s.Focus)
	s.Dialogs.router = s.Keys
	s.Remarks = &Remarks{tasks: s.Tasks}
	s.Preferences = newPreferences(file, s.Dialogs)

	s.Window.SetOnDropped(s.drop)
	s.Window.SetPadded(false)
	s.Window.SetContent(s.frame.Container)
	return s
}

// SetSidebar puts a Part beside the panes.
func (s *Shell) SetSidebar(sidebar Part) {
	s.sidebar = sidebar
	s.frame.sidebar.Objects = []fyne.CanvasObject{sidebar.Content()}
}

// ToggleSidebar shows or hides it.
func (s *Shell) ToggleSidebar() {
	s.Sizes.SidebarHidden = !s.Sizes.SidebarHidden
	s.frame.Refresh()
	s.resized()
}

func (s *Shell) resized() {
	s.Focus.GoHome()
	if s.OnResized != nil {
		s.OnResized()
	}
}

// SetDock gives the window its Dock, hidden. It needs Common.
func (s *Shell) SetDock(dock Dock) {
	s.dock = dock
	s.Keys.docked = s.Keys.newKeymap(dock.Menus(s.Common))
	s.frame.dock.Objects = []fyne.CanvasObject{dock.Content()}
}

// DockIsShown reports whether the Dock is under the pane.
func (s *Shell) DockIsShown() bool { return s.frame.dock.Visible() }

// ShowDock shows or hides it. It does not take the focus, and gives that up when it is hidden.
func (s *Shell) ShowDock(shown bool) {
	hadFocus := s.Focus.IsInDock()
	if !widgets.SetVisible(s.frame.dock, shown) {
		return
	}
	s.frame.Refresh()
	if hadFocus {
		s.Focus.GoHome()
	}
}

// SetSide gives the window its Side, hidden.
func (s *Shell) SetSide(side Side) {
	s.side = side
	s.Keys.beside = s.Keys.newKeymap([]Menu{{Actions: side.Actions()}})
	// It may lie over a pane's header, which must neither show through nor take its clicks.
	s.frame.side.Objects = []fyne.CanvasObject{widgets.NewSwatch(0, theme.ColorNameBackground), widgets.NewTapArea(func() {}), side.Content()}
}

// SideIsShown reports whether the Side is on view.
func (s *Shell) SideIsShown() bool { return s.frame.side.Visible() }

// ShowSide is ShowDock for the Side.
func (s *Shell) ShowSide(shown bool) {
	hadFocus := s.Focus.IsInSide()
	if !widgets.SetVisible(s.frame.side, shown) {
		return
	}
	s.frame.Refresh()
	if hadFocus {
		s.Focus.GoHome()
	}
}

// ToggleWideSide gives the Side the history's place, or takes that back.
func (s *Shell) ToggleWideSide() {
	s.Sizes.SideIsWide = !s.Sizes.SideIsWide
	s.frame.Refresh()
	s.resized()
}

// Pane returns the one on view.
func (s *Shell) Pane() Pane { return s.pane }

// Show puts a pane on view, with its menus, and gives it the focus.
func (s *Shell) Show(pane Pane) {
	if pane != s.pane {
		s.Window.Canvas().Unfocus()
		s.pane = pane
		s.Remarks.Drop()
		if s.keymaps[pane] == nil {
			s.keymaps[pane] = s.Keys.newKeymap(pane.Menus(s.Common))
		}
		s.Keys.use(s.keymaps[pane])
		s.frame.pane.Objects = []fyne.CanvasObject{pane.Content()}
		s.Tasks.Refresh()
		s.Window.Content().Refresh()
	}
	s.Tasks.Refresh()
	s.Focus.Set(pane.Home())
}

func (s *Shell) drop(_ fyne.Position, files []fyne.URI) {
	if !s.Dialogs.IsOpen() {
		s.Focus.pane().Drop(files)
		s.Tasks.Refresh()
	}
}

func (s *Shell) update() {
	if s.pane == nil {
		return
	}
	if s.OnUpdate != nil {
		s.OnUpdate()
	}
	s.pane.Update()
	if s.DockIsShown() {
		s.dock.Update()
	}
	if s.SideIsShown() {
		s.side.Update()
	}
	if s.sidebar != nil {
		s.sidebar.Update()
	}
}

func (s *Shell) draw() (linesAdded int) {
	if s.pane == nil {
		return 0
	}
	if title := "Turnview · " + client.Shorten(s.pane.Title(), 48); s.Window.Title() != title {
		s.Window.SetTitle(title)
	}
	if s.Tasks.isMinimised.Load() {
		return s.pane.LinesAdded()
	}
	s.recoverFromPause()
	s.pane.Draw()
	linesAdded = s.pane.LinesAdded()
	if s.DockIsShown() {
		s.dock.Draw()
		linesAdded += s.dock.LinesAdded()
	}
	if s.SideIsShown() {
		s.side.Draw()
	}
	if s.sidebar != nil {
		s.sidebar.Draw()
	}
	s.Keys.drawMenus()
	return linesAdded
}

// SetMinimised stops the drawing of all but the title, or takes it up again.
func (s *Shell) SetMinimised(minimised bool) {
	s.Tasks.isMinimised.Store(minimised)
	s.Tasks.RefreshSoon()
}

// recoverFromPause makes a window paint again after the process has been suspended for a minute. By then
// Fyne has forgotten which canvas each object is on, so no refresh of one would ever reach the screen.
func (s *Shell) recoverFromPause() {
	content := s.Window.Content()
	if fyne.CurrentApp().Driver().CanvasForObject(content) == nil {
		content.Refresh()
		s.Window.Canvas().Refresh(content)
	}
}
