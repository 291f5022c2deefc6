package shell

import (
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"turnview/ui/internal/widgets"
)

// unaskedPlaces is how many conversations the palette lists before anything is typed, so that its actions are in reach.
const unaskedPlaces = 8

// ShowPalette offers conversations, projects, and every action of the pane on view that applies.
func (s *Shell) ShowPalette(conversations, projects []Pick) {
	actions := s.Keys.picks(s.DockIsShown(), s.SideIsShown())
	p := s.Dialogs.NewPicker("Go to, or do", "A conversation, a project or an action")
	p.Query.OnChanged = func(query string) {
		picks := slices.Concat(conversations[:min(len(conversations), unaskedPlaces)], projects, actions)
		if query = strings.TrimSpace(query); query != "" {
			picks = matching(slices.Concat(conversations, projects, actions), query)
		}
		summary := "Up and Down choose, and Enter goes."
		if len(picks) == 0 {
			summary = "Nothing has that name."
		}
		p.SetPicks(picks, widgets.Quiet(summary), false)
	}
	p.Query.OnChanged("")
}

// matching puts first the picks that start with a query, and then those that have its words. Only if there are none does it match letter by letter.
func matching(picks []Pick, query string) []Pick {
	var starting, others []Pick
	var names []string
	for _, pick := range picks {
		var name string
		for _, run := range pick.Title {
			name += run.Text
		}
		names = append(names, name)
		switch {
		case strings.HasPrefix(strings.ToLower(name), strings.ToLower(query)):
			starting = append(starting, pick)
		case HasWords(name, query):
			others = append(others, pick)
		}
	}
	if len(starting)+len(others) == 0 {
		for _, match := range fuzzy.Find(query, names) {
			others = append(others, picks[match.Index])
		}
	}
	return append(starting, others...)
}

func (k *Keys) picks(withDock, withSide bool) (picks []Pick) {
	actions := k.current.actions
	if k.focus.IsInDock() {
		actions = slices.Concat(k.docked.actions, actions)
	} else if withDock {
		actions = slices.Concat(actions, k.docked.actions)
	}
	if k.focus.IsInSide() {
		actions = slices.Concat(k.beside.actions, actions)
	} else if withSide {
		actions = slices.Concat(actions, k.beside.actions)
	}
	listed := map[string]bool{"": true}
	for _, a := range actions {
		if listed[a.label] || a.disabled() {
			continue
		}
		listed[a.label] = true
		pick := Pick{Title: []widgets.Run{widgets.Plain(a.label)}, Choose: func() { k.perform(a) }}
		if a.shownKey != (Key{}) {
			pick.Note = a.shownKey.String()
		}
		picks = append(picks, pick)
	}
	return picks
}
