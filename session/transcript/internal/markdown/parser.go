package markdown

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// proseParser is GitHub's Markdown less HTML and link definitions, which are
// shown as typed. A definition could change text that has settled long ago.
var proseParser = goldmark.New(goldmark.WithParser(parser.NewParser(
	parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
	parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
	parser.WithInlineParsers(util.Prioritized(literalParser{}, 0)),
)), goldmark.WithExtensions(extension.GFM)).Parser()

func without[T any](parsers []util.PrioritizedValue, unwanted T) []util.PrioritizedValue {
	return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool { return p.Value == any(unwanted) })
}

var dunder = regexp.MustCompile(`^__[a-z]+(?:_[a-z]+)*__`)

// literalParser keeps the marks that, in talk about code, are nearly always
// text: HEAD~1, src/**/*.go, __init__.py.
type literalParser struct{}

func (literalParser) Trigger() []byte { return []byte("~*_") }

func (literalParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, segment := block.PeekLine()
	size := len(line) - len(bytes.TrimLeft(line, string(line[:1])))
	inGlob := block.PrecendingCharacter() == '/' && size < len(line) && (line[size] == '/' || line[size] == '.' && size == 1)
	switch {
	case line[0] == '~' && size == 1, line[0] == '*' && inGlob:
	case dunder.Match(line):
		size = len(dunder.Find(line))
	default:
		return nil
	}
	block.Advance(size)
	return ast.NewTextSegment(segment.WithStop(segment.Start + size))
}
