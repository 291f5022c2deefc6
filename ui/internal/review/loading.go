package review

import (
	"context"
	"fmt"
	"time"

	"turnview/session/client"
	"turnview/ui/internal/diffview"
)

// A running turn's changes are read again after followPeriod, or after restFactor times as long as reading them took.
const followPeriod, restFactor = time.Second, 4

// loading is how the changes on view are kept up to date.
type loading struct {
	// cancel is set while they are being read.
	cancel context.CancelFunc
	// key stands for the conversation as it was when they were last asked for. It is empty if they are known to be out of date.
	key     string
	hasRead bool
	// due is when a running turn's are to be read again, and wake causes an update then.
	due  time.Time
	wake *time.Timer
	// writes counts the person's marks and comments that are on their way to the store.
	writes int
	// then, if set, is called once they have been read.
	then     func()
	hadFocus bool
}

func (l *loading) abandon() {
	l.interrupt()
	l.hasRead, l.then = false, nil
}

func (l *loading) interrupt() {
	if l.cancel != nil {
		l.cancel()
	}
	l.cancel, l.key = nil, ""
}

// Reload has the changes read again, since something else may have changed the files.
func (p *Pane) Reload() { p.loading.key = "" }

// isHeld reports whether a change would come under the person's hands.
func (p *Pane) isHeld() bool { return p.view.IsHeld() || p.comment.Visible() || p.loading.writes > 0 }

func (p *Pane) keepUpToDate() {
	l, state := &p.loading, p.state()
	hasFocus := p.services.Focus.IsInSide()
	if hasFocus && !l.hadFocus && l.hasRead {
		p.Reload() // the person may have come from a terminal
	}
	l.hadFocus = hasFocus
	key := fmt.Sprint(state.StoredTurns, state.InTurn(), state.Edition, state.Comments, state.Folder)
	isDue := (state.InTurn() || state.BusyElsewhere) && time.Now().After(l.due)
	if l.cancel == nil && !p.isHeld() && (key != l.key || isDue) {
		l.key = key
		p.read()
	}
}

func (p *Pane) read() {
	l, id, scope := &p.loading, p.subject.ID(), p.scope
	wanted, cancel := context.WithCancel(context.Background())
	l.cancel = cancel
	var early func(client.Review)
	if !l.hasRead {
		early = func(first client.Review) {
			p.services.Tasks.Post(func() {
				if wanted.Err() == nil {
					p.review = first
					p.view.SetFiles(first.Files, first.Comments)
				}
			})
		}
	}
	p.services.Tasks.Go(func(ctx context.Context, c *client.Client) func() {
		defer context.AfterFunc(ctx, cancel)()
		began := time.Now()
		review, err := c.Review(wanted, id, scope, early)
		rest := max(followPeriod, restFactor*time.Since(began))
		return func() {
			if wanted.Err() != nil {
				return
			}
			key := l.key
			l.interrupt()
			if !p.isHeld() {
				l.key = key
				p.take(review, err)
				p.restFor(rest)
			}
		}
	})
}

func (p *Pane) take(review client.Review, err error) {
	l := &p.loading
	p.review, p.problem, l.hasRead = review, err, true
	p.view.SetFiles(review.Files, review.Comments)
	p.find.search(false)
	if then := l.then; then != nil {
		l.then = nil
		then()
	}
}

func (p *Pane) restFor(rest time.Duration) {
	l := &p.loading
	l.due = time.Now().Add(rest)
	if l.wake != nil {
		l.wake.Stop()
	}
	l.wake = time.AfterFunc(rest, p.services.Tasks.RefreshSoon)
}

// write stores something that the view shows already. What is being read meanwhile would lack it.
func (p *Pane) write(failure string, work func(context.Context, *client.Client) error) {
	p.loading.interrupt()
	p.loading.writes++
	p.services.Tasks.InOrder(func(ctx context.Context, c *client.Client) func() {
		err := work(ctx, c)
		return func() {
			p.loading.writes--
			p.services.Dialogs.Complain(failure, err)
		}
	})
}

func (p *Pane) storeMark(f *diffview.File) {
	id, source, marked := p.subject.ID(), f.ReviewFile, f.Marked
	p.write("The mark was not stored", func(ctx context.Context, c *client.Client) error { return c.SetReviewed(ctx, id, source, marked) })
}
