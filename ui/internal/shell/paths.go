package shell

import (
	"cmp"
	"context"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session/client"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// A PathQuestion asks for a path that can be typed or pasted, which Fyne's own file dialogs do not allow.
type PathQuestion struct {
	Title, Verb, Note string
	// Browse calls done with what was picked, or with "".
	Browse func(done func(path string))
	// Use runs in the background, as a Task does. If it fails, the question is asked again.
	Use func(c *client.Client, path string) (then func(), err error)
}

// AskForPath asks until the path works or the person gives up.
func (d *Dialogs) AskForPath(q PathQuestion, text string) { d.askForPath(q, text, nil) }

func (d *Dialogs) askForPath(q PathQuestion, text string, problem error) {
	entry := widgets.NewEntry(d.router, "Type or paste a path")
	entry.SetText(words.ShortPath(text))
	browse := widget.NewButtonWithIcon("Browse…", theme.FolderOpenIcon(), func() {
		q.Browse(func(picked string) { d.AskForPath(q, cmp.Or(picked, entry.Text)) })
	})
	note := widgets.NewCaption().Wrapped()
	note.Set(q.Note, widgets.ColorQuietText)
	if problem != nil {
		note.Set("That did not work: "+problem.Error()+".", theme.ColorNameError)
	}
	content := widgets.TightColumn(container.NewBorder(nil, nil, nil, browse, entry), note)
	d.Confirm(Confirmation{Title: q.Title, Yes: q.Verb, Content: content, Then: func() { d.usePath(q, entry.Text) }})
	d.focus.Set(entry)
	entry.SelectAll()
}

func (d *Dialogs) usePath(q PathQuestion, text string) {
	if text == "" {
		return
	}
	d.tasks.Go(func(_ context.Context, c *client.Client) func() {
		then, err := q.Use(c, words.LongPath(text))
		if err != nil {
			return func() { d.askForPath(q, text, err) }
		}
		return then
	})
}

// BrowseFolders fits [PathQuestion.Browse].
func (d *Dialogs) BrowseFolders(done func(path string)) {
	var picked string
	chooser := dialog.NewFolderOpen(func(folder fyne.ListableURI, _ error) {
		if folder != nil {
			picked = folder.Path()
		}
	}, d.window)
	d.browse(chooser, func() { done(picked) })
}

// BrowseFiles fits [PathQuestion.Browse].
func (d *Dialogs) BrowseFiles(done func(path string)) {
	var picked string
	chooser := dialog.NewFileOpen(func(file fyne.URIReadCloser, _ error) {
		if file != nil {
			picked = file.URI().Path()
			_ = file.Close() // only its name is needed
		}
	}, d.window)
	d.browse(chooser, func() { done(picked) })
}

// browse puts off what follows, since a file dialog reports its closing before its result, and for Escape no result.
func (d *Dialogs) browse(chooser *dialog.FileDialog, then func()) {
	d.enlarge(d.show(chooser))
	chooser.SetOnClosed(sync.OnceFunc(func() { d.tasks.Later(then) }))
}
