package worktree

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"turnview/session/internal/git"
)

// Ignored returns the ignored files and folders that have been made or edited in the Tree. The
// project has no copy of them, and git none either. A folder's name ends in a slash.
func (t Tree) Ignored(ctx context.Context) (made []string, err error) {
	ignored, err := git.Quiet(t.Root).List(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil, err
	}
	original, err := Top(ctx, t.Project)
	slices.Sort(ignored)
	for i, name := range ignored {
		// A folder that merely has nothing else in it comes with its files.
		comesWithFiles := strings.HasSuffix(name, "/") && i+1 < len(ignored) && strings.HasPrefix(ignored[i+1], name)
		if !comesWithFiles && !t.isCopyOf(original, name) {
			made = append(made, name)
		}
	}
	return made, err
}

// isCopyOf reports whether another checkout has each file under a name as the Tree has it. A link has no content to lose.
func (t Tree) isCopyOf(original, name string) bool {
	return nil == filepath.WalkDir(filepath.Join(t.Root, name), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		if !haveSameContent(path, filepath.Join(original, path[len(t.Root):])) {
			return fs.ErrNotExist
		}
		return nil
	})
}

// maxCompared bounds the files that are read whole. A larger one counts as made here.
const maxCompared = 64 << 20

func haveSameContent(path, other string) bool {
	info, err := os.Lstat(path)
	otherInfo, otherErr := os.Lstat(other)
	if err != nil || otherErr != nil || info.Size() != otherInfo.Size() || info.Size() > maxCompared || !otherInfo.Mode().IsRegular() {
		return false
	}
	content, err := os.ReadFile(path)
	otherContent, otherErr := os.ReadFile(other)
	return err == nil && otherErr == nil && bytes.Equal(content, otherContent)
}

// Uncommittable names what else a commit of the Tree's work would lack: repositories inside it, files that git has been told to overlook, and a rebase or the like that is under way.
func (t Tree) Uncommittable(ctx context.Context) (names []string, err error) {
	g := git.Quiet(t.Root)
	untracked, err := g.List(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(untracked, func(name string) bool { return !strings.HasSuffix(name, "/") })
	tracked, err := g.List(ctx, "ls-files", "-z", "--stage", "-v")
	for _, entry := range tracked {
		heading, name, _ := strings.Cut(entry, "\t")
		fields, path := strings.Fields(heading), filepath.Join(t.Root, name)
		switch tag, mode, blob := fields[0], fields[1], fields[2]; {
		case mode == "160000":
			if inside, _ := os.ReadDir(path); len(inside) > 0 {
				names = append(names, name+"/")
			}
		case tag == "M": // its versions in the index would go
			names = append(names, name)
		case tag != "H":
			if content, err := os.ReadFile(path); err == nil && git.BlobID(content, blob) != blob {
				names = append(names, name)
			}
		}
	}
	if operation := underWay(ctx, t.Root); operation != "" {
		names = append(names, operation+" that is under way")
	}
	return slices.Compact(names), err
}
