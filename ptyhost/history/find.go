package history

import "math"

// countBudget is how many bytes Count scans before it lets others at the History.
const countBudget = 128 << 10

// Matches is the state of a find.
type Matches struct {
	// Current numbers the current match from 1; it is 0 when there is none.
	Current, Total int
	// Counting is true while Total may still be short.
	Counting bool
}

// A Query is what to find. It matches within logical lines, and composed and
// decomposed accents match each other.
type Query struct {
	Text string
	// Case tells upper from lower case. Without it, case folding is Unicode's.
	Case bool
	// Word takes only matches with no letter, digit or underscore beside them.
	Word bool
	// Regexp reads Text as an RE2 regular expression.
	Regexp bool
}

// Find starts looking for a query; one with no text ends the find, and so does
// a bad pattern, which the error explains. Matches on view are marked at once.
// Call Count for the rest.
func (h *History) Find(query Query) error {
	m, err := newMatcher(query)
	h.mu.Lock()
	defer h.mu.Unlock()
	previous := h.search
	h.search = nil
	if query.Text == "" || err != nil {
		h.followIfAtTail()
		return err
	}
	s := &search{
		matcher: m, tallies: map[*chunk]*tally{}, inBlock: map[int64]int{}, inPage: map[int64]int{},
		counting: true,
	}
	if h.blocks.front() != nil {
		top := h.top()
		s.origin = top.start()
		// Typing on stays with the match that the shorter query found.
		if previous != nil && h.isOnView(top, previous.current) {
			s.origin = previous.current.from
		}
	}
	h.search = s
	return nil
}

// Count goes through the history for the query given to Find, and shows the nearest
// match as soon as it has that. It is meant for a goroutine of its own: it works in short
// slices, and returns early if the query changes. Later edits keep the count right.
func (h *History) Count() { h.count(h.reveal, false) }

// Seek is the part of Count up to showing that match.
func (h *History) Seek() { h.count(h.reveal, true) }

// CountInPlace is Count for a find that is only being taken up again: the view stays.
func (h *History) CountInPlace() { h.count(func() {}, false) }

func (h *History) count(show func(), untilShown bool) {
	h.mu.Lock()
	s := h.search
	h.mu.Unlock()
	for more := s != nil; more; {
		more = h.countSlice(s, show, untilShown)
	}
}

func (h *History) countSlice(s *search, show func(), untilShown bool) (more bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.search != s || !s.counting || untilShown && s.shown {
		return false
	}
	if !s.begun {
		s.begun, s.start, s.frontier = true, s.origin, s.origin
	}
	chunks, budget := h.chunksFrom(s.frontier), countBudget
	if s.turnedBack {
		chunks = h.chunksBefore(s.frontier)
	}
	for b, c := range chunks {
		if s.frontier = b.at(c.start); budget <= 0 {
			return true
		}
		s.count(b, c, budget)
		t := s.tallies[c]
		if c.long() && t.scanned < len(c.data) {
			return true
		} else if t != nil && !s.shown && s.pickNearest(b, c) {
			s.shown = true
			show()
		}
		budget -= c.size()
	}
	if !s.turnedBack {
		s.turnedBack, s.frontier = true, s.start
		return true
	}
	s.counting = false
	if s.settle(h); !s.shown {
		show()
	}
	return false
}

// pickNearest reports whether there is a current match, having looked for one in a chunk that has just been counted.
func (s *search) pickNearest(b *Block, c *chunk) bool {
	switch matches, before := s.split(b, c, s.origin); {
	case !s.current.empty():
	case !s.turnedBack && before < len(matches):
		s.setCurrent(b, c, matches[before])
	case s.turnedBack && before > 0:
		s.setCurrent(b, c, matches[before-1])
	}
	return !s.current.empty()
}

// Reveal shows the current match, which may have come since Count.
func (h *History) Reveal() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.search != nil {
		h.reveal()
	}
}

// FindNext shows the next match, or with a negative direction the previous one.
// It wraps around at either end.
func (h *History) FindNext(direction int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.search
	if s == nil {
		return
	}
	from := s.current
	if from.empty() {
		from = span{s.origin, s.origin}
	}
	if direction < 0 {
		_ = s.seekBackward(h, from.from) || s.seekBackward(h, pos{block: math.MaxInt64})
	} else {
		_ = s.seekForward(h, from.to) || s.seekForward(h, pos{block: math.MinInt64})
	}
	h.reveal()
}

// Matches returns the state of the find.
func (h *History) Matches() Matches {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.search
	if s == nil {
		return Matches{}
	}
	current := 0
	if !s.current.empty() {
		b := h.blocks.at(s.current.from.block)
		_, before := s.split(b, b.chunks[b.chunkIndex(s.current.from.offset)], s.current.from)
		current = min(s.earlier+before+1, s.total)
	}
	return Matches{Current: current, Total: s.total, Counting: s.counting}
}

// reveal holds the view on the current match, scrolling only if it must.
func (h *History) reveal() {
	current := h.search.current
	if current.empty() {
		return
	}
	h.unfold(current.from)
	h.unfold(h.blocks.at(current.to.block).at(max(current.to.offset-1, current.from.offset)))
	top := h.top()
	if !h.isOnView(top, current) {
		r := h.rowAt(current.from)
		_, y, _ := r.caret(current.from)
		top = h.travel(r, y-math.Floor(h.room()/2))
		if tail := h.tailTop(); tail.before(top) {
			top = tail
		}
	}
	top.shift = math.Floor(top.shift) // a grid's top row shows whole
	h.hold(top)
}

// isOnView reports whether the start of s shows at its full height, or on a grid in a whole row.
func (h *History) isOnView(top view, s span) bool {
	top.shift = math.Floor(top.shift)
	y, onView := h.yOf(top, s)
	if !onView {
		return false
	}
	_, from, to := h.rowAt(s.from).caret(s.from)
	return y+from >= 0 && y+to <= h.room()
}
