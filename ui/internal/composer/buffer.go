package composer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"

	"turnview/ui/internal/draft"
)

const (
	maxUndo = 200
	// graphemeReach is longer than any grapheme that people type.
	graphemeReach = 256
)

// A snapshot is a document with its selection, which runs from the anchor to the caret.
type snapshot struct {
	doc           draft.Document
	anchor, caret int
}

// An editKind says which edits in a row are undone together.
type editKind int

const (
	single editKind = iota
	typing
	erasing
)

// A buffer is what is being edited, with no layout and no widget.
type buffer struct {
	snapshot
	undone, earlier []snapshot
	lastEdit        editKind
}

func (s snapshot) selection() (from, to int) { return min(s.anchor, s.caret), max(s.anchor, s.caret) }
func (s snapshot) hasSelection() bool        { return s.anchor != s.caret }
func (s snapshot) selected() draft.Document  { return s.doc.Slice(s.selection()) }

func (b *buffer) choose(anchor, caret int) {
	b.anchor, b.caret = anchor, caret
	b.lastEdit = single
}

func (b *buffer) move(to int, selecting bool) {
	if selecting {
		b.choose(b.anchor, to)
	} else {
		b.choose(to, to)
	}
}

// replace leaves the caret after what it has put in.
func (b *buffer) replace(from, to int, with draft.Document, kind editKind) {
	if from == to && with.Typed == "" {
		return
	}
	startsWord := kind == typing && from > 0 && b.doc.Typed[from-1] == ' ' && with.Typed != " "
	if kind == single || kind != b.lastEdit || startsWord || with.Typed == "\n" {
		b.earlier = append(b.earlier[max(len(b.earlier)-maxUndo+1, 0):], b.snapshot)
	}
	end := from + len(with.Typed)
	b.snapshot = snapshot{b.doc.Replace(from, to, with), end, end}
	b.undone = nil
	b.lastEdit = kind
}

func (b *buffer) insert(doc draft.Document, kind editKind) {
	from, to := b.selection()
	b.replace(from, to, doc, kind)
}

// erase removes the selection, or else what lies between the caret and a place.
func (b *buffer) erase(to int) {
	if b.hasSelection() {
		b.insert(draft.Document{}, single)
		return
	}
	from, to := min(b.caret, to), max(b.caret, to)
	kind := erasing
	if strings.Contains(b.doc.Typed[from:to], draft.Mark) {
		kind = single
	}
	b.replace(from, to, draft.Document{}, kind)
}

// adopt takes a document that was changed elsewhere, as a step that can be undone. The caret keeps its distance from the end.
func (b *buffer) adopt(doc draft.Document) {
	after := b.doc.Typed[b.caret:]
	b.replace(0, len(b.doc.Typed), doc, single)
	if strings.HasSuffix(doc.Typed, after) {
		b.move(len(doc.Typed)-len(after), false)
	}
}

func (b *buffer) undo() { b.step(&b.earlier, &b.undone) }
func (b *buffer) redo() { b.step(&b.undone, &b.earlier) }

func (b *buffer) step(from, to *[]snapshot) {
	if len(*from) == 0 {
		return
	}
	last := len(*from) - 1
	*to = append(*to, b.snapshot)
	b.snapshot = (*from)[last]
	*from = (*from)[:last]
	b.lastEdit = single
	// An image that was refused does not come back.
	for _, chip := range slices.Clone(b.doc.Chips) {
		if chip.Failed {
			b.doc = b.doc.Without(chip)
			b.move(len(b.doc.Typed), false)
		}
	}
}

func nextGrapheme(text string, at int) int {
	if strings.HasPrefix(text[at:], draft.Mark) {
		return at + len(draft.Mark)
	}
	return at + len(graphemes.FromString(text[at:]).First())
}

func previousGrapheme(text string, at int) int {
	start := max(at-graphemeReach, 0)
	for start > 0 && !utf8.RuneStart(text[start]) {
		start--
	}
	for start < at {
		next := nextGrapheme(text[:at], start)
		if next == at {
			break
		}
		start = next
	}
	return start
}

// A class is a kind of character. A word is a run of one class.
type class int

const (
	space class = iota
	letter
	ideograph
	punctuation
	chipMark
)

func classAt(text string, at int) class {
	switch r, _ := utf8.DecodeRuneInString(text[at:]); {
	case unicode.IsSpace(r):
		return space
	case string(r) == draft.Mark:
		return chipMark
	case unicode.Is(unicode.Han, r):
		return ideograph
	case r == '_' || unicode.In(r, unicode.L, unicode.N, unicode.M):
		return letter
	default:
		return punctuation
	}
}

func runEnd(text string, at int, of class) int {
	for at < len(text) && classAt(text, at) == of {
		_, size := utf8.DecodeRuneInString(text[at:])
		at += size
		if of == chipMark {
			break
		}
	}
	return at
}

func runStart(text string, at int, of class) int {
	for at > 0 {
		_, size := utf8.DecodeLastRuneInString(text[:at])
		if classAt(text, at-size) != of {
			break
		}
		at -= size
		if of == chipMark {
			break
		}
	}
	return at
}

func nextWord(text string, at int) int {
	at = runEnd(text, at, space)
	return runEnd(text, at, classAt(text, at))
}

func previousWord(text string, at int) int {
	at = runStart(text, at, space)
	return runStart(text, at, classAt(text, previousGrapheme(text, at)))
}

func wordAround(text string, at int) (from, to int) {
	if at == len(text) || text[at] == '\n' {
		at = previousGrapheme(text, at)
	}
	of := classAt(text, at)
	to = runEnd(text, at, of)
	return runStart(text, to, of), to
}

func paragraphAround(text string, at int) (from, to int) {
	to = len(text)
	if end := strings.IndexByte(text[at:], '\n'); end >= 0 {
		to = at + end
	}
	return strings.LastIndexByte(text[:at], '\n') + 1, to
}
