package snapshot

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"time"

	"turnview/session/internal/diff"
	"turnview/session/internal/git"
)

// maxFiles is how many changed files have their content kept.
const maxFiles = 5000

// Changes are what has become of a Snapshot's files.
type Changes struct {
	// Set has a file with the Origin HeadMoved if a part of its change may have come with HEAD.
	diff.Set
	// Writes has the versions that each file was seen in, of which the last is its After.
	Writes map[diff.Path][]Write
	// Vanished lists the ignored files and folders that have gone.
	Vanished []diff.Path
	// Notes tell what has happened to repositories.
	Notes []string
}

// A candidate is a file that may have changed.
type candidate struct {
	name        string
	before, now file
	existed     bool
	exists      bool
	origin      diff.Origin
	rebased     bool
}

// Since returns what has changed. It leaves out the files that have only come along with HEAD, unless they are among those wanted.
func (s *Snapshot) Since(ctx context.Context, wanted map[diff.Path]bool) (Changes, error) {
	now, err := s.look(ctx, false)
	if err != nil {
		return Changes{}, err
	}
	changes := Changes{Set: diff.Set{Contents: maps.Clone(s.seenContents)}, Writes: map[diff.Path][]Write{}}
	candidates := s.changedFiles(now)
	for _, repo := range s.Repositories {
		var note string
		if candidates, note = s.leaveOutMoved(ctx, repo, candidates, wanted); note != "" {
			changes.Notes = append(changes.Notes, note)
		}
	}
	s.collect(ctx, candidates, &changes)
	s.markMoved(candidates, &changes)
	for name := range s.Ignored {
		if _, isFolder := now.Folders[name]; !now.Ignored[name] && !isFolder {
			changes.Vanished = append(changes.Vanished, diff.Path(name))
		}
	}
	slices.Sort(changes.Vanished)
	for _, repo := range now.Repositories {
		if s.repositoryAt(repo.Prefix) == nil {
			changes.Notes = append(changes.Notes, diff.Spell(repo.Prefix)+" is a new git repository. Undo removes its files, but leaves its .git folder.")
		}
	}
	return changes, context.Cause(ctx)
}

// Ignores reports whether git ignored a path, or a folder above it, when the Snapshot was taken.
func (s *Snapshot) Ignores(name string) bool {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if s.Ignored[name] {
			return true
		}
	}
	return false
}

// changedFiles reads only the files whose size is the same.
func (s *Snapshot) changedFiles(now manifest) (changed []*candidate) {
	for _, name := range slices.Sorted(maps.Keys(s.seen)) {
		c := &candidate{name: name}
		c.before, c.existed = s.Files[name]
		c.now, c.exists = now.Files[name]
		if (c.existed != c.exists || c.exists && s.differs(c)) && diff.IsProjectPath(name) {
			changed = append(changed, c)
		}
	}
	return changed
}

func (s *Snapshot) differs(c *candidate) bool {
	old, now := c.before.Stamp, c.now.Stamp
	if old.Size != now.Size || old.version().GitMode() != now.version().GitMode() {
		return true
	}
	if c.before.Hash == "" && !c.before.Borrowed {
		return old.Modified != now.Modified
	}
	content, err := s.read(c.name, now)
	switch {
	case err != nil:
		return old.Modified != now.Modified
	case c.before.Borrowed:
		return git.BlobID(content, c.before.Blob) != c.before.Blob
	default:
		return diff.Hash(content) != c.before.Hash
	}
}

// withinLimits picks as many files as fit, those that were there before first: nothing else has them.
func withinLimits(candidates []*candidate) map[*candidate]bool {
	kept := map[*candidate]bool{}
	room := int64(diff.MaxSet)
	for _, existed := range []bool{true, false} {
		for _, c := range candidates {
			old, now := c.before.Stamp.Size, c.now.Stamp.Size
			if c.existed == existed && max(old, now) <= diff.MaxFile && old+now <= room && len(kept) < maxFiles {
				kept[c] = true
				room -= old + now
			}
		}
	}
	return kept
}

func (s *Snapshot) collect(ctx context.Context, candidates []*candidate, changes *Changes) {
	kept := withinLimits(candidates)
	borrowed := map[*repository][]string{}
	for c := range kept {
		if repo := s.repositoryOf(c.name); c.before.Borrowed {
			borrowed[repo] = append(borrowed[repo], c.before.Blob)
		}
	}
	blobs := map[string][]byte{}
	for repo, ids := range borrowed {
		maps.Copy(blobs, s.readBlobs(ctx, repo, ids))
	}
	for _, c := range candidates {
		f := diff.File{Path: diff.Path(c.name), Origin: c.origin}
		if c.existed {
			f.Before = c.before.Stamp.version()
		}
		if c.exists {
			f.After = c.now.Stamp.version()
		}
		if kept[c] {
			s.fill(&f, c, blobs, changes.Contents)
		}
		changes.Files = append(changes.Files, f)
		changes.Writes[f.Path] = s.writesOf(c, f.After)
	}
}

// fill gives a file's versions their contents.
func (s *Snapshot) fill(f *diff.File, c *candidate, blobs map[string][]byte, contents diff.Contents) {
	keep := func(v *diff.Version, content []byte, found bool) {
		v.Lost = !found
		if found {
			v.Hash = contents.Add(content)
		}
	}
	if c.existed {
		content, found := blobs[c.before.Blob]
		if c.before.Hash != "" {
			content, found = s.cache.get(c.before.Hash)
		} else if !c.before.Borrowed {
			found = false
		}
		keep(&f.Before, content, found)
	}
	if c.exists {
		content, err := s.read(c.name, c.now.Stamp)
		keep(&f.After, content, err == nil)
	}
}

func (s *Snapshot) writesOf(c *candidate, last diff.Version) (writes []Write) {
	for _, seen := range s.seen[c.name] {
		writes = append(writes, seen.Write)
	}
	if c.rebased { // the earlier versions were of another commit
		writes = writes[len(writes)-1:]
	}
	writes[len(writes)-1].Version = last
	return writes
}

// clockSlack covers the coarsest times that file systems keep.
const clockSlack = 2 * time.Second

// markMoved marks each new file that is older than the Snapshot, unless it is one of the Snapshot's under another name.
func (s *Snapshot) markMoved(candidates []*candidate, changes *Changes) {
	hashes, inodes := map[string]bool{}, map[uint64]bool{}
	for i, c := range candidates {
		if before := changes.Files[i].Before; before.Hash != "" {
			hashes[before.Hash] = true
			inodes[c.before.Stamp.Inode] = c.before.Stamp.Inode != 0
		}
	}
	for i, c := range candidates {
		f := &changes.Files[i]
		if c.existed || !c.exists || hashes[f.After.Hash] || inodes[c.now.Stamp.Inode] {
			continue
		}
		born := birthOf(filepath.Join(s.Folder, c.name))
		bornEarlier := !born.IsZero() && born.Before(s.taken.Add(-c.now.Stamp.grain()))
		f.Moved = bornEarlier || time.Unix(0, c.now.Stamp.Modified).Before(s.taken.Add(-clockSlack))
	}
}
