package diff

import (
	"cmp"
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

func verbOf(before, after bool) Verb {
	switch {
	case !before:
		return Created
	case !after:
		return Deleted
	default:
		return Edited
	}
}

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
	// Meanwhile has the files that changed during the turn, but not by its tools.
	Meanwhile []Entry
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
		e.Added += p.Added
		e.Removed += p.Removed
		if p.Verb == Deleted || e.Verb == Deleted {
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
	return fmt.Sprintf("%s · +%d −%d", CountFiles(len(s.Entries)), added, removed)
}

// Listed names each file with what became of it, on one line.
func (s Summary) Listed() string {
	var entries []string
	for _, e := range s.Entries[:min(len(s.Entries), 5*maxNamed)] {
		entries = append(entries, fmt.Sprintf("%s %s (+%d −%d)", e.Verb, e.Path, e.Added, e.Removed))
	}
	if more := len(s.Entries) - len(entries); more > 0 {
		entries = append(entries, fmt.Sprint("and ", more, " more"))
	}
	return cmp.Or(strings.Join(entries, ", "), "no file")
}

// CountFiles is as in "1 file" or "3 files".
func CountFiles(n int) string {
	if n == 1 {
		return "1 file"
	}
	return fmt.Sprint(n, " files")
}

// meanwhileField is a sixth field, which marks an Entry of Meanwhile.
const meanwhileField = "meanwhile"

// String is the form in which a Summary is stored: a line of fields with tabs between them for each Entry, and a line for each note.
func (s Summary) String() string {
	var text strings.Builder
	for _, e := range s.Entries {
		text.WriteString(e.fields() + "\n")
	}
	for _, e := range s.Meanwhile {
		text.WriteString(e.fields() + "\t" + meanwhileField + "\n")
	}
	for _, note := range s.Notes {
		text.WriteString(strings.Join(strings.Fields(note), " ") + "\n")
	}
	return text.String()
}

func (e Entry) fields() string {
	return fmt.Sprintf("%s\t%d\t%d\t%s\t%s", e.Verb, e.Added, e.Removed, e.Path, e.Remark)
}

// ParseSummary takes whatever is no Entry for a note.
func ParseSummary(text string) (s Summary) {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		switch fields := strings.Split(line, "\t"); {
		case len(fields) == 5:
			s.Entries = append(s.Entries, parseEntry(fields))
		case len(fields) == 6 && fields[5] == meanwhileField:
			s.Meanwhile = append(s.Meanwhile, parseEntry(fields))
		default:
			s.Notes = append(s.Notes, line)
		}
	}
	return s
}

func parseEntry(fields []string) Entry {
	added, _ := strconv.Atoi(fields[1])
	removed, _ := strconv.Atoi(fields[2])
	return Entry{Verb(fields[0]), fields[3], added, removed, fields[4]}
}

// maxNamed is how many files a sentence names.
const maxNamed = 20

// Names lists paths in a sentence, and counts those beyond the first few.
func Names[P ~string](paths []P) string {
	var names []string
	for _, path := range paths[:min(len(paths), maxNamed)] {
		names = append(names, Spell(string(path)))
	}
	list := strings.Join(names, ", ")
	if more := len(paths) - maxNamed; more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return list
}
