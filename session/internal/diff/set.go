// Package diff describes changes to files: their contents before and after, as patches, and in words.
package diff

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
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

// A Set is some files as they were before a change, and after it.
type Set struct {
	Files []File
	// Meanwhile has the files that changed during a turn, but not by that turn alone. Each has its whole
	// change, so one that is among Files too has the turn's part there.
	Meanwhile []File
	Contents  Contents
}

// Contents holds each content once, by its hash.
type Contents map[string][]byte

// Add returns the content's hash.
func (c Contents) Add(content []byte) string {
	hash := Hash(content)
	c[hash] = content
	return hash
}

// Hash returns the name under which a content is kept.
func Hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// IsBinary reports whether git would show no diff of a content.
func IsBinary(content []byte) bool { return bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0 }

// A Path has slashes, and starts in the project. It is stored in base64, since a name need not be UTF-8.
type Path string

// MarshalText implements [encoding.TextMarshaler].
func (p Path) MarshalText() ([]byte, error) {
	return base64.StdEncoding.AppendEncode(nil, []byte(p)), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Path) UnmarshalText(text []byte) error {
	name, err := base64.StdEncoding.AppendDecode(nil, text)
	*p = Path(name)
	return err
}

// Spelled is the Path as [Spell] gives it.
func (p Path) Spelled() string { return Spell(string(p)) }

// IsIn reports whether the Path is a folder's, or lies under that folder.
func (p Path) IsIn(folder Path) bool {
	return p == folder || strings.HasPrefix(string(p), string(folder)+"/")
}

// IsProjectPath reports whether a path stays in the project, and out of git's own folder.
func IsProjectPath(path string) bool {
	if !filepath.IsLocal(path) || strings.Contains(path, "\x00") {
		return false
	}
	for name := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if name == "" || name == "." || name == ".." || IsGitFolder(name) {
			return false
		}
	}
	return true
}

// IsGitFolder reports whether some system would take a name for .git.
func IsGitFolder(name string) bool {
	return strings.EqualFold(strings.TrimRight(name, ". "), ".git") || strings.EqualFold(name, "git~1")
}

// A File is one path's change.
type File struct {
	Path   Path    `json:"path"`
	Before Version `json:"before"`
	After  Version `json:"after"`
	// Moved marks a file whose new content may have come from where no snapshot looks. It may be the only copy.
	Moved bool `json:"moved,omitzero"`
	// Origin says what is known of who changed a file in Meanwhile.
	Origin Origin `json:"origin,omitzero"`
}

// An Origin is where a change that was not the turn's came from. It is empty for the person, or any other program.
type Origin string

// The origins.
const (
	Unknown   Origin = "unknown"
	Neighbour Origin = "conversation"
	HeadMoved Origin = "head"
)

// Kept reports whether both sides' contents are.
func (f File) Kept() bool { return f.Before.Kept() && f.After.Kept() }

// Verb says what became of the file.
func (f File) Verb() Verb { return verbOf(f.Before.Exists, f.After.Exists) }

// A Version is a file at one moment. The zero Version is a file that is not there.
type Version struct {
	Exists bool        `json:"exists,omitzero"`
	Link   bool        `json:"link,omitzero"`
	Mode   fs.FileMode `json:"mode,omitzero"`
	// Hash is empty if the content was too large to keep, or with Lost if it could no longer be read.
	Hash string `json:"hash,omitzero"`
	Lost bool   `json:"lost,omitzero"`
}

// GitMode is the mode that git would store.
func (v Version) GitMode() string {
	switch {
	case v.Link:
		return "120000"
	case v.Mode&0o100 != 0:
		return "100755"
	default:
		return "100644"
	}
}

// Kept reports whether the Version can be brought back.
func (v Version) Kept() bool { return !v.Exists || v.Hash != "" }

// IsFile reports whether it is a regular file whose content is kept.
func (v Version) IsFile() bool { return v.Hash != "" && !v.Link }

// Is compares as git does, which knows of no permission but that to execute.
func (v Version) Is(other Version) bool {
	return v.Kept() && v.Exists == other.Exists && v.Hash == other.Hash && v.GitMode() == other.GitMode()
}

// Reversed returns the Set whose undoing takes back that of s.
func (s Set) Reversed() Set {
	reversed := Set{Contents: s.Contents}
	for _, f := range s.Files {
		f.Before, f.After = f.After, f.Before
		f.Moved = false
		reversed.Files = append(reversed.Files, f)
	}
	return reversed
}

// All returns everything that changed, whoever changed it.
func (s Set) All() Set {
	shared := map[Path]bool{}
	for _, f := range s.Meanwhile {
		shared[f.Path] = true
	}
	own := slices.DeleteFunc(slices.Clone(s.Files), func(f File) bool { return shared[f.Path] })
	all := Set{Files: append(own, s.Meanwhile...), Contents: s.Contents}
	slices.SortFunc(all.Files, func(a, b File) int { return strings.Compare(string(a.Path), string(b.Path)) })
	return all
}

// Join returns the net effect of turns in order. Where somebody else changed a file
// between two of them, the later change goes in a further Set, so that theirs is in none.
func Join(turns []Set) (joined []Set) {
	contents := Contents{}
	type place struct{ set, file int }
	last := map[Path]place{}
	for _, turn := range turns {
		maps.Copy(contents, turn.Contents)
		for _, f := range turn.Files {
			at, seen := last[f.Path]
			if seen {
				earlier := &joined[at.set].Files[at.file]
				if earlier.After.Is(f.Before) || earlier.After == f.Before {
					earlier.After = f.After
					continue
				}
				at.set++
			}
			if at.set == len(joined) {
				joined = append(joined, Set{Contents: contents})
			}
			last[f.Path] = place{at.set, len(joined[at.set].Files)}
			joined[at.set].Files = append(joined[at.set].Files, f)
		}
	}
	return joined
}
