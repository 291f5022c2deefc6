package reader

import (
	"fmt"
	"regexp"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/ptyhost/history"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/widgets"
)

// countWidth is fixed so that the buttons hold still while the count grows.
const countWidth = 120

const leastQueryWidth, mostQueryWidth = 100, 320

// A findBar sits under the header.
type findBar struct {
	*fyne.Container
	reader                        *Reader
	query                         *widgets.Entry
	count                         *widgets.Caption
	previous, next                *widgets.Button
	matchCase, wholeWord, pattern *widgets.Toggle
	// complaint hangs under the bar while the pattern is bad.
	complaint *fyne.Container
	reason    *widgets.Caption

	// finding reports whether the History has a query of ours.
	finding bool
	// firstMatchOwed is set until the first match has been shown, since its turn may still be loading.
	firstMatchOwed bool
}

func newFindBar(r *Reader) *findBar {
	f := &findBar{reader: r, count: widgets.NewCaption(), reason: widgets.NewCaption().Truncated()}
	f.query = widgets.NewLineEntry(r.services.Keys, "Find in history")
	f.query.Icon = theme.SearchIcon()
	f.query.OnChanged = func(string) { f.search() }
	f.query.OnKey = f.takeKey
	switched := func() {
		f.reveal()
		f.search()
	}
	f.matchCase = widgets.NewToggle("Aa", switched)
	f.wholeWord = widgets.NewToggle("Word", switched)
	f.pattern = widgets.NewToggle(" .* ", switched)
	f.previous = widgets.IconButton(theme.MoveUpIcon(), func() { f.step(-1) })
	f.next = widgets.IconButton(theme.MoveDownIcon(), func() { f.step(1) })
	count := container.NewCenter(container.NewGridWrap(fyne.NewSize(countWidth, f.count.MinSize().Height), f.count))
	controls := widgets.SpacedRow(2, count, f.previous, f.next, f.matchCase.Button, f.wholeWord.Button, f.pattern.Button)
	bar := container.New(findLayout{}, f.query, controls, widgets.IconButton(theme.CancelIcon(), f.close))
	f.Container = widgets.TightColumn(widgets.Inset(bar, 4, 4), widget.NewSeparator())
	f.Hide()

	f.complaint = container.NewVBox(container.NewStack(widgets.NewSwatch(0, widgets.ColorWarningNotice), widgets.Inset(f.reason, 0, 0)))
	f.complaint.Hide()
	return f
}

// findLayout keeps the controls beside the query, and the button that closes the bar at the far end.
type findLayout struct{}

func (findLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(leastQueryWidth+objects[1].MinSize().Width+objects[2].MinSize().Width, objects[0].MinSize().Height)
}

func (findLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	query, controls, closer := objects[0], objects[1], objects[2]
	controls.Resize(fyne.NewSize(controls.MinSize().Width, size.Height))
	closer.Resize(fyne.NewSize(closer.MinSize().Width, size.Height))
	closer.Move(fyne.NewPos(size.Width-closer.Size().Width, 0))
	query.Resize(fyne.NewSize(min(closer.Position().X-controls.Size().Width, mostQueryWidth), size.Height))
	controls.Move(fyne.NewPos(query.Size().Width, 0))
}

func (f *findBar) takeKey(name fyne.KeyName, shifted bool) bool {
	if !widgets.IsEnter(name) {
		return false
	}
	if shifted {
		f.step(-1)
	} else {
		f.step(1)
	}
	return true
}

func (f *findBar) reveal() {
	if f.setVisible(true) {
		f.search()
	}
	f.reader.services.Focus.Set(f.query)
}

func (f *findBar) open() {
	f.reveal()
	f.query.SelectAll()
}

// openWith finds text as it stands.
func (f *findBar) openWith(text string) {
	if f.pattern.On() {
		text = regexp.QuoteMeta(text)
	}
	f.query.SetText(text)
	f.open()
}

func (f *findBar) openLiteral(text string) {
	for _, toggle := range []*widgets.Toggle{f.matchCase, f.wholeWord, f.pattern} {
		if toggle.On() {
			toggle.Flip()
		}
	}
	f.openWith(text)
}

// setVisible keeps the text that is being read in its place, though the view's top moves.
func (f *findBar) setVisible(visible bool) (changed bool) {
	if !widgets.SetVisible(f.Container, visible) {
		return false
	}
	height := f.MinSize().Height
	if !visible {
		height = -height
	}
	f.reader.View.Offset(height)
	f.reader.content.Refresh()
	return true
}

func (f *findBar) hide() {
	f.setVisible(false)
	f.find(history.Query{}, history.Place{}, nil)
}

func (f *findBar) close() {
	f.hide()
	f.reader.services.Tasks.Refresh()
	if form := f.reader.config.Form; form != nil {
		f.reader.services.Focus.Set(form)
	} else {
		f.reader.services.Focus.Set(f.reader.View)
	}
}

func (f *findBar) asked() history.Query {
	if !f.Visible() {
		return history.Query{}
	}
	return history.Query{Text: f.query.Text, Case: f.matchCase.On(), Word: f.wholeWord.On(), Regexp: f.pattern.On()}
}

func (f *findBar) search() {
	f.searchFrom(history.Place{})
	f.firstMatchOwed = f.reader.source.Extent().Loading
	f.reader.services.Tasks.Refresh()
}

func (f *findBar) searchFrom(place history.Place) {
	h, tasks := f.reader.history, f.reader.services.Tasks
	f.find(f.asked(), place, func() {
		h.Seek()
		tasks.RefreshSoon()
		h.Count()
	})
}

func (f *findBar) countAgain() { f.find(f.asked(), history.Place{}, f.reader.history.CountInPlace) }

// find gives the History a query, and runs count in the background.
func (f *findBar) find(query history.Query, from history.Place, count func()) {
	r := f.reader
	r.source.FindElsewhere(history.Query{}, 0)
	if query.Text == "" && !f.finding && from.Block == "" {
		return // ending a find would let go of a view that is held at the tail
	}
	err := r.history.FindFrom(query, from)
	widgets.SetVisible(f.complaint, err != nil)
	if err != nil {
		f.reason.Set("This is not a regular expression: "+err.Error(), theme.ColorNameForeground)
		r.content.Refresh()
	}
	f.finding = query.Text != ""
	if f.finding {
		go func() {
			count()
			r.services.Tasks.RefreshSoon()
		}()
	}
}

// step goes past either end into turns that are not loaded, if there are any.
func (f *findBar) step(direction int) {
	f.reveal()
	r := f.reader
	matches, extent := r.history.Matches(), r.source.Extent()
	atEnd := direction > 0 && matches.Current == matches.Total || direction < 0 && matches.Current <= 1
	settled := !matches.Counting && !extent.Loading && !f.complaint.Visible()
	if atEnd && settled && (extent.Earlier || extent.Later) {
		r.source.FindElsewhere(f.asked(), direction)
	} else {
		r.history.FindNext(direction)
	}
	r.services.Tasks.Refresh()
}

func (f *findBar) update() {
	matches := f.reader.history.Matches()
	if matches.Counting {
		return
	}
	if f.firstMatchOwed && (matches.Total > 0 || !f.reader.source.Extent().Loading) {
		f.firstMatchOwed = false
		f.reader.history.Reveal()
	}
}

func (f *findBar) draw(extent conversation.Extent) {
	matches := f.reader.history.Matches()
	partial := extent.Earlier || extent.Later
	switch {
	case f.query.Text == "":
		f.count.Set("", widgets.ColorQuietText)
	case f.complaint.Visible():
		f.count.Set("Bad pattern", theme.ColorNameError)
	case matches.Counting || extent.Looking || extent.Loading && matches.Total == 0:
		f.count.Set("Searching…", widgets.ColorQuietText)
	case matches.Total == 0 && partial:
		f.count.Set("Enter looks further", widgets.ColorQuietText)
	case matches.Total == 0:
		f.count.Set("No matches", theme.ColorNameError)
	case partial:
		f.count.Set(fmt.Sprintf("%d of %d+", matches.Current, matches.Total), theme.ColorNameForeground)
	default:
		f.count.Set(fmt.Sprintf("%d of %d", matches.Current, matches.Total), theme.ColorNameForeground)
	}
	widgets.SetEnabled(f.previous, matches.Total > 0 || partial)
	widgets.SetEnabled(f.next, matches.Total > 0 || partial)
}
