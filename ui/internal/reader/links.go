package reader

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"turnview/session/client"
	"turnview/ui/internal/editor"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

const (
	// lookupAge is how long a file is taken to stay there, or to stay away.
	lookupAge = 3 * time.Second
	// maxLookups bounds what is remembered of them.
	maxLookups = 256
)

// RunInTerminal runs a command in a new terminal with that label, which closes when the command succeeds.
type RunInTerminal func(label, folder string, command []string)

// Links opens the addresses and the files that a text names.
type Links struct {
	services      shell.Services
	folder        func() string
	runInTerminal RunInTerminal
	lookups       map[fileName]*lookup
}

// NewLinks takes what returns the folder whose files a text may name, or "".
func NewLinks(services shell.Services, folder func() string, runInTerminal RunInTerminal) *Links {
	return &Links{services: services, folder: folder, runInTerminal: runInTerminal}
}

type fileName struct{ folder, name string }

type lookup struct {
	exists bool
	asked  time.Time
}

// isAddress tells a link from a word that names a file.
func isAddress(target string) bool {
	return strings.Contains(target, "://") || strings.HasPrefix(target, "mailto:")
}

// namesFile is asked as the pointer moves. It answers from what it knows, and has the rest looked up for the next time.
func (l *Links) namesFile(word string) bool {
	place, folder := editor.Parse(word), l.folder()
	if folder == "" || isAddress(word) || place.Line == 0 && !strings.ContainsAny(word, `./\`) {
		return false
	}
	if place.Line > 0 && path.Ext(place.File) != "" && !filepath.IsAbs(place.File) {
		return true
	}
	file := fileName{folder, place.File}
	known := l.lookups[file]
	if known == nil {
		if l.lookups == nil || len(l.lookups) >= maxLookups {
			l.lookups = map[fileName]*lookup{}
		}
		known = &lookup{}
		l.lookups[file] = known
	}
	if time.Since(known.asked) > lookupAge {
		known.asked = time.Now()
		l.services.Tasks.Go(func(_ context.Context, c *client.Client) func() {
			exists := c.Locate(folder, place.File) != ""
			return func() { known.exists = exists }
		})
	}
	return known.exists
}

// offer shows where a link really leads, since its text can claim anything.
// Letters beyond ASCII in the host come out escaped, which unmasks look-alikes.
func (l *Links) offer(target string) {
	if !isAddress(target) {
		l.OpenFile(target)
		return
	}
	dialogs := l.services.Dialogs
	address, err := url.Parse(target)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		dialogs.Tell("This link cannot be opened", target)
		return
	}
	site := widget.NewLabelWithStyle(url.PathEscape(address.Hostname()), fyne.TextAlignLeading, fyne.TextStyle{Bold: true})
	site.Wrapping = fyne.TextWrapBreak
	dialogs.Confirm(shell.Confirmation{
		Title: "Open this link in your browser?", Yes: "Open", Content: widgets.TightColumn(site, widgets.Paragraph(address.String())),
		Then: func() { dialogs.Complain("The browser did not start", fyne.CurrentApp().OpenURL(address)) },
	})
}

// OpenFile takes a file's name, perhaps with a line.
func (l *Links) OpenFile(word string) { l.Open(editor.Parse(word)) }

// Open opens a place in the person's editor. It asks which file is meant if several have the name.
func (l *Links) Open(place editor.Place) {
	folder := l.folder()
	l.services.Tasks.Go(func(ctx context.Context, c *client.Client) func() {
		found := filesNamed(ctx, c, folder, place.File)
		open := func(file string) { l.runEditor(folder, editor.Place{File: file, Line: place.Line}) }
		return func() {
			switch len(found) {
			case 0:
				l.services.Remarks.Say("There is no file " + place.File + " in " + words.ShortPath(folder) + ".")
			case 1:
				open(found[0].ID)
			default:
				l.services.Dialogs.PickByName("Which file is meant?", "file", found, open)
			}
		}
	})
}

// filesNamed looks further for a file that is named without all of its folders. Each ID is a whole path.
func filesNamed(ctx context.Context, c *client.Client, folder, name string) (found []shell.Entry) {
	if folder == "" {
		return nil
	}
	if file := c.Locate(folder, name); file != "" {
		return []shell.Entry{{ID: file}}
	}
	ending := "/" + path.Clean(filepath.ToSlash(name))
	for _, listed := range c.ListPaths(ctx, folder) {
		if !strings.HasSuffix(listed, ending) {
			continue
		}
		if file := c.Locate(folder, listed); file != "" {
			found = append(found, shell.Entry{ID: file, Name: path.Base(listed), Detail: path.Dir(listed), Mark: widgets.ColorNone})
		}
	}
	return found
}

func (l *Links) runEditor(folder string, place editor.Place) {
	const notOpened = "The file was not opened"
	s := l.services
	command, needsTerminal, err := editor.Command(s.Preferences.EditorCommand(), place)
	switch {
	case errors.Is(err, editor.ErrNone):
		s.Dialogs.Tell(notOpened, "No editor has been chosen. Give its command in Settings, such as “code” or “vim”.")
	case err != nil:
		s.Dialogs.Tell(notOpened, words.Sentence(err.Error()))
	case needsTerminal:
		l.runInTerminal(filepath.Base(place.File), folder, command)
	default:
		s.Remarks.Say("Opening " + filepath.Base(place.File) + " in " + filepath.Base(command[0]) + ".")
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir = folder
		cmd.Env = s.Env
		go func() { // this is no task, since the editor may well outlast the window
			if err := cmd.Run(); err != nil {
				s.Tasks.Post(func() { s.Dialogs.Complain("The editor failed", fmt.Errorf("%s: %w", command[0], err)) })
			}
		}()
	}
}
