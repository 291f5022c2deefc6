package chat

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session/agent"
	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/widgets"
)

var goalLabels = map[agent.GoalState]string{
	agent.GoalActive: "Working towards the goal", agent.GoalPaused: "Goal paused", agent.GoalBlocked: "Goal blocked", agent.GoalLimited: "Goal held up by a limit",
}

// A goalBar shows a goal until that has been reached or dropped.
type goalBar struct {
	*fyne.Container
	text               *widgets.Line
	stop, resume, drop *widgets.Button
}

func newGoalBar(p *Pane) *goalBar {
	button := func(text string, icon fyne.Resource, action func()) *widgets.Button {
		b := p.services.Button(text, icon, action)
		b.Importance = widget.LowImportance
		return b
	}
	b := &goalBar{
		text:   widgets.NewLine(theme.SizeNameText),
		stop:   button("Stop", theme.MediaPauseIcon(), p.cancel),
		resume: button("Go on", theme.MediaPlayIcon(), func() { p.conversation.SendAside(agent.ResumeGoal, nil) }),
		drop:   button("Drop it", theme.CancelIcon(), func() { p.conversation.SendAside(agent.ClearGoal, nil) }),
	}
	b.Container = noticeBar(b.text, b.stop, b.resume, b.drop)
	return b
}

// draw reports whether the layout has changed.
func (b *goalBar) draw(state conversation.State) bool {
	label, open := goalLabels[state.Goal.State]
	active := state.Goal.State == agent.GoalActive
	var relayout widgets.Relayout
	relayout.SetVisible(b.Container, open)
	if !open {
		return relayout.Needed
	}
	b.text.Set(widgets.Quiet(label+":  "), widgets.Plain(client.NameFrom(state.Goal.Objective)))
	stoppable := active && state.InTurn()
	relayout.SetVisible(b.stop, stoppable)
	relayout.SetVisible(b.resume, !stoppable)
	relayout.SetVisible(b.drop, !stoppable)
	widgets.SetEnabled(b.resume, state.CanSend())
	widgets.SetEnabled(b.drop, state.CanSend())
	return relayout.Needed
}
