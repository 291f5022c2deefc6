package worktree

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/gofrs/flock"

	"turnview/session/internal/git"
)

// A commit is made from a copy of the index, and the real one gets it afterwards. A kill between the two leaves an index
// that would take the commit back. So for that time a note in git's folder has the commit that HEAD was at.
const commitNoteName = "turnview-commit"

// commitNote finds git's folder without running git, since every listing of uncommitted files looks for the note.
func commitNote(top string) string {
	admin := filepath.Join(top, ".git")
	if linked := readPath(admin, "gitdir: "); linked != "" {
		admin = linked
	}
	return filepath.Join(admin, commitNoteName)
}

// noteCommit writes the note, and locks it to show that its writer lives.
func noteCommit(top, before string) (remove func()) {
	path := commitNote(top)
	lock := flock.New(path)
	// A commit can do without the note, and says by itself if git's folder cannot be written.
	_ = os.WriteFile(path, []byte(before), 0o600)
	_, _ = lock.TryLock()
	return func() {
		_ = lock.Unlock()
		_ = os.Remove(path)
	}
}

// finishKilledCommit gives the index a commit whose maker was killed. It leaves any file that the person has staged.
func finishKilledCommit(ctx context.Context, top string) {
	path := commitNote(top)
	before, err := os.ReadFile(path)
	if err != nil {
		return
	}
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	if free, _ := lock.TryLock(); !free {
		return
	}
	g := git.Quiet(top)
	// Only on Linux does git end with us. Elsewhere it may still be in a hook, and commit later.
	mayStillCommit := runtime.GOOS != "linux" && g.Commit(ctx, "HEAD") == string(before)
	err = catchUpIndex(ctx, g, string(before))
	_ = lock.Unlock()
	if err == nil && ctx.Err() == nil && !mayStillCommit { // otherwise the next listing tries again
		_ = os.Remove(path)
	}
}

func catchUpIndex(ctx context.Context, g git.Git, before string) error {
	after := g.Commit(ctx, "HEAD")
	if after == before || g.Commit(ctx, "HEAD^") != before {
		return nil // no commit was made, or the person has gone on from it
	}
	committed, err := g.Between(ctx, before, after)
	if err != nil {
		return err
	}
	listStaged := []string{"diff-index", "--cached", "--name-only", "--no-renames", "-z", before, "--"}
	if before == "" {
		listStaged = []string{"ls-files", "-z"}
	}
	staged, err := g.List(ctx, listStaged...)
	if err != nil {
		return err
	}
	var paths []string
	for _, d := range committed {
		if !slices.Contains(staged, d.Path) {
			paths = append(paths, d.Path)
		}
	}
	return resetPaths(ctx, g, after, paths)
}
