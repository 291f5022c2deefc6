package chat

import (
	"cmp"
	"fmt"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/widgets"
)

// A form is everything under the history: notices, the prompt's card and the status line.
type form struct {
	*widgets.Column
	pane *Pane

	problem, notice, clashes *widgets.Caption
	banner                   *banner
	card                     *card
	plan                     *planBar
	goal                     *goalBar
	queue                    *queueList
	choices                  *choiceBar
	ways                     *wayBar
	tries                    *tryBar
	comments                 *commentChip
	status                   *widgets.StatusLine

	attach, cancel, steer, send *widgets.Button
	end, endMenu                *widgets.Button
	// tick draws the form again when the turn is a second older.
	tick *time.Timer
}

func newForm(p *Pane) *form {
	s := p.services
	f := &form{
		pane:     p,
		problem:  widgets.NewCaption().Wrapped(),
		notice:   widgets.NewCaption().Wrapped(),
		clashes:  widgets.NewCaption().Wrapped(),
		banner:   newBanner(p),
		card:     newCard(p),
		plan:     newPlanBar(p),
		goal:     newGoalBar(p),
		queue:    newQueueList(p),
		choices:  newChoiceBar(p),
		ways:     newWayBar(p),
		tries:    newTryBar(p),
		comments: newCommentChip(p),
		attach:   widgets.IconButton(theme.ContentAddIcon(), s.Keys.Guarded(p.pickImage)),
		cancel:   s.Button("Cancel", nil, p.cancel),
		steer:    s.Button("Steer", nil, p.steer),
		send:     s.Button("Send", nil, p.sendAfterTurn),
		end:      widgets.FlatButton("End session", nil, func() { s.AndGoHome(p.end) }),
	}
	f.endMenu = widgets.IconButton(theme.MenuDropDownIcon(), func() { s.Keys.PopUpUnder(f.endMenu, p.endActions()) })
	f.problem.Hide()
	f.status = widgets.NewStatusLine(f.end, f.endMenu)
	buttons := widgets.Bar(container.NewBorder(nil, nil, f.attach, nil, f.choices.Container), widgets.SpacedRow(6, f.cancel, f.steer, f.send))
	// A click on a bare part of the card is one into the prompt.
	inside := container.NewStack(widgets.NewTapArea(p.focusPrompt), widgets.TightColumn(f.comments.Container, widgets.Padded(p.editor.Field, 3, 3), widgets.Padded(buttons, 0, 8)))
	promptCard := widgets.Card(theme.ColorNameSeparator, container.New(layout.NewCustomPaddedLayout(0, 8, 0, 0), inside))
	above := widgets.SpacedColumn(6, f.problem, f.notice, f.clashes, f.ways.Container, f.tries.Container, f.banner.Container,
		f.goal.Container, f.card.Container, f.plan.Container, f.queue.Container, promptCard)
	f.Column = widgets.NewColumn(container.New(layout.NewCustomPaddedLayout(4, 2, 0, 0), widgets.SpacedColumn(1, above, f.status.Container)))
	return f
}

// draw reports whether the layout has changed.
func (f *form) draw(state conversation.State, setup client.Setup, problem error) bool {
	var relayout widgets.Relayout
	relayout.SetVisible(f.problem, problem != nil)
	if problem != nil {
		relayout.Note(f.problem.Set(problem.Error(), theme.ColorNameError))
	}
	relayout.SetVisible(f.notice, setup.Notice != "" && (!state.HasTurns || !state.Stored) && f.pane.search.on != f.pane.conversation)
	relayout.Note(f.notice.Set(setup.Notice, widgets.ColorQuietText))
	f.drawClashes(&relayout)
	relayout.Note(f.banner.draw(state))
	relayout.Note(f.ways.draw(state))
	relayout.Note(f.tries.draw(state))
	relayout.Note(f.comments.draw(state))
	relayout.Note(f.goal.draw(state))
	relayout.Note(f.card.draw(state))
	relayout.Note(f.plan.draw(state))
	relayout.Note(f.queue.draw(state))
	relayout.Note(f.drawButtons(state, setup))
	f.choices.draw(state, setup)
	f.drawStatus(state, setup.Limits)
	return relayout.Needed
}

func (f *form) drawButtons(state conversation.State, setup client.Setup) bool {
	var relayout widgets.Relayout
	label, hasDraft := "Send", f.pane.hasDraft()
	if state.InTurn() {
		label = "Send next"
	}
	relayout.Note(f.send.SetText(label))
	relayout.SetVisible(f.steer, state.InTurn() && setup.Can.Steer)
	relayout.SetVisible(f.attach, f.pane.takesImages())
	// While the agent asks, the answer is the one strong control.
	if awaitsApproval(state) || awaitsVerdict(state) {
		f.send.SetImportance(widget.MediumImportance)
	} else {
		f.send.SetImportance(widget.HighImportance)
	}
	widgets.SetEnabled(f.steer, state.Phase == conversation.Busy && hasDraft)
	widgets.SetEnabled(f.send, hasDraft && (state.CanSend() || state.InTurn()) || canSendComments(state))
	widgets.SetEnabled(f.cancel, state.CanCancel())
	widgets.SetEnabled(f.end, state.CanEnd())
	widgets.SetEnabled(f.endMenu, state.CanDisconnect())
	return relayout.Needed
}

// sizeNote says how much of the limit the prompt takes, once that is four fifths.
func (f *form) sizeNote(limits client.Limits) string {
	size, limit := f.pane.conversation.Draft().Size(limits)
	if limit == 0 || size*5 < limit*4 {
		return ""
	}
	note := fmt.Sprintf("%d of %d %s", size, limit, limits.PromptUnit())
	if size > limit {
		return "Too long: " + note
	}
	return note
}

func (f *form) drawStatus(state conversation.State, limits client.Limits) {
	status := widgets.Quiet(state.String())
	switch {
	case state.Waiting:
		status.Color = widgets.ColorWaiting
	case state.Trouble:
		status.Color = theme.ColorNameError
	case f.pane.sentTooEarly:
		status = widgets.Plain(status.Text + " · not sent; steer with it, or send it next")
	}
	f.status.Set(status, cmp.Or(f.pane.aside(state), f.sizeNote(limits)), f.pane.usageNote(state))
	if f.tick != nil {
		f.tick.Stop()
	}
	if state.Phase == conversation.Busy {
		f.tick = time.AfterFunc(time.Second-time.Since(state.Began)%time.Second, f.pane.services.Tasks.DrawSoon)
	}
}

// noticeBar returns a line of text with buttons at its right, hidden.
func noticeBar(text *widgets.Line, buttons ...fyne.CanvasObject) *fyne.Container {
	row := container.NewBorder(nil, nil, nil, container.NewHBox(buttons...), widgets.Inset(text, 0, 0))
	bar := container.NewStack(widgets.NewSwatch(5, widgets.ColorNotice), row)
	bar.Hide()
	return bar
}
