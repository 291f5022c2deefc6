// Package stamp finds the folders that a runtime loads from, and tells when their files have changed.
package stamp

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"turnview/session/agent"
)

// maxDepth reaches a skill's or an extension's own files, and ends a loop of links.
const maxDepth = 4

// Of returns a value that changes when any of the files, or a file in any of the folders, does.
func Of(paths ...string) string {
	hash := sha256.New()
	var visit func(path string, depth int)
	visit = func(path string, depth int) {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			_, _ = fmt.Fprintln(hash, path, info.Size(), info.ModTime().UnixNano())
		} else if name := filepath.Base(path); err == nil && depth < maxDepth && name != "node_modules" && name != ".git" && name != ".system" {
			entries, _ := os.ReadDir(path)
			for _, entry := range entries {
				visit(filepath.Join(path, entry.Name()), depth+1)
			}
		}
	}
	for _, path := range paths {
		visit(path, 0)
	}
	return string(hash.Sum(nil))
}

// In returns the path of each name in a folder.
func In(folder string, names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}

// Upward returns a folder and all those above it.
func Upward(folder string) []string {
	if parent := filepath.Dir(folder); parent != folder {
		return append([]string{folder}, Upward(parent)...)
	}
	return []string{folder}
}

// Canonical makes a private folder if need be, and returns its absolute path with no link in it.
func Canonical(folder string) (string, error) {
	folder, err := filepath.Abs(folder)
	if err = errors.Join(err, os.MkdirAll(folder, 0o700)); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(folder)
}

// WorkingFolder returns the project, or without one the conversation's scratch folder, which it makes if need be.
func WorkingFolder(options agent.Options) (string, error) {
	if options.Project != "" {
		return options.Project, nil
	}
	return Canonical(filepath.Join(options.Home.Folder, "work"))
}

// SameFolder is the error for an agent that reports another folder than it was given. On a disk that ignores case, one folder has many spellings.
func SameFolder(wanted, reported string) error {
	a, errA := os.Stat(wanted)
	b, errB := os.Stat(reported)
	if errA == nil && errB == nil && os.SameFile(a, b) {
		return nil
	}
	return agent.Differs("folder", wanted, reported)
}
