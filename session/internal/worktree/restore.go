package worktree

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"turnview/session/internal/files"
	"turnview/session/internal/git"
)

// restoredAtOnce bounds how many files' contents are in memory.
const restoredAtOnce = 256

// Restore brings back an archived Tree exactly, and mends one that has been emptied or has lost its link as far as git can.
// It overwrites nothing, and can be run again after a kill at any point. It returns the Tree's branch, which is a new one if the old has moved on.
func (t Tree) Restore(ctx context.Context) (branch string, err error) {
	admin, err := t.adminFolder(ctx)
	if err != nil {
		return "", err
	}
	if info, err := os.Lstat(t.Root); err == nil && !info.IsDir() {
		return "", refuse("%s is in the worktree's place; move it away", t.Root)
	}
	branch = t.Branch
	archived := files.Exists(t.saved(savedFiles))
	if archived {
		if err := t.writeDropped(ctx); err != nil {
			return "", err
		}
	}
	switch {
	case files.Exists(admin) && !archived:
	case files.Exists(t.saved(savedAdmin)):
		branch, err = t.restoreAdmin(ctx, admin)
	default:
		branch, err = t.makeAdmin(ctx, admin)
	}
	if err == nil && archived {
		_ = os.Remove(t.Root) // an empty folder there is no obstacle, and the rename reports any other
		err = os.Rename(t.saved(savedFiles), t.Root)
	}
	if err == nil {
		err = t.link(ctx, admin, archived)
	}
	if err != nil {
		return "", err
	}
	_, err = git.Quiet(t.Project).Run(ctx, "update-ref", "-d", t.savedRef())
	return branch, errors.Join(err, os.RemoveAll(t.saved("")))
}

func (t Tree) writeDropped(ctx context.Context) error {
	list, err := os.ReadFile(t.saved(savedList))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var dropped []droppedFile
	if err := errors.Join(err, json.Unmarshal(list, &dropped)); err != nil {
		return err
	}
	for batch := range slices.Chunk(dropped, restoredAtOnce) {
		var ids []string
		for _, f := range batch {
			ids = append(ids, f.Blob)
		}
		blobs, err := git.Quiet(t.Project).Blobs(ctx, ids)
		if err != nil {
			return err
		}
		for _, f := range batch {
			if err := t.writeBack(f, blobs); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t Tree) writeBack(f droppedFile, blobs map[string][]byte) error {
	path := filepath.Join(t.saved(savedFiles), string(f.Path))
	content, found := blobs[f.Blob]
	switch {
	case files.Exists(path):
		return nil
	case !found:
		return fmt.Errorf("the repository of %s no longer has %s. The worktree's other files are in %s", t.Project, f.Path.Spelled(), t.saved(savedFiles))
	case f.CRLF:
		content = withCRLF(content)
	}
	draft := t.saved("draft")
	_ = os.Remove(draft) // a kill may have left it
	if err := errors.Join(os.WriteFile(draft, content, 0o600), os.Chmod(draft, f.Mode)); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// restoreAdmin puts git's folder back, with HEAD at the commit that it had.
func (t Tree) restoreAdmin(ctx context.Context, admin string) (branch string, err error) {
	if err := os.RemoveAll(admin); err != nil { // a kill may have left a part of it
		return "", err
	}
	head := filepath.Join(t.saved(savedAdmin), "HEAD")
	content, err := os.ReadFile(head)
	if err != nil {
		return "", err
	}
	branch, onBranch := strings.CutPrefix(strings.TrimSpace(string(content)), "ref: refs/heads/")
	commit := git.Quiet(t.Project).Commit(ctx, t.savedRef()+"^1")
	if !onBranch || commit == "" || branch == ".invalid" { // with reftable, the file does not name it
		return t.Branch, copyFolder(t.saved(savedAdmin), admin)
	}
	free, err := t.freeBranchAt(ctx, branch, commit)
	if err != nil {
		return "", err
	}
	if err := files.Replace(head, []byte("ref: refs/heads/"+free+"\n")); err != nil {
		return "", err
	}
	// Any other branch that was checked out there is the person's, and must never count as the Tree's own.
	if branch != t.Branch {
		free = t.Branch
	}
	return free, copyFolder(t.saved(savedAdmin), admin)
}

// freeBranchAt returns a branch if it is at a commit and is not checked out, and otherwise a new one that is.
func (t Tree) freeBranchAt(ctx context.Context, branch, commit string) (string, error) {
	g := git.Quiet(t.Project)
	checkout, err := checkoutOf(ctx, g, branch)
	if err != nil || checkout == "" && g.Commit(ctx, "refs/heads/"+branch) == commit {
		return branch, err
	}
	return NewBranch(ctx, t.Project, branch, commit)
}

// makeAdmin is for a Tree that git has forgotten. It starts from the Tree's branch, or if that has gone too from the Base.
func (t Tree) makeAdmin(ctx context.Context, admin string) (branch string, err error) {
	g := git.Quiet(t.Project)
	commit := cmp.Or(g.Commit(ctx, "refs/heads/"+t.Branch), g.Commit(ctx, t.Base))
	if commit == "" {
		return "", refuse("the repository of %s has neither %s nor %s", t.Project, t.Branch, t.Base)
	}
	if branch, err = t.freeBranchAt(ctx, t.Branch, commit); err != nil {
		return "", err
	}
	// Git makes this folder only together with an empty work tree.
	_, err = withScratch(func(scratch string) (string, error) {
		return g.Run(ctx, "worktree", "add", "--quiet", "--no-checkout", "--", filepath.Join(scratch, filepath.Base(t.Root)), branch)
	})
	if err == nil && !files.Exists(admin) {
		err = fmt.Errorf("git did not make %s", admin)
	}
	return branch, err
}

// link points the Tree and git's folder at each other, and checks out the files of one that has been emptied.
func (t Tree) link(ctx context.Context, admin string, wasArchived bool) error {
	emptied := !wasArchived && (t.isEmptied(ctx) || !files.Exists(t.Folder()))
	marker := filepath.Join(t.Root, ".git")
	if !t.isLinked() {
		err := errors.Join(files.Replace(marker, []byte("gitdir: "+filepath.ToSlash(admin)+"\n")), files.Replace(filepath.Join(admin, "gitdir"), []byte(filepath.ToSlash(marker)+"\n")))
		if err != nil {
			return err
		}
	}
	g := git.Quiet(t.Root)
	if !files.Exists(filepath.Join(admin, "index")) {
		if _, err := g.Run(ctx, "read-tree", "HEAD"); err != nil {
			return err
		}
	}
	if !emptied {
		return nil
	}
	// Its status only says whether some file was there already.
	if _, err := g.Run(ctx, "checkout-index", "--all", "--quiet", "--index"); git.Status(err) != 1 && err != nil {
		return err
	}
	if err := os.MkdirAll(t.Folder(), 0o777); err != nil {
		return err
	}
	_, err := t.Include(ctx)
	return err
}

// IsSaved reports whether the Tree has been put away.
func (t Tree) IsSaved() bool { return files.Exists(t.saved(savedFiles)) }

// NeedsSetUp reports whether a Tree that has been put away lacks what its set-up makes.
func (t Tree) NeedsSetUp() bool { return files.Exists(t.saved(savedUnready)) }

// Where returns the folder that has the Tree's files now.
func (t Tree) Where() string {
	if t.IsSaved() {
		return t.saved(savedFiles)
	}
	return t.Root
}
