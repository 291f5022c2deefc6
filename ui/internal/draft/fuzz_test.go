package draft

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"turnview/session/client"
)

// FuzzStored wants a draft to send the same after it has been stored. Each | in the text is a chip, of the kind that the next of kinds gives.
func FuzzStored(f *testing.F) {
	f.Add("see | and |, then |.", []byte{0, 1, 2}, "a\r\npaste")
	f.Add("||"+Mark+"[image 1]|", []byte{2, 2, 1}, Mark)
	f.Fuzz(func(t *testing.T, text string, kinds []byte, content string) {
		if !utf8.ValidString(text) || !utf8.ValidString(content) || content == "" {
			return // the editor makes no such draft
		}
		var d Document
		for i, typed := range strings.Split(text, "|") {
			if i > 0 && i <= len(kinds) {
				chip := &Chip{Kind: Kind(kinds[i-1] % 3), Text: content}
				if chip.Kind == Image {
					chip = &Chip{Kind: Image, Image: string(rune('a' + i%3))}
				}
				d = d.Join(Of(chip))
			}
			d = d.Join(Typing(typed))
		}
		back := FromStored(d.Stored("operation"))
		if back.Typed != d.Typed || back.Text() != d.Text() || !slices.Equal(back.Images(), d.Images()) {
			t.Errorf("%q with %q comes back as %q with %q", d.Text(), d.Images(), back.Text(), back.Images())
		}
		if recalled := FromPrompt(d.Text(), nil); recalled.Text() != d.Text() {
			t.Errorf("%q is recalled as %q", d.Text(), recalled.Text())
		}
	})
}

// FuzzPlaces wants nothing of a stored draft lost, wherever its chips are said to be.
func FuzzPlaces(f *testing.F) {
	f.Add("see a.go 語", `[{"kind":"file","offset":4,"length":4},{"kind":"paste","offset":9},{"kind":"image","offset":99}]`)
	f.Add("abc", `[{"kind":"paste","offset":0,"length":2},{"kind":"novel","offset":-1}]`)
	f.Add("a"+Mark+"b", `[{"kind":"file","offset":2,"length":1}]`)
	f.Fuzz(func(t *testing.T, typed, places string) {
		const paste = "\x00paste\x00"
		if !utf8.ValidString(typed) || strings.Contains(typed, "\x00") {
			return
		}
		stored := client.Draft{Form: client.Form{Typed: typed, Pastes: []string{paste}}}
		_ = json.Unmarshal([]byte(places), &stored.Chips) // as the store does
		d := FromStored(stored)
		if marks := strings.Count(d.Typed, Mark); marks != len(d.Chips) {
			t.Fatalf("%q has %d marks for %d chips", d.Typed, marks, len(d.Chips))
		}
		// A paste that has no place comes after a blank line.
		before, after, found := strings.Cut(d.Text(), paste)
		if !found || before+after != typed && before != typed+"\n\n" || !utf8.ValidString(d.Typed) {
			t.Errorf("it comes back as %q", d.Text())
		}
	})
}
