package history

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"sync/atomic"
	"unicode/utf8"
)

// Most text is plain: folding it would only put its ASCII in lower case. Find reads such text where it lies.

// plainness has, for each character of the first plane, 0 until it has been met.
var plainness [1 << 16]atomic.Uint32

const plainCharacter, otherCharacter = 1, 2

func isPlainText(text []byte) bool {
	for len(text) > 0 {
		if len(text) >= 8 && isUnlabelledASCII(binary.LittleEndian.Uint64(text)) {
			text = text[8:]
			continue
		}
		r, size := utf8.DecodeRune(text)
		if r >= rune(len(plainness)) {
			return false
		}
		kind := plainness[r].Load()
		if kind == 0 {
			kind = otherCharacter
			if form := (&folded{}).simpleForm(r); form == r && r != notSimple || r >= 'A' && r <= 'Z' {
				kind = plainCharacter
			}
			plainness[r].Store(kind)
		}
		if text = text[size:]; kind != plainCharacter {
			return false
		}
	}
	return true
}

// byCommonness leaves out what is rarer than all of these.
const byCommonness = " etaoinsr01hldcu.,m2fpgwyb"

// rarest returns two places in a needle, so that few others in a text have both bytes.
func rarest(needle []byte) (first, second int) {
	rank := func(at int) uint {
		if needle[at] >= 0xC0 { // a script has few first bytes
			return 0
		}
		return uint(strings.IndexByte(byCommonness, needle[at]))
	}
	for at := range needle {
		if rank(at) > rank(first) {
			first = at
		}
	}
	// Neighbours often go together, so the other comes from the further end.
	if first < len(needle)/2 {
		second = len(needle) - 1
	}
	return first, second
}

// indexPlain is bytes.Index for a folded needle in plain text. It tries eight places at a time.
func indexPlain(text, needle []byte, first, second int) int {
	const caseBits = eachByte * 0x20
	matches := func(at int) bool {
		for i, b := range text[at : at+len(needle)] {
			if b != needle[i] && (b-'A' > 'Z'-'A' || b|0x20 != needle[i]) {
				return false
			}
		}
		return true
	}
	a, b := eachByte*uint64(needle[first]|0x20), eachByte*uint64(needle[second]|0x20)
	at, last := 0, len(text)-len(needle)
	for ; at+7 <= last; at += 8 {
		differences := ((binary.LittleEndian.Uint64(text[at+first:]) | caseBits) ^ a) | ((binary.LittleEndian.Uint64(text[at+second:]) | caseBits) ^ b)
		for zeros := (differences - eachByte) &^ differences & highBits; zeros != 0; zeros &= zeros - 1 {
			if place := at + bits.TrailingZeros64(zeros)/8; matches(place) {
				return place
			}
		}
	}
	for ; at <= last; at++ {
		if matches(at) {
			return at
		}
	}
	return -1
}
