package conversation

import (
	"math"

	"turnview/ptyhost/history"
	"turnview/session/transcript"
)

// History returns what to show. It is another after a move to turns that were not loaded.
func (c *Conversation) History() *history.History {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.turns.shown.History
}

// Extent says how much of the conversation the History has.
type Extent struct {
	// Earlier and Later report whether it lacks turns at that end.
	Earlier, Later bool
	// Loading reports whether more is on its way, and Looking whether FindElsewhere is at work.
	Loading, Looking bool
}

// Extent returns the extent now.
func (c *Conversation) Extent() Extent {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := &c.turns
	return Extent{
		Earlier: t.shown.earliest() > 1,
		Later:   t.lacksLater(),
		Loading: t.shown.loading || t.next != nil || !c.loaded && c.barred == nil,
		Looking: t.looking != nil,
	}
}

func (t *loadedTurns) lacksLater() bool {
	return t.shown != t.live && (t.shown.last < t.ended || t.live != nil)
}

func startOf(turn, position int) history.Place {
	return history.Place{Turn: turn, Block: transcript.BlockID(turn, position)}
}

// whenLoaded applies a move now, or else once the conversation knows its turns.
func (c *Conversation) whenLoaded(move func()) {
	c.change(func() {
		if c.loaded {
			move()
			return
		}
		c.inOrder(func() func() {
			c.change(move)
			return nil
		})
	})
}

// GoToStart shows the first turn, loaded or not.
func (c *Conversation) GoToStart() {
	c.whenLoaded(func() {
		t := &c.turns
		lacksStart := t.shown.earliest() > 1 || t.next != nil
		if lacksStart && t.ended > 0 && !c.trial {
			c.open(startOf(1, 0))
			return
		}
		t.shown.ScrollTo(0)
	})
}

// GoToTurn puts a turn's prompt at the top, loaded or not.
func (c *Conversation) GoToTurn(turn int) {
	c.whenLoaded(func() {
		t, prompt := &c.turns, startOf(turn, 0)
		switch {
		case turn > t.ended:
			c.tail().GoTo(prompt)
		case t.next != nil || turn < t.shown.earliest() || !t.shown.GoTo(prompt):
			c.open(prompt)
		}
	})
}

// GoToEnd follows the newest text.
func (c *Conversation) GoToEnd() { c.whenLoaded(func() { c.tail() }) }

// LoadAll has the History take all the turns that fit, for a find or a selection.
func (c *Conversation) LoadAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range []*turnRange{c.turns.shown, c.turns.next} {
		if r != nil && c.loaded && !c.trial {
			r.wanted = math.MaxInt
			c.fill(r)
		}
	}
}

// nearsAnEnd reports whether the reader is about to run out of turns, though there are more.
func (t *loadedTurns) nearsAnEnd() bool {
	r := t.shown
	moreBelow, _ := r.Below()
	top, margin := r.Top().Turn, (r.last-r.first)/8+1
	return r.first > 1 && top <= r.first+margin || r.last < t.ended && r != t.live && (top >= r.last-margin || !moreBelow)
}

// Scrolled brings in what lies beyond, as the reader nears an end of the History. One that can hold no more is replaced.
func (c *Conversation) Scrolled() {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := &c.turns
	shown := t.shown
	if c.trial || t.next != nil || shown.loading {
		return
	}
	if !shown.full && shown.earliest() == shown.first && t.nearsAnEnd() {
		shown.wanted = max(shown.wanted, readAhead)
		if c.fill(shown); shown.loading {
			return
		}
	}
	before := shown.earliest() - 1
	moreBelow, _ := shown.Below()
	switch {
	case shown.AtStart() && before >= 1 && before <= t.ended:
		c.openAt(before, shown.Top())
	case moreBelow || !t.lacksLater():
	case shown.last < t.ended:
		c.openAt(shown.last+1, shown.Top())
	default:
		c.tail().GoTo(shown.Top())
	}
}

// ShowMatch brings in a Block by its position in a turn. TakeMatch then gives its place.
func (c *Conversation) ShowMatch(turn, position int) {
	c.whenLoaded(func() { c.showMatch(startOf(turn, position)) })
}

func (c *Conversation) showMatch(at history.Place) {
	t := &c.turns
	switch {
	case at.Turn > t.ended:
		c.tail()
	case at.Turn < t.shown.earliest() || at.Turn > t.shown.last || t.next != nil:
		c.open(at)
	}
	t.match = &at
}

// TakeMatch returns the History to show, and once that has it, a place to find from.
func (c *Conversation) TakeMatch() (h *history.History, at *history.Place) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := &c.turns
	if t.next == nil {
		at = t.match
		t.match = nil
	}
	return t.shown.History, at
}

// FindElsewhere goes on with a find through the turns that the History lacks,
// and then round to its other end. A query with no text stops that.
func (c *Conversation) FindElsewhere(query history.Query, direction int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := &c.turns
	t.looking = nil
	if query.Text == "" || c.trial || c.closed {
		return
	}
	t.looking = &query
	shown := t.shown
	turns := t.lackingTurns(direction)
	stillWanted := func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return t.looking == &query && !c.closed
	}
	c.workers.Go(func() {
		var found history.Place
		for i := 0; i < len(turns) && found.Block == "" && stillWanted(); i++ {
			found = firstMatch(c.drawOrExplain(turns[i]), query, direction)
		}
		c.change(func() {
			if t.looking != &query {
				return
			}
			t.looking = nil
			if found.Block != "" {
				c.showMatch(found)
			} else {
				shown.FindNext(direction)
			}
		})
	})
}

// lackingTurns lists the turns that are not on view, from one end of those that are, and round.
func (t *loadedTurns) lackingTurns(direction int) (turns []int) {
	onView := max(min(t.shown.last, t.ended)-t.shown.earliest()+1, 0)
	turn := t.shown.last
	if direction < 0 {
		turn = t.shown.earliest()
	}
	for range t.ended - onView {
		turn += direction
		if turn > t.ended {
			turn = 1
		} else if turn < 1 {
			turn = t.ended
		}
		turns = append(turns, turn)
	}
	return turns
}

// firstMatch gives the last one for a negative direction.
func firstMatch(h *history.History, query history.Query, direction int) history.Place {
	h.Resize(80, 1)
	h.ScrollTo(0)
	_ = h.Find(query) // the caller has checked the pattern
	h.Count()
	if direction < 0 {
		h.FindNext(direction)
	}
	return h.CurrentMatch()
}
