package history

import (
	"slices"
	"sort"
)

// checkpointGap is how much of a long line is wrapped again to find a row in it.
const checkpointGap = 1024

// maxUnseenBytes bounds the hidden spaces or zero-width text in one row, and
// with that the cost of laying it out.
const maxUnseenBytes = 16 << 10

// A row is the part of a line that fits the width.
type row struct {
	block *Block
	line  line
	from  cursor
	end   cursor // of what is drawn; spaces hidden at a break lie between end and next
	next  cursor
	last  bool // of its line
	// indented is whether the line's continuation is drawn first.
	indented bool
	// seen is the furthest offset that decided where the row ends.
	seen int
	// heads is the group whose heading the row is, or nil. Such a row has no text.
	heads *group
	// set is the row on a page, or nil. Its offsets count from base.
	set  SetRow
	base int
}

func (r row) start() pos { return r.from.in(r.block) }

// A checkpoint is the start of a row inside a long line.
type checkpoint struct {
	at   cursor
	seen int
}

func (b *Block) dropCheckpointsFrom(offset int) {
	keep := len(b.checkpoints)
	for keep > 0 && b.checkpoints[keep-1].seen >= offset {
		keep--
	}
	b.checkpoints = b.checkpoints[:keep]
}

func (b *Block) dropCheckpointsBefore(offset int) {
	b.checkpoints = b.checkpoints[b.checkpointsUpTo(pos{b.seq, offset, labelWidth}):]
}

func (b *Block) checkpointsUpTo(p pos) int {
	return sort.Search(len(b.checkpoints), func(i int) bool { return p.before(b.checkpoints[i].at.in(b)) })
}

// wrap lays out the row that starts at from.
func (b *Block) wrap(l line, from cursor, cols int) row {
	r := row{block: b, line: l, from: from}
	if l.layout == filled {
		r.end, r.last = cursor{offset: l.end}, true
		return r
	}
	if l.width > 0 && (from.offset > l.start || from.cell > 0) {
		_, next := l.step(from)
		if r.indented = l.width+max(next.column-from.column, 1) <= cols; r.indented {
			cols -= l.width
		}
	}
	if rest := l.from(from.offset); len(rest) <= cols && isNarrow(rest) {
		r.end, r.last = cursor{l.end, 0, from.column + len(rest)}, true
		return r
	}
	var breakEnd, breakNext, wordEnd cursor
	canBreak, hasWord, afterSpace, afterWide := false, false, false, false
	c := from
	for c.offset < l.end {
		glyph, next := l.step(c)
		isSpace, isWide := len(glyph) == 1 && glyph[0] == ' ', next.column-c.column > 1
		if l.layout == byWord && hasWord && !isSpace && (afterSpace || afterWide && isWide) {
			canBreak, breakEnd, breakNext = true, wordEnd, c
		}
		full := next.column-from.column > cols && c.column > from.column && next.column > c.column
		if full || next.column == c.column && c.offset-from.offset > maxUnseenBytes {
			r.end, r.next, r.seen = c, c, next.offset
			if l.layout == byWord && isSpace && hasWord {
				r.end = wordEnd
				r.next, r.seen = l.skipSpaces(c)
				r.last = r.next.offset == l.end
			} else if canBreak {
				r.end, r.next = breakEnd, breakNext
			}
			return r
		}
		if !isSpace {
			hasWord, wordEnd = true, next
		}
		afterSpace, afterWide, c = isSpace, isWide, next
	}
	r.end, r.last = c, true
	return r
}

// isNarrow reports whether each byte is one column.
func isNarrow(text []byte) bool {
	for _, b := range text {
		if b-' ' >= 0x7F-' ' {
			return false
		}
	}
	return true
}

func (l line) skipSpaces(c cursor) (end cursor, seen int) {
	for limit := c.offset + maxUnseenBytes; c.offset < l.end; {
		glyph, next := l.step(c)
		if len(glyph) != 1 || glyph[0] != ' ' || c.offset > limit {
			return c, next.offset
		}
		c = next
	}
	return c, l.end
}

// rowAt returns the row that holds p; for hidden text, the row before it.
func (h *History) rowAt(p pos) row {
	b := h.blocks.at(p.block)
	if g := h.headingAt(b, p); g != nil {
		return h.headingRow(g)
	}
	l := b.shownLine(b.lineAt(p.offset).number)
	if p.offset > l.end {
		p = b.at(l.end)
	}
	if h.page != nil {
		return h.page.rowAt(b, l, p.offset)
	}
	if b.wrappedAt != h.cols {
		b.checkpoints, b.wrappedAt = nil, h.cols
	}
	from, seen := cursor{offset: l.start}, 0
	index := b.checkpointsUpTo(p)
	if index > 0 && b.checkpoints[index-1].at.offset > l.start {
		from, seen = b.checkpoints[index-1].at, b.checkpoints[index-1].seen
	}
	var fresh []checkpoint
	for marked := from.offset; ; {
		r := b.wrap(l, from, h.cols)
		if r.last || p.before(r.next.in(b)) {
			b.checkpoints = slices.Insert(b.checkpoints, index, fresh...)
			return r
		}
		from, seen = r.next, max(seen, r.seen)
		if from.offset-marked >= checkpointGap {
			fresh, marked = append(fresh, checkpoint{from, seen}), from.offset
		}
	}
}

// rowFrom returns the row that starts at a cursor.
func (h *History) rowFrom(b *Block, l line, from cursor) row {
	if h.page != nil {
		return h.page.rowAt(b, l, from.offset)
	}
	return b.wrap(l, from, h.cols)
}

func (h *History) rowAfter(r row) (row, bool) {
	b := r.block
	switch number := b.shownAfter(r.line.number); {
	case r.heads != nil && r.heads.closed:
		b = r.heads.last
	case r.heads != nil:
		return h.rowAt(pos{b.seq, b.start(), r.from.cell + 1}), true
	case !r.last:
		return h.rowFrom(b, r.line, r.next), true
	case number <= b.lastLine():
		l := b.line(number)
		return h.rowFrom(b, l, cursor{offset: l.start}), true
	}
	if b = h.blocks.at(b.seq + 1); b == nil {
		return r, false
	}
	return h.rowAt(b.top()), true
}

// top returns the position of the Block's first row, which is the heading of any group that it starts.
func (b *Block) top() pos { return pos{b.seq, b.start(), headingCell(0)} }

func (h *History) rowBefore(r row) (row, bool) {
	b, p := r.block, r.start()
	switch {
	case p.cell > 0:
		p.cell--
		return h.rowAt(p), true
	case p.offset > b.start():
		return h.rowAt(pos{b.seq, p.offset - 1, labelWidth}), true
	}
	for _, g := range slices.Backward(b.groups[:]) {
		if g != nil && headingCell(g.level) < p.cell && b == h.firstOf(g) {
			return h.headingRow(g), true
		}
	}
	if b = h.blocks.at(b.seq - 1); b == nil {
		return r, false
	}
	return h.rowAt(b.at(b.end())), true
}
