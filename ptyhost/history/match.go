package history

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

const (
	// maxChunkMatches bounds the memory for matches in one very long line.
	maxChunkMatches = 1 << 20
	// scanWindow bounds the text that is folded at a time.
	scanWindow = 64 << 10
)

// A spot is a pos inside a chunk, kept small because matches are many.
type spot struct {
	offset uint32
	cell   uint8
}

type match struct{ from, to spot }

func (m match) in(b *Block, c *chunk) span {
	return span{
		pos{b.seq, c.start + int(m.from.offset), int(m.from.cell)},
		pos{b.seq, c.start + int(m.to.offset), int(m.to.cell)},
	}
}

// folded is text as find sees it: in one case, with labels for controls.
type folded struct {
	text []byte
	// shifts lists the characters whose size changed, to lead back to the source.
	shifts []shift
}

type shift struct {
	at, size             int
	sourceAt, sourceSize int
}

func (f *folded) fold(source []byte) {
	f.text, f.shifts = f.text[:0], f.shifts[:0]
	for i := 0; i < len(source); {
		if b := source[i]; b >= ' ' && b < 0x7F {
			if b >= 'A' && b <= 'Z' {
				b += 'a' - 'A'
			}
			f.text = append(f.text, b)
			i++
			continue
		}
		at := len(f.text)
		text, size := label(source[i:])
		if text != nil {
			f.text = append(f.text, bytes.ToLower(text)...)
		} else {
			var r rune
			r, size = utf8.DecodeRune(source[i:])
			f.text = utf8.AppendRune(f.text, unicode.ToLower(unicode.ToUpper(r)))
		}
		if len(f.text)-at != size {
			f.shifts = append(f.shifts, shift{at, len(f.text) - at, i, size})
		}
		i += size
	}
}

// sourceMapper returns a function from offsets in the folded text, which must
// not go down from call to call, to spots.
func (f *folded) sourceMapper(base int) func(at int) spot {
	shifts, delta := f.shifts, base
	return func(at int) spot {
		for ; len(shifts) > 0 && shifts[0].at+shifts[0].size <= at; shifts = shifts[1:] {
			delta += shifts[0].sourceSize - shifts[0].size
		}
		if len(shifts) > 0 && shifts[0].at < at {
			return spot{uint32(base + shifts[0].sourceAt), uint8(at - shifts[0].at)}
		}
		return spot{offset: uint32(at + delta)}
	}
}

// scan extends matches, which are all those in data up to scanned, to all of data.
func (f *folded) scan(data, needle []byte, matches []match, scanned int) []match {
	// Folding shrinks a character to a third at most, so no match is longer than this.
	longest := utf8.UTFMax * len(needle)
	for scanned < len(data) && len(matches) < maxChunkMatches {
		resume := spot{offset: uint32(runeStart(data, max(scanned-longest, 0)))}
		if n := len(matches); n > 0 && matches[n-1].to.offset >= resume.offset {
			resume = matches[n-1].to
		}
		scanned = runeStart(data, min(scanned+scanWindow, len(data)))
		f.fold(data[resume.offset:scanned])
		source := f.sourceMapper(int(resume.offset))
		for at := int(resume.cell); ; {
			gap := bytes.Index(f.text[at:], needle)
			if gap < 0 {
				break
			}
			from := source(at + gap)
			at += gap + len(needle)
			matches = append(matches, match{from, source(at)})
		}
	}
	return matches
}

func runeStart(data []byte, at int) int {
	for at < len(data) && !utf8.RuneStart(data[at]) {
		at--
	}
	return at
}
