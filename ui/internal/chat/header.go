package chat

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/widgets"
)

// A header has the conversation's name and project.
type header struct {
	*widgets.Header
	pane                   *Pane
	outline, merge, review *widgets.Button
}

func newHeader(p *Pane) *header {
	keys := p.services.Keys
	h := &header{pane: p, outline: widgets.IconButton(theme.ListIcon(), keys.Guarded(p.showOutline))}
	h.merge = widgets.FlatButton("Merge…", widgets.BranchIcon, keys.Guarded(p.links.OfferMerge))
	h.review = widgets.NewButton("", nil, keys.Guarded(func() { p.links.ToggleReview(false) }))
	terminal := widgets.IconButton(widgets.TerminalIcon, keys.Guarded(p.links.ToggleTerminal))
	more := widgets.IconButton(theme.MoreHorizontalIcon(), nil)
	more.OnTapped = func() { keys.PopUpUnder(more, p.links.Menu()) }
	h.Header = widgets.NewHeader(h.merge, h.review, h.outline, terminal, p.reader.FindButton(), more)
	return h
}

func (h *header) draw(state conversation.State, setup client.Setup) {
	var details []string
	if project := setup.Options.Project; project != "" {
		details = append(details, filepath.Base(project))
	}
	if branch := state.Worktree.Branch; branch != "" {
		details = append(details, branch)
	}
	if h.pane.trustMatters() {
		details = append(details, "not trusted")
	}
	if profile := setup.Options.Profile; profile != "" {
		details = append(details, profile+" profile")
	}
	h.Set(state.Title(), strings.Join(details, " · "))
	var relayout widgets.Relayout
	relayout.SetVisible(h.outline, hasStoredTurns(state))
	relayout.SetVisible(h.review, state.CanReview() && state.ProjectFolder != "" || h.pane.lines.any())
	relayout.Note(h.review.SetRuns(h.pane.lines.runs()...))
	relayout.SetVisible(h.merge, state.Worktree.IsOpen() && !h.pane.links.IsReviewOpen())
	widgets.SetEnabled(h.merge, state.CanMerge())
	if relayout.Needed {
		h.Refresh()
	}
}

// A lineCount is how many lines the conversation's changes add and remove.
type lineCount struct {
	// key changes when the count may have.
	key            string
	added, removed int
}

func (c *lineCount) any() bool { return c.added+c.removed > 0 }

func (c *lineCount) runs() []widgets.Run {
	if !c.any() {
		return []widgets.Run{widgets.Plain("Review")}
	}
	return []widgets.Run{{Text: fmt.Sprint("+", c.added), Color: theme.ColorNameSuccess}, {Text: fmt.Sprint("  −", c.removed), Color: theme.ColorNameError}}
}

func (p *Pane) countLines(state conversation.State) {
	key := fmt.Sprint(state.StoredTurns, state.TurnsEnded, state.Edition)
	if key == p.lines.key || !state.CanReview() || state.InTurn() {
		return
	}
	count, id := &lineCount{key, p.lines.added, p.lines.removed}, p.conversation.ID()
	p.lines = count
	p.services.Tasks.Go(func(ctx context.Context, c *client.Client) func() {
		added, removed, _ := c.CountLines(ctx, id) // the review says what is wrong
		return func() { count.added, count.removed = added, removed }
	})
}
