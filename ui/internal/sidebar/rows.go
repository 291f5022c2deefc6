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

// shownInProject is how many of a project's conversations are listed until the rest is asked for.
const shownInProject = 6

// A row is a place in the list. Its text is made only when it is on view.
type row struct {
	// index is that of a stored conversation, unless one of the others is set.
	index int
	entry *shell.Entry
	// heading names a group. With more, the row stands for so many others of the group's, or if that is negative it hides them again.
	heading string
	group   string
	more    int
}

func (r row) isEntry() bool { return r.heading == "" && r.more == 0 }

// A group is the rows under one heading. Its key is a project's path, or else the heading.
type group struct {
	key, heading string
	rows         []row
}

const pinned, noProject = "Pinned", "No project"

// groupsOf lists the conversations that are archived, or else the terminals, the trials and the other conversations. Projects come by recency.
func (s *Sidebar) groupsOf(archived bool) []*group {
	groups := []*group{{heading: "Terminals"}, {heading: "Not saved"}, {heading: pinned}}
	if !archived {
		for _, e := range s.live.Terminals {
			groups[0].rows = append(groups[0].rows, row{entry: &e})
		}
		for _, o := range slices.Backward(s.live.Open) {
			if o.Trial {
				e := s.marked(shell.Entry{ID: o.ID, Name: "Trial conversation"}, client.Conversation{})
				groups[1].rows = append(groups[1].rows, row{entry: &e})
			}
		}
	}
	byProject := map[string]*group{}
	standsFor := s.representatives()
	for i := range s.stored {
		c := &s.stored[i]
		// A turn stays in sight until it ends, since it may need an answer.
		if c.Archived != archived && (archived || c.Last != client.Running) {
			continue
		}
		if c.Tree != "" && standsFor[c.Tree] != c.ID && c.Last != client.Running {
			continue
		}
		g := byProject[c.Project]
		if c.Pinned {
			g = groups[2]
		} else if g == nil {
			g = &group{key: cmp.Or(c.Project, noProject)}
			g.heading = filepath.Base(g.key)
			byProject[c.Project] = g
			groups = append(groups, g)
		}
		g.rows = append(g.rows, row{index: i})
	}
	tellApart(groups[3:])
	return slices.DeleteFunc(groups, func(g *group) bool { return len(g.rows) == 0 })
}

// representatives returns, for each tree, the id of the branch that its row stands for: the one on view, or else the one used last.
func (s *Sidebar) representatives() map[string]string {
	ids := map[string]string{}
	for _, c := range s.stored {
		if c.Tree != "" && (ids[c.Tree] == "" || c.ID == s.live.Shown) {
			ids[c.Tree] = c.ID
		}
	}
	return ids
}

// tellApart adds the folder above to the headings of projects that have the same name.
func tellApart(groups []*group) {
	count := map[string]int{}
	for _, g := range groups {
		count[g.heading]++
	}
	for _, g := range groups {
		if count[g.heading] > 1 {
			g.heading = filepath.Join(filepath.Base(filepath.Dir(g.key)), g.heading)
		}
	}
}

// rowsOf leaves out a project's older conversations, but never one that is on view or has a mark.
func (s *Sidebar) rowsOf(groups []*group) (rows []row) {
	for _, g := range groups {
		rows = append(rows, row{heading: g.heading, group: g.key})
		hidden := 0
		for i, r := range g.rows {
			if i < shownInProject || g.key == "" || s.unfolded[g.key] || s.standsOut(s.stored[r.index]) {
				rows = append(rows, r)
			} else {
				hidden++
			}
		}
		if hidden > 0 {
			rows = append(rows, row{group: g.key, more: hidden})
		} else if s.unfolded[g.key] {
			rows = append(rows, row{group: g.key, more: -1})
		}
	}
	return rows
}

func (s *Sidebar) standsOut(c client.Conversation) bool {
	mark := s.marked(shell.Entry{ID: c.ID}, c).Mark
	return c.ID == s.live.Shown || mark != widgets.ColorNone && mark != theme.ColorNameError
}

func (s *Sidebar) idOf(r row) string {
	switch {
	case !r.isEntry():
		return ""
	case r.entry != nil:
		return r.entry.ID
	default:
		return s.stored[r.index].ID
	}
}

func (s *Sidebar) entryOf(r row) shell.Entry {
	if r.entry != nil {
		return *r.entry
	}
	c := s.stored[r.index]
	return s.marked(shell.Entry{ID: c.ID, Name: s.nameOf(c), Note: words.Age(time.Since(c.Updated))}, c)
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

// marked says in a word too what the colour of a mark does.
func (s *Sidebar) marked(e shell.Entry, c client.Conversation) shell.Entry {
	busy, waiting := c.Last == client.Running, c.Waiting != ""
	if o, isOpen := s.live.open(e.ID); isOpen {
		busy, waiting = o.Busy, o.Waiting
	}
	switch {
	case waiting:
		e.Mark, e.Note = widgets.ColorWaiting, asks
	case busy:
		e.Mark, e.Note = theme.ColorNamePrimary, "works"
	case (c.Last == client.Interrupted || c.Last == client.Failed) && !c.LastImported:
		e.Mark, e.Note = theme.ColorNameError, string(c.Last)
	case c.Held > 0:
		e.Mark, e.Note = widgets.ColorWaiting, notSent
	case slices.Contains(s.live.Unseen, e.ID):
		e.Mark, e.Note = theme.ColorNameSuccess, done
	default:
		e.Mark = widgets.ColorNone
	}
	return e
}

// The words of conversations that wait for the person.
const asks, notSent, done = "asks", "not sent", "done"
