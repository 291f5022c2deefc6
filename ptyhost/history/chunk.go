package history

import (
	"bytes"
	"slices"
	"sort"
	"unicode/utf8"
	"unsafe"

	"turnview/ptyhost/protocol"
)

// chunkBytes is the size at which the next LF starts a new chunk. A line is
// never split, so wrapping and find always see it in one piece.
const chunkBytes = 32 << 10

type chunk struct {
	start     int // offset of data in the Block
	firstLine int
	data      []byte
	lines     []lineHead
	runs      []run // text before the first run has the default style
	indents   []indent
	indentSum int // bytes held by indents
	links     *links
	// plain is how much of data is known to be plain text.
	plain int
}

type lineHead struct {
	start  uint32
	layout layout
}

type run struct {
	start uint32
	style protocol.Style
}

// A layout from firstIndent upward is an index into the chunk's indents.
type layout uint32

const (
	byCell layout = iota
	byWord
	filled
	firstIndent
)

// An indent is the layout of a line that has a continuation.
type indent struct {
	layout layout
	cells  []Cell
	width  int
}

func (in indent) size() int {
	size := int(unsafe.Sizeof(in))
	for _, cell := range in.cells {
		size += int(unsafe.Sizeof(cell)) + len(cell.Text)
	}
	return size
}

func (c *chunk) size() int {
	return int(unsafe.Sizeof(*c)) + len(c.data) + c.indentSum + c.links.size() +
		len(c.lines)*int(unsafe.Sizeof(lineHead{})) + len(c.runs)*int(unsafe.Sizeof(run{}))
}

// compact gives back the slack that growing has left, which size does not count, and readies the text for find.
func (c *chunk) compact() {
	c.data, c.lines, c.runs = slices.Clone(c.data), slices.Clone(c.lines), slices.Clone(c.runs)
	if isPlainText(c.data[c.plain:]) {
		c.plain = len(c.data)
	}
}

func (c *chunk) end() int { return c.start + len(c.data) }

// long reports a chunk that holds a very long line.
func (c *chunk) long() bool { return len(c.data) > 2*chunkBytes }

func (c *chunk) lineIndex(at int) int {
	return sort.Search(len(c.lines), func(i int) bool { return int(c.lines[i].start) > at }) - 1
}

func (c *chunk) runIndex(at int) int {
	return sort.Search(len(c.runs), func(i int) bool { return int(c.runs[i].start) > at }) - 1
}

func (c *chunk) styleAt(offset int) protocol.Style {
	if i := c.runIndex(offset - c.start); i >= 0 {
		return c.runs[i].style
	}
	return protocol.Style{}
}

func (c *chunk) write(text string, style protocol.Style) {
	if text != "" {
		c.setStyle(style)
		c.data = append(c.data, text...)
	}
}

func (c *chunk) setStyle(style protocol.Style) {
	if n := len(c.runs); n > 0 && int(c.runs[n-1].start) == len(c.data) {
		c.runs = c.runs[:n-1]
	}
	var current protocol.Style
	if len(c.runs) > 0 {
		current = c.runs[len(c.runs)-1].style
	}
	if style != current {
		c.runs = append(c.runs, run{uint32(len(c.data)), style})
	}
}

func (c *chunk) startLine() {
	c.lines = append(c.lines, lineHead{start: uint32(len(c.data))})
}

func (c *chunk) endsWith(b byte) bool { return len(c.data) > 0 && c.data[len(c.data)-1] == b }

// setLayout gives the last line its attributes.
func (c *chunk) setLayout(attributes protocol.Line) {
	head := &c.lines[len(c.lines)-1]
	switch {
	case attributes.Fill:
		head.layout = filled
	case attributes.Wrap == protocol.WrapChar:
		head.layout = byCell
	default:
		head.layout = byWord
	}
	cells, width := continuationCells(attributes.Continuation)
	if width == 0 {
		return
	}
	if n := len(c.indents); n == 0 || c.indents[n-1].layout != head.layout || !slices.Equal(c.indents[n-1].cells, cells) {
		c.indents = append(c.indents, indent{head.layout, cells, width})
		c.indentSum += c.indents[n].size()
	}
	head.layout = firstIndent + layout(len(c.indents)-1)
}

// truncate keeps the first n bytes.
func (c *chunk) truncate(n int) {
	if n == len(c.data) {
		return
	}
	c.lines = c.lines[:c.lineIndex(n)+1]
	c.runs = c.runs[:c.runIndex(n-1)+1]
	c.data, c.plain = c.data[:n], min(c.plain, n)
	c.links.truncate(uint32(n))
	if cap(c.data) > 4*max(n, chunkBytes) {
		c.data = slices.Clone(c.data)
	}
	if c.endsWith('\r') && int(c.lines[len(c.lines)-1].start) < n {
		c.startLine() // the cut went through a CRLF
	}
	used := 0
	for i := len(c.lines) - 1; i >= 0 && used == 0 && len(c.indents) > 0; i-- {
		used = max(int(c.lines[i].layout)-int(firstIndent)+1, 0)
	}
	for _, unused := range c.indents[used:] {
		c.indentSum -= unused.size()
	}
	c.indents = c.indents[:used]
}

// cutFront drops at least n bytes: up to a line's start if one is near.
func (c *chunk) cutFront(n int) {
	if next := c.lineIndex(n-1) + 1; next < len(c.lines) && int(c.lines[next].start)-n <= chunkBytes {
		n = int(c.lines[next].start)
	}
	for n < len(c.data) && !utf8.RuneStart(c.data[n]) {
		n++
	}
	firstLine := c.lineIndex(n)
	c.lines = slices.Clone(c.lines[firstLine:])
	for i := range c.lines {
		c.lines[i].start -= min(c.lines[i].start, uint32(n))
	}
	c.runs = slices.Clone(c.runs[max(c.runIndex(n), 0):])
	for i := range c.runs {
		c.runs[i].start -= min(c.runs[i].start, uint32(n))
	}
	c.links.cutFront(uint32(n))
	c.data, c.plain = slices.Clone(c.data[n:]), max(c.plain-n, 0)
	c.start += n
	c.firstLine += firstLine
}

// A line is a view of one logical line, valid until the next edit.
type line struct {
	chunk      *chunk
	number     int
	start, end int // offsets in the Block; end is before the terminator
	indent
}

func (c *chunk) line(index int) line {
	head := c.lines[index]
	raw := c.data[head.start:]
	if index+1 < len(c.lines) {
		raw = c.data[head.start:c.lines[index+1].start]
	}
	l := line{chunk: c, number: c.firstLine + index, start: c.start + int(head.start)}
	l.end = l.start + len(bytes.TrimRight(raw, "\r\n"))
	if l.layout = head.layout; head.layout >= firstIndent {
		l.indent = c.indents[head.layout-firstIndent]
	}
	return l
}

func (l line) bytes() []byte { return l.from(l.start) }

func (l line) from(offset int) []byte {
	return l.chunk.data[offset-l.chunk.start : l.end-l.chunk.start]
}
