package ui

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/ui/internal/conversation"
	"turnview/ui/internal/terminal"
)

// A footer takes the form's place under a terminal or a diff.
type footer struct {
	*fyne.Container
	status            *caption
	light             *swatch
	leave, undo, back *widget.Button
}

func newFooter(w *window) *footer {
	f := &footer{status: newCaption(), light: newSwatch(4)}
	f.status.Truncation = fyne.TextTruncateEllipsis
	button := func(text string, icon fyne.Resource, run func()) *widget.Button {
		return &widget.Button{Text: text, Icon: icon, Importance: widget.LowImportance, OnTapped: func() { w.perform(act("", run)) }}
	}
	f.leave = button("Close terminal", nil, func() { w.askToCloseTerminal(w.terminal) })
	f.undo = button("Undo this turn's changes…", theme.ContentUndoIcon(), func() { w.offerUndo(w.review.turn) })
	f.back = button("Back to the conversation", theme.NavigateBackIcon(), w.leaveReview)
	f.Container = inset(container.NewBorder(nil, nil, container.NewCenter(f.light), container.NewHBox(f.undo, f.back, f.leave), f.status), 2, 2)
	f.Hide()
	return f
}

func (f *footer) offer(leave, undo, back bool) {
	if slices.Contains([]bool{setVisible(f.leave, leave), setVisible(f.undo, undo), setVisible(f.back, back)}, true) {
		f.Refresh()
	}
}

func (f *footer) showReview(r *review, state conversation.State, aside string) {
	text, light := key{fyne.KeyF, ctrl}.String()+" finds, "+key{fyne.KeyDown, alt}.String()+" goes to the next file, Escape goes back", theme.ColorNameDisabled
	if state.Waiting() {
		aside, light = "The agent is waiting for you in the conversation", colorWaiting
	}
	f.offer(false, r.undoable, true)
	f.set(text, aside, colorQuietText, light)
}

func (f *footer) showTerminal(state terminal.State, aside string) {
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
	f.offer(true, false, false)
	f.set(text, aside, ink, light)
}

func (f *footer) set(text, aside string, ink, light fyne.ThemeColorName) {
	if aside != "" {
		text, ink = aside, theme.ColorNameForeground
	}
	f.status.set(text, ink)
	f.light.set(light)
}
