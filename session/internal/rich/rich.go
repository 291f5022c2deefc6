// Package rich holds what the renderers of a transcript have in common.
package rich

import (
	"strings"

	"turnview/ptyhost/protocol"
	"turnview/session/control"
)

// The palette entries that follow a terminal's theme.
var (
	Red     = protocol.Palette(1)
	Green   = protocol.Palette(2)
	Yellow  = protocol.Palette(3)
	Blue    = protocol.Palette(4)
	Magenta = protocol.Palette(5)
	Cyan    = protocol.Palette(6)
)

// Quiet is the style of what frames the content.
var Quiet = protocol.Style{Faint: true}

// A Piece continues a Block. As in the protocol's extend, its first line joins
// the Block's last; Regions count lines from that one. The zero value adds nothing.
type Piece struct {
	Lines   []protocol.Line
	Regions []control.Region
}

// Breaks returns how many lines the Piece adds.
func (p Piece) Breaks() int { return max(len(p.Lines)-1, 0) }

// LastLineBytes returns the length of the last line.
func (p Piece) LastLineBytes() (size int) {
	if len(p.Lines) == 0 {
		return 0
	}
	for _, span := range p.Lines[len(p.Lines)-1].Spans {
		size += len(span.Text)
	}
	return size
}

// WriteRegion is Write for text that a Region covers. It fills in the Region's place.
func (p *Piece) WriteRegion(text string, style protocol.Style, region control.Region) {
	region.Line = p.Breaks()
	region.From = p.LastLineBytes()
	region.To = region.From + len(text)
	p.Regions = append(p.Regions, region)
	p.Write(text, style)
}

// NewLine adds a line.
func (p *Piece) NewLine(line protocol.Line) {
	if len(p.Lines) == 0 {
		p.Lines = append(p.Lines, protocol.Line{})
	}
	p.Lines = append(p.Lines, line)
}

// Write adds text, which holds no line break, to the last line.
func (p *Piece) Write(text string, style protocol.Style) {
	if text == "" {
		return
	}
	if len(p.Lines) == 0 {
		p.Lines = append(p.Lines, protocol.Line{})
	}
	line := &p.Lines[len(p.Lines)-1]
	if n := len(line.Spans); n > 0 && line.Spans[n-1].Style == style {
		line.Spans[n-1].Text += text
	} else {
		line.Spans = append(line.Spans, protocol.Span{Text: text, Style: style})
	}
}

// WriteLines adds text whose lines each start a new one.
func (p *Piece) WriteLines(text string, style protocol.Style) {
	for line := range strings.SplitSeq(WithLF(text), "\n") {
		p.NewLine(protocol.Line{})
		p.Write(line, style)
	}
}

// Append adds another Piece, sharing nothing with it that either may change.
func (p *Piece) Append(more Piece) {
	for _, region := range more.Regions {
		region.Line += p.Breaks()
		p.Regions = append(p.Regions, region)
	}
	for i, line := range more.Lines {
		if i > 0 {
			p.NewLine(protocol.Line{Wrap: line.Wrap, Continuation: line.Continuation, Fill: line.Fill})
		}
		for _, span := range line.Spans {
			p.Write(span.Text, span.Style)
		}
	}
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// WithLF makes every line break an LF.
func WithLF(text string) string { return lineBreaks.Replace(text) }

// Breaker is WithLF for a stream, in which a CRLF may come in two pieces.
type Breaker struct{ afterCR bool }

// Next converts the stream's next piece.
func (b *Breaker) Next(text string) string {
	if text == "" {
		return ""
	}
	if b.afterCR {
		text = strings.TrimPrefix(text, "\n")
	}
	b.afterCR = strings.HasSuffix(text, "\r")
	return WithLF(text)
}
