package history

import (
	"bytes"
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
}

type shift struct {
	at, size             int
	sourceAt, sourceSize int
	// label is true for a control, any part of whose label can match.
	label bool
}

const maxKnown = 1 << 14

func (f *folded) fold(source []byte) {
	f.text, f.shifts = f.text[:0], f.shifts[:0]
	for i := 0; i < len(source); {
		b := source[i]
		if (b >= ' ' && b < 0x7F || b == '\n') && (i+1 == len(source) || source[i+1] < utf8.RuneSelf) {
			if b >= 'A' && b <= 'Z' && !f.keepCase {
				b += 'a' - 'A'
			}
			f.text = append(f.text, b)
			i++
			continue
		}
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
