package workspace

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"turnview/session/internal/files"
	"turnview/session/internal/git"
)

// maxListed bounds the walk of a project. Shallow paths come first, and are the ones kept.
const maxListed = 100_000

var unlisted = []string{".git", "node_modules", ".venv", "__pycache__"}

// List returns a project's paths, with a slash after each folder's. It leaves out what git ignores.
func List(ctx context.Context, project string) []string {
	unignored, err := git.Unignored(ctx, project)
	if err != nil || len(unignored) == 0 { // a folder that is itself ignored has none
		return walk(ctx, project)
	}
	var byDepth [][]string
	known := map[string]bool{"./": true}
	for _, name := range unignored {
		for !known[name] && !strings.ContainsFunc(name, unicode.IsControl) {
			known[name] = true
			bare := strings.TrimSuffix(name, "/")
			depth := strings.Count(bare, "/")
			for len(byDepth) <= depth {
				byDepth = append(byDepth, nil)
			}
			byDepth[depth] = append(byDepth[depth], name)
			name = path.Dir(bare) + "/"
		}
	}
	paths := slices.Concat(byDepth...)
	return paths[:min(len(paths), maxListed)]
}

// Names returns what is in a folder. The name of a folder, or of a link to one, ends in the system's separator.
func Names(folder string) (names []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		name, isFolder := entry.Name(), entry.IsDir()
		if entry.Type() == fs.ModeSymlink {
			target, err := os.Stat(filepath.Join(folder, name))
			isFolder = err == nil && target.IsDir()
		}
		if isFolder {
			name += string(filepath.Separator)
		}
		names = append(names, name)
	}
	return names, err
}

// walk is List for a folder of which git knows nothing.
func walk(ctx context.Context, project string) (paths []string) {
	for folders := []string{"."}; len(folders) > 0 && len(paths) < maxListed; folders = folders[1:] {
		if ctx.Err() != nil {
			return nil
		}
		entries, _ := fs.ReadDir(os.DirFS(project), folders[0]) // one that cannot be read has nothing to offer
		for _, entry := range entries {
			name := path.Join(folders[0], entry.Name())
			if slices.Contains(unlisted, entry.Name()) || strings.ContainsFunc(name, unicode.IsControl) {
				continue
			}
			if entry.IsDir() {
				folders = append(folders, name)
				name += "/"
			}
			paths = append(paths, name)
		}
	}
	return paths
}

// Locate returns the path of a file in a project, or "". It takes a name with a diff's prefix too.
func Locate(project, name string) string {
	for _, prefix := range []string{"", "a/", "b/"} {
		file, hasPrefix := strings.CutPrefix(name, prefix)
		if !filepath.IsAbs(file) {
			file = filepath.Join(project, file)
		}
		// This first check touches nothing outside, such as another machine's share.
		if !hasPrefix || !files.Contains(project, file) {
			continue
		}
		file, err := filepath.EvalSymlinks(file)
		if err != nil || !files.Contains(project, file) {
			continue
		}
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			return file
		}
	}
	return ""
}
