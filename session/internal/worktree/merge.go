package worktree

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"turnview/session/internal/diff"
	"turnview/session/internal/files"
	"turnview/session/internal/git"
)

// A Conflict is a merge that would not go through.
type Conflict struct {
	Into  string
	Files []string
}

func (c Conflict) Error() string {
	return fmt.Sprintf("nothing was changed, since the merge into %s would conflict in %s", c.Into, diff.Names(c.Files))
}

// Request asks an agent to resolve the Conflict in its worktree.
func (c Conflict) Request() string {
	return fmt.Sprintf("Merging this worktree's work into %[1]s would conflict in %[2]s. Commit what is uncommitted here, merge %[1]s into this branch, "+
		"resolve the conflicts so that the intent of both sides is kept, and commit the merge. Change nothing outside this worktree.", c.Into, diff.Names(c.Files))
}

// Work returns the Tree's uncommitted files, less any link into the project: that is for this Tree alone, and would lead to itself there.
func (t Tree) Work(ctx context.Context) ([]string, error) {
	paths, err := Uncommitted(ctx, t.Root)
	return slices.DeleteFunc(paths, func(path string) bool {
		target, _ := os.Readlink(filepath.Join(t.Root, path))
		return files.Contains(t.Project, target)
	}), err
}

// A trial makes objects in a scratch folder, where they take no room in the repository.
type trial struct {
	scratch, objects string
}

func (t Tree) try(ctx context.Context, work func(trial) error) error {
	objects, err := git.Quiet(t.Root).Path(ctx, "--git-path", "objects")
	if err != nil {
		return err
	}
	_, err = withScratch(func(scratch string) (struct{}, error) {
		info := filepath.Join(scratch, "objects", "info")
		if err := files.ReplaceUnsynced(filepath.Join(info, "alternates"), []byte(objects+"\n")); err != nil {
			return struct{}{}, err
		}
		return struct{}{}, work(trial{scratch, filepath.Dir(info)})
	})
	return err
}

func (r trial) git(folder string) git.Git {
	return asUs(git.Quiet(folder)).With("GIT_OBJECT_DIRECTORY=" + r.objects)
}

// tip returns the commit that a Tree would have once some files are committed.
func (r trial) tip(ctx context.Context, t Tree, paths []string) (string, error) {
	g, err := stage(ctx, r.git(t.Root), r.scratch, paths)
	if err != nil {
		return "", err
	}
	tree, err := g.Line(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	return commitTree(ctx, g, tree, "A trial", g.Commit(ctx, "HEAD"), g.Commit(ctx, "MERGE_HEAD"))
}

// mergeTrees touches no work tree and no index.
func mergeTrees(ctx context.Context, g git.Git, ours, theirs string) (tree string, conflicts []string, err error) {
	fields, err := g.List(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	switch {
	case len(fields) == 0 || err != nil && git.Status(err) != 1:
		return "", nil, err
	case err != nil && len(fields) == 1: // git names no file for some clashes of folders
		return fields[0], []string{"a renamed folder"}, nil
	default:
		return fields[0], fields[1:], nil
	}
}

// Clashes returns the files in which all of the Tree's work would conflict with its Base, and with that of each of the others.
func (t Tree) Clashes(ctx context.Context, others []Tree) (withBase []string, withOthers [][]string, err error) {
	withOthers = make([][]string, len(others))
	err = t.try(ctx, func(r trial) error {
		tipOf := func(t Tree) (string, error) {
			work, err := t.Work(ctx)
			if err != nil {
				return "", err
			}
			return r.tip(ctx, t, work)
		}
		g := r.git(t.Root)
		own, err := tipOf(t)
		if err != nil {
			return err
		}
		if base := g.Commit(ctx, t.Base); base != "" {
			_, withBase, err = mergeTrees(ctx, g, base, own)
		}
		for i, other := range others {
			// One that has nothing of its own clashes only as the base does. One that cannot be read says so in its own conversation.
			if theirs, err := tipOf(other); err == nil && r.hasOwnWork(ctx, other, theirs) {
				_, withOthers[i], _ = mergeTrees(ctx, g, theirs, own)
			}
		}
		return err
	})
	return withBase, withOthers, err
}

func (r trial) hasOwnWork(ctx context.Context, t Tree, tip string) bool {
	_, differs := r.git(t.Root).Run(ctx, "diff", "--quiet", "--no-ext-diff", "--no-textconv", t.Base+"..."+tip, "--")
	return differs != nil
}

// Merge commits some of the Tree's files, and merges its branch into another. It tries all of that out first, and
// changes nothing if there would be a [Conflict]. It reports false if the other branch has everything already.
func (t Tree) Merge(ctx context.Context, into string, paths []string, message string) (merged bool, err error) {
	g := git.Quiet(t.Root)
	branch := g.Branch(ctx)
	switch {
	case g.Commit(ctx, "refs/heads/"+into) == "":
		return false, refuse("%s is no local branch, so nothing can be merged into it; name one that is", into)
	case branch == "":
		return false, refuse("the worktree is on no branch, as in the middle of a rebase; finish that first")
	case branch == into:
		return false, refuse("the worktree has %s itself checked out", into)
	}
	operation := underWay(ctx, t.Root)
	merging := operation == aMerge
	if operation != "" && !merging {
		return false, refuse("%s is under way in the worktree; finish or abort that first", operation)
	}
	if err := checkNotBorrowed(ctx, g, into); err != nil {
		return false, err
	}
	if unresolved := t.unresolved(ctx); len(unresolved) > 0 {
		return false, refuse("a conflict in the worktree is not resolved yet, in %s", diff.Names(unresolved))
	}
	checkout, err := checkoutOf(ctx, g, into)
	if err != nil {
		return false, err
	}
	var hasWork bool
	err = t.try(ctx, func(r trial) error {
		tip, err := r.tip(ctx, t, paths)
		if err != nil {
			return err
		}
		uncommitted, _ := r.git(t.Root).Between(ctx, "HEAD", tip)
		hasWork = merging || len(uncommitted) > 0
		_, _, err = tryMerge(ctx, r.git(t.Root), into, checkout, tip)
		return err
	})
	if err == nil && hasWork {
		_, err = commit(ctx, t.Root, paths, message)
	}
	if err != nil {
		return false, err
	}
	return t.mergeCommitted(ctx, branch, into, checkout)
}

// unresolved returns the files that git has as unmerged, less those in which it wrote markers that have since been edited out. An agent in a sandbox can do that much, and cannot stage them.
func (t Tree) unresolved(ctx context.Context) (unresolved []string) {
	entries, _ := git.Quiet(t.Root).List(ctx, "status", "--porcelain", "-z", "--untracked-files=no", "--no-renames") // the trial fails too
	for _, entry := range entries {
		state, path := entry[:2], entry[len("XY "):]
		if !strings.Contains(state, "U") && state != "AA" && state != "DD" {
			continue
		}
		content, _ := os.ReadFile(filepath.Join(t.Root, path))
		ours, _ := git.Quiet(t.Root).Run(ctx, "cat-file", "blob", ":2:"+path)
		// Where git could write no markers, it has left our side as it was.
		gotMarkers := (state == "UU" || state == "AA") && !diff.IsBinary(content) && string(content) != ours
		if !gotMarkers || bytes.HasPrefix(content, []byte("<<<<<<< ")) || bytes.Contains(content, []byte("\n<<<<<<< ")) {
			unresolved = append(unresolved, path)
		}
	}
	return unresolved
}

// tryMerge returns a branch's commit and the tree that the merge makes, unless something is in the way.
func tryMerge(ctx context.Context, g git.Git, into, checkout, tip string) (target, tree string, err error) {
	target = g.Commit(ctx, "refs/heads/"+into)
	tree, conflicts, err := mergeTrees(ctx, g, target, tip)
	if err != nil {
		return "", "", err
	}
	if len(conflicts) > 0 {
		return "", "", Conflict{into, conflicts}
	}
	if checkout == "" {
		return target, tree, nil
	}
	if operation := underWay(ctx, checkout); operation != "" {
		return "", "", refuse("%s is under way in %s; finish or abort that first", operation, checkout)
	}
	coming, err := g.Between(ctx, target, tree)
	if err != nil {
		return "", "", err
	}
	uncommitted, err := Uncommitted(ctx, checkout)
	var inTheWay []string
	for _, d := range coming {
		info, missing := os.Lstat(filepath.Join(checkout, d.Path))
		if _, found := slices.BinarySearch(uncommitted, d.Path); found || d.Status == 'A' && missing == nil && !info.IsDir() {
			inTheWay = append(inTheWay, d.Path)
		}
	}
	if len(inTheWay) > 0 {
		return "", "", InTheWay{checkout, inTheWay}
	}
	return target, tree, err
}

// InTheWay is a merge that would overwrite uncommitted work.
type InTheWay struct {
	Checkout string
	Files    []string
}

func (w InTheWay) Error() string {
	return fmt.Sprintf("nothing was changed, since the merge would overwrite uncommitted work in %s: %s. Commit that, or move it away", w.Checkout, diff.Names(w.Files))
}

// mergeCommitted makes the merge commit aside and then moves the branch to it, which git does around any uncommitted work.
func (t Tree) mergeCommitted(ctx context.Context, branch, into, checkout string) (merged bool, err error) {
	g := git.Quiet(t.Root)
	tip := g.Commit(ctx, "HEAD")
	target, tree, err := tryMerge(ctx, g, into, checkout, tip)
	if err != nil || isAncestor(ctx, g, tip, target) {
		return false, err
	}
	if !isAncestor(ctx, g, target, tip) {
		args := []string{"commit-tree", "-m", fmt.Sprintf("Merge branch '%s' into %s", branch, into), "-p", target, "-p", tip}
		if signs, _ := g.Line(ctx, "config", "--bool", "commit.gpgSign"); signs == "true" {
			args = append(args, "--gpg-sign")
		}
		if tip, err = git.Person(t.Root).Line(ctx, append(args, tree)...); err != nil {
			return false, err
		}
	}
	if err := context.Cause(ctx); err != nil {
		return false, err
	}
	ctx = context.WithoutCancel(ctx)
	reason := "merge " + branch
	if checkout == "" {
		_, err = git.Person(t.Root).Detached().Run(ctx, "update-ref", "-m", reason, "refs/heads/"+into, tip, target)
	} else {
		_, err = git.Person(checkout).Detached().With("GIT_REFLOG_ACTION="+reason).Run(ctx, "merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash", tip)
	}
	return err == nil, err
}
