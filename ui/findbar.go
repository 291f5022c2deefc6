package ui

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/ptyhost/history"
	"turnview/ui/internal/conversation"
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
	// owed is whether the first match is yet to be shown, as its turn may still be loading.
	finding, owed bool
	// otherwise holds queries to try if there is no match where one is expected.
	expected  history.Place
	otherwise []string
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
	f.query.OnChanged = func(string) { f.search() }
	f.query.Icon = theme.SearchIcon()
	f.query.onPaste = func(text string) { f.query.insert(firstLine(text)) }
	switched := func() {
		f.reveal()
		f.search()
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
	f.complaint.Hide()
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
		f.search()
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

// openLiteral readies a find that is as wide as the search of all conversations.
func (f *findBar) openLiteral(text string) {
	for _, t := range []*toggle{f.matchCase, f.wholeWord, f.pattern} {
		if t.on {
			t.flip()
		}
	}
	f.openWith(text)
}

var markup = regexp.MustCompile("[*_~`\\\\#>|\\[\\]()]+")

// asShown returns what to look for, in turn, where a match in an answer's Markdown is not drawn as it was written.
func asShown(query string) []string {
	pieces := markup.Split(query, -1)
	longest := slices.MaxFunc(pieces, func(a, b string) int { return len(a) - len(b) })
	return slices.DeleteFunc([]string{strings.NewReplacer("*", "", "`", "", "~~", "").Replace(query), strings.TrimSpace(longest)}, func(text string) bool { return text == query || text == "" })
}

// arrive finds from a place at which the store has a match.
func (f *findBar) arrive(place history.Place) {
	f.searchFrom(place)
	f.expected, f.otherwise = place, asShown(f.query.Text)
}

func (f *findBar) tryOtherwise() {
	place, rest := f.expected, f.otherwise
	if f.otherwise = nil; f.window.history.CurrentMatch().Block != place.Block {
		f.query.Text = rest[0]
		f.query.Refresh()
		f.searchFrom(place)
		f.otherwise = rest[1:]
	}
}

func (f *findBar) hide() {
	f.Hide()
	f.window.header.Show()
	f.find(history.Query{}, history.Place{}, nil)
}

func (f *findBar) close() {
	f.hide()
	f.window.refresh()
	f.window.focusPrompt()
}

func (f *findBar) asked() history.Query {
	if !f.Visible() {
		return history.Query{}
	}
	return history.Query{Text: f.query.Text, Case: f.matchCase.on, Word: f.wholeWord.on, Regexp: f.pattern.on}
}

func (f *findBar) search() {
	f.searchFrom(history.Place{})
	f.owed = f.window.reader().Extent().Loading
	f.window.refresh()
}

func (f *findBar) searchFrom(place history.Place) {
	w, h := f.window, f.window.history
	f.find(f.asked(), place, func() {
		h.Seek()
		w.invalidate()
		h.Count()
	})
}

// takeUp goes on with the find in another History, and leaves its view alone.
func (f *findBar) takeUp() { f.find(f.asked(), history.Place{}, f.window.history.CountInPlace) }

func (f *findBar) find(query history.Query, from history.Place, count func()) {
	w := f.window
	w.reader().FindElsewhere(history.Query{}, 0)
	f.otherwise = nil
	if query.Text == "" && !f.finding && from.Block == "" {
		return // ending a find would let go of a view that is held at the tail
	}
	err := w.history.FindFrom(query, from)
	if setVisible(f.complaint, err != nil); err != nil {
		f.reason.set("This is not a regular expression: "+err.Error(), theme.ColorNameForeground)
		w.Content().Refresh()
	}
	if f.finding = query.Text != ""; f.finding {
		go func() {
			count()
			w.invalidate()
		}()
	}
}

// step goes past either end into turns that are not loaded, if there are any.
func (f *findBar) step(direction int) {
	f.reveal()
	w := f.window
	matches, extent := w.history.Matches(), w.reader().Extent()
	atEnd := direction > 0 && matches.Current == matches.Total || direction < 0 && matches.Current <= 1
	if atEnd && !matches.Counting && (extent.Earlier || extent.Later) && !extent.Loading && !f.complaint.Visible() {
		w.reader().FindElsewhere(f.asked(), direction)
	} else {
		w.history.FindNext(direction)
	}
	w.refresh()
}

func (f *findBar) show(matches history.Matches, extent conversation.Extent) {
	if len(f.otherwise) > 0 && !matches.Counting {
		f.tryOtherwise()
	}
	if f.owed && !matches.Counting && (matches.Total > 0 || !extent.Loading) {
		f.owed = false
		f.window.history.Reveal()
	}
	partial := extent.Earlier || extent.Later
	switch {
	case f.query.Text == "":
		f.count.set("", colorQuietText)
	case f.complaint.Visible():
		f.count.set("Bad pattern", theme.ColorNameError)
	case matches.Counting || extent.Looking || extent.Loading && matches.Total == 0:
		f.count.set("Searching…", colorQuietText)
	case matches.Total == 0 && partial:
		f.count.set("Enter looks further", colorQuietText)
	case matches.Total == 0:
		f.count.set("No matches", theme.ColorNameError)
	case partial:
		f.count.set(fmt.Sprintf("%d of %d+", matches.Current, matches.Total), theme.ColorNameForeground)
	default:
		f.count.set(fmt.Sprintf("%d of %d", matches.Current, matches.Total), theme.ColorNameForeground)
	}
	setEnabled(f.previous, matches.Total > 0 || partial)
	setEnabled(f.next, matches.Total > 0 || partial)
}
