package vt

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"turnview/ptyhost/history"
)

func parse(output string, pieceSize int) (text string, oscs []string) {
	h := history.New(40, 8, history.DefaultLimit)
	parser := NewParser(h, func(payload []byte) { oscs = append(oscs, string(payload)) })
	for piece := range slices.Chunk([]byte(output), pieceSize) {
		parser.Feed(piece)
	}
	parser.Break()
	return h.Text(), oscs
}

var cases = []struct {
	name, output, text string
	oscs               []string
}{
	{"lines", "a\r\nb\n\nc\r\r\n", "a\nb\n\nc\n", nil},
	{"progress bar", "kept\r\n10%\r20%\r100%\r\n", "kept\n100%\n", nil},
	{"backspace", "a\n\b語\bx", "a\nx", nil},
	{"tab and bell", "a\tb\a", "a\tb", nil},
	{"CSI", "\x1b[1;31mred\x1b[0m\x1b[2J\x1b[?1049h!", "red!", nil},
	{"two-byte and charset escapes", "\x1b7a\x1b(Bb\x1bc", "ab", nil},
	{"DCS and APC", "\x1bPq#0\r\n\x1b\\a\x1b_G\x1b\\b", "ab", nil},
	{"OSC ends with BEL or ST", "\x1b]0;one\aa\x1b]2;本✓\x1b\\b", "ab", []string{"0;one", "2;本✓"}},
	{"interrupted OSC", "\x1b]0;lost\x1b[mkept", "kept", nil},
	{"cancelled sequence", "\x1b[12\x18a", "a", nil},
	{"overlong OSC", "\x1b]" + strings.Repeat("x", MaxOSCBytes+1) + "\aa", "a", nil},
	{"UTF-8", "é語😀", "é語😀", nil},
	{"C1 starts nothing", "\u009b31m", "31m", nil},
	{"cut character keeps the next escape", "\xe8\xaa\x1b[mok\xe8", "\uFFFDok\uFFFD", nil},
}

func TestParser(t *testing.T) {
	for _, c := range cases {
		for _, pieceSize := range []int{1, 2, 1 << 30} {
			if text, oscs := parse(c.output, pieceSize); text != c.text || !slices.Equal(oscs, c.oscs) {
				t.Errorf("%s in pieces of %d: got %q and %q, want %q and %q", c.name, pieceSize, text, oscs, c.text, c.oscs)
			}
		}
	}
}

func FuzzParser(f *testing.F) {
	for _, c := range cases {
		f.Add(c.output[:min(len(c.output), 100)])
	}
	f.Fuzz(func(t *testing.T, output string) {
		whole, _ := parse(output, len(output)+1)
		if bytewise, _ := parse(output, 1); bytewise != whole {
			t.Errorf("whole %q, bytewise %q", whole, bytewise)
		}
		isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		if !utf8.ValidString(whole) || strings.ContainsFunc(whole, isControl) {
			t.Errorf("text %q is not clean", whole)
		}
	})
}
