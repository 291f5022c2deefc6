package chat

import (
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/widgets"
)

// A form is everything under the history: notices, the prompt, buttons and the status line.
type form struct {
	*fyne.Container
	pane *Pane

	problem, notice, size *widgets.Caption
	noticePaper           *widgets.Swatch
	noticeBox             *fyne.Container
	banner                *banner
	card                  *card
	plan                  *planBar
	goal                  *goalBar
	queue                 *queueList
	status                *widgets.StatusLine

	send, cancel, steer, later *widget.Button
	attach, end, disconnect    *widget.Button
}

func newForm(p *Pane) *form {
	button := p.services.Button
	f := &form{
		pane:        p,
		problem:     widgets.NewCaption().Wrapped(),
		notice:      widgets.NewCaption().Wrapped(),
		size:        widgets.NewCaption(),
		noticePaper: widgets.NewSwatch(5, widgets.ColorNotice),
		banner:      newBanner(p),
		card:        newCard(p),
		plan:        newPlanBar(p),
		goal:        newGoalBar(p),
		queue:       newQueueList(p),
		send:        button("Send prompt", theme.MailSendIcon(), p.send),
		cancel:      button("Cancel turn", theme.MediaStopIcon(), p.cancel),
		steer:       button("Steer", theme.NavigateNextIcon(), p.steer),
		later:       button("Send after this turn", theme.HistoryIcon(), p.sendAfterTurn),
		attach:      widgets.FlatButton("Add image…", theme.FileImageIcon(), p.services.Keys.Guarded(p.pickImage)),
		end:         button("End session", nil, p.end),
		disconnect:  button("Disconnect immediately", nil, p.disconnect),
	}
	f.send.Importance = widget.HighImportance
	f.problem.Hide()
	f.noticeBox = container.NewStack(f.noticePaper, f.notice)
	f.status = widgets.NewStatusLine(f.size, f.attach, f.end, f.disconnect)
	buttons := container.NewHBox(container.NewVBox(f.steer, f.later), container.NewVBox(f.send, f.cancel))
	f.Container = container.NewVBox(
		f.problem,
		f.noticeBox,
		f.banner.Container,
		f.goal.Container,
		f.card.Container,
		f.plan.Container,
		f.queue.Container,
		p.editor.Chips,
		container.NewBorder(nil, nil, nil, container.NewBorder(nil, buttons, nil, nil), p.editor.Entry),
		f.status.Container,
	)
	return f
}

// draw reports whether the layout has changed.
func (f *form) draw(state conversation.State, setup client.Setup, problem error) bool {
	var relayout widgets.Relayout
	relayout.SetVisible(f.problem, problem != nil)
	if problem != nil {
		relayout.Note(f.problem.Set(problem.Error(), theme.ColorNameError))
	}
	relayout.SetVisible(f.noticeBox, !state.HasTurns || !state.Stored)
	relayout.Note(f.notice.Set(setup.Notice, theme.ColorNameForeground))
	if setup.Remote {
		f.noticePaper.Set(widgets.ColorWarningNotice)
	} else {
		f.noticePaper.Set(widgets.ColorNotice)
	}
	relayout.Note(f.banner.draw(state))
	relayout.Note(f.goal.draw(state))
	relayout.Note(f.card.draw(state))
	relayout.Note(f.plan.draw(state))
	relayout.Note(f.queue.draw(state))
	relayout.SetVisible(f.steer, state.InTurn() && setup.Can.Steer)
	relayout.SetVisible(f.later, state.InTurn())
	relayout.SetVisible(f.attach, f.pane.takesImages())

	hasDraft := f.pane.hasDraft()
	widgets.SetEnabled(f.steer, state.Phase == conversation.Busy && hasDraft)
	widgets.SetEnabled(f.later, hasDraft)
	widgets.SetEnabled(f.send, state.CanSend() && hasDraft)
	widgets.SetEnabled(f.cancel, state.CanCancel())
	widgets.SetEnabled(f.end, state.CanEnd())
	widgets.SetEnabled(f.disconnect, state.CanDisconnect())
	f.drawSize(setup.Limits)
	f.drawStatus(state)
	return relayout.Needed
}

// drawSize says how much of the limit the prompt takes, once that is four fifths.
func (f *form) drawSize(limits client.Limits) {
	size, limit := f.pane.conversation.Draft().Size(limits)
	if limit == 0 || size*5 < limit*4 {
		f.size.Set("", widgets.ColorQuietText)
		return
	}
	color := widgets.ColorQuietText
	if size > limit {
		color = theme.ColorNameError
	}
	f.size.Set(fmt.Sprintf("%d of %d %s", size, limit, limits.PromptUnit()), color)
}

func (f *form) drawStatus(state conversation.State) {
	status, light := widgets.Quiet(state.String()), theme.ColorNamePrimary
	switch {
	case state.Waiting:
		light = widgets.ColorWaiting
	case state.Trouble:
		status.Color = theme.ColorNameError
		light = theme.ColorNameError
	case state.Phase == conversation.Ready, state.Phase == conversation.Offline && state.Note == "" && state.CanSend():
		light = theme.ColorNameSuccess
	case state.Phase == conversation.Offline:
		light = theme.ColorNameDisabled
	}
	if f.pane.sentTooEarly {
		status = widgets.Plain(status.Text + " · not sent; steer with it, or send it after this turn")
	}
	f.status.Set(status, light, f.pane.aside(state))
}
