package ui

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session/agent"
	"turnview/ui/internal/conversation"
)

const promptRows = 3

// A form is everything under the history: notice, prompt, buttons and status line.
type form struct {
	*fyne.Container
	notice, status                *caption
	noticePaper, statusLight      *swatch
	prompt                        *keyEntry
	send, cancel, end, disconnect *widget.Button
}

func newForm(w *window) *form {
	f := &form{notice: newCaption(), status: newCaption(), noticePaper: newSwatch(5), statusLight: newSwatch(4)}
	f.notice.Wrapping, f.status.Truncation = fyne.TextWrapWord, fyne.TextTruncateEllipsis
	f.prompt = newKeyEntry(w, "Write a prompt. Enter sends it; Shift+Enter starts a new line.", func(shifted bool) bool {
		return !shifted && w.pressed(key{fyne.KeyReturn, ctrl})
	})
	f.prompt.MultiLine, f.prompt.Wrapping = true, fyne.TextWrapWord
	f.prompt.SetMinRowsVisible(promptRows)
	f.prompt.OnChanged = func(string) { w.invalidate() }

	button := func(text string, icon fyne.Resource, action func()) *widget.Button {
		return widget.NewButtonWithIcon(text, icon, func() {
			action()
			w.focusPrompt()
			w.refresh()
		})
	}
	f.send = button("Send prompt", theme.MailSendIcon(), w.send)
	f.cancel = button("Cancel turn", theme.MediaStopIcon(), w.cancel)
	f.end = button("End session", nil, func() { w.conversation.End() })
	f.disconnect = button("Disconnect immediately", nil, func() { w.conversation.Disconnect() })
	f.send.Importance = widget.HighImportance

	light := container.NewCenter(f.statusLight)
	f.Container = container.NewVBox(
		container.NewStack(f.noticePaper, f.notice),
		container.NewBorder(nil, nil, nil, container.NewGridWithRows(2, f.send, f.cancel), f.prompt),
		container.NewBorder(nil, nil, light, container.NewHBox(f.end, f.disconnect), f.status),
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

// apply takes an accepted prompt out of the form, but nothing typed since.
func (f *form) apply(change conversation.FormChange) {
	text := strings.TrimPrefix(f.prompt.Text, change.Accepted)
	if text == "" {
		text = change.Returned
	}
	if text != f.prompt.Text {
		f.prompt.SetText(text)
		f.prompt.Entry.TypedKey(&fyne.KeyEvent{Name: fyne.KeyPageDown}) // puts the cursor at the end
	}
}

func (f *form) hasText() bool { return strings.TrimSpace(f.prompt.Text) != "" }

func (f *form) show(state conversation.State, hint string) {
	setEnabled(f.send, state.CanSend() && f.hasText())
	setEnabled(f.cancel, state.CanCancel())
	setEnabled(f.end, state.CanEnd())
	setEnabled(f.disconnect, state.CanDisconnect())
	text, ink, light := state.String(), colorQuietText, theme.ColorNamePrimary
	switch {
	case state.Trouble:
		ink, light = theme.ColorNameError, theme.ColorNameError
	case state.Phase == conversation.Ready:
		light = theme.ColorNameSuccess
	case state.Phase == conversation.Offline:
		light = theme.ColorNameDisabled
	}
	if hint != "" {
		text, ink = text+" · "+hint, theme.ColorNameForeground
	}
	f.status.set(text, ink)
	f.statusLight.set(light)
}
