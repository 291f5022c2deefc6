package diffview

import (
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"turnview/session/client"
)

// FuzzLines opens every gap of a patch, and wants the two versions of its file back, with each line's number.
func FuzzLines(f *testing.F) {
	same := strings.Repeat("same\n", 9)
	f.Add(same+"a\n"+same+"b\r\n"+same, same+"A\n"+same+same+"end")
	f.Add("", "-- a\n@@\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		content := slices.Collect(strings.Lines(after))
		opened := map[int]opening{}
		for gap := range len(content) + 2 {
			opened[gap] = opening{top: len(content)}
		}
		var old, current []string
		for _, l := range linesOf(client.Patch{Text: udiff.Unified("a", "a", before, after)}, content, opened) {
			if l.mark != '+' {
				old = append(old, l.text)
			}
			if l.mark != '-' {
				current = append(current, l.text)
			}
			if l.old != len(old) || l.new != len(current) {
				t.Fatalf("%+v stands at %d and %d", l, len(old), len(current))
			}
		}
		if strings.Join(old, "") != before || strings.Join(current, "") != after {
			t.Errorf("the sides are %q and %q", old, current)
		}
	})
}

// FuzzChangedWords wants the marked parts in order, and all that is not marked to be in the partner too.
func FuzzChangedWords(f *testing.F) {
	f.Add("return a + b, nil", "return a - b, err")
	f.Add("語 e\u0301 \xff x", "語\tx")
	f.Fuzz(func(t *testing.T, text, partner string) {
		changed := changedWords(text, partner)
		if changed == nil {
			return // lines that have little in common get no marks
		}
		var unmarked []byte
		end := 0
		for _, s := range append(changed, stretch{len(text), len(text)}) {
			if s.from < end || s.to > len(text) {
				t.Fatalf("the marks are %v", changed)
			}
			unmarked = append(unmarked, text[end:s.from]...)
			end = s.to
		}
		for _, b := range unmarked {
			at := strings.IndexByte(partner, b)
			if at < 0 {
				t.Fatalf("with the marks %v, %q is shown as unchanged", changed, unmarked)
			}
			partner = partner[at+1:]
		}
	})
}
