package vt

const tabWidth = 8

// A cursor is all that DECSC saves.
type cursor struct {
	x, y int
	// pendingWrap is set once the last column has been written. The next character starts a row.
	pendingWrap bool
	origin      bool
	pen         cell
	// charsets holds the designations of G0 to G3, and shifted is which is in use.
	charsets [4]byte
	shifted  int
}

func (t *Terminal) moveTo(x, y int) {
	t.x, t.y, t.pendingWrap, t.changed = min(max(x, 0), t.cols-1), min(max(y, 0), t.rows-1), false, true
}

// address counts rows as the origin mode has it.
func (t *Terminal) address(x, y int) {
	t.addressed = true
	if t.origin {
		y = min(t.top+max(y, 0), t.bottom)
	}
	t.moveTo(x, y)
}

// row is the cursor's, as address takes it.
func (t *Terminal) row() int {
	if t.origin {
		return max(t.y-t.top, 0)
	}
	return t.y
}

// moveDown stops at a margin, unless the cursor is beyond it already.
func (t *Terminal) moveDown(x, n int) {
	y := t.y + n
	if n < 0 && t.y >= t.top {
		y = max(y, t.top)
	} else if n > 0 && t.y <= t.bottom {
		y = min(y, t.bottom)
	}
	t.moveTo(x, y)
}

func (t *Terminal) lineFeed() {
	if t.y == t.bottom {
		t.scrollUp(1)
	}
	t.moveDown(t.x, 1)
}

func (t *Terminal) reverseLineFeed() {
	if t.y == t.top {
		t.shift(t.top, 1)
	}
	t.moveDown(t.x, -1)
}

func (t *Terminal) setMargins(top, bottom int) {
	if bottom == 0 || bottom > t.rows {
		bottom = t.rows
	}
	if top < bottom {
		t.top, t.bottom = top-1, bottom-1
		t.address(0, 0)
	}
}

func (t *Terminal) restoreCursor() {
	t.cursor = t.saved
	y := t.y
	if t.origin {
		y = min(y, t.bottom)
	}
	t.moveTo(t.x, y)
	t.pendingWrap = t.saved.pendingWrap && t.x == t.cols-1
}

func (t *Terminal) resizeTabs() {
	for x := len(t.tabs); x < t.cols; x++ {
		t.tabs = append(t.tabs, x%tabWidth == 0)
	}
}

// tabTo moves by n tab stops, back if that is negative.
func (t *Terminal) tabTo(n int) {
	for ; n > 0 && t.x < t.cols-1; n-- {
		for t.x++; t.x < t.cols-1 && !t.tabs[t.x]; {
			t.x++
		}
	}
	for ; n < 0 && t.x > 0; n++ {
		for t.x, t.pendingWrap = t.x-1, false; t.x > 0 && !t.tabs[t.x]; {
			t.x--
		}
	}
	t.changed = true
}

// tab marks the cells that it passes if they are blank, so that a copy has the tab.
func (t *Terminal) tab() {
	from, r := t.x, t.lines[t.y]
	if t.tabTo(1); from == t.x || t.grid == &t.normal && !t.partAt(t.y).ordinary {
		return
	}
	r.extend(t.x)
	for _, c := range r.cells[from:t.x] {
		if c.char != 0 {
			return
		}
	}
	for x := from; x < t.x; x++ {
		r.cells[x].char = '\t'
	}
}
