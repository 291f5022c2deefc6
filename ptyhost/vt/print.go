package vt

import (
	"sync/atomic"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// maxGraphemeBytes is more than any emoji needs. Further marks are dropped.
const maxGraphemeBytes = 64

// A class is how a character is laid out by itself.
type class struct {
	width uint8
	shape shape
}

// classes is filled a page at a time, since asking the Unicode tables for each character would slow a flood down.
var classes [utf8.MaxRune>>8 + 1]atomic.Pointer[[256]class]

func classOf(r rune) class {
	page := classes[r>>8].Load()
	if page == nil {
		page = &[256]class{}
		for i := range page {
			text := string(r&^0xFF + rune(i))
			if page[i].width = uint8(displaywidth.String(text)); page[i].width == 2 {
				page[i].shape = wide
			}
			if page[i].width == 0 || joins("a", text) || joins(text, "a") || joins(text, text) {
				page[i].shape |= sticky
			}
		}
		classes[r>>8].Store(page)
	}
	return page[r&0xFF]
}

// joins reports whether the end of a and the start of b would be one grapheme.
func joins(a, b string) bool {
	at := 0
	for graphemes := displaywidth.StringGraphemes(a + b); at < len(a) && graphemes.Next(); {
		at += len(graphemes.Value())
	}
	return at != len(a)
}

// lineDrawing is DEC's special graphics, from the underscore on.
var lineDrawing = []rune(" ◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·")

// printASCII is the fast path: it fills the cells of a row at a time.
func (t *Terminal) printASCII(text []byte) {
	for len(text) > 0 && (t.insert || t.charsets[t.shifted] != 0 || t.afterSticky()) {
		t.print(rune(text[0]))
		text = text[1:]
	}
	for len(text) > 0 {
		t.wrapIfPending()
		n := min(len(text), t.cols-t.x)
		cells, c := t.line().claim(t.x, n), t.pen
		for i := range cells {
			c.char = rune(text[i])
			cells[i] = c
		}
		t.last, text = c.char, text[n:]
		t.advance(n)
	}
}

func (t *Terminal) print(r rune) {
	switch set := t.charsets[t.shifted]; {
	case r >= del && r < 0xA0:
		return
	case set == '0' && r >= '_' && r < del:
		r = lineDrawing[r-'_']
	case set == 'A' && r == '#':
		r = '£'
	}
	class := classOf(r)
	if (class.shape&sticky != 0 || t.afterSticky()) && t.join(r, class) || class.width == 0 {
		return
	}
	c := t.pen
	c.char, c.shape, t.last = r, class.shape, r
	t.put(c)
}

func (t *Terminal) put(c cell) {
	width := 1 + int(c.shape&wide)
	if t.x+width > t.cols {
		if !t.autoWrap || t.cols < width {
			return
		}
		t.pendingWrap = true
	}
	t.wrapIfPending()
	r := t.line()
	if t.insert {
		r.insert(t.x, width, t.cols, 0)
	}
	cells := r.claim(t.x, width)
	if cells[0] = c; width == 2 {
		c.shape = spacer | c.shape&sticky
		cells[1] = c
	}
	t.advance(width)
}

func (t *Terminal) advance(n int) {
	if t.x += n; t.x >= t.cols {
		t.x, t.pendingWrap = t.cols-1, true
	}
}

func (t *Terminal) wrapIfPending() {
	if t.pendingWrap && t.autoWrap {
		t.line().wrapped = t.y == t.bottom || t.y < t.rows-1 // under the scroll region the last row is written again
		t.lineFeed()
		t.x = 0
	}
	t.pendingWrap = false
}

// previous returns the column of the cell that was written last, if the cursor has not moved since.
func (t *Terminal) previous() int {
	if t.pendingWrap {
		return t.x
	}
	return t.x - 1
}

func (t *Terminal) afterSticky() bool {
	cells, x := t.lines[t.y].cells, t.previous()
	return x >= 0 && x < len(cells) && cells[x].shape&sticky != 0
}

// join adds a character to the grapheme before the cursor, and reports whether it belongs there.
func (t *Terminal) join(r rune, class class) bool {
	x := t.previous()
	if x < 0 {
		return false
	}
	line := t.line()
	if line.extend(x + 1); line.cells[x].shape&spacer != 0 {
		x--
	}
	c := line.cells[x]
	if c.char < ' ' {
		c.char = ' '
	}
	text := c.text() + string(r)
	// A prefix of no width would hide the character.
	if class.width > 0 && (!joins(c.text(), string(r)) || endsUnseen(text)) {
		return false
	}
	width := displaywidth.String(text)
	if len(text) > maxGraphemeBytes || width < 1 || width > 2 {
		return true
	}
	c.extra, c.shape = &extra{text, c.link()}, c.shape|sticky
	if before := 1 + int(c.shape&wide); width == before {
		line.cells[x] = c
		line.cells[x+width-1].shape |= sticky
	} else if x+width <= t.cols || t.autoWrap && width <= t.cols { // a variation selector has changed its width
		line.erase(x, before, c.bg)
		c.shape ^= wide
		t.moveTo(x, t.y)
		t.put(c)
	}
	return true
}

func endsUnseen(text string) (unseen bool) {
	for graphemes := displaywidth.StringGraphemes(text); graphemes.Next(); {
		unseen = graphemes.Width() == 0
	}
	return unseen
}

func (t *Terminal) repeat(n int) {
	for r := t.last; r != 0 && classOf(r).shape&sticky == 0 && n > 0; n-- {
		t.print(r)
	}
}
