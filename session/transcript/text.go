package transcript

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"turnview/ptyhost/protocol"
)

// MaxToolOutput is how much of one tool call's output is shown.
const MaxToolOutput = 8 << 20

// The colours are palette entries, so that they follow the terminal's theme.
var (
	speakerStyle  = protocol.Style{Bold: true, Foreground: protocol.Palette(4)}
	toolStyle     = protocol.Style{Bold: true, Foreground: protocol.Palette(6)}
	thinkingStyle = protocol.Style{Faint: true, Italic: true}
	quietStyle    = protocol.Style{Faint: true}
	warningStyle  = protocol.Style{Foreground: protocol.Palette(3)}
	errorStyle    = protocol.Style{Foreground: protocol.Palette(1)}
)

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func linesOf(text string, style protocol.Style) []protocol.Line {
	var lines []protocol.Line
	for part := range strings.SplitSeq(lineBreaks.Replace(text), "\n") {
		var line protocol.Line
		if part != "" {
			line.Spans = []protocol.Span{{Text: part, Style: style}}
		}
		lines = append(lines, line)
	}
	return lines
}

// withMargin starts a Block with the blank line that sets it apart.
func withMargin(lines []protocol.Line) protocol.Content {
	return protocol.Lines(slices.Concat([]protocol.Line{{}}, lines)...)
}

// Remark returns a Block for something that Turnview itself has to say.
func Remark(text string, failure bool) protocol.Content {
	if failure {
		return withMargin(linesOf(text, errorStyle))
	}
	return withMargin(linesOf(text, quietStyle))
}

// Clip keeps the head and the tail of a text over limit bytes, and marks the gap.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := limit/2, len(text)-limit/2
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", text[:head], tail-head, text[tail:])
}
