package vt

func (t *Terminal) control(b byte) {
	switch t.last = 0; b {
	case bel:
		t.bells++
	case '\b':
		t.moveTo(t.x-1, t.y)
	case '\t':
		t.tab()
	case '\n', '\v', '\f':
		if t.lineFeed(); t.newLine || t.options.LineEnds {
			t.x = 0
		}
	case '\r':
		t.moveTo(0, t.y)
	case 0x0E:
		t.shifted = 1
	case 0x0F:
		t.shifted = 0
	}
}

func (t *Terminal) escapeSequence(final byte) {
	switch i := t.intermediate; {
	case i >= '(' && i <= '+':
		if t.charsets[i-'('] = 0; final == '0' || final == 'A' {
			t.charsets[i-'('] = final
		}
	case i == '#' && final == '8':
		t.fillWithE()
	case i == 0:
		t.plainEscape(final)
	}
}

func (t *Terminal) plainEscape(final byte) {
	switch final {
	case '7':
		t.saved = t.cursor
	case '8':
		t.restoreCursor()
	case 'D':
		t.lineFeed()
	case 'E':
		t.lineFeed()
		t.x = 0
	case 'H':
		t.tabs[t.x] = true
	case 'M':
		t.reverseLineFeed()
	case 'Z':
		t.answer(deviceAttributes)
	case 'c':
		t.fullReset()
	case 'n', 'o':
		t.shifted = 2 + int(final-'n')
	}
}

func (t *Terminal) controlSequence(final byte) {
	if t.private == 0 && t.intermediate == 0 && final == 'm' {
		t.setStyle()
		return
	} else if t.joined != 0 {
		return
	}
	if t.private == 0 && t.intermediate == 0 && (t.moveCursor(final) || t.edit(final)) {
		return
	}
	switch [3]byte{t.private, t.intermediate, final} {
	case [3]byte{0, 0, 'h'}, [3]byte{0, 0, 'l'}, [3]byte{'?', 0, 'h'}, [3]byte{'?', 0, 'l'}:
		for _, mode := range t.all() {
			t.setMode(t.private == '?', mode, final == 'h')
		}
	case [3]byte{'?', 0, 'J'}, [3]byte{'?', 0, 'K'}:
		t.eraseUnprotected(final)
	case [3]byte{0, '"', 'q'}:
		if t.pen.looks &^= protected; t.param(0) == 1 {
			t.pen.looks |= protected
		}
	case [3]byte{'?', 0, 's'}:
		for _, mode := range t.all() {
			t.saveMode(mode)
		}
	case [3]byte{'?', 0, 'r'}:
		for _, mode := range t.all() {
			t.restoreMode(mode)
		}
	case [3]byte{'?', 0, 'u'}, [3]byte{'>', 0, 'u'}, [3]byte{'<', 0, 'u'}, [3]byte{'=', 0, 'u'}:
		t.changeKeyFlags()
	case [3]byte{0, '!', 'p'}:
		t.softReset()
	case [3]byte{0, ' ', 'q'}:
		t.setCursorShape(t.param(0))
	case [3]byte{'>', 0, 'm'}, [3]byte{'>', 0, 'n'}:
		if t.count == 0 || t.param(0) == 4 {
			t.otherKeys = t.param(1)
		}
	case [3]byte{0, 0, 't'}:
		t.windowOperation()
	default:
		t.query(final)
	}
}

func (t *Terminal) moveCursor(final byte) bool {
	switch n := t.amount(0); final {
	case 'A':
		t.moveDown(t.x, -n)
	case 'B':
		t.moveDown(t.x, n)
	case 'C', 'a':
		t.moveTo(t.x+n, t.y)
	case 'D':
		t.moveTo(t.x-n, t.y)
	case 'E':
		t.moveDown(0, n)
	case 'F':
		t.moveDown(0, -n)
	case 'G', '`':
		t.moveTo(n-1, t.y)
	case 'H', 'f':
		t.address(t.amount(1)-1, n-1)
	case 'I':
		t.tabTo(n)
	case 'Z':
		t.tabTo(-n)
	case 'd':
		t.address(t.x, n-1)
	case 'e':
		t.address(t.x, t.row()+n)
	case 'r':
		t.setMargins(n, t.param(1))
	case 's':
		if t.count == 0 { // with parameters it would set side margins
			t.saved = t.cursor
		}
	case 'u':
		t.restoreCursor()
	default:
		return false
	}
	return true
}

func (t *Terminal) edit(final byte) bool {
	switch n := t.amount(0); final {
	case '@', 'P', 'X':
		t.editCells(final, n)
	case 'J':
		t.eraseInDisplay(t.param(0))
	case 'K':
		t.eraseInLine(t.param(0))
	case 'L':
		t.shiftLines(n)
	case 'M':
		t.shiftLines(-n)
	case 'S':
		t.scrollUp(n)
	case 'T':
		if t.count == 0 || t.count == 1 && t.param(0) > 0 { // any other is about the mouse
			t.shift(t.top, n)
		}
	case 'b':
		t.repeat(n)
	case 'g':
		if t.param(0) == 0 {
			t.tabs[t.x] = false
		} else if t.param(0) == 3 {
			clear(t.tabs)
		}
	default:
		return false
	}
	return true
}
