package worktree

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"turnview/session/internal/diff"
	"turnview/session/internal/files"
	"turnview/session/internal/git"
)

// An archived Tree is a ref, which keeps its commits and its index from git gc, and a folder beside its Root with these.
const (
	// savedAdmin is a copy of git's own folder for it.
	savedAdmin = "git"
	// savedFiles is the Tree itself, less the files in savedList.
	savedFiles = "files"
	savedList  = "dropped.json"
	// savedUnready is there if the Tree lacks what its set-up makes.
	savedUnready = "needs-set-up"
)

// maxSavedCommits bounds how much of the reflog is kept.
const maxSavedCommits = "200"

func (t Tree) saved(name string) string { return filepath.Join(t.Root+".saved", name) }
func (t Tree) savedRef() string         { return "refs/turnview/archived/" + filepath.Base(t.Root) }

// Save is the first half of archiving, and removes nothing. It is told whether the Tree will have to be set up again.
func (t Tree) Save(ctx context.Context, needsSetUp bool) error {
	if files.Exists(t.saved(savedFiles)) {
		return fmt.Errorf("%s is in the way, and has files of an earlier archiving", t.saved(savedFiles))
	}
	g := asUs(git.Quiet(t.Root))
	tree, err := indexAsTree(ctx, g)
	if err != nil {
		return err
	}
	parents := []string{g.Commit(ctx, "HEAD")}
	log, _ := g.Run(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%H", "-n", maxSavedCommits, "HEAD", "--") // there may be no reflog
	others := strings.Fields(log)
	for _, name := range []string{"MERGE_HEAD", "ORIG_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "refs/heads/" + t.Branch} {
		others = append(others, g.Commit(ctx, name))
	}
	for _, commit := range others {
		if !slices.Contains(parents, commit) {
			parents = append(parents, commit)
		}
	}
	kept, err := commitTree(ctx, g, tree, "An archived worktree of Turnview's", parents...)
	if err != nil {
		return err
	}
	if _, err := g.Run(ctx, "update-ref", t.savedRef(), kept); err != nil {
		return err
	}
	admin, err := t.adminFolder(ctx)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(t.saved("")); err != nil {
		return err
	}
	if err := copyFolder(admin, t.saved(savedAdmin)); err != nil || !needsSetUp {
		return err
	}
	return files.Replace(t.saved(savedUnready), nil)
}

// indexAsTree returns a tree that reaches every object of the index. Git writes none of an index that has a conflict.
func indexAsTree(ctx context.Context, g git.Git) (string, error) {
	if tree, err := g.Line(ctx, "write-tree"); err == nil {
		return tree, nil
	}
	entries, err := g.List(ctx, "ls-files", "-z", "--stage")
	if err != nil {
		return "", err
	}
	var listing strings.Builder
	for i, entry := range entries {
		if fields := strings.Fields(entry); fields[0] != "160000" {
			fmt.Fprintf(&listing, "100644 blob %s\t%d\n", fields[1], i)
		}
	}
	tree, err := g.Feed(ctx, listing.String(), "mktree")
	return strings.TrimSpace(tree), err
}

// copyFolder shows the copy only when that is whole. It keeps the files' times, since git goes by that of its index.
func copyFolder(from, to string) error {
	draft := to + ".new"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	err := filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		copied := draft + path[len(from):]
		if entry.IsDir() {
			return os.MkdirAll(copied, 0o777)
		}
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return errors.Join(files.Replace(copied, content), os.Chmod(copied, info.Mode().Perm()), os.Chtimes(copied, info.ModTime(), info.ModTime()))
	})
	if err != nil {
		return err
	}
	return os.Rename(draft, to)
}

// A droppedFile is one that is exactly as the index has it, and so takes no room while the Tree is archived.
type droppedFile struct {
	Path diff.Path   `json:"path"`
	Blob string      `json:"blob"`
	Mode fs.FileMode `json:"mode"`
	CRLF bool        `json:"crlf,omitzero"`
}

func withCRLF(content []byte) []byte { return bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n")) }

// PutAway follows Save. It moves the Tree aside whole, and then removes only what git has, and the names to discard.
func (t Tree) PutAway(ctx context.Context, discard []string) error {
	admin, err := t.adminFolder(ctx)
	if err != nil {
		return err
	}
	entries, err := git.Quiet(t.Root).List(ctx, "ls-files", "-z", "--stage")
	if err != nil {
		return err
	}
	if err := os.Rename(t.Root, t.saved(savedFiles)); err != nil {
		return err
	}
	if err := os.RemoveAll(admin); err != nil {
		return err
	}
	root, err := os.OpenRoot(t.saved(savedFiles))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	dropped := droppable(root, entries)
	list, _ := json.Marshal(dropped)
	if err := files.Replace(t.saved(savedList), list); err != nil {
		return err
	}
	// Whatever cannot be removed only takes up room.
	for _, f := range dropped {
		_ = root.Remove(string(f.Path))
	}
	for _, name := range discard {
		_ = root.RemoveAll(strings.TrimSuffix(name, "/"))
	}
	return nil
}

func droppable(root *os.Root, indexEntries []string) (dropped []droppedFile) {
	for _, entry := range indexEntries {
		heading, name, _ := strings.Cut(entry, "\t")
		blob := strings.Fields(heading)[1]
		path := filepath.Join(root.Name(), name)
		info, err := root.Lstat(name)
		if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > maxCompared || files.WithoutLinks(path) != path {
			continue
		}
		content, _ := root.ReadFile(name) // one that cannot be read matches no blob
		withLF := bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
		verbatim := git.BlobID(content, blob) == blob
		if verbatim || git.BlobID(withLF, blob) == blob && bytes.Equal(withCRLF(withLF), content) {
			dropped = append(dropped, droppedFile{diff.Path(name), blob, info.Mode().Perm(), !verbatim})
		}
	}
	return dropped
}
