package protocol

import (
	"slices"
	"unicode/utf8"
)

// data returns c as the JSON value of a content's data, or of a fragment.
func (c Content) data() any {
	switch c.Type {
	case TextStyled:
		return encodeSpans(c.Spans)
	case TextLines:
		lines := make([]any, len(c.Lines))
		for i, line := range c.Lines {
			lines[i] = encodeLine(line)
		}
		return lines
	default:
		return c.Text
	}
}

func (c Content) typed() object {
	return object{"type": c.Type, "data": c.data()}
}

func encodeLine(line Line) object {
	fields := object{"spans": encodeSpans(line.Spans)}
	if line.Wrap != "" {
		fields["wrap"] = line.Wrap
	}
	if line.Continuation != nil {
		fields["continuation"] = encodeSpans(line.Continuation)
	}
	if line.Fill {
		fields["fill"] = true
	}
	return fields
}

func encodeSpans(spans []Span) []any {
	items := make([]any, len(spans))
	for i, span := range spans {
		fields := object{"text": span.Text}
		if span.Style != (Style{}) {
			fields["style"] = encodeStyle(span.Style)
		}
		items[i] = fields
	}
	return items
}

func encodeStyle(style Style) object {
	fields := object{}
	for name, set := range style.flags() {
		if *set {
			fields[name] = true
		}
	}
	for name, color := range map[string]Color{"foreground": style.Foreground, "background": style.Background} {
		if index, ok := color.Palette(); ok {
			fields[name] = object{"palette": index}
		} else if r, g, b, ok := color.RGB(); ok {
			fields[name] = object{"rgb": []int{int(r), int(g), int(b)}}
		}
	}
	return fields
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
