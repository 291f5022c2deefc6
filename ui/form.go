package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session"
	"turnview/session/agent"
	"turnview/ui/internal/conversation"
)

// A form is everything under the history: notices, prompt, buttons and status line.
type form struct {
	*fyne.Container
	notice, problem, status, usage *caption
	noticePaper, statusLight       *swatch
	banner                         *banner
	draft                          *draft
	send, cancel, end, disconnect  *widget.Button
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
		noticePaper: newSwatch(5), statusLight: newSwatch(4), banner: newBanner(w), draft: newDraft(w),
	}
	f.notice.Wrapping, f.problem.Wrapping, f.status.Truncation = fyne.TextWrapWord, fyne.TextWrapWord, fyne.TextTruncateEllipsis
	button := w.formButton
	f.send = button("Send prompt", theme.MailSendIcon(), w.send)
	f.cancel = button("Cancel turn", theme.MediaStopIcon(), w.cancel)
	f.end = button("End session", nil, w.end)
	f.disconnect = button("Disconnect immediately", nil, w.disconnect)
	f.send.Importance = widget.HighImportance

	f.problem.Hide()

	light := container.NewCenter(f.statusLight)
	f.Container = container.NewVBox(
		f.problem,
		container.NewStack(f.noticePaper, f.notice),
		f.banner.Container,
		f.draft.chipScroll,
		container.NewBorder(nil, nil, nil, container.NewBorder(nil, container.NewVBox(f.send, f.cancel), nil, nil), f.draft.entry),
		container.NewBorder(nil, nil, light, container.NewHBox(f.usage, f.end, f.disconnect), f.status),
	)
	return f
}

func (f *form) describe(description agent.Description) {
	f.notice.set(description.Notice, theme.ColorNameForeground)
	if description.Remote {
		f.noticePaper.set(colorWarningNotice)
	} else {
		f.noticePaper.set(colorNotice)
	}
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

func (f *form) show(state conversation.State, limits session.Limits, hint, aside string) {
	if f.draft.grow(); f.banner.show(state) {
		f.Refresh()
	}
	usage, over := f.draft.usage(limits)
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
