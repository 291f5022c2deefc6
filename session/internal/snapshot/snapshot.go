// Package snapshot notes a folder's files at one moment, and later finds out what has become of them. It never writes to a repository of the person's.
package snapshot

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"turnview/session/internal/diff"
)

const (
	// maxCopied bounds what a snapshot copies, and maxPlainBytes the part of that which is in no repository.
	maxCopied     = 2 << 30
	maxPlainBytes = 256 << 20
	// A folder that is no repository may have so many files of its own, and so many repositories.
	maxPlainFiles   = 20_000
	maxRepositories = 100
)

// ErrNoRepository is the result of [Take] with NeedsRepository, for a folder that git does not look after.
var ErrNoRepository = errors.New("the folder is not in a git repository")

// A Request says what to take a snapshot of.
type Request struct {
	Folder string
	// Without is a folder in which no file is opened. That is for the store's, since closing
	// any descriptor of a database drops all the locks that the process has on it.
	Without string
	// Name is what [Cache.Reopen] finds it by after a crash.
	Name            string
	NeedsRepository bool
}

// A Snapshot is a folder's files at one moment.
type Snapshot struct {
	manifest
	cache Cache
	name  string
	// packs keeps the packs with the borrowed contents readable, even if git removes them.
	packs []*os.File
	// leavesGarbage is set if an earlier snapshot had copies that this one does not need.
	leavesGarbage bool

	// taken is when it was begun, and looked when the last look since was.
	taken, looked time.Time
	// seen has what those looks found, and seenContents the files' contents then.
	seen         map[string][]sighting
	seenContents diff.Contents
	seenBytes    int64
	// journal is nil before the first look.
	journal *os.File
	encoder *gob.Encoder
}

// A manifest is what is stored of a Snapshot. Its paths have slashes, and start in the Folder.
type manifest struct {
	Folder, Without string
	Files           fileTable
	// Folders has each that was looked into, and says whether git tracks anything there.
	Folders      map[string]bool
	Ignored      map[string]bool
	Repositories []*repository
	// Digests has the folders in which git tracks every file. While a folder's digest holds, none of its files needs a thought.
	Digests map[string]digest
}

// A file's content is a copy of ours, is borrowed from its repository, or is not kept.
type file struct {
	Stamp stamp
	// Hash names the copy.
	Hash string
	// Blob is git's id for a file that is as HEAD has it. With Borrowed, those are its very bytes.
	Blob              string
	Tracked, Borrowed bool
}

// A stamp changes whenever its file does. Times are Unix nanoseconds.
type stamp struct {
	Size              int64
	Mode              fs.FileMode
	Modified, Changed int64
	Inode             uint64
	// Fresh is set for a file that was so new that another write could leave the same stamp.
	Fresh bool
}

func stampOf(info fs.FileInfo, now time.Time) stamp {
	s := stamp{Size: info.Size(), Mode: info.Mode(), Modified: info.ModTime().UnixNano()}
	s.Changed, s.Inode = changeOf(info)
	s.Fresh = now.Sub(s.time()) < s.grain()
	return s
}

// time is when the file last changed in any way, as far as the system tells.
func (s stamp) time() time.Time {
	if s.Changed == 0 {
		return time.Unix(0, s.Modified)
	}
	return time.Unix(0, s.Changed)
}

// grain is how far the file system's time may be behind.
func (s stamp) grain() time.Duration {
	if s.time().Nanosecond() == 0 {
		return 2 * time.Second
	}
	return 20 * time.Millisecond
}

// vouchesFor reports whether a file that had this stamp is sure to be unchanged.
func (s stamp) vouchesFor(later stamp) bool {
	later.Fresh = false
	return s == later
}

func (s stamp) version() diff.Version {
	return diff.Version{Exists: true, Link: s.Mode&fs.ModeSymlink != 0, Mode: s.Mode.Perm()}
}

// Take copies only what neither an earlier snapshot nor a commit has. The caller must call Close or Release.
func (c Cache) Take(ctx context.Context, r Request) (*Snapshot, error) {
	unlock, err := c.share(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	s := c.newSnapshot(r.Name, time.Now())
	s.Folder = r.Folder
	if inside, err := filepath.Rel(r.Folder, r.Without); err == nil && filepath.IsLocal(inside) {
		s.Without = filepath.ToSlash(inside)
	}
	previous, _ := readManifest(c.latestPath(r.Folder)) // without it, this one only takes longer
	if err := s.list(ctx, previous, r.NeedsRepository); err != nil {
		return nil, err
	}
	if err := s.keepContents(ctx, previous); err != nil {
		return nil, err
	}
	if err := c.save(s, previous); err != nil {
		return nil, err
	}
	s.holdPacks()
	return s, nil
}

func (c Cache) newSnapshot(name string, taken time.Time) *Snapshot {
	return &Snapshot{cache: c, name: name, taken: taken, looked: taken, seen: map[string][]sighting{}, seenContents: diff.Contents{}}
}

// keepContents borrows or copies each file that the previous snapshot does not have as it is.
func (s *Snapshot) keepContents(ctx context.Context, previous manifest) error {
	wanted := map[*repository][]string{}
	for name, f := range s.Files {
		isKept := f.Borrowed || f.Hash != "" // as in a folder that has not changed
		if f.Tracked && !isKept {
			repo := s.repositoryOf(name)
			wanted[repo] = append(wanted[repo], name)
		}
	}
	for _, repo := range s.Repositories {
		if err := s.borrow(ctx, repo, wanted[repo], previous); err != nil {
			return err
		}
	}
	var copies []string
	var total, plain int64
	for name, f := range s.Files {
		if f.Borrowed || f.Stamp.Size > diff.MaxFile {
			continue
		}
		total += f.Stamp.Size
		if s.repositoryOf(name).isPlain() {
			plain += f.Stamp.Size
		}
		if old := previous.Files[name]; old.Hash != "" && old.Stamp.vouchesFor(f.Stamp) {
			f.Hash = old.Hash
			s.Files[name] = f
		} else {
			copies = append(copies, name)
		}
	}
	switch {
	case plain > maxPlainBytes:
		return fmt.Errorf("the folder has more than %d MiB of files that are in no git repository", maxPlainBytes>>20)
	case total > maxCopied:
		return fmt.Errorf("the project has more than %d GiB of files that git neither ignores nor has as they are", maxCopied>>30)
	default:
		return s.copyFiles(ctx, copies)
	}
}

func (s *Snapshot) copyFiles(ctx context.Context, names []string) error {
	hashes := make([]string, len(names))
	err := inParallel(ctx, len(names), func(i int) (err error) {
		// One that cannot be read is known by its stamp alone.
		if content, unreadable := s.read(names[i], s.Files[names[i]].Stamp); unreadable == nil {
			hashes[i], err = s.cache.put(content)
		}
		return err
	})
	for i, name := range names {
		f := s.Files[name]
		f.Hash = hashes[i]
		s.Files[name] = f
	}
	return err
}

// read returns a file's content, or a link's target.
func (m *manifest) read(name string, s stamp) ([]byte, error) {
	path := filepath.Join(m.Folder, name)
	if s.Mode&fs.ModeSymlink == 0 {
		return os.ReadFile(path)
	}
	target, err := os.Readlink(path)
	return []byte(target), err
}

// Has reports whether the Snapshot has a file, by its path from the folder with slashes.
func (s *Snapshot) Has(name string) bool {
	_, has := s.Files[name]
	return has
}

// Release lets go of the files that the Snapshot has open. It can still be reopened.
func (s *Snapshot) Release() {
	for _, pack := range s.packs {
		_ = pack.Close() // it was only read
	}
	s.packs = nil
	if s.journal != nil {
		_ = s.journal.Close() // it matters only after a crash
	}
}

// Close gives the Snapshot up, and removes the copies that no other needs.
func (s *Snapshot) Close() {
	s.Release()
	s.cache.Drop(s.name)
	if s.leavesGarbage {
		s.cache.prune()
	}
}
