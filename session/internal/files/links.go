package files

import (
	"os"
	"path/filepath"
	"strings"
)

// WithoutLinks resolves the links in as much of an absolute path as exists. It returns "" if a link leads nowhere.
func WithoutLinks(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		return resolved
	}
	if _, err := os.Lstat(path); !os.IsNotExist(err) {
		return ""
	}
	folder, name := filepath.Split(path)
	folder = WithoutLinks(strings.TrimSuffix(folder, string(filepath.Separator)))
	if folder == "" || name == ".." {
		return ""
	}
	return filepath.Join(folder, name)
}

// Contains reports whether a path is a folder, or lies under it. It goes by their names alone.
func Contains(folder, path string) bool {
	inside, err := filepath.Rel(folder, path)
	return folder != "" && err == nil && filepath.IsLocal(inside)
}
