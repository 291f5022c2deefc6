package conversation

import (
	"turnview/ptyhost/history"
	"turnview/session/transcript"
)

// History returns what to show. It is another after a move to turns that were not loaded.
func (c *Conversation) History() *history.History {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.shown.History
}

// Extent says how much of the conversation the History has.
type Extent struct {
	// Earlier and Later are whether it lacks turns at that end.
	Earlier, Later bool
	// Loading is whether more is on its way, and Looking whether FindElsewhere is at work.
	Loading, Looking bool
}

// Extent returns the extent now.
func (c *Conversation) Extent() Extent {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.shown
	return Extent{
		Earlier: s.earliest() > 1, Later: s != c.live && (s.last < c.ended || c.live != nil),
		Loading: s.loading || c.next != nil, Looking: c.looking != nil,
	}
}

func startOf(turn, position int) history.Place {
	return history.Place{Turn: turn, Block: transcript.BlockID(turn, position)}
}

// GoToStart shows the first turn, loaded or not.
func (c *Conversation) GoToStart() {
	c.change(func() {
		if c.next = nil; c.shown.earliest() > 1 && c.ended > 0 && c.Stored() {
			c.open(1, startOf(1, 0))
		} else {
			c.shown.ScrollTo(0)
		}
	})
}

// GoToEnd follows the newest text.
func (c *Conversation) GoToEnd() { c.change(func() { c.tail() }) }

// Scrolled brings in what lies beyond, if the reader has reached an end of a History that can hold no more.
func (c *Conversation) Scrolled() {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.shown
	if !c.Stored() || c.next != nil || s.loading || s.earliest() == 1 && s.last >= c.ended && (c.live == nil || s == c.live) {
		return
	}
	switch more, _ := s.Below(); {
	case s.AtStart() && s.earliest() > 1 && s.earliest()-1 <= c.ended:
		c.open(s.earliest()-1, s.Top())
	case more || s == c.live:
	case s.last < c.ended:
		c.open(s.last+1, s.Top())
	case c.live != nil:
		c.tail().GoTo(s.Top())
	}
}

// ShowMatch brings in a Block by its position in a turn. TakeMatch then gives its place.
func (c *Conversation) ShowMatch(turn, position int) {
	c.change(func() { c.showMatch(startOf(turn, position)) })
}

func (c *Conversation) showMatch(at history.Place) {
	switch s := c.shown; {
	case at.Turn > c.ended:
		c.tail()
	case at.Turn < s.earliest() || at.Turn > s.last || c.next != nil:
		c.open(at.Turn, at)
	}
	c.match = &at
}

// TakeMatch returns a place to find from, once, when the History has it.
func (c *Conversation) TakeMatch() (h *history.History, at history.Place, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.match != nil && c.next == nil {
		at, c.match, ok = *c.match, nil, true
	}
	return c.shown.History, at, ok
}

// FindElsewhere goes on with a find through the turns that the History lacks,
// and then round to its other end. A query with no text stops that.
func (c *Conversation) FindElsewhere(query history.Query, direction int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.looking = nil; query.Text == "" || !c.Stored() || c.closed {
		return
	}
	s, total := c.shown, c.ended
	lacking, from := total-max(min(s.last, total)-s.earliest()+1, 0), s.last
	if direction < 0 {
		from = s.earliest()
	}
	c.looking = &query
	wanted := func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.looking == &query && !c.closed
	}
	c.workers.Go(func() {
		var found history.Place
		for step := 1; step <= lacking && found.Block == "" && wanted(); step++ {
			found = firstMatch(c.drawOrExplain(((from-1+step*direction)%total+total)%total+1), query, direction)
		}
		c.change(func() {
			if c.looking != &query {
				return
			}
			if c.looking = nil; found.Block != "" {
				c.showMatch(found)
			} else {
				s.FindNext(direction)
			}
		})
	})
}

// firstMatch gives the last one for a negative direction.
func firstMatch(h *history.History, query history.Query, direction int) history.Place {
	h.Resize(80, 1)
	h.ScrollTo(0)
	_ = h.Find(query) // the caller has checked the pattern
	if h.Count(); direction < 0 {
		h.FindNext(direction)
	}
	return h.CurrentMatch()
}
