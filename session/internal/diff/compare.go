package diff

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"turnview/session/internal/git"
)

// A Patch is one file's part of a diff.
type Patch struct {
	Entry
	// Text is in git's unified format.
	Text string
}

// IsBinary reports whether git has shown no lines of the file, since it is no text.
func (p Patch) IsBinary() bool {
	return p.Added+p.Removed == 0 && strings.Contains(p.Text, "\nBinary files ")
}

// A Comparison is a Patch with the versions that it lies between.
type Comparison struct {
	Patch
	// File has the new path of a file that was renamed, and From the old one.
	File File
	From Path
}

// Parts returns the Comparison as changes to one path each, which makes two of a rename.
func (c Comparison) Parts() []File {
	if c.From == "" {
		return []File{c.File}
	}
	return []File{{Path: c.From, Before: c.File.Before}, {Path: c.File.Path, After: c.File.After}}
}

// Diff returns the patches of the Set's Files.
func (s Set) Diff(ctx context.Context) (patches []Patch, err error) {
	compared, err := s.Compare(ctx)
	for _, c := range compared {
		patches = append(patches, c.Patch)
	}
	return patches, err
}

// Compare has git compare the two sides of the Set's Files, in a repository that is thrown away. It finds renames.
func (s Set) Compare(ctx context.Context) (compared []Comparison, err error) {
	byPath := map[Path]File{}
	for _, f := range s.Files {
		if f.Kept() {
			byPath[f.Path] = f
		} else {
			compared = append(compared, Comparison{Patch: unkeptPatch(f), File: f})
		}
	}
	var output string
	if len(byPath) > 0 {
		output, err = s.runDiff(ctx)
	}
	for _, c := range ReadComparisons(output) {
		before := byPath[cmp.Or(c.From, c.File.Path)].Before
		c.File = byPath[c.File.Path]
		c.File.Before = before
		compared = append(compared, c)
	}
	slices.SortStableFunc(compared, func(a, b Comparison) int { return strings.Compare(a.Path, b.Path) })
	return compared, err
}

func unkeptPatch(f File) Patch {
	entry := Entry{Verb: f.Verb(), Path: f.Path.Spelled(), Remark: "too large to keep"}
	why := "is too large to show or undo"
	if f.Before.Lost || f.After.Lost {
		entry.Remark = "could not be kept"
		why = "its content could not be kept"
	}
	return Patch{entry, fmt.Sprintf("# %s was %s, and %s\n", entry.Path, entry.Verb, why)}
}

func (s Set) runDiff(ctx context.Context) (string, error) {
	var stream strings.Builder
	for _, side := range []string{"before", "after"} {
		fmt.Fprintf(&stream, "commit refs/heads/%s\ncommitter Turnview <> 0 +0000\ndata 0\n", side)
		for _, f := range s.Files {
			v := f.Before
			if side == "after" {
				v = f.After
			}
			if content := s.Contents[v.Hash]; v.Exists && f.Kept() {
				fmt.Fprintf(&stream, "M %s inline %s\ndata %d\n%s\n", v.GitMode(), quoteForGit(f.Path), len(content), content)
			}
		}
		stream.WriteString("\n")
	}
	repository, err := git.Scratch("")
	defer func() { _ = os.RemoveAll(repository) }()
	if err != nil {
		return "", err
	}
	g := git.Private(repository, "")
	// One pack that is not compressed is the least work for objects that are read once.
	if _, err := g.Feed(ctx, stream.String(), "-c", "pack.compression=0", "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet", "--depth=0"); err != nil {
		return "", err
	}
	return g.Run(ctx, "diff-tree", "-r", "-z", "-M", "--raw", "--patch", "before", "after")
}

func quoteForGit(path Path) string {
	quoted := []byte{'"'}
	for _, b := range []byte(path) {
		quoted = fmt.Appendf(quoted, `\%03o`, b)
	}
	return string(quoted) + `"`
}

const patchStart = "diff --git "

// ReadComparisons reads the output of --raw --patch -z: git's list of files, and then their patches in the same order.
// Of each File it knows only the Path.
func ReadComparisons(output string) (compared []Comparison) {
	differences, patches := git.CutDifferences(output)
	for _, d := range differences {
		c := Comparison{File: File{Path: Path(d.Path)}, From: Path(d.From)}
		c.Entry = Entry{Verb: verbOf(d.Status != 'A', d.Status != 'D'), Path: Spell(d.Path)}
		end := endOfPatch(patches, 0)
		switch {
		case d.Status == 'R':
			c.Verb = Renamed
			c.Remark = "from " + Spell(d.From)
		case d.Status == 'M' && d.OldMode != d.NewMode:
			c.Remark = "mode " + d.NewMode[3:]
		case d.Status == 'T': // a file that has become a link is deleted, and then created
			end = endOfPatch(patches, end)
		}
		c.Text, patches = patches[:end], patches[end:]
		c.Added, c.Removed = countLines(c.Text)
		if c.IsBinary() {
			c.Remark = strings.TrimPrefix(c.Remark+", binary", ", ")
		}
		compared = append(compared, c)
	}
	return compared
}

// endOfPatch returns where the patch that starts at an offset ends.
func endOfPatch(patches string, start int) int {
	if length := strings.Index(patches[start:], "\n"+patchStart); length >= 0 {
		return start + length + 1
	}
	return len(patches)
}

func countLines(patch string) (added, removed int) {
	inHunks := !strings.HasPrefix(patch, "--- ")
	for line := range strings.Lines(patch) {
		switch {
		case strings.HasPrefix(line, patchStart), line[0] == '@':
			inHunks = line[0] == '@'
		case inHunks && line[0] == '+':
			added++
		case inHunks && line[0] == '-':
			removed++
		}
	}
	return added, removed
}
