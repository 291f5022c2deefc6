package markdown

import (
	"bytes"
	"regexp"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// A tableFinder makes tables of a paragraph's lines. Unlike GitHub's, it keeps every cell, and ends a table at a line with no bar.
type tableFinder struct{}

var ruleCell = regexp.MustCompile(`^(:?)-+(:?)$`)

// sourceAttribute holds the Markdown of a table's row, and for its heading that of the rule too.
const sourceAttribute = "source"

func (f tableFinder) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	source, lines := reader.Source(), paragraph.Lines()
	typed := func(i int) string {
		line := lines.At(i)
		return string(bytes.TrimSpace(line.Value(source)))
	}
	for rule := 1; rule < lines.Len(); rule++ {
		table := gfm.NewTable()
		table.Alignments = alignmentsOf(lines.At(rule), source)
		if table.Alignments == nil {
			continue
		}
		addRow(table, lines.At(rule-1), source).SetAttributeString(sourceAttribute, typed(rule-1)+"\n"+typed(rule))
		end := rule + 1
		for ; end < lines.Len() && hasBar(lines.At(end), source); end++ {
			addRow(table, lines.At(end), source).SetAttributeString(sourceAttribute, typed(end))
		}
		parent := paragraph.Parent()
		parent.InsertAfter(parent, paragraph, table)
		if end < lines.Len() {
			rest := ast.NewParagraph()
			rest.Lines().AppendAll(lines.Sliced(end, lines.Len()))
			trimLines(rest, source)
			parent.InsertAfter(parent, table, rest)
			f.Transform(rest, reader, pc)
		}
		lines.SetSliced(0, rule-1)
		if lines.Len() == 0 {
			parent.RemoveChild(parent, paragraph)
		} else {
			trimLines(paragraph, source)
		}
		return
	}
}

// trimLines takes the line break off a paragraph's end.
func trimLines(paragraph *ast.Paragraph, source []byte) {
	lines := paragraph.Lines()
	last := lines.At(lines.Len() - 1)
	lines.Set(lines.Len()-1, last.TrimRightSpace(source))
}

func hasBar(line text.Segment, source []byte) bool {
	return bytes.ContainsRune(line.Value(source), '|')
}

// alignmentsOf returns nil unless the line is the rule under a table's heading.
func alignmentsOf(line text.Segment, source []byte) (alignments []gfm.Alignment) {
	if !hasBar(line, source) {
		return nil
	}
	for _, cell := range splitCells(line, source, nil) {
		colons := ruleCell.FindSubmatch(cell.Value(source))
		switch {
		case colons == nil:
			return nil
		case len(colons[2]) == 0:
			alignments = append(alignments, gfm.AlignLeft)
		case len(colons[1]) == 0:
			alignments = append(alignments, gfm.AlignRight)
		default:
			alignments = append(alignments, gfm.AlignCenter)
		}
	}
	return alignments
}

// In a row with too many cells, a bar inside code is no divider. If there are still too many, nor is one inside maths.
var shelters = []*regexp.Regexp{
	regexp.MustCompile("^(?:``.+?``|`[^`]+`)"),
	regexp.MustCompile("^(?:``.+?``|`[^`]+`|" + `\$[^\s$](?:[^$]*[^\s$])?\$|\\\(.*?\\\))`),
}

func addRow(table *gfm.Table, line text.Segment, source []byte) ast.Node {
	cells := splitCells(line, source, nil)
	for _, shelter := range shelters {
		if len(cells) > len(table.Alignments) {
			cells = splitCells(line, source, shelter)
		}
	}
	row := gfm.NewTableRow(table.Alignments)
	for _, segment := range cells {
		cell := gfm.NewTableCell()
		cell.Lines().Append(segment)
		row.AppendChild(row, cell)
	}
	table.AppendChild(table, row)
	return row
}

// splitCells divides a line at its bars, apart from those after a backslash and those inside what shelter matches.
func splitCells(line text.Segment, source []byte, shelter *regexp.Regexp) (cells []text.Segment) {
	line = line.TrimLeftSpace(source)
	line = line.TrimRightSpace(source)
	start := line.Start
	add := func(end int) {
		cell := text.NewSegment(start, end)
		cell = cell.TrimLeftSpace(source)
		cells = append(cells, cell.TrimRightSpace(source))
	}
	for at := line.Start; at < line.Stop; at++ {
		rest := source[at:line.Stop]
		switch {
		case rest[0] == '|':
			if at > line.Start {
				add(at)
			}
			start = at + 1
		case bytes.HasPrefix(rest, []byte(`\|`)):
			at++
		case shelter != nil && bytes.ContainsAny(rest[:1], "`$\\"):
			at += max(len(shelter.Find(rest))-1, 0)
		}
	}
	if start < line.Stop {
		add(line.Stop)
	}
	return cells
}
