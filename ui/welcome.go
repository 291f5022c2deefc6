package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// A welcome lies over an empty history.
type welcome struct {
	*fyne.Container
	example *widget.Button
}

func newWelcome(w *window) *welcome {
	logo := canvas.NewImageFromResource(icon)
	logo.FillMode = canvas.ImageFillContain
	logo.SetMinSize(fyne.NewSquareSize(64))
	title := widget.NewLabelWithStyle("Write a prompt below to begin", fyne.TextAlignCenter, fyne.TextStyle{Bold: true})
	title.SizeName = theme.SizeNameSubHeadingText
	keys := newCaption()
	keys.segment.Style.Alignment = fyne.TextAlignCenter
	keys.set("Drag to select, "+ctrlName()+"+C to copy, "+ctrlName()+"+F to find, "+ctrlName()+"+Period to cancel a turn.", colorQuietText)
	example := widget.NewButtonWithIcon("", theme.MediaPlayIcon(), func() {
		w.form.draft.paste(w.plan.Description.Example)
		w.focusPrompt()
		// With other text in the form, the person decides when it goes.
		if w.form.draft.parts().text() == w.plan.Description.Example {
			w.send()
		}
	})
	return &welcome{container.NewCenter(tightColumn(logo, title, keys, inset(container.NewCenter(example), 10, 0))), example}
}

func (w *welcome) offer(example string) {
	w.example.SetText(example)
	setVisible(w.example, example != "")
	w.Refresh()
}
