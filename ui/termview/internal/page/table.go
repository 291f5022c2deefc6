package page

import (
	"image"
	"math"
	"slices"
	"strings"

	"turnview/ptyhost/history"
	"turnview/ui/internal/typeset"
)

const (
	columnGap   = 20
	cellPadding = 5
	// longestWord is the most that a column is widened to keep a word whole.
	longestWord = 220
	// crowding is how many lines a table's rows take in the column before it uses more of the page.
	crowding = 2.5
	// maxMeasured bounds the rows whose cells' widths are remembered.
	maxMeasured = 256
)

// columns are those of one table.
type columns struct {
	// edges has the left and the right of each column in turn.
	edges []float32
	// rule is the Markdown that aligns each.
	rule []string
}

// cellWidths are the least that a cell or a column should have, and the most that it can use.
type cellWidths struct{ least, most float32 }

func ruleOf(table *history.Table) string {
	return table.Source[strings.LastIndexByte(table.Source, '\n')+1:]
}

func (s *Setter) shapeCells(p history.Paragraph) (cells []typeset.Text, st styled) {
	st = s.styleRuns(p, box{size: s.cellSize(p)})
	from := 0
	for cell := range strings.SplitSeq(p.Text, "\t") {
		cells = append(cells, typeset.Shape(p.Text, from, from+len(cell), st.spans, false))
		from += len(cell) + 1
	}
	return cells, st
}

func (s *Setter) cellSize(p history.Paragraph) size {
	if p.Role == history.RoleThinking {
		return stepSize
	}
	return proseSize
}

func (s *Setter) measure(row history.Paragraph) []cellWidths {
	k := keyOf(row, nil)
	widths := s.cells[k]
	if widths != nil {
		return widths
	}
	cells, _ := s.shapeCells(row)
	for _, cell := range cells {
		word, whole := cell.Widths()
		widths = append(widths, cellWidths{min(word, longestWord*s.unit) + 1, whole + 1})
	}
	if len(s.cells) == 0 || len(s.cells) > maxMeasured {
		s.cells = map[key][]cellWidths{}
	}
	s.cells[k] = widths
	return widths
}

// columnsFor returns those of a row's table. A late row that the first ones have left no room for gets columns of its own.
func (s *Setter) columnsFor(row history.Paragraph) columns {
	if row.Table != s.table {
		s.table = row.Table
		s.columns = s.layOutColumns(row, row.Table.Sample)
	}
	if !s.hasRoomFor(row) {
		return s.layOutColumns(row, append(slices.Clip(row.Table.Sample), row))
	}
	return s.columns
}

func (s *Setter) hasRoomFor(row history.Paragraph) bool {
	const narrowColumn, longCell = 48, 12
	edges := s.columns.edges
	for cell := range strings.SplitSeq(row.Text, "\t") {
		if len(edges) == 0 || edges[1]-edges[0] < narrowColumn*s.unit && len(cell) > longCell {
			return false
		}
		edges = edges[2:]
	}
	return true
}

func (s *Setter) layOutColumns(row history.Paragraph, sample []history.Paragraph) columns {
	var widths []cellWidths
	for _, p := range sample {
		p.Role = row.Role
		p.Table = nil
		for i, cell := range s.measure(p) {
			if i == len(widths) {
				widths = append(widths, cellWidths{})
			}
			widths[i] = cellWidths{max(widths[i].least, cell.least), max(widths[i].most, cell.most)}
		}
	}
	var least, most float32
	for _, w := range widths {
		least += w.least
		most += w.most
	}
	left := float32(s.boxOf(row).left)
	room := max(float32(s.right)-left, 1)
	gap := min(columnGap*s.unit, room/float32(4*max(len(widths), 1)))
	gaps := gap * float32(len(widths)-1)
	// A table that is crowded in the column spreads to both sides of it.
	if wanted := max(least, most/crowding) + gaps; wanted > room && row.Depth == 0 {
		spread := max(min(wanted, widestTable*s.unit, float32(s.width-2*s.Pixels(leastMargin))), room) - room
		left -= spread / 2
		room += spread
	}
	c := columns{rule: strings.Split(strings.Trim(ruleOf(row.Table), "| "), "|")}
	for _, width := range share(widths, room-gaps) {
		c.edges = append(c.edges, left, left+width)
		left += width + gap
	}
	return c
}

// share divides room among columns. Each gets its least if there is enough, and the rest goes to those that have the most to wrap.
func share(widths []cellWidths, room float32) []float32 {
	at := func(level float64) (shares []float32, sum float32) {
		for _, w := range widths {
			width := min(w.least, float32(level))
			if level > 0 && width == w.least {
				width = min(w.most, max(w.least, float32(level*math.Sqrt(float64(w.most/room)))))
			}
			shares = append(shares, width)
			sum += width
		}
		return shares, sum
	}
	// The sum grows with the level, so halving finds the highest that fits.
	low, high := 1.0, 1e6
	for range 32 {
		level := (low + high) / 2
		if _, sum := at(level); sum > room {
			high = level
		} else {
			low = level
		}
	}
	shares, _ := at(low)
	return shares
}

func (c columns) alignment(column int) float32 {
	if column >= len(c.rule) {
		return 0
	}
	switch rule := strings.TrimSpace(c.rule[column]); {
	case !strings.HasSuffix(rule, ":"):
		return 0
	case strings.HasPrefix(rule, ":"):
		return 0.5
	default:
		return 1
	}
}

// tableRow is one Row however many lines its cells take, since those lines are not in the order of the text.
func (s *Setter) tableRow(p history.Paragraph, c columns) *Row {
	cells, st := s.shapeCells(p)
	size, padding := s.cellSize(p), s.Pixels(cellPadding)
	row := &Row{end: len(p.Text), next: len(p.Text)}
	for i, cell := range cells {
		left, right := c.edges[2*i], c.edges[2*i+1]
		alignment := c.alignment(i)
		if cell.RightToLeft && alignment == 0 {
			alignment = 1
		}
		top := padding
		for _, line := range cell.Wrap(typeset.Wrapping{Width: right - left}) {
			placed := s.place(line, st, size, left+(right-left-line.Width)*alignment, top)
			placed.cellLeft, placed.cellRight = left, right
			row.Lines = append(row.Lines, placed)
			top += placed.Height
		}
		row.height = max(row.height, top+padding)
	}
	rule := image.Rect(int(c.edges[0]), row.height-s.stroke(), int(c.edges[len(c.edges)-1]), row.height)
	row.Shapes = []Shape{{Area: rule, Tone: RuleTone}}
	return row
}
