package history

// A Unit is the step in which a selection grows.
type Unit int

// A Word is also a whole path or URL, and a Line is a logical one.
const (
	Character Unit = iota
	Word
	Line
)

// A drag is a selection that is being made with the pointer.
type drag struct {
	unit Unit
	// wasFollowing lets a mere click leave the view as it found it.
	wasFollowing bool
}

// A Point is a place in the viewport: a row from the top, and a distance in
// cells from the left edge. On a page both are pixels.
type Point struct {
	Row    int
	Column float64
}

// Press starts a selection and holds the view still.
func (h *History) Press(at Point, unit Unit) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.blocks.front() == nil {
		return
	}
	origin := h.unitAt(at, unit)
	h.origin, h.selection = &origin, span{}
	if unit != Character {
		h.selection = origin
	}
	h.startDrag(unit)
}

// Extend is a Press that keeps the selection's fixed end, or else that of the last click.
func (h *History) Extend(to Point) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.blocks.front() == nil {
		return
	}
	head := h.unitAt(to, Character)
	if h.origin == nil {
		h.origin = &head
	}
	h.selectTo(head)
	h.startDrag(Character)
}

func (h *History) startDrag(unit Unit) {
	h.drag = &drag{unit: unit, wasFollowing: h.anchor == nil}
	h.hold(h.top())
}

// Drag moves the free end of the selection that Press or Extend started.
func (h *History) Drag(to Point) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.drag != nil && h.origin != nil {
		h.selectTo(h.unitAt(to, h.drag.unit))
		h.hold(h.top())
	}
}

func (h *History) selectTo(head span) {
	h.selection = *h.origin
	if head.from.before(h.selection.from) {
		h.selection.from = head.from
	}
	if h.selection.to.before(head.to) {
		h.selection.to = head.to
	}
}

// Release ends the drag.
func (h *History) Release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.drag != nil && h.drag.wasFollowing && h.selection.empty() {
		h.anchor = nil
	}
	h.drag = nil
}

// SelectAll selects the text that there is now. The view stays as it is.
func (h *History) SelectAll() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.selection, h.drag = h.written(), nil; !h.selection.empty() {
		h.origin = &span{h.selection.from, h.selection.from}
	}
}

// ClearSelection selects nothing.
func (h *History) ClearSelection() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.selection, h.origin, h.drag = span{}, nil, nil
	h.followIfAtTail()
}

// HasSelection reports whether any text is selected.
func (h *History) HasSelection() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return !h.selection.empty()
}

func (h *History) unitAt(at Point, unit Unit) span {
	r, y := h.rowUnder(max(at.Row, 0))
	character, edge := r.hit(at.Column, y)
	if y >= r.height() {
		edge = span{r.endOfText(), r.endOfText()}
		character = edge
	}
	switch {
	case unit == Line && r.heads == nil:
		return span{r.block.at(r.line.start), r.block.at(r.line.end)}
	case unit == Word && !character.empty():
		return r.wordAround(character)
	default:
		return edge
	}
}

// endOfText returns the place after the last character that the row has.
func (r row) endOfText() pos {
	if r.last && r.heads == nil {
		return r.block.at(r.line.end)
	}
	return r.end.in(r.block)
}

// locate returns the glyph that covers a column and whether it starts there.
// Past the text it returns the row's end.
func (r row) locate(column int) (glyph span, atStart bool) {
	b, edge := r.block, r.endOfText()
	if r.indented {
		column -= r.line.width
	}
	glyph = span{edge, edge}
	r.line.walk(r.from, r.end, func(_ Cell, at, next cursor) bool {
		if column >= next.column-r.from.column {
			return true
		}
		glyph, atStart = span{at.in(b), next.in(b)}, column <= at.column-r.from.column
		return false
	})
	return glyph, atStart
}

func (r row) cellAt(column int) span {
	glyph, _ := r.locate(column)
	return glyph
}

// edgeAt returns the place before a column. For the middle of a wide character
// it returns the whole character, so that a selection grows to take it in.
func (r row) edgeAt(column int) span {
	glyph, atStart := r.locate(column)
	if atStart {
		glyph.to = glyph.from
	}
	return glyph
}
