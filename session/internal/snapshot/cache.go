package snapshot

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"turnview/session/internal/diff"
	"turnview/session/internal/files"
)

// A Cache is the folder that has the snapshots of one project, whichever conversation or worktree they are for.
// It has each content once, the latest manifest of each folder, and a manifest for each Snapshot that is still open.
type Cache string

const (
	objectsFolder = "objects"
	latestPrefix  = "latest-"
	openPrefix    = "open-"
	lockSuffix    = ".lock"
)

// expiry is how long a manifest stays after its last use.
const expiry = 30 * 24 * time.Hour

// CacheOf returns a project's, in the folder that has them all.
func CacheOf(all, project string) Cache { return Cache(filepath.Join(all, shortHash(project))) }

func shortHash(text string) string { return diff.Hash([]byte(text))[:16] }

func (c Cache) path(names ...string) string {
	return filepath.Join(append([]string{string(c)}, names...)...)
}

func (c Cache) latestPath(folder string) string { return c.path(latestPrefix + shortHash(folder)) }

// lock is beside the folder, so that it outlasts that.
func (c Cache) lock() *flock.Flock { return flock.New(string(c) + lockSuffix) }

// share keeps anybody from pruning until unlock is called.
func (c Cache) share(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(string(c)), 0o700); err != nil {
		return nil, err
	}
	lock := c.lock()
	if _, err := lock.TryRLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	unlock = func() { _ = lock.Unlock() } // our exit frees it in any case
	if err := os.MkdirAll(c.path(objectsFolder), 0o700); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// put does not wait for the disk, since get checks what it reads.
func (c Cache) put(content []byte) (hash string, err error) {
	hash = diff.Hash(content)
	path := c.path(objectsFolder, hash)
	if info, err := os.Stat(path); err == nil && info.Size() == int64(len(content)) {
		return hash, nil
	}
	return hash, files.ReplaceUnsynced(path, content)
}

func (c Cache) get(hash string) (content []byte, found bool) {
	content, err := os.ReadFile(c.path(objectsFolder, hash))
	if err == nil && diff.Hash(content) == hash {
		return content, true
	}
	// The next snapshot must not rely on it again.
	_ = os.Remove(c.path(objectsFolder, hash))
	for _, name := range c.names(latestPrefix) {
		_ = os.Remove(c.path(name))
	}
	return nil, false
}

func readManifest(path string) (m manifest, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(&m)
	}
	if err != nil {
		return manifest{}, err
	}
	return m, nil
}

// save stores a Snapshot as open, and as its folder's latest.
func (c Cache) save(s *Snapshot, previous manifest) error {
	latest, open := c.latestPath(s.Folder), c.path(openPrefix+s.name)
	c.Drop(s.name)
	if s.equals(previous) && os.Link(latest, open) == nil {
		return os.Chtimes(latest, s.taken, s.taken)
	}
	for name, old := range previous.Files {
		s.leavesGarbage = s.leavesGarbage || old.Hash != "" && old.Hash != s.Files[name].Hash
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(s.manifest); err != nil {
		return err
	}
	return errors.Join(files.ReplaceUnsynced(open, data.Bytes()), files.ReplaceUnsynced(latest, data.Bytes()))
}

func (m *manifest) equals(other manifest) bool {
	same := func(a, b *repository) bool {
		return a.Prefix == b.Prefix && a.GitDir == b.GitDir && a.Head == b.Head && a.Branch == b.Branch && a.Sparse == b.Sparse && a.Index == b.Index
	}
	return slices.EqualFunc(m.Repositories, other.Repositories, same) && maps.Equal(m.Ignored, other.Ignored) && maps.Equal(m.Folders, other.Folders) &&
		maps.Equal(m.Digests, other.Digests) && maps.Equal(m.Files, other.Files)
}

func (c Cache) names(prefix string) (names []string) {
	entries, _ := os.ReadDir(string(c)) // there may be no snapshot yet
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), prefix) {
			names = append(names, e.Name())
		}
	}
	return names
}

// Open returns the names of the Snapshots that have not been closed.
func (c Cache) Open() []string {
	names := c.names(openPrefix)
	for i, name := range names {
		names[i] = name[len(openPrefix):]
	}
	return names
}

// Reopen returns a Snapshot that a process did not live to close. It is told when that was taken.
func (c Cache) Reopen(name string, taken time.Time) (s *Snapshot, err error) {
	s = c.newSnapshot(name, taken)
	s.leavesGarbage = true
	s.manifest, err = readManifest(c.path(openPrefix + name))
	s.readLooks()
	return s, err
}

// Drop gives up an open Snapshot by its name.
func (c Cache) Drop(name string) {
	// One that stays expires.
	_ = os.Remove(c.path(looksPrefix + name))
	_ = os.Remove(c.path(openPrefix + name))
}

// prune removes the manifests that have expired, and then the copies that none has. It leaves that for later while a snapshot is being taken.
func (c Cache) prune() { c.pruneUnless(func(string) bool { return false }) }

func (c Cache) pruneUnless(unwanted func(manifestName string) bool) {
	lock := c.lock()
	if free, _ := lock.TryLock(); !free {
		return
	}
	defer func() { _ = lock.Unlock() }()
	needed := map[string]bool{}
	manifests := 0
	for _, name := range c.names("") {
		info, err := os.Stat(c.path(name))
		open, isLooks := strings.CutPrefix(name, looksPrefix)
		if err != nil || info.IsDir() || isLooks && files.Exists(c.path(openPrefix+open)) {
			continue
		}
		m, err := readManifest(c.path(name))
		if err != nil || time.Since(info.ModTime()) > expiry || unwanted(name) || !files.Exists(m.Folder) && strings.HasPrefix(name, latestPrefix) {
			_ = os.Remove(c.path(name))
			continue
		}
		manifests++
		for _, f := range m.Files {
			if f.Hash != "" {
				needed[f.Hash] = true
			}
		}
	}
	// Whatever cannot be removed now is tried again the next time.
	if manifests == 0 {
		_ = os.RemoveAll(string(c))
		return
	}
	objects, _ := os.ReadDir(c.path(objectsFolder))
	for _, object := range objects {
		if !needed[object.Name()] {
			_ = os.Remove(c.path(objectsFolder, object.Name()))
		}
	}
}

// Tidy prunes each Cache in a folder, and removes those of any other projects than the given ones.
// With all, it keeps only the snapshots that are open. Otherwise it passes over a Cache that is in use.
func Tidy(folder string, projects []string, all bool) {
	wanted := map[Cache]bool{}
	for _, project := range projects {
		wanted[CacheOf(folder, project)] = true
	}
	entries, _ := os.ReadDir(folder) // there may be no snapshot yet
	for _, e := range entries {
		c := Cache(filepath.Join(folder, e.Name()))
		if e.IsDir() && (all || !wanted[c] || c.hasExpired()) {
			c.pruneUnless(func(name string) bool { return !wanted[c] || all && strings.HasPrefix(name, latestPrefix) })
		}
	}
}

func (c Cache) hasExpired() bool {
	manifests := slices.Concat(c.names(latestPrefix), c.names(openPrefix))
	return len(manifests) == 0 || slices.ContainsFunc(manifests, func(name string) bool {
		info, err := os.Stat(c.path(name))
		return errors.Is(err, fs.ErrNotExist) || err == nil && time.Since(info.ModTime()) > expiry
	})
}
