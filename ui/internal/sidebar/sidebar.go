// Package sidebar is the list of conversations and terminals, and what is done to a conversation
// as a whole: search, rename, archive, delete, import and export.
package sidebar

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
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
	Close           func(id string) <-chan struct{}
	NewConversation func()
	// NewConversationIn takes a project.
	NewConversationIn                     func(folder string)
	ShowChanges, Commit, Merge, OpenOwnUI func(id string)
	// TerminalMenu returns nil for an id that is no terminal's.
	TerminalMenu func(id string) []*shell.Action
	// Selection returns the text that is selected in the pane on view.
	Selection func() string
}

// A Sidebar lists the terminals, and then the conversations by project, the most recently used first.
type Sidebar struct {
	services shell.Services
	links    Links
	content  *fyne.Container
	list     *widgets.List
	archived *widgets.Toggle
	empty    *widgets.Caption

	// stored lists every conversation, and byID has the index of each.
	stored       []client.Conversation
	byID         map[string]int
	worktreesKey string
	// branches counts the conversations of each tree.
	branches map[string]int
	live     Live
	// rows is what the list has, and selected the index of the one on view, or -1.
	rows     []row
	selected int
	// unfolded has the keys of the groups that list all their conversations.
	unfolded map[string]bool
	// aged is when the ages on view were worked out, and ageing draws the list again when they are a minute old.
	aged   time.Time
	ageing *time.Timer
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
	s := &Sidebar{services: services, links: links, offers: offers, selected: -1, unfolded: map[string]bool{}, empty: widgets.NewCaption().Centred()}
	newRow := func() fyne.CanvasObject {
		row := widgets.NewRow()
		row.Detail.Hide()
		row.Icon.SetResource(theme.NewColoredResource(widgets.BranchIcon, widgets.ColorQuietText))
		return row
	}
	s.list = widgets.NewList(services.Keys, func() int { return len(s.rows) }, newRow, s.drawRow)
	s.archived = widgets.NewToggle("Archived", func() { services.AndGoHome(func() { s.outdated = true }) })
	s.empty.Set("Nothing is archived.", widgets.ColorQuietText)
	button := func(text string, icon fyne.Resource, run func()) *widgets.Button {
		b := widgets.FlatButton(text, icon, services.Keys.Guarded(run))
		b.Leading = true
		return b
	}
	top := widgets.SpacedColumn(2, button("New conversation", theme.ContentAddIcon(), links.NewConversation), button("Search all", theme.SearchIcon(), s.SearchAll))
	settings := widgets.FlatButton("Settings", theme.SettingsIcon(), services.Keys.Guarded(services.Preferences.Edit))
	bottom := container.NewHBox(settings, layout.NewSpacer(), s.archived.Button)
	s.content = container.NewStack(widgets.NewSwatch(0, widgets.ColorPanel), widgets.Stacked(
		widgets.Inset(top, 8, 8),
		container.NewStack(widgets.Padded(s.list, 0, 8), container.NewVBox(s.empty)),
		widgets.Inset(bottom, 4, 3)))
	return s
}

func (s *Sidebar) drawRow(i int, object fyne.CanvasObject) {
	r, shown, keys := s.rows[i], object.(*widgets.Row), s.services.Keys
	e := shell.Entry{Mark: widgets.ColorNone}
	shown.OnMenu = nil
	shown.OnTap = s.services.Focus.GoHome
	switch {
	case r.heading != "":
		shown.Title.Set(widgets.Run{Text: r.heading, Color: widgets.ColorQuietText, Bold: true})
		if filepath.IsAbs(r.group) {
			begin := shell.Act("New conversation in "+words.ShortPath(r.group), func() { s.links.NewConversationIn(r.group) })
			shown.OnMenu = func(at fyne.Position) { keys.PopUpAt(at, []*shell.Action{begin}) }
		}
	case r.more != 0:
		label := fmt.Sprint(r.more, " more")
		if r.more < 0 {
			label = "Fewer"
		}
		shown.Title.Set(widgets.Quiet(label))
		shown.OnTap = func() {
			s.unfolded[r.group] = r.more > 0
			s.services.AndGoHome(func() { s.outdated = true })
		}
	default:
		e = s.entryOf(r)
		shown.Title.Set(widgets.Plain(e.Name))
		shown.OnTap = keys.Guarded(func() { s.links.GoTo(e.ID) })
		shown.OnMenu = func(at fyne.Position) { keys.PopUpAt(at, s.Menu(e.ID)) }
	}
	note := widgets.Quiet(e.Note)
	if e.Mark == widgets.ColorWaiting {
		note.Color = e.Mark
	}
	shown.Note.Set(note)
	shown.Mark.Set(e.Mark)
	widgets.SetVisible(shown.Mark, r.heading == "")
	widgets.SetVisible(shown.Icon, r.isEntry() && r.entry == nil && s.stored[r.index].Worktree.Name != "")
	shown.Refresh()
}

// SetList takes the store's conversations, the most recently used first.
func (s *Sidebar) SetList(list []client.Conversation) {
	s.stored = list
	s.byID = make(map[string]int, len(list))
	s.branches = map[string]int{}
	var key strings.Builder
	for i, c := range list {
		s.byID[c.ID] = i
		if c.Tree != "" {
			s.branches[c.Tree]++
		}
		if c.Worktree.IsOpen() && c.Last != client.Running {
			fmt.Fprint(&key, c.ID, c.Turns, c.Edition)
		}
	}
	s.worktreesKey = key.String()
	s.makeRows()
}

// List returns what SetList was given last.
func (s *Sidebar) List() []client.Conversation { return s.stored }

// WorktreesKey changes whenever a turn in a worktree has ended or been undone, or a worktree has come or gone.
func (s *Sidebar) WorktreesKey() string { return s.worktreesKey }

// CountBranches returns how many conversations a tree has.
func (s *Sidebar) CountBranches(tree string) int { return s.branches[tree] }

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
	if !s.undrawn && time.Since(s.aged) < time.Minute {
		return
	}
	s.undrawn = false
	s.aged = time.Now()
	if s.ageing != nil {
		s.ageing.Stop()
	}
	s.ageing = time.AfterFunc(time.Minute, s.services.Tasks.DrawSoon)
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
	s.rows = s.rowsOf(s.groupsOf(s.archived.On()))
	s.selected = slices.IndexFunc(s.rows, func(r row) bool { return r.isEntry() && s.idOf(r) == s.live.Shown })
	s.outdated = false
	s.undrawn = true
}

// ShowOrHideArchived switches between the two lists.
func (s *Sidebar) ShowOrHideArchived() { s.archived.Flip() }
