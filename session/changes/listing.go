package changes

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A listing is the files of a project, by git's rules for what belongs to it.
type listing struct {
	project string
	// without is a folder to leave out, with a slash at its end, or "".
	without string
	files   map[string]fs.FileInfo
	// ignored has files, and folders with a slash at the end.
	ignored, untracked map[string]bool
	// folders says of each that has been looked at whether it is one, with no link on the way.
	folders map[string]bool
}

func newListing(project, without string) listing {
	return listing{project, without, map[string]fs.FileInfo{}, map[string]bool{}, map[string]bool{}, map[string]bool{".": true}}
}

// addRepository goes on into submodules and other repositories inside. The prefix is empty or ends in a slash.
func (l listing) addRepository(ctx context.Context, prefix string, withIgnored bool) error {
	g := theirs(filepath.Join(l.project, prefix))
	names, err := g.list(ctx, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
	if err == nil && withIgnored {
		err = l.addIgnored(ctx, g, prefix)
	}
	for _, name := range names {
		tag, name, _ := strings.Cut(name, " ")
		if name = prefix + strings.TrimSuffix(name, "/"); tag == "?" {
			l.untracked[name] = true
		}
		if info := l.add(name); err == nil && info != nil && info.IsDir() {
			if _, missing := os.Lstat(filepath.Join(l.project, name, ".git")); missing == nil {
				if _ = l.addRepository(ctx, name+"/", withIgnored); ctx.Err() != nil { // a broken one is left out
					err = context.Cause(ctx)
				}
			}
		}
	}
	return err
}

func (l listing) addIgnored(ctx context.Context, g git, prefix string) error {
	names, err := g.list(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	slices.Sort(names)
	for i, name := range names {
		// A folder that merely has nothing else in it comes with its files.
		if !strings.HasSuffix(name, "/") || i+1 == len(names) || !strings.HasPrefix(names[i+1], name) {
			l.ignored[prefix+name] = true
		}
	}
	return err
}

// add takes files and links, and returns whatever is there.
func (l listing) add(name string) fs.FileInfo {
	isLeftOut := l.without != "" && strings.HasPrefix(name, l.without)
	if isLeftOut || !isProjectPath(name) || !l.isFolder(path.Dir(name)) {
		return nil
	}
	info, err := os.Lstat(filepath.Join(l.project, name))
	if err != nil {
		return nil
	} else if info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0 {
		l.files[name] = info
	}
	return info
}

func (l listing) isFolder(name string) bool {
	is, known := l.folders[name]
	if !known {
		info, err := os.Lstat(filepath.Join(l.project, name))
		is = err == nil && info.IsDir() && l.isFolder(path.Dir(name))
		l.folders[name] = is
	}
	return is
}

func (l listing) ignores(name string) bool {
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if l.ignored[folder+"/"] {
			return true
		}
	}
	return l.ignored[name]
}
