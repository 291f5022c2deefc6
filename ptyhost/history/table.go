package history

import (
	"iter"
	"strings"
)

// tableRegion returns the Region that makes a line a row of a table, or its heading.
func (b *Block) tableRegion(number int) (Region, bool) {
	for _, r := range b.regionsOf(number) {
		if r.Kind == TableHeading || r.Kind == TableRow {
			return r, true
		}
	}
	return Region{}, false
}

// tableHeadingAbove returns the heading of the table that a line is in. If it has none, the line stands in.
func (b *Block) tableHeadingAbove(number int) Region {
	fences := b.notes.fences
	if next := regionsBefore(fences, number+1); next > 0 && fences[next-1].Kind == TableHeading {
		return fences[next-1]
	}
	return Region{Line: number}
}

// tableRows yields the rows from a table's heading on, less any that have been trimmed.
func (b *Block) tableRows(heading int) iter.Seq[Region] {
	return func(yield func(Region) bool) {
		for number := max(heading, b.firstLine()); number <= b.lastLine(); number++ {
			row, inTable := b.tableRegion(number)
			if !inTable || row.Kind == TableHeading && number > heading || !yield(row) {
				return
			}
		}
	}
}

// TableText returns the table around the Spot as the Markdown that it was made from, and as the text of its cells.
func (s Spot) TableText() (markdown string, cells [][]string) {
	var sources []string
	s.with(func(h *History, b *Block) {
		if _, inTable := b.tableRegion(s.line); !inTable {
			return
		}
		for row := range b.tableRows(b.tableHeadingAbove(s.line).Line) {
			l := b.line(row.Line)
			sources = append(sources, row.Target)
			cells = append(cells, strings.Split(h.copy(span{b.at(l.start), b.at(l.end)}), "\t"))
		}
	})
	return strings.Join(sources, "\n"), cells
}
