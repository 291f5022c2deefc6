package history

import (
	"math"
	"sort"
)

// An anchor is a place in the text that keeps its row of the viewport.
type anchor struct {
	at  pos
	row int
	// shift is the part of the top row that is scrolled out of sight.
	shift float64
}

// Resize changes the viewport. It costs nothing until rows are asked for.
func (h *History) Resize(cols, rows int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.cols, h.rows = max(cols, 1), max(rows, 1)
}

// Size returns the viewport's size in cells.
func (h *History) Size() (cols, rows int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.cols, h.rows
}

// Following reports whether the viewport keeps to the newest text.
func (h *History) Following() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.anchor == nil
}

// Empty reports whether there is no text.
func (h *History) Empty() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.blocks.front() == nil
}

// Below reports whether there is text under the viewport, and how many of its
// lines have come since the reader left the tail.
func (h *History) Below() (more bool, newLines int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.hasMoreBelow() {
		return false, 0
	}
	linesUpTo := func(b *Block, number int) int {
		_, passed := h.blocks.seek(func(a amount) int { return a.lines }, func(next int64, _ int) bool { return next > b.seq })
		return passed + b.amountBefore(number+1, b.end()).lines
	}
	bottom, last := h.move(h.top(), h.rows-1), h.blocks.back()
	return true, max(min(h.newLines, linesUpTo(last, last.lastLine())-linesUpTo(bottom.block, bottom.line.number)), 0)
}

func (h *History) hasMoreBelow() bool {
	return h.anchor != nil && h.blocks.front() != nil && h.top().start().before(h.tailTop().start())
}

// Follow moves to the newest text and keeps to it.
func (h *History) Follow() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.anchor = nil
}

// Scroll moves the viewport down by a number of rows, or up if it is negative.
// Reaching the end follows the tail again.
func (h *History) Scroll(rows int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.blocks.front() != nil && rows != 0 {
		h.scrollTo(h.move(h.top(), rows))
	}
}

// Glide scrolls by any part of a row, for a touchpad.
func (h *History) Glide(rows float64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.blocks.front() == nil || rows == 0 {
		return
	}
	// Rounding keeps whole notches of a wheel from leaving a sliver.
	rows = math.Round((rows+h.shift())*1000) / 1000
	whole := math.Floor(rows)
	top, moved := h.move(h.top(), max(int(whole), 0)), true
	if whole < 0 {
		top, moved = h.rowBefore(h.move(top, int(whole)+1))
	}
	if h.scrollTo(top); moved && h.hasMoreBelow() {
		h.anchor.shift = rows - whole
	}
}

func (h *History) shift() float64 {
	if h.anchor == nil {
		return 0
	}
	return h.anchor.shift
}

// ScrollTo moves to a fraction of the way from the start (0) to the tail (1).
func (h *History) ScrollTo(fraction float64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.blocks.front() == nil {
		return
	}
	if fraction >= 1 {
		h.anchor = nil
		return
	}
	target := int(max(fraction, 0) * float64(h.weightBefore(h.tailTop())))
	b, passed := h.blocks.seek(h.weigh, func(_ int64, weight int) bool { return weight > target })
	length := sort.Search(b.end()-b.start(), func(n int) bool {
		return passed+h.weightIn(b, b.start()+n) >= target
	})
	h.scrollTo(h.rowAt(b.at(b.start() + length)))
}

// ScrollToPrompt puts the next Block that starts a turn at the top; with a
// negative direction, the previous one. Past the last, it follows the tail.
func (h *History) ScrollToPrompt(direction int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.blocks.front() == nil {
		return
	}
	top := h.top()
	step, seq := int64(1), top.block.seq+1
	if direction < 0 {
		step, seq = -1, top.block.seq
		if top.start() == top.block.at(top.block.start()) {
			seq--
		}
	}
	for b := h.blocks.at(seq); b != nil; b = h.blocks.at(b.seq + step) {
		if b.annotation.Role == RolePrompt {
			h.scrollTo(h.rowAt(b.at(b.start())))
			return
		}
	}
	if direction >= 0 {
		h.anchor = nil
	}
}

func (h *History) scrollTo(top row) {
	tail := h.tailTop()
	switch {
	case top.start().before(tail.start()):
		h.hold(top)
	case h.drag != nil:
		h.hold(tail)
	default:
		h.anchor = nil
		return
	}
	h.anchor.shift = 0
}

// followIfAtTail lets go of a view that was only held still, not scrolled back.
func (h *History) followIfAtTail() {
	if h.drag == nil && h.selection.empty() && !h.hasMoreBelow() {
		h.anchor = nil
	}
}

// hold stops following with the given row on top. The anchor is what the
// person is most likely looking at, so that it stays put through a resize.
func (h *History) hold(top row) {
	if h.anchor == nil {
		h.newLines = 0
	}
	h.anchor = &anchor{at: top.start(), shift: h.shift()}
	interests := []span{h.selection}
	if h.search != nil {
		interests = append(interests, h.search.current)
	}
	rows := h.rowsFrom(top)
	for _, interest := range interests {
		if index := h.indexOf(rows, interest); index >= 0 {
			h.anchor.at, h.anchor.row = interest.from, index
			return
		}
	}
}

// indexOf returns which of the rows holds the start of s, or -1.
func (h *History) indexOf(rows []row, s span) int {
	if !s.empty() {
		start := h.rowAt(s.from).start()
		for i, r := range rows {
			if r.start() == start {
				return i
			}
		}
	}
	return -1
}

func (h *History) tailTop() row {
	top := h.move(h.rowAt(h.whole().to), 1-h.rows)
	if h.screen.inView() {
		return h.screen.lowered(top)
	}
	return top
}

func (h *History) top() row {
	if h.anchor == nil {
		return h.tailTop()
	}
	return h.move(h.rowAt(h.anchor.at), -min(h.anchor.row, h.rows-1))
}

func (h *History) rowsFrom(top row) []row { return h.layOut(top, h.rows) }

// reachableRows includes those that may show in part under the last whole one.
func (h *History) reachableRows() []row { return h.layOut(h.top(), h.rows+partRows) }

func (h *History) layOut(top row, count int) []row {
	rows := make([]row, 0, count)
	for r, ok := top, true; ok && len(rows) < count; r, ok = h.rowAfter(r) {
		rows = append(rows, r)
	}
	return rows
}

// weigh estimates a height in cells without wrapping anything: on average a
// line leaves half of its last row empty.
func (h *History) weigh(a amount) int { return a.lines*(h.cols+1)/2 + a.bytes }

func (h *History) weightIn(b *Block, offset int) int {
	return h.weigh(b.amountBefore(b.lineAt(offset).number, offset))
}

func (h *History) weightBefore(r row) int {
	_, passed := h.blocks.seek(h.weigh, func(next int64, _ int) bool { return next > r.block.seq })
	return passed + h.weightIn(r.block, r.from.offset)
}
