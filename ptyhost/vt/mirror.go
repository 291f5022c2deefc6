package vt

import (
	"slices"
	"time"

	"turnview/ptyhost/history"
)

// A mirror keeps the grids and the History alike.
type mirror struct {
	screen *history.Screen
	// parts divides the normal screen among Blocks. Those with no rows have scrolled off, and the last is ordinary.
	parts  []*part
	merged []*history.Block
	// changed is whether the History is behind. stale is whether the normal grid is, and resized why.
	changed, stale, resized bool
	// left is the normal screen's cursor while the alternate one is in use, and leftChanged whether that screen is yet to be stored.
	left                          cursor
	leftChanged, scrollbackErased bool
	regionErased                  bool
	// full is whether the normal screen's last row is in use.
	full bool
	// unstored is the size of what has scrolled off since storedAt.
	unstored            int
	storedAt, syncStart time.Time
	invalidated         []string
	scratch             text
}

// A part is the rows that belong to one Block.
type part struct {
	block    *history.Block
	ordinary bool
	rows     int
	// text holds the rows that have scrolled off, if it is ordinary.
	text text
}

func (t *Terminal) restart() {
	t.normal.reset(t.rows)
	t.parts = []*part{{ordinary: true, rows: t.rows}}
	t.x, t.y, t.pendingWrap = 0, 0, false
}

func (t *Terminal) partAt(y int) *part {
	for _, p := range t.parts[:len(t.parts)-1] {
		if y -= p.rows; y < 0 {
			return p
		}
	}
	return t.parts[len(t.parts)-1]
}

func (t *Terminal) topPart() *part { return t.partAt(0) }

// overwrite makes the Blocks in these rows ordinary, which invalidates their Contexts.
func (t *Terminal) overwrite(first, last int) {
	y := 0
	for _, p := range t.parts {
		if p.rows > 0 && y <= last && y+p.rows > first {
			p.ordinary = true
		}
		y += p.rows
	}
	if t.hasRegion && first >= t.rows-t.parts[len(t.parts)-1].rows {
		return // the text from before the region stays apart from it
	}
	// One Block, so that a line can wrap across where two met.
	for n := len(t.parts); n > 1 && t.parts[n-2].ordinary && t.parts[n-2].rows > 0; n-- {
		t.parts[n-2].rows += t.parts[n-1].rows
		t.parts, t.merged = t.parts[:n-1], append(t.merged, t.parts[n-1].block)
	}
}

// scrollOff keeps the top row, and gives its place to the scroll region's last.
func (t *Terminal) scrollOff(r *row) {
	from, to := t.topPart(), t.partAt(t.bottom)
	if from.ordinary {
		before := from.text.size()
		from.text.addRow(r, t.cols, -1, false)
		t.unstored += from.text.size() - before
	}
	from.rows--
	to.rows++
}

func (t *Terminal) dropScrollback() {
	if t.options.Guarded {
		return
	}
	t.parts = t.parts[slices.Index(t.parts, t.topPart()):]
	if t.parts[0].text = (text{}); t.lines[0].start != (history.Location{}) {
		t.change(0, 0) // a Block that starts in the scrollback
	}
	t.scrollbackErased, t.changed, t.unstored = true, true, 0
}

func (t *Terminal) leaveNormal() { t.left, t.leftChanged, t.changed = t.cursor, true, true }

func (t *Terminal) store() {
	if !t.changed {
		return
	}
	picture := history.Picture{Merged: t.merged, DropScrollback: t.scrollbackErased, DropRegionScrollback: t.regionErased}
	if t.cursorShown {
		picture.Shape = t.cursorShape
	}
	if t.grid == &t.normal && !t.stale {
		t.left = t.cursor
	} else if t.grid == &t.alternate {
		t.scratch = text{Output: t.scratch.Output}
		t.scratch.empty()
		picture.Alternate = &t.scratch.Output
		picture.AlternateCursor = t.addRows(&t.scratch, t.lines[:t.usedRows(t.lines, t.y)], t.y, t.cursor, true)
	}
	settle := func() {}
	if !t.stale && (t.grid == &t.normal || t.leftChanged) {
		settle = t.pictureNormal(&picture)
	}
	t.invalidated = append(t.invalidated, t.screen.Store(&picture)...)
	settle()
	t.regionErased = false
	t.merged, t.scrollbackErased, t.changed, t.leftChanged, t.unstored, t.storedAt = nil, false, false, false, 0, time.Now()
}

// pictureNormal adds the rows on the screen to the text of their parts, and returns what takes them off again.
func (t *Terminal) pictureNormal(picture *history.Picture) (settle func()) {
	used := t.usedRows(t.normal.lines, max(t.left.y, t.rows-t.parts[len(t.parts)-1].rows))
	t.full = used == t.rows
	var seam text
	y, top := 0, slices.Index(t.parts, t.topPart())
	for i, p := range t.parts {
		rows, cursorRow := t.normal.lines[y:min(y+p.rows, used)], t.left.y-y
		picture.Parts, y = append(picture.Parts, history.Part{Block: p.block}), y+p.rows
		var at history.Location
		if p.ordinary {
			if i == top {
				cells, _ := rows[0].written(t.cols)
				p.text.leadInto(cells)
				seam, picture.Top.Offset = p.text, len(p.text.Text)
			}
			at, picture.Parts[i].Output = t.addRows(&p.text, rows, cursorRow, t.left, i == len(t.parts)-1), &p.text.Output
		} else if i == top {
			picture.Top = rows[0].start
		}
		if cursorRow >= 0 && cursorRow < len(rows) {
			if !p.ordinary {
				at = rows[cursorRow].start
				at.Beyond += t.left.x
			}
			picture.Cursor, picture.Cursor.Part = at, i
		}
	}
	picture.Top.Part = top
	return func() {
		for i, p := range t.parts {
			p.block, p.text = picture.Parts[i].Block, text{Output: p.text.Output}
			if i == top {
				seam.Output = p.text.Output
				p.text = seam
			}
			p.text.empty()
		}
		t.parts = t.parts[top:]
	}
}

// usedRows counts up to the last row that is not blank, and at least up to y.
func (t *Terminal) usedRows(rows []*row, y int) int {
	used := len(rows)
	for used > y+1 && rows[used-1].blank(t.cols) {
		used--
	}
	return used
}

// addRows returns the cursor's place, if its row is among them.
func (t *Terminal) addRows(to *text, rows []*row, cursorRow int, c cursor, open bool) (at history.Location) {
	if c.pendingWrap {
		c.x++
	}
	for y, r := range rows {
		if here := to.addRow(r, t.cols, c.x, open && y == len(rows)-1); y == cursorRow {
			at = here
		}
	}
	if !open {
		to.endLine()
	}
	return at
}

// load takes the normal screen from the History, which has reflowed it or changed its Blocks.
func (t *Terminal) load() {
	loaded := t.screen.Load(t.cols, t.rows)
	t.restart()
	t.parts = nil
	for y, from := range loaded.Rows {
		if y == 0 || from.Block != loaded.Rows[y-1].Block {
			t.parts = append(t.parts, &part{block: from.Block, ordinary: from.Ordinary})
		}
		t.parts[len(t.parts)-1].rows++
		t.normal.lines[y].load(from, t.cols)
	}
	t.parts[len(t.parts)-1].rows += t.rows - len(loaded.Rows)
	if seam := &t.parts[0].text; loaded.Column > 0 {
		if seam.column, seam.short = loaded.Column, loaded.Short; loaded.Before != "" {
			seam.last = cellOf(history.GridCell{Cell: history.Cell{Text: loaded.Before}})
		}
	}
	t.moveTo(loaded.CursorColumn, loaded.CursorRow)
	t.pendingWrap = loaded.CursorColumn == t.cols
	if saved := &t.normal.saved; t.resized {
		if saved.x == t.left.x && saved.y == t.left.y {
			saved.x, saved.pendingWrap = t.x, t.pendingWrap
		}
		saved.y += t.y - t.left.y
	}
	t.stale, t.resized = false, false
}

func (r *row) load(from history.GridRow, cols int) {
	r.fill, r.wrapped, r.start = from.Fill, from.Wrapped, from.Start
	for _, loaded := range from.Cells {
		c := cellOf(loaded)
		if r.cells = append(r.cells, c); c.shape&wide != 0 {
			c.shape ^= wide | spacer
			r.cells = append(r.cells, c)
		}
	}
	r.crop(cols)
}
