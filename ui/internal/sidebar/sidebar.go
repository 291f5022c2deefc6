// Package sidebar is the list of conversations and terminals, and what is done to a conversation
// as a whole: search, rename, archive, delete, import and export.
package sidebar

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session/client"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

// Links is what the sidebar asks of others.
type Links struct {
	// Live returns what the window knows and the store does not.
	Live func() Live
	// GoTo shows a conversation or a terminal, and GoToMatch a conversation at a match.
	GoTo      func(id string)
	GoToMatch func(client.Hit)
	// Leave shows another conversation if this one is on view.
	Leave func(id string)
	// Close lets go of a conversation that is open, and returns what ends when that is done. It is nil if none is open.
	Close                        func(id string) <-chan struct{}
	NewConversation, NewTerminal func()
	ShowChanges, OpenOwnUI       func(id string)
	// TerminalMenu returns nil for an id that is no terminal's.
	TerminalMenu func(id string) []*shell.Action
	// Selection returns the text that is selected in the pane on view.
	Selection func() string
}

// A Sidebar lists the terminals, and then the conversations, the most recently used first.
type Sidebar struct {
	services shell.Services
	links    Links
	content  *fyne.Container
	list     *widget.List
	archived *widgets.Toggle
	empty    *widgets.Caption

	// stored lists every conversation, and byID has the index of each.
	stored []client.Conversation
	byID   map[string]int
	live   Live
	// rows is what the list has, and selected the index of the one on view, or -1.
	rows     []row
	selected int
	// outdated is set until rows has been made again, and undrawn from then until the list has been refreshed.
	outdated, undrawn bool
	// revealing is set while the list has yet to scroll to the row on view.
	revealing bool
	// lastSearch is the query with which the search opens.
	lastSearch string
	// offers has what each agent can do.
	offers []client.Setup
}

// New returns an empty Sidebar. The offers are the agents that can be chosen.
func New(services shell.Services, offers []client.Setup, links Links) *Sidebar {
	s := &Sidebar{services: services, links: links, offers: offers, selected: -1, empty: widgets.NewCaption().Centred()}
	s.list = widget.NewList(func() int { return len(s.rows) }, func() fyne.CanvasObject { return widgets.NewRow() }, s.drawRow)
	s.list.HideSeparators = true
	s.list.OnSelected = func(i int) {
		if i != s.selected {
			links.GoTo(s.idOf(s.rows[i]))
		}
	}
	s.archived = widgets.NewToggle("Archived", func() { services.AndGoHome(func() { s.outdated = true }) })
	s.empty.Set("Nothing is archived.", widgets.ColorQuietText)
	button := func(text string, icon fyne.Resource, run func()) *widget.Button {
		return widgets.FlatButton(text, icon, services.Keys.Guarded(run))
	}
	top := container.NewGridWithColumns(2, button("New", theme.ContentAddIcon(), links.NewConversation), button("Search", theme.SearchIcon(), s.SearchAll))
	bottom := container.NewGridWithColumns(3, button("Terminal", nil, links.NewTerminal), s.archived, button("Import…", nil, s.OfferImport))
	s.content = widgets.Stacked(
		widgets.TightColumn(widgets.Inset(top, 6, 6), widget.NewSeparator()),
		container.NewStack(container.NewPadded(s.list), container.NewVBox(s.empty)),
		widgets.Inset(bottom, 6, 8))
	return s
}

func (s *Sidebar) drawRow(i int, object fyne.CanvasObject) {
	e, shown := s.entryOf(s.rows[i]), object.(*widgets.Row)
	shown.OnTap = s.services.Keys.Guarded(func() { s.links.GoTo(e.ID) })
	shown.OnMenu = func(at fyne.Position) { s.services.Keys.PopUpAt(at, s.Menu(e.ID)) }
	shown.Set(e.Name, e.Detail, e.Mark)
}

// SetList takes the store's conversations, the most recently used first.
func (s *Sidebar) SetList(list []client.Conversation) {
	s.stored = list
	s.byID = make(map[string]int, len(list))
	for i, c := range list {
		s.byID[c.ID] = i
	}
	s.makeRows()
}

// List returns what SetList was given last.
func (s *Sidebar) List() []client.Conversation { return s.stored }

// Stored returns one of those.
func (s *Sidebar) Stored(id string) (c client.Conversation, ok bool) {
	i, ok := s.byID[id]
	if !ok {
		return c, false
	}
	return s.stored[i], true
}

// Content implements [shell.Part].
func (s *Sidebar) Content() fyne.CanvasObject { return s.content }

// Update implements [shell.Part]. While nothing in the list changes, its cost does not depend on the list's length.
func (s *Sidebar) Update() {
	live := s.links.Live()
	if live.Shown != s.live.Shown {
		s.revealing = true
		if c, _ := s.Stored(live.Shown); s.archived.On() && !c.Archived {
			s.archived.Flip()
		}
	}
	if s.outdated || !live.equal(s.live) {
		s.live = live
		s.makeRows()
	}
}

// Draw implements [shell.Part].
func (s *Sidebar) Draw() {
	if !s.undrawn {
		return
	}
	s.undrawn = false
	widgets.SetVisible(s.empty, len(s.rows) == 0 && s.archived.On())
	s.list.Refresh()
	// The list scrolls to what it selects, which must not happen under somebody who is browsing it.
	offset := s.list.GetScrollOffset()
	if s.selected < 0 {
		s.list.UnselectAll()
		return
	}
	s.list.Select(s.selected)
	s.list.ScrollToOffset(offset)
	if s.revealing {
		s.revealing = false
		s.list.ScrollTo(s.selected)
	}
}

func (s *Sidebar) makeRows() {
	s.rows = s.rowsOf(s.archived.On())
	s.selected = slices.IndexFunc(s.rows, func(r row) bool { return s.idOf(r) == s.live.Shown })
	s.outdated = false
	s.undrawn = true
}

// Step goes down the list, or up for a negative direction, and round.
func (s *Sidebar) Step(direction int) {
	count := len(s.rows)
	if count == 0 {
		return
	}
	from := s.selected
	if from < 0 && direction < 0 {
		from = 0
	}
	s.links.GoTo(s.idOf(s.rows[(from+direction+count)%count]))
}

// Entries returns what the list shows.
func (s *Sidebar) Entries() (entries []shell.Entry) {
	for _, r := range s.rows {
		entries = append(entries, s.entryOf(r))
	}
	return entries
}

// PickConversation goes to a conversation by words of its name or folder.
func (s *Sidebar) PickConversation() {
	var entries []shell.Entry
	for _, r := range s.rowsOf(false) {
		entries = append(entries, s.entryOf(r))
	}
	for _, r := range s.rowsOf(true) {
		e := s.entryOf(r)
		e.Detail = "Archived · " + e.Detail
		entries = append(entries, e)
	}
	s.services.Dialogs.PickByName("Go to a conversation", "conversation", entries, s.links.GoTo)
}
