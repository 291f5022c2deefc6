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
