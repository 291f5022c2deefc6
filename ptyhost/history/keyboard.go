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
		start := h.keyboardStart(top)
		h.origin, h.selection = &span{start, start}, span{start, start}
	}
	fixed, head := h.selection.from, h.selection.to
	if h.selection.from.before(h.origin.from) {
		fixed, head = head, fixed
	}
	head = h.moved(head, motion)
	h.origin = &span{fixed, fixed}
	h.selectTo(span{head, head})
	r := h.rowAt(head)
	_, caretTop, caretBottom := r.caret(head)
	if highest := (view{r, caretTop}); highest.before(top) {
		top = highest
	} else if lowest := h.travel(r, caretBottom-h.room()); top.before(lowest) {
		top = lowest
	}
	h.hold(top)
}

func (h *History) keyboardStart(top view) pos {
	onView := func(p pos) bool { return h.isOnView(top, span{p, pos{block: p.block + 1}}) }
	if h.origin != nil && onView(h.origin.from) {
		return h.origin.from
	}
	if s := h.search; s != nil && !s.current.empty() && onView(s.current.from) {
		return s.current.from
	}
	return top.start()
}

func (h *History) moved(p pos, motion Motion) pos {
	r := h.rowAt(p)
	switch motion {
	case Left:
		return h.movedLeft(r, p)
	case Right:
		return h.movedRight(r, p)
	case Up:
		return h.movedUp(r, p)
	case Down:
		return h.movedDown(r, p)
	case RowStart:
		return r.start()
	default:
		return r.endOfText()
	}
}

func (h *History) movedLeft(r row, p pos) pos {
	if left, _ := r.beside(p); left != p {
		return left
	}
	above, hasAbove := h.rowBefore(r)
	switch {
	case !hasAbove:
		return r.start()
	case above.endOfText() == p:
		left, _ := above.beside(p)
		return left
	default:
		return above.endOfText()
	}
}

func (h *History) movedRight(r row, p pos) pos {
	if _, right := r.beside(p); right != p {
		return right
	}
	if below, hasBelow := h.rowAfter(r); hasBelow {
		return below.start()
	}
	return r.endOfText()
}

// movedUp stays in a row of a table while its cell has text further up.
func (h *History) movedUp(r row, p pos) pos {
	x, top, _ := r.caret(p)
	inRow := r.placeAt(x, top-1)
	if _, y, _ := r.caret(inRow); y < top {
		return inRow
	}
	if above, hasAbove := h.rowBefore(r); hasAbove {
		return above.placeAt(x, above.height()-1)
	}
	return r.start()
}

func (h *History) movedDown(r row, p pos) pos {
	x, top, bottom := r.caret(p)
	inRow := r.placeAt(x, bottom)
	if _, y, _ := r.caret(inRow); y > top {
		return inRow
	}
	if below, hasBelow := h.rowAfter(r); hasBelow {
		return below.placeAt(x, 0)
	}
	return r.endOfText()
}

// placeAt returns the place for a caret at a point, which is never one that belongs to the next row.
func (r row) placeAt(x, y float64) pos {
	character, edge := r.hit(x, y)
	if r.set == nil {
		return character.from
	}
	if !r.last && edge.from.offset >= r.next.offset {
		left, _ := r.beside(edge.from)
		return left
	}
	return edge.from
}

// beside returns the places a character to either side of p. A page has none inside a tab or a label.
func (r row) beside(p pos) (left, right pos) {
	_, left, right = r.around(p)
	if r.set == nil || r.heads != nil {
		return left, right
	}
	left.cell = 0
	for right.cell > 0 {
		_, _, next := r.around(right)
		if next == right { // the label is in the part of the line that has been cut off
			return left, r.block.at(r.line.end)
		}
		right = next
	}
	return left, right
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
