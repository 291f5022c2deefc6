package diffview

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"

	"turnview/ptyhost/history"
	"turnview/session/client"
)

// maxMatches bounds the memory of a find.
const maxMatches = 100_000

// A finding is the state of a find. It has no pattern while there is none.
type finding struct {
	pattern   *regexp.Regexp
	wholeWord bool
	matches   []match
	// current counts from 1.
	current  int
	counting bool
}

// A match is in a line of a file, whether that is folded or not.
type match struct {
	path     string
	mark     byte
	old, new int
	stretch
}

func (m match) isIn(l *line) bool {
	return l != nil && l.mark == m.mark && l.old == m.old && l.new == m.new
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func (f finding) stretchesIn(text string) (found []stretch) {
	for _, at := range f.pattern.FindAllStringIndex(text, 1000) {
		before, _ := utf8.DecodeLastRuneInString(text[:at[0]])
		after, _ := utf8.DecodeRuneInString(text[at[1]:])
		if at[0] < at[1] && (!f.wholeWord || !isWordRune(before) && !isWordRune(after)) {
			found = append(found, stretch{at[0], at[1]})
		}
	}
	return found
}

// in returns the matches in a line, and the current one if it is there.
func (f finding) in(file *File, l *line) (all []stretch, current stretch) {
	if f.pattern == nil {
		return nil, current
	}
	if f.current > 0 && f.matches[f.current-1].path == file.Path && f.matches[f.current-1].isIn(l) {
		current = f.matches[f.current-1].stretch
	}
	return f.stretchesIn(l.bare()), current
}

// Find begins a find, or with no text ends it. The count that it returns, unless nil, is for another goroutine, and
// what that returns for the UI thread again. With goes, the View then goes to the first match from the cursor on.
func (v *View) Find(query history.Query, goes bool) (count func(context.Context) func(), err error) {
	defer v.Refresh()
	earlier := v.find.current
	v.find = finding{}
	if query.Text == "" {
		return nil, nil
	}
	pattern, err := compile(query)
	if err != nil {
		return nil, err
	}
	asked := finding{pattern: pattern, wholeWord: query.Word, counting: true}
	v.find = asked
	type searched struct {
		patch   client.Patch
		content []string
		opened  map[int]opening
	}
	var files []searched
	for _, f := range v.files {
		files = append(files, searched{f.Patch, f.content(), maps.Clone(f.opened)})
	}
	return func(ctx context.Context) func() {
		var matches []match
		for _, f := range files {
			if ctx.Err() != nil || len(matches) >= maxMatches {
				break
			}
			for _, l := range linesOf(f.patch, f.content, f.opened) {
				for _, s := range asked.stretchesIn(l.bare()) {
					matches = append(matches, match{f.patch.Path, l.mark, l.old, l.new, s})
				}
			}
		}
		return func() {
			if v.find.pattern != pattern {
				return
			}
			v.find.matches, v.find.counting, v.find.current = matches, false, min(earlier, len(matches))
			if goes {
				v.find.current = v.matchesBeforeCursor()
				v.FindNext(1)
			}
		}
	}, nil
}

func compile(query history.Query) (*regexp.Regexp, error) {
	pattern := query.Text
	if !query.Regexp {
		pattern = regexp.QuoteMeta(pattern)
	}
	_, err := syntax.Parse(pattern, syntax.Perl)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("%s: %s", bad.Code, bad.Expr)
	}
	if !query.Case {
		pattern = "(?i)" + pattern
	}
	return regexp.Compile(pattern)
}

func (v *View) matchesBeforeCursor() int {
	f, _, number := v.Here()
	if f == nil {
		return 0
	}
	if v.cursor.row == 0 {
		number = 0
	}
	return max(slices.IndexFunc(v.find.matches, func(m match) bool { return m.path > f.Path || m.path == f.Path && m.new >= number }), 0)
}

// FindNext goes to the next match, or for a negative direction to the one before, and round. It unfolds that match's file.
func (v *View) FindNext(direction int) {
	total := len(v.find.matches)
	if total == 0 {
		return
	}
	v.find.current = (v.find.current-1+direction+2*total)%total + 1
	m := v.find.matches[v.find.current-1]
	file := slices.IndexFunc(v.files, func(f *File) bool { return f.Path == m.path })
	if file < 0 {
		return
	}
	v.fold(v.files[file], false)
	row := slices.IndexFunc(v.rowsOf(file), func(r row) bool { return m.isIn(r.left) || m.isIn(r.right) })
	v.cursor = place{file, max(row, 0), 0}
	v.anchor = v.cursor
	v.centre(v.cursor)
	v.Refresh()
}

// Matches returns the state of the find.
func (v *View) Matches() history.Matches {
	return history.Matches{Current: v.find.current, Total: len(v.find.matches), Counting: v.find.counting}
}
