package history

import (
	"strings"

	"turnview/ptyhost/protocol"
)

// partRows is how many rows can show in part: one for the odd pixels, one for Shift.
const partRows = 2

// A Frame is what the viewport shows now.
type Frame struct {
	// Rows runs from the top. There are fewer than the viewport has if the text ends first.
	Rows []Row
	// Below is up to two more rows, which may show in part.
	Below []Row
	// Shift is the part of the top row that is scrolled out of sight.
	Shift float64
	// Position is the estimated way from the start (0) to the tail (1), and
	// Share the estimated part of the history on view: 1 when all of it is.
	Position, Share float64
}

// A Row is one screen row.
type Row struct {
	Cells []Cell
	Look
}

// A Look is all there is to a Row beside its cells.
type Look struct {
	// BreakSelected is whether the line break after the row is selected.
	BreakSelected bool
	// Annotation is the Block's, except on a blank first row, which is its margin.
	Annotation Annotation
	// Code is whether the row is code or its heading, and CodeHeading the latter.
	Code, CodeHeading bool
	// Fold is whether the row starts the heading of a Fold, and Closed whether that is closed.
	Fold, Closed bool
	// Fill is the background after the last cell.
	Fill protocol.Color
	// Cursor is the shape of a terminal's cursor, if that is in this row.
	Cursor       CursorShape
	CursorColumn int
}

// A Cell is one grapheme, one or two columns wide.
type Cell struct {
	Text  string
	Width int
	Style protocol.Style
	Mark  Mark
}

// A Mark is why a Cell is highlighted.
type Mark uint8

// Where marks overlap, the later one shows.
const (
	Unmarked Mark = iota
	Matched
	CurrentMatch
	Selected
)

// String returns the row's text as drawn.
func (r Row) String() string {
	var text strings.Builder
	for _, cell := range r.Cells {
		text.WriteString(cell.Text)
	}
	return text.String()
}

// Frame lays out the viewport. Its cost follows the lines on view.
func (h *History) Frame() Frame {
	h.mu.Lock()
	defer h.mu.Unlock()
	frame := Frame{Position: 1, Share: 1}
	if h.blocks.front() == nil {
		return frame
	}
	top := h.top()
	for _, r := range h.reachableRows(top) {
		frame.Rows = append(frame.Rows, h.draw(r))
	}
	whole := min(len(frame.Rows), h.rows)
	if h.page != nil {
		whole = len(h.rowsFrom(top))
	}
	frame.Rows, frame.Below = frame.Rows[:whole], frame.Rows[whole:]
	frame.Shift = top.shift / top.height()
	frame.Position, frame.Share = h.scrollbar(top)
	return frame
}

// Screens returns all text as wrapped rows, ending with every row of the screen, blank ones too.
func (h *History) Screens() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.blocks.front() == nil {
		return make([]string, h.rows)
	}
	var rows []string
	for r, ok := h.rowAt(h.blocks.front().top()), true; ok; r, ok = h.rowAfter(r) {
		rows = append(rows, h.draw(r).String())
	}
	return append(rows, make([]string, max(h.rows-len(h.rowsFrom(h.tailTop())), 0))...)
}

func (h *History) draw(r row) Row {
	if g := r.heads; g != nil {
		cells, _ := continuationCells(g.heading)
		return Row{cells, Look{Fold: true, Closed: g.closed, BreakSelected: h.selectsEndOf(r)}}
	}
	b, l := r.block, r.line
	drawn := Row{Cells: make([]Cell, 0, min(h.cols, l.end-r.from.offset))}
	if l.end > 0 {
		drawn.Annotation = b.annotation
	}
	if heading, _, ok := b.codeAround(l.number); ok {
		drawn.Code, drawn.CodeHeading = true, heading == l.number
	}
	if b.headsFold(l.number) {
		drawn.Fold, drawn.Closed = r.from.offset == l.start, b.notes.closed
	}
	if r.indented {
		drawn.Cells = append(drawn.Cells, l.cells...)
	}
	marker := h.search.marker(b, l.chunk, r.from.offset)
	width := 0
	l.walk(r.from, r.end, func(cell Cell, at, next cursor) bool {
		covers := span{at.in(b), next.in(b)}
		if cell.Mark = marker(covers); h.selection.overlaps(covers) {
			cell.Mark = Selected
		}
		drawn.Cells, width = append(drawn.Cells, cell), width+cell.Width
		return true
	})
	if l.layout == filled && width > 0 {
		pattern := drawn.Cells
		for range h.cols/width - 1 {
			drawn.Cells = append(drawn.Cells, pattern...)
		}
	}
	if r.last && b.headsFold(l.number) {
		label, _ := continuationCells(b.labelOfFold())
		drawn.Cells = append(drawn.Cells, label...)
	}
	if drawn.Fill = r.fill(); h.screen.inView() {
		h.screen.drawCursor(r, &drawn.Look)
	}
	drawn.BreakSelected = h.selectsEndOf(r)
	return drawn
}

// selectsEndOf reports whether the selection has the line break after a row, or any of the closed group that it heads.
func (h *History) selectsEndOf(r row) bool {
	if g := r.heads; g != nil {
		return g.closed && !h.selection.empty() && h.selection.overlaps(h.extentOf(g))
	}
	lineEnd := r.block.at(r.line.end)
	return r.last && !lineEnd.before(h.selection.from) && lineEnd.before(h.selection.to)
}
