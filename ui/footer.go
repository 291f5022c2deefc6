package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/ui/internal/conversation"
	"turnview/ui/internal/terminal"
)

// A footer takes the form's place under a terminal.
type footer struct {
	*fyne.Container
	status *caption
	light  *swatch
}

func newFooter(w *window) *footer {
	f := &footer{status: newCaption(), light: newSwatch(4)}
	f.status.Truncation = fyne.TextTruncateEllipsis
	leave := &widget.Button{Text: "Close terminal", Importance: widget.LowImportance, OnTapped: func() {
		w.perform(act("", func() { w.askToCloseTerminal(w.terminal) }))
	}}
	f.Container = inset(container.NewBorder(nil, nil, container.NewCenter(f.light), leave, f.status), 2, 2)
	f.Hide()
	return f
}

func (f *footer) show(state terminal.State, aside string) {
	text, ink, light := "Running · "+key{fyne.KeyF, ctrlShift}.String()+" finds, "+key{fyne.KeyC, ctrlShift}.String()+" copies, "+
		key{fyne.KeyV, ctrlShift}.String()+" pastes", colorQuietText, theme.ColorNameSuccess
	switch {
	case state.Failed:
		text, ink, light = conversation.Sentence(state.Ending), theme.ColorNameError, theme.ColorNameError
	case state.Ending != "":
		text, light = conversation.Sentence(state.Ending), theme.ColorNameDisabled
	case state.Mouse:
		text += " · Shift+drag selects"
	}
	if aside != "" {
		text, ink = aside, theme.ColorNameForeground
	}
	f.status.set(text, ink)
	f.light.set(light)
}
