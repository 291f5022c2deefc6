package history

import (
	"math"
	"unicode/utf8"
)

// A Place is a position that also holds in another History with the same Blocks.
type Place struct {
	Turn int
	// Block is the Block's id, and is empty in the zero Place, which is nowhere.
	Block string
	// Line counts from 0 in the Block, and Offset in bytes from the start of that line.
	Line, Offset int
}

// placeOf gives the end of the nearest earlier Block for one that has no id.
func (h *History) placeOf(p pos) Place {
	for b := h.blocks.at(p.block); b != nil; b = h.blocks.at(b.seq - 1) {
		if b.seq != p.block {
			p.offset = b.end()
		}
		if b.id != "" {
			l := b.lineAt(p.offset)
			return Place{Turn: b.annotation.Turn, Block: b.id, Line: l.number, Offset: p.offset - l.start}
		}
	}
	return Place{}
}

// locate takes the nearest position that the Block has.
func (h *History) locate(p Place) (pos, bool) {
	for b := h.blocks.back(); b != nil && p.Block != ""; b = h.blocks.at(b.seq - 1) {
		if b.id == p.Block {
			l := b.line(min(max(p.Line, b.firstLine()), b.lastLine()))
			text := l.bytes()
			offset := min(max(p.Offset, 0), len(text))
			for offset < len(text) && offset > 0 && !utf8.RuneStart(text[offset]) {
				offset--
			}
			if l.start+offset == b.start() {
				return b.top(), true
			}
			return b.at(l.start + offset), true
		}
	}
	return pos{}, false
}

// Top returns the start of the top row.
func (h *History) Top() Place {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.blocks.front() == nil {
		return Place{}
	}
	return h.placeOf(h.top().start())
}

// CurrentMatch returns the start of the find's current match.
func (h *History) CurrentMatch() Place {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.search == nil || h.search.current.empty() {
		return Place{}
	}
	return h.placeOf(h.search.current.from)
}

// GoTo holds the view with a Place on the top row, and reports whether its Block is there.
func (h *History) GoTo(p Place) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	at, found := h.locate(p)
	if !found {
		return false
	}
	h.unfold(at)
	h.anchor, h.newLines = &anchor{at: at}, 0
	return true
}

// FindFrom is Find, with the view around a Place and the first match from there on.
func (h *History) FindFrom(query Query, p Place) error {
	err := h.Find(query)
	h.mu.Lock()
	defer h.mu.Unlock()
	if at, found := h.locate(p); found {
		if h.scrollTo(h.travel(h.rowAt(at), -math.Floor(h.room()/3))); h.search != nil {
			h.search.origin = at
		}
	}
	return err
}

// AtStart reports whether the top row is the first.
func (h *History) AtStart() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.blocks.front() == nil {
		return true
	}
	_, hasAbove := h.rowBefore(h.top().row)
	return !hasAbove
}

// TrimmedTurn returns the turn of the oldest text that is left after trimming,
// which may have lost its start. It is 0 if nothing has been trimmed.
func (h *History) TrimmedTurn() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	for b := h.blocks.front(); h.trimmed && b != nil; b = h.blocks.at(b.seq + 1) {
		if b.annotation.Turn > 0 {
			return b.annotation.Turn
		}
	}
	return 0
}
