package protocol

import (
	"math"
	"strings"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

func (s *schema) typedContent(value any) Content {
	fields := s.object(value, "content", "type", "data")
	data := fields["data"]
	switch kind := ContentType(s.id(fields, "type")); kind {
	case TextPlain:
		return Plain(s.text(data, "data"))
	case TextStyled:
		return Styled(s.spans(data, "data")...)
	case TextLines:
		return Lines(s.lines(s.array(data, "data"))...)
	default:
		if data == nil {
			s.malformed("content needs data")
		}
		s.content = refuse(UnsupportedContentType, "unknown content type %.40q", kind)
		return Content{}
	}
}

// piece reads a fragment or replacement, whose type shows only in its shape.
// An empty array fits both array types, and is returned with no type.
func (s *schema) piece(value any, what string) Content {
	if text, ok := value.(string); ok {
		return Plain(text)
	}
	items := s.array(value, what)
	if len(items) == 0 {
		return Content{}
	}
	first, _ := items[0].(object)
	if _, ok := first["spans"]; ok {
		return Lines(s.lines(items)...)
	}
	return Styled(s.spans(value, what)...)
}

func (s *schema) spans(value any, what string) []Span {
	items := s.array(value, what)
	spans := make([]Span, len(items))
	for i, item := range items {
		fields := s.object(item, "a span", "text", "style")
		spans[i].Text = s.text(fields["text"], "a span's text")
		if spans[i].Text == "" {
			s.invalid("a span's text must not be empty")
		}
		if style, ok := fields["style"]; ok {
			spans[i].Style = s.style(style)
		}
	}
	return spans
}

func (s *schema) style(value any) Style {
	fields, ok := value.(object)
	if !ok {
		s.malformed("a style must be an object")
	}
	var style Style
	for name, setting := range fields {
		switch name {
		case "foreground":
			style.Foreground, ok = decodeColor(setting)
		case "background":
			style.Background, ok = decodeColor(setting)
		case "bold":
			style.Bold, ok = setting.(bool)
		case "faint":
			style.Faint, ok = setting.(bool)
		case "italic":
			style.Italic, ok = setting.(bool)
		case "underline":
			style.Underline, ok = setting.(bool)
		case "strikethrough":
			style.Strikethrough, ok = setting.(bool)
		case "inverse":
			style.Inverse, ok = setting.(bool)
		default:
			ok = false
		}
		if !ok {
			s.invalid("bad style setting %.40q", name)
		}
	}
	return style
}

func decodeColor(value any) (Color, bool) {
	fields, _ := value.(object)
	if len(fields) != 1 {
		return 0, value == "default"
	}
	if index, ok := integer(fields["palette"], math.MaxUint8); ok {
		return Palette(uint8(index)), true
	}
	parts, _ := fields["rgb"].([]any)
	if len(parts) != 3 {
		return 0, false
	}
	r, redOK := integer(parts[0], math.MaxUint8)
	g, greenOK := integer(parts[1], math.MaxUint8)
	b, blueOK := integer(parts[2], math.MaxUint8)
	return RGB(uint8(r), uint8(g), uint8(b)), redOK && greenOK && blueOK
}

func (s *schema) lines(items []any) []Line {
	lines := make([]Line, len(items))
	for i, item := range items {
		lines[i] = s.line(s.object(item, "a line", "spans", "wrap", "continuation", "fill"))
	}
	return lines
}

func (s *schema) line(fields object) Line {
	line := Line{Spans: s.lineSpans(fields["spans"], "spans")}
	if value, ok := fields["wrap"]; ok {
		line.Wrap = Wrap(s.text(value, "wrap"))
		if line.Wrap != WrapWord && line.Wrap != WrapChar {
			s.invalid("unknown wrap %.40q", line.Wrap)
		}
	}
	if value, ok := fields["continuation"]; ok {
		line.Continuation = s.lineSpans(value, "continuation")
	}
	if value, ok := fields["fill"]; ok {
		if line.hasAttributes() {
			s.invalid("fill excludes wrap and continuation")
		}
		if line.Fill, ok = value.(bool); !ok {
			s.malformed("fill must be a boolean")
		}
		if !line.Fill || len(line.Spans) != 1 || !isOneGrapheme(line.Spans[0].Text) {
			s.invalid("fill must be true, on one span of one grapheme")
		}
	}
	return line
}

func (s *schema) lineSpans(value any, what string) []Span {
	spans := s.spans(value, what)
	for _, span := range spans {
		if strings.ContainsAny(span.Text, "\r\n") {
			s.invalid("a line's spans must not hold CR or LF")
		}
	}
	return spans
}

func isOneGrapheme(text string) bool {
	return graphemes.FromString(text).First() == text
}
