package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session"
	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/store"
	"turnview/ui/internal/conversation"
)

// A header has the conversation's name, choices and usage, and its own buttons.
type header struct {
	*fyne.Container
	window                *window
	title, details        *line
	model, effort, access *widget.Button
}

func newHeader(w *window) *header {
	h := &header{window: w, title: newLine(theme.SizeNameText), details: newLine(theme.SizeNameCaptionText)}
	drop := func(open func()) *widget.Button {
		return &widget.Button{Icon: theme.MenuDropDownIcon(), IconPlacement: widget.ButtonIconTrailingText, Importance: widget.LowImportance, OnTapped: func() { w.perform(act("", open)) }}
	}
	h.model, h.effort, h.access = drop(w.pickModel), drop(w.pickEffort), drop(w.pickAccess)
	more := iconButton(theme.MoreHorizontalIcon(), nil)
	more.OnTapped = func() { w.dropMenu(more, w.menuFor(w.shownID()).Items) }
	buttons := container.NewHBox(h.model, h.effort, h.access, iconButton(theme.SearchIcon(), func() { w.find.open() }), more)
	h.Container = container.New(headerLayout{}, inset(tightColumn(h.title, h.details), 0, 0), buttons)
	return h
}

func (w *window) dropMenu(under fyne.CanvasObject, items []*fyne.MenuItem) {
	widget.ShowPopUpMenuAtRelativePosition(fyne.NewMenu("", items...), w.Canvas(), fyne.NewPos(0, under.Size().Height), under)
}

func (w *window) menuItem(label string, checked bool, run func()) *fyne.MenuItem {
	return &fyne.MenuItem{Label: label, Checked: checked, Action: func() { w.perform(act(label, run)) }}
}

// inUse returns the model and the effort of the next turn, as far as they are known.
func (w *window) inUse() (model, effort string) {
	state := w.conversation.State()
	return cmp.Or(w.plan.Options.Model, state.Model), cmp.Or(w.plan.Options.Effort, state.Effort)
}

func (w *window) pickModel() {
	w.withCatalogue(func(catalogue agent.Catalogue) {
		current, _ := w.inUse()
		var entries []entry
		for _, model := range catalogue.Models {
			e := entry{id: model.ID, name: model.ID, detail: "Efforts: " + strings.Join(model.Efforts, ", "), mark: noMark}
			if model.ID == cmp.Or(current, catalogue.Default) {
				e.detail, e.mark = "In use · "+e.detail, busyMark
			}
			entries = append(entries, e)
		}
		w.pickByName("Model for the next turn", "model", entries, func(id string) { w.chooseModel(catalogue, id) })
	})
}

func (w *window) pickEffort() {
	w.withCatalogue(func(catalogue agent.Catalogue) {
		id, current := w.inUse()
		model, _ := catalogue.Find(id)
		var items []*fyne.MenuItem
		for _, effort := range model.Efforts {
			items = append(items, w.menuItem(effort, effort == current, func() { w.choose(func(o *session.Options) { o.Effort = effort }) }))
		}
		if len(items) == 0 {
			w.complain("The efforts are not known", catalogue.Check(id, ""))
		} else {
			w.dropMenu(w.header.effort, items)
		}
	})
}

func (w *window) pickAccess() {
	var items []*fyne.MenuItem
	for _, level := range w.accessLevels() {
		items = append(items, w.menuItem(accessLabels[level], string(level) == w.plan.Options.Access, func() { w.chooseAccess(level) }))
	}
	if w.plan.Options.Project != "" {
		items = append(items, fyne.NewMenuItemSeparator(), w.menuItem("Trust this folder", w.trusted(), func() { w.setTrust(!w.trusted()) }))
	}
	w.dropMenu(w.header.access, items)
}

func formatTokens(n int) string {
	switch {
	case n >= 1_000_000:
		return fmt.Sprintf("%.1fM tokens", float64(n)/1e6)
	case n >= 1000:
		return fmt.Sprint(n/1000, "k tokens")
	default:
		return plural(n, "token")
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

func (h *header) name(name, details string) {
	h.title.set(run{name, theme.ColorNameForeground, true})
	h.details.set(run{details, colorQuietText, false})
	if title := "Turnview · " + store.Shorten(name, 48); h.window.Title() != title {
		h.window.SetTitle(title)
	}
}

// showCover is for what takes a conversation's place, and has none of its choices.
func (h *header) showCover(name, details string) {
	h.name(name, details)
	if slices.Contains([]bool{setVisible(h.model, false), setVisible(h.effort, false), setVisible(h.access, false)}, true) {
		h.Refresh()
	}
}

func (h *header) show(state conversation.State) {
	w := h.window
	options, name := w.plan.Options, w.nameOf(w.tab)
	model, effort := w.inUse()
	if !strings.HasSuffix(state.Model, model) {
		state.Usage.Window = 0 // it is another model's
	}
	details := slices.Concat([]string{cmp.Or(w.plan.Description.Title, options.Agent)}, w.allowances[options.Agent].parts(time.Now()), usageParts(state.Usage))
	if options.Project != "" {
		details = append(details, shortPath(options.Project)+map[bool]string{false: " (not trusted)"}[w.trusted()])
	}
	if options.Profile != "" {
		details = append(details, options.Profile+" profile")
	}
	h.name(name, strings.Join(details, " · "))

	// Before the first turn the setup has these choices. A running turn keeps those that it began with.
	begun, changed := !w.setup.Visible(), false
	importance := map[bool]widget.Importance{false: widget.LowImportance, true: widget.DangerImportance}[options.Access == string(agent.Full)]
	for _, b := range []struct {
		*widget.Button
		text    string
		visible bool
	}{
		{h.model, store.Shorten(cmp.Or(model, "Model"), 26), begun && w.plan.Description.Models},
		{h.effort, cmp.Or(effort, "Default effort"), begun && w.plan.Description.Models},
		{h.access, accessLabels[agent.Access(options.Access)], begun && len(w.accessLevels()) > 1 || importance != widget.LowImportance},
	} {
		if changed = setVisible(b.Button, b.visible) || changed; b.Text != b.text || b.Button == h.access && b.Importance != importance {
			h.access.Importance, changed = importance, true
			b.SetText(b.text)
		}
		setEnabled(b, state.Stored && !state.InTurn())
	}
	if changed {
		h.Refresh()
	}
}
