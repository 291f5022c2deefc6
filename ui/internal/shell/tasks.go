package shell

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2"

	"turnview/session/client"
)

const (
	// framePeriod is the least time between draws that output causes. It is under Fyne's, so that none misses a frame.
	framePeriod = 8 * time.Millisecond
	// In a flood nobody can read along, and drawing would take the time that the output needs.
	floodPeriod, floodLines = 100 * time.Millisecond, 200
)

// A Task runs off the UI thread, and is the only place where a pane has the client. What it returns, unless nil, then runs on the UI thread.
type Task func(context.Context, *client.Client) (then func())

// Tasks moves work between the UI thread and the background.
type Tasks struct {
	client *client.Client
	update func()
	draw   func() (linesAdded int)

	// ctx ends when the window closes, and running then waits for all that was started.
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	// lastInOrder is closed when the latest task of InOrder has ended.
	lastInOrder chan struct{}

	// updating keeps an Update that asks for a refresh from running inside itself.
	updating bool
	// drawPending is set while a draw is on its way, and updatePending if an update has to come first.
	drawPending, updatePending atomic.Bool
	// nextDraw is in Unix nanoseconds, and linesSeen is how many lines there had been at the last.
	nextDraw  atomic.Int64
	linesSeen int
	// streamPending is set while a paced draw waits. Whoever has set it may use streamPace.
	streamPending atomic.Bool
	streamPace    pace
	// isMinimised spares the drawing, of which Fyne would paint every frame all the same.
	isMinimised atomic.Bool
}

func newTasks(c *client.Client, update func(), draw func() int) *Tasks {
	t := &Tasks{client: c, update: update, draw: draw, lastInOrder: make(chan struct{})}
	t.ctx, t.stop = context.WithCancel(context.Background())
	close(t.lastInOrder)
	return t
}

// Go starts a task, whose context ends when the window closes.
func (t *Tasks) Go(task Task) {
	t.running.Go(func() {
		if then := task(t.ctx, t.client); then != nil {
			t.Post(then)
		}
	})
}

// InOrder starts a task once the earlier ones of InOrder have ended. It is for
// changes that the person has asked for, so closing the window waits for it.
func (t *Tasks) InOrder(task Task) {
	previous, done := t.lastInOrder, make(chan struct{})
	t.lastInOrder = done
	t.running.Go(func() {
		defer close(done)
		<-previous
		if then := task(context.WithoutCancel(t.ctx), t.client); then != nil {
			t.Post(then)
		}
	})
}

// Post has the UI thread do something and then refresh, unless the window has closed. Any goroutine may call it.
func (t *Tasks) Post(work func()) {
	t.post(func() {
		work()
		t.Refresh()
	})
}

func (t *Tasks) post(work func()) {
	if t.Closed() {
		return
	}
	fyne.Do(func() {
		if !t.Closed() {
			work()
		}
	})
}

// Later is Post for the UI thread itself, where work must not run before the current call has returned.
func (t *Tasks) Later(work func()) { t.running.Go(func() { t.Post(work) }) }

// Refresh updates and draws at once. It follows whatever the person does.
func (t *Tasks) Refresh() {
	if t.Closed() {
		return
	}
	if t.updating {
		t.RefreshSoon()
		return
	}
	t.updating = true
	t.update()
	t.updating = false
	t.draw()
}

// RefreshSoon asks for an update and a draw, from any goroutine.
func (t *Tasks) RefreshSoon() {
	t.updatePending.Store(true)
	t.DrawSoon()
}

// DrawSoon asks for a draw, from any goroutine. At most one is ever pending, since Fyne's queue has no bound.
func (t *Tasks) DrawSoon() {
	if !t.drawPending.CompareAndSwap(false, true) {
		return
	}
	wait := min(time.Until(time.Unix(0, t.nextDraw.Load())), floodPeriod)
	time.AfterFunc(wait, func() { t.post(t.drawFrame) })
}

// DrawStream is DrawSoon for an agent's output, of which not every word needs a frame.
func (t *Tasks) DrawStream() {
	if t.isMinimised.Load() || !t.streamPending.CompareAndSwap(false, true) {
		return
	}
	time.AfterFunc(t.streamPace.next(time.Now()), func() {
		t.streamPending.Store(false)
		t.DrawSoon()
	})
}

func (t *Tasks) drawFrame() {
	began := time.Now()
	t.nextDraw.Store(began.Add(framePeriod).UnixNano())
	t.drawPending.Store(false)
	if t.updatePending.Swap(false) {
		t.updating = true
		t.update()
		t.updating = false
	}
	lines := t.draw()
	if lines-t.linesSeen > floodLines {
		t.nextDraw.Store(began.Add(floodPeriod).UnixNano())
	}
	t.linesSeen = lines
}

// Closed reports whether the window has closed.
func (t *Tasks) Closed() bool { return t.ctx.Err() != nil }

// Stop ends the tasks' context. From then on nothing reaches the UI thread.
func (t *Tasks) Stop() { t.stop() }

// Wait returns when every task has ended.
func (t *Tasks) Wait() { t.running.Wait() }
