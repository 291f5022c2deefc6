package chat

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session/control"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/widgets"
)

// A planBar asks about the plan that the history shows. It is no dialog, so the plan can be read, searched and copied meanwhile.
type planBar struct {
	*fyne.Container
	pane     *Pane
	changes  *widgets.Entry
	sendBack *widgets.Button
}

func newPlanBar(p *Pane) *planBar {
	s := p.services
	b := &planBar{pane: p, changes: widgets.NewEntry(s.Keys, "What should be different?")}
	b.sendBack = s.Button("Send back", nil, b.askForChanges)
	b.changes.OnChanged = func(string) { s.Tasks.DrawSoon() }
	b.changes.OnKey = func(name fyne.KeyName, _ bool) bool {
		if widgets.IsEnter(name) {
			s.AndGoHome(b.askForChanges)
		}
		return widgets.IsEnter(name)
	}
	goAhead := s.Button("Go ahead", nil, b.goAhead)
	goAhead.Importance = widget.HighImportance
	leave := s.Button("Not now", nil, func() { b.answer(control.Deny, "") })
	title := widgets.NewLine(theme.SizeNameText)
	title.Set(widgets.Bold("Go ahead with this plan?"))
	row := container.NewBorder(nil, nil, container.NewHBox(goAhead, leave), b.sendBack, b.changes)
	b.Container = widgets.Card(widgets.ColorWaiting, widgets.Padded(widgets.SpacedColumn(8, title, row), 10, 12))
	b.Hide()
	return b
}

func awaitsVerdict(state conversation.State) bool {
	return slices.ContainsFunc(state.Questions, (*conversation.Question).IsAboutPlan)
}

func (b *planBar) goAhead() { b.answer(control.Allow, "") }

func (b *planBar) askForChanges() {
	if text := strings.TrimSpace(b.changes.Text); text != "" {
		b.answer(control.Deny, text)
		b.changes.SetText("")
	}
}

func (b *planBar) answer(decision control.Decision, text string) {
	for _, q := range b.pane.state().Questions {
		if q.IsAboutPlan() {
			b.pane.conversation.Answer(q, decision, text)
		}
	}
}

// draw reports whether the layout has changed.
func (b *planBar) draw(state conversation.State) bool {
	widgets.SetEnabled(b.sendBack, strings.TrimSpace(b.changes.Text) != "")
	return widgets.SetVisible(b.Container, awaitsVerdict(state))
}
