package ui

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session"
)

// shownLog is how many of the log's last bytes the dialog has.
const shownLog = 8 << 10

func (w *window) showAbout() {
	app := w.app.Metadata()
	picture := canvas.NewImageFromResource(icon)
	picture.SetMinSize(fyne.NewSquareSize(72))
	title := widget.NewLabelWithStyle(app.Name+" "+app.Version, fyne.TextAlignCenter, fyne.TextStyle{Bold: true})
	title.SizeName = theme.SizeNameSubHeadingText
	facts := wrapped(strings.Join([]string{
		"Talk to a coding agent, in a history that holds still.", "Under the MIT licence. Built for " + runtime.GOOS + "/" + runtime.GOARCH + ".",
		"Your conversations are in " + shortPath(filepath.Dir(w.store.Path())) + ".",
	}, "\n"))
	facts.Alignment = fyne.TextAlignCenter
	w.ask(dialog.NewCustom("About", "Close", container.NewVBox(container.NewCenter(picture), title, facts), w))
}

// showLog shows the end of it too, since a desktop may have no program that opens the file.
func (w *window) showLog() {
	data, err := os.ReadFile(w.logPath)
	if err != nil {
		w.tell("There is no log", "It could not be written, in Turnview's folder or in the temporary one.")
		return
	}
	text := &widget.Label{Text: session.Labelled(strings.TrimSpace(string(data[max(len(data)-shownLog, 0):]))), Wrapping: fyne.TextWrapWord, Selectable: true, SizeName: theme.SizeNameCaptionText}
	text.TextStyle.Monospace = true
	where := newLine(theme.SizeNameCaptionText)
	where.set(run{shortPath(w.logPath), colorQuietText, false})
	open := widget.NewButtonWithIcon("Open the file", theme.FileTextIcon(), func() {
		w.complain("The log was not opened", w.app.OpenURL(&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(w.logPath), "/")}))
	})
	copyAll := widget.NewButtonWithIcon("Copy all", theme.ContentCopyIcon(), func() { w.copyText(string(data)) })
	scroll := container.NewVScroll(text)
	w.askLarge(dialog.NewCustom("The log", "Close", container.NewBorder(nil, container.NewBorder(nil, nil, nil, container.NewHBox(copyAll, open), where), nil, nil, scroll), w))
	scroll.ScrollToBottom()
}
