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
)

// maxListed bounds the walk of a project. Shallow paths come first, and are the ones kept.
const maxListed = 100_000

var unlisted = []string{".git", "node_modules", ".venv", "__pycache__"}

// List returns a project's paths, with a slash after each folder's. It does
// not ask git, which would run what an untrusted folder's settings name.
func List(ctx context.Context, project string) (paths []string) {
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
		if !hasPrefix || !contains(project, file) {
			continue
		}
		file, err := filepath.EvalSymlinks(file)
		if err != nil || !contains(project, file) {
			continue
		}
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			return file
		}
	}
	return ""
}

func contains(project, file string) bool {
	inside, err := filepath.Rel(project, file)
	return project != "" && err == nil && filepath.IsLocal(inside)
}
