package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"turnview/session/internal/files"
	"turnview/session/internal/git"
	"turnview/session/store"
)

// A Rejection is a commit that git or a hook has refused.
type Rejection struct {
	// Output is all that they printed.
	Output string
}

func (r Rejection) Error() string {
	return strings.TrimSpace("nothing was committed, since git or a hook refused:\n" + r.Output)
}

// Uncommitted returns the files of a repository that differ from HEAD or its index, from its top. It leaves out repositories inside that it does not track.
func Uncommitted(ctx context.Context, top string) (paths []string, err error) {
	finishKilledCommit(ctx, top)
	entries, err := git.Quiet(top).List(ctx, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
	for _, entry := range entries {
		if !strings.HasSuffix(entry, "/") {
			paths = append(paths, entry[len("XY "):])
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// Top returns the top of the work tree that has a folder.
func Top(ctx context.Context, folder string) (string, error) {
	return git.Quiet(folder).Path(ctx, "--show-toplevel")
}

// stage returns g with a copy of the index in a scratch folder. That has HEAD, or in a merge all that is merged so far, and the files as they are now.
func stage(ctx context.Context, g git.Git, scratch string, paths []string) (git.Git, error) {
	index, err := g.Path(ctx, "--git-path", "index")
	if err != nil {
		return g, err
	}
	merging := g.Commit(ctx, "MERGE_HEAD") != ""
	untracked := untrackedOnPurpose(ctx, g, paths)
	staged := filepath.Join(scratch, "index")
	_ = os.Remove(staged) // an earlier one may be there
	g = g.With("GIT_INDEX_FILE=" + staged)
	if head := g.Commit(ctx, "HEAD"); head != "" {
		if err := copyIndex(index, staged); err != nil {
			return g, err
		}
		if !merging {
			_, err = g.Run(ctx, "read-tree", "--reset", head)
		}
	}
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return slices.Contains(untracked, path) })
	if err == nil && len(paths) > 0 {
		_, err = g.Feed(ctx, git.Input(paths), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	}
	if err == nil && len(untracked) > 0 {
		_, err = g.Feed(ctx, git.Input(untracked), "update-index", "--force-remove", "-z", "--stdin")
	}
	return g, err
}

// untrackedOnPurpose returns those of some paths that have been taken out of the index and are ignored, as is done with a secret.
func untrackedOnPurpose(ctx context.Context, g git.Git, paths []string) []string {
	removed, _ := g.List(ctx, "diff-index", "--cached", "--name-only", "--diff-filter=D", "--no-renames", "-z", "HEAD", "--") // there may be no commit yet
	ignored, _ := g.Ignored(ctx, slices.DeleteFunc(removed, func(path string) bool { return !slices.Contains(paths, path) }))
	return ignored
}

// copyIndex keeps the time, by which git knows the entries that it cannot trust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, content, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

func withScratch[T any](work func(scratch string) (T, error)) (result T, err error) {
	scratch, err := os.MkdirTemp("", "turnview-git-")
	if err != nil {
		return result, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	return work(scratch)
}

// Commit commits some files of a repository as they are now, and returns the commit's id. Whatever else is staged stays so.
func Commit(ctx context.Context, top string, paths []string, message string) (string, error) {
	if operation := underWay(ctx, top); operation != "" {
		return "", refuse("%s is under way in %s, and a commit would become a part of it; finish or abort that first", operation, top)
	}
	return commit(ctx, top, paths, message)
}

// commit works on a copy of the index, so that the real one is untouched until there is a commit.
func commit(ctx context.Context, top string, paths []string, message string) (string, error) {
	quiet := git.Quiet(top)
	if lock, err := quiet.Path(ctx, "--git-path", "index.lock"); err == nil && files.Exists(lock) {
		return "", refuse("another git is at work in %s; if none is, remove %s", top, lock)
	}
	finishKilledCommit(ctx, top)
	before := quiet.Commit(ctx, "HEAD")
	removeNote := noteCommit(top, before)
	defer removeNote()
	output, err := withScratch(func(scratch string) (string, error) {
		g, err := stage(ctx, git.Person(top), scratch, paths)
		if err != nil {
			return "", err
		}
		return g.Feed(ctx, message, "commit", "--quiet", "--cleanup=whitespace", "--file=-")
	})
	if failure, ok := errors.AsType[*git.Error](err); ok && failure.Command == "commit" {
		err = Rejection{strings.TrimSpace(store.WithoutColours(output + "\n" + failure.Output))}
	}
	if err != nil && ctx.Err() == nil {
		return "", err
	}
	// A commit may have been made just before ctx ended.
	ctx = context.WithoutCancel(ctx)
	after := quiet.Commit(ctx, "HEAD")
	if after == before {
		return "", err
	}
	committed, err := quiet.Between(ctx, before, after)
	for _, d := range committed { // a hook may have added some
		paths = append(slices.Clip(paths), d.Path)
	}
	if err == nil {
		err = resetPaths(ctx, quiet, after, paths)
	}
	if err != nil {
		return after, fmt.Errorf("the commit %.7s was made, but the index does not have it yet: %w", after, err)
	}
	return after, nil
}

// resetPaths gives the index some files as a commit has them.
func resetPaths(ctx context.Context, g git.Git, commit string, paths []string) error {
	if len(paths) == 0 {
		return nil // git would take that for all files
	}
	_, err := g.Literally().Feed(ctx, git.Input(paths), "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", commit)
	return err
}
