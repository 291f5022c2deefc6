package store

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

const (
	// MaxName is the length of the longest name, in characters as people count them.
	MaxName = 160
	// maxNameBytes stops one character with endless accents.
	maxNameBytes = 8 << 10
)

// CheckName returns a name with its spaces tidied, or says what is wrong with it.
func CheckName(name string) (string, error) {
	name = strings.Join(strings.FieldsFunc(name, isPlainSpace), " ")
	switch {
	case strings.TrimSpace(name) == "":
		return "", Refusal("the name is empty")
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "", Refusal("the name has a control character, or is not UTF-8")
	case Shorten(name, MaxName) != name:
		return "", refuse("the name has more than %d characters", MaxName)
	}
	return name, nil
}

// isPlainSpace leaves out the wide and the non-breaking spaces that some scripts use.
func isPlainSpace(r rune) bool { return r < utf8.RuneSelf && unicode.IsSpace(r) || r == '\uFEFF' }

// NameFrom makes a name of the first line of a text.
func NameFrom(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(text, "\uFEFF", "")), "\n")
	words := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || unicode.IsControl(r) })
	return Shorten(strings.ToValidUTF8(strings.Join(words, " "), "\uFFFD"), MaxName)
}

// Shorten cuts a name to at most limit graphemes, of which the last is then an ellipsis.
func Shorten(name string, limit int) string {
	const ellipsis = "…"
	count, cut := 0, 0
	for characters := graphemes.FromString(name); characters.Next(); {
		if count++; count > limit || characters.End() > maxNameBytes {
			return strings.TrimRight(name[:cut], " ") + ellipsis
		}
		if count < limit && characters.End() <= maxNameBytes-len(ellipsis) {
			cut = characters.End()
		}
	}
	return name
}
