package store

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

var colourEscape = regexp.MustCompile(`\x1b\[(?:[0-9;:]{0,64}m|0?K)`)

// WithoutColours removes from a tool's output the escapes that are drawn as styles.
func WithoutColours(output string) string {
	if !strings.Contains(output, "\x1b[") {
		return output
	}
	return colourEscape.ReplaceAllString(output, "")
}

// A folder puts text in the form in which it is compared, as the find bar
// does: composed, and in one case. It remembers characters, which are slow to fold.
type folder map[string]string

// next folds the character at the start of text, with its accents, and returns its size there.
func (f folder) next(out []byte, text string) ([]byte, int) {
	if b := text[0]; b < utf8.RuneSelf && (len(text) == 1 || text[1] < utf8.RuneSelf) {
		if b >= 'A' && b <= 'Z' {
			b += 'a' - 'A'
		}
		return append(out, b), 1
	}
	character := text[:max(norm.NFC.NextBoundaryInString(text, true), 1)]
	folded, known := f[character]
	if !known {
		folded = norm.NFC.String(cases.Fold().String(norm.NFD.String(character)))
		f[strings.Clone(character)] = folded
	}
	return append(out, folded...), len(character)
}

func (f folder) fold(text string) string {
	out := make([]byte, 0, len(text))
	for size := 0; text != ""; text = text[size:] {
		out, size = f.next(out, text)
	}
	return string(out)
}

// find returns where in text the first match of a folded query starts and ends.
func (f folder) find(text, query string) (from, to int, found bool) {
	at := strings.Index(f.fold(text), query)
	if at < 0 {
		return 0, 0, false
	}
	var character []byte
	for folded, size := 0, 0; folded < at+len(query); folded, to = folded+len(character), to+size {
		if folded <= at {
			from = to
		}
		character, size = f.next(character[:0], text[to:])
	}
	return from, to, true
}

// A gram is up to three characters, with the last in the lowest bits.
type gram uint64

const (
	gramLength = 3
	runeBits   = 21
)

// push keeps the character clear of 0 and of the ASCII at which FTS5 would cut
// a token. The letters that stand in can only cause a candidate too many.
func (g gram) push(r rune) gram {
	if r < utf8.RuneSelf && (r < 'a' || r > 'z') && (r < '0' || r > '9') {
		r += 0x100
	}
	return (g<<runeBits | gram(r)).last(gramLength)
}

func (g gram) last(n int) gram { return g & (1<<(n*runeBits) - 1) }

func (g gram) appendTo(out []byte) []byte {
	for i := gramLength - 1; i >= 0; i-- {
		if r := rune((g >> (i * runeBits)).last(1)); r != 0 {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

// gramsOf returns each run of one, two and three characters in a folded text
// once. FTS5's own trigrams would miss a word of two characters, as many are in CJK.
func gramsOf(folded string) string {
	var out []byte
	var current gram
	seen := map[gram]bool{}
	for _, r := range folded {
		current = current.push(r)
		for n := gramLength; n > 0; n-- {
			ending := current.last(n)
			if ending == current.last(n-1) {
				continue // the text is not that long yet
			} else if seen[ending] {
				break // its own endings came with it
			}
			seen[ending], out = true, append(ending.appendTo(out), ' ')
		}
	}
	return string(out)
}

// maxQueryGrams narrow the candidates enough, and each is checked in full anyway.
const maxQueryGrams = 48

// matchExpression asks for the items that have all of a folded query's grams.
// Nothing of FTS5's syntax is left in a gram.
func matchExpression(folded string) string {
	var terms []string
	var current gram
	length := min(utf8.RuneCountInString(folded), gramLength)
	for i, r := range []rune(folded) {
		if current = current.push(r); i+1 >= length && len(terms) < maxQueryGrams {
			terms = append(terms, `"`+string(current.appendTo(nil))+`"`)
		}
	}
	return strings.Join(terms, " AND ")
}
