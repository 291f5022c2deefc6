// Package diffview is the widget that shows a diff. It reads, sets and colours only the files that are on view.
package diffview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"turnview/session/client"
)

// A file with more than largeChange changed lines, or a patch of more than largePatch bytes, starts folded.
const largeChange, largePatch = 1500, 300_000

// A File is one file's change, with what the reader has done to it.
type File struct {
	*client.ReviewFile
	// Marked is whether it shows as reviewed.
	Marked bool

	folded bool
	// details is nil until they have been read, which is asked for once.
	details *Details
	asked   bool
	// opened has, by the index of the hunk that follows them, how many unchanged lines are shown at each end of a gap.
	opened   map[int]opening
	comments []client.Comment
	// rows is nil until the File is on view, and again after any change to it.
	rows []row
	// digits is the width of its line numbers. With showsCR, its changed lines differ in their line ends.
	digits  int
	showsCR bool
}

type opening struct{ top, bottom int }

func newFile(source *client.ReviewFile) *File {
	f := &File{ReviewFile: source, Marked: source.Reviewed, opened: map[int]opening{}}
	f.folded = f.Marked || f.Generated || f.isLarge()
	return f
}

func (f *File) isLarge() bool { return f.Added+f.Removed > largeChange || len(f.Text) > largePatch }

// weight is about how many rows it has. It is known without reading the patch.
func (f *File) weight() float64 {
	if f.folded {
		return 1.5
	}
	return float64(f.Added+f.Removed) + 8
}

// remarks says what kind of change it is, unless that is a plain edit.
func (f *File) remarks() string {
	var remarks []string
	if f.Verb != "edited" {
		remarks = append(remarks, strings.Replace(string(f.Verb), string(client.Created), "new", 1))
	}
	if f.Remark != "" && !strings.HasPrefix(f.Remark, "mode ") {
		remarks = append(remarks, f.Remark)
	}
	if f.headerHas("\nold mode ") {
		remarks = append(remarks, "mode")
	}
	if f.headerHas(" 120000\n") {
		remarks = append(remarks, "link")
	}
	if f.Generated {
		remarks = append(remarks, "generated")
	} else if f.isLarge() {
		remarks = append(remarks, "large")
	}
	return strings.Replace(strings.Join(remarks, ", "), "renamed, from", "renamed from", 1)
}

// headerHas looks in git's own lines, before the first hunk.
func (f *File) headerHas(text string) bool {
	header, _, _ := strings.Cut(f.Text, "\n@@")
	return strings.Contains(header+"\n", text)
}

// A line is one of a file's, on one side or on both.
type line struct {
	// mark is '+', '-' or a space. text has its line end, if it has one.
	mark byte
	text string
	// old and new count from 1. On a side that lacks the line, they are those of the line before.
	old, new int
	// hunk counts from 1, and is 0 for a line of a gap.
	hunk int
	// partner is the line that this one has become or has come from, if any.
	partner *line
	// hidden is set for what only stands for that many unchanged lines, up to old and new. gap is then their index.
	hidden, gap int
}

// bare is the text without its line end.
func (l *line) bare() string { return strings.TrimSuffix(strings.TrimSuffix(l.text, "\n"), "\r") }

// linesOf returns the lines of a patch in order, with as much of the gaps between its hunks as has been opened. content is empty until it is known.
func linesOf(patch client.Patch, content []string, opened map[int]opening) (lines []*line) {
	old, current := 0, 0
	addGap := func(index, size int) {
		open := opened[index]
		if current+size > len(content) {
			open = opening{}
		}
		for i := 0; i < size; i++ {
			if hidden := size - open.top - open.bottom; i == open.top && hidden > 0 {
				old, current, i = old+hidden, current+hidden, i+hidden-1
				lines = append(lines, &line{old: old, new: current, hidden: hidden, gap: index})
				continue
			}
			old, current = old+1, current+1
			lines = append(lines, &line{mark: ' ', text: content[current-1], old: old, new: current})
		}
	}
	hunks := patch.Hunks()
	for i, hunk := range hunks {
		addGap(i, hunk.NewStart-current)
		old, current = hunk.OldStart, hunk.NewStart
		for _, l := range hunk.Lines {
			if l.Mark != '+' {
				old++
			}
			if l.Mark != '-' {
				current++
			}
			lines = append(lines, &line{mark: l.Mark, text: l.Text, old: old, new: current, hunk: i + 1})
		}
	}
	addGap(len(hunks), len(content)-current)
	return lines
}

// A row is a part of a File that the cursor can be on.
type row struct {
	kind rowKind
	// right is the line of a lineRow, and left the old one beside it while both sides are shown. Either may then be nil.
	left, right *line
	// text is a noteRow's.
	text    string
	comment client.Comment
}

type rowKind int

const (
	headerRow rowKind = iota
	lineRow
	gapRow
	noteRow
	imageRow
	commentRow
)

// line returns the row's line, the new one if it has two.
func (r row) line() *line { return cmp.Or(r.right, r.left) }

func (f *File) content() []string {
	if f.details == nil {
		return nil
	}
	return f.details.lines
}

func (f *File) makeRows(bothSides bool) {
	f.rows = []row{{kind: headerRow}}
	if f.folded {
		return
	}
	lines := linesOf(f.Patch, f.content(), f.opened)
	f.digits = 2
	if len(lines) > 0 {
		last := lines[len(lines)-1]
		f.digits = max(len(fmt.Sprint(max(last.old, last.new))), 2)
	}
	for _, note := range f.notes(lines) {
		f.rows = append(f.rows, row{kind: noteRow, text: note})
	}
	if f.details != nil && f.details.hasImages() {
		f.rows = append(f.rows, row{kind: imageRow})
	}
	for len(lines) > 0 {
		lines = lines[f.addRun(lines, bothSides):]
	}
	f.addComments()
}

// addRun adds one line that has not changed, or else some removed lines and the added ones that follow. It returns how many.
func (f *File) addRun(lines []*line, bothSides bool) int {
	switch first := lines[0]; {
	case first.hidden > 0:
		f.rows = append(f.rows, row{kind: gapRow, right: first})
		return 1
	case first.mark == ' ':
		f.rows = append(f.rows, row{kind: lineRow, left: first, right: first})
		return 1
	}
	removed := lines[:runOf(lines, '-')]
	added := lines[len(removed):][:runOf(lines[len(removed):], '+')]
	for i := range min(len(removed), len(added)) {
		removed[i].partner, added[i].partner = added[i], removed[i]
	}
	if !bothSides {
		for _, l := range lines[:len(removed)+len(added)] {
			f.rows = append(f.rows, row{kind: lineRow, right: l})
		}
		return len(removed) + len(added)
	}
	for i := range max(len(removed), len(added)) {
		r := row{kind: lineRow}
		if i < len(removed) {
			r.left = removed[i]
		}
		if i < len(added) {
			r.right = added[i]
		}
		f.rows = append(f.rows, r)
	}
	return len(removed) + len(added)
}

func runOf(lines []*line, mark byte) (count int) {
	for count < len(lines) && lines[count].mark == mark {
		count++
	}
	return count
}

// addComments puts each under its last line, or under the gap that hides that.
func (f *File) addComments() {
	for _, c := range f.comments {
		at := len(f.rows)
		for i, r := range f.rows {
			if l := r.line(); l != nil && c.Count > 0 && l.new >= c.Start+c.Count {
				at = i + 1
				break
			} else if l != nil && c.Count == 0 && l.new > c.Start {
				at = i
				break
			}
		}
		for at < len(f.rows) && f.rows[at].kind == commentRow {
			at++
		}
		f.rows = slices.Insert(f.rows, at, row{kind: commentRow, comment: c})
	}
}

// notes says in words what lines cannot show.
func (f *File) notes(lines []*line) (notes []string) {
	if _, after, found := strings.Cut(f.Text, "\nnew mode "); found && f.headerHas("\nold mode ") {
		if strings.HasPrefix(after, "100755") {
			notes = append(notes, "It has become executable.")
		} else {
			notes = append(notes, "It is no longer executable.")
		}
	}
	if note := f.noteLineEnds(lines); note != "" {
		notes = append(notes, note)
	}
	hasHunks := slices.ContainsFunc(lines, func(l *line) bool { return l.hunk > 0 })
	switch {
	case hasHunks:
	case f.IsBinary() && f.details != nil && f.details.Problem == nil:
		notes = append(notes, f.details.describeBinary())
	case f.IsBinary():
		notes = append(notes, "A binary or very large file.")
	case f.Verb == client.Renamed:
		notes = append(notes, "Its content is the same.")
	case !strings.HasPrefix(f.Text, "diff --git "): // a tool's report with no line numbers, or why there is no diff
		notes = append(notes, strings.Split(strings.TrimSuffix(strings.TrimPrefix(f.Text, "# "), "\n"), "\n")...)
	case len(notes) == 0:
		notes = append(notes, "An empty file.")
	}
	return notes
}

func (f *File) noteLineEnds(lines []*line) string {
	type kind struct {
		mark byte
		crlf bool
	}
	seen := map[kind]bool{}
	for _, l := range lines {
		if l.hunk > 0 && strings.HasSuffix(l.text, "\n") {
			seen[kind{l.mark, strings.HasSuffix(l.text, "\r\n")}] = true
		}
	}
	has := func(crlf bool) bool { return seen[kind{'+', crlf}] || seen[kind{'-', crlf}] || seen[kind{' ', crlf}] }
	f.showsCR = has(true) && has(false)
	switch {
	case !f.showsCR:
		return ""
	case seen[kind{'-', false}] && seen[kind{'+', true}] && !seen[kind{'+', false}]:
		return "Line endings have changed from LF to CRLF."
	case seen[kind{'-', true}] && seen[kind{'+', false}] && !seen[kind{'+', true}]:
		return "Line endings have changed from CRLF to LF."
	default:
		return "It has both LF and CRLF line endings."
	}
}

// openGap shows more of a gap at each end that has a hunk, or all of it if little would stay hidden.
func (f *File) openGap(gap *line) {
	const step = 20
	open := f.opened[gap.gap]
	switch isLast := gap.new == len(f.content()); {
	case gap.hidden <= 3*step:
		open.top += gap.hidden
	case isLast:
		open.top += step
	case gap.gap == 0:
		open.bottom += step
	default:
		open.top += step
		open.bottom += step
	}
	f.opened[gap.gap] = open
}
