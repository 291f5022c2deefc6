package sidebar

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// shownHits is a screenful many times over. Typing more is the way to the rest.
const shownHits = 200

// A search is the dialog that searches every conversation as the person types.
type search struct {
	*Sidebar
	picker *shell.Picker
	query  client.Query
	// abandon stops the search for the last query.
	abandon func()
}

// SearchAll opens that dialog.
func (s *Sidebar) SearchAll() {
	d := &search{Sidebar: s, abandon: func() {}}
	projects := d.filter("All projects", &d.query.Project, func(c client.Conversation) (string, string) { return c.Project, words.ShortPath(c.Project) })
	agents := d.filter("All agents", &d.query.Agent, func(c client.Conversation) (string, string) { return c.Agent, s.titleOf(c.Agent) })
	d.picker = s.services.Dialogs.NewPicker("Search all conversations", "Text in a prompt, an answer or a tool's output", projects, agents)
	d.picker.SetOnClosed(func() { d.abandon() })
	entry := d.picker.Query
	entry.OnChanged = func(string) { d.start() }
	entry.Text = cmp.Or(words.FirstLine(s.links.Selection()), s.lastSearch)
	entry.Refresh()
	d.start()
	entry.SelectAll()
}

// filter offers each value that some conversation has, the most recently used first.
func (d *search) filter(all string, chosen *string, of func(client.Conversation) (value, label string)) fyne.CanvasObject {
	values, labels := []string{""}, []string{all}
	for _, c := range d.stored {
		if value, label := of(c); !slices.Contains(values, value) {
			values = append(values, value)
			labels = append(labels, label)
		}
	}
	return d.services.Dialogs.Filter(labels, func(index int) {
		*chosen = values[index]
		d.start()
		d.services.Focus.Set(d.picker.Query)
	})
}

func (s *Sidebar) titleOf(agent string) string {
	for _, offer := range s.offers {
		if offer.Options.Agent == agent {
			return offer.Title
		}
	}
	return agent
}

// start shows the first page while it looks for the rest.
func (d *search) start() {
	d.abandon()
	d.query.Text = d.picker.Query.Text
	d.lastSearch = d.query.Text
	d.picker.AwaitPicks()
	if strings.TrimSpace(d.query.Text) == "" {
		d.picker.SetPicks(nil, widgets.Quiet("Any part of a word will do, in upper or lower case."), false)
		return
	}
	query := d.query
	wanted, abandon := context.WithCancel(context.Background())
	d.abandon = abandon
	d.services.Tasks.Go(func(ctx context.Context, c *client.Client) func() {
		defer context.AfterFunc(ctx, abandon)()
		for _, query.Limit = range []int{client.FirstPage, shownHits + 1} {
			hits, err := c.Search(wanted, query)
			if len(hits) == 0 && err == nil && len(strings.Fields(query.Text)) > 1 {
				query.Words = true
				hits, err = c.Search(wanted, query)
			}
			partial := query.Limit == client.FirstPage && len(hits) == query.Limit
			summary := summaryOf(len(hits), query.Words, partial, err)
			d.services.Tasks.Post(func() {
				if wanted.Err() == nil {
					d.picker.SetPicks(d.picksOf(hits[:min(len(hits), shownHits)]), summary, partial)
				}
			})
			if !partial {
				break
			}
		}
		return nil
	})
}

// picksOf puts each conversation's hits under its name, in the order of their first hits.
func (d *search) picksOf(hits []client.Hit) (picks []shell.Pick) {
	var order []string
	groups := map[string][]shell.Pick{}
	for _, hit := range hits {
		if groups[hit.Conversation] == nil {
			order = append(order, hit.Conversation)
			groups[hit.Conversation] = []shell.Pick{d.headingOf(hit)}
		}
		turn := fmt.Sprint("    Turn ", hit.Turn, "   ")
		match := widgets.Run{Text: hit.Match, Color: theme.ColorNamePrimary, Bold: true}
		groups[hit.Conversation] = append(groups[hit.Conversation], shell.Pick{
			Title:  []widgets.Run{widgets.Quiet(turn), widgets.Plain(hit.Before), match, widgets.Plain(hit.After)},
			Mark:   widgets.ColorNone,
			Key:    hit.Conversation + turn,
			Choose: func() { d.links.GoToMatch(hit) },
		})
	}
	for _, id := range order {
		picks = append(picks, groups[id]...)
	}
	return picks
}

func (d *search) headingOf(hit client.Hit) shell.Pick {
	var details string
	if c, listed := d.Stored(hit.Conversation); listed {
		details = "   " + d.titleOf(c.Agent)
		if c.Project != "" {
			details += " · " + filepath.Base(c.Project)
		}
	}
	if hit.Archived {
		details += " · archived"
	}
	return shell.Pick{Title: []widgets.Run{widgets.Bold(client.Shorten(hit.Name, 60)), widgets.Quiet(details)}, Mark: widgets.ColorNone}
}

func summaryOf(hits int, byWords, partial bool, err error) widgets.Run {
	var preface string
	if byWords {
		preface = "No turn has that phrase, but these have all its words. "
	}
	switch {
	case err != nil:
		return widgets.Run{Text: err.Error(), Color: theme.ColorNameError}
	case hits == 0:
		return widgets.Run{Text: "No matches", Color: theme.ColorNameError}
	case partial:
		return widgets.Quiet(preface + "Looking for more…")
	case hits > shownHits:
		return widgets.Quiet(preface + fmt.Sprintf("The newest %d turns that match. Type more to narrow them down.", shownHits))
	default:
		return widgets.Quiet(preface + "Found in " + words.Plural(hits, "turn"))
	}
}
