package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"
)

const dialogWidth = 520

// ask shows a dialog, which Escape dismisses and Enter confirms. It takes the place of any other.
func (w *window) ask(d dialog.Dialog) {
	if w.dialog != nil {
		w.dialog.Hide()
	}
	w.dialog = d
	d.SetOnClosed(func() {
		if w.dialog == d {
			w.dialog = nil
			w.focusPrompt()
			w.invalidate()
		}
	})
	d.Show()
	// Wrapped text knows its height only once it has its width.
	d.Resize(fyne.NewSize(dialogWidth, d.MinSize().Height))
	d.Resize(fyne.NewSize(dialogWidth, d.MinSize().Height))
}

func (w *window) askLarge(d dialog.Dialog) {
	w.ask(d)
	d.Resize(fyne.NewSize(720, 560).Min(w.Canvas().Size().SubtractWidthHeight(40, 40)))
}

func (w *window) tell(title, text string) {
	const scrollsBeyond = 500
	var content fyne.CanvasObject = wrapped(text)
	if len(text) > scrollsBeyond {
		scroll := container.NewVScroll(content)
		scroll.SetMinSize(fyne.NewSize(0, 260))
		content = scroll
	}
	w.ask(dialog.NewCustom(title, "Close", content, w))
}

// complain does nothing without an error.
func (w *window) complain(title string, err error) {
	if err != nil {
		w.tell(title, err.Error())
	}
}

func (w *window) answerDialog(name fyne.KeyName) {
	if question, ok := w.dialog.(*dialog.ConfirmDialog); ok && isEnter(name) {
		question.Confirm()
	} else if _, tells := w.dialog.(*dialog.CustomDialog); name == fyne.KeyEscape || tells && isEnter(name) {
		w.dialog.Dismiss()
	}
}

func wrapped(text string) *widget.Label {
	return &widget.Label{Text: text, Wrapping: fyne.TextWrapWord}
}
