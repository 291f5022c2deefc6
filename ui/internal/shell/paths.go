package shell

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver"
	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/chooser"
	"turnview/ui/internal/paint"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// A PathQuestion asks for a file or a folder.
type PathQuestion struct {
	Title, Verb, Note string
	// Folder asks for one. NewFile, unless empty, asks where to write a file, and is the name to offer.
	Folder  bool
	NewFile string
	// Use runs in the background, as a Task does. If it fails, the question is asked again.
	Use func(c *client.Client, path string) (then func(), err error)
}

// AskForPath asks until the path works or the person gives up. It opens the system's chooser, or ours where there is none.
func (d *Dialogs) AskForPath(q PathQuestion, start string) {
	if d.AskSystem == nil || q.NewFile != "" {
		d.browse(q, start, nil)
		return
	}
	if d.systemIsAsking {
		return
	}
	d.systemIsAsking = true
	d.MakeRoom()
	request := chooser.Request{Title: q.Title, Folder: q.Folder, Start: start}
	if native, ok := d.window.(driver.NativeWindow); ok {
		native.RunNative(func(context any) {
			x11, _ := context.(driver.X11WindowContext)
			request.X11Window = x11.WindowHandle
		})
	}
	d.tasks.Go(func(ctx context.Context, _ *client.Client) func() {
		path, err := d.AskSystem(ctx, request)
		return func() {
			d.systemIsAsking = false
			if err != nil {
				d.browse(q, start, nil)
				return
			}
			d.window.RequestFocus()
			d.usePath(q, path)
		}
	})
}

func (d *Dialogs) usePath(q PathQuestion, text string) {
	if text == "" {
		return
	}
	d.tasks.Go(func(_ context.Context, c *client.Client) func() {
		then, err := q.Use(c, words.LongPath(text))
		if err != nil {
			return func() { d.browse(q, text, err) }
		}
		return then
	})
}

const (
	separator = string(filepath.Separator)
	parent    = ".." + separator
	// doubleClickTime is how long after a click a second one is a part of the same gesture.
	doubleClickTime = paint.MultiClickTime
)

// A browser is our own chooser: a path that can be typed or pasted, over what is in its folder.
type browser struct {
	dialogs  *Dialogs
	question PathQuestion
	entry    *widgets.Entry
	list     *widgets.List

	// names is all that is in folder, and shown those of them that fit what has been typed.
	folder       string
	names, shown []string
	selected     int
	clicked      time.Time
}

func (d *Dialogs) browse(q PathQuestion, text string, problem error) {
	b := &browser{dialogs: d, question: q, entry: widgets.NewLineEntry(d.router, "Type or paste a path")}
	b.list = widgets.NewList(d.router, func() int { return len(b.shown) }, newNameRow, b.drawRow)
	b.entry.OnKey = b.takeKey
	b.entry.TakesTab = true
	b.entry.OnChanged = func(string) { b.update() }
	note := widgets.NewCaption().Wrapped()
	note.Set(q.Note+" Tab completes a name.", widgets.ColorQuietText)
	if problem != nil {
		note.Set("That did not work: "+problem.Error()+".", theme.ColorNameError)
	} else {
		text = strings.TrimSuffix(cmp.Or(text, "~"), separator) + separator + q.NewFile
	}
	content := container.NewBorder(widgets.Padded(b.entry, 0, 7), note, nil, nil, widgets.Padded(b.list, 0, 7))
	d.Enlarge(d.Confirm(Confirmation{Title: q.Title, Yes: q.Verb, Content: content, Then: func() { d.usePath(q, b.entry.Text) }}))
	b.set(words.ShortPath(text))
	b.entry.SelectAll()
}

func newNameRow() fyne.CanvasObject {
	row := widgets.NewRow()
	row.Detail.Hide()
	row.Mark.Hide()
	return row
}

func (b *browser) drawRow(i int, object fyne.CanvasObject) {
	row := object.(*widgets.Row)
	row.Title.Set(widgets.Plain(client.Labelled(b.shown[i])))
	row.OnTap = func() {
		// By the second click of two, another folder's row is under the pointer.
		if time.Since(b.clicked) > doubleClickTime {
			b.clicked = time.Now()
			b.complete(i)
		}
		b.dialogs.focus.Set(b.entry)
	}
}

func (b *browser) set(text string) {
	b.dialogs.focus.Set(b.entry)
	b.entry.Edit(fyne.KeyEnd) // which ends any selection
	b.entry.SetText(text)
	b.entry.Edit(fyne.KeyEnd)
}

func (b *browser) update() {
	folder, start := filepath.Split(b.entry.Text)
	if folder != b.folder {
		b.folder = folder
		b.names = nil
		b.dialogs.tasks.Go(func(_ context.Context, c *client.Client) func() {
			names, _ := c.ListFolder(words.LongPath(folder)) // a path that is being typed leads nowhere most of the time
			return func() {
				if folder == b.folder {
					b.names = names
					b.update()
				}
			}
		})
	}
	b.shown = slices.DeleteFunc(slices.Clone(b.names), func(name string) bool { return !b.fits(name, start) })
	if start == "" || b.question.NewFile != "" {
		b.shown = slices.Insert(b.shown, 0, parent)
	}
	b.selected = -1
	b.list.UnselectAll()
	b.list.Refresh()
	b.list.ScrollToTop()
}

func (b *browser) fits(name, start string) bool {
	if b.question.NewFile != "" { // what follows the folder is the new file's name
		start = ""
	}
	wanted := strings.HasSuffix(name, separator) || !b.question.Folder && b.question.NewFile == ""
	hidden := strings.HasPrefix(name, ".") && !strings.HasPrefix(start, ".")
	return wanted && !hidden && strings.HasPrefix(strings.ToLower(name), strings.ToLower(start))
}

func (b *browser) complete(index int) {
	if index >= len(b.shown) {
		return
	}
	folder, start := filepath.Split(b.entry.Text)
	path := folder + b.shown[index]
	if b.shown[index] == parent {
		above := filepath.Dir(filepath.Clean(words.LongPath(folder)))
		path = strings.TrimSuffix(words.ShortPath(above), separator) + separator
	}
	if b.question.NewFile != "" {
		path += start
	}
	b.set(path)
}

func (b *browser) takeKey(name fyne.KeyName, _ bool) bool {
	step := pickerSteps[name]
	switch {
	case step != 0 && len(b.shown) > 0:
		b.selected = min(max(b.selected+step, 0), len(b.shown)-1)
		b.list.Select(b.selected)
	case b.selected >= 0 && (name == fyne.KeyTab || widgets.IsEnter(name)):
		b.complete(b.selected)
	case name == fyne.KeyTab:
		if first := slices.IndexFunc(b.shown, func(name string) bool { return name != parent }); first >= 0 {
			b.complete(first)
		}
	default:
		return false
	}
	return true
}
