package history

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// maxChunkMatches bounds the memory for matches in one very long line.
	maxChunkMatches = 1 << 20
	// scanWindow is how much text is folded at a time. A longer line is scanned
	// in overlapping pieces, and a pattern's match may end where one does.
	scanWindow = 64 << 10
	minOverlap = 1 << 10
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

func (s spot) before(o spot) bool {
	return s.offset < o.offset || s.offset == o.offset && s.cell < o.cell
}

// A matcher finds a Query in a chunk's bytes.
type matcher struct {
	folded
	needle  []byte
	pattern *regexp.Regexp // nil for a plain needle
	word    bool
	// overlap is longer than any match of the needle.
	overlap int
	// window is the text that is being searched: folded, or plain.
	window []byte
}

func newMatcher(query Query) (*matcher, error) {
	text := strings.ToValidUTF8(strings.NewReplacer("\r", " ", "\n", " ").Replace(query.Text), "\uFFFD")
	// A pattern does its own case folding, so that classes such as \p{Lu} see the text as it is.
	m := &matcher{folded: folded{keepCase: query.Case || query.Regexp}, word: query.Word}
	m.fold([]byte(text))
	m.needle = bytes.Clone(m.text)
	m.overlap = minOverlap + 2*utf8.UTFMax*len(m.needle)
	if !query.Regexp {
		return m, nil
	}
	pattern := norm.NFC.String(text)
	_, err := syntax.Parse(pattern, syntax.Perl)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("%s: %s", bad.Code, bad.Expr)
	}
	if !query.Case {
		pattern = "(?i)" + pattern
	}
	m.pattern, err = regexp.Compile(pattern)
	return m, err
}

// rewind returns from where to scan again when a chunk has changed from offset on.
func (m *matcher) rewind(c *chunk, offset int) int {
	// One byte back, since an LF may have joined a CR.
	start := int(c.lines[c.lineIndex(max(offset-1, 0))].start)
	if offset-start < scanWindow+m.overlap {
		return start
	}
	return characterStart(c.data, offset-m.overlap)
}

// scan adds to matches, which are all those that start before scanned. It stops
// early, and says where, once it has been through budget bytes.
func (m *matcher) scan(c *chunk, matches []match, scanned, budget int) ([]match, int) {
	data := c.data
	for start := scanned; scanned < len(data) && scanned-start < max(budget, 2*scanWindow); {
		if len(matches) >= maxChunkMatches {
			return matches, len(data)
		}
		end := min(scanned+scanWindow, len(data))
		reach := end
		if lastBreak := bytes.LastIndexByte(data[scanned:end], '\n'); end < len(data) && lastBreak >= 0 {
			end, reach = scanned+lastBreak+1, scanned+lastBreak+1
		} else if end < len(data) {
			end, reach = characterStart(data, end), characterStart(data, min(end+m.overlap, len(data)))
		}
		if m.window, m.shifts = data[scanned:reach], m.shifts[:0]; reach > c.plain {
			m.fold(m.window)
			m.window = m.text
		}
		accept := func(from, to int) bool {
			found, ok := m.matchAt(data, scanned, from, to)
			ok = ok && int(found.from.offset) < end && (len(matches) == 0 || !found.from.before(matches[len(matches)-1].to))
			if ok {
				matches = append(matches, found)
			}
			return ok
		}
		if m.pattern != nil {
			m.findPattern(accept)
		} else {
			m.findNeedle(accept)
		}
		scanned = end
	}
	return matches, scanned
}

func (m *matcher) findNeedle(accept func(from, to int) bool) {
	first, second := rarest(m.needle)
	for at, gap := 0, 0; ; {
		if m.keepCase {
			gap = bytes.Index(m.window[at:], m.needle)
		} else {
			gap = indexPlain(m.window[at:], m.needle, first, second)
		}
		if gap < 0 {
			return
		}
		if at += gap; accept(at, at+len(m.needle)) {
			at += len(m.needle)
		} else {
			at++
		}
	}
}

func (m *matcher) findPattern(accept func(from, to int) bool) {
	for at := 0; at < len(m.window); {
		length := bytes.IndexAny(m.window[at:], "\r\n")
		if length < 0 {
			length = len(m.window) - at
		}
		for _, found := range m.pattern.FindAllIndex(m.window[at:at+length], -1) {
			if found[0] < found[1] {
				accept(at+found[0], at+found[1])
			}
		}
		at += length + 1
	}
}

// matchAt turns a stretch of the text folded from data[base:] into a match, if it counts as one.
func (m *matcher) matchAt(data []byte, base, from, to int) (match, bool) {
	start, wholeStart := m.source(from, false)
	end, wholeEnd := m.source(to, true)
	start.offset, end.offset = start.offset+uint32(base), end.offset+uint32(base)
	if m.pattern == nil && (!wholeStart || !wholeEnd) {
		return match{}, false
	}
	if m.word {
		before, _ := utf8.DecodeLastRune(m.window[:from])
		if from == 0 {
			before, _ = utf8.DecodeLastRune(data[:base])
		}
		if after, _ := utf8.DecodeRune(m.window[to:]); isWordRune(before) || isWordRune(after) {
			return match{}, false
		}
	}
	return match{start, end}, true
}

// characterStart steps back from at to a character that is not a combining mark, if one is near.
func characterStart(data []byte, at int) int {
	at = runeStart(data, at)
	for limit := at - minOverlap/4; at < len(data) && at > max(limit, 0) && !norm.NFC.Properties(data[at:]).BoundaryBefore(); {
		at = runeStart(data, at-1)
	}
	return at
}

func runeStart(data []byte, at int) int {
	for at < len(data) && !utf8.RuneStart(data[at]) {
		at--
	}
	return at
}
