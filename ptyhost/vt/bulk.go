package vt

import (
	"unicode/utf8"
)

const (
	// bulkBytes bounds what is taken in one step.
	bulkBytes = 128 << 10
	// A try that fails has cost a screen's work, so the next waits for several.
	screensAfterMiss = 8
)

// A bulk is the state of the fast path for floods. Lines that would scroll off
// again before anybody could see them go straight into the text, and never become cells.
type bulk struct {
	// starts is a ring with the latest lines' beginnings.
	starts []lineStart
	// skip is how much output the fast path has looked at and left, so that none is looked at twice.
	skip int
}

type lineStart struct {
	input, text, runs int
	pen               cell
}

func (t *Terminal) canTakeBulk() bool {
	return t.skip <= 0 && t.x == 0 && t.y == t.rows-1 && t.state == ground && len(t.partial) == 0 && !t.pendingWrap &&
		t.rows > 1 && t.top == 0 && t.bottom == t.y && t.grid == &t.normal && len(t.parts) == 1 &&
		t.autoWrap && !t.insert && t.charsets[t.shifted] == 0 && t.pen.bg == 0 && t.cols > 1 &&
		len(t.lines[t.y].cells) == 0 && t.lines[t.y].fill == 0 && !t.lines[t.y].wrapped && !t.lines[t.y-1].wrapped
}

// takeBulk returns how much of the output it has taken. The last lines of that fill the screen in the usual way.
func (t *Terminal) takeBulk(output []byte) (taken int) {
	output = output[:min(len(output), bulkBytes)]
	if t.skip = len(output); len(output) < t.rows*t.cols/2 {
		return 0
	}
	to := &t.parts[0].text
	before, pen := *to, t.pen
	for _, r := range t.lines[:t.y] {
		to.addRow(r, t.cols, -1, false)
	}
	if len(t.starts) != t.rows {
		t.starts = make([]lineStart, t.rows)
	}
	lines, at := 0, 0
	for {
		t.starts[lines%t.rows] = lineStart{at, len(to.Text), len(to.Runs), t.pen}
		size, simple := t.addSimpleLine(to, output[at:])
		if at += size; !simple {
			break
		}
		lines++
	}
	if t.skip = at; lines < t.rows {
		*to, t.pen, t.skip = before, pen, max(at, screensAfterMiss*t.rows*t.cols)
		return 0
	}
	left := t.starts[(lines+1)%t.rows]
	to.Text, to.Runs, to.pen, t.pen = to.Text[:left.text], to.Runs[:left.runs], cell{}, left.pen
	t.unstored += to.size() - before.size()
	for _, r := range t.change(0, t.y) {
		r.clear(0)
	}
	end := t.starts[lines%t.rows].input
	for t.y, at = 0, left.input; at < end; {
		at += t.parse(output[at:end])
	}
	return end
}

// addSimpleLine takes text and styles up to a CRLF. At anything else it stops, and says how far it came.
func (t *Terminal) addSimpleLine(to *text, output []byte) (n int, simple bool) {
	width, coloured := 0, false
	for n+1 < len(output) {
		size, columns := simpleRun(output[n:])
		switch {
		case size > 0:
			to.setPen(&t.pen)
			to.Text, n, width = append(to.Text, output[n:n+size]...), n+size, width+columns
		case output[n] == '\r' && output[n+1] == '\n':
			// A background would also fill the rows that scroll in.
			if t.pen.bg != 0 || coloured && width > t.cols {
				return n, false
			}
			to.fill = 0
			to.breakLine()
			return n + 2, true
		case output[n] == esc && output[n+1] == '[':
			t.begin()
			for n += 2; n < len(output) && output[n]-'0' <= ';'-'0'; n++ {
				t.feedParameter(output[n])
			}
			if n == len(output) || output[n] != 'm' {
				return n, false
			}
			t.setStyle()
			n, coloured = n+1, coloured || t.pen.bg != 0
		default:
			return n, false
		}
	}
	return n, false
}

// simpleRun measures the characters at the start of output that each make a cell by themselves.
func simpleRun(output []byte) (size, columns int) {
	for size < len(output) {
		b := output[size]
		if b < utf8.RuneSelf {
			if !printable(b) {
				break
			}
			size, columns = size+1, columns+1
			continue
		}
		r, bytes := utf8.DecodeRune(output[size:])
		class := classOf(r)
		if bytes == 1 || r < 0xA0 || class.shape&sticky != 0 {
			break
		}
		size, columns = size+bytes, columns+int(class.width)
	}
	return size, columns
}
