package history

import (
	"strconv"

	"turnview/ptyhost/protocol"
)

// A Paragraph is a line, or a piece of a very long one, with all that a [Typesetter] needs to know of it.
type Paragraph struct {
	Text string
	// Runs cover Text, in order.
	Runs []TextRun
	// Label is shown after the text, and is no part of it.
	Label []protocol.Span
	// Table is the one that the line is a row of, or nil. Tabs divide its cells.
	Table *Table
	Setting
}

// A TextRun gives a style to a Paragraph's text up to End.
type TextRun struct {
	End   int
	Style protocol.Style
	// Code is set for code inside prose.
	Code bool
}

// A Setting is all there is to a Paragraph beside its text.
type Setting struct {
	Kind ParagraphKind
	// Role is the one that the Block began with, and Ending the one that it has been given since, if any.
	Role, Ending Role
	// Line counts from 0 in the Block.
	Line int
	// Level is that of a heading, from 1.
	Level int
	// Depth counts the Groups around the line.
	Depth int
	// Hang is how many bytes of bullets and quote bars the text starts with. Wrapped rows go on after them.
	Hang int
	// Opens and Closes report whether it is the first and the last shown of the Block's lines of its sort: fixed, code or other.
	Opens, Closes bool
	// Last is set for the last line on show of the whole Block.
	Last bool
	// Continues is set for a later piece of a line.
	Continues bool
	// Folds is set for the heading of a Fold or a Group, Closed if that is closed, and HasBody if any lines come under it.
	Folds, Closed, HasBody bool
	// OneRow asks for a single row, which leaves out what does not fit. More is set if Text is not even the whole line.
	OneRow, More bool
	// Action is the target of the line's first action, if it has one.
	Action string
}

// A ParagraphKind says how a [Paragraph] is meant to be set.
type ParagraphKind uint8

// The kinds of Paragraph.
const (
	ProseText ParagraphKind = iota
	// MarginText is the blank first line of a Block.
	MarginText
	HeadingText
	// FixedText keeps its columns, as a program's output has to.
	FixedText
	CodeText
	CodeHeadingText
	RuleText
	TableHeadingText
	TableRowText
	// GroupHeadingText has only a Label.
	GroupHeadingText
)

// A Table is what its rows have in common.
type Table struct {
	// Source is the Markdown of its heading, whose last line aligns the columns.
	Source string
	// Sample is its first rows, which decide how wide the columns are.
	Sample []Paragraph
}

// tableSample keeps a long table as cheap to set as a short one, and its columns still as it grows.
const tableSample = 32

func (p *typesetting) heading(g *group, first *Block) SetRow {
	setting := Setting{Kind: GroupHeadingText, Folds: true, Closed: g.closed, HasBody: true}
	if g.level > 0 && first.groups[0] != nil {
		setting.Depth = 1
	}
	return p.Set(Paragraph{Label: g.heading, Setting: setting})[0]
}

// describe returns the Paragraph of a line's text between two offsets.
func (p *typesetting) describe(b *Block, l line, from, to int) Paragraph {
	paragraph := b.paragraph(l, from, to)
	s := &paragraph.Setting
	s.Role = b.firstRole
	if b.annotation.Role != b.firstRole {
		s.Ending = b.annotation.Role
	}
	for _, g := range b.groups {
		if g != nil {
			s.Depth++
		}
	}
	s.Continues = from > l.start
	s.OneRow = b.keepsToOneRow()
	s.More = s.OneRow && to < l.end
	isLast := to == l.end || s.OneRow
	s.Opens = !s.Continues && (l.number == b.firstLine() || s.Kind == CodeHeadingText || !b.isOfSort(b.shownLine(l.number-1), s.Kind))
	if next := b.shownAfter(l.number); isLast {
		s.Last = next > b.lastLine()
		s.Closes = s.Last || !b.isOfSort(b.line(next), s.Kind)
	}
	if b.headsFold(l.number) {
		s.Folds = !s.Continues
		s.Closed = b.notes.closed
		s.HasBody = l.number < b.lastLine()
		if isLast {
			paragraph.Label = b.labelOfFold()
		}
	}
	if s.Kind == TableHeadingText || s.Kind == TableRowText {
		paragraph.Table = p.tableAround(b, l.number)
	}
	return paragraph
}

func (b *Block) isOfSort(l line, kind ParagraphKind) bool {
	sort := func(kind ParagraphKind) ParagraphKind {
		switch kind {
		case FixedText, CodeText, MarginText:
			return kind
		case CodeHeadingText:
			return CodeText
		default:
			return ProseText
		}
	}
	return sort(b.kindOf(l)) == sort(kind)
}

// kindOf leaves headings and tables to the line's regions.
func (b *Block) kindOf(l line) ParagraphKind {
	heading, _, inCode := b.codeAround(l.number)
	switch {
	case inCode && heading == l.number:
		return CodeHeadingText
	case inCode:
		return CodeText
	case l.end == 0 && !b.ordinary:
		return MarginText
	case l.layout == filled:
		return RuleText
	case l.layout == byCell:
		return FixedText
	default:
		return ProseText
	}
}

// paragraph fills in what the line's own text and regions say.
func (b *Block) paragraph(l line, from, to int) Paragraph {
	p := Paragraph{Text: string(l.from(from)[:to-from]), Setting: Setting{Kind: b.kindOf(l), Line: l.number}}
	var code []Region
	for _, r := range b.regionsOf(l.number) {
		switch r.Kind {
		case CodeSpan:
			code = append(code, r)
		case Heading:
			p.Kind = HeadingText
			p.Level, _ = strconv.Atoi(r.Target)
		case TableHeading:
			p.Kind = TableHeadingText
		case TableRow:
			p.Kind = TableRowText
		case Action:
			if p.Action == "" {
				p.Action = r.Target
			}
		}
	}
	p.Runs = l.runs(from, to, code)
	if from == l.start {
		c := cursor{offset: from}
		for c.column < l.width && c.offset < to {
			_, c = l.step(c)
		}
		p.Hang = min(c.offset, to) - from
	}
	return p
}

// runs divides a line's text wherever its style changes, or a span of code starts or ends.
func (l line) runs(from, to int, code []Region) (runs []TextRun) {
	c := l.chunk
	for at := from; at < to; {
		run := TextRun{End: to, Style: c.styleAt(at)}
		if next := c.runIndex(at-c.start) + 1; next < len(c.runs) {
			run.End = min(run.End, c.start+int(c.runs[next].start))
		}
		for len(code) > 0 && l.start+code[0].To <= at {
			code = code[1:]
		}
		if len(code) > 0 {
			edge := l.start + code[0].From
			if run.Code = edge <= at; run.Code {
				edge = l.start + code[0].To
			}
			run.End = min(run.End, edge)
		}
		at = run.End
		run.End -= from
		runs = append(runs, run)
	}
	return runs
}

func (p *typesetting) tableAround(b *Block, number int) *Table {
	heading := b.tableHeadingAbove(number)
	key := pieceKey{b, heading.Line}
	if table := p.tables[key]; table != nil {
		return table
	}
	table := &Table{Source: heading.Target}
	wanted := tableSample
	// Rows that stream in change the columns, which must not move a selection or the current match.
	if before, seen := p.sampled[key]; seen && b.history.isMarked(span{b.at(b.line(heading.Line).start), b.at(b.line(min(heading.Line+before-1, b.lastLine())).end)}) {
		wanted = before
	}
	for row := range b.tableRows(heading.Line) {
		l := b.line(row.Line)
		table.Sample = append(table.Sample, b.paragraph(l, l.start, l.pieceStart(1)))
		if len(table.Sample) == wanted {
			break
		}
	}
	if p.sampled == nil || len(p.sampled) > maxSampled {
		p.sampled = map[pieceKey]int{}
	}
	p.sampled[key] = max(len(table.Sample), 1)
	p.tables[key] = table
	return table
}
