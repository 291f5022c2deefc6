package changes

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Verb is what became of a file.
type Verb string

// The verbs.
const (
	Created Verb = "created"
	Edited  Verb = "edited"
	Deleted Verb = "deleted"
	Renamed Verb = "renamed"
)

// An Entry is a changed file, as people are told of it.
type Entry struct {
	Verb Verb
	// Path is as [Spell] gives it.
	Path           string
	Added, Removed int
	Remark         string
}

// Spell puts a name in quotes, with escapes, if it could be mistaken otherwise.
func Spell(path string) string {
	odd := strings.ContainsFunc(path, func(r rune) bool { return !unicode.IsPrint(r) || r == '"' })
	if odd || !utf8.ValidString(path) || strings.TrimSpace(path) != path {
		return strconv.Quote(path)
	}
	return path
}

// A Summary is what a turn ends with.
type Summary struct {
	Entries []Entry
	// Notes are sentences of one line.
	Notes []string
}

// Summarise has one Entry for a file that has several Patches.
func Summarise(patches []Patch) (s Summary) {
	index := map[string]int{}
	for _, p := range patches {
		i, seen := index[p.Path]
		if !seen {
			index[p.Path], s.Entries = len(s.Entries), append(s.Entries, p.Entry)
			continue
		}
		e := &s.Entries[i]
		if e.Added, e.Removed = e.Added+p.Added, e.Removed+p.Removed; p.Verb == Deleted || e.Verb == Deleted {
			e.Verb = p.Verb
		}
	}
	return s
}

// Totals is as in "3 files · +12 −4".
func (s Summary) Totals() string {
	var added, removed int
	for _, e := range s.Entries {
		added, removed = added+e.Added, removed+e.Removed
	}
	return fmt.Sprintf("%s · +%d −%d", countFiles(len(s.Entries)), added, removed)
}

func countFiles(n int) string {
	if n == 1 {
		return "1 file"
	}
	return fmt.Sprint(n, " files")
}

// String is the form in which a Summary is stored: five fields with tabs between them for an Entry, and a line for each note.
func (s Summary) String() string {
	var text strings.Builder
	for _, e := range s.Entries {
		fmt.Fprintf(&text, "%s\t%d\t%d\t%s\t%s\n", e.Verb, e.Added, e.Removed, e.Path, e.Remark)
	}
	for _, note := range s.Notes {
		text.WriteString(strings.Join(strings.Fields(note), " ") + "\n")
	}
	return text.String()
}

// ParseSummary takes whatever is no Entry for a note.
func ParseSummary(text string) (s Summary) {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if fields := strings.Split(line, "\t"); len(fields) == 5 {
			added, _ := strconv.Atoi(fields[1])
			removed, _ := strconv.Atoi(fields[2])
			s.Entries = append(s.Entries, Entry{Verb(fields[0]), fields[3], added, removed, fields[4]})
		} else {
			s.Notes = append(s.Notes, line)
		}
	}
	return s
}
