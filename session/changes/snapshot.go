package changes

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// maxNew bounds what one snapshot copies of files that are new to it, such as a folder of data that git does not ignore.
	maxNew = 2 << 30
	// maxFiles is how many changed files have their content kept.
	maxFiles = 5000
	// indexedAtOnce lets a snapshot that runs out of time leave the next less to do.
	indexedAtOnce = 10_000
	// clockSlack covers the coarsest times that file systems keep.
	clockSlack = 2 * time.Second
)

// ErrNoRepository is the result of [Take] for a folder that git does not look after, or where there is no git.
var ErrNoRepository = errors.New("the folder is not in a git repository")

// A Snapshot is a project's files at one moment.
type Snapshot struct {
	listing
	git   git
	tree  string
	taken time.Time
	// unread holds the files that are known only by their size and time.
	unread map[string]bool
}

// Take writes only to repository, a folder of ours that makes the project's next Snapshot quick.
func Take(ctx context.Context, project, repository string) (*Snapshot, error) {
	return TakeWithout(ctx, project, repository, "")
}

// TakeWithout is Take, but opens no file in one folder. That is for the store's, since closing
// any descriptor of a database drops all the locks that the process has on it.
func TakeWithout(ctx context.Context, project, repository, folder string) (*Snapshot, error) {
	var without string
	if inside, err := filepath.Rel(project, folder); err == nil && filepath.IsLocal(inside) && inside != "." {
		without = filepath.ToSlash(inside) + "/"
	}
	facts, err := theirs(project).run(ctx, nil, "rev-parse", "--is-inside-work-tree", "--show-object-format", "--git-path", "objects")
	if errors.Is(err, exec.ErrNotFound) || err != nil && strings.Contains(err.Error(), "not a git repository") {
		return nil, ErrNoRepository
	} else if err != nil {
		return nil, err
	}
	fields := strings.SplitN(strings.TrimSuffix(facts, "\n"), "\n", 3)
	if len(fields) < 3 || fields[0] != "true" {
		return nil, ErrNoRepository
	}
	s := &Snapshot{listing: newListing(project, without), git: ours(repository, project), taken: time.Now()}
	if err := s.addRepository(ctx, "", true); len(s.files) == 0 && ctx.Err() == nil {
		if _, notIgnored := theirs(project).run(ctx, nil, "check-ignore", "--quiet", "."); notIgnored == nil {
			return nil, ErrNoRepository // as under a home folder that is a repository
		} else if err != nil {
			return nil, err
		}
	} else if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(fields[2]) {
		fields[2] = filepath.Join(project, fields[2])
	}
	_ = os.Remove(filepath.Join(repository, "index.lock")) // only a git that was killed can have left one
	// With the person's objects to fall back on, only what they have not committed is copied.
	alternates := filepath.Join(repository, "objects", "info", "alternates")
	if old, _ := os.ReadFile(alternates); string(old) == fields[2] && s.record(ctx) == nil && s.isWhole(ctx) {
		return s, nil
	} else if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	// It is new or damaged, or an object that it relied on has been pruned.
	if err = os.RemoveAll(repository); err == nil {
		err = create(ctx, repository, fields[1])
	}
	if err == nil {
		err = os.WriteFile(alternates, []byte(fields[2]), 0o600)
	}
	if err == nil {
		err = s.record(ctx)
	}
	return s, err
}

// record writes the listed files as a tree.
func (s *Snapshot) record(ctx context.Context) error {
	indexed, err := s.git.list(ctx, "ls-files", "-z")
	if err != nil {
		return err
	}
	stale := map[string]bool{}
	for _, name := range indexed {
		stale[name] = true
	}
	var present []string
	var added int64
	s.unread = map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(s.files)) {
		info := s.files[name]
		if info.Size() > MaxFile || (!stale[name] || info.Mode()&0o400 == 0) && !s.canRead(name) {
			s.unread[name] = true
			continue
		} else if !stale[name] && s.untracked[name] {
			added += info.Size()
		}
		present = append(present, name)
		delete(stale, name)
	}
	if added > maxNew {
		return fmt.Errorf("the project has more than %d GiB of files that git neither tracks nor ignores", maxNew>>30)
	}
	err = s.git.feed(ctx, slices.Collect(maps.Keys(stale)), "update-index", "--force-remove")
	for batch := range slices.Chunk(present, max(indexedAtOnce, len(indexed))) {
		if err == nil {
			err = s.git.feed(ctx, batch, "update-index", "--add", "--remove", "--replace")
		}
	}
	if err == nil {
		s.tree, err = s.git.run(ctx, nil, "write-tree")
		s.tree = strings.TrimSpace(s.tree)
	}
	return err
}

func (s *Snapshot) isWhole(ctx context.Context) bool {
	_, err := s.git.run(ctx, nil, "rev-list", "--objects", "--quiet", s.tree)
	return err == nil
}

func (s *Snapshot) canRead(name string) bool {
	if !s.files[name].Mode().IsRegular() {
		return true
	}
	f, err := os.Open(filepath.Join(s.project, name))
	return err == nil && f.Close() == nil
}

// Has reports whether the Snapshot has a file, by its path from the project with slashes.
func (s *Snapshot) Has(name string) bool { return s.files[name] != nil }

// Since returns what has changed since the Snapshot. A change to the rules for what is ignored makes no file new or gone.
func (s *Snapshot) Since(ctx context.Context) (Set, error) {
	now := &Snapshot{listing: newListing(s.project, s.without), git: s.git}
	if err := now.addRepository(ctx, "", false); err != nil {
		return Set{}, err
	}
	maps.DeleteFunc(now.files, func(name string, _ fs.FileInfo) bool { return s.files[name] == nil && s.ignores(name) })
	for name := range s.files {
		if now.files[name] == nil {
			now.add(name)
		}
	}
	if err := now.record(ctx); err != nil {
		return Set{}, err
	}
	changed, err := s.compare(ctx, now)
	if err != nil {
		return Set{}, err
	}
	return s.collect(ctx, now, changed)
}

// compare returns each changed file's objects, before and after. One that is not in a tree has none.
func (s *Snapshot) compare(ctx context.Context, now *Snapshot) (changed map[string][2]string, err error) {
	changed = map[string][2]string{}
	for name := range s.unread {
		changed[name] = [2]string{}
	}
	for name := range now.unread {
		changed[name] = [2]string{}
	}
	maps.DeleteFunc(changed, func(name string, _ [2]string) bool { return s.looksAs(now, name) })
	if s.tree == now.tree {
		return changed, nil
	}
	fields, err := s.git.list(ctx, "diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", s.tree, now.tree)
	for pair := range slices.Chunk(fields, 2) {
		var objects [2]string
		for side, object := range strings.Fields(pair[0])[2:4] {
			if strings.Trim(object, "0") != "" {
				objects[side] = object
			}
		}
		if !s.unread[pair[1]] && !now.unread[pair[1]] || !s.looksAs(now, pair[1]) {
			changed[pair[1]] = objects
		}
	}
	return changed, err
}

func (s *Snapshot) looksAs(other *Snapshot, name string) bool {
	a, b := s.files[name], other.files[name]
	return a != nil && b != nil && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// collect keeps the contents of as many files as fit, those that were there before first: nothing else has them.
func (s *Snapshot) collect(ctx context.Context, now *Snapshot, changed map[string][2]string) (Set, error) {
	names := slices.Sorted(maps.Keys(changed))
	sides, room, count := [2]*Snapshot{s, now}, int64(MaxSet), 0
	var wanted []string
	for _, existed := range []bool{true, false} {
		for _, name := range names {
			if existed != (s.files[name] != nil) {
				continue
			}
			var size int64
			for _, side := range sides {
				if info := side.files[name]; info != nil {
					size += info.Size()
				}
			}
			if objects := changed[name]; size <= room && count < maxFiles && !s.unread[name] && !now.unread[name] {
				room, count, wanted = room-size, count+1, append(wanted, objects[:]...)
			}
		}
	}
	objects, err := s.read(ctx, slices.DeleteFunc(wanted, func(object string) bool { return object == "" }))
	set, earlier := Set{contents: map[string][]byte{}}, map[string]bool{}
	for _, pair := range changed {
		earlier[pair[0]] = true
	}
	for _, name := range names {
		var versions [2]version
		for i, side := range sides {
			info, object := side.files[name], changed[name][i]
			if info == nil || object == "" && !side.unread[name] {
				continue
			}
			versions[i] = version{Exists: true, Link: !info.Mode().IsRegular(), Mode: info.Mode().Perm()}
			if content, kept := objects[object]; kept {
				versions[i].Hash = hashOf(content)
				set.contents[versions[i].Hash] = content
			}
		}
		set.files = append(set.files, file{Path: []byte(name), Before: versions[0], After: versions[1]})
		if info := now.files[name]; !versions[0].Exists && info != nil && !earlier[changed[name][1]] && info.ModTime().Before(s.taken.Add(-clockSlack)) {
			set.files[len(set.files)-1].Moved = true
		}
	}
	return set, err
}

func (s *Snapshot) read(ctx context.Context, objects []string) (map[string][]byte, error) {
	if len(objects) == 0 {
		return nil, nil
	}
	output, err := s.git.run(ctx, strings.NewReader(strings.Join(objects, "\n")+"\n"), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	contents := map[string][]byte{}
	for _, object := range objects {
		var size int
		heading, rest, _ := strings.Cut(output, "\n")
		if _, err := fmt.Sscanln(heading, &size); err != nil || strings.Contains(heading, " ") || size >= len(rest) {
			return nil, fmt.Errorf("git has lost a file's content: %.80s", heading)
		}
		contents[object], output = []byte(rest[:size]), rest[size+1:]
	}
	return contents, nil
}
