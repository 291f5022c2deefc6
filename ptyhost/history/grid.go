package history

import "turnview/ptyhost/protocol"

// A Grid is the normal screen as rows of cells.
type Grid struct {
	// Rows runs from the top. Any under them are blank, and belong to the last one's Block.
	Rows []GridRow
	// CursorColumn is the width or more if the cursor is past the end of its row.
	CursorRow, CursorColumn int
	// Column is how far into its logical line the top row starts. If that is not 0, the
	// row above ends in the grapheme Before, and is Short of the width by so many columns.
	Column, Short int
	Before        string
}

// A GridRow is a row of a [Grid].
type GridRow struct {
	Block    *Block
	Ordinary bool
	// Start is the row's place in its Block.
	Start Location
	Cells []GridCell
	// Wrapped is whether the line goes on in the next row, and Fill is the background after its end.
	Wrapped bool
	Fill    protocol.Color
}

// A GridCell is a grapheme with any text of no width that follows it, or one column of a tab.
type GridCell struct {
	Cell
	Link string
}

// Resize sets the size. With pull, the screen takes rows back from above it until it is full.
func (s *Screen) Resize(cols, rows int, pull bool) {
	h := s.history
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.asGrid()()
	h.cols, h.rows = max(cols, 1), max(rows, 1)
	if pull {
		s.pull()
	}
}

func (s *Screen) pull() {
	h := s.history
	last := h.blocks.back()
	if last != nil && last == s.alternate {
		last = h.blocks.at(last.seq - 1)
	}
	if last != nil {
		s.top = h.endingWith(h.rowAt(last.at(last.end()))).start()
	}
}

// Load lays the normal screen out at a size. The alternate one must not be in use.
func (s *Screen) Load(cols, rows int) (g Grid) {
	h := s.history
	h.mu.Lock()
	defer h.mu.Unlock()
	// The view may be about to tell the terminal of another size.
	defer func(cols, rows int) { h.cols, h.rows = cols, rows }(h.cols, h.rows)
	defer h.asGrid()()
	h.cols, h.rows = cols, rows
	if last := h.blocks.back(); last == nil || !last.open { // it has been trimmed
		h.pushOrdinary(true)
	}
	top := h.tailTop()
	s.top = top.start()
	if above, ok := h.rowBefore(top.row); ok && !above.last && top.block.ordinary {
		g.Column, g.Short = top.from.column, max(cols-(above.end.column-above.from.column), 0)
		if cells := above.gridCells(); len(cells) > 0 {
			g.Before = cells[len(cells)-1].Text
		}
	}
	for i, r := range h.rowsFrom(top) {
		row := GridRow{
			Block: r.block, Ordinary: r.block.ordinary, Start: Location{Offset: r.from.offset, Cell: r.from.cell},
			Wrapped: !r.last && r.line.layout == byCell && !r.indented, Fill: r.fill(),
		}
		if r.indented {
			row.Start.Beyond = -r.line.width
		}
		if row.Ordinary {
			row.Cells = r.gridCells()
		} else {
			for _, cell := range h.draw(r).Cells {
				row.Cells = append(row.Cells, GridCell{Cell: cell})
			}
		}
		if column, ok := s.cursor.columnIn(r); ok {
			g.CursorRow, g.CursorColumn = i, column
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

func (r row) gridCells() (cells []GridCell) {
	l := r.line
	for c := r.from; c.offset < r.end.offset || c.offset == r.end.offset && c.cell < r.end.cell; {
		glyph, next := l.step(c)
		if width := next.column - c.column; width > 0 {
			if l.from(c.offset)[0] == '\t' {
				glyph = []byte{'\t'}
			}
			cells = append(cells, GridCell{Cell{Text: string(glyph), Width: width, Style: l.chunk.styleAt(c.offset)}, l.chunk.linkAt(c.offset)})
		} else if n := len(cells); n > 0 && cells[n-1].Text != "\t" {
			cells[n-1].Text += string(glyph)
		}
		c = next
	}
	return cells
}

// fill is the background that a terminal has erased the rest of the row to.
func (r row) fill() protocol.Color {
	if !r.block.ordinary || !r.last {
		return 0
	}
	return r.line.chunk.styleAt(r.line.end).Background
}
