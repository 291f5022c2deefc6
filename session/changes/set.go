// Package changes works out what a turn did to a project's files, and can take that back.
package changes

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// MaxFile is the largest file whose content is kept, and MaxSet bounds all that is kept of a turn.
const (
	MaxFile = 8 << 20
	MaxSet  = 64 << 20
)

// A Set is the files that a turn changed, as they were before it and after.
type Set struct {
	files []file
	// contents holds each content once, by its hash.
	contents map[string][]byte
}

type file struct {
	// Path has slashes and starts in the project. It is bytes, since a name need not be UTF-8.
	Path   []byte  `json:"path"`
	Before version `json:"before"`
	After  version `json:"after"`
	// Moved marks a new file that is older than the turn, and whose content no other had. It may be the only copy.
	Moved bool `json:"moved,omitzero"`
}

// The zero version is a file that is not there.
type version struct {
	Exists bool        `json:"exists,omitzero"`
	Link   bool        `json:"link,omitzero"`
	Mode   fs.FileMode `json:"mode,omitzero"`
	// Hash is empty if the content was too large to keep.
	Hash string `json:"hash,omitzero"`
}

func (v version) gitMode() string {
	switch {
	case v.Link:
		return "120000"
	case v.Mode&0o100 != 0:
		return "100755"
	default:
		return "100644"
	}
}

func (v version) kept() bool { return !v.Exists || v.Hash != "" }

// is compares as git does, which knows of no permission but that to execute.
func (v version) is(other version) bool {
	return v.kept() && v.Exists == other.Exists && v.Hash == other.Hash && v.gitMode() == other.gitMode()
}

func (f file) kept() bool { return f.Before.kept() && f.After.kept() }

func hashOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// Empty reports whether nothing changed.
func (s Set) Empty() bool { return len(s.files) == 0 }

const manifest = "files.json"

// Encode returns a zip archive, which docs/storage.md describes.
func (s Set) Encode() []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	add := func(name string, content []byte) {
		entry, _ := archive.Create(name) // writing to memory cannot fail
		_, _ = entry.Write(content)
	}
	list, _ := json.Marshal(s.files)
	add(manifest, list)
	for _, hash := range slices.Sorted(maps.Keys(s.contents)) {
		add(hash, s.contents[hash])
	}
	_ = archive.Close()
	return out.Bytes()
}

// Decode trusts nothing, since a Set may have come with somebody's export.
func Decode(data []byte) (Set, error) {
	s, err := decode(data)
	if err != nil {
		return Set{}, fmt.Errorf("the record of the changes is damaged: %w", err)
	}
	return s, nil
}

func decode(data []byte) (s Set, err error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return s, err
	}
	s.contents = map[string][]byte{}
	room := int64(2 * MaxSet)
	for _, entry := range archive.File {
		from, err := entry.Open()
		if err != nil {
			return s, err
		}
		content, err := io.ReadAll(io.LimitReader(from, room))
		if room -= int64(len(content)); err != nil {
			return s, err
		} else if room == 0 {
			return s, errors.New("it is too large")
		}
		if entry.Name != manifest {
			s.contents[hashOf(content)] = content
		} else if err := json.Unmarshal(content, &s.files); err != nil {
			return s, err
		}
	}
	for _, f := range s.files {
		if !isProjectPath(string(f.Path)) {
			return s, fmt.Errorf("%q is no file of a project", f.Path)
		}
		for _, v := range []version{f.Before, f.After} {
			if _, present := s.contents[v.Hash]; v.Hash != "" && !present {
				return s, fmt.Errorf("the content of %q is missing", f.Path)
			}
		}
	}
	return s, nil
}

func isProjectPath(path string) bool {
	return filepath.IsLocal(path) && !strings.Contains(path, "\x00") && !slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), func(name string) bool {
		return name == "" || name == "." || name == ".." || strings.EqualFold(strings.TrimRight(name, ". "), ".git") || strings.EqualFold(name, "git~1")
	})
}

// Join returns the net effect of turns in order. Where somebody else changed a file
// between two of them, the later change goes in a further Set, so that theirs is in none.
func Join(turns []Set) (joined []Set) {
	contents := map[string][]byte{}
	type place struct{ set, file int }
	last := map[string]place{}
	for _, turn := range turns {
		maps.Copy(contents, turn.contents)
		for _, f := range turn.files {
			at, seen := last[string(f.Path)]
			if seen {
				if earlier := &joined[at.set].files[at.file]; earlier.After.is(f.Before) || earlier.After == f.Before {
					earlier.After = f.After
					continue
				}
				at.set++
			}
			if at.set == len(joined) {
				joined = append(joined, Set{contents: contents})
			}
			last[string(f.Path)] = place{at.set, len(joined[at.set].files)}
			joined[at.set].files = append(joined[at.set].files, f)
		}
	}
	return joined
}
