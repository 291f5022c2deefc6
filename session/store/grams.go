package store

import (
	"hash/crc32"
	"regexp"
	"strconv"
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

func isASCII(text string) bool {
	var all byte
	for i := range len(text) {
		all |= text[i]
	}
	return all < utf8.RuneSelf
}

func (f folder) fold(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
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
	} else if isASCII(text) {
		return at, at + len(query), true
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
	for _, seam := range seamsOf(folded) {
		out = append(append(out, seam...), ' ')
	}
	return string(out)
}

const (
	// A seam is the bytes around the end of a word.
	seamBefore, seamAfter = 3, 5
	// Seams are hashed to one of seamHashes numbers from firstSeam on, which in base 36 are longer than any gram.
	seamHashes, firstSeam = 1 << 18, 36 * 36 * 36
)

// seamsOf returns each seam in a folded text once. Nearly any long text has all the grams of a phrase of common words, but few have its seams.
func seamsOf(folded string) (seams []string) {
	inWord := func(b byte) bool { return b >= utf8.RuneSelf || b >= 'a' && b <= 'z' || b >= '0' && b <= '9' }
	seen := map[uint32]bool{}
	for at := seamBefore; at+seamAfter <= len(folded); at++ {
		if !inWord(folded[at-1]) || inWord(folded[at]) {
			continue
		}
		if hash := crc32.ChecksumIEEE([]byte(folded[at-seamBefore:at+seamAfter])) % seamHashes; !seen[hash] {
			seen[hash], seams = true, append(seams, strconv.FormatUint(uint64(firstSeam+hash), 36))
		}
	}
	return seams
}

// maxQueryGrams narrow the candidates enough, and each is checked in full anyway.
const maxQueryGrams = 48

// matchExpression asks for the items that have all of a folded query's seams and grams.
// Nothing of FTS5's syntax is left in a gram.
func matchExpression(folded string) string {
	var terms []string
	seams := seamsOf(folded)
	for _, seam := range seams[:min(len(seams), maxQueryGrams)] {
		terms = append(terms, `"`+seam+`"`)
	}
	var current gram
	count := utf8.RuneCountInString(folded)
	length := min(count, gramLength)
	for i, r := range []rune(folded) { // beside seams, grams that do not overlap are enough
		if current = current.push(r); i+1 >= length && len(terms) < maxQueryGrams && (len(seams) == 0 || (i+1)%gramLength == 0 || i+1 == count) {
			terms = append(terms, `"`+string(current.appendTo(nil))+`"`)
		}
	}
	return strings.Join(terms, " AND ")
}
