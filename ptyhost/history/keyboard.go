package history

// A Motion moves the free end of the selection.
type Motion int

// The motions.
const (
	Left Motion = iota
	Right
	Up
	Down
	RowStart
	RowEnd
)

// MoveSelection moves the selection's free end, and scrolls to keep it on view.
// With no selection it starts from the last click or the current match if that
// is on view, and else from the top row.
func (h *History) MoveSelection(motion Motion) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.blocks.front() == nil {
		return
	}
	top := h.top()
	if h.selection.empty() || h.origin == nil {
		start := h.keyboardStart(h.rowsFrom(top))
		h.origin, h.selection = &span{start, start}, span{start, start}
	}
	fixed, head := h.selection.from, h.selection.to
	if h.selection.from.before(h.origin.from) {
		fixed, head = head, fixed
	}
	head = h.moved(head, motion)
	h.origin = &span{fixed, fixed}
	h.selectTo(span{head, head})
	if r := h.rowAt(head); r.start().before(top.start()) {
		top = r
	} else if lowest := h.move(r, 1-h.rows); top.start().before(lowest.start()) {
		top = lowest
	}
	h.hold(top)
}

func (h *History) keyboardStart(rows []row) pos {
	onView := func(p pos) bool { return h.indexOf(rows, span{p, pos{block: p.block + 1}}) >= 0 }
	if h.origin != nil && onView(h.origin.from) {
		return h.origin.from
	}
	if s := h.search; s != nil && !s.current.empty() && onView(s.current.from) {
		return s.current.from
	}
	return rows[0].start()
}

func (h *History) moved(p pos, motion Motion) pos {
	r := h.rowAt(p)
	above, hasAbove := h.rowBefore(r)
	below, hasBelow := h.rowAfter(r)
	end := func(r row) pos { return r.cellAt(h.cols + 1).from }
	column, left, right := r.around(p)
	switch {
	case motion == Left && left != p:
		return left
	case motion == Left && hasAbove && end(above) == p:
		_, left, _ = above.around(p)
		return left
	case motion == Left && hasAbove:
		return end(above)
	case motion == Right && right != p:
		return right
	case motion == Right && hasBelow:
		return below.start()
	case motion == Up && hasAbove:
		return above.cellAt(column).from
	case motion == Down && hasBelow:
		return below.cellAt(column).from
	case motion == Left, motion == Up, motion == RowStart:
		return r.start()
	default:
		return end(r)
	}
}

// around returns p's column, and the places a glyph to either side, which are p itself at the row's ends.
func (r row) around(p pos) (column int, left, right pos) {
	left, right = p, p
	r.line.walk(r.from, r.end, func(_ Cell, at, next cursor) bool {
		if !at.in(r.block).before(p) {
			right = next.in(r.block)
			return false
		}
		column, left = next.column-r.from.column, at.in(r.block)
		return true
	})
	if r.indented {
		column += r.line.width
	}
	return column, left, right
}
