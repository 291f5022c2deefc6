package snapshot

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"turnview/session/internal/diff"
)

// A walk lists a folder's files by git's rules for what belongs to a project, a level at a time.
// It asks git only about the names that are not known to belong.
type walk struct {
	// found has its Folder and Without from the start.
	found manifest
	// open returns the repository that starts in a folder, or nil if that is none.
	open func(ctx context.Context, folder string) *repository
	// knows says whether a name belongs, if that is settled.
	knows func(repo *repository, name string, isFolder bool) (belongs, settled bool)
	// digestBefore returns what a folder had when its files were last gone through.
	digestBefore func(repo *repository, folder string) digest

	// unchanged has the folders whose files are as they were, and are left out of found.
	unchanged  map[string]bool
	plainFiles int
}

// A place is a file or folder, with the repository whose rules apply to it.
type place struct {
	name  string
	stamp stamp
	repo  *repository
}

// A listing is what one folder has.
type listing struct {
	places []place
	digest digest
}

// run starts with the repository of the folder itself.
func (w *walk) run(ctx context.Context, top *repository) error {
	w.unchanged = map[string]bool{}
	w.found.Files = make(fileTable, len(top.files))
	w.found.Digests = map[string]digest{}
	w.found.Folders = map[string]bool{}
	w.found.Ignored = map[string]bool{}
	w.found.Repositories = []*repository{top}
	for level := []place{{repo: top}}; len(level) > 0; {
		contents := make([]listing, len(level))
		err := inParallel(ctx, len(level), func(i int) (err error) {
			contents[i].places, err = w.readFolder(level[i].name)
			contents[i].digest = digestOf(contents[i].places)
			return err
		})
		if err != nil {
			return err
		}
		if level, err = w.sort(ctx, level, contents); err != nil {
			return err
		}
		if w.plainFiles > maxPlainFiles {
			return fmt.Errorf("the folder has more than %d files that are in no git repository", maxPlainFiles)
		}
		if top.isPlain() && len(w.found.Repositories) > maxRepositories+1 {
			return fmt.Errorf("the folder has more than %d git repositories", maxRepositories)
		}
	}
	return nil
}

// readFolder fails only for the top one. Any other that cannot be read has nothing to offer.
func (w *walk) readFolder(name string) ([]place, error) {
	var infos []fs.FileInfo
	folder, err := os.Open(filepath.Join(w.found.Folder, name))
	if err == nil {
		infos, err = folder.Readdir(-1)
		_ = folder.Close() // it was only read
	}
	switch {
	case name != "":
		name += "/"
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the folder %s has gone", w.found.Folder)
	case err != nil:
		return nil, err
	}
	now := time.Now()
	places := make([]place, len(infos))
	for i, info := range infos {
		places[i] = place{name: name + info.Name(), stamp: stampOf(info, now)}
	}
	return places, nil
}

// sort notes the files in a level of folders, and returns the next level.
func (w *walk) sort(ctx context.Context, level []place, contents []listing) (next []place, err error) {
	add := func(p place) {
		if p.repo.isPlain() {
			w.plainFiles++
		}
		if p.stamp.Mode.IsDir() {
			w.found.Folders[p.name] = p.repo.folders[p.name]
			next = append(next, p)
		} else {
			_, tracked := p.repo.entry(p.name)
			w.found.Files[p.name] = file{Stamp: p.stamp, Tracked: tracked}
		}
	}
	unsettled := map[*repository][]place{}
	for i, folder := range level {
		places, sum := contents[i].places, contents[i].digest
		repo := w.repositoryIn(ctx, folder, places)
		isUnchanged := sum != "" && sum == w.digestBefore(repo, folder.name)
		if isUnchanged {
			w.unchanged[folder.name] = true
		}
		if isUnchanged || w.tracksAll(repo, places) {
			w.found.Digests[folder.name] = sum
		}
		for _, p := range places {
			if isUnchanged && !p.stamp.Mode.IsDir() || !w.canBelong(p) {
				continue
			}
			p.repo = repo
			switch belongs, settled := w.knows(repo, p.name, p.stamp.Mode.IsDir()); {
			case !settled:
				unsettled[repo] = append(unsettled[repo], p)
			case belongs:
				add(p)
			default:
				w.found.Ignored[p.name] = true
			}
		}
	}
	for repo, places := range unsettled {
		if err := w.noteIgnored(ctx, repo, places); err != nil {
			return nil, err
		}
		for _, p := range places {
			if !w.found.Ignored[p.name] {
				add(p)
			}
		}
	}
	return next, nil
}

func (w *walk) tracksAll(repo *repository, places []place) bool {
	return !slices.ContainsFunc(places, func(p place) bool {
		_, tracked := repo.entry(p.name)
		return !tracked && !p.stamp.Mode.IsDir()
	})
}

func (w *walk) repositoryIn(ctx context.Context, folder place, contents []place) *repository {
	marker := folder.name + "/.git"
	if !slices.ContainsFunc(contents, func(p place) bool { return p.name == marker }) {
		return folder.repo
	}
	inner := w.open(ctx, folder.name)
	if inner == nil {
		return folder.repo
	}
	w.found.Repositories = append(w.found.Repositories, inner)
	return inner
}

func (w *walk) canBelong(p place) bool {
	isSpecial := p.stamp.Mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0
	return !isSpecial && p.name != w.found.Without && !diff.IsGitFolder(filepath.Base(p.name))
}

func (w *walk) noteIgnored(ctx context.Context, repo *repository, places []place) error {
	names := make([]string, len(places))
	for i, p := range places {
		names[i] = p.name[len(repo.Prefix):]
	}
	ignored, err := repo.ignored(ctx, w.found.Folder, names)
	for _, name := range ignored {
		w.found.Ignored[repo.Prefix+name] = true
	}
	return err
}

// inParallel calls work for each index below count, until one fails.
func inParallel(ctx context.Context, count int, work func(i int) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(count, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				if err := work(i); err != nil {
					fail(err)
				}
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}

// list fills the Snapshot with the files that git tracks, and those that it does not ignore.
func (s *Snapshot) list(ctx context.Context, previous manifest, needsRepository bool) error {
	open := func(ctx context.Context, prefix string) (*repository, error) {
		repo, err := findRepository(ctx, s.Folder, prefix)
		if err == nil {
			err = repo.learnTracked(ctx, s.Folder, previous)
		}
		return repo, err
	}
	top, err := open(ctx, "")
	if errors.Is(err, ErrNoRepository) && !needsRepository {
		top = &repository{}
	} else if err != nil {
		return err
	}
	w := walk{
		found: s.manifest,
		open: func(ctx context.Context, folder string) *repository {
			if inner, err := open(ctx, folder+"/"); err == nil {
				return inner
			}
			return nil // a broken one is a folder like any other
		},
		knows: func(repo *repository, name string, isFolder bool) (belongs, settled bool) {
			if isFolder {
				belongs = repo.folders[name]
			} else {
				_, belongs = repo.entry(name)
			}
			return belongs, belongs
		},
		digestBefore: func(repo *repository, folder string) digest {
			if repo.earlier == nil || previous.repositoryOf(folder+"/").Prefix != repo.Prefix {
				return ""
			}
			return previous.Digests[folder]
		},
	}
	err = w.run(ctx, top)
	s.manifest = w.found
	if len(w.unchanged) > 0 {
		s.Files = maps.Clone(previous.Files)
		maps.DeleteFunc(s.Files, func(name string, _ file) bool { return !w.unchanged[folderOf(name)] })
		maps.Copy(s.Files, w.found.Files)
	}
	return err
}

// listAgain returns the files as they are now, less those in the unchanged folders.
// A change to the rules for what is ignored makes none new or gone.
func (s *Snapshot) listAgain(ctx context.Context) (now manifest, unchanged map[string]bool, err error) {
	// A file that has been seen to change may since have got its old stamp back.
	digests := maps.Clone(s.Digests)
	for name := range s.seen {
		delete(digests, folderOf(name))
	}
	w := walk{
		found: manifest{Folder: s.Folder, Without: s.Without},
		open: func(_ context.Context, folder string) *repository {
			return &repository{Prefix: folder + "/", GitDir: filepath.Join(s.Folder, folder, ".git")}
		},
		knows: func(_ *repository, name string, _ bool) (belongs, settled bool) {
			if s.Has(name) {
				return true, true
			}
			_, belongs = s.Folders[name]
			return belongs, belongs || s.Ignored[name]
		},
		digestBefore: func(_ *repository, folder string) digest { return digests[folder] },
	}
	err = w.run(ctx, &repository{GitDir: s.Repositories[0].GitDir})
	return w.found, w.unchanged, err
}

// A digest stands for the names and stamps of the files in one folder. The empty digest vouches for nothing.
type digest string

func digestOf(places []place) digest {
	data := make([]byte, 0, len(places)*(stampBytes+32))
	for _, p := range places {
		if p.stamp.Mode.IsDir() {
			continue
		}
		if p.stamp.Fresh {
			return ""
		}
		data = append(append(p.stamp.appendTo(data), p.name...), 0)
	}
	sum := sha256.Sum256(data)
	return digest(sum[:])
}

// folderOf is "" for a file at the top.
func folderOf(name string) string { return name[:max(strings.LastIndexByte(name, '/'), 0)] }
