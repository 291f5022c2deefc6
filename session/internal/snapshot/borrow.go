package snapshot

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"turnview/session/internal/diff"
	"turnview/session/internal/git"
)

// converted picks the files whose bytes git may change in ways that keep their size.
const converted = ":(exclude,attr:!filter !ident !working-tree-encoding)"

// borrow marks the files that need no copy: those whose very bytes HEAD has, in a pack.
// It looks only at the wanted ones, which must be the repository's own.
func (s *Snapshot) borrow(ctx context.Context, repo *repository, wanted []string, previous manifest) error {
	var names, blobs []string
	for _, name := range wanted {
		f := s.Files[name]
		if f.Blob = repo.cleanBlob(name, f.Stamp); f.Blob == "" {
			continue
		}
		if old := previous.Files[name]; old.Blob == f.Blob && old.Stamp.vouchesFor(f.Stamp) {
			f.Borrowed = old.Borrowed
		} else if f.Stamp.Size <= diff.MaxFile {
			names = append(names, name)
			blobs = append(blobs, f.Blob)
		}
		s.Files[name] = f
	}
	if len(names) == 0 {
		return nil
	}
	g := repo.git(s.Folder)
	var sizes []int64
	var unfit map[string]bool
	err := inParallel(ctx, 2, func(task int) (err error) {
		if task == 0 {
			sizes, err = g.Sizes(ctx, blobs)
			return err
		}
		unfit = looseObjects(repo.Objects)
		filtered, err := g.List(ctx, "ls-files", "-z", "--", converted)
		for _, name := range filtered {
			e, _ := repo.entry(repo.Prefix + name)
			unfit[e.blob] = true
		}
		return err
	})
	if err != nil {
		return context.Cause(ctx) // the files are copied
	}
	for i, name := range names {
		// Other line ends show as another size.
		if f := s.Files[name]; sizes[i] == f.Stamp.Size && !unfit[f.Blob] {
			f.Borrowed = true
			s.Files[name] = f
		}
	}
	return nil
}

func looseObjects(objects string) map[string]bool {
	loose := map[string]bool{}
	folders, _ := os.ReadDir(objects)
	for _, folder := range folders {
		if len(folder.Name()) != 2 {
			continue
		}
		entries, _ := os.ReadDir(filepath.Join(objects, folder.Name())) // git may have packed them just now
		for _, e := range entries {
			loose[folder.Name()+e.Name()] = true
		}
	}
	return loose
}

// maxHeldPacks leaves the process most of its descriptors. Git repacks a repository that has fifty.
const maxHeldPacks = 200

// holdPacks opens each pack and its index. On Windows that would keep git from repacking.
func (s *Snapshot) holdPacks() {
	if runtime.GOOS == "windows" {
		return
	}
	for _, repo := range s.Repositories {
		if repo.isPlain() {
			continue
		}
		folder := filepath.Join(repo.Objects, "pack")
		entries, _ := os.ReadDir(folder) // there may be none
		for _, e := range entries {
			if kind := filepath.Ext(e.Name()); kind != ".pack" && kind != ".idx" || len(s.packs) == 2*maxHeldPacks {
				continue
			}
			if pack, err := os.Open(filepath.Join(folder, e.Name())); err == nil {
				s.packs = append(s.packs, pack)
			}
		}
	}
}

// readBlobs leaves out any that can no longer be had.
func (s *Snapshot) readBlobs(ctx context.Context, repo *repository, ids []string) map[string][]byte {
	blobs, _ := repo.git(s.Folder).Blobs(ctx, ids)
	missing := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, found := blobs[id]
		return found
	})
	if len(missing) > 0 {
		maps.Copy(blobs, s.readHeldBlobs(ctx, repo, missing))
	}
	return blobs
}

// readHeldBlobs is for objects that git has pruned, or whose repository has gone.
func (s *Snapshot) readHeldBlobs(ctx context.Context, repo *repository, ids []string) map[string][]byte {
	scratch, err := git.Scratch(repo.Head)
	defer func() { _ = os.RemoveAll(scratch) }()
	for _, pack := range s.packs {
		if err == nil && filepath.Dir(pack.Name()) == filepath.Join(repo.Objects, "pack") {
			err = errors.Join(context.Cause(ctx), copyOpenFile(pack, filepath.Join(scratch, "objects", "pack", filepath.Base(pack.Name()))))
		}
	}
	if err != nil {
		return nil
	}
	blobs, _ := git.Private(scratch, "").Blobs(ctx, ids)
	return blobs
}

func copyOpenFile(from *os.File, path string) error {
	if _, err := from.Seek(0, io.SeekStart); err != nil {
		return err
	}
	to, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
