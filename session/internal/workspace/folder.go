// Package workspace knows the folder that an agent works in: where it is, and what a turn has done to it.
package workspace

import (
	"fmt"
	"os"
	"path/filepath"
)

// Canonical returns a folder's absolute path with no link in it.
func Canonical(path string) (string, error) {
	folder, err := filepath.Abs(path)
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if info, _ := os.Stat(folder); err != nil || info == nil || !info.IsDir() {
		return "", fmt.Errorf("the project %q is not a folder", path)
	}
	return folder, nil
}

// IsGone reports whether a project's folder has been removed, or has become a link to another.
func IsGone(project string) bool {
	if project == "" {
		return false
	}
	folder, _ := Canonical(project)
	return folder != project
}
