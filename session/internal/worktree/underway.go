package worktree

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"turnview/session/internal/files"
	"turnview/session/internal/git"
)

const aMerge = "a merge"

// operations has the file that git keeps for each while that waits for the person. A rebase comes first, since it leaves the others too.
var operations = [][2]string{
	{"rebase-merge", "a rebase"}, {"rebase-apply", "a rebase"}, {"MERGE_HEAD", aMerge}, {"CHERRY_PICK_HEAD", "a cherry-pick"}, {"REVERT_HEAD", "a revert"},
}

// underWay names what git has begun in a work tree and not finished, or returns "".
func underWay(ctx context.Context, top string) string {
	admin, _ := git.Quiet(top).Path(ctx, "--git-dir") // whatever comes next fails too
	for _, operation := range operations {
		if files.Exists(filepath.Join(admin, operation[0])) {
			return operation[1]
		}
	}
	return ""
}

// checkNotBorrowed refuses a branch that some work tree is rebasing or bisecting. Git shows that as on no branch, and an abort would take a merge back.
func checkNotBorrowed(ctx context.Context, g git.Git, branch string) error {
	common, err := g.Path(ctx, "--git-common-dir")
	admins := []string{common}
	entries, _ := os.ReadDir(filepath.Join(common, "worktrees")) // the Tree's own is there
	for _, entry := range entries {
		admins = append(admins, filepath.Join(common, "worktrees", entry.Name()))
	}
	for _, admin := range admins {
		for _, file := range []string{"rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"} {
			content, _ := os.ReadFile(filepath.Join(admin, file))
			if strings.TrimPrefix(strings.TrimSpace(string(content)), "refs/heads/") == branch {
				return refuse("%s is being rebased or bisected; finish or abort that first", branch)
			}
		}
	}
	return err
}
