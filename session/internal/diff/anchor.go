package diff

import (
	"slices"
	"strings"
)

// anchorContext is how many lines above and below some lines help to find them again.
const anchorContext = 3

// An Anchor finds some lines of a file again after that has changed. Its lines have no line ends.
type Anchor struct {
	// Start counts the lines that were before them.
	Start int `json:"start"`
	// Lines is empty for the place between two lines.
	Lines []string `json:"lines"`
	Above []string `json:"above"`
	Below []string `json:"below"`
}

// BareLines splits a content into lines of valid UTF-8 with no line ends.
func BareLines(content []byte) (lines []string) {
	for line := range strings.Lines(strings.ToValidUTF8(string(content), "\uFFFD")) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

// NewAnchor returns the Anchor of count lines that follow start others.
func NewAnchor(lines []string, start, count int) Anchor {
	start = min(max(start, 0), len(lines))
	end := min(start+max(count, 0), len(lines))
	return Anchor{Start: start, Lines: lines[start:end], Above: lines[max(start-anchorContext, 0):start], Below: lines[end:min(end+anchorContext, len(lines))]}
}

// Locate returns how many lines are now before the Anchor's. If those have changed, it goes by the lines around them, and reports false.
func (a Anchor) Locate(lines []string) (start int, intact bool) {
	// A place with the lines themselves wins over any that has only those around them.
	const linesWeight = 2*anchorContext + 1
	start = min(a.Start, len(lines))
	best := 0
	for at := range len(lines) + 1 {
		score := a.matchingAround(lines, at)
		standsHere := at+len(a.Lines) <= len(lines) && slices.Equal(lines[at:at+len(a.Lines)], a.Lines)
		// Lines such as "}" stand in many places, so they count only with a neighbour, or if they say more.
		if standsHere && len(a.Lines) > 0 && (score > 0 || len(strings.TrimSpace(strings.Join(a.Lines, ""))) > linesWeight) {
			score += linesWeight
		}
		if score > best || score == best && score > 0 && distance(at, a.Start) < distance(start, a.Start) {
			start, best = at, score
		}
	}
	return start, start+len(a.Lines) <= len(lines) && slices.Equal(lines[start:start+len(a.Lines)], a.Lines)
}

func distance(a, b int) int { return max(a-b, b-a) }

// matchingAround counts the lines above and below a place that are the Anchor's, up to the first on each side that is not.
func (a Anchor) matchingAround(lines []string, at int) int {
	above, below := 0, 0
	for above < min(len(a.Above), at) && lines[at-1-above] == a.Above[len(a.Above)-1-above] {
		above++
	}
	end := at + len(a.Lines)
	for below < min(len(a.Below), len(lines)-end) && lines[end+below] == a.Below[below] {
		below++
	}
	return above + below
}
