package vt

import "slices"

// A grid is the normal or the alternate screen.
type grid struct {
	lines []*row
	saved cursor
}

func (g *grid) reset(rows int) {
	for len(g.lines) < rows {
		g.lines = append(g.lines, &row{})
	}
	g.lines = g.lines[:rows]
	for _, r := range g.lines {
		r.clear(0)
	}
}

// change returns the rows from first to last, to be written to.
func (t *Terminal) change(first, last int) []*row {
	if t.changed = true; len(t.parts) > 1 && t.grid == &t.normal {
		t.overwrite(first, last)
	}
	return t.lines[first : last+1]
}

// line returns the cursor's row, to be written to.
func (t *Terminal) line() *row { return t.change(t.y, t.y)[0] }

// scrollUp moves the scroll region. Rows that leave the top of the normal screen are kept.
func (t *Terminal) scrollUp(n int) {
	if t.top > 0 || t.grid != &t.normal {
		t.shift(t.top, -n)
		return
	}
	for range min(n, t.bottom+1) {
		t.change(t.bottom, t.bottom) // the new row joins this one's Block
		gone := t.lines[0]
		t.scrollOff(gone)
		copy(t.lines, t.lines[1:t.bottom+1])
		t.lines[t.bottom] = gone
		gone.clear(t.pen.bg)
	}
}

// shift moves the rows from first to the region's bottom down by n, or up if that is negative.
func (t *Terminal) shift(first, n int) {
	rows := t.change(first, t.bottom)
	count := min(max(n, -n), len(rows))
	turn, fresh := count, rows[len(rows)-count:]
	if n > 0 {
		turn, fresh = len(rows)-count, rows[:count]
	}
	slices.Reverse(rows[:turn])
	slices.Reverse(rows[turn:])
	slices.Reverse(rows)
	for _, r := range fresh {
		r.clear(t.pen.bg)
	}
	// These rows are no longer followed by the rest of their lines.
	if t.endLineAbove(first); n > 0 {
		rows[len(rows)-1].wrapped = false
	}
}

func (t *Terminal) endLineAbove(y int) {
	if y > 0 {
		t.lines[y-1].wrapped = false
	} else if t.grid == &t.normal {
		t.topPart().text.endLine()
	}
}

// shiftLines inserts lines at the cursor, or with a negative number deletes them.
func (t *Terminal) shiftLines(n int) {
	if t.y >= t.top && t.y <= t.bottom {
		t.shift(t.y, n)
		t.moveTo(0, t.y)
	}
}

func (t *Terminal) eraseInLine(mode int) {
	switch {
	case mode == 0:
		t.line().eraseFrom(t.x, t.pen.bg)
	case mode == 1 && t.x < t.cols-1:
		t.line().erase(0, t.x+1, t.pen.bg)
	case mode <= 2:
		t.line().clear(t.pen.bg)
	default:
		return
	}
	t.pendingWrap = false
}

func (t *Terminal) eraseInDisplay(mode int) {
	switch {
	case mode == 2, mode == 0 && t.x == 0 && t.y == 0:
		if t.inRegion() {
			t.setBlocksAside()
		}
		t.eraseRows(0, t.rows-1)
	case mode == 0:
		t.eraseInLine(0)
		t.eraseRows(t.y+1, t.rows-1)
	case mode == 1:
		t.eraseRows(0, t.y-1)
		t.eraseInLine(1)
	case mode == 3 && t.inRegion():
		t.dropRegionsScrollback()
	case mode == 3 && t.grid == &t.normal:
		t.dropScrollback()
	}
}

// eraseUnprotected applies a selective erase. It erases all, and then puts the protected cells back.
func (t *Terminal) eraseUnprotected(final byte) {
	type placed struct {
		x, y int
		cell
	}
	var kept []placed
	for y, r := range t.lines {
		for x, c := range r.cells {
			if c.looks&protected != 0 {
				kept = append(kept, placed{x, y, c})
			}
		}
	}
	t.edit(final)
	for _, c := range kept {
		r := t.lines[c.y]
		r.extend(c.x + 1)
		r.cells[c.x] = c.cell
	}
}

func (t *Terminal) eraseRows(first, last int) {
	if t.pendingWrap = false; first > last {
		return
	}
	for _, r := range t.change(first, last) {
		r.clear(t.pen.bg)
	}
	t.endLineAbove(first)
}

// editCells applies an insert, delete or erase of n cells, as far as the row has them.
func (t *Terminal) editCells(final byte, n int) {
	r, bg := t.line(), t.pen.bg
	switch t.pendingWrap = false; {
	case n >= t.cols-t.x:
		r.eraseFrom(t.x, bg)
	case final == '@':
		r.insert(t.x, n, t.cols, bg)
	case final == 'P':
		r.delete(t.x, n, t.cols, bg)
	default:
		r.erase(t.x, n, bg)
	}
}

func (t *Terminal) fillWithE() {
	t.top, t.bottom, t.origin = 0, t.rows-1, false
	for _, r := range t.change(0, t.rows-1) {
		r.clear(0)
		for i := range r.claim(0, t.cols) {
			r.cells[i] = cell{char: 'E'}
		}
	}
	t.moveTo(0, 0)
}

func (t *Terminal) useAlternate(on bool) {
	switch {
	case t.options.Guarded || on == (t.grid == &t.alternate):
	case on:
		t.leaveNormal()
		t.grid = &t.alternate
		if len(t.lines) != t.rows {
			t.reset(t.rows)
		}
		for _, r := range t.lines {
			r.crop(t.cols)
		}
	default:
		if t.grid, t.changed = &t.normal, true; t.stale {
			t.store()
			t.resized = true // Blocks may have moved it too
			t.load()
		}
	}
}

// keepEditedRows keeps the cursor's line from reflowing. A line editor, which
// bracketed paste gives away, is about to go up by the rows that it had, and draw it anew.
func (t *Terminal) keepEditedRows(cols int) {
	first, last := t.y, t.y
	for first > 0 && t.lines[first-1].wrapped {
		first--
	}
	for last < t.rows-1 && t.lines[last].wrapped {
		last++
	}
	if !t.partAt(first).ordinary || !t.partAt(last).ordinary {
		return
	}
	for _, r := range t.change(first, last) {
		r.crop(cols)
		r.wrapped = false
	}
	t.x = min(t.x, cols-1)
}

// cropAlternate keeps the cursor's row on the screen.
func (t *Terminal) cropAlternate() {
	gone := max(t.y+1-t.rows, 0)
	t.lines = slices.Delete(t.lines, 0, gone)
	for len(t.lines) < t.rows {
		t.lines = append(t.lines, &row{})
	}
	t.lines = t.lines[:t.rows]
	for _, r := range t.lines {
		r.crop(t.cols)
		r.wrapped = false
	}
	t.moveTo(t.x, t.y-gone)
}
