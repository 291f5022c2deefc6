package ui

import (
	"fmt"
	"regexp"
	"strings"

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
	window                        *window
	query                         *keyEntry
	count                         *caption
	previous, next                *widget.Button
	matchCase, wholeWord, pattern *toggle
	// complaint hangs under the bar while the pattern is bad.
	complaint *fyne.Container
	reason    *caption
}

func newFindBar(w *window) *findBar {
	f := &findBar{window: w, count: newCaption(), reason: newCaption()}
	f.query = newKeyEntry(w, "Find in history", func(name fyne.KeyName, shifted bool) bool {
		if isEnter(name) && shifted {
			f.step(-1)
		} else if isEnter(name) {
			f.step(1)
		}
		return isEnter(name)
	})
	f.query.OnChanged = f.search
	f.query.Icon = theme.SearchIcon()
	f.query.onPaste = func(text string) { f.query.insert(firstLine(text)) }
	switched := func() {
		f.reveal()
		f.search(f.query.Text)
	}
	f.matchCase, f.wholeWord, f.pattern = newToggle("Aa", switched), newToggle("Word", switched), newToggle(" .* ", switched)
	f.previous = iconButton(theme.MoveUpIcon(), func() { f.step(-1) })
	f.next = iconButton(theme.MoveDownIcon(), func() { f.step(1) })
	count := container.NewCenter(container.NewGridWrap(fyne.NewSize(countWidth, f.count.MinSize().Height), f.count))
	controls := container.NewHBox(count, f.previous, f.next, f.matchCase, f.wholeWord, f.pattern, iconButton(theme.CancelIcon(), f.close))
	f.Container = container.NewBorder(nil, nil, nil, controls, f.query)
	f.Hide()

	paper := newSwatch(0)
	paper.set(colorWarningNotice)
	f.reason.Truncation = fyne.TextTruncateEllipsis
	f.complaint = container.NewVBox(container.NewStack(paper, inset(f.reason, 0, 0)))
	return f
}

// firstLine keeps a huge or many-lined text out of the query.
func firstLine(text string) string {
	const maxQuery = 500
	line, _, _ := strings.Cut(strings.TrimLeft(text, "\n"), "\n")
	return strings.ToValidUTF8(strings.TrimSuffix(line[:min(len(line), maxQuery)], "\r"), "")
}

func (f *findBar) reveal() {
	if setVisible(f.Container, true) {
		f.window.header.Hide()
		f.search(f.query.Text)
	}
	f.window.Canvas().Focus(f.query)
}

func (f *findBar) open() {
	f.reveal()
	f.query.Entry.TypedShortcut(&fyne.ShortcutSelectAll{})
}

// openWith finds text as it stands.
func (f *findBar) openWith(text string) {
	if f.pattern.on {
		text = regexp.QuoteMeta(text)
	}
	f.query.SetText(text)
	f.open()
}

func (f *findBar) close() {
	f.Hide()
	f.window.header.Show()
	f.search("")
	f.window.focusPrompt()
}

func (f *findBar) search(query string) {
	h := f.window.history
	err := h.Find(history.Query{Text: query, Case: f.matchCase.on, Word: f.wholeWord.on, Regexp: f.pattern.on})
	if setVisible(f.complaint, err != nil); err != nil {
		f.reason.set("This is not a regular expression: "+err.Error(), theme.ColorNameForeground)
		f.window.Content().Refresh()
	}
	go func() {
		h.Count()
		f.window.invalidate()
	}()
	f.window.refresh()
}

func (f *findBar) step(direction int) {
	f.reveal()
	f.window.history.FindNext(direction)
	f.window.refresh()
}

func (f *findBar) show(matches history.Matches) {
	switch {
	case f.query.Text == "":
		f.count.set("", colorQuietText)
	case f.complaint.Visible():
		f.count.set("Bad pattern", theme.ColorNameError)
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
