package gramindex

import (
	"slices"
	"unicode/utf8"
)

// A term is the hash of a gram or of a seam. Two that collide only cause a candidate too many.
//
// A gram is a run of one, two or three characters. Trigrams alone would miss a word of two characters, as many are in CJK.
// A seam is the bytes around the end of a word. Nearly any long text has all the grams of a phrase of common words, but few have its seams.
type term uint32

const (
	termBits = 20
	runeBits = 21

	seamBefore, seamAfter = 3, 5
	// maxQueryTerms narrow the candidates enough, and each is checked in full anyway.
	maxQueryTerms = 48
)

// hash is part of the store's format.
func hash(key uint64) term {
	const multiplier = 0x9E3779B97F4A7C15
	key *= multiplier
	key ^= key >> 32
	return term(key * multiplier >> (64 - termBits))
}

// A window is the last three characters that were read, with the newest in the lowest bits.
type window uint64

// push adds one to the character, so that a NUL differs from no character.
func (w window) push(r rune) window { return w<<runeBits | window(r+1) }

// gram returns the term of the last length characters.
func (w window) gram(length int) term { return hash(uint64(w) & (1<<(length*runeBits) - 1)) }

func eachSeam(text string, use func(term)) {
	inWord := func(b byte) bool { return b >= utf8.RuneSelf || b >= 'a' && b <= 'z' || b >= '0' && b <= '9' }
	for at := seamBefore; at+seamAfter <= len(text); at++ {
		if !inWord(text[at-1]) || inWord(text[at]) {
			continue
		}
		var key uint64
		for i := at - seamBefore; i < at+seamAfter; i++ {
			key = key<<8 | uint64(text[i])
		}
		use(hash(key))
	}
}

// termsOfQuery returns terms that every text with the query in it has. Seams come first, since they are the rarest.
func termsOfQuery(query string) (terms []term) {
	add := func(t term) {
		if len(terms) < maxQueryTerms && !slices.Contains(terms, t) {
			terms = append(terms, t)
		}
	}
	eachSeam(query, add)
	hasSeams := len(terms) > 0
	characters := []rune(query)
	length := min(len(characters), 3)
	var last window
	for i, r := range characters {
		last = last.push(r)
		count := i + 1
		// Beside seams, grams that do not overlap are enough.
		if count >= length && (!hasSeams || count%3 == 0 || count == len(characters)) {
			add(last.gram(length))
		}
	}
	return terms
}
