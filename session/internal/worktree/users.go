package worktree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"turnview/session/internal/files"
)

type process struct {
	id           int
	name, folder string
}

// Some processes are in a Tree only for a moment: a git that looks at it for a review, a child that has yet to become
// that git and still has its parent's name, or an agent that is exiting. So each gets some time to go.
const patience, gitPatience = 2 * time.Second, 5 * time.Second

func patienceFor(users []process) time.Duration {
	if slices.ContainsFunc(users, func(p process) bool { return p.name != "git" }) {
		return patience
	}
	return gitPatience
}

func (t Tree) users(ctx context.Context) []process {
	return slices.DeleteFunc(workingFolders(ctx), func(p process) bool { return p.id == os.Getpid() || !files.Contains(t.Root, p.folder) })
}

// CheckUnused refuses a Tree in which any other process has its working folder, such as a terminal's shell, and one that the person has locked.
func (t Tree) CheckUnused(ctx context.Context) error {
	if admin, err := t.adminFolder(ctx); err == nil && files.Exists(filepath.Join(admin, "locked")) {
		return refuse("the worktree is locked; “git worktree unlock %s” lets it go", t.Root)
	}
	found := t.users(ctx)
	for began := time.Now(); len(found) > 0 && time.Since(began) < patienceFor(found); found = t.users(ctx) {
		time.Sleep(50 * time.Millisecond)
	}
	var users []string
	for _, p := range found {
		users = append(users, fmt.Sprintf("%s (process %d)", p.name, p.id))
	}
	if len(users) == 0 {
		return nil
	}
	const maxNamed = 5
	return refuse("the worktree is in use by %s; close the terminal or program that is running there", strings.Join(users[:min(len(users), maxNamed)], ", "))
}
