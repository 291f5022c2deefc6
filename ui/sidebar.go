package ui

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session/store"
)

const sidebarWidth = 240

// A sidebar lists the conversations, the most recently used first.
type sidebar struct {
	*fyne.Container
	window   *window
	list     *widget.List
	archived *toggle
	empty    *caption
	entries  []entry
	// selected is the index that the list marks, or -1.
	selected int
}

// An entry is a conversation as a list shows it.
type entry struct {
	id, name, detail string
	mark             fyne.ThemeColorName
}

const (
	noMark      = colorNone
	busyMark    = theme.ColorNamePrimary
	waitingMark = colorWaiting
)

func newSidebar(w *window) *sidebar {
	s := &sidebar{window: w, selected: -1, empty: newCaption()}
	s.list = widget.NewList(func() int { return len(s.entries) },
		func() fyne.CanvasObject { return newRow() },
		func(i int, object fyne.CanvasObject) {
			e, r := s.entries[i], object.(*row)
			r.onTap = func() { w.perform(act("", func() { w.goTo(e.id) })) }
			r.onMenu = func(at fyne.Position) { widget.ShowPopUpMenuAtPosition(w.menuFor(e.id), w.Canvas(), at) }
			r.set(e.name, e.detail, e.mark)
		})
	s.list.HideSeparators = true
	s.list.OnSelected = func(i int) {
		if i != s.selected {
			s.selected = i
			w.goTo(s.entries[i].id)
		}
	}
	s.archived = newToggle("Archived", func() {
		w.refresh()
		w.focusPrompt()
	})
	s.empty.segment.Style.Alignment = fyne.TextAlignCenter
	flat := func(text string, icon fyne.Resource, run func()) *widget.Button {
		return &widget.Button{Text: text, Icon: icon, Importance: widget.LowImportance, OnTapped: func() { w.perform(act(text, run)) }}
	}
	top := container.NewGridWithColumns(2, flat("New", theme.ContentAddIcon(), w.newConversation), flat("Search", theme.SearchIcon(), w.searchAll))
	bottom := container.NewGridWithColumns(3, flat("Terminal", nil, w.newTerminal), s.archived, flat("Import…", nil, w.offerImport))
	s.Container = container.New(stackedLayout{},
		tightColumn(inset(top, 6, 6), widget.NewSeparator()),
		container.NewStack(container.NewPadded(s.list), container.NewVBox(s.empty)),
		inset(bottom, 6, 8),
	)
	return s
}

// entries lists the conversations that are archived, or else the terminals and the other conversations.
func (w *window) entries(archived bool) (entries []entry) {
	for _, t := range slices.Backward(w.terminals) {
		if !archived {
			entries = append(entries, t.entry())
		}
	}
	for _, t := range slices.Backward(w.tabs) {
		if !t.conversation.Stored() && !archived {
			entries = append(entries, w.marked(entry{id: t.id, name: w.nameOf(t), detail: "Not saved"}, store.Conversation{}))
		}
	}
	now := time.Now()
	for _, c := range w.stored {
		// A turn stays in sight until it ends, since it may need an answer.
		if c.Archived == archived || !archived && c.Last == store.Running {
			where := c.Agent
			if c.Project != "" {
				where = filepath.Base(c.Project) + " · " + where
			}
			name := c.Name
			if t := w.tabOf(c.ID); name == "" && t != nil {
				c.Opening = t.written.typed
			}
			// The one on view keeps its name, so that the list is still while somebody types.
			if opening := store.NameFrom(c.Opening); name == "" && opening != "" && c.ID != w.id {
				name = "Draft: " + opening
			}
			entries = append(entries, w.marked(entry{id: c.ID, name: cmp.Or(name, unnamed), detail: formatDay(c.Updated, now) + " · " + where}, c))
		}
	}
	return entries
}

// marked says in words too what the colour of a mark does.
func (w *window) marked(e entry, c store.Conversation) entry {
	busy, asks := c.Last == store.Running, false
	if t := w.tabOf(e.id); t != nil {
		state := t.conversation.State()
		busy, asks = state.InTurn() || state.BusyElsewhere, state.Waiting()
	}
	var word string
	switch e.mark = waitingMark; {
	case asks:
		word = "Needs an answer"
	case busy:
		e.mark, word = busyMark, "Working"
	case c.Last == store.Interrupted || c.Last == store.Failed:
		e.mark, word = theme.ColorNameError, strings.ToUpper(string(c.Last[:1]))+string(c.Last[1:])
	case w.unseen[e.id]:
		e.mark, word = theme.ColorNameSuccess, "Waiting for you"
	default:
		e.mark = noMark
		return e
	}
	e.detail = word + " · " + e.detail
	return e
}

func formatDay(t, now time.Time) string {
	switch {
	case t.Year() != now.Year():
		return t.Format("2 Jan 2006")
	case t.YearDay() != now.YearDay():
		return t.Format("2 Jan")
	default:
		return t.Format("15:04")
	}
}

func (s *sidebar) show() {
	w := s.window
	if entries := w.entries(s.archived.on); !slices.Equal(entries, s.entries) {
		s.entries = entries
		s.list.Refresh()
	}
	if setVisible(s.empty, len(s.entries) == 0 && s.archived.on) {
		s.empty.set("Nothing is archived.", colorQuietText)
	}
	// The list scrolls to what it selects, which must not happen under somebody who is browsing it.
	if index := slices.IndexFunc(s.entries, func(e entry) bool { return e.id == w.shownID() }); index != s.selected {
		offset := s.list.GetScrollOffset()
		if s.selected = index; index < 0 {
			s.list.UnselectAll()
		} else {
			s.list.Select(index)
		}
		s.list.ScrollToOffset(offset)
	}
}

func (s *sidebar) reveal() {
	if s.selected >= 0 {
		s.list.ScrollTo(s.selected)
	}
}

func (w *window) toggleSidebar() {
	setVisible(w.sidebar.Container, !w.sidebar.Visible())
	w.Content().Refresh()
}

// stepConversation goes down the list, or up for a negative direction, and round.
func (w *window) stepConversation(direction int) {
	if s := w.sidebar; len(s.entries) > 0 {
		from := s.selected
		if from < 0 && direction < 0 {
			from = 0
		}
		w.goTo(s.entries[(from+direction+len(s.entries))%len(s.entries)].id)
	}
}
