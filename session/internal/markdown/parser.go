package markdown

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// proseParser is GitHub's Markdown, but it takes a mark for markup only where the writer plainly meant that.
// It has no HTML and no link definitions, which are shown as typed. A definition could change text that has settled long ago.
var proseParser = parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(guardedParser{parser.NewSetextHeadingParser(), regexp.MustCompile(`^ *(?:===|---)`)}, 1),
		util.Prioritized(parser.NewThematicBreakParser(), 2),
		util.Prioritized(parser.NewListParser(), 3),
		util.Prioritized(itemParser{parser.NewListItemParser()}, 4),
		util.Prioritized(parser.NewCodeBlockParser(), 5),
		util.Prioritized(parser.NewATXHeadingParser(), 6),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
		// A quote needs its space. That leaves ">= 3" and Python's ">>> " as they are.
		util.Prioritized(guardedParser{parser.NewBlockquoteParser(), regexp.MustCompile(`^\s*>(?:\s|$)`)}, 8),
		util.Prioritized(parser.NewParagraphParser(), 9),
	),
	parser.WithParagraphTransformers(util.Prioritized(tableFinder{}, 1)),
	parser.WithInlineParsers(
		util.Prioritized(guardedInline{extension.NewTaskCheckBoxParser(), regexp.MustCompile(`^\[[ xX]\](?:\s|$)`)}, 1),
		util.Prioritized(literalParser{}, 2),
		util.Prioritized(backslashParser{}, 3),
		util.Prioritized(parser.NewCodeSpanParser(), 4),
		util.Prioritized(parser.NewLinkParser(), 5),
		// Only an address loses its angle brackets. That leaves vector<std::string> as it is.
		util.Prioritized(guardedInline{parser.NewAutoLinkParser(), regexp.MustCompile(`^<(?:[A-Za-z]+://|mailto:|[^\s<>:]+@)`)}, 6),
		util.Prioritized(emphasisParser{}, 7),
		util.Prioritized(extension.NewLinkifyParser(), 8),
	),
)

// A guardedParser takes only the lines that match.
type guardedParser struct {
	parser.BlockParser
	line *regexp.Regexp
}

func (g guardedParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); !g.line.Match(line) {
		return nil, parser.NoChildren
	}
	return g.BlockParser.Open(parent, reader, pc)
}

func (g guardedParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	if line, _ := reader.PeekLine(); !g.line.Match(line) {
		return parser.Close
	}
	return g.BlockParser.Continue(node, reader, pc)
}

// A guardedInline takes only the text that matches.
type guardedInline struct {
	parser.InlineParser
	start *regexp.Regexp
}

func (g guardedInline) Parse(parent ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	if line, _ := reader.PeekLine(); !g.start.Match(line) {
		return nil
	}
	return g.InlineParser.Parse(parent, reader, pc)
}

// An itemParser notes each list item's marker, of which goldmark keeps only the first.
type itemParser struct{ parser.BlockParser }

const markerAttribute = "marker"

func (p itemParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	node, state := p.BlockParser.Open(parent, reader, pc)
	if node != nil {
		node.SetAttributeString(markerAttribute, strings.Fields(string(line))[0])
	}
	return node, state
}

func markerOf(item ast.Node) string {
	marker, _ := item.AttributeString(markerAttribute)
	text, _ := marker.(string)
	return text
}
