// Package words spells counts, sizes, paths and errors for people.
package words

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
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

// Bytes returns a size in bytes, kB, MB or GB.
func Bytes(n int) string {
	switch {
	case n < 1000:
		return Plural(n, "byte")
	case n < 10e6:
		return fmt.Sprint((n+500)/1000, " kB")
	case n < 1e9:
		return fmt.Sprintf("%.0f MB", float64(n)/1e6)
	default:
		return fmt.Sprintf("%.1f GB", float64(n)/1e9)
	}
}

// Duration returns whole seconds, or for a longer time minutes and hours.
func Duration(d time.Duration) string {
	seconds := max(int(d.Seconds()), 0)
	switch {
	case d < time.Minute:
		return fmt.Sprint(seconds, " s")
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%d h %d min", seconds/3600, seconds/60%60)
	}
}

// Age says in a few letters how long ago something was.
func Age(d time.Duration) string {
	const day = 24 * time.Hour
	for _, unit := range []struct {
		length time.Duration
		name   string
	}{{365 * day, "y"}, {30 * day, "mo"}, {7 * day, "w"}, {day, "d"}, {time.Hour, "h"}, {time.Minute, "m"}} {
		if d >= unit.length {
			return fmt.Sprint(int(d/unit.length)) + unit.name
		}
	}
	return "now"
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
