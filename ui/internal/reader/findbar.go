package reader

import (
	"turnview/ptyhost/history"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/widgets"
)

// A findBar finds in a Reader's History.
type findBar struct {
	*QueryBar
	reader *Reader
	// finding reports whether the History has a query of ours.
	finding bool
	// firstMatchOwed is set until the first match has been shown, since its turn may still be loading.
	firstMatchOwed bool
}

func newFindBar(r *Reader) *findBar {
	f := &findBar{reader: r}
	f.QueryBar = NewQueryBar(r.services.Keys, "Find in history", Finder{Reveal: f.reveal, Search: f.search, Close: f.close, Step: f.step})
	return f
}

func (f *findBar) reveal() {
	if f.setVisible(true) {
		f.search()
	}
	f.reader.services.Focus.Set(f.Entry)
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

func (f *findBar) search() {
	f.searchFrom(history.Place{})
	f.firstMatchOwed = f.reader.source.Extent().Loading
	f.reader.services.Tasks.Refresh()
}

func (f *findBar) searchFrom(place history.Place) {
	h, tasks := f.reader.history, f.reader.services.Tasks
	f.find(f.Asked(), place, func() {
		h.Seek()
		tasks.RefreshSoon()
		h.Count()
	})
}

func (f *findBar) countAgain() { f.find(f.Asked(), history.Place{}, f.reader.history.CountInPlace) }

// find gives the History a query, and runs count in the background.
func (f *findBar) find(query history.Query, from history.Place, count func()) {
	r := f.reader
	r.source.FindElsewhere(history.Query{}, 0)
	if query.Text == "" && !f.finding && from.Block == "" {
		return // ending a find would let go of a view that is held at the tail
	}
	err := r.history.FindFrom(query, from)
	if f.Complain(err); err != nil {
		r.content.Refresh()
	}
	f.finding = query.Text != ""
	if f.finding {
		r.source.LoadAll()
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
	settled := !matches.Counting && !extent.Loading && !f.Complaint.Visible()
	if atEnd && settled && (extent.Earlier || extent.Later) {
		r.source.FindElsewhere(f.Asked(), direction)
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
	matches.Counting = matches.Counting || extent.Looking || extent.Loading && matches.Total == 0
	f.ShowCount(matches, extent.Earlier || extent.Later)
}
