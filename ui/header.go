package ui

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session"
	"turnview/session/store"
)

// A header has the conversation's name and choices, and its own buttons.
type header struct {
	*fyne.Container
	window *window
	title  *line
	agent  *widget.Select
}

func newHeader(w *window) *header {
	h := &header{window: w, title: newLine(theme.SizeNameText)}
	var titles []string
	for _, options := range session.Choices() {
		plan, _ := options.Plan()
		titles = append(titles, plan.Description.Title)
	}
	h.agent = widget.NewSelect(titles, func(title string) {
		if title != w.plan.Description.Title {
			options := session.Choices()[slices.Index(titles, title)]
			options.Profile = w.plan.Options.Profile
			plan, err := options.Plan()
			if w.complain("The agent was not changed", err); err == nil {
				w.chooseAgent(plan)
			}
		}
	})
	// A Select is as wide as its placeholder.
	h.agent.PlaceHolder = slices.MaxFunc(titles, func(a, b string) int { return len(a) - len(b) })
	find := &widget.Button{Text: "Find", Icon: theme.SearchIcon(), Importance: widget.LowImportance, OnTapped: func() { w.find.open() }}
	more := iconButton(theme.MoreHorizontalIcon(), nil)
	more.OnTapped = func() {
		widget.ShowPopUpMenuAtRelativePosition(w.conversationMenu(w.id), w.Canvas(), fyne.NewPos(0, more.Size().Height), more)
	}
	h.Container = container.NewBorder(nil, nil, nil, container.NewHBox(h.agent, find, more), inset(h.title, 0, 0))
	return h
}

func (h *header) show(name string, plan session.Plan, model string) {
	if title := cmp.Or(plan.Description.Title, plan.Options.Agent); h.agent.Selected != title {
		h.agent.Selected = title
		h.agent.Refresh()
	}
	if model == "" && plan.Description.Remote {
		model = plan.Options.Model
	}
	details := slices.DeleteFunc([]string{shortPath(plan.Options.Project), model, plan.Options.Effort}, func(s string) bool { return s == "" })
	if plan.Options.Profile != "" {
		details = append(details, plan.Options.Profile+" profile")
	}
	name = store.Shorten(name, 48)
	h.title.set(run{name, theme.ColorNameForeground, true}, run{"    " + strings.Join(details, " · "), colorQuietText, false})
	if title := "Turnview · " + name; h.window.Title() != title {
		h.window.SetTitle(title)
	}
}
