package protocol

import (
	"slices"
	"unicode/utf8"
)

// The JSON of content. Each has its fields in alphabetical order, as the maps around it have.
type (
	wireLine struct {
		Continuation []wireSpan `json:"continuation,omitzero"`
		Fill         bool       `json:"fill,omitzero"`
		Spans        []wireSpan `json:"spans"`
		Wrap         Wrap       `json:"wrap,omitzero"`
	}
	wireSpan struct {
		Style *wireStyle `json:"style,omitzero"`
		Text  string     `json:"text"`
	}
	wireStyle struct {
		Background    *wireColor `json:"background,omitzero"`
		Bold          bool       `json:"bold,omitzero"`
		Faint         bool       `json:"faint,omitzero"`
		Foreground    *wireColor `json:"foreground,omitzero"`
		Inverse       bool       `json:"inverse,omitzero"`
		Italic        bool       `json:"italic,omitzero"`
		Strikethrough bool       `json:"strikethrough,omitzero"`
		Underline     bool       `json:"underline,omitzero"`
	}
	wireColor struct {
		Palette *uint8 `json:"palette,omitzero"`
		RGB     []int  `json:"rgb,omitzero"`
	}
)

// data returns c as the JSON value of a content's data, or of a fragment.
func (c Content) data() any {
	switch c.Type {
	case TextStyled:
		return encodeSpans(c.Spans)
	case TextLines:
		lines := make([]wireLine, len(c.Lines))
		for i, line := range c.Lines {
			lines[i] = wireLine{Spans: encodeSpans(line.Spans), Wrap: line.Wrap, Fill: line.Fill}
			if line.Continuation != nil {
				lines[i].Continuation = encodeSpans(line.Continuation)
			}
		}
		return lines
	default:
		return c.Text
	}
}

func (c Content) typed() object {
	return object{"type": c.Type, "data": c.data()}
}

func encodeSpans(spans []Span) []wireSpan {
	items := make([]wireSpan, len(spans))
	for i, span := range spans {
		items[i] = wireSpan{Text: span.Text, Style: encodeStyle(span.Style)}
	}
	return items
}

func encodeStyle(s Style) *wireStyle {
	if s == (Style{}) {
		return nil
	}
	return &wireStyle{
		Foreground: encodeColor(s.Foreground), Background: encodeColor(s.Background),
		Bold: s.Bold, Faint: s.Faint, Italic: s.Italic, Underline: s.Underline, Strikethrough: s.Strikethrough, Inverse: s.Inverse,
	}
}

func encodeColor(color Color) *wireColor {
	if index, ok := color.Palette(); ok {
		return &wireColor{Palette: new(index)}
	}
	if r, g, b, ok := color.RGB(); ok {
		return &wireColor{RGB: []int{int(r), int(g), int(b)}}
	}
	return nil
}

// leastSize is a lower bound on the encoded size, far cheaper than encoding.
func (c Content) leastSize() int {
	size := len(c.Text) + leastSpansSize(c.Spans)
	for _, line := range c.Lines {
		size += len(`{"spans":[]}`) + leastSpansSize(line.Spans)
	}
	return size
}

func leastSpansSize(spans []Span) (size int) {
	for _, span := range spans {
		if size += len(`{"text":""}`) + len(span.Text); span.Style != (Style{}) {
			size += len(`,"style":{"bold":true}`)
		}
	}
	return size
}

// halve splits c so that the first part, extended by the second, equals c.
func (c Content) halve() (head, tail Content, ok bool) {
	switch {
	case c.Type == TextStyled:
		first, second, ok := halveSpans(c.Spans)
		return Styled(first...), Styled(second...), ok
	case c.Type != TextLines:
		first, second, ok := halveText(c.Text)
		return Plain(first), Plain(second), ok
	case len(c.Lines) > 2:
		// A fragment's first line joins the Block's last, so the tail starts with an empty one.
		middle := (len(c.Lines) + 1) / 2
		return Lines(c.Lines[:middle]...), Lines(slices.Concat([]Line{{}}, c.Lines[middle:])...), true
	case len(c.Lines) == 2 && (len(c.Lines[0].Spans) > 0 || c.Lines[0].hasAttributes()):
		return Lines(c.Lines[0]), Lines(Line{}, c.Lines[1]), true
	case len(c.Lines) > 0:
		lines := slices.Clone(c.Lines)
		last := &lines[len(lines)-1]
		var rest Line
		last.Spans, rest.Spans, ok = halveSpans(last.Spans)
		return Lines(lines...), Lines(rest), ok && !last.Fill
	default:
		return c, c, false
	}
}

func halveSpans(spans []Span) (head, tail []Span, ok bool) {
	if len(spans) != 1 {
		return spans[:len(spans)/2], spans[len(spans)/2:], len(spans) > 1
	}
	first, second, ok := halveText(spans[0].Text)
	return []Span{{first, spans[0].Style}}, []Span{{second, spans[0].Style}}, ok
}

func halveText(text string) (head, tail string, ok bool) {
	middle := len(text) / 2
	for back := 1; back < utf8.UTFMax && middle > 0 && !utf8.RuneStart(text[middle]); back++ {
		middle--
	}
	return text[:middle], text[middle:], middle > 0
}
