package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session"
)

// A header has the choice of agent and the window's own buttons.
type header struct {
	*fyne.Container
	agent   *widget.Select
	details *caption
	fresh   *widget.Button
	plans   []session.Plan
}

// newHeader offers the usual agents with first's profile, and first itself.
func newHeader(w *window, first session.Plan) *header {
	h := &header{details: newCaption()}
	h.details.Truncation = fyne.TextTruncateEllipsis
	var titles []string
	for _, options := range session.Choices() {
		options.Profile = first.Options.Profile
		if plan, err := options.Plan(); err == nil {
			if plan.Description.Title == first.Description.Title {
				plan = first
			}
			h.plans, titles = append(h.plans, plan), append(titles, plan.Description.Title)
		}
	}
	h.agent = widget.NewSelect(titles, func(title string) {
		if title != w.plan.Description.Title {
			h.agent.SetSelected(w.plan.Description.Title) // until the person has confirmed
			w.replaceConversation(h.plans[slices.Index(titles, title)])
		}
	})
	// A Select is as wide as its placeholder.
	h.agent.PlaceHolder = slices.MaxFunc(titles, func(a, b string) int { return len(a) - len(b) })
	h.fresh = widget.NewButtonWithIcon("New conversation", theme.ContentAddIcon(), w.newConversation)
	find := widget.NewButtonWithIcon("Find", theme.SearchIcon(), func() { w.find.open() })
	h.fresh.Importance, find.Importance = widget.LowImportance, widget.LowImportance
	details := container.NewVBox(h.details)
	h.Container = container.NewBorder(nil, nil, container.NewHBox(widget.NewLabel("Agent"), h.agent), container.NewHBox(find, h.fresh), details)
	return h
}

func (h *header) show(plan session.Plan, model string) {
	if h.agent.Selected != plan.Description.Title {
		h.agent.SetSelected(plan.Description.Title)
	}
	if model == "" && plan.Description.Remote {
		model = plan.Options.Model
	}
	details := slices.DeleteFunc([]string{model, plan.Options.Effort}, func(s string) bool { return s == "" })
	if plan.Options.Profile != "" {
		details = append(details, plan.Options.Profile+" profile")
	}
	h.details.set(strings.Join(details, " · "), colorQuietText)
}
