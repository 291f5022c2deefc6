// Package files writes files so that no crash leaves one half written, and finds where paths really lead.
package files

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Replace puts a private file at path in one step, and makes its folder if need be.
func Replace(path string, data []byte) error { return ReplaceFrom(path, bytes.NewReader(data)) }

// ReplaceFrom is Replace for all that a reader has.
func ReplaceFrom(path string, from io.Reader) error { return replace(path, from, (*os.File).Sync) }

// ReplaceUnsynced is Replace for a file that need not outlast a power cut.
func ReplaceUnsynced(path string, data []byte) error {
	return replace(path, bytes.NewReader(data), func(*os.File) error { return nil })
}

// Exists reports whether there is anything at a path, even a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func replace(path string, from io.Reader, sync func(*os.File) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = io.Copy(draft, from)
	if err = errors.Join(err, sync(draft), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
