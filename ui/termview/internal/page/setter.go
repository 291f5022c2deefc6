// Package page sets a conversation like a page. It decides where everything goes, and leaves the drawing to a painter.
package page

import (
	"encoding/binary"
	"math"
	"sync"

	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
	"turnview/ui/internal/atlas"
)

// Lengths are in units, which are pixels at the usual text size and scale. All of the page grows with the text.
const (
	// usualTextSize is the size of a terminal's text at which a unit is one of Fyne's.
	usualTextSize = 13.5
	columnWidth   = 740
	// widestTable is how much of a wide window a table may take.
	widestTable = 1100
	leastMargin = 24
	// stepIndent sets a step's text off from its arrow, and the members of a group from their heading.
	stepIndent = 18
)

// A size is one of the page's sizes of text.
type size int

const (
	proseSize size = iota
	stepSize
	captionSize
	codeSize
	heading1Size
	heading2Size
	heading3Size
	sizes
)

// metrics has the text's size and the height of its line. A line of code is as high as its cells, so that drawn boxes join.
var metrics = [sizes]struct{ text, line float32 }{
	proseSize: {14, 22}, stepSize: {13, 20}, captionSize: {12, 18}, codeSize: {12, 0},
	heading1Size: {21, 30}, heading2Size: {17.5, 27}, heading3Size: {15, 24},
}

// A Face is the fonts of a page at one scale. It outlasts a Setter, since its glyphs are costly to draw again.
type Face struct {
	atlases [sizes]*atlas.Atlas
	// unit is in pixels.
	unit float32
	// monospace keeps prose to cells as well.
	monospace bool
}

// NewFace takes the size of a terminal's text, in pixels.
func NewFace(fonts *atlas.Fonts, textSize float32, monospace bool) *Face {
	f := &Face{unit: textSize / usualTextSize, monospace: monospace}
	for i, m := range metrics {
		if monospace && size(i) == proseSize {
			m.text = usualTextSize
		}
		f.atlases[i] = atlas.New(fonts, m.text*f.unit)
	}
	return f
}

// Pixels converts a length in units.
func (f *Face) Pixels(units float32) int { return int(math.Round(float64(units * f.unit))) }

func (f *Face) lineHeight(s size) int {
	if s == codeSize {
		return f.atlases[s].Cell.Y
	}
	return f.Pixels(metrics[s].line)
}

// LineHeight implements [history.Typesetter].
func (f *Face) LineHeight() int { return f.lineHeight(proseSize) }

// A Setter is the [history.Typesetter] for a page of one width.
type Setter struct {
	*Face
	// width is the page's, and left and right are the edges of its column.
	width, left, right int

	// mu guards the rest. Rows are kept by what they show, so that a painter can tell by their addresses that they have not changed.
	mu          sync.Mutex
	kept, older map[key][]history.SetRow
	keptBytes   int
	// table is the one whose columns were last worked out.
	table   *history.Table
	columns columns
	cells   map[key][]cellWidths
}

// maxKeptBytes counts text. Set, it takes about a hundred times that.
const maxKeptBytes = 32 << 10

// NewSetter takes the page's width in pixels.
func NewSetter(face *Face, width int) *Setter {
	column := max(min(face.Pixels(columnWidth), width-2*face.Pixels(leastMargin)), 1)
	left := (width - column) / 2
	return &Setter{Face: face, width: width, left: left, right: left + column, kept: map[key][]history.SetRow{}}
}

// Columns returns about how many characters of prose fit in a row.
func (s *Setter) Columns() int { return max((s.right-s.left)/s.atlases[codeSize].Cell.X, 1) }

// A key is all that a Paragraph's rows depend on.
type key struct {
	text, styles string
	setting      history.Setting
}

func appendStyle(to []byte, style protocol.Style, code bool) []byte {
	var flags byte
	for i, on := range []bool{style.Bold, style.Faint, style.Italic, style.Underline, style.Strikethrough, style.Inverse, code} {
		if on {
			flags |= 1 << i
		}
	}
	to = binary.AppendUvarint(to, uint64(style.Foreground))
	return append(binary.AppendUvarint(to, uint64(style.Background)), flags)
}

func keyOf(p history.Paragraph, columns []float32) key {
	var styles []byte
	for _, run := range p.Runs {
		styles = appendStyle(binary.AppendUvarint(styles, uint64(run.End)), run.Style, run.Code)
	}
	for _, span := range p.Label {
		styles = appendStyle(append(styles, span.Text...), span.Style, false)
	}
	for _, edge := range columns {
		styles = binary.AppendUvarint(styles, uint64(math.Float32bits(edge)))
	}
	if p.Table != nil {
		styles = append(styles, ruleOf(p.Table)...)
	}
	// Only a Block's first lines are set in ways of their own.
	p.Line = min(p.Line, 2)
	return key{p.Text, string(styles), p.Setting}
}

// Set implements [history.Typesetter].
func (s *Setter) Set(p history.Paragraph) []history.SetRow {
	s.mu.Lock()
	defer s.mu.Unlock()
	var table columns
	if p.Table != nil {
		table = s.columnsFor(p)
	}
	k := keyOf(p, table.edges)
	if rows := s.kept[k]; rows != nil {
		return rows
	}
	rows := s.older[k]
	if rows == nil {
		for _, row := range s.rowsOf(p, table) {
			s.addMargins(row, p)
			rows = append(rows, row)
		}
	}
	if s.keptBytes > maxKeptBytes {
		s.older, s.kept, s.keptBytes = s.kept, map[key][]history.SetRow{}, 0
	}
	s.kept[k] = rows
	s.keptBytes += len(p.Text) + len(k.styles) + 1
	return rows
}
