package shell

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session/client"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// shownLog is how many of the log's last bytes the dialog has.
const shownLog = 8 << 10

// ShowAbout names the program, and the folder of its conversations.
func (d *Dialogs) ShowAbout(folder string) {
	app := fyne.CurrentApp().Metadata()
	picture := canvas.NewImageFromResource(Icon)
	picture.SetMinSize(fyne.NewSquareSize(72))
	title := widget.NewLabelWithStyle(app.Name+" "+app.Version, fyne.TextAlignCenter, fyne.TextStyle{Bold: true})
	title.SizeName = theme.SizeNameSubHeadingText
	facts := widgets.Paragraph(strings.Join([]string{
		"Talk to a coding agent, in a history that holds still.",
		"Under the MIT licence. Built for " + runtime.GOOS + "/" + runtime.GOARCH + ".",
		"Your conversations are in " + words.ShortPath(folder) + ".",
	}, "\n"))
	facts.Alignment = fyne.TextAlignCenter
	d.Show("About", "Close", container.NewVBox(container.NewCenter(picture), title, facts))
}

// ShowLog shows the log's end itself, since a desktop may have no program that opens the file.
func (d *Dialogs) ShowLog(path string) {
	data, err := os.ReadFile(path)
	if err != nil {
		d.Tell("There is no log", "It could not be written, in Turnview's folder or in the temporary one.")
		return
	}
	end := string(data[max(len(data)-shownLog, 0):])
	text := widgets.Paragraph(client.Labelled(strings.TrimSpace(end)))
	text.SizeName = theme.SizeNameCaptionText
	text.TextStyle.Monospace = true
	where := widgets.NewLine(theme.SizeNameCaptionText)
	where.Set(widgets.Quiet(words.ShortPath(path)))
	open := func() {
		address := &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
		d.Complain("The log was not opened", fyne.CurrentApp().OpenURL(address))
	}
	scroll := container.NewVScroll(text)
	d.Enlarge(d.Offer("The log", container.NewBorder(nil, widgets.Padded(where, 0, 7), nil, nil, scroll),
		Labelled{"Copy all", func() { Copy(string(data)) }}, Labelled{"Open the file", open}, Labelled{Label: "Close"}))
	scroll.ScrollToBottom()
}
