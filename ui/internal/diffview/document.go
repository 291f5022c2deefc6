package diffview

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"turnview/session/client"
)

// A place is a row of a file, and a byte of its text. In the zero place a diff begins.
type place struct{ file, row, offset int }

func (p place) compare(other place) int {
	return cmp.Or(cmp.Compare(p.file, other.file), cmp.Compare(p.row, other.row), cmp.Compare(p.offset, other.offset))
}

func (p place) rowStart() place { return place{p.file, p.row, 0} }

// A document is the files, and the reader's places in them. It knows no pixels.
type document struct {
	files     []*File
	bothSides bool
	// top is the first row on view. The selection lies between anchor and cursor.
	top, cursor, anchor place
	// side is the one that is selected while both are shown.
	side int
}

func (d *document) rowsOf(file int) []row {
	f := d.files[file]
	if f.rows == nil {
		f.makeRows(d.bothSides)
	}
	return f.rows
}

func (d *document) rowAt(p place) row { return d.rowsOf(p.file)[p.row] }

// step goes a row down, or up for a negative direction. It reports false at either end.
func (d *document) step(p place, direction int) (place, bool) {
	switch {
	case direction > 0 && p.row+1 < len(d.rowsOf(p.file)):
		return place{p.file, p.row + 1, 0}, true
	case direction > 0 && p.file+1 < len(d.files):
		return place{file: p.file + 1}, true
	case direction < 0 && p.row > 0:
		return place{p.file, p.row - 1, 0}, true
	case direction < 0 && p.file > 0:
		return place{p.file - 1, len(d.rowsOf(p.file-1)) - 1, 0}, true
	default:
		return p, false
	}
}

func (d *document) last() place {
	file := len(d.files) - 1
	return place{file, len(d.rowsOf(file)) - 1, 0}
}

// lineOn returns a row's line on the selected side, or nil.
func (d *document) lineOn(r row) *line {
	switch {
	case r.kind != lineRow:
		return nil
	case d.bothSides && d.side == oldSide:
		return r.left
	default:
		return r.right
	}
}

// A bookmark finds a place again after the rows have changed.
type bookmark struct {
	path   string
	row    row
	offset int
}

func (d *document) bookmark(p place) bookmark {
	return bookmark{d.files[p.file].Path, d.rowAt(p), p.offset}
}

// find goes to the row that is most like the bookmark's, or if its file has gone to the one after that.
func (d *document) find(b bookmark) place {
	file, found := slices.BinarySearchFunc(d.files, b.path, func(f *File, path string) int { return strings.Compare(f.Path, path) })
	if !found || b.row.kind == headerRow {
		return place{file: min(file, len(d.files)-1)}
	}
	best, least := place{file: file}, math.MaxInt
	for i, r := range d.rowsOf(file) {
		if distance := b.distanceTo(r); distance < least {
			best, least = place{file, i, 0}, distance
		}
	}
	if r := d.rowAt(best); r.kind == lineRow && b.row.kind == lineRow && r.line().text == b.row.line().text {
		best.offset = b.offset
	}
	return best
}

// distanceTo goes by the old side's numbers first, since those stay while the agent works.
func (b bookmark) distanceTo(r row) int {
	const oldWeight, otherText = 1 << 10, 1 << 20
	wanted, l := b.row.line(), r.line()
	switch {
	case wanted == nil && r.kind == b.row.kind && r.text == b.row.text && r.comment.ID == b.row.comment.ID:
		return 0
	case b.row.kind == commentRow && l != nil:
		return otherText + abs(l.new-b.row.comment.Start-b.row.comment.Count)
	case wanted == nil || l == nil:
		return math.MaxInt
	}
	if r.left != nil && wanted.mark == '-' {
		l = r.left
	}
	distance := abs(l.old-wanted.old)*oldWeight + abs(l.new-wanted.new)
	if wanted.hidden > 0 { // it may have been opened, and then its first line takes its place
		return abs((l.old - max(l.hidden, 1)) - (wanted.old - wanted.hidden))
	}
	if l.text != wanted.text || l.mark != wanted.mark {
		distance += otherText
	}
	return distance
}

func abs(n int) int { return max(n, -n) }

// keepingPlaces runs what changes files or their rows, and leaves the reader at the same lines.
func (d *document) keepingPlaces(change func()) {
	places := []*place{&d.top, &d.cursor, &d.anchor}
	var bookmarks []bookmark
	for _, p := range places {
		if len(d.files) > 0 {
			bookmarks = append(bookmarks, d.bookmark(*p))
		}
	}
	change()
	for i, p := range places {
		*p = place{}
		if len(bookmarks) > 0 && len(d.files) > 0 {
			*p = d.find(bookmarks[i])
		}
	}
}

// replace takes the files of a newer review. One that has not changed stays as the reader has it.
func (d *document) replace(sources []*client.ReviewFile) {
	known := map[string]*File{}
	for _, f := range d.files {
		known[f.Path] = f
	}
	d.files = make([]*File, len(sources))
	for i, source := range sources {
		old := known[source.Path]
		delete(known, source.Path)
		// Git's ids of the two contents are in the text.
		if old != nil && old.Text == source.Text && old.Remark == source.Remark {
			old.ReviewFile, old.Marked = source, source.Reviewed
			d.files[i] = old
			continue
		}
		d.files[i] = newFile(source)
		if old != nil && old.Marked == source.Reviewed {
			d.files[i].folded = old.folded
		}
		if old != nil && len(old.opened) > 0 && len(old.Hunks()) == len(source.Hunks()) {
			d.files[i].opened = old.opened
		}
	}
}

func (d *document) setComments(comments []client.Comment) {
	byPath := map[string][]client.Comment{}
	for _, c := range comments {
		byPath[c.Path] = append(byPath[c.Path], c)
	}
	for _, f := range d.files {
		if len(f.comments)+len(byPath[f.Name()]) > 0 {
			f.comments, f.rows = byPath[f.Name()], nil
		}
	}
}

func (d *document) selection() (from, to place) {
	if d.anchor.compare(d.cursor) <= 0 {
		return d.anchor, d.cursor
	}
	return d.cursor, d.anchor
}

// selectedIn returns the selected part of the text of a row's line, which may reach past its end.
func (d *document) selectedIn(p place) stretch {
	from, to := d.selection()
	if from == to || p.compare(from.rowStart()) < 0 || p.compare(to) > 0 {
		return stretch{}
	}
	s := stretch{0, math.MaxInt}
	if p == from.rowStart() {
		s.from = from.offset
	}
	if p == to.rowStart() {
		s.to = to.offset
	}
	return s
}

// selectedText has the lines exactly as their files do, with no number or mark.
func (d *document) selectedText() string {
	var text strings.Builder
	from, to := d.selection()
	for p, more := from.rowStart(), from != to; more && p.compare(to) <= 0; p, more = d.step(p, 1) {
		if l, s := d.lineOn(d.rowAt(p)), d.selectedIn(p); l != nil {
			if text.Len() > 0 && s.to > 0 && !strings.HasSuffix(text.String(), "\n") {
				text.WriteByte('\n') // after a file's last line, which has none
			}
			text.WriteString(l.text[min(s.from, len(l.text)):min(s.to, len(l.text))])
		}
	}
	return text.String()
}

// commentOn returns a comment with no text on the selected lines of the cursor's file, or else on the cursor's. It reports false if there are none.
func (d *document) commentOn() (c client.Comment, ok bool) {
	from, to := d.selection()
	if from != to && to.offset == 0 && to.row > 0 {
		to.row-- // the selection ends with the line before
	}
	for i, r := range d.rowsOf(d.cursor.file) {
		p := place{d.cursor.file, i, 0}
		if r.kind != lineRow || p.compare(from.rowStart()) < 0 || p.compare(to) > 0 {
			continue
		}
		l := cmp.Or(d.lineOn(r), r.line())
		if !ok {
			c.Start = l.new
			if l.mark != '-' {
				c.Start--
			}
		}
		ok = true
		c.Rows = append(c.Rows, string(l.mark)+l.bare())
		if l.mark != '-' {
			c.Count = l.new - c.Start
		}
	}
	if !slices.ContainsFunc(c.Rows, func(row string) bool { return row[0] == '-' }) {
		c.Rows = nil
	}
	c.Path = d.files[d.cursor.file].Name()
	return c, ok
}
