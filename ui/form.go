package ui

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session/agent"
	"turnview/session/store"
	"turnview/ui/internal/conversation"
)

// A form is everything under the history: notices, prompt, buttons and status line.
type form struct {
	*fyne.Container
	// box has the form with its margins.
	box                            *fyne.Container
	notice, problem, status, usage *caption
	noticePaper, statusLight       *swatch
	card                           *card
	// queue shows the prompts in queued.
	queue                         *fyne.Container
	queued                        []*parts
	noticeBox                     *fyne.Container
	steer, later, attach          *widget.Button
	banner                        *banner
	draft                         *draft
	send, cancel, end, disconnect *widget.Button
}

func (w *window) formButton(text string, icon fyne.Resource, action func()) *widget.Button {
	return widget.NewButtonWithIcon(text, icon, func() {
		action()
		w.focusPrompt()
		w.refresh()
	})
}

func newForm(w *window) *form {
	f := &form{
		notice: newCaption(), problem: newCaption(), status: newCaption(), usage: newCaption(),
		noticePaper: newSwatch(5), statusLight: newSwatch(4), banner: newBanner(w), card: newCard(w), queue: container.NewVBox(), draft: newDraft(w),
	}
	f.notice.Wrapping, f.problem.Wrapping, f.status.Truncation = fyne.TextWrapWord, fyne.TextWrapWord, fyne.TextTruncateEllipsis
	button := w.formButton
	f.send = button("Send prompt", theme.MailSendIcon(), w.send)
	f.cancel = button("Cancel turn", theme.MediaStopIcon(), w.cancel)
	f.end = button("End session", nil, w.end)
	f.disconnect = button("Disconnect immediately", nil, w.disconnect)
	f.steer, f.later = button("Steer", theme.NavigateNextIcon(), w.steer), button("Send after this turn", theme.HistoryIcon(), w.sendAfterTurn)
	f.attach = &widget.Button{Text: "Add image…", Icon: theme.FileImageIcon(), Importance: widget.LowImportance, OnTapped: func() { w.perform(act("", w.pickImage)) }}
	f.noticeBox = container.NewStack(f.noticePaper, f.notice)
	f.queue.Hide()
	f.send.Importance = widget.HighImportance

	f.problem.Hide()

	light := container.NewCenter(f.statusLight)
	f.Container = container.NewVBox(
		f.problem,
		f.noticeBox,
		f.banner.Container,
		f.card.Container,
		f.queue,
		f.draft.chipScroll,
		container.NewBorder(nil, nil, nil, container.NewBorder(nil, container.NewHBox(container.NewVBox(f.steer, f.later), container.NewVBox(f.send, f.cancel)), nil, nil), f.draft.entry),
		container.NewBorder(nil, nil, light, container.NewHBox(f.usage, f.attach, f.end, f.disconnect), f.status),
	)
	f.box = inset(f.Container, 8, 8)
	return f
}

func (f *form) describe(description agent.Description) (changed bool) {
	changed = f.notice.segment.Text != description.Notice
	f.notice.set(description.Notice, theme.ColorNameForeground)
	if description.Remote {
		f.noticePaper.set(colorWarningNotice)
	} else {
		f.noticePaper.set(colorNotice)
	}
	return changed
}

// showProblems keeps what is wrong with the settings file or the store on view.
func (f *form) showProblems(err error) {
	var text string
	if err != nil {
		text = err.Error()
	}
	if text != f.problem.segment.Text {
		f.problem.set(text, theme.ColorNameError)
		setVisible(f.problem, err != nil)
		f.Refresh()
	}
}

// showQueue reports whether the layout has changed.
func (f *form) showQueue(w *window) bool {
	if slices.Equal(w.queue, f.queued) {
		return false
	}
	f.queued, f.queue.Objects = slices.Clone(w.queue), nil
	for _, p := range f.queued {
		text, paper := newLine(theme.SizeNameText), newSwatch(5)
		var images run
		if count := len(p.images()); count > 0 {
			images = run{"  with " + plural(count, "image"), colorQuietText, false}
		}
		text.set(run{"After this turn:  ", colorQuietText, false}, run{store.NameFrom(firstLine(p.text())), theme.ColorNameForeground, false}, images)
		paper.set(colorNotice)
		back := w.formButton("Take back", theme.ContentUndoIcon(), func() { w.unqueue(p) })
		back.Importance = widget.LowImportance
		f.queue.Add(container.NewStack(paper, container.NewBorder(nil, nil, nil, back, inset(text, 0, 0))))
	}
	setVisible(f.queue, len(f.queued) > 0)
	return true
}

func (f *form) show(w *window, state conversation.State) {
	description, hint, aside := w.plan.Description, w.hint(), w.aside()
	f.draft.grow()
	if changes := []bool{
		f.describe(description), setVisible(f.noticeBox, !state.HasTurns || !state.Stored), f.banner.show(state, w.canCompact(state)), f.card.show(state), f.showQueue(w),
		setVisible(f.steer, state.InTurn() && description.Steer), setVisible(f.later, state.InTurn()), setVisible(f.attach, w.takesImages(state)),
	}; slices.Contains(changes, true) {
		f.Refresh()
		w.Content().Refresh()
	}
	setEnabled(f.steer, isBusy(state) && f.draft.hasText())
	setEnabled(f.later, f.draft.hasText())
	usage, over := f.draft.usage(w.plan.Limits)
	if over {
		f.usage.set(usage, theme.ColorNameError)
	} else {
		f.usage.set(usage, colorQuietText)
	}
	setEnabled(f.send, state.CanSend() && f.draft.hasText())
	setEnabled(f.cancel, state.CanCancel())
	setEnabled(f.end, state.CanEnd())
	setEnabled(f.disconnect, state.CanDisconnect())
	text, ink, light := state.String(), colorQuietText, theme.ColorNamePrimary
	switch {
	case state.Waiting():
		light = colorWaiting
	case state.Trouble:
		ink, light = theme.ColorNameError, theme.ColorNameError
	case state.Phase == conversation.Ready, state.Phase == conversation.Offline && state.Note == "" && state.CanSend():
		light = theme.ColorNameSuccess
	case state.Phase == conversation.Offline:
		light = theme.ColorNameDisabled
	}
	if hint != "" {
		text, ink = text+" · "+hint, theme.ColorNameForeground
	}
	if aside != "" {
		text, ink = aside, theme.ColorNameForeground
	}
	f.status.set(text, ink)
	f.statusLight.set(light)
}
