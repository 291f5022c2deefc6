package review

import (
	"context"

	"turnview/session/client"
	"turnview/ui/internal/reader"
	"turnview/ui/internal/widgets"
)

// A findBar finds in the changes, also in those of folded files.
type findBar struct {
	*reader.QueryBar
	pane *Pane
	// stop ends the count that is running, if any.
	stop context.CancelFunc
}

func newFindBar(p *Pane) *findBar {
	f := &findBar{pane: p, stop: func() {}}
	f.QueryBar = reader.NewQueryBar(p.services.Keys, "Find in changes", reader.Finder{
		Reveal: f.reveal, Search: func() { f.search(true) }, Close: f.close, Step: f.step,
	})
	return f
}

func (f *findBar) reveal() {
	if widgets.SetVisible(f.Container, true) {
		f.pane.content.Refresh()
		f.search(true)
	}
	f.pane.services.Focus.Set(f.Entry)
}

func (f *findBar) hide() {
	if widgets.SetVisible(f.Container, false) {
		f.pane.content.Refresh()
		f.search(false)
	}
}

func (f *findBar) close() {
	f.hide()
	f.pane.services.Focus.Set(f.pane.view)
}

// search goes to the first match if it is asked to, and otherwise leaves the reader's place alone.
func (f *findBar) search(goes bool) {
	f.stop()
	tasks := f.pane.services.Tasks
	defer tasks.RefreshSoon()
	count, err := f.pane.view.Find(f.Asked(), goes)
	if f.Complain(err); err != nil {
		f.pane.content.Refresh()
	}
	if count == nil {
		return
	}
	wanted, stop := context.WithCancel(context.Background())
	f.stop = stop
	tasks.Go(func(context.Context, *client.Client) func() { return count(wanted) })
}

func (f *findBar) step(direction int) {
	f.reveal()
	f.pane.view.FindNext(direction)
	f.pane.services.Tasks.Refresh()
}
