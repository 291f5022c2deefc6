package ui

import (
	"context"
	"slices"
	"sync"
	"time"

	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/shell"
)

const (
	// watchPeriod is how soon the window notices what other processes have done.
	watchPeriod = 250 * time.Millisecond
	// A store that has not been written to for quietTime is asked only that often while it has a writer, which is how a killed one is noticed.
	quietTime = 3 * time.Second
	// maintenanceDelay lets drawing the conversation come first.
	maintenanceDelay = 2 * time.Second
)

// news is what a look at the store has found.
type news struct {
	list     []client.Conversation
	err      error
	launches []string
}

// A watcher follows the store in the background.
type watcher struct {
	tasks *shell.Tasks
	// tell runs on the UI thread.
	tell   func(news)
	urgent chan struct{}

	mu   sync.Mutex
	open []*conversation.Conversation
	// obstructed is whether the conversation on view lacks a folder or a file, which may come back with no write to the store.
	obstructed bool
}

func newWatcher(tasks *shell.Tasks, tell func(news)) *watcher {
	return &watcher{tasks: tasks, tell: tell, urgent: make(chan struct{}, 1)}
}

// follow says which conversations to keep up to date.
func (w *watcher) follow(open []*conversation.Conversation, obstructed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if obstructed && !w.obstructed {
		w.lookNow()
	}
	w.open = open
	w.obstructed = obstructed
}

func (w *watcher) followed() (open []*conversation.Conversation, obstructed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.open, w.obstructed
}

// lookNow is for a change of our own, which should show at once.
func (w *watcher) lookNow() {
	select {
	case w.urgent <- struct{}{}:
	default:
	}
}

// run is a [shell.Task].
func (w *watcher) run(ctx context.Context, c *client.Client) func() {
	seen := -1
	var asked time.Time
	writes, unwatched := c.Watch(ctx)
	isHeld := true
	for {
		if _, obstructed := w.followed(); unwatched == nil && !obstructed && seen >= 0 && time.Since(c.LastWrite()) > quietTime {
			w.rest(ctx, writes, isHeld)
		} else {
			w.pause(ctx)
		}
		if ctx.Err() != nil {
			return nil
		}
		_, obstructed := w.followed()
		if time.Since(asked) < quietTime && time.Since(c.LastWrite()) > quietTime && !obstructed {
			continue
		}
		asked = time.Now()
		var found news
		var revision int
		found.launches, _ = c.TakeLaunches() // the launch reports that nobody answered
		revision, found.err = c.Revision()
		if found.err == nil && revision == seen && len(found.launches) == 0 && !obstructed {
			continue
		}
		if found.err == nil {
			found.list, found.err = c.List()
		}
		seen = revision
		isHeld = slices.ContainsFunc(found.list, func(row client.Conversation) bool { return row.Holder != "" })
		if found.err != nil {
			seen = -1
		}
		w.publish(ctx, found)
	}
}

func (w *watcher) pause(ctx context.Context) {
	select {
	case <-time.After(watchPeriod):
	case <-w.urgent:
	case <-ctx.Done():
	}
}

// rest waits for the next write, and so takes no time from an idle machine.
func (w *watcher) rest(ctx context.Context, writes <-chan struct{}, isHeld bool) {
	var check <-chan time.Time
	if isHeld {
		check = time.After(quietTime)
	}
	select {
	case <-writes:
	case <-check:
	case <-w.urgent:
	case <-ctx.Done():
	}
}

// publish waits until the news has been taken, so that none piles up.
func (w *watcher) publish(ctx context.Context, found news) {
	taken := make(chan struct{})
	w.tasks.Post(func() {
		w.tell(found)
		close(taken)
	})
	open, _ := w.followed()
	for _, c := range open {
		c.Sync()
	}
	select {
	case <-taken:
	case <-ctx.Done():
	}
}

func (w *window) takeNews(found news) {
	w.listProblem = found.err
	if found.err == nil {
		w.sidebar.SetList(found.list)
	}
	for _, request := range found.launches {
		w.answerLaunch(request)
	}
}

// maintain is a [shell.Task] that does at start what is too slow for a command.
func (w *window) maintain(ctx context.Context, c *client.Client) func() {
	select {
	case <-time.After(maintenanceDelay):
	case <-ctx.Done():
		return nil
	}
	damage := c.Maintain(ctx)
	return func() { w.damage = damage }
}
