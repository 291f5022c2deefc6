package history

import "strings"

// A Spot is what lay under the pointer. It stays with its text when the view
// moves, and its methods give nothing once that text has gone.
type Spot struct {
	// Link and Action are the targets of those there, if any, and Word is what a double click would select.
	Link, Action, Word string
	// Fold is whether a click there opens or closes a Fold, and Code whether it is in code.
	Fold, Code bool
	// CodeHeading is whether it is on the heading of that code.
	CodeHeading bool
	// Turn is the number of the turn there, or of the one before; 0 if there is none.
	Turn int
	// Table is whether it is in a table.
	Table bool

	block *Block
	line  int
	// heads is the group whose heading it is on, or nil.
	heads *group
}

// SpotAt returns what is at a cell of the viewport.
func (h *History) SpotAt(row, column int) Spot {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.blocks.front() == nil {
		return Spot{}
	}
	r, y := h.rowUnder(row)
	b := r.block
	spot := Spot{block: b, line: r.line.number, Turn: h.placeOf(r.start()).Turn}
	if row < 0 || y >= r.height() {
		return spot
	}
	if r.heads != nil {
		spot.Fold = true
		spot.heads = r.heads
		return spot
	}
	heading, _, inCode := b.codeAround(spot.line)
	spot.Fold, spot.Code, spot.CodeHeading = b.headsFold(spot.line), inCode, inCode && heading == spot.line
	_, spot.Table = b.tableRegion(spot.line)
	if cell, _ := r.hit(float64(column), y); column >= 0 && !cell.empty() {
		spot.Link, spot.Action, spot.Word = r.linkIn(cell), b.targetAt(Action, r.line, cell.from.offset), h.copy(r.wordAround(cell))
	}
	return spot
}

// LastSpot returns the start of the last row on view.
func (h *History) LastSpot() Spot {
	h.mu.Lock()
	bottom := int(h.room()) - 1
	h.mu.Unlock()
	return h.SpotAt(bottom, 0)
}

func (s Spot) with(use func(h *History, b *Block)) {
	if s.block == nil {
		return
	}
	h := s.block.history
	h.mu.Lock()
	defer h.mu.Unlock()
	if !s.block.evicted() && s.line >= s.block.firstLine() {
		use(h, s.block)
	}
}

// ToggleFold opens or closes the Fold or Group. Its heading keeps its row, and so does all above it.
func (s Spot) ToggleFold() {
	s.with(func(h *History, b *Block) {
		if s.heads == nil && !b.headsFold(s.line) {
			return
		}
		top := h.top()
		h.hold(top)
		h.anchor = &anchor{at: top.start(), y: -top.shift}
		if s.heads != nil {
			h.setClosed(s.heads, !s.heads.closed)
		} else {
			h.toggleFold(b)
		}
		// Following again would move the heading, unless the tail is just where it was.
		if tail := h.tailTop(); h.drag != nil && (top.before(tail) || tail.before(top)) {
			h.drag.wasFollowing = false
		}
	})
}

// CodeText returns the code around the Spot, without its heading or a last line break.
func (s Spot) CodeText() (text string) {
	s.with(func(h *History, b *Block) {
		heading, end, ok := b.codeAround(s.line)
		if first := max(heading+1, b.firstLine()); ok && first < end {
			text = h.copy(span{b.at(b.line(first).start), b.at(b.line(end - 1).end)})
		}
	})
	return text
}

// turnAround returns the first and last Block of b's turn.
func (h *History) turnAround(b *Block) (first, last *Block) {
	inTurn := func(other *Block) bool { return other != nil && other.annotation.Turn == b.annotation.Turn }
	first, last = b, b
	for b.annotation.Turn != 0 && first.annotation.Role != RolePrompt && inTurn(h.blocks.at(first.seq-1)) {
		first = h.blocks.at(first.seq - 1)
	}
	for next := h.blocks.at(b.seq + 1); b.annotation.Turn != 0 && inTurn(next) && next.annotation.Role != RolePrompt; next = h.blocks.at(next.seq + 1) {
		last = next
	}
	return first, last
}

// TurnText returns the whole turn around the Spot, as a selection of it would.
func (s Spot) TurnText() (text string) {
	s.with(func(h *History, b *Block) {
		first, last := h.turnAround(b)
		text = strings.TrimPrefix(h.copy(span{first.at(first.start()), last.at(last.end())}), "\n")
	})
	return text
}

// Markdown returns the source of the turn's answer. If tool calls divide the
// answer, a blank line joins its parts.
func (s Spot) Markdown() string {
	var parts []string
	s.with(func(h *History, b *Block) {
		first, last := h.turnAround(b)
		for seq := first.seq; seq <= last.seq; seq++ {
			if n := h.blocks.at(seq).notes; n != nil && len(n.source) > 0 {
				parts = append(parts, string(n.source))
			}
		}
	})
	return strings.Join(parts, "\n\n")
}
