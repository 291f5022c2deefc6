package history

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxWordBytes is how far a double click looks either way.
const maxWordBytes = 4096

var urlPattern = regexp.MustCompile(`[a-zA-Z][a-zA-Z0-9+.-]*://[^\s<>"` + "`" + `]+`)

func isWordRune(r rune) bool { return r == '_' || unicode.In(r, unicode.L, unicode.N, unicode.M) }

func isPathRune(r rune) bool { return isWordRune(r) || strings.ContainsRune(`/\.-~:@+%$#`, r) }

// wordAround grows a cell to the URL, path or word that it is part of.
func (r row) wordAround(cell span) span {
	if cell.empty() {
		return cell
	}
	line := r.line.bytes()
	at := cell.from.offset - r.line.start
	base := runeStart(line, max(at-maxWordBytes, 0))
	from, to := wordBounds(line[base:runeStart(line, min(at+maxWordBytes, len(line)))], at-base)
	if from == to {
		return cell
	}
	return span{r.block.at(r.line.start + base + from), r.block.at(r.line.start + base + to)}
}

func wordBounds(text []byte, at int) (from, to int) {
	for _, url := range urlPattern.FindAllIndex(text, -1) {
		if end := url[0] + len(trimURL(text[url[0]:url[1]])); url[0] <= at && at < end {
			return url[0], end
		}
	}
	if first, _ := utf8.DecodeRune(text[at:]); !isPathRune(first) {
		return at, at
	}
	from = len(bytes.TrimRightFunc(text[:at], isPathRune))
	to = len(text) - len(bytes.TrimLeftFunc(text[at:], isPathRune))
	// The punctuation that ends a sentence is no part of its last word.
	if end := from + len(bytes.TrimRight(text[from:to], ".:")); at < end {
		to = end
	}
	return from, to
}

// trimURL drops closing punctuation, but not a bracket that the URL itself opened.
func trimURL(url []byte) []byte {
	for {
		url = bytes.TrimRight(url, ".,:;!?'*")
		pair := strings.IndexByte(")]}", url[len(url)-1])
		if pair < 0 || bytes.Count(url, url[len(url)-1:]) <= bytes.Count(url, []byte{"([{"[pair]}) {
			return url
		}
		url = url[:len(url)-1]
	}
}
