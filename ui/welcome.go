package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// newWelcome returns what lies over an empty history.
func newWelcome() fyne.CanvasObject {
	logo := canvas.NewImageFromResource(icon)
	logo.FillMode = canvas.ImageFillContain
	logo.SetMinSize(fyne.NewSquareSize(64))
	title := widget.NewLabelWithStyle("Write a prompt below to begin", fyne.TextAlignCenter, fyne.TextStyle{Bold: true})
	title.SizeName = theme.SizeNameSubHeadingText
	keys := newCaption()
	keys.segment.Style.Alignment = fyne.TextAlignCenter
	keys.set("Drag to select, "+ctrlName()+"+C to copy, "+ctrlName()+"+F to find, "+ctrlName()+"+Period to cancel a turn.", colorQuietText)
	return container.NewCenter(tightColumn(logo, title, keys))
}
