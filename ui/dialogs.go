package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"
)

const dialogWidth = 520

// ask shows a dialog, which Escape dismisses and Enter confirms.
func (w *window) ask(d dialog.Dialog) {
	w.dialog = d
	d.SetOnClosed(func() {
		if w.dialog == d {
			w.dialog = nil
			w.focusPrompt()
		}
	})
	d.Show()
	// Wrapped text knows its height only once it has its width.
	d.Resize(fyne.NewSize(dialogWidth, d.MinSize().Height))
	d.Resize(fyne.NewSize(dialogWidth, d.MinSize().Height))
}

func (w *window) tell(title, text string) { w.ask(dialog.NewCustom(title, "Close", wrapped(text), w)) }

func (w *window) answerDialog(name fyne.KeyName) {
	if question, ok := w.dialog.(*dialog.ConfirmDialog); ok && isEnter(name) {
		question.Confirm()
	} else if name == fyne.KeyEscape || isEnter(name) {
		w.dialog.Dismiss()
	}
}

func wrapped(text string) *widget.Label {
	return &widget.Label{Text: text, Wrapping: fyne.TextWrapWord}
}
