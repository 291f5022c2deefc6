package markdown

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// This file decides which marks inside a line are markup. In doubt a mark stays, since a stray star costs less than a wrong sum.

// asTyped takes the next size bytes as text.
func asTyped(block text.Reader, size int) ast.Node {
	_, segment := block.PeekLine()
	block.Advance(size)
	return ast.NewTextSegment(segment.WithStop(segment.Start + size))
}

// runeAt returns a space past the end.
func runeAt(line []byte, at int) rune {
	if at >= len(line) {
		return ' '
	}
	r, _ := utf8.DecodeRune(line[at:])
	return r
}

func isAlphanumeric(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.M) }

// isUnspaced reports whether a letter is of a script in which emphasis has no space around it.
func isUnspaced(r rune) bool {
	return r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

var literals = regexp.MustCompile(`^(?:` + strings.Join([]string{
	`__[a-z]+(?:_[a-z]+)*__`,     // __init__
	`\*\*/[^\s*]*/\*\*`,          // **/vendor/**
	`\$ [^$\x60]+ \$`,            // maths with spaces inside its dollars
	`\$\$[^$\x60]+\$\$`,          // maths on display
	`\\\(.*?\\\)`, `\\\[.*?\\\]`, // maths in LaTeX's brackets
}, "|") + `)`)

// inlineMaths leaves out prices and variables, by what is inside its dollars and after them.
var inlineMaths = regexp.MustCompile(`^(\$[^\s$\x60](?:[^$\x60]*[^\s$\x60])?\$)(?:[^0-9A-Za-z{(]|$)`)

// markedName is a name in code that starts with a mark, and quotedGlob a pattern for files inside quotes.
var (
	markedName = regexp.MustCompile(`^(\*\*?(?:args|kwargs|argv|envp)|_id)(?:[^\w*]|$)`)
	quotedGlob = regexp.MustCompile(`^(\*[^\s*'"]+\*)['"]`)
)

// A literalParser keeps maths, names and indexes as they are typed.
type literalParser struct{}

func (literalParser) Trigger() []byte { return []byte(`_*$\[`) }

func (literalParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	before := block.PrecendingCharacter()
	if found := literals.Find(line); found != nil {
		return asTyped(block, len(found))
	}
	patterns := []*regexp.Regexp{inlineMaths, markedName}
	if before == '\'' || before == '"' {
		patterns = append(patterns, quotedGlob)
	}
	for _, pattern := range patterns {
		if found := pattern.FindSubmatch(line); found != nil {
			return asTyped(block, len(found[1]))
		}
	}
	// In handlers[name](event) there is no link.
	if line[0] == '[' && (isAlphanumeric(before) && !isUnspaced(before) || strings.ContainsRune(`])\`, before)) {
		return asTyped(block, 1)
	}
	return nil
}

// A backslashParser drops only a backslash that keeps a mark at a word's start from being markup, and the one that matches it.
// Any other is more likely to be part of a path, a pattern or a formula.
type backslashParser struct{}

// escapedKey holds the last mark that was escaped at a word's start.
var escapedKey = parser.NewContextKey()

func (backslashParser) Trigger() []byte { return []byte(`\`) }

func (backslashParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	mark, after := runeAt(line, 1), runeAt(line, 2)
	opens := unicode.IsSpace(block.PrecendingCharacter()) && strings.ContainsRune("*`#~", mark) && after != '.' && after != '\\'
	closes := pc.Get(escapedKey) == mark && !isAlphanumeric(after) && after != '\\'
	switch {
	case opens:
		pc.Set(escapedKey, mark)
	case closes:
		pc.Set(escapedKey, nil)
	case mark == '\\' || mark == '`':
		return asTyped(block, 2)
	default:
		return asTyped(block, 1)
	}
	block.Advance(1)
	return asTyped(block, 1)
}

// An emphasisParser reads stars, underscores and pairs of tildes.
type emphasisParser struct{}

func (emphasisParser) Trigger() []byte { return []byte("*_~") }

func (emphasisParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, segment := block.PeekLine()
	mark := line[0]
	size := len(line) - len(bytes.TrimLeft(line, string(mark)))
	before, after := block.PrecendingCharacter(), runeAt(line, size)
	var opens, closes bool
	switch {
	case size > 3 || mark == '~' && size != 2:
	case size == 1 || mark == '_':
		opens, closes = singleOpens(before, after), singleCloses(before, after)
	default:
		opens, closes = doubleOpens(before, after), doubleCloses(before, after)
	}
	if !opens && !closes {
		return asTyped(block, size)
	}
	delimiter := parser.NewDelimiter(opens, closes, size, mark, emphasis{mark, block.Source()})
	delimiter.Segment = segment.WithStop(segment.Start + size)
	block.Advance(size)
	pc.PushDelimiter(delimiter)
	return delimiter
}

// endsOperand reports whether a mark after this character is more likely an operator, or part of a path.
func endsOperand(r rune) bool { return isAlphanumeric(r) || strings.ContainsRune(`)]}/\`, r) }

func singleOpens(before, after rune) bool {
	return !endsOperand(before) && before != '.' && !unicode.IsSpace(after) && !strings.ContainsRune(`./\,;:)]}>=+-^?`, after)
}

func singleCloses(before, after rune) bool {
	return !unicode.IsSpace(before) && !strings.ContainsRune(`/\([{<=`, before) && !isAlphanumeric(after) && !strings.ContainsRune(`([{\=`, after)
}

func doubleOpens(before, after rune) bool {
	mayStart := !endsOperand(before) || isUnspaced(before) || before == '/' && unicode.IsLetter(after)
	return mayStart && !unicode.IsSpace(after) && !strings.ContainsRune(`,;)]}`, after)
}

func doubleCloses(before, after rune) bool {
	switch {
	case unicode.IsSpace(before) || before == '/' && after == '/':
		return false
	case isUnspaced(after) || isUnspaced(before) || unicode.IsPunct(before) && !endsOperand(before):
		return true
	default:
		return !isAlphanumeric(after) && after != '('
	}
}

// An emphasis is the [parser.DelimiterProcessor] of one mark.
type emphasis struct {
	mark   byte
	source []byte
}

func (e emphasis) IsDelimiter(b byte) bool { return b == e.mark }

// pointerLike is the start of what follows the star in *p or *args.
var pointerLike = regexp.MustCompile(`^[a-z_]`)

// CanOpenCloser is strict with single marks, since two that have nothing to do with each other are common in talk about code.
func (e emphasis) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	if opener.Char != closer.Char || opener.OriginalLength+closer.OriginalLength == 3 {
		return false
	}
	if e.isPower(opener) && e.isPower(closer) {
		return false
	}
	if opener.OriginalLength > 1 || closer.OriginalLength > 1 {
		return true
	}
	inside := e.source[opener.Segment.Stop:closer.Segment.Start]
	isPattern := pointerLike.Match(inside) && bytes.HasSuffix(inside, []byte("."))
	return !isPattern && !bytes.ContainsRune(inside, '\n')
}

// isPower reports whether a mark stands between an operand and a number, as in 长**2 or 2**-1.
func (e emphasis) isPower(mark *parser.Delimiter) bool {
	before, _ := utf8.DecodeLastRune(e.source[:mark.Segment.Start])
	return isAlphanumeric(before) && unicode.IsDigit(runeAt(bytes.TrimPrefix(e.source[mark.Segment.Stop:], []byte("-")), 0))
}

func (e emphasis) OnMatch(size int) ast.Node {
	if e.mark == '~' {
		return gfm.NewStrikethrough()
	}
	return ast.NewEmphasis(size)
}
