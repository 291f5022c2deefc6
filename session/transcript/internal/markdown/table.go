package markdown

import (
	"strings"

	"github.com/clipperhouse/displaywidth"
	gfm "github.com/yuin/goldmark/extension/ast"

	"turnview/ptyhost/protocol"
	"turnview/session/transcript/internal/rich"
)

// maxColumnWidth keeps one long cell from pushing all other rows out with it.
const maxColumnWidth = 60

type cell struct {
	text  rich.Piece
	width int
}

func (p *prose) table(table *gfm.Table) {
	widths := make([]int, len(table.Alignments))
	var rows [][]cell
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		cells := make([]cell, len(widths))
		for i, node := 0, row.FirstChild(); node != nil && i < len(cells); i, node = i+1, node.NextSibling() {
			text := p.inline(node, protocol.Style{Bold: len(rows) == 0})
			cells[i] = cell{text, displaywidth.String(protocol.Lines(text.Lines...).As(protocol.TextPlain).Text)}
			widths[i] = max(widths[i], min(cells[i].width, maxColumnWidth))
		}
		rows = append(rows, cells)
	}
	for i, cells := range rows {
		p.emit(tableRow(cells, widths, table.Alignments), protocol.WrapChar)
		if i == 0 {
			var rule rich.Piece
			for column, width := range widths {
				if column > 0 {
					rule.Write("─┼─", rich.Quiet)
				}
				rule.Write(strings.Repeat("─", width), rich.Quiet)
			}
			p.emit(rule, protocol.WrapChar)
		}
	}
}

func tableRow(cells []cell, widths []int, alignments []gfm.Alignment) (row rich.Piece) {
	for i, c := range cells {
		if i > 0 {
			row.Write(" │ ", rich.Quiet)
		}
		spare, before := max(widths[i]-c.width, 0), 0
		switch alignments[i] {
		case gfm.AlignRight:
			before = spare
		case gfm.AlignCenter:
			before = spare / 2
		}
		row.Write(strings.Repeat(" ", before), protocol.Style{})
		for j := range c.text.Regions {
			if link := &c.text.Regions[j]; len(row.Lines) > 0 {
				offset := byteLen(row.Lines[0].Spans)
				link.From, link.To = link.From+offset, link.To+offset
			}
		}
		if row.Append(c.text); i+1 < len(cells) {
			row.Write(strings.Repeat(" ", spare-before), protocol.Style{})
		}
	}
	return row
}
