package markdown

import (
	"cmp"
	"path"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"turnview/ptyhost/protocol"
	"turnview/session/control"
	"turnview/session/internal/rich"
)

var codeLine = protocol.Line{Wrap: protocol.WrapChar}

type fence struct {
	run  string // the backticks or tildes
	info string // the language, and whatever else follows the run
	// margin is what is taken off each line: the indent, until a line shows that the code has none.
	indent, margin int
	lexer          chroma.Lexer // nil for no colour
}

// parseFence returns nil unless text, which has no indentation, opens a fence.
func parseFence(text string) *fence {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return nil
	}
	info := strings.TrimLeft(text, text[:1])
	if text[0] == '`' && strings.Contains(info, "`") {
		return nil
	}
	return &fence{run: text[:len(text)-len(info)], info: strings.TrimSpace(info)}
}

func (f *fence) closedBy(indent int, text string) bool {
	return indent < f.indent+4 && strings.HasPrefix(text, f.run) && strings.TrimSpace(strings.TrimLeft(text, f.run[:1])) == ""
}

// unindent takes off the fence's own indentation, but never part of a tab.
func (f *fence) unindent(line string) string {
	for width := 0; line != ""; line = line[1:] {
		switch line[0] {
		case ' ':
			width++
		case '\t':
			width = width/4*4 + 4
		default:
			f.margin = width
			return line
		}
		if width > f.margin {
			break
		}
	}
	return line
}

// lexerNames spares chroma's lookup, which tries every file pattern on a name that it does not know.
var lexerNames = sync.OnceValue(func() map[string]string {
	names := map[string]string{}
	for _, lexer := range lexers.GlobalLexerRegistry.Lexers {
		for _, pattern := range lexer.Config().Filenames {
			extension := strings.TrimPrefix(pattern, "*.")
			names[extension] = cmp.Or(names[extension], lexer.Config().Name)
		}
	}
	for _, name := range lexers.Names(true) {
		names[strings.ToLower(name)] = name
	}
	return names
})

func (o options) lexerFor(info string) chroma.Lexer {
	if o.colourless {
		return nil
	}
	language, _, _ := strings.Cut(info, " ")
	if name := lexerNames()[strings.ToLower(language)]; name != "" {
		return lexers.Get(name)
	}
	return nil
}

// startCode writes the heading that names the language and carries the copy button.
func startCode(out *rich.Piece, info string) {
	out.NewLine(protocol.Line{})
	out.Write(cmp.Or(info, "code"), rich.Quiet)
	out.Regions = append(out.Regions, control.Region{Kind: control.CodeStart, Line: out.Breaks()})
}

func highlight(lexer chroma.Lexer, lines []string) (out rich.Piece) {
	code := strings.Join(lines, "\n")
	out.NewLine(codeLine)
	// A lexer gives only colours. The text always comes from the code itself.
	write := func(size int, style protocol.Style) {
		for i, part := range strings.Split(code[:size], "\n") {
			if i > 0 {
				out.NewLine(codeLine)
			}
			out.Write(part, style)
		}
		code = code[size:]
	}
	for _, token := range tokenise(lexer, code+"\n") {
		size := min(len(token.Value), len(code))
		if token.Value[:size] != code[:size] {
			break
		}
		write(size, styleOf(token.Type))
	}
	write(len(code), protocol.Style{})
	return out
}

func tokenise(lexer chroma.Lexer, code string) (tokens []chroma.Token) {
	if lexer == nil {
		return nil
	}
	// Chroma reports a faulty lexer by panicking, which must cost no more than the colours.
	defer func() { _ = recover() }()
	tokens, _ = chroma.Tokenise(lexer, &chroma.TokeniseOptions{State: "root"}, code)
	return tokens
}

var tokenStyles = map[chroma.TokenType]protocol.Style{
	chroma.Keyword:           {Foreground: rich.Magenta},
	chroma.KeywordType:       {Foreground: rich.Cyan},
	chroma.KeywordConstant:   {Foreground: rich.Yellow},
	chroma.OperatorWord:      {Foreground: rich.Magenta},
	chroma.NameFunction:      {Foreground: rich.Blue},
	chroma.NameBuiltin:       {Foreground: rich.Cyan},
	chroma.NameClass:         {Foreground: rich.Cyan},
	chroma.NameTag:           {Foreground: rich.Blue},
	chroma.NameAttribute:     {Foreground: rich.Cyan},
	chroma.NameDecorator:     {Foreground: rich.Yellow},
	chroma.LiteralString:     {Foreground: rich.Green},
	chroma.LiteralNumber:     {Foreground: rich.Yellow},
	chroma.Comment:           {Faint: true, Italic: true},
	chroma.CommentPreproc:    {Foreground: rich.Magenta},
	chroma.GenericInserted:   {Foreground: rich.Green},
	chroma.GenericDeleted:    {Foreground: rich.Red},
	chroma.GenericHeading:    {Bold: true},
	chroma.GenericSubheading: {Foreground: rich.Cyan},
	chroma.GenericPrompt:     {Faint: true},
}

func styleOf(kind chroma.TokenType) protocol.Style {
	return cmp.Or(tokenStyles[kind], tokenStyles[kind.SubCategory()], tokenStyles[kind.Category()])
}

// HighlightFile returns the spans of each of a file's lines, or nil if its name tells no language.
func HighlightFile(name string, lines []string) (spans [][]protocol.Span) {
	base := path.Base(name)
	language := cmp.Or(lexerNames()[base], lexerNames()[strings.TrimPrefix(path.Ext(base), ".")])
	if language == "" {
		return nil
	}
	for _, line := range highlight(lexers.Get(language), lines).Lines[1:] {
		spans = append(spans, line.Spans)
	}
	return spans
}
