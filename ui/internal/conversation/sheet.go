package conversation

import (
	"time"

	"turnview/ptyhost/history"
)

// firstScreen is how long a new sheet gathers turns, if they do not fill the view, before it shows. So it does not shift as it fills.
const firstScreen = 50 * time.Millisecond

// A sheet is a History with a run of the conversation's turns: all of them,
// unless it is still loading or they do not fit. The Conversation's mutex guards it.
type sheet struct {
	*history.History
	// first and last are turn numbers. In an empty sheet, first is last+1.
	first, last int
	// The next turn to load is a later one if forward, which alternates, so that the sheet grows outward.
	forward       bool
	loading, full bool

	// place is where to go once its turn is there.
	place history.Place
	due   time.Time
}

// open starts a sheet with a turn, or with 0 at the end, to show at a place when it is ready.
func (c *Conversation) open(turn int, place history.Place) *sheet {
	cols, rows := c.shown.Size()
	s := &sheet{History: history.New(cols, rows, c.limit), first: turn, last: turn - 1, forward: true, place: place, due: time.Now().Add(firstScreen)}
	if turn < 1 || turn > c.ended {
		s.first, s.last, s.place = c.ended+1, c.ended, history.Place{}
	}
	c.next, c.match = s, nil
	c.fill(s)
	return s
}

// wanted returns the turn that a sheet should load next, or 0.
func (c *Conversation) wanted(s *sheet) int {
	later, earlier := s.last < c.ended && s != c.live, s.first > 1
	switch {
	case s.full || c.closed || s != c.shown && s != c.next && s != c.live:
		return 0
	case later && (s.forward || !earlier):
		return s.last + 1
	case earlier:
		return s.first - 1
	default:
		return 0
	}
}

func (c *Conversation) fill(s *sheet) {
	if s == nil || s.loading {
		return
	}
	if number := c.advance(s); number > 0 {
		c.workers.Go(func() {
			for number > 0 {
				drawn := c.drawOrExplain(number)
				c.change(func() {
					c.place(s, number, drawn)
					number = c.advance(s)
				})
			}
		})
	}
}

// advance shows a sheet that is ready, and returns the turn to load next.
func (c *Conversation) advance(s *sheet) int {
	number := c.wanted(s)
	s.loading = number > 0
	if ready := s.place.Block == "" && !s.Empty(); s == c.next && (!s.loading || ready && (s.fillsView() || time.Now().After(s.due))) {
		c.shown, c.next = s, nil
	}
	return number
}

func (s *sheet) fillsView() bool {
	more, _ := s.Below()
	return more || s.Following() && !s.AtStart()
}

func (c *Conversation) place(s *sheet, number int, drawn *history.History) {
	switch {
	case number == s.first-1:
		if s.forward, s.full = true, !s.PrependAll(drawn); !s.full {
			s.first--
		}
	case number == s.last+1 && s != c.live:
		// Somebody who has caught up with the loading is not reading the newest text.
		if number < c.ended && s.Following() {
			s.GoTo(s.Top())
		}
		if s.forward, s.full = false, !s.AppendAll(drawn); !s.full {
			s.last++
		}
	}
	if number == s.place.Turn && !s.full {
		if !s.GoTo(s.place) {
			s.GoTo(startOf(number, 0))
		}
		s.place = history.Place{}
	}
}

// earliest returns the first turn that the sheet has whole.
func (s *sheet) earliest() int { return max(s.first, s.TrimmedTurn()+1) }

// tail returns a sheet that ends with the newest turn, and shows it.
func (c *Conversation) tail() *sheet {
	switch {
	case c.live != nil:
		c.shown = c.live
	case c.next != nil || c.shown.last < c.ended:
		c.shown = c.open(0, history.Place{})
	}
	c.next, c.match = nil, nil
	c.shown.Follow()
	return c.shown
}
