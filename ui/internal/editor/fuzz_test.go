package editor

import (
	"fmt"
	"strings"
	"testing"
	"unicode"
)

// FuzzParse wants a file to be the start of its word, and each way of writing a place to give that place back.
func FuzzParse(f *testing.F) {
	f.Add("src/parser.go", uint16(42))
	f.Add(`C:\語\a b.go`, uint16(1))
	f.Add("@a.go:3:x", uint16(0))
	f.Add("12:30", uint16(7))
	f.Fuzz(func(t *testing.T, word string, line uint16) {
		place := Parse(word)
		if !strings.HasPrefix(strings.TrimPrefix(word, "@"), place.File) || place.Line < 0 {
			t.Errorf("it is read as %+v", place)
		}
		isPlainName := place.File == word && strings.ContainsFunc(word, unicode.IsLetter) && !strings.Contains(word, "\n")
		if !isPlainName {
			return
		}
		for _, format := range []string{"%s:%d", "@%s:%d:7", "%s#L%d", "%s#L%d-L99"} {
			written := fmt.Sprintf(format, word, line)
			if got := Parse(written); got != (Place{word, int(line)}) {
				t.Errorf("%q is read as %+v", written, got)
			}
		}
	})
}
