package markdown

import (
	"strings"

	"github.com/clipperhouse/displaywidth"
	gfm "github.com/yuin/goldmark/extension/ast"

	"turnview/ptyhost/protocol"
	"turnview/session/transcript/internal/rich"
)

// maxTableWidth is what fits a window of the usual size. Only the terminal knows
// the real width, and a grid that it has to wrap is unreadable.
const maxTableWidth = 100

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
			widths[i] = max(widths[i], cells[i].width)
		}
		rows = append(rows, cells)
	}
	total := len(" | ") * (len(widths) - 1)
	for _, width := range widths {
		total += width
	}
	if total > maxTableWidth && len(rows) > 1 {
		p.records(rows[0], rows[1:])
		return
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

// records shows each row as lines of "heading: value", which wrap at any width.
func (p *prose) records(headings []cell, rows [][]cell) {
	for i, cells := range rows {
		if i > 0 {
			p.blank()
		}
		for column, c := range cells {
			var line rich.Piece
			if line.Append(headings[column].text); c.width == 0 {
				continue
			} else if headings[column].width > 0 {
				line.Write(": ", rich.Quiet)
			}
			appendCell(&line, c)
			p.levels = append(p.levels, level{rest: protocol.Span{Text: "  "}, isItem: true})
			p.emit(line, "")
			p.levels = p.levels[:len(p.levels)-1]
		}
	}
}

// appendCell moves the cell's links along with its text.
func appendCell(row *rich.Piece, c cell) {
	for i := range c.text.Regions {
		if link := &c.text.Regions[i]; len(row.Lines) > 0 {
			offset := byteLen(row.Lines[0].Spans)
			link.From, link.To = link.From+offset, link.To+offset
		}
	}
	row.Append(c.text)
}

func tableRow(cells []cell, widths []int, alignments []gfm.Alignment) (row rich.Piece) {
	for i, c := range cells {
		if i > 0 {
			row.Write(" │ ", rich.Quiet)
		}
		spare, before := widths[i]-c.width, 0
		switch alignments[i] {
		case gfm.AlignRight:
			before = spare
		case gfm.AlignCenter:
			before = spare / 2
		}
		row.Write(strings.Repeat(" ", before), protocol.Style{})
		if appendCell(&row, c); i+1 < len(cells) {
			row.Write(strings.Repeat(" ", spare-before), protocol.Style{})
		}
	}
	return row
}
