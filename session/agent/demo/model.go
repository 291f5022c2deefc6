package demo

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	// Tool is the name of the sample tool.
	Tool = "read_sample"
	// ToolDelay leaves time to cancel inside the tool call.
	ToolDelay = 600 * time.Millisecond

	pieceDelay = 35 * time.Millisecond
	// maxPieces keeps the answer to a huge prompt to a few seconds.
	maxPieces = 150
)

// answer is the whole of the demo's model. It yields the text in pieces.
func answer(prompt, previous, sample string) iter.Seq[string] {
	recalled := "There is no previous prompt."
	if previous != "" {
		recalled = "Your previous prompt was:" + verbatim(previous)
	}
	return pieces("You asked:" + verbatim(prompt) + "\n" + recalled + "\n\nThe sample says:\n" + strings.TrimRight(sample, "\n") + "\n\n" +
		"This answer is scripted, and slow on purpose. While it streams you can scroll back, " +
		"select, copy or find earlier text, and nothing will move. You can also cancel it and go on.")
}

// markup matches what Markdown would not show as typed in the middle of a line.
var markup = regexp.MustCompile("[\\\\`*_~<\\[|\r\n]")

// verbatim returns text in a form that shows as typed, to follow a colon.
func verbatim(text string) string {
	if !markup.MatchString(text) {
		return " " + text
	}
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return "\n" + fence + "text\n" + text + "\n" + fence
}

func pieces(text string) iter.Seq[string] {
	words := strings.SplitAfter(text, " ")
	return func(yield func(string) bool) {
		for piece := range slices.Chunk(words, len(words)/maxPieces+1) {
			if !yield(strings.Join(piece, "")) {
				return
			}
		}
	}
}
