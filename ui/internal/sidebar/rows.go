package sidebar

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// Live is what the window knows of the list, and the store does not.
type Live struct {
	// Shown is the id of the conversation or the terminal on view.
	Shown     string
	Terminals []shell.Entry
	// Open has the conversations that the window has open, and Unseen the ids of those whose turn ended out of sight.
	Open   []Open
	Unseen []string
}

// An Open is a conversation that the window has open.
type Open struct {
	ID                   string
	Trial, Busy, Waiting bool
	// Draft is the start of its unsent prompt, if it has no name. The current one's is left out, so that the list is still while somebody types.
	Draft string
}

func (l Live) equal(other Live) bool {
	return l.Shown == other.Shown && slices.Equal(l.Terminals, other.Terminals) && slices.Equal(l.Open, other.Open) && slices.Equal(l.Unseen, other.Unseen)
}

func (l Live) open(id string) (Open, bool) {
	if i := slices.IndexFunc(l.Open, func(o Open) bool { return o.ID == id }); i >= 0 {
		return l.Open[i], true
	}
	return Open{}, false
}

// A row is a place in the list. Its text is made only when it is on view.
type row struct {
	// index is that of a stored conversation, unless entry is set.
	index int
	entry *shell.Entry
}

// rowsOf lists the conversations that are archived, or else the terminals, the trials and the other conversations.
func (s *Sidebar) rowsOf(archived bool) (rows []row) {
	if !archived {
		for _, e := range s.live.Terminals {
			rows = append(rows, row{entry: &e})
		}
		for _, o := range slices.Backward(s.live.Open) {
			if o.Trial {
				e := s.marked(shell.Entry{ID: o.ID, Name: "Trial conversation", Detail: "Not saved"}, client.Conversation{})
				rows = append(rows, row{entry: &e})
			}
		}
	}
	for i := range s.stored {
		// A turn stays in sight until it ends, since it may need an answer.
		if c := &s.stored[i]; c.Archived == archived || !archived && c.Last == client.Running {
			rows = append(rows, row{index: i})
		}
	}
	return rows
}

func (s *Sidebar) idOf(r row) string {
	if r.entry != nil {
		return r.entry.ID
	}
	return s.stored[r.index].ID
}

func (s *Sidebar) entryOf(r row) shell.Entry {
	if r.entry != nil {
		return *r.entry
	}
	c := s.stored[r.index]
	where := c.Agent
	if c.Project != "" {
		where = filepath.Base(c.Project) + " · " + where
	}
	return s.marked(shell.Entry{ID: c.ID, Name: s.nameOf(c), Detail: formatDay(c.Updated, time.Now()) + " · " + where}, c)
}

// nameOf names a conversation with no name by its draft.
func (s *Sidebar) nameOf(c client.Conversation) string {
	draft := c.Opening
	if o, isOpen := s.live.open(c.ID); isOpen {
		draft = o.Draft
	}
	if draft = client.NameFrom(draft); c.Name == "" && draft != "" {
		return "Draft: " + draft
	}
	return cmp.Or(c.Name, conversation.Unnamed)
}

// marked says in words too what the colour of a mark does.
func (s *Sidebar) marked(e shell.Entry, c client.Conversation) shell.Entry {
	busy, waiting := c.Last == client.Running, c.Waiting != ""
	if o, isOpen := s.live.open(e.ID); isOpen {
		busy, waiting = o.Busy, o.Waiting
	}
	var word string
	switch {
	case waiting:
		e.Mark, word = widgets.ColorWaiting, "Needs an answer"
	case busy:
		e.Mark, word = theme.ColorNamePrimary, "Working"
	case (c.Last == client.Interrupted || c.Last == client.Failed) && !c.LastImported:
		e.Mark, word = theme.ColorNameError, words.Sentence(string(c.Last))
	case c.Held > 0:
		e.Mark, word = widgets.ColorWaiting, words.Plural(c.Held, "prompt")+" not sent"
	case slices.Contains(s.live.Unseen, e.ID):
		e.Mark, word = theme.ColorNameSuccess, "Waiting for you"
	default:
		e.Mark = widgets.ColorNone
		return e
	}
	e.Detail = word + " · " + e.Detail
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
