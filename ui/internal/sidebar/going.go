package sidebar

import (
	"path/filepath"
	"slices"

	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// Entries returns what the list has, with the conversations that it has folded away.
func (s *Sidebar) Entries() []shell.Entry { return s.entriesOf(s.groupsOf(s.archived.On())) }

func (s *Sidebar) entriesOf(groups []*group) (entries []shell.Entry) {
	for _, g := range groups {
		for _, r := range g.rows {
			entries = append(entries, s.entryOf(r))
		}
	}
	return entries
}

func (s *Sidebar) indexOfShown(entries []shell.Entry) int {
	return slices.IndexFunc(entries, func(e shell.Entry) bool { return e.ID == s.live.Shown })
}

// Step goes down the list, or up for a negative direction, and round.
func (s *Sidebar) Step(direction int) {
	entries := s.Entries()
	if len(entries) == 0 {
		return
	}
	from := s.indexOfShown(entries)
	if from < 0 && direction < 0 {
		from = 0
	}
	s.links.GoTo(entries[(from+direction+len(entries))%len(entries)].ID)
}

// NextWaiting goes to the next conversation that asks. If none does, it goes to one that has ended out of sight, or has prompts that were not sent.
func (s *Sidebar) NextWaiting() {
	entries := s.entriesOf(s.groupsOf(false))
	from := s.indexOfShown(entries)
	others := slices.Concat(entries[from+1:], entries[:max(from, 0)])
	for _, word := range []string{asks, done, notSent} {
		if i := slices.IndexFunc(others, func(e shell.Entry) bool { return e.Note == word }); i >= 0 {
			s.links.GoTo(others[i].ID)
			return
		}
	}
	s.services.Remarks.Say("No other conversation is waiting for you.")
}

// Picks returns what the palette offers of the list: terminals, conversations by recency, and projects.
func (s *Sidebar) Picks() (places, projects []shell.Pick) {
	pick := func(e shell.Entry, where string) shell.Pick {
		title := []widgets.Run{widgets.Plain(e.Name), widgets.Quiet("   " + where)}
		return shell.Pick{Title: title, Mark: e.Mark, Note: e.Note, Choose: func() { s.links.GoTo(e.ID) }}
	}
	for _, g := range s.groupsOf(false) {
		for _, r := range g.rows {
			if r.entry != nil {
				places = append(places, pick(*r.entry, g.heading))
			}
		}
	}
	var archived []shell.Pick
	seen := map[string]bool{"": true}
	standsFor := s.representatives()
	for i, c := range s.stored {
		if c.Tree != "" && standsFor[c.Tree] != c.ID {
			continue
		}
		where := c.Agent
		if c.Project != "" {
			where = filepath.Base(c.Project) + " · " + where
		}
		if c.Archived {
			archived = append(archived, pick(s.entryOf(row{index: i}), "Archived · "+where))
		} else {
			places = append(places, pick(s.entryOf(row{index: i}), where))
		}
		if !seen[c.Project] {
			seen[c.Project] = true
			title := []widgets.Run{widgets.Quiet("New conversation in "), widgets.Plain(words.ShortPath(c.Project))}
			projects = append(projects, shell.Pick{Title: title, Choose: func() { s.links.NewConversationIn(c.Project) }})
		}
	}
	return append(places, archived...), projects
}
