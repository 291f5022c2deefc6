package sidebar

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// shownHits is a screenful many times over. Typing more is the way to the rest.
const shownHits = 200

// SearchAll searches every conversation as the person types.
func (s *Sidebar) SearchAll() {
	first := cmp.Or(words.FirstLine(s.links.Selection()), s.lastSearch)
	picker := s.services.Dialogs.NewPicker("Search all conversations", "Text in a prompt, an answer or a tool's output")
	abandon := func() {}
	picker.SetOnClosed(func() { abandon() })
	picker.Query.OnChanged = func(query string) {
		abandon()
		s.lastSearch = query
		picker.AwaitPicks()
		if strings.TrimSpace(query) == "" {
			picker.SetPicks(nil, widgets.Quiet("Any part of a word will do, in upper or lower case."), false)
			return
		}
		abandon = s.search(picker, query)
	}
	picker.Query.Text = first
	picker.Query.Refresh()
	picker.Query.OnChanged(first)
	picker.Query.SelectAll()
}

// search shows the first page while it looks for the rest.
func (s *Sidebar) search(picker *shell.Picker, query string) (abandon func()) {
	wanted, abandon := context.WithCancel(context.Background())
	s.services.Tasks.Go(func(ctx context.Context, c *client.Client) func() {
		defer context.AfterFunc(ctx, abandon)()
		for _, limit := range []int{client.FirstPage, shownHits + 1} {
			hits, err := c.Search(wanted, query, limit)
			partial := limit == client.FirstPage && len(hits) == limit
			s.services.Tasks.Post(func() {
				if wanted.Err() == nil {
					picker.SetPicks(s.picksOf(hits, query), summaryOf(len(hits), partial, err), partial)
				}
			})
			if !partial {
				break
			}
		}
		return nil
	})
	return abandon
}

func (s *Sidebar) picksOf(hits []client.Hit, query string) (picks []shell.Pick) {
	for _, hit := range hits[:min(len(hits), shownHits)] {
		where := fmt.Sprint(client.Shorten(hit.Name, 60), " · turn ", hit.Turn)
		if hit.Archived {
			where += " · archived"
		}
		match := widgets.Run{Text: hit.Match, Color: theme.ColorNamePrimary, Bold: true}
		picks = append(picks, shell.Pick{
			Title:  []widgets.Run{widgets.Plain(hit.Before), match, widgets.Plain(hit.After)},
			Detail: []widgets.Run{widgets.Quiet(where)},
			Mark:   widgets.ColorNone,
			Choose: func() { s.links.GoToMatch(hit, query) },
		})
	}
	return picks
}

func summaryOf(hits int, partial bool, err error) widgets.Run {
	switch {
	case err != nil:
		return widgets.Run{Text: err.Error(), Color: theme.ColorNameError}
	case hits == 0:
		return widgets.Run{Text: "No matches", Color: theme.ColorNameError}
	case partial:
		return widgets.Quiet("Looking for more…")
	case hits > shownHits:
		return widgets.Quiet(fmt.Sprintf("The newest %d turns that match. Type more to narrow them down.", shownHits))
	default:
		return widgets.Quiet("Found in " + words.Plural(hits, "turn"))
	}
}
