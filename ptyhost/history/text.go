package history

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"turnview/ptyhost/protocol"
)

// text is one Block's content. Every terminator starts a line, so the last
// line, which may be empty, is always in the last chunk.
type text struct {
	kind   protocol.ContentType
	chunks []*chunk
	stored int // bytes of memory
	// hasLines is false for text/lines content with no line yet, whose first line still takes attributes.
	hasLines bool
	// open is true for the end of a screen, where the cursor may be on the line after the last break.
	open bool
}

func (t *text) reset(content protocol.Content) {
	first := &chunk{lines: []lineHead{{}}}
	*t = text{kind: content.Type, chunks: []*chunk{first}, stored: first.size()}
	t.add(content)
}

func (t *text) tail() *chunk   { return t.chunks[len(t.chunks)-1] }
func (t *text) start() int     { return t.chunks[0].start }
func (t *text) end() int       { return t.tail().end() }
func (t *text) empty() bool    { return t.start() == t.end() }
func (t *text) firstLine() int { return t.chunks[0].firstLine }

// lastLine is the last line on show: one trailing break of plain or styled
// text adds no row.
func (t *text) lastLine() int {
	tail := t.tail()
	number := tail.firstLine + len(tail.lines) - 1
	if t.kind != protocol.TextLines && !t.open && t.endsWithBreak() {
		number--
	}
	return number
}

func (t *text) endsWithBreak() bool {
	tail := t.tail()
	return t.end() > t.start() && int(tail.lines[len(tail.lines)-1].start) == len(tail.data)
}

func (t *text) chunkIndex(offset int) int {
	return max(sort.Search(len(t.chunks), func(i int) bool { return t.chunks[i].start > offset })-1, 0)
}

func (t *text) lineAt(offset int) line {
	c := t.chunks[t.chunkIndex(offset)]
	return c.line(c.lineIndex(offset - c.start))
}

func (t *text) line(number int) line {
	c := t.chunks[sort.Search(len(t.chunks), func(i int) bool { return t.chunks[i].firstLine > number })-1]
	return c.line(number - c.firstLine)
}

func (t *text) raw() string {
	var out strings.Builder
	out.Grow(t.end() - t.start())
	for _, c := range t.chunks {
		out.Write(c.data)
	}
	return out.String()
}

func (t *text) sizeFrom(index int) int {
	size := 0
	for _, c := range t.chunks[index:] {
		size += c.size()
	}
	return size
}

func (t *text) add(content protocol.Content) {
	tail := len(t.chunks) - 1
	t.stored -= t.sizeFrom(tail)
	switch content.Type {
	case protocol.TextStyled:
		t.writeSpans(content.Spans)
	case protocol.TextLines:
		for i, l := range content.Lines {
			if i > 0 {
				t.breakLine("\n")
			}
			if i > 0 || !t.hasLines {
				t.tail().setLayout(l)
			}
			t.writeSpans(l.Spans)
			t.hasLines = true
		}
	default:
		t.write(content.Text, protocol.Style{})
	}
	t.stored += t.sizeFrom(tail)
}

func (t *text) writeSpans(spans []protocol.Span) {
	for _, s := range spans {
		t.write(s.Text, s.Style)
	}
}

func (t *text) write(text string, style protocol.Style) {
	text = strings.ToValidUTF8(text, "\uFFFD")
	for {
		at := strings.IndexAny(text, "\r\n")
		if at < 0 {
			t.tail().write(text, style)
			return
		}
		t.tail().write(text[:at], style)
		t.breakLine(text[at : at+1])
		text = text[at+1:]
	}
}

func (t *text) breakLine(terminator string) {
	c := t.tail()
	if terminator == "\n" && c.endsWith('\r') {
		c.lines = c.lines[:len(c.lines)-1] // the CR has started this line already
	}
	c.data = append(c.data, terminator...)
	t.startLine()
}

func (t *text) startLine() {
	c := t.tail()
	if c.endsWith('\n') && len(c.data) >= chunkBytes {
		next := &chunk{start: c.end(), firstLine: c.firstLine + len(c.lines)}
		if !c.long() { // the room that it has grown passes on, so that a flood makes no garbage
			next.data, next.lines, next.runs = c.data[:0], c.lines[:0], c.runs[:0]
		}
		c.compact()
		c, t.chunks = next, append(t.chunks, next)
	}
	c.startLine()
}

func (t *text) truncate(offset int) {
	index := t.chunkIndex(offset)
	t.stored -= t.sizeFrom(index)
	t.chunks = slices.Delete(t.chunks, index+1, len(t.chunks))
	t.tail().truncate(offset - t.tail().start)
	t.stored += t.sizeFrom(index)
}

func (t *text) dropFirstChunk() {
	t.stored -= t.chunks[0].size()
	t.chunks[0] = nil
	t.chunks = t.chunks[1:]
}

func (t *text) cutFront(n int) {
	first := t.chunks[0]
	t.stored -= first.size()
	first.cutFront(n)
	t.stored += first.size()
}

// offsetFromEnd finds the place n scalars before the end, unless it has been trimmed.
func (t *text) offsetFromEnd(n int) (int, bool) {
	for _, c := range slices.Backward(t.chunks) {
		var kept int
		if kept, n = dropScalars(c.data, n); n == 0 {
			return c.start + kept, true
		}
	}
	return 0, false
}

// dropScalars returns the length of data less its last n scalars, and how many
// of the n it did not have.
func dropScalars(data []byte, n int) (kept, missing int) {
	kept = len(data)
	for ; n > 0 && kept > 0; n-- {
		_, size := utf8.DecodeLastRune(data[:kept])
		kept -= size
	}
	return kept, n
}
