package chat

import (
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
	pane           *Pane
	outline, merge *widgets.Button
}

func newHeader(p *Pane) *header {
	keys := p.services.Keys
	h := &header{pane: p, outline: widgets.IconButton(theme.ListIcon(), keys.Guarded(p.showOutline))}
	h.merge = widgets.FlatButton("Merge…", widgets.BranchIcon, keys.Guarded(p.links.OfferMerge))
	terminal := widgets.IconButton(widgets.TerminalIcon, keys.Guarded(p.links.ToggleTerminal))
	more := widgets.IconButton(theme.MoreHorizontalIcon(), nil)
	more.OnTapped = func() { keys.PopUpUnder(more, p.links.Menu()) }
	h.Header = widgets.NewHeader(h.merge, h.outline, terminal, p.reader.FindButton(), more)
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
	relayout.SetVisible(h.merge, state.Worktree.IsOpen())
	widgets.SetEnabled(h.merge, state.CanMerge())
	if relayout.Needed {
		h.Refresh()
	}
}
