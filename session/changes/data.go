package changes

import (
	"turnview/session/internal/diff"
	"turnview/session/internal/undo"
)

// MaxFile is the largest file whose content is kept, and MaxSet bounds all that is kept of a turn.
const (
	MaxFile = diff.MaxFile
	MaxSet  = diff.MaxSet
)

// A Verb is what became of a file.
type Verb string

// The verbs.
const (
	Created = Verb(diff.Created)
	Edited  = Verb(diff.Edited)
	Deleted = Verb(diff.Deleted)
	Renamed = Verb(diff.Renamed)
)

// An Entry is a changed file, as people are told of it.
type Entry struct {
	Verb Verb
	// Path is as [Spell] gives it.
	Path           string
	Added, Removed int
	Remark         string
}

func entryOf(e diff.Entry) Entry { return Entry{Verb(e.Verb), e.Path, e.Added, e.Removed, e.Remark} }

func (e Entry) inner() diff.Entry {
	return diff.Entry{Verb: diff.Verb(e.Verb), Path: e.Path, Added: e.Added, Removed: e.Removed, Remark: e.Remark}
}

// A Patch is one file's part of a diff.
type Patch struct {
	Entry
	// Text is in git's unified format.
	Text string
}

func patchOf(p diff.Patch) Patch { return Patch{entryOf(p.Entry), p.Text} }

// A Summary is what a turn ends with.
type Summary struct {
	Entries []Entry
	// Notes are sentences of one line.
	Notes []string
}

func summaryOf(s diff.Summary) Summary { return Summary{convert(s.Entries, entryOf), s.Notes} }

func (s Summary) inner() diff.Summary {
	return diff.Summary{Entries: convert(s.Entries, Entry.inner), Notes: s.Notes}
}

// Totals is as in "3 files · +12 −4".
func (s Summary) Totals() string { return s.inner().Totals() }

// String is the form in which a Summary is stored.
func (s Summary) String() string { return s.inner().String() }

// Spell puts a name in quotes, with escapes, if it could be mistaken otherwise.
func Spell(path string) string { return diff.Spell(path) }

// Summarise has one Entry for a file that has several Patches.
func Summarise(patches []Patch) Summary {
	return summaryOf(diff.Summarise(convert(patches, func(p Patch) diff.Patch { return diff.Patch{Entry: p.inner()} })))
}

// ParseSummary leaves out the files that changed meanwhile, and takes whatever else is no Entry for a note.
func ParseSummary(text string) Summary { return summaryOf(diff.ParseSummary(text)) }

// Reported makes Patches of a tool call's diff. One that names no file is about the call's subject.
func Reported(subject, text string) []Patch { return convert(diff.Reported(subject, text), patchOf) }

// An Effect is what undoing does to a file.
type Effect string

// The first three change the file. These others, and any that is not named here, leave it as it is.
const (
	Restore      = Effect(undo.Restore)
	BringBack    = Effect(undo.BringBack)
	Remove       = Effect(undo.Remove)
	Already      = Effect(undo.Already)
	ChangedSince = Effect(undo.ChangedSince)
	TooLarge     = Effect(undo.TooLarge)
	MovedIn      = Effect(undo.MovedIn)
	Failed       = Effect(undo.Failed)
)

// A Step is one file's part in an undo.
type Step struct {
	// Path is as [Spell] gives it.
	Path   string
	Effect Effect
	// Err is why it Failed.
	Err error
}

func stepOf(s undo.Step) Step { return Step{s.Path, Effect(s.Effect), s.Err} }
func (s Step) inner() undo.Step {
	return undo.Step{Path: s.Path, Effect: undo.Effect(s.Effect), Err: s.Err}
}

// Acts reports whether the Step changes its file.
func (s Step) Acts() bool { return s.inner().Acts() }

func (s Step) String() string { return s.inner().String() }

func convert[From, To any](values []From, to func(From) To) (converted []To) {
	for _, value := range values {
		converted = append(converted, to(value))
	}
	return converted
}
