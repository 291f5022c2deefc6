package ui

import (
	"log"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"turnview/session"
	"turnview/session/transcript"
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
	w.Canvas().Unfocus() // or the prompt would never learn that the Shift of a shortcut has been released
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
	w.ask(dialog.NewCustom(title, "Close", scrollingText(text), w))
}

// scrollingText keeps a long text from making its dialog taller than the window.
func scrollingText(text string) fyne.CanvasObject {
	const scrollsBeyond, maxShown = 500, 20_000
	label := wrapped(transcript.Clip(session.Labelled(text), maxShown))
	if len(text) <= scrollsBeyond && strings.Count(text, "\n") < 12 {
		return label
	}
	scroll := container.NewVScroll(label)
	scroll.SetMinSize(fyne.NewSize(0, 240))
	return scroll
}

// A riskDialog wants a click: Enter does not confirm it.
type riskDialog struct{ *dialog.ConfirmDialog }

func (w *window) confirmRisk(title, verb, text string, then func()) {
	question := dialog.NewCustomConfirm(title, verb, "Cancel", wrapped(text), func(confirmed bool) {
		if confirmed {
			then()
		}
	}, w)
	question.SetConfirmImportance(widget.DangerImportance)
	w.ask(riskDialog{question})
}

// complain does nothing without an error.
func (w *window) complain(title string, err error) {
	if err != nil {
		log.Printf("%s: %q", title, err)
		w.tell(title, err.Error())
	}
}

func (w *window) answerDialog(k key) {
	name := k.name
	if asked, ok := w.dialog.(*questionDialog); ok {
		asked.press(k)
	} else if question, ok := w.dialog.(*dialog.ConfirmDialog); ok && isEnter(name) {
		question.Confirm()
	} else if _, tells := w.dialog.(*dialog.CustomDialog); name == fyne.KeyEscape || tells && isEnter(name) {
		w.dialog.Dismiss()
	}
}

func wrapped(text string) *widget.Label {
	return &widget.Label{Text: text, Wrapping: fyne.TextWrapWord}
}
