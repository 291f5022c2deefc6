package transcript

import (
	"fmt"
	"time"
	"unicode/utf8"

	"turnview/ptyhost/protocol"
	"turnview/session/internal/rich"
)

// MaxToolOutput is how much of one tool call's output is shown.
const MaxToolOutput = 8 << 20

var (
	speakerStyle  = protocol.Style{Bold: true, Foreground: rich.Blue}
	thinkingStyle = protocol.Style{Faint: true, Italic: true}
	successStyle  = protocol.Style{Foreground: rich.Green}
	warningStyle  = protocol.Style{Foreground: rich.Yellow}
	errorStyle    = protocol.Style{Foreground: rich.Red}
)

// paragraph returns text on lines of its own. At the start of a Block, that
// leaves the blank line that sets the Block apart.
func paragraph(text string, style protocol.Style) (p rich.Piece) {
	p.WriteLines(text, style)
	return p
}

// Remark returns a Block for something that Turnview itself has to say.
func Remark(text string, failure bool) protocol.Content {
	if failure {
		return protocol.Lines(paragraph(text, errorStyle).Lines...)
	}
	return protocol.Lines(paragraph(text, rich.Quiet).Lines...)
}

// formatTime leaves out as much of the date as is today's.
func formatTime(t, now time.Time) string {
	switch {
	case t.Year() != now.Year():
		return t.Format("2 Jan 2006, 15:04")
	case t.YearDay() != now.YearDay():
		return t.Format("2 Jan, 15:04")
	default:
		return t.Format("15:04")
	}
}

func formatDuration(d time.Duration) string {
	if seconds := int(d.Round(time.Second).Seconds()); seconds >= 60 {
		return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%.1f s", max(d.Seconds(), 0.1))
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
