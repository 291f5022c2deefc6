package ui

import (
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/ptyhost/history"
)

// countWidth is fixed so that the buttons hold still while the count grows.
const countWidth = 150

// A findBar takes the header's place, so that opening it does not move the history.
type findBar struct {
	*fyne.Container
	window         *window
	query          *keyEntry
	count          *caption
	previous, next *widget.Button
}

func newFindBar(w *window) *findBar {
	f := &findBar{window: w, count: newCaption()}
	f.query = newKeyEntry(w, "Find in history", func(shifted bool) bool {
		if shifted {
			f.step(-1)
		} else {
			f.step(1)
		}
		return true
	})
	f.query.OnChanged = f.search
	f.query.Icon = theme.SearchIcon()
	f.previous = iconButton(theme.MoveUpIcon(), func() { f.step(-1) })
	f.next = iconButton(theme.MoveDownIcon(), func() { f.step(1) })
	count := container.NewCenter(container.NewGridWrap(fyne.NewSize(countWidth, f.count.MinSize().Height), f.count))
	controls := container.NewHBox(count, f.previous, f.next, iconButton(theme.CancelIcon(), f.close))
	f.Container = container.NewBorder(nil, nil, nil, controls, f.query)
	f.Hide()
	return f
}

func (f *findBar) open() {
	if setVisible(f.Container, true) {
		f.window.header.Hide()
		f.search(f.query.Text)
	}
	f.window.Canvas().Focus(f.query)
	f.query.Entry.TypedShortcut(&fyne.ShortcutSelectAll{})
}

func (f *findBar) close() {
	f.Hide()
	f.window.header.Show()
	f.search("")
	f.window.focusPrompt()
}

func (f *findBar) search(query string) {
	h := f.window.history
	h.Find(query)
	go func() {
		h.Count()
		f.window.invalidate()
	}()
	f.window.refresh()
}

func (f *findBar) step(direction int) {
	f.window.history.FindNext(direction)
	f.window.Canvas().Focus(f.query)
	f.window.refresh()
}

func (f *findBar) show(matches history.Matches) {
	switch {
	case f.query.Text == "":
		f.count.set("", colorQuietText)
	case matches.Counting:
		f.count.set("Searching…", colorQuietText)
	case matches.Total == 0:
		f.count.set("No matches", theme.ColorNameError)
	default:
		f.count.set(fmt.Sprintf("%d of %d", matches.Current, matches.Total), theme.ColorNameForeground)
	}
	setEnabled(f.previous, matches.Total > 0)
	setEnabled(f.next, matches.Total > 0)
}
