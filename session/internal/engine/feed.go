package engine

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"turnview/session/control"
	"turnview/session/internal/item"
)

const (
	// maxBacklog is how many bytes of updates may wait for one guest. Past that it gets a new snapshot in their place.
	maxBacklog = 16 << 20
	// updateOverhead is what an update counts for besides its text.
	updateOverhead = 256
)

// ErrEnded is the error for joining or asking an engine that has ended.
var ErrEnded = errors.New("the conversation's holder has ended")

// lasting lists the statuses that describe a state, in the order in which a guest that joins is told them.
var lasting = []control.StatusType{control.Model, control.Used, control.Metered, control.Runtime, control.Ready}

// A feed hands the engine's updates to its guests. It keeps enough of them to give a guest a
// snapshot, so neither joining nor a slow guest ever makes the engine wait.
type feed struct {
	mu     sync.Mutex
	guests map[*Guest]struct{}
	closed bool
	// visited reports whether there has ever been a guest.
	visited bool
	// changed tells the engine that a guest has come or gone.
	changed chan struct{}

	statuses map[control.StatusType]*control.Status
	// turn is the running turn's start, or nil.
	turn      *Start
	items     item.List
	questions *Questions
}

func newFeed() *feed {
	return &feed{guests: map[*Guest]struct{}{}, changed: make(chan struct{}, 1), statuses: map[control.StatusType]*control.Status{}}
}

// A Role says what kind of client a guest is.
type Role struct {
	// Window reports whether it tells the person of questions.
	Window bool `json:"window,omitzero"`
	// RepliesOnly spares it every update that is not a reply.
	RepliesOnly bool `json:"replies_only,omitzero"`
}

// A Guest is a client that the engine does not wait for.
type Guest struct {
	engine *Engine
	role   Role
	wake   chan struct{}

	// These are guarded by the feed's lock. While stale, the guest gets only replies, and is owed a snapshot.
	pending []Update
	size    int
	stale   bool
}

// Join adds a guest, whose first updates are a snapshot: the running turn from its start, or else that the engine is ready.
func (e *Engine) Join(role Role) (*Guest, error) {
	f := e.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil, ErrEnded
	}
	g := &Guest{engine: e, role: role, wake: make(chan struct{}, 1)}
	if !role.RepliesOnly {
		g.pending = f.snapshot()
	}
	f.guests[g] = struct{}{}
	f.visited = true
	signal(f.changed)
	return g, nil
}

// Ask hands the engine a request. The reply comes through Next.
func (g *Guest) Ask(r Request) error {
	stops := r.Type == control.Cancel || r.Type == control.Quit || r.Type == Interrupt
	if onStop := g.engine.config.OnStop; stops && onStop != nil {
		onStop()
	}
	return g.engine.submit(request{Request: r, from: g})
}

// Next waits for updates. After the engine's last it returns [io.EOF].
func (g *Guest) Next(ctx context.Context) ([]Update, error) {
	for {
		updates, closed := g.take()
		if len(updates) > 0 {
			return updates, nil
		}
		if closed {
			return nil, io.EOF
		}
		select {
		case <-g.wake:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (g *Guest) take() (updates []Update, closed bool) {
	f := g.engine.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	updates = g.pending
	if g.stale {
		updates = append(updates, f.snapshot()...)
	}
	g.pending = nil
	g.size = 0
	g.stale = false
	return updates, f.closed
}

// Leave removes the guest. A running turn goes on.
func (g *Guest) Leave() {
	f := g.engine.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.guests, g)
	signal(f.changed)
}

func (g *Guest) push(u Update) {
	if !u.Reply && (g.stale || g.role.RepliesOnly) {
		return
	}
	g.pending = append(g.pending, u)
	g.size += updateOverhead
	if u.Change != nil {
		g.size += len(u.Change.Item.Subject) + len(u.Change.Item.Text)
	}
	if g.size > maxBacklog {
		g.pending = slices.DeleteFunc(g.pending, func(u Update) bool { return !u.Reply })
		g.size = 0
		g.stale = !g.role.RepliesOnly
	}
	signal(g.wake)
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// publish gives every guest an update. For a Start, sender is the guest whose prompt it is, if any.
func (f *feed) publish(u Update, sender *Guest) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.remember(u)
	for g := range f.guests {
		g.push(u.forClient(g == sender))
	}
}

// forClient marks a Start as the client's own if it is.
func (u Update) forClient(own bool) Update {
	if own && u.Start != nil {
		start := *u.Start
		start.Own = true
		u.Start = &start
	}
	return u
}

func (f *feed) tell(g *Guest, u Update) {
	f.mu.Lock()
	defer f.mu.Unlock()
	g.push(u)
}

func (f *feed) remember(u Update) {
	switch {
	case u.Start != nil:
		delete(f.statuses, control.Ready)
		f.turn = u.Start
		for i, it := range u.Start.Items {
			f.items.Apply(item.Change{Position: i + 1, Item: it})
		}
	case u.Change != nil:
		f.items.Apply(*u.Change)
	case u.Questions != nil:
		f.questions = u.Questions
	case u.End != nil:
		f.turn = nil
		f.items = item.List{}
		f.questions = nil
	case u.Status != nil && slices.Contains(lasting, u.Status.Type):
		f.statuses[u.Status.Type] = u.Status
	}
}

func (f *feed) snapshot() (updates []Update) {
	for _, kind := range lasting {
		if status := f.statuses[kind]; status != nil {
			updates = append(updates, Update{Status: status})
		}
	}
	if f.turn == nil {
		return updates
	}
	start := *f.turn
	start.Items = f.items.Items()
	questions := f.questions
	if questions == nil {
		questions = &Questions{}
	}
	return append(updates, Update{Start: &start}, Update{Questions: questions})
}

// company says who is there.
func (f *feed) company() (guests int, window, visited bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for g := range f.guests {
		window = window || g.role.Window
	}
	return len(f.guests), window, f.visited
}

// closeIfEmpty reports whether there was no guest. If so, none can join from now on.
func (f *feed) closeIfEmpty() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = len(f.guests) == 0
	return f.closed
}

// close gives every guest the engine's last status, even one that has fallen behind.
func (f *feed) close(last control.Status) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	for g := range f.guests {
		g.stale = false
		g.pending = append(g.pending, Update{Status: &last})
		signal(g.wake)
	}
}
