package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"turnview/session/internal/git"
)

// Compare returns git's --raw --patch -z of the tracked files under a folder against a commit, and the untracked files there.
// An empty commit stands for no files. It changes nothing in the repository.
func Compare(ctx context.Context, folder, commit string) (output string, untracked []string, err error) {
	g := git.Quiet(folder)
	listed := make(chan error, 1)
	go func() {
		var err error
		untracked, err = g.List(ctx, "ls-files", "-z", "--others", "--exclude-standard")
		listed <- err
	}()
	output, err = compareTracked(ctx, g, commit)
	err = errors.Join(err, <-listed)
	return output, untracked, err
}

func compareTracked(ctx context.Context, g git.Git, commit string) (string, error) {
	index, err := g.Path(ctx, "--git-path", "index")
	if err != nil {
		return "", err
	}
	if commit == "" {
		if commit, err = g.Line(ctx, "hash-object", "-t", "tree", "--stdin"); err != nil {
			return "", err
		}
	}
	// Git's diff renews the index, and would hold its lock against the agent's own git meanwhile.
	scratch, err := os.MkdirTemp("", "turnview-index-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	copied := filepath.Join(scratch, "index")
	if err := copyIndex(index, copied); err != nil {
		return "", err
	}
	// These undo whatever the person's settings do to the form of a diff.
	const arguments = "-c core.bigFileThreshold=8m -c core.splitIndex=false -c diff.autoRefreshIndex=true -c diff.suppressBlankEmpty=false diff --raw --patch -z --no-abbrev --relative " +
		"--no-color --no-ext-diff --no-textconv --src-prefix=a/ --dst-prefix=b/ --unified=3 --inter-hunk-context=0 --find-renames --submodule=short --ignore-submodules=dirty"
	return g.With("GIT_INDEX_FILE="+copied).Run(ctx, append(strings.Fields(arguments), commit, "--")...)
}

// DefaultBranch returns the branch that work in a repository usually goes into, or "".
func DefaultBranch(ctx context.Context, folder string) string {
	g := git.Quiet(folder)
	remote, _ := g.Line(ctx, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD") // there may be no remote
	for _, name := range []string{strings.TrimPrefix(remote, "origin/"), remote, "main", "master", "trunk"} {
		if name != "" && g.Commit(ctx, name) != "" {
			return name
		}
	}
	return ""
}
