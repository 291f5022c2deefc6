package review

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session/client"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

const maxFilesOnView = 8

// A fileList is a dialog's files, of which the person ticks some: with a click, or with Up, Down and Space.
type fileList struct {
	*fyne.Container
	list   *widgets.List
	files  []listedFile
	cursor int
	// onChange, if set, is called after each tick.
	onChange func()
}

type listedFile struct {
	// key is what the dialog knows it by.
	key    string
	text   []widgets.Run
	ticked bool
}

func newFileList(keys *shell.Keys, files []listedFile) *fileList {
	l := &fileList{files: files, cursor: -1}
	newRow := func() fyne.CanvasObject {
		line := widgets.Padded(widgets.NewLine(theme.SizeNameText), 3, 4)
		return container.NewStack(container.NewBorder(nil, nil, widget.NewIcon(theme.CheckButtonIcon()), nil, line), widgets.NewTapArea(nil))
	}
	l.list = widgets.NewList(keys, func() int { return len(l.files) }, newRow, l.drawRow)
	l.Container = boxed(l.list, newRow(), len(files))
	return l
}

// boxed gives a list a background, and the room for its first rows, each as high as a sample.
func boxed(list *widgets.List, sample fyne.CanvasObject, rows int) *fyne.Container {
	rowHeight := sample.MinSize().Height + theme.Padding()
	room := container.NewGridWrap(fyne.NewSize(0, rowHeight*float32(min(rows, maxFilesOnView))), widgets.NewTapArea(func() {}))
	return widgets.Padded(container.NewStack(widgets.NewSwatch(5, theme.ColorNameInputBackground), container.NewPadded(container.NewStack(room, list))), 2, 7)
}

// stepList shows what would become of each file, with nothing to tick.
func (p *Pane) stepList(steps []client.UndoStep) fyne.CanvasObject {
	steps = ranked(steps)
	newRow := func() fyne.CanvasObject {
		return container.NewStack(widgets.Padded(widgets.NewLine(theme.SizeNameText), 3, 4), widgets.NewTapArea(func() {}))
	}
	list := widgets.NewList(p.services.Keys, func() int { return len(steps) }, newRow, func(i int, row fyne.CanvasObject) {
		row.(*fyne.Container).Objects[0].(*fyne.Container).Objects[0].(*widgets.Line).Set(describe(steps[i])...)
	})
	return boxed(list, newRow(), len(steps))
}

func (l *fileList) drawRow(i int, object fyne.CanvasObject) {
	row := object.(*fyne.Container)
	parts := row.Objects[0].(*fyne.Container).Objects
	parts[0].(*fyne.Container).Objects[0].(*widgets.Line).Set(l.files[i].text...)
	icon := theme.CheckButtonIcon()
	if l.files[i].ticked {
		icon = theme.CheckButtonCheckedIcon()
	}
	parts[1].(*widget.Icon).SetResource(icon)
	row.Objects[1].(*widgets.TapArea).OnTap = func() { l.toggle(i) }
}

func (l *fileList) toggle(i int) {
	l.files[i].ticked = !l.files[i].ticked
	l.list.Refresh()
	if l.onChange != nil {
		l.onChange()
	}
}

// takeKey is for [shell.Dialog.OnKey].
func (l *fileList) takeKey(key shell.Key) {
	switch key {
	case shell.Bare(fyne.KeyUp):
		l.cursor = max(l.cursor-1, 0)
	case shell.Bare(fyne.KeyDown):
		l.cursor = min(l.cursor+1, len(l.files)-1)
	case shell.Bare(fyne.KeySpace):
		if l.cursor >= 0 {
			l.toggle(l.cursor)
		}
	}
	if l.cursor >= 0 && len(l.files) > 0 {
		l.list.Select(l.cursor)
	}
}

// ticked returns the keys of the files that are.
func (l *fileList) ticked() (keys []string) {
	for _, f := range l.files {
		if f.ticked {
			keys = append(keys, f.key)
		}
	}
	return keys
}

// endOf leaves out as many folders as keep a path's name on view.
func endOf(path string) string {
	const maxShown = 44
	short := path
	for len([]rune(short)) > maxShown && strings.Contains(short, "/") {
		_, short, _ = strings.Cut(short, "/")
	}
	if short != path {
		return "…/" + short
	}
	return path
}
