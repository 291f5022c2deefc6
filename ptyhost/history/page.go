package history

import (
	"bytes"
	"sort"
)

// A Typesetter sets a History as a page, whose rows differ in height and whose characters differ in width.
// Its lengths are pixels. It must be safe for concurrent use.
type Typesetter interface {
	// Set returns at least one row. Together they cover all of the Paragraph's text, in order.
	Set(Paragraph) []SetRow
	// LineHeight is the height of a row of prose, which is the unit of scrolling.
	LineHeight() int
}

// A SetRow is a row of a page. Its offsets count bytes of its Paragraph's text, and its y counts from its own top.
type SetRow interface {
	// Extent returns where the row starts, where what it shows ends, and where the next row starts.
	Extent() (from, end, next int)
	Height() int
	// Locate returns the character at a point, which is empty if there is none, and the nearest place between characters.
	Locate(x, y float64) (from, to, edge int)
	// Caret returns where the place before an offset is. For text that has been cut off, shown is false.
	Caret(offset int) (x float64, top, bottom int, shown bool)
}

const (
	// pieceBytes is how much of a line is set at a time. A longer line starts a new row about this often.
	pieceBytes = 8 << 10
	// pieceSlack is how far the end of a piece moves on to come after a space.
	pieceSlack = 256
	// oneRowBytes is more than any row shows.
	oneRowBytes = 512
)

// A typesetting is a History's Typesetter, with what that has set since the last change.
type typesetting struct {
	Typesetter
	height int
	pieces map[pieceKey][]SetRow
	tables map[pieceKey]*Table
	// sampled has how many rows gave each of the latest tables its columns. It outlasts a change.
	sampled map[pieceKey]int
}

type pieceKey struct {
	block *Block
	start int
}

// These bound what is kept while a reader scrolls through text that does not change.
const maxPieces, maxSampled = 512, 32

func (p *typesetting) forget() {
	if p != nil {
		p.pieces = nil
		p.tables = nil
	}
}

// SetPage shows the History as a page of that height, or with nil as a grid. On a page, a [Point] and
// the arguments of [History.SpotAt] are pixels from the viewport's top left corner.
func (h *History) SetPage(typesetter Typesetter, height int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if old := h.page; old != nil && old.Typesetter == typesetter {
		old.height = max(height, 1)
		return
	}
	before := h.lineHeight()
	h.page = nil
	if typesetter != nil {
		h.page = &typesetting{Typesetter: typesetter, height: max(height, 1)}
	}
	if h.anchor != nil {
		h.anchor.y *= h.lineHeight() / before
	}
}

// lineHeight and room, which is the viewport's height, are in rows for a grid and in pixels for a page.
func (h *History) lineHeight() float64 {
	if h.page == nil {
		return 1
	}
	return float64(h.page.LineHeight())
}

func (h *History) room() float64 {
	if h.page == nil {
		return float64(h.rows)
	}
	return float64(h.page.height)
}

// asGrid lays rows out as a grid until restore is called. A terminal's screen is one, whatever the view shows.
func (h *History) asGrid() (restore func()) {
	page := h.page
	h.page = nil
	return func() { h.page = page }
}

// pieceStart returns the offset at which a line's nth piece starts. It looks at nothing before that piece, so that a long line costs no more than a short one.
func (l line) pieceStart(n int) int {
	at := l.start + n*pieceBytes
	if n == 0 {
		return at
	}
	if at+pieceSlack >= l.end {
		return l.end
	}
	text := l.bytes()
	at -= l.start
	if gap := bytes.IndexByte(text[at:at+pieceSlack-1], ' '); gap >= 0 {
		return l.start + at + gap + 1
	}
	return l.start + characterStart(text, at+pieceSlack-1)
}

// pieceAround returns the ends of the piece that holds an offset.
func (l line) pieceAround(offset int) (from, to int) {
	n := (offset - l.start) / pieceBytes
	for n > 0 && (offset < l.pieceStart(n) || l.pieceStart(n) == l.end) {
		n--
	}
	return l.pieceStart(n), l.pieceStart(n + 1)
}

// rowAt returns the row that holds an offset in a line.
func (p *typesetting) rowAt(b *Block, l line, offset int) row {
	from, to := l.pieceAround(max(offset, l.start))
	oneRow := b.keepsToOneRow()
	if oneRow {
		from = l.start
		to = from + runeStart(l.bytes(), min(oneRowBytes, l.end-from))
	}
	key := pieceKey{b, from}
	rows := p.pieces[key]
	if rows == nil {
		if p.pieces == nil || len(p.pieces) > maxPieces {
			p.pieces = map[pieceKey][]SetRow{}
			p.tables = map[pieceKey]*Table{}
		}
		rows = p.Set(p.describe(b, l, from, to))
		p.pieces[key] = rows
	}
	index := sort.Search(len(rows)-1, func(i int) bool {
		_, _, next := rows[i].Extent()
		return from+next > offset
	})
	start, end, next := rows[index].Extent()
	r := row{block: b, line: l, set: rows[index], base: from, from: cursor{offset: from + start}, end: cursor{offset: from + end}, next: cursor{offset: from + next}}
	r.last = index == len(rows)-1 && (to == l.end || oneRow)
	return r
}

func (r row) height() float64 {
	if r.set == nil {
		return 1
	}
	return float64(max(r.set.Height(), 1))
}

// caret is [SetRow.Caret] for a position, and for a grid too.
func (r row) caret(p pos) (x, top, bottom float64) {
	if r.set == nil {
		column, _, _ := r.around(p)
		return float64(column), 0, 1
	}
	x, from, to, _ := r.set.Caret(p.offset - r.base)
	return x, float64(from), float64(to)
}

// cutsOff reports whether the row stands for a position that it has no room to show.
func (r row) cutsOff(p pos) bool {
	if r.set == nil || r.heads != nil {
		return false
	}
	_, _, _, shown := r.set.Caret(p.offset - r.base)
	return !shown
}

// hit returns the character at a point of the row, and the place that a selection takes there.
func (r row) hit(x, y float64) (character, edge span) {
	switch {
	case r.heads != nil:
		at := span{r.start(), r.start()}
		return at, at
	case r.set == nil:
		return r.cellAt(int(x)), r.edgeAt(int(x + 0.5))
	}
	from, to, nearest := r.set.Locate(x, y)
	at := r.block.at(r.base + nearest)
	if r.last && at.offset >= r.end.offset {
		at.offset = r.line.end // which takes in what has been cut off
	}
	return span{r.block.at(r.base + from), r.block.at(r.base + to)}, span{at, at}
}

// A PageFrame is what the viewport of a page shows now.
type PageFrame struct {
	Rows []PageRow
	// Position and Share are as in a [Frame].
	Position, Share float64
}

// A PageRow is a row in its place.
type PageRow struct {
	Set SetRow
	// Top counts from the viewport's.
	Top int
	// Marks are in the order in which they are drawn.
	Marks []MarkedText
	// EndSelected reports whether what follows the row's text is selected: its line break, or what it stands in for.
	EndSelected bool
}

// MarkedText is a stretch of a Paragraph's text that is highlighted.
type MarkedText struct {
	From, To int
	Mark     Mark
}

// Page lays out the viewport of a History that has been given a Typesetter.
func (h *History) Page() PageFrame {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.blocks.front() == nil || h.page == nil {
		return PageFrame{Position: 1, Share: 1}
	}
	var frame PageFrame
	top := h.top()
	y := -int(top.shift)
	for _, r := range h.reachableRows(top) {
		frame.Rows = append(frame.Rows, PageRow{Set: r.set, Top: y, Marks: h.marksIn(r), EndSelected: h.selectsEndOf(r)})
		y += int(r.height())
	}
	frame.Position, frame.Share = h.scrollbar(top)
	return frame
}

func (h *History) marksIn(r row) (marks []MarkedText) {
	if r.heads != nil {
		return nil
	}
	b := r.block
	shown := span{r.start(), r.end.in(b)}
	if !r.last {
		shown.to = r.next.in(b)
	}
	add := func(s span, mark Mark) {
		if s = s.within(shown); s.empty() {
			return
		}
		// A page draws a tab or a control's label in one piece.
		marks = append(marks, MarkedText{s.from.offset - r.base, s.to.offset - r.base + min(s.to.cell, 1), mark})
	}
	if s := h.search; s != nil {
		matches, before := s.split(b, r.line.chunk, shown.from)
		for _, m := range matches[max(before-1, 0):] {
			found := m.in(b, r.line.chunk)
			if !found.from.before(shown.to) {
				break
			}
			add(found, Matched)
		}
		add(s.current, CurrentMatch)
	}
	add(h.selection, Selected)
	return marks
}
