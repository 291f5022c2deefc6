package history

import (
	"iter"
	"math"
	"slices"
	"sort"
)

// search keeps the count of matches in step with the text. Its methods do
// nothing on a nil search, which is the state with no query.
type search struct {
	matcher *matcher
	tallies map[*chunk]*tally // only for chunks that match or are long
	total   int
	// spare is room for matches that a tally has let go of.
	spare []match
	// inBlock and inPage add the tallies up, for the scrollbar.
	inBlock, inPage map[int64]int

	// The first count goes from start to the end, and then backward from there, so that it meets the nearest match first.
	start, frontier             pos
	counting, begun, turnedBack bool
	// shown is whether that match has been.
	shown bool

	current span
	// earlier counts the matches in chunks that start before boundary, which is
	// the start of the chunk that holds, or last held, the current match.
	boundary pos
	earlier  int
	// origin is where to look for a current match when there is none.
	origin pos
}

const (
	// keptMatches is how many matches are kept before short chunks keep only their count.
	keptMatches = 200_000
	noBudget    = math.MaxInt
)

// A tally may let go of its matches, which a short chunk can quickly find again.
type tally struct {
	block   *Block
	count   int
	matches []match
	scanned int
}

// matches returns a chunk's matches, bringing its count up to date. While the
// first count is under way it scans no more than about budget bytes.
func (s *search) matches(b *Block, c *chunk, budget int) []match {
	if !s.counting {
		budget = noBudget
	}
	t := s.tallies[c]
	if t == nil {
		t = &tally{block: b}
	}
	if t.matches == nil {
		t.matches, s.spare = s.spare, nil
	}
	t.matches, t.scanned = s.matcher.scan(c, t.matches, t.scanned, budget)
	s.setCount(c, t, len(t.matches))
	if t.count > 0 || c.long() {
		s.tallies[c] = t
	} else {
		delete(s.tallies, c)
	}
	return t.matches
}

// count brings a chunk's count up to date, keeping no more than it must.
func (s *search) count(b *Block, c *chunk, budget int) {
	if s != nil && len(s.matches(b, c, budget)) > 0 && !c.long() && s.total > keptMatches {
		t := s.tallies[c]
		s.spare, t.matches, t.scanned = t.matches[:0], nil, 0
	}
}

func (s *search) setCount(c *chunk, t *tally, count int) {
	if t.block.at(c.start).before(s.boundary) {
		s.earlier += count - t.count
	}
	s.total += count - t.count
	if count != t.count {
		addCount(s.inBlock, t.block.seq, count-t.count)
		addCount(s.inPage, t.block.seq>>pageBits, count-t.count)
	}
	t.count = count
}

func addCount(counts map[int64]int, key int64, n int) {
	if counts[key] += n; counts[key] == 0 {
		delete(counts, key)
	}
}

func (s *search) forget(chunks ...*chunk) {
	if s == nil {
		return
	}
	for _, c := range chunks {
		if t := s.tallies[c]; t != nil {
			s.setCount(c, t, 0)
			delete(s.tallies, c)
		}
	}
}

// rescan counts a Block again, whose text from offset onward is new.
func (s *search) rescan(b *Block, offset int) {
	if s == nil {
		return
	}
	chunks := b.chunks[b.chunkIndex(offset):]
	first := chunks[0]
	if t, from := s.tallies[first], s.matcher.rewind(first, offset-first.start); t != nil && t.scanned > from {
		t.scanned = from
		t.matches = t.matches[:sort.Search(len(t.matches), func(i int) bool { return int(t.matches[i].from.offset) >= from })]
	}
	budget := b.end() - offset + countBudget
	for _, c := range chunks[:len(chunks)-1] {
		s.count(b, c, budget)
	}
	s.matches(b, b.tail(), budget) // kept, so that streaming scans only what is new
	if !s.current.empty() && s.current.from.block == b.seq && b.chunks[b.chunkIndex(s.current.from.offset)] == first {
		s.recheckCurrent(b, first)
	}
}

// recheckCurrent is needed because new text can lengthen a match, or end its being a whole word.
func (s *search) recheckCurrent(b *Block, c *chunk) {
	matches, before := s.split(b, c, s.current.from)
	if before < len(matches) && matches[before].in(b, c).from == s.current.from {
		s.current = matches[before].in(b, c)
	} else {
		s.current, s.origin = span{}, s.current.from
	}
}

func (s *search) lose(gone span, refuge pos) {
	if s != nil && !s.current.empty() && s.current.overlaps(gone) {
		s.current, s.origin = span{}, refuge
	}
}

// settle picks a current match if there is none, without moving the view.
func (s *search) settle(h *History) {
	if s == nil || s.counting || s.total == 0 || !s.current.empty() {
		return
	}
	if !s.seekForward(h, s.origin) {
		s.seekBackward(h, s.origin)
	}
}

func (s *search) setCurrent(b *Block, c *chunk, m match) {
	boundary := b.at(c.start)
	s.earlier += s.countIn(b.history, span{s.boundary, boundary}) - s.countIn(b.history, span{boundary, s.boundary})
	s.current, s.boundary = m.in(b, c), boundary
}

// countIn adds up the matches of the chunks that start in a span.
func (s *search) countIn(h *History, in span) (count int) {
	for b, c := range h.chunksFrom(in.from) {
		if !b.at(c.start).before(in.to) {
			break
		}
		if t := s.tallies[c]; t != nil && !b.at(c.start).before(in.from) {
			count += t.count
		}
	}
	return count
}

// chunksFrom yields the chunk that holds p, and all later ones.
func (h *History) chunksFrom(p pos) iter.Seq2[*Block, *chunk] {
	return func(yield func(*Block, *chunk) bool) {
		for b := h.blocks.at(max(p.block, h.blocks.first)); b != nil; b = h.blocks.at(b.seq + 1) {
			chunks := b.chunks
			if b.seq == p.block {
				chunks = chunks[b.chunkIndex(p.offset):]
			}
			for _, c := range chunks {
				if !yield(b, c) {
					return
				}
			}
		}
	}
}

// split returns a chunk's matches, and how many of them start before p.
func (s *search) split(b *Block, c *chunk, p pos) ([]match, int) {
	if !s.counting && s.tallies[c] == nil {
		return nil, 0
	}
	matches := s.matches(b, c, countBudget)
	return matches, sort.Search(len(matches), func(i int) bool { return !matches[i].in(b, c).from.before(p) })
}

// seekForward makes the first match at or after p current.
func (s *search) seekForward(h *History, p pos) bool {
	for b, c := range h.chunksFrom(p) {
		if matches, before := s.split(b, c, p); before < len(matches) {
			s.setCurrent(b, c, matches[before])
			return true
		}
	}
	return false
}

// chunksBefore yields the chunk that holds p, and all earlier ones.
func (h *History) chunksBefore(p pos) iter.Seq2[*Block, *chunk] {
	return func(yield func(*Block, *chunk) bool) {
		for b := h.blocks.at(min(p.block, h.blocks.end-1)); b != nil; b = h.blocks.at(b.seq - 1) {
			chunks := b.chunks
			if b.seq == p.block {
				chunks = chunks[:b.chunkIndex(p.offset)+1]
			}
			for _, c := range slices.Backward(chunks) {
				if !yield(b, c) {
					return
				}
			}
		}
	}
}

// seekBackward makes the last match before p current.
func (s *search) seekBackward(h *History, p pos) bool {
	for b, c := range h.chunksBefore(p) {
		if matches, before := s.split(b, c, p); before > 0 {
			s.setCurrent(b, c, matches[before-1])
			return true
		}
	}
	return false
}

// marker returns a function that marks a chunk's cells, in order from offset.
func (s *search) marker(b *Block, c *chunk, offset int) func(cell span) Mark {
	var matches []match
	if s != nil {
		var before int
		matches, before = s.split(b, c, b.at(offset))
		matches = matches[max(before-1, 0):]
	}
	return func(cell span) Mark {
		for len(matches) > 0 && !cell.from.before(matches[0].in(b, c).to) {
			matches = matches[1:]
		}
		switch {
		case len(matches) == 0 || !matches[0].in(b, c).overlaps(cell):
			return Unmarked
		case s.current.overlaps(cell):
			return CurrentMatch
		default:
			return Matched
		}
	}
}
