package protocol

import (
	"strings"
	"unicode/utf8"
)

// A ContentType says how a Block's content is shaped.
type ContentType string

// Every terminal that supports the protocol takes TextPlain.
const (
	TextPlain  ContentType = "text/plain"
	TextStyled ContentType = "text/styled"
	TextLines  ContentType = "text/lines"
)

// Content is what a Block holds, or a piece to add to one. Only the field that
// goes with Type is used.
type Content struct {
	Type  ContentType
	Text  string
	Spans []Span
	Lines []Line
}

// Plain returns text/plain content.
func Plain(text string) Content { return Content{Type: TextPlain, Text: text} }

// Styled returns text/styled content.
func Styled(spans ...Span) Content { return Content{Type: TextStyled, Spans: spans} }

// Lines returns text/lines content.
func Lines(lines ...Line) Content { return Content{Type: TextLines, Lines: lines} }

// A Span is non-empty text in one style.
type Span struct {
	Text  string
	Style Style
}

// A Line is one logical line of text/lines content. Its spans hold no CR or LF.
type Line struct {
	Spans []Span
	// Wrap is how the line breaks into rows; empty means WrapWord.
	Wrap Wrap
	// Continuation is drawn before each wrapped row, and is never copied.
	Continuation []Span
	// Fill repeats the line's only grapheme across the width.
	Fill bool
}

// Wrap is a way of breaking a [Line] into rows.
type Wrap string

// The ways to wrap.
const (
	WrapWord Wrap = "word"
	WrapChar Wrap = "char"
)

// Style is the look of a [Span]. The zero value is the terminal's default.
type Style struct {
	Foreground, Background                                 Color
	Bold, Faint, Italic, Underline, Strikethrough, Inverse bool
}

// A Color is the default (the zero value), a palette entry or an RGB value.
type Color uint32

const (
	paletteColor Color = 1 << 24
	rgbColor     Color = 1 << 25
)

// Palette returns an entry of the 256-colour palette. 0 to 15 follow the theme.
func Palette(index uint8) Color { return paletteColor | Color(index) }

// RGB returns a 24-bit colour.
func RGB(r, g, b uint8) Color { return rgbColor | Color(r)<<16 | Color(g)<<8 | Color(b) }

// Palette returns c's palette index, if it has one.
func (c Color) Palette() (index uint8, ok bool) { return uint8(c), c&paletteColor != 0 }

// RGB returns c's components, if it is a 24-bit colour.
func (c Color) RGB() (r, g, b uint8, ok bool) {
	return uint8(c >> 16), uint8(c >> 8), uint8(c), c&rgbColor != 0
}

// Len returns the length of the logical text in scalars.
func (c Content) Len() int {
	switch c.Type {
	case TextStyled:
		return spansLen(c.Spans)
	case TextLines:
		total := max(len(c.Lines)-1, 0)
		for _, line := range c.Lines {
			total += spansLen(line.Spans)
		}
		return total
	default:
		return utf8.RuneCountInString(c.Text)
	}
}

// As converts c to a poorer type, for a terminal that lacks c's own. The logical
// text stays the same. Content that is no richer than to is returned as it is.
func (c Content) As(to ContentType) Content {
	if c.Type == TextLines && to != TextLines {
		var spans []Span
		for i, line := range c.Lines {
			if i > 0 {
				spans = append(spans, Span{Text: "\n"})
			}
			spans = append(spans, line.Spans...)
		}
		c = Styled(spans...)
	}
	if c.Type == TextStyled && to == TextPlain {
		var text strings.Builder
		for _, span := range c.Spans {
			text.WriteString(span.Text)
		}
		c = Plain(text.String())
	}
	return c
}

func spansLen(spans []Span) int {
	total := 0
	for _, span := range spans {
		total += utf8.RuneCountInString(span.Text)
	}
	return total
}

func (l Line) hasAttributes() bool {
	return l.Wrap != "" || l.Continuation != nil || l.Fill
}
