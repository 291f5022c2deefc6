package history

import "strings"

// A drag is a selection that is being made.
type drag struct {
	origin span
	// lost is set when the text at origin has gone.
	lost bool
	// wasFollowing lets a mere click leave the view as it found it.
	wasFollowing bool
}

// Press starts a selection and holds the view still. Rows count from the top of
// the viewport; column n is the edge before the nth cell.
func (h *History) Press(row, column int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.selection = span{}
	if h.blocks.front() == nil {
		return
	}
	h.drag = &drag{origin: h.edgeAt(row, column), wasFollowing: h.anchor == nil}
	h.hold(h.top())
}

// Drag moves the free end of the selection that Press started.
func (h *History) Drag(row, column int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.drag == nil || h.drag.lost {
		return
	}
	head := h.edgeAt(row, column)
	h.selection = h.drag.origin
	if head.from.before(h.selection.from) {
		h.selection.from = head.from
	}
	if h.selection.to.before(head.to) {
		h.selection.to = head.to
	}
	h.hold(h.top())
}

// Release ends the selection that Press started.
func (h *History) Release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.drag != nil && h.drag.wasFollowing && h.selection.empty() {
		h.anchor = nil
	}
	h.drag = nil
	h.followIfAtTail()
}

// SelectAll selects the text that there is now. The view stays as it is.
func (h *History) SelectAll() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.selection, h.drag = h.whole(), nil
}

// ClearSelection selects nothing.
func (h *History) ClearSelection() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.selection, h.drag = span{}, nil
	h.followIfAtTail()
}

// Selection returns the selected text: line breaks are LF, wrapping adds
// nothing, and controls appear as their labels.
func (h *History) Selection() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.copy(h.selection)
}

// Text returns all retained text as Selection would.
func (h *History) Text() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.copy(h.whole())
}

// edgeAt returns the place at a cell edge. For the middle of a wide character
// it returns the whole character, so that a selection grows to take it in.
func (h *History) edgeAt(index, column int) span {
	rows := h.rowsFrom(h.top())
	if index >= len(rows) {
		index, column = len(rows)-1, h.cols+1
	}
	r := rows[max(index, 0)]
	b, edge := r.block, r.end.in(r.block)
	if r.last {
		edge = b.at(r.line.end)
	}
	if r.indented {
		column -= r.line.width
	}
	found := span{edge, edge}
	r.line.walk(r.from, r.end, func(_ Cell, at, next cursor) bool {
		switch {
		case column <= at.column-r.from.column:
			found = span{at.in(b), at.in(b)}
		case column < next.column-r.from.column:
			found = span{at.in(b), next.in(b)}
		default:
			return true
		}
		return false
	})
	return found
}

func (h *History) copy(s span) string {
	if s.empty() {
		return ""
	}
	var out strings.Builder
	for seq := s.from.block; seq <= s.to.block; seq++ {
		b := h.blocks.at(seq)
		part := span{b.at(b.start()), b.at(b.end())}
		if seq == s.from.block {
			part.from = s.from
		}
		if seq == s.to.block {
			part.to = s.to
		}
		b.copy(&out, part.from, part.to)
		if seq < s.to.block && !b.endsWithBreak() {
			out.WriteByte('\n')
		}
	}
	return out.String()
}

func (b *Block) copy(out *strings.Builder, from, to pos) {
	if from.cell > 0 {
		cells, size := b.cellsAt(from.offset)
		if to.offset == from.offset {
			cells = cells[:min(to.cell, len(cells))]
		}
		out.Write(cells[min(from.cell, len(cells)):])
		from.offset += size
	}
	for _, c := range b.chunks[b.chunkIndex(from.offset) : b.chunkIndex(max(from.offset, to.offset))+1] {
		c.copy(out, max(from.offset-c.start, 0), min(to.offset-c.start, len(c.data)))
	}
	if to.cell > 0 && to.offset >= from.offset {
		cells, _ := b.cellsAt(to.offset)
		out.Write(cells[:min(to.cell, len(cells))])
	}
}

// cellsAt returns the cells of the tab or control at offset, and its size in the text.
func (b *Block) cellsAt(offset int) (cells []byte, size int) {
	l := b.lineAt(offset)
	if text, size := label(l.from(offset)); text != nil {
		return text, size
	}
	c := cursor{offset: l.start}
	for c.offset < offset {
		_, c = l.step(c)
	}
	return []byte(strings.Repeat(" ", tabWidth-c.column%tabWidth)), 1
}

func (c *chunk) copy(out *strings.Builder, from, to int) {
	for i := from; i < to; i++ {
		b := c.data[i]
		if b >= ' ' && b != 0x7F && b != 0xC2 {
			continue
		}
		text, size := label(c.data[i:])
		switch {
		case b == '\r':
			text, size = []byte{'\n'}, 1
		case b == '\n' && i > 0 && c.data[i-1] == '\r':
			size = 1
		case text == nil:
			continue
		}
		out.Write(c.data[from:i])
		out.Write(text)
		from = i + size
		i = from - 1
	}
	if from < to {
		out.Write(c.data[from:to])
	}
}
