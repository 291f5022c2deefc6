package demo

import (
	"iter"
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
		recalled = "Your previous prompt was: " + previous
	}
	text := "You asked: " + prompt + "\n" + recalled + "\n\nThe sample says:\n" + strings.TrimRight(sample, "\n") + "\n\n" +
		"This answer is scripted, and slow on purpose. While it streams you can scroll back, " +
		"select, copy or find earlier text, and nothing will move. You can also cancel it and go on."
	words := strings.SplitAfter(text, " ")
	return func(yield func(string) bool) {
		for piece := range slices.Chunk(words, len(words)/maxPieces+1) {
			if !yield(strings.Join(piece, "")) {
				return
			}
		}
	}
}
