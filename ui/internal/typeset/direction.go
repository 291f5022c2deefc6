package typeset

import (
	"slices"

	"golang.org/x/text/unicode/bidi"
)

// firstRightToLeft is the lowest character of any script that runs that way.
const firstRightToLeft = 0x0590

func classOf(r rune) bidi.Class {
	properties, _ := bidi.LookupRune(r)
	return properties.Class()
}

func isRightToLeft(r rune) bool {
	return r >= firstRightToLeft && (classOf(r) == bidi.R || classOf(r) == bidi.AL)
}

// isMostlyRightToLeft goes by all the letters, and not by the first: a sentence in Hebrew may well start with the name of a program. Code does not count.
func (s *shaper) isMostlyRightToLeft() bool {
	if !slices.ContainsFunc(s.runes, isRightToLeft) {
		return false
	}
	lead := 0
	for _, g := range s.graphemes {
		switch r := s.runes[g.firstRune]; {
		case isRightToLeft(r):
			lead += 2 // these scripts write few vowels
		case classOf(r) == bidi.L && s.spans[g.Span].Before == 0:
			lead--
		}
	}
	return lead > 0
}

// setLevels gives each grapheme its level by Unicode's algorithm.
func (s *shaper) setLevels(rightToLeft bool) {
	if !slices.ContainsFunc(s.runes, isRightToLeft) {
		return
	}
	// The paragraph gets one rune for each grapheme, after a mark that fixes its direction.
	stand := []rune{'\u200E'}
	if rightToLeft {
		stand[0] = '\u200F'
	}
	for _, g := range s.graphemes {
		stand = append(stand, s.standIn(g))
	}
	var paragraph bidi.Paragraph
	_, _ = paragraph.SetString(string(stand)) // it fails only for text that is not UTF-8
	order, err := paragraph.Order()
	if err != nil {
		return
	}
	for i := range order.NumRuns() {
		run := order.Run(i)
		first, last := run.Pos()
		graphemes := s.graphemes[max(first-1, 0):last]
		switch {
		case run.Direction() == bidi.RightToLeft:
			setLevel(graphemes, 1)
		case rightToLeft:
			setLevel(graphemes, 2)
		case i > 0:
			setLevel(graphemes[:leadingNumber(stand[first:last+1])], 2)
		}
	}
}

// standIn returns a rune with the direction of a grapheme. An override becomes neutral, since it could make code read as other code.
// Code inside prose runs from left to right as a whole, with its brackets and dots.
func (s *shaper) standIn(g grapheme) rune {
	r := s.runes[g.firstRune]
	switch class := classOf(r); {
	case class == bidi.B || class >= bidi.Control:
		return '!'
	case s.spans[g.Span].Before > 0 && !isRightToLeft(r):
		return 'a'
	default:
		return r
	}
}

func setLevel(graphemes []grapheme, level uint8) {
	for i := range graphemes {
		graphemes[i].level = level
	}
}

// leadingNumber returns the length of the number that a left-to-right run starts with. After right-to-left text it
// is a part of that text, which package bidi knows, but does not tell.
func leadingNumber(run []rune) (length int) {
	for i, r := range run {
		switch classOf(r) {
		case bidi.EN, bidi.AN, bidi.ET:
			length = i + 1
		case bidi.ES, bidi.CS:
		default:
			return length
		}
	}
	return length
}

// visualOrder returns the indexes of a line's clusters from left to right.
func visualOrder(clusters []Cluster) []int {
	order := make([]int, len(clusters))
	for i := range order {
		order[i] = i
	}
	for level := uint8(2); level > 0; level-- {
		for start := 0; start < len(order); start++ {
			end := start
			for end < len(order) && clusters[order[end]].level >= level {
				end++
			}
			slices.Reverse(order[start:end])
			start = end
		}
	}
	return order
}
