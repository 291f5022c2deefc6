package workspace

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"turnview/session/internal/diff"
	"turnview/session/internal/files"
	"turnview/session/internal/git"
	"turnview/session/internal/worktree"
	"turnview/session/store"
)

// A Pending is a file that is not committed as it is.
type Pending struct {
	// Path is absolute. Name starts in the conversation's folder, and is for people.
	Path, Name string
	// Own reports whether the conversation has changed it.
	Own bool
	// Merged reports whether a merge takes it unless the person says otherwise. It leaves what a worktree has only as a copy of their own work.
	Merged bool
}

// topAbove returns the top of the innermost repository that a file is in, or "".
func topAbove(file string) string {
	for folder := filepath.Dir(file); ; folder = filepath.Dir(folder) {
		// A sandbox that is killed may leave an empty folder of that name.
		if inside, err := os.ReadDir(filepath.Join(folder, ".git")); len(inside) > 0 || err != nil && files.Exists(filepath.Join(folder, ".git")) {
			return folder
		}
		if folder == filepath.Dir(folder) {
			return ""
		}
	}
}

// Uncommitted lists the uncommitted files of the repository that a conversation works in, and of any other in which it has changed some.
func Uncommitted(ctx context.Context, s *store.Store, id string) (pending []Pending, err error) {
	c, err := recovered(ctx, s, id)
	if err != nil {
		return nil, err
	}
	if c.Project == "" {
		return nil, refuse("the conversation has no project")
	}
	if err := cmp.Or(CheckFolder(ctx, c), git.CheckVersion(ctx)); err != nil {
		return nil, store.Refusal(err.Error())
	}
	own, err := readOwnWork(s, c)
	if err != nil {
		return nil, err
	}
	tops := map[string]bool{topAbove(filepath.Join(c.Folder, "any")): true}
	for file := range own.changes {
		tops[topAbove(file)] = true
	}
	if delete(tops, ""); len(tops) == 0 {
		return nil, refuse("%s is in no git repository", c.Folder)
	}
	for _, top := range slices.Sorted(maps.Keys(tops)) {
		paths, err := uncommittedIn(ctx, s, c, top)
		if err != nil {
			return nil, err
		}
		committed := own.versionsIn(ctx, top, "HEAD:", paths)
		for _, inside := range paths {
			path := filepath.Join(top, inside)
			name, _ := filepath.Rel(c.Folder, path) // both are absolute
			isOwn := own.isUncommitted(ctx, path, committed[inside])
			pending = append(pending, Pending{Path: path, Name: diff.Spell(filepath.ToSlash(name)), Own: isOwn, Merged: isOwn || !c.Worktree.Copied})
		}
	}
	return pending, nil
}

func uncommittedIn(ctx context.Context, s *store.Store, c store.Conversation, top string) ([]string, error) {
	if tree := treeOf(s, c); c.Worktree.Name != "" && top == tree.Root {
		return tree.Work(ctx)
	}
	return worktree.Uncommitted(ctx, top)
}

// byRepository divides absolute paths by the top of their repository, and makes them start there.
func byRepository(paths []string) map[string][]string {
	divided := map[string][]string{}
	for _, path := range paths {
		top := topAbove(path)
		inside, _ := filepath.Rel(top, path)
		divided[top] = append(divided[top], filepath.ToSlash(inside))
	}
	return divided
}

// Commit commits some of the files that [Uncommitted] lists, and returns the id of the commit in each repository.
func Commit(ctx context.Context, s *store.Store, id string, paths []string, message string) (commits []string, err error) {
	switch {
	case strings.TrimSpace(message) == "":
		return nil, refuse("a commit needs a message")
	case len(paths) == 0:
		return nil, refuse("there is nothing to commit: the conversation has changed no file that differs from the last commit")
	}
	err = withFiles(ctx, s, id, func(c store.Conversation) error {
		if err := CheckFolder(ctx, c); err != nil {
			return err
		}
		divided := byRepository(paths)
		own, err := readOwnWork(s, c)
		if err != nil {
			return err
		}
		for top, paths := range divided {
			if only := own.onlyStaged(ctx, top, paths); len(only) > 0 {
				return refuse("you have staged lines of %s that are no longer in the file, and a commit would drop them; commit or unstage those first", diff.Names(only))
			}
		}
		for _, top := range slices.Sorted(maps.Keys(divided)) {
			commit, err := worktree.Commit(ctx, top, divided[top], message)
			if err != nil {
				return err
			}
			commits = append(commits, commit)
		}
		return nil
	})
	return commits, err
}

// A MergeRequest says how to merge a worktree.
type MergeRequest struct {
	// Into is its base unless it is set.
	Into string
	// Paths are those of the [Uncommitted] files that are committed first, with the Message. That is the conversation's name unless it is set.
	Paths   []string
	Message string
}

// Merge merges a conversation's worktree, and reports false if there was nothing to merge.
func Merge(ctx context.Context, s *store.Store, id string, r MergeRequest) (merged bool, err error) {
	err = withFiles(ctx, s, id, func(c store.Conversation) error {
		if c.Worktree.Name == "" {
			return refuse("the conversation has no worktree to merge; it works in %s itself", cmp.Or(c.Project, "a scratch folder"))
		}
		if _, err := CheckNoTurn(s, c); err != nil {
			return err
		}
		if err := cmp.Or(CheckFolder(ctx, c), git.CheckVersion(ctx)); err != nil {
			return store.Refusal(err.Error())
		}
		tree := treeOf(s, c)
		merged, err = tree.Merge(ctx, cmp.Or(r.Into, tree.Base), byRepository(r.Paths)[tree.Root], cmp.Or(strings.TrimSpace(r.Message), c.Name))
		return err
	})
	return merged, err
}

// Clashes returns a warning for its base, and for each other open worktree of its repository, that a conversation's worktree would conflict with.
func Clashes(ctx context.Context, s *store.Store, id string) (warnings []string, err error) {
	c, err := s.Get(id)
	if err != nil || !c.Worktree.IsOpen() || CheckFolder(ctx, c) != nil {
		return nil, err
	}
	all, err := s.WithWorktrees()
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{c.Worktree.Name: true}
	var trees []worktree.Tree
	var names []string
	for _, other := range all {
		isBeside := topAbove(filepath.Join(other.Project, "any")) == topAbove(filepath.Join(c.Project, "any"))
		if !seen[other.Worktree.Name] && other.Worktree.IsOpen() && isBeside && CheckFolder(ctx, other) == nil {
			seen[other.Worktree.Name] = true
			trees = append(trees, treeOf(s, other))
			names = append(names, store.Shorten(other.Name, 40))
		}
	}
	withBase, withOthers, err := treeOf(s, c).Clashes(ctx, trees)
	if len(withBase) > 0 {
		warnings = append(warnings, fmt.Sprintf("These changes would conflict with %s, in %s.", c.Worktree.Base, diff.Names(withBase)))
	}
	for i, conflicts := range withOthers {
		if len(conflicts) > 0 {
			warnings = append(warnings, fmt.Sprintf("These changes would conflict with the worktree of “%s”, in %s.", names[i], diff.Names(conflicts)))
		}
	}
	return warnings, err
}
