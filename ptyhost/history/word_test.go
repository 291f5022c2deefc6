package history

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzWordsAndAddresses clicks on each character of a line.
func FuzzWordsAndAddresses(f *testing.F) {
	f.Add("see (https://a.example/x_(y)). or ~/語/b.go:12: http://.")
	f.Add("a://))) 'x://y'*]}")
	f.Fuzz(func(t *testing.T, line string) {
		line = strings.ToValidUTF8(line[:min(len(line), 300)], "") // a history holds no other text
		for at := range line {
			from, to := wordBounds([]byte(line), at)
			if from == to {
				continue
			}
			word := line[from:to]
			if at < from || at >= to || !utf8.ValidString(word) || strings.ContainsAny(word, " \t\n<>\"") {
				t.Fatalf("byte %d of %q is in the word %q, from byte %d", at, line, word, from)
			}
		}
		const address = "https://a.example/x?y=(z)"
		text := line + " " + address + ". " + line
		if from, to := wordBounds([]byte(text), len(line)+len(" https")); text[from:to] != address {
			t.Errorf("the address in %q is %q", text, text[from:to])
		}
	})
}
