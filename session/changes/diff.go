package changes

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

// A Patch is one file's part of a diff.
type Patch struct {
	Entry
	// Text is in git's unified format.
	Text string
}

// Diff has the person's git compare the two sides, in a repository that is thrown away. It finds renames.
func (s Set) Diff(ctx context.Context) (patches []Patch, err error) {
	var stream bytes.Buffer
	var sides [2]strings.Builder
	for _, f := range s.files {
		if !f.kept() {
			entry := Entry{Verb: verbOf(f.Before.Exists, f.After.Exists), Path: Spell(string(f.Path)), Remark: "too large to keep"}
			patches = append(patches, Patch{entry, fmt.Sprintf("# %s was %s, and is too large to show or undo\n", entry.Path, entry.Verb)})
			continue
		}
		for i, v := range []version{f.Before, f.After} {
			if content := s.contents[v.Hash]; v.Exists {
				fmt.Fprintf(&sides[i], "M %s inline %s\ndata %d\n%s\n", v.gitMode(), quoteForGit(f.Path), len(content), content)
			}
		}
	}
	for i, branch := range []string{"before", "after"} {
		fmt.Fprintf(&stream, "commit refs/heads/%s\ncommitter Turnview <> 0 +0000\ndata 0\n%s\n", branch, sides[i].String())
	}
	repository, err := os.MkdirTemp("", "turnview-diff-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(repository) }()
	g := ours(repository, "")
	if err = create(ctx, repository, ""); err == nil {
		_, err = g.run(ctx, &stream, "fast-import", "--quiet")
	}
	var output string
	if err == nil {
		output, err = g.run(ctx, nil, "diff-tree", "-r", "-z", "-M", "--raw", "--patch", "before", "after")
	}
	patches = append(parseDiff(output), patches...)
	slices.SortStableFunc(patches, func(a, b Patch) int { return strings.Compare(a.Path, b.Path) })
	return patches, err
}

func quoteForGit(path []byte) string {
	quoted := []byte{'"'}
	for _, b := range path {
		quoted = fmt.Appendf(quoted, `\%03o`, b)
	}
	return string(quoted) + `"`
}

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

var patchStart = regexp.MustCompile(`(?m)^diff --git `)

// parseDiff reads git's list of files, and then their patches in the same order.
func parseDiff(output string) (patches []Patch) {
	next := func() (field string) {
		field, output, _ = strings.Cut(output, "\x00")
		return field
	}
	var parts []int
	for strings.HasPrefix(output, ":") {
		fields := strings.Fields(next())
		status, entry := fields[len(fields)-1][0], Entry{Path: Spell(next())}
		if entry.Verb = verbOf(status != 'A', status != 'D'); status == 'R' {
			entry.Verb, entry.Remark, entry.Path = Renamed, "from "+entry.Path, Spell(next())
		} else if status == 'M' && fields[0][1:] != fields[1] {
			entry.Remark = "mode " + fields[1][3:]
		}
		// A file that has become a link is deleted and then created.
		patches, parts = append(patches, Patch{Entry: entry}), append(parts, map[bool]int{false: 1, true: 2}[status == 'T'])
	}
	output = strings.TrimPrefix(output, "\x00")
	starts := append(patchStart.FindAllStringIndex(output, -1), []int{len(output)})
	for i := range patches {
		p, count := &patches[i], min(parts[i], len(starts)-1)
		p.Text, starts = output[starts[0][0]:starts[count][0]], starts[count:]
		if p.Added, p.Removed = countLines(p.Text); strings.Contains(p.Text, "\nBinary files ") {
			p.Remark = strings.TrimPrefix(p.Remark+", binary", ", ")
		}
	}
	return patches
}

func countLines(patch string) (added, removed int) {
	inHunks := !strings.HasPrefix(patch, "--- ")
	for line := range strings.Lines(patch) {
		switch {
		case strings.HasPrefix(line, "diff --git "), line[0] == '@':
			inHunks = line[0] == '@'
		case inHunks && line[0] == '+':
			added++
		case inHunks && line[0] == '-':
			removed++
		}
	}
	return added, removed
}

var reportedHeading = regexp.MustCompile(`(?m)^--- (.*)\n\+\+\+ (.*)`)

// Reported makes Patches of a tool call's diff. One that names no file is about the call's subject.
func Reported(subject, diff string) (patches []Patch) {
	diff = strings.TrimSuffix(diff, "\n") + "\n"
	if !reportedHeading.MatchString(diff) {
		subject = strings.ReplaceAll(subject, "\n", " ")
		if !strings.HasPrefix(diff, "@@") {
			diff = "@@\n" + diff
		}
		diff = "--- " + subject + "\n+++ " + subject + "\n" + diff
	}
	headings := append(reportedHeading.FindAllStringSubmatchIndex(diff, -1), []int{len(diff)})
	for i, at := range headings[:len(headings)-1] {
		from, to := diff[at[2]:at[3]], diff[at[4]:at[5]]
		p := Patch{Entry{Verb: verbOf(from != "/dev/null", to != "/dev/null"), Path: Spell(to)}, diff[at[0]:headings[i+1][0]]}
		if p.Verb == Deleted {
			p.Path = Spell(from)
		} else if p.Verb == Edited && from != to {
			p.Verb, p.Remark = Renamed, "from "+Spell(from)
		}
		p.Added, p.Removed = countLines(p.Text)
		patches = append(patches, p)
	}
	return patches
}
