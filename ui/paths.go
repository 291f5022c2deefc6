package ui

import (
	"os"
	"path/filepath"
	"strings"
)

// shortPath writes the home folder as a tilde, and longPath undoes that.
func shortPath(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, home+string(filepath.Separator)) {
		return "~" + path[len(home):]
	}
	return path
}

func longPath(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~"+string(filepath.Separator))) {
		return home + path[1:]
	}
	return path
}
