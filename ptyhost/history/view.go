package history

import (
	"math"
	"sort"
)

// An anchor is a place in the text whose row keeps its place in the viewport.
type anchor struct {
	at pos
	// y is how far the top of that row is below the viewport's. It is negative if the row is partly out of sight.
	y float64
}

// A view is a position of the viewport. Its lengths, like all heights here, are rows in a grid and pixels on a page.
type view struct {
	// row is the top one, and shift how much of it is scrolled out of sight.
	row
	shift float64
}

func (v view) before(o view) bool {
	return v.start().before(o.start()) || v.start() == o.start() && v.shift < o.shift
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
	rows := h.rowsFrom(h.top())
	bottom, last := rows[len(rows)-1], h.blocks.back()
	return true, max(min(h.newLines, linesUpTo(last, last.lastLine())-linesUpTo(bottom.block, bottom.line.number)), 0)
}

func (h *History) hasMoreBelow() bool {
	return h.anchor != nil && h.blocks.front() != nil && h.top().before(h.tailTop())
}

// Follow moves to the newest text and keeps to it.
func (h *History) Follow() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.anchor = nil
	h.formGroups(false)
	h.catchUpFolds()
}

// Scroll moves the viewport down by a number of rows, or up if it is negative.
// Reaching the end follows the tail again.
func (h *History) Scroll(rows int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.blocks.front() != nil && rows != 0 {
		top := h.top()
		h.scrollTo(h.travel(top.row, math.Floor(top.shift)+float64(rows)*h.lineHeight()))
	}
}

// Glide scrolls by any part of a row, for a touchpad.
func (h *History) Glide(rows float64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.blocks.front() != nil && rows != 0 {
		top := h.top()
		h.scrollTo(h.travel(top.row, top.shift+rows*h.lineHeight()))
	}
}

// Offset keeps a held view's text where it is on the screen, when the viewport's top has moved down by that many rows.
func (h *History) Offset(rows float64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.anchor != nil {
		h.anchor.y -= rows * h.lineHeight()
	}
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
	target := int(max(fraction, 0) * float64(h.weightBefore(h.tailTop().row)))
	b, passed := h.blocks.seek(h.weigh, func(_ int64, weight int) bool { return weight > target })
	length := sort.Search(b.end()-b.start(), func(n int) bool {
		return passed+h.weightIn(b, b.start()+n) >= target
	})
	at := b.at(b.start() + length)
	if length == 0 {
		at = b.top()
	}
	h.scrollTo(view{row: h.rowAt(at)})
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
		if top.from.offset == top.block.start() {
			seq--
		}
	}
	for b := h.blocks.at(seq); b != nil; b = h.blocks.at(b.seq + step) {
		if b.annotation.Role == RolePrompt {
			h.scrollTo(view{row: h.rowAt(b.top())})
			return
		}
	}
	if direction >= 0 {
		h.anchor = nil
	}
}

func (h *History) scrollTo(top view) {
	tail := h.tailTop()
	switch {
	case top.before(tail):
		h.hold(top)
	case h.drag != nil:
		h.hold(tail)
	default:
		h.anchor = nil
	}
}

// followIfAtTail lets go of a view that was only held still, not scrolled back.
func (h *History) followIfAtTail() {
	if h.drag == nil && h.selection.empty() && !h.hasMoreBelow() {
		h.anchor = nil
	}
}

// hold stops following, with the viewport at the given view. The anchor is what the
// person is most likely looking at, so that it stays put through a resize.
func (h *History) hold(top view) {
	if h.anchor == nil {
		h.newLines = 0
	}
	h.anchor = &anchor{at: top.start(), y: -top.shift}
	interests := []span{h.selection}
	if h.search != nil {
		interests = append(interests, h.search.current)
	}
	for _, interest := range interests {
		if y, onView := h.yOf(top, interest); onView {
			h.anchor = &anchor{at: interest.from, y: y}
			return
		}
	}
}

// yOf returns the top of the row that holds the start of s, if that row is in a view.
func (h *History) yOf(top view, s span) (y float64, onView bool) {
	if s.empty() {
		return 0, false
	}
	start := h.rowAt(s.from).start()
	y = -top.shift
	for _, r := range h.rowsFrom(top) {
		if r.start() == start {
			return y, true
		}
		y += r.height()
	}
	return 0, false
}

// travel returns the view whose top is a distance below that of a row, or as far as there are rows.
func (h *History) travel(r row, distance float64) view {
	// Rounding keeps whole notches of a wheel from leaving a sliver.
	distance = math.Round(distance*1000) / 1000
	for distance < 0 {
		above, ok := h.rowBefore(r)
		if !ok {
			return view{row: r}
		}
		r = above
		distance += r.height()
	}
	for distance >= r.height() {
		below, ok := h.rowAfter(r)
		if !ok {
			return view{r, r.height() - 1}
		}
		distance -= r.height()
		r = below
	}
	return view{r, distance}
}

// endingWith returns the view that has a row at its bottom.
func (h *History) endingWith(r row) view { return h.travel(r, r.height()-h.room()) }

func (h *History) tailTop() view {
	top := h.endingWith(h.rowAt(h.whole().to))
	if h.screen.inView() {
		return h.screen.lowered(top)
	}
	return top
}

func (h *History) top() view {
	if h.anchor == nil {
		return h.tailTop()
	}
	// The anchor stays on view when the viewport shrinks.
	return h.travel(h.rowAt(h.anchor.at), -min(h.anchor.y, max(h.room()-h.lineHeight(), 0)))
}

// rowsFrom leaves out the row that a grid shows in part at its bottom.
func (h *History) rowsFrom(top view) []row { return h.layOut(top, h.room()) }

// reachableRows includes those that may show in part under the last whole one.
func (h *History) reachableRows(top view) []row {
	return h.layOut(top, h.room()+partRows*h.lineHeight())
}

func (h *History) layOut(top view, height float64) []row {
	rows := make([]row, 0, h.rows+partRows)
	y := -math.Floor(top.shift)
	for r, ok := top.row, true; ok; r, ok = h.rowAfter(r) {
		rows = append(rows, r)
		if y += r.height(); y >= height {
			break
		}
	}
	return rows
}

// rowUnder returns the row at a [Point]'s Row, or the nearest one, and how far down in it that is.
func (h *History) rowUnder(y int) (r row, within float64) {
	top := h.top()
	within = float64(y) + math.Floor(top.shift)
	rows := h.reachableRows(top)
	for _, r = range rows[:len(rows)-1] {
		if within < r.height() {
			return r, within
		}
		within -= r.height()
	}
	return rows[len(rows)-1], within
}

// scrollbar returns a [Frame]'s Position and Share.
func (h *History) scrollbar(top view) (position, share float64) {
	above := h.weightBefore(top.row)
	travel := above
	if h.anchor != nil {
		travel = max(above, h.weightBefore(h.tailTop().row))
	}
	if travel == 0 {
		return 1, 1
	}
	viewport := h.rows * h.cols
	return float64(above) / float64(travel), float64(viewport) / float64(viewport+travel)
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
