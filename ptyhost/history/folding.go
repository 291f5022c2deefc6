package history

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sort"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// folded is text as find sees it: composed, with labels for controls, and in
// one case unless keepCase is set.
type folded struct {
	keepCase bool
	text     []byte
	// shifts lists the characters that are not one scalar of unchanged size, to lead back to the source.
	shifts []shift
	// known saves folding the same character again, which is slow.
	known map[string]string
	// simple has the folded form of each character of the first plane that keeps its size and joins nothing before it.
	simple *[1 << 16]uint16
}

type shift struct {
	at, size             int
	sourceAt, sourceSize int
	// label is true for a control, any part of whose label can match.
	label bool
}

const (
	maxKnown = 1 << 14
	// These two stand in simple for what has no form there.
	notYetKnown, notSimple = 0, 1
)

func (f *folded) fold(source []byte) {
	f.text, f.shifts = f.text[:0], f.shifts[:0]
	for i := 0; i < len(source); {
		if i += f.foldSimple(source[i:]); i == len(source) {
			break
		}
		b := source[i]
		at := len(f.text)
		text, size := label(source[i:])
		switch {
		case text != nil:
			f.text = append(f.text, f.foldCharacter(text)...)
		case b < ' ':
			f.text, size = append(f.text, b), 1
		default:
			size = max(norm.NFC.NextBoundary(source[i:], true), 1)
			f.text = append(f.text, f.foldCharacter(source[i:i+size])...)
		}
		if result := f.text[at:]; len(result) != size || utf8.RuneCount(result) > 1 {
			f.shifts = append(f.shifts, shift{at, len(result), i, size, text != nil})
		}
		i += size
	}
}

const eachByte, highBits = 0x0101010101010101, 0x8080808080808080

// between sets the high bit of each byte of ASCII that is in a range. Adding does that for those from a value upward.
func between(x uint64, from, to byte) uint64 {
	return (x + eachByte*uint64(0x80-from)) &^ (x + eachByte*uint64(0x7F-to)) & highBits
}

func isUnlabelledASCII(x uint64) bool {
	return x&highBits == 0 && between(x, ' ', '~')|between(x, '\t', '\n') == highBits
}

// foldSimple is the fast path, for as long as no character needs a shift. It returns how many bytes it took.
func (f *folded) foldSimple(source []byte) (n int) {
	start, last, lower := len(f.text), 0, uint64(highBits)
	if f.keepCase {
		lower = 0
	}
	if f.simple == nil {
		f.simple = new([1 << 16]uint16)
	}
	f.text = slices.Grow(f.text, len(source))
	out, simple := f.text[start:start+len(source)], f.simple
	for n < len(source) {
		r, size := uint16(source[n]), 1
		switch {
		case r < utf8.RuneSelf:
			from := n
			for ; n+8 <= len(source); n += 8 {
				x := binary.LittleEndian.Uint64(source[n:])
				if !isUnlabelledASCII(x) {
					break
				}
				binary.LittleEndian.PutUint64(out[n:], x|(between(x, 'A', 'Z')&lower)>>2)
			}
			if n > from {
				last = n - 1
				continue
			}
		case r < 0xE0:
			r, size = r&0x1F<<6|uint16(source[n+1]&0x3F), 2
		case r < 0xF0:
			r, size = r<<12|uint16(source[n+1]&0x3F)<<6|uint16(source[n+2]&0x3F), 3
		default:
			r = 0 // which has a label
		}
		form := simple[r]
		if form == notYetKnown {
			form = uint16(f.simpleForm(rune(r)))
			simple[r] = form
		}
		switch {
		case form == notSimple:
			f.text = f.text[:start+last] // it may be an accent of the last
			return last
		case size == 3:
			out[n], out[n+1], out[n+2] = 0xE0|byte(form>>12), 0x80|byte(form>>6)&0x3F, 0x80|byte(form)&0x3F
		default:
			utf8.EncodeRune(out[n:], rune(form))
		}
		last, n = n, n+size
	}
	f.text = f.text[:start+n]
	return n
}

func (f *folded) simpleForm(r rune) rune {
	text := []byte(string(r))
	result := f.foldCharacter(text)
	form, size := utf8.DecodeRuneInString(result)
	if control, _ := label(text); control != nil || size != len(text) || size != len(result) || !norm.NFC.Properties(text).BoundaryBefore() {
		return notSimple
	}
	return form
}

// foldCharacter takes a base character with its combining marks.
func (f *folded) foldCharacter(source []byte) string {
	result, ok := f.known[string(source)]
	if ok {
		return result
	}
	text := bytes.Clone(source)
	if !f.keepCase {
		text = cases.Fold().Bytes(norm.NFD.Bytes(text))
	}
	if f.known == nil || len(f.known) > maxKnown {
		f.known = map[string]string{}
	}
	result = norm.NFC.String(string(text))
	f.known[string(source)] = result
	return result
}

// source leads from an offset in the folded text back to the source. Inside a
// character, whole is false and the result is its start, or with up its end.
func (f *folded) source(at int, up bool) (place spot, whole bool) {
	i := sort.Search(len(f.shifts), func(i int) bool { return f.shifts[i].at >= at })
	if i == 0 {
		return spot{offset: uint32(at)}, true
	}
	s := f.shifts[i-1]
	switch inside := at < s.at+s.size; {
	case !inside:
		return spot{offset: uint32(at - s.at - s.size + s.sourceAt + s.sourceSize)}, true
	case s.label:
		return spot{uint32(s.sourceAt), uint8(at - s.at)}, true
	case up:
		return spot{offset: uint32(s.sourceAt + s.sourceSize)}, false
	default:
		return spot{offset: uint32(s.sourceAt)}, false
	}
}
