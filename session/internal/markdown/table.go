package markdown

import (
	"strings"

	"github.com/clipperhouse/displaywidth"
	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"turnview/ptyhost/protocol"
	"turnview/session/control"
	"turnview/session/internal/rich"
)

// maxPaddedWidth is what fits a terminal of the usual size. A padded grid that it has to wrap is unreadable.
const maxPaddedWidth = 100

// cellsOf returns at least one for each column.
func (p *prose) cellsOf(table *gfm.Table, row ast.Node) (cells []rich.Piece) {
	for node := row.FirstChild(); node != nil; node = node.NextSibling() {
		in := &inliner{prose: p, inTable: true}
		in.children(node, protocol.Style{Bold: row == table.FirstChild()})
		cells = append(cells, in.text)
	}
	for len(cells) < len(table.Alignments) {
		cells = append(cells, rich.Piece{})
	}
	return cells
}

// table leaves the layout to a terminal that gets annotations. Tabs divide the cells, so that a selection has their text and no padding.
func (p *prose) table(table *gfm.Table) {
	if p.spellLinks {
		p.drawTable(table)
		return
	}
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		kind := control.TableRow
		if row == table.FirstChild() {
			kind = control.TableHeading
		}
		if kind == control.TableHeading && p.inTable {
			p.inTable = false
			continue
		}
		var line rich.Piece
		for i, cell := range p.cellsOf(table, row) {
			if i > 0 {
				line.Write("\t", protocol.Style{})
			}
			appendCell(&line, cell)
		}
		source, _ := row.AttributeString(sourceAttribute)
		line.Regions = append(line.Regions, control.Region{Kind: kind, Target: source.(string)})
		p.out.NewLine(protocol.Line{})
		p.out.Append(line)
	}
}

// appendCell moves the cell's regions along with its text.
func appendCell(row *rich.Piece, cell rich.Piece) {
	for i := range cell.Regions {
		cell.Regions[i].From += row.LastLineBytes()
		cell.Regions[i].To += row.LastLineBytes()
	}
	row.Append(cell)
}

func widthOf(cell rich.Piece) int {
	return displaywidth.String(protocol.Lines(cell.Lines...).As(protocol.TextPlain).Text)
}

// drawTable is for any other terminal. It divides the cells with bars, and lines them up if they fit.
func (p *prose) drawTable(table *gfm.Table) {
	var rows [][]rich.Piece
	var widths []int
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		cells := p.cellsOf(table, row)
		for i, cell := range cells {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], widthOf(cell))
		}
		rows = append(rows, cells)
	}
	total := len(" | ") * (len(widths) - 1)
	for _, width := range widths {
		total += width
	}
	if total > maxPaddedWidth {
		for _, cells := range rows {
			p.levels = append(p.levels, level{rest: protocol.Span{Text: "  "}, isItem: true})
			p.emit(paddedRow(cells, make([]int, len(widths)), nil), "")
			p.levels = p.levels[:len(p.levels)-1]
		}
		return
	}
	for i, cells := range rows {
		p.emit(paddedRow(cells, widths, table.Alignments), protocol.WrapChar)
		if i == 0 {
			p.emit(ruleUnder(widths), protocol.WrapChar)
		}
	}
}

func ruleUnder(widths []int) (rule rich.Piece) {
	for column, width := range widths {
		if column > 0 {
			rule.Write("─┼─", rich.Quiet)
		}
		rule.Write(strings.Repeat("─", width), rich.Quiet)
	}
	return rule
}

func paddedRow(cells []rich.Piece, widths []int, alignments []gfm.Alignment) (row rich.Piece) {
	for i, cell := range cells {
		if i > 0 {
			row.Write(" │ ", rich.Quiet)
		}
		spare, before := max(widths[i]-widthOf(cell), 0), 0
		if i < len(alignments) && alignments[i] == gfm.AlignRight {
			before = spare
		} else if i < len(alignments) && alignments[i] == gfm.AlignCenter {
			before = spare / 2
		}
		row.Write(strings.Repeat(" ", before), protocol.Style{})
		appendCell(&row, cell)
		if i+1 < len(cells) {
			row.Write(strings.Repeat(" ", spare-before), protocol.Style{})
		}
	}
	return row
}
