package conversation

import (
	"time"

	"turnview/ptyhost/history"
)

// firstScreen is how long a new range gathers turns, if they do not fill the view, before it shows. So it does not shift as it fills.
const firstScreen = 50 * time.Millisecond

// readAhead is how many bytes of turns are drawn around the reader at a time. It is dozens of screens.
const readAhead = 2 << 20

// loadedTurns is as much of the conversation as has been drawn.
type loadedTurns struct {
	// ended counts the turns that can be drawn from the store, of which an import makes a new edition.
	ended, edition int
	// shown is on view, next is about to be, and live is the one that the child writes to. Two may be the same.
	shown, next, live *turnRange
	// match is a place for the find bar to start from, and looking a query that FindElsewhere is at work on.
	match   *history.Place
	looking *history.Query
}

// A turnRange is a History with a run of the conversation's turns: those around the reader, or all that fit once they are asked for.
type turnRange struct {
	*history.History
	// first and last are turn numbers. In an empty range, first is last+1.
	first, last int
	// The next turn to load is a later one if forward, which alternates, so that the range grows outward.
	forward       bool
	loading, full bool
	// wanted is how many more bytes are to be loaded. A range that hasNewest takes each turn that ends, whatever that says.
	wanted    int
	hasNewest bool
	// cut is whether it ends in half a turn, because its child has gone. It can take no more, and has to be drawn anew.
	cut bool
	// awaitsViewer keeps it from showing until its child has drawn the running turn.
	awaitsViewer bool

	// place is where to go once its turn has been loaded, and resumeAt where to go once the child has drawn that.
	place, resumeAt history.Place
	// due is when it shows, even if it does not fill the view yet.
	due time.Time
}

// open starts a range at a place, or with the zero Place at the end. It shows when it is ready.
func (c *Conversation) open(place history.Place) *turnRange { return c.openAt(place.Turn, place) }

// openAt is open with another turn to load first.
func (c *Conversation) openAt(turn int, place history.Place) *turnRange {
	r := c.newRange(turn, place)
	c.turns.next = r
	c.turns.match = nil
	c.fill(r)
	return r
}

func (c *Conversation) newRange(turn int, place history.Place) *turnRange {
	cols, rows := c.turns.shown.Size()
	r := &turnRange{History: history.New(cols, rows, c.config.HistoryLimit), forward: true, wanted: readAhead, due: time.Now().Add(firstScreen)}
	if turn >= 1 && turn <= c.turns.ended {
		r.first = turn
		r.place = place
	} else {
		r.first = c.turns.ended + 1
		r.resumeAt = place
	}
	r.last = r.first - 1
	return r
}

// readingPlace is where a new range has to open to look the same.
func (c *Conversation) readingPlace() history.Place {
	switch t := &c.turns; {
	case t.next != nil:
		return history.Place(c.saved.wantedPlace)
	case t.shown.Following():
		return history.Place{}
	default:
		return t.shown.Top()
	}
}

// redraw replaces the turns on view by the store's.
func (c *Conversation) redraw() { c.open(c.readingPlace()) }

func (c *Conversation) redrawIfCut() {
	t := &c.turns
	if !t.shown.cut || t.next != nil {
		return
	}
	place := c.readingPlace()
	t.next = c.newRange(place.Turn, place)
	t.next.awaitsViewer = c.connection.presence != nil && t.next.place == history.Place{}
	c.fill(t.next)
}

func (c *Conversation) stopAwaitingViewer() {
	if next := c.turns.next; next != nil && next.awaitsViewer {
		next.awaitsViewer = false
		c.showIfReady(next)
	}
}

// resumeIn goes back to where the person was reading, if that is in a turn which the child has just drawn.
func (r *turnRange) resumeIn(turn int) {
	if r.resumeAt.Turn == turn {
		r.GoTo(r.resumeAt)
		r.resumeAt = history.Place{}
	}
}

// chooseLiveRange picks the range for a child to write to, and leaves the view where it is.
// It reports false while the range on view is still loading its way to the newest turn.
func (c *Conversation) chooseLiveRange() bool {
	t := &c.turns
	r := t.shown
	if t.next != nil {
		r = t.next
	}
	switch {
	case r.last >= t.ended:
		t.live = r
	case r.loading:
		return false
	default:
		t.live = c.newRange(0, history.Place{})
		c.fill(t.live)
	}
	return true
}

// nextToLoad returns the turn that a range should load next, or 0.
func (c *Conversation) nextToLoad(r *turnRange) int {
	t := &c.turns
	inUse := r == t.shown || r == t.next || r == t.live
	r.hasNewest = r.hasNewest || r.last >= t.ended
	wantsMore := r.wanted > 0 || r.place.Turn != 0 || !r.fillsView()
	later := r.last < t.ended && r != t.live && (wantsMore || r.hasNewest)
	earlier := r.first > 1 && wantsMore
	switch {
	case r.full || r.cut || c.closed || !inUse:
		return 0
	case later && (r.forward || !earlier):
		return r.last + 1
	case earlier:
		return r.first - 1
	default:
		return 0
	}
}

// fill loads turns into a range, in the background, until it has all that it wants or can take no more.
func (c *Conversation) fill(r *turnRange) {
	if r.loading {
		return
	}
	number := c.advance(r)
	if number == 0 {
		return
	}
	c.workers.Go(func() {
		for number > 0 {
			drawn := c.drawOrExplain(number)
			c.change(func() {
				c.insert(r, number, drawn)
				number = c.advance(r)
			})
		}
	})
}

// advance returns the turn to load next, and shows a range that is ready.
func (c *Conversation) advance(r *turnRange) int {
	number := c.nextToLoad(r)
	r.loading = number > 0
	c.showIfReady(r)
	return number
}

func (c *Conversation) showIfReady(r *turnRange) {
	atItsPlace := r.place.Block == "" && !r.Empty()
	goodEnough := atItsPlace && (r.fillsView() || time.Now().After(r.due))
	if r == c.turns.next && !r.awaitsViewer && (!r.loading || goodEnough) {
		c.turns.shown = r
		c.turns.next = nil
	}
}

func (r *turnRange) fillsView() bool {
	more, _ := r.Below()
	return more || r.Following() && !r.AtStart()
}

// insert puts a turn that has been drawn at one end of a range.
func (c *Conversation) insert(r *turnRange, number int, drawn *history.History) {
	r.wanted -= drawn.Bytes()
	switch {
	case number == r.first-1:
		r.forward = true
		r.full = !r.PrependAll(drawn)
		if !r.full {
			r.first--
		}
	case number == r.last+1 && r != c.turns.live && !r.cut:
		// Somebody who has caught up with the loading is not reading the newest text.
		if number < c.turns.ended && r.Following() {
			r.GoTo(r.Top())
		}
		r.forward = false
		r.full = !r.AppendAll(drawn)
		if !r.full {
			r.last++
		}
	}
	if number == r.place.Turn && !r.full {
		if !r.GoTo(r.place) {
			r.GoTo(startOf(number, 0))
		}
		r.place = history.Place{}
	}
}

// earliest returns the first turn that the range has whole.
func (r *turnRange) earliest() int { return max(r.first, r.TrimmedTurn()+1) }

// tail returns a range that ends with the newest turn, and shows its end.
func (c *Conversation) tail() *turnRange {
	t := &c.turns
	switch {
	case t.live != nil:
		t.shown = t.live
	case t.next != nil || t.shown.cut || t.shown.last < t.ended:
		t.shown = c.open(history.Place{})
	}
	t.next = nil
	t.match = nil
	t.shown.resumeAt = history.Place{}
	t.shown.Follow()
	return t.shown
}
