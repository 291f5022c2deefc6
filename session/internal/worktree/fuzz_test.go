//go:build unix

package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/internal/diff"
	"turnview/session/internal/git"
)

// FuzzNames gives any name to a task, its worktree and a file in that. It wants each back from the real git's status, index and list of worktrees.
func FuzzNames(f *testing.F) {
	for _, name := range []string{"a", " a -> b ", "two\nlines\t\"\\", ":(top)*", "-f", "branch refs", "語.lock", strings.Repeat("long-", 9)} {
		f.Add(name)
	}
	testkit.NewHome(f).Enter()
	f.Fuzz(func(t *testing.T, name string) {
		ctx, project := t.Context(), t.TempDir()
		root := filepath.Join(t.TempDir(), "tree"+name+".")
		if !diff.IsProjectPath(name) || strings.ContainsAny(name, `/`) || os.Mkdir(root, 0o700) != nil {
			return // no file can have that name
		}
		run := func(folder string, args ...string) {
			t.Helper()
			_, err := asUs(git.Quiet(folder)).Run(ctx, args...)
			testkit.Check(t, err)
		}
		run(project, "init", "--quiet", "--template=")
		run(project, "commit", "--quiet", "--allow-empty", "--message=First")
		branch, err := NewBranch(ctx, project, "turnview/"+Slug(name), "HEAD")
		testkit.Check(t, err)
		run(project, "worktree", "add", "--quiet", root, branch)
		checkout, err := checkoutOf(ctx, git.Quiet(project), branch)
		testkit.Check(t, err)
		if filepath.Base(checkout) != filepath.Base(root) || !slices.Contains(Branches(ctx, project, false), branch) {
			t.Errorf("%s is checked out in %q", branch, checkout)
		}

		testkit.Check(t, os.WriteFile(filepath.Join(root, name), []byte("#\n"), 0o600))
		if paths, err := Uncommitted(ctx, root); err != nil || !slices.Equal(paths, []string{name}) {
			t.Errorf("the uncommitted files are %q, %v", paths, err)
		}
		run(root, "-c", "core.protectNTFS=false", "add", ".")
		entries, err := git.Quiet(root).List(ctx, "ls-files", "-z", "--stage")
		testkit.Check(t, err)
		opened, err := os.OpenRoot(checkout)
		testkit.Check(t, err)
		defer func() { _ = opened.Close() }()
		if dropped := droppable(opened, entries); len(dropped) != 1 || string(dropped[0].Path) != name {
			t.Errorf("an archive would drop %+v", dropped)
		}
	})
}
