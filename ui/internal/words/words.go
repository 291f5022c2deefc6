// Package words spells counts, sizes, paths and errors for people.
package words

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Plural returns a count with its noun, as in "1 line" and "2 lines".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprint(n, " ", noun, "s")
}

// Bytes returns a size in bytes or kB.
func Bytes(n int) string {
	if n < 1000 {
		return Plural(n, "byte")
	}
	return fmt.Sprint((n+500)/1000, " kB")
}

// Lines says how many lines a text has.
func Lines(text string) string {
	return Plural(strings.Count(strings.TrimSuffix(text, "\n"), "\n")+1, "line")
}

// Sentence gives an error's text a capital.
func Sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// FirstLine keeps a huge or many-lined text out of a field of one line.
func FirstLine(text string) string {
	const maxBytes = 500
	line, _, _ := strings.Cut(strings.TrimLeft(text, "\n"), "\n")
	line = line[:min(len(line), maxBytes)]
	return strings.ToValidUTF8(strings.TrimSuffix(line, "\r"), "")
}

const separator = string(filepath.Separator)

// ShortPath writes the home folder as a tilde.
func ShortPath(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path+separator, home+separator) {
		return "~" + path[len(home):]
	}
	return path
}

// LongPath undoes ShortPath.
func LongPath(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path+separator, "~"+separator) {
		return home + path[1:]
	}
	return path
}
