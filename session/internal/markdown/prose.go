package markdown

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"turnview/ptyhost/protocol"
	"turnview/session/control"
	"turnview/session/internal/rich"
)

// maxDepth keeps absurd nesting from filling every line with its prefix.
const maxDepth = 16

var bullets = []string{"•", "◦", "▪"}

// context is what a segment starts inside of.
type context struct {
	items []item
	table []string
	// repeats counts the earlier items of the outermost list, if they all have the number that its next has.
	repeats int
}

type prose struct {
	options
	source []byte
	// inTable and repeats are what is left to use of the context.
	inTable bool
	repeats int
	out     rich.Piece
	// levels are the open quotes and list items.
	levels []level
	// skip counts the lines of context that are still to be dropped.
	skip int
}

// A level puts first before its first line, and rest before all others.
type level struct {
	first, rest protocol.Span
	isItem      bool
}

func renderProse(within context, lines []string, options options) rich.Piece {
	var opening []string
	for _, it := range within.items {
		opening = append(opening, it.marker+"x")
	}
	source := strings.Join(slices.Concat(opening, []string{""}, within.table, lines), "\n")
	p := &prose{source: []byte(source), options: options, skip: len(opening), inTable: within.table != nil, repeats: within.repeats}
	p.blocks(proseParser.Parse(text.NewReader(p.source)))
	return p.out
}

// prefix returns what goes before the next line, and before its wrapped rows.
func (p *prose) prefix() (first, rest []protocol.Span) {
	for i := range p.levels[:min(len(p.levels), maxDepth)] {
		l := &p.levels[i]
		first, rest, l.first = append(first, l.first), append(rest, l.rest), l.rest
	}
	return first, rest
}

// emit adds the lines of inline text, each with its prefix.
func (p *prose) emit(content rich.Piece, wrap protocol.Wrap) {
	if len(content.Lines) == 0 {
		content.Lines = []protocol.Line{{}}
	}
	for i, line := range content.Lines {
		first, rest := p.prefix()
		if p.skip > 0 {
			p.skip--
			continue
		}
		p.out.NewLine(protocol.Line{Wrap: wrap, Continuation: rest})
		for _, span := range slices.Concat(first, line.Spans) {
			p.out.Write(span.Text, span.Style)
		}
		for offset := byteLen(first); len(content.Regions) > 0 && content.Regions[0].Line == i; content.Regions = content.Regions[1:] {
			region := content.Regions[0]
			region.Line = p.out.Breaks()
			if region.To > 0 {
				region.From += offset
				region.To += offset
			}
			p.out.Regions = append(p.out.Regions, region)
		}
	}
}

func byteLen(spans []protocol.Span) (size int) {
	for _, span := range spans {
		size += len(span.Text)
	}
	return size
}

func (p *prose) blank() {
	if p.out.Breaks() == 0 {
		return
	}
	if slices.ContainsFunc(p.levels, func(l level) bool { return !l.isItem }) {
		p.emit(rich.Piece{}, "")
	} else {
		p.out.NewLine(protocol.Line{})
	}
}

func (p *prose) blocks(parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		// A list keeps to the spacing that its author gave it, and to the line that introduces it.
		tight := node.Kind() == ast.KindList || parent.Kind() == ast.KindListItem
		if node.PreviousSibling() != nil && (!tight || node.HasBlankPreviousLines()) {
			p.blank()
		}
		p.block(node)
		p.repeats = 0
	}
}

func (p *prose) block(node ast.Node) {
	switch node := node.(type) {
	case *ast.Heading:
		style := protocol.Style{Bold: true, Underline: node.Level == 1}
		if node.Level <= 2 {
			style.Foreground = rich.Magenta
		}
		heading := p.inline(node, style)
		heading.Regions = slices.Insert(heading.Regions, 0, control.Region{Kind: control.Heading, Target: strconv.Itoa(node.Level)})
		p.emit(heading, "")
	case *ast.ThematicBreak:
		if len(p.levels) > 0 {
			p.emit(rich.Piece{Lines: []protocol.Line{{Spans: []protocol.Span{{Text: "────────", Style: rich.Quiet}}}}}, "")
		} else {
			p.out.NewLine(protocol.Line{Spans: []protocol.Span{{Text: "─", Style: rich.Quiet}}, Fill: true})
		}
	case *ast.Blockquote:
		bar := protocol.Span{Text: "│ ", Style: rich.Quiet}
		p.within(level{first: bar, rest: bar}, node)
	case *ast.List:
		p.list(node)
	case *ast.FencedCodeBlock:
		var info string
		if node.Info != nil {
			info = string(node.Info.Value(p.source))
		}
		p.code(node, info)
	case *ast.CodeBlock:
		p.code(node, "")
	case *gfm.Table:
		p.table(node)
	default:
		p.emit(p.inline(node, protocol.Style{}), "")
	}
}

func (p *prose) within(l level, node ast.Node) {
	p.levels = append(p.levels, l)
	if first := node.FirstChild(); first == nil || l.isItem && (first.IsRaw() || first.Kind() == gfm.KindTable) {
		p.emit(rich.Piece{}, "") // code and tables take no prefix, so the marker needs a line of its own
	}
	p.blocks(node)
	p.levels = p.levels[:len(p.levels)-1]
}

func (p *prose) list(list *ast.List) {
	markers := p.markersOf(list)
	for i, node := 0, list.FirstChild(); node != nil; i, node = i+1, node.NextSibling() {
		if i > 0 && node.HasBlankPreviousLines() {
			p.blank()
		}
		p.within(level{
			first: protocol.Span{Text: markers[i] + " ", Style: protocol.Style{Foreground: rich.Blue}},
			rest:  protocol.Span{Text: strings.Repeat(" ", utf8.RuneCountInString(markers[i])+1)}, isItem: true,
		}, node)
	}
}

// markersOf returns what to show before each of a list's items. They keep their own numbers, unless those are all the same.
func (p *prose) markersOf(list *ast.List) (markers []string) {
	for node := list.FirstChild(); node != nil; node = node.NextSibling() {
		markers = append(markers, markerOf(node))
	}
	first := list.Start + p.repeats
	p.repeats = 0
	allSame := !slices.ContainsFunc(markers, func(marker string) bool { return marker != markers[0] })
	depth := 0
	for _, l := range p.levels {
		if l.isItem {
			depth++
		}
	}
	for i := range markers {
		switch {
		case list.IsOrdered() && allSame && first+i != list.Start:
			markers[i] = strconv.Itoa(first+i) + string(list.Marker)
		case !list.IsOrdered() && !hasSigns(list):
			markers[i] = bullets[depth%len(bullets)]
		}
	}
	return markers
}

// hasSigns reports whether a list's markers may mean plus and minus, as in a diff or a sum.
func hasSigns(list *ast.List) bool {
	isPlus := func(node ast.Node) bool {
		other, isList := node.(*ast.List)
		return isList && other.Marker == '+'
	}
	return isPlus(list) || isPlus(list.PreviousSibling()) || isPlus(list.NextSibling())
}

// code is never indented, so that what is selected is what was written.
func (p *prose) code(node ast.Node, info string) {
	var lines []string
	for _, segment := range node.Lines().Sliced(0, node.Lines().Len()) {
		lines = append(lines, strings.TrimSuffix(string(segment.Value(p.source)), "\n"))
	}
	startCode(&p.out, info)
	if len(lines) > 0 {
		p.out.Append(highlight(p.lexerFor(info), lines))
	}
	p.out.Regions = append(p.out.Regions, control.Region{Kind: control.CodeEnd, Line: p.out.Breaks() + 1})
}
