package diff

import (
	"fmt"
	"slices"
	"strings"

	unified "github.com/sourcegraph/go-diff/diff"
)

// A Hunk is a run of changed lines, with some that are unchanged around them.
type Hunk struct {
	// OldStart and NewStart count the lines before it, in the two versions.
	OldStart, NewStart int
	Lines              []Line
}

// FirstChange returns the number of the line, in the new version, at which its changes begin.
func (h Hunk) FirstChange() int {
	return h.NewStart + 1 + max(slices.IndexFunc(h.Lines, func(l Line) bool { return l.Mark != ' ' }), 0)
}

// A Line is one line of a Hunk.
type Line struct {
	// Mark is '+', '-' or a space.
	Mark byte
	// Text has its line end, unless it is a file's last line and has none.
	Text string
}

// Hunks reads the Patch's. It returns none for a binary file, and for a tool's report that has no line numbers.
func (p Patch) Hunks() (hunks []Hunk) {
	// A file that has become a link has two patches.
	for text := p.Text; text != ""; {
		end := endOfPatch(text, 0)
		if start := strings.Index(text[:end], "\n@@ -"); start >= 0 {
			hunks = append(hunks, readHunks(text[start+1:end])...)
		}
		text = text[end:]
	}
	return hunks
}

func readHunks(text string) (hunks []Hunk) {
	parsed, err := unified.ParseHunksOptions([]byte(text), unified.ParseOptions{KeepCR: true})
	if err != nil {
		return nil
	}
	for _, from := range parsed {
		h := Hunk{OldStart: linesBefore(from.OrigStartLine, from.OrigLines), NewStart: linesBefore(from.NewStartLine, from.NewLines)}
		offset := 0
		for line := range strings.Lines(string(from.Body)) {
			offset += len(line)
			if offset == int(from.OrigNoNewlineAt) {
				line = strings.TrimSuffix(line, "\n")
			}
			if line == "" || !strings.ContainsRune("+- ", rune(line[0])) { // some tools trim an empty line's mark
				line = " " + line
			}
			h.Lines = append(h.Lines, Line{line[0], line[1:]})
		}
		hunks = append(hunks, h)
	}
	return hunks
}

// linesBefore allows for a side with no lines, whose number is that of the line before it.
func linesBefore(start, count int32) int {
	if count == 0 {
		return int(start)
	}
	return max(int(start)-1, 0)
}

// Old returns the Hunk's lines as they were.
func (h Hunk) Old() []string { return h.without('+') }

// New returns the Hunk's lines as they became.
func (h Hunk) New() []string { return h.without('-') }

func (h Hunk) without(mark byte) (lines []string) {
	for _, line := range h.Lines {
		if line.Mark != mark {
			lines = append(lines, line.Text)
		}
	}
	return lines
}

// Reversed returns the Hunk that takes this one back.
func (h Hunk) Reversed() Hunk {
	reversed := Hunk{OldStart: h.NewStart, NewStart: h.OldStart, Lines: slices.Clone(h.Lines)}
	for i, line := range h.Lines {
		switch line.Mark {
		case '+':
			reversed.Lines[i].Mark = '-'
		case '-':
			reversed.Lines[i].Mark = '+'
		}
	}
	return reversed
}

// Apply makes the hunks' changes, each at the place nearest to its own at which all its old lines stand. It reports false if one has none.
func Apply(content []byte, hunks []Hunk) ([]byte, bool) {
	lines := slices.Collect(strings.Lines(string(content)))
	// From the last to the first, so that the places of the others stay as they are.
	for _, h := range slices.Backward(hunks) {
		old := h.Old()
		at, found := nearest(lines, old, h.OldStart)
		if !found {
			return nil, false
		}
		lines = slices.Replace(lines, at, at+len(old), h.New()...)
	}
	return []byte(strings.Join(lines, "")), true
}

// Revert is Apply for taking hunks back.
func Revert(content []byte, hunks []Hunk) ([]byte, bool) {
	reversed := make([]Hunk, len(hunks))
	for i, h := range hunks {
		reversed[i] = h.Reversed()
	}
	return Apply(content, reversed)
}

func nearest(lines, wanted []string, expected int) (at int, found bool) {
	last := len(lines) - len(wanted)
	expected = min(max(expected, 0), last)
	for distance := 0; distance <= last; distance++ {
		for _, at := range []int{expected - distance, expected + distance} {
			if at >= 0 && at <= last && slices.Equal(lines[at:at+len(wanted)], wanted) {
				return at, true
			}
		}
	}
	return 0, false
}

// OnlyHunk returns the change that one hunk of a Comparison makes, by its index, to a file that has all the others.
func (c Contents) OnlyHunk(compared Comparison, index int) (File, error) {
	f, hunks := compared.File, compared.Hunks()
	switch {
	case index < 0 || index >= len(hunks):
		return f, fmt.Errorf("%s has no hunk %d; it has %d", compared.Path, index+1, len(hunks))
	case !f.Before.IsFile() || !f.After.IsFile(): // all of it is one change
		return f, nil
	}
	content, ok := Revert(c[f.After.Hash], hunks[index:index+1])
	if !ok {
		return f, fmt.Errorf("hunk %d of %s does not fit that file", index+1, compared.Path)
	}
	f.Before = f.After
	f.Before.Hash = c.Add(content)
	return f, nil
}
