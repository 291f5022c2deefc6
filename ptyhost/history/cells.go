package history

import (
	"fmt"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"

	"turnview/ptyhost/protocol"
)

const (
	tabWidth   = 8
	labelWidth = len("<U+0000>")
	// maxContinuation is wider than any viewport, where a continuation is left out anyway.
	maxContinuation = 2048
)

var labels = func() (table [0xA0][]byte) {
	for r := range table {
		table[r] = fmt.Appendf(nil, "<U+%04X>", r)
	}
	return table
}()

var space = []byte{' '}

// label returns what stands for the control at the start of text, and the
// control's size; or nil if there is none. Tab, CR and LF have no label.
func label(text []byte) ([]byte, int) {
	switch b := text[0]; {
	case b < ' ' && b != '\t' && b != '\n' && b != '\r', b == 0x7F:
		return labels[b], 1
	case b == 0xC2 && text[1] < 0xA0:
		return labels[text[1]], 2
	default:
		return nil, 0
	}
}

// A cursor is a place in a line, with the column that it would have if the line
// were not wrapped. Tab stops follow from that.
type cursor struct{ offset, cell, column int }

func (c cursor) in(b *Block) pos { return pos{b.seq, c.offset, c.cell} }

// step returns what is drawn at c, and the cursor after it. Its width is the
// difference in columns. Tabs and labels come a cell at a time, so that they can
// be wrapped and selected in part.
func (l line) step(c cursor) (glyph []byte, next cursor) {
	rest := l.from(c.offset)
	if b := rest[0]; b >= ' ' && b < 0x7F && (len(rest) == 1 || rest[1] < utf8.RuneSelf) {
		return rest[:1], cursor{c.offset + 1, 0, c.column + 1}
	}
	if rest[0] == '\t' {
		if (c.column+1)%tabWidth == 0 {
			return space, cursor{c.offset + 1, 0, c.column + 1}
		}
		return space, cursor{c.offset, c.cell + 1, c.column + 1}
	}
	if text, size := label(rest); text != nil {
		if c.cell+1 == labelWidth {
			return text[c.cell:], cursor{c.offset + size, 0, c.column + 1}
		}
		return text[c.cell : c.cell+1], cursor{c.offset, c.cell + 1, c.column + 1}
	}
	graphemes := displaywidth.BytesGraphemes(rest)
	graphemes.Next()
	return graphemes.Value(), cursor{c.offset + len(graphemes.Value()), 0, c.column + graphemes.Width()}
}

// walk visits each glyph that has a width, from one cursor up to another.
func (l line) walk(from, to cursor, visit func(cell Cell, at, next cursor) bool) {
	for c := from; c.offset < to.offset || c.offset == to.offset && c.cell < to.cell; {
		glyph, next := l.step(c)
		if width := next.column - c.column; width > 0 {
			if !visit(Cell{Text: string(glyph), Width: width, Style: l.chunk.styleAt(c.offset)}, c, next) {
				return
			}
		}
		c = next
	}
}

func continuationCells(spans []protocol.Span) (cells []Cell, width int) {
	if len(spans) == 0 {
		return nil, 0
	}
	var t text
	t.reset(protocol.Styled(spans...))
	l := t.line(0)
	l.walk(cursor{}, cursor{offset: l.end}, func(cell Cell, _, next cursor) bool {
		cells, width = append(cells, cell), next.column
		return width <= maxContinuation
	})
	if width > maxContinuation {
		return nil, 0
	}
	return cells, width
}
