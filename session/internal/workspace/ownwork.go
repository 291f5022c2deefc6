package workspace

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"turnview/session/internal/diff"
	"turnview/session/internal/git"
	"turnview/session/store"
)

// ownWork is what a conversation's turns have done to each file.
type ownWork struct {
	// changes goes by absolute path, the oldest first. A file of which there is only a tool's report has none.
	changes  map[string][]diff.File
	contents diff.Contents
}

func readOwnWork(s *store.Store, c store.Conversation) (ownWork, error) {
	h, err := readHistory(s, c, 0)
	own := ownWork{map[string][]diff.File{}, diff.Contents{}}
	for _, set := range h.sets {
		maps.Copy(own.contents, set.Contents)
		for _, f := range set.Files {
			path := filepath.Join(c.Folder, string(f.Path))
			own.changes[path] = append(own.changes[path], f)
		}
	}
	for _, report := range h.reports {
		for _, name := range []string{report.From, report.To} {
			if path, inside := pathIn(c.Folder, c.Folder, name); inside {
				own.changes[filepath.Join(c.Folder, string(path))] = nil
			}
		}
	}
	return own, err
}

// versionsIn returns what a repository has of the conversation's among some files: with "HEAD:" what is committed, and with ":0:" what is staged.
func (o ownWork) versionsIn(ctx context.Context, top, prefix string, paths []string) map[string][]byte {
	var names []string
	for _, path := range paths {
		if o.changes[filepath.Join(top, path)] != nil && !strings.Contains(path, "\n") {
			names = append(names, prefix+path)
		}
	}
	blobs, _ := git.Quiet(top).Blobs(ctx, names) // one that is missing counts as not there
	versions := map[string][]byte{}
	for name, content := range blobs {
		versions[name[len(prefix):]] = content
	}
	return versions
}

// isUncommitted reports whether the conversation's latest change that is still in a file is missing from its committed content, which is nil if there is none.
func (o ownWork) isUncommitted(ctx context.Context, path string, committed []byte) bool {
	changes, changed := o.changes[path]
	now, err := os.ReadFile(path)
	if len(changes) == 0 || err != nil || len(now) > diff.MaxFile {
		return changed
	}
	// Git may keep a file with other line ends than it has in the folder, unless it was the conversation that changed those.
	first := o.contents[changes[0].Before.Hash]
	wasConverted := len(first) > 0 && !bytes.Contains(first, []byte("\r"))
	if bytes.Contains(now, []byte("\r\n")) && !bytes.Contains(committed, []byte("\r")) && !wasConverted {
		committed = bytes.ReplaceAll(committed, []byte("\n"), []byte("\r\n"))
	}
	for _, change := range slices.Backward(changes) {
		if !change.After.IsFile() || change.Before.Hash == change.After.Hash {
			return true
		}
		if !o.lacks(ctx, change, now) {
			return committed == nil || !o.has(ctx, change, committed)
		}
	}
	return false
}

// lacks reports whether taking a change back would leave a content as it is.
func (o ownWork) lacks(ctx context.Context, change diff.File, content []byte) bool {
	change.Before.Mode, change.After.Mode = 0, 0
	version := diff.Version{Exists: true, Hash: o.contents.Add(content)}
	without, ok, _ := o.contents.TakeBack(ctx, change, version)
	return ok && without.Is(version)
}

// has reports whether making a change again would leave a content as it is.
func (o ownWork) has(ctx context.Context, change diff.File, content []byte) bool {
	return o.lacks(ctx, diff.File{Before: change.After, After: change.Before}, content)
}

// onlyStaged returns those of the conversation's files whose staged version has lines that neither the file, nor its commit, nor any turn's record has.
func (o ownWork) onlyStaged(ctx context.Context, top string, paths []string) (only []string) {
	committed, staged := o.versionsIn(ctx, top, "HEAD:", paths), o.versionsIn(ctx, top, ":0:", paths)
	for _, name := range slices.Sorted(maps.Keys(staged)) {
		path := filepath.Join(top, name)
		now, _ := os.ReadFile(path)
		known := [][]byte{now, committed[name]}
		for _, change := range o.changes[path] {
			known = append(known, o.contents[change.Before.Hash], o.contents[change.After.Hash])
		}
		if len(diff.LinesOnlyIn(staged[name], known...)) > 0 {
			only = append(only, name)
		}
	}
	return only
}
