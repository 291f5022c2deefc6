package chat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session/agent"
	"turnview/session/client"
	"turnview/session/control"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// A header has the conversation's name, choices and usage.
type header struct {
	*widgets.Header
	pane                  *Pane
	model, effort, access *widget.Button
	outline               *widget.Button
}

func newHeader(p *Pane) *header {
	keys := p.services.Keys
	dropDown := func(open func()) *widget.Button {
		button := widgets.IconButton(theme.MenuDropDownIcon(), keys.Guarded(open))
		button.IconPlacement = widget.ButtonIconTrailingText
		return button
	}
	h := &header{pane: p, model: dropDown(p.pickModel), effort: dropDown(p.pickEffort), access: dropDown(p.pickAccess)}
	h.outline = widgets.IconButton(theme.ListIcon(), keys.Guarded(p.showOutline))
	more := widgets.IconButton(theme.MoreHorizontalIcon(), nil)
	more.OnTapped = func() { keys.PopUpUnder(more, p.links.Menu()) }
	h.Header = widgets.NewHeader(h.model, h.effort, h.access, h.outline, p.reader.FindButton(), more)
	return h
}

func (h *header) draw(state conversation.State, setup client.Setup) {
	h.Set(state.Title(), strings.Join(h.details(state, setup), " · "))

	// Before the first turn the set-up screen has these choices. A running turn keeps those that it began with.
	begun := !isNew(state)
	var relayout widgets.Relayout
	drawButton := func(button *widget.Button, text string, visible bool) {
		relayout.SetVisible(button, visible)
		if button.Text != text {
			button.SetText(text)
			relayout.Needed = true
		}
		widgets.SetEnabled(button, state.Stored && !state.InTurn())
	}
	relayout.SetVisible(h.outline, hasStoredTurns(state))
	model, effort := h.pane.inUse()
	drawButton(h.model, client.Shorten(cmp.Or(model, "Model"), 26), begun && setup.Can.ChooseModel)
	drawButton(h.effort, cmp.Or(effort, "Default effort"), begun && setup.Can.ChooseModel)

	access := agent.Access(setup.Options.Access)
	h.access.Importance = widget.LowImportance // the text changes with it, which refreshes the button
	if access == agent.Full {
		h.access.Importance = widget.DangerImportance
	}
	drawButton(h.access, accessLabels[access], access == agent.Full || begun && len(h.pane.accessLevels()) > 1)
	if relayout.Needed {
		h.Refresh()
	}
}

func (h *header) details(state conversation.State, setup client.Setup) []string {
	options := setup.Options
	if model, _ := h.pane.inUse(); !strings.HasSuffix(state.Model, model) {
		state.Usage.Window = 0 // it is another model's
	}
	details := slices.Concat([]string{cmp.Or(setup.Title, options.Agent)}, h.pane.agents.allowances[options.Agent].parts(time.Now()), usageParts(state.Usage))
	if options.Project != "" {
		project := words.ShortPath(options.Project)
		if !state.Trusted {
			project += " (not trusted)"
		}
		details = append(details, project)
	}
	if options.Profile != "" {
		details = append(details, options.Profile+" profile")
	}
	return details
}

func formatTokens(n int) string {
	switch {
	case n >= 1_000_000:
		return fmt.Sprintf("%.1fM tokens", float64(n)/1e6)
	case n >= 1000:
		return fmt.Sprint(n/1000, "k tokens")
	default:
		return words.Plural(n, "token")
	}
}

// contextShare is in percent, and 0 where it is not known.
func contextShare(usage control.Usage) int {
	if usage.Window == 0 || usage.Context == 0 {
		return 0
	}
	return max(usage.Context*100/usage.Window, 1)
}

func usageParts(usage control.Usage) (parts []string) {
	if share := contextShare(usage); share > 0 {
		parts = append(parts, fmt.Sprint(share, "% of context"))
	}
	if usage.Tokens > 0 {
		parts = append(parts, formatTokens(usage.Tokens))
	}
	if usage.Cost > 0 {
		parts = append(parts, fmt.Sprintf("$%.2f", max(usage.Cost, 0.01)))
	}
	return parts
}
