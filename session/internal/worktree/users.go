package worktree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"turnview/session/internal/files"
)

type process struct {
	id           int
	name, folder string
}

// CheckUnused refuses a Tree in which any other process has its working folder, such as a terminal's shell, and one that the person has locked.
func (t Tree) CheckUnused(ctx context.Context) error {
	if admin, err := t.adminFolder(ctx); err == nil && files.Exists(filepath.Join(admin, "locked")) {
		return refuse("the worktree is locked; “git worktree unlock %s” lets it go", t.Root)
	}
	var users []string
	for _, p := range workingFolders(ctx) {
		if p.id != os.Getpid() && files.Contains(t.Root, p.folder) {
			users = append(users, fmt.Sprintf("%s (process %d)", p.name, p.id))
		}
	}
	if len(users) == 0 {
		return nil
	}
	const maxNamed = 5
	return refuse("the worktree is in use by %s; close the terminal or program that is running there", strings.Join(users[:min(len(users), maxNamed)], ", "))
}
