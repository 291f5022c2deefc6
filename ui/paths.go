package ui

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// shortPath writes the home folder as a tilde, and longPath undoes that.
func shortPath(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path+string(filepath.Separator), home+string(filepath.Separator)) {
		return "~" + path[len(home):]
	}
	return path
}

func longPath(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~"+string(filepath.Separator))) {
		return home + path[1:]
	}
	return path
}

// A pathQuestion asks for a path that can be typed or pasted, which Fyne's own file dialogs do not allow.
type pathQuestion struct {
	title, verb, note string
	// browse calls done with what was picked, or with "".
	browse  func(done func(path string))
	use     func(path string) error
	problem error
}

// askForPath asks again, with the text as it was, for as long as there is a problem.
func (w *window) askForPath(q pathQuestion, text string) {
	path := newKeyEntry(w, "Type or paste a path", func(fyne.KeyName, bool) bool { return false })
	path.SetText(shortPath(text))
	browse := widget.NewButtonWithIcon("Browse…", theme.FolderOpenIcon(), func() {
		q.problem = nil
		q.browse(func(picked string) { w.askForPath(q, cmp.Or(picked, path.Text)) })
	})
	note := newCaption()
	note.Wrapping = fyne.TextWrapWord
	if note.set(q.note, colorQuietText); q.problem != nil {
		note.set("That did not work: "+q.problem.Error()+".", theme.ColorNameError)
	}
	w.ask(dialog.NewCustomConfirm(q.title, q.verb, "Cancel", tightColumn(container.NewBorder(nil, nil, nil, browse, path), note), func(confirmed bool) {
		if !confirmed || path.Text == "" {
			return
		} else if q.problem = q.use(longPath(path.Text)); q.problem != nil {
			w.askForPath(q, path.Text)
		}
	}, w))
	w.Canvas().Focus(path)
	path.Entry.TypedShortcut(&fyne.ShortcutSelectAll{})
}

func (w *window) browseFolders(done func(path string)) {
	var picked string
	w.browse(dialog.NewFolderOpen(func(folder fyne.ListableURI, _ error) {
		if folder != nil {
			picked = folder.Path()
		}
	}, w), func() { done(picked) })
}

func (w *window) browseFiles(done func(path string)) {
	var picked string
	w.browse(dialog.NewFileOpen(func(file fyne.URIReadCloser, _ error) {
		if file != nil {
			picked, _ = file.URI().Path(), file.Close() // only its name is needed
		}
	}, w), func() { done(picked) })
}

// browse puts off what follows, since a file dialog reports its closing before its result, and for Escape no result.
func (w *window) browse(chooser *dialog.FileDialog, then func()) {
	w.askLarge(chooser)
	chooser.SetOnClosed(sync.OnceFunc(func() { w.background.Go(func() { w.post(then) }) }))
}
