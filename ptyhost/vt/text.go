package vt

import (
	"unicode/utf8"
	"unsafe"

	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
)

// separator keeps two cells from reading as one grapheme, which would move the rest of their line.
const separator = "\u200B"

// A text turns rows into logical lines, which wrap into the same rows again at the same width.
type text struct {
	history.Output
	// pen is the look of the last run.
	pen cell
	// column is how far the line has come. While it is not 0, the last row has wrapped.
	column int
	// short is how many blank columns that row ends in, and fill their background.
	short int
	fill  protocol.Color
	last  cell
}

func (t *text) empty() { t.Text, t.Runs, t.pen = t.Text[:0], t.Runs[:0], cell{} }

// size is the memory that the text and its styles take.
func (t *text) size() int { return len(t.Text) + len(t.Runs)*int(unsafe.Sizeof(history.Run{})) }

func (t *text) setPen(c *cell) {
	if !c.looksLike(&t.pen) {
		t.pen, t.Runs = *c, append(t.Runs, history.Run{Start: len(t.Text), Style: c.style(), Link: c.link()})
	}
}

func (t *text) endLine() {
	if t.column > 0 {
		t.breakLine()
	}
}

func (t *text) breakLine() {
	t.setPen(&cell{bg: t.fill})
	t.Text, t.column, t.short, t.last = append(t.Text, '\n'), 0, 0, cell{}
}

// leadInto writes what has to come between the last row and one with these cells.
func (t *text) leadInto(cells []cell) {
	if t.column == 0 {
		return
	} else if len(cells) == 0 {
		t.breakLine()
		return
	}
	// A wide character leaves the last column empty by itself.
	for ; t.short > int(cells[0].shape&wide); t.short-- {
		t.separate(&cell{})
		t.last = cell{bg: t.fill}
		t.setPen(&t.last)
		t.Text, t.column = append(t.Text, ' '), t.column+1
	}
	t.separate(&cells[0])
}

func (t *text) separate(next *cell) {
	if (t.last.shape|next.shape)&sticky != 0 && t.column > 0 && joins(t.last.text(), next.text()) {
		t.Text, t.last = append(t.Text, separator...), cell{char: '\u200B'}
	}
}

// addRow returns where a column of it is. If it is the final one, its line is left open.
func (t *text) addRow(r *row, cols, column int, final bool) (at history.Location) {
	cells, fill := r.written(cols)
	t.leadInto(cells)
	mark := min(column, len(cells))
	if r.wrapped && len(cells) > 0 {
		mark = min(column, len(cells)-1) // its end would be the next row's start
	}
	for x := 0; x < len(cells); {
		start, n := len(t.Text), t.addCells(cells[x:], mark-x)
		if x <= mark && mark < x+n {
			at = history.Location{Offset: start, Beyond: column - x}
		}
		x += n
	}
	if mark == len(cells) {
		at = history.Location{Offset: len(t.Text), Beyond: column - mark}
	}
	t.short, t.fill = cols-len(cells), fill
	if final {
		t.setPen(&cell{bg: fill})
	} else if !r.wrapped || len(cells) == 0 {
		t.breakLine()
	}
	return at
}

// addCells writes a tab, a grapheme or a run of ASCII, which stops before the cell at mark. It returns how many cells that was.
func (t *text) addCells(cells []cell, mark int) (n int) {
	c := &cells[0]
	t.separate(c)
	t.setPen(c)
	switch n = 1 + int(c.shape&wide); {
	case c.char == '\t' && t.isTab(cells):
		n, t.Text = tabWidth-t.column%tabWidth, append(t.Text, '\t')
	case c.extra != nil && c.extra.text != "":
		t.Text = append(t.Text, c.extra.text...)
	case c.char >= utf8.RuneSelf:
		t.Text = utf8.AppendRune(t.Text, c.char)
	case c.char < ' ':
		t.Text, t.column, t.last = append(t.Text, ' '), t.column+1, cell{}
		return 1
	default:
		if mark > 0 && mark < len(cells) {
			cells = cells[:mark]
		}
		out := t.Text
		for n = 0; n < len(cells); n++ {
			next := &cells[n]
			if next.char < ' ' || next.char >= utf8.RuneSelf || next.fg != c.fg || next.bg != c.bg || next.looks != c.looks || next.extra != c.extra {
				break
			}
			out = append(out, byte(next.char))
		}
		t.Text = out
	}
	t.column, t.last = t.column+n, cells[n-1-int(c.shape&wide)]
	return n
}

// isTab reports whether a tab in the History would cover just the cells that one has passed over here.
func (t *text) isTab(cells []cell) bool {
	n := tabWidth - t.column%tabWidth
	for i := range n {
		if i == len(cells) || cells[i].char != '\t' || cells[i].bg != cells[0].bg {
			return false
		}
	}
	return true
}
