//go:build unix

package worktree

import (
	"os"
	"strconv"
	"testing"

	"turnview/fixtures/testkit"
)

// committerVariable makes the test binary the process that commits, and that a hook kills.
const committerVariable = "TEST_COMMITTER"

func TestAKilledCommitReachesTheIndex(t *testing.T) {
	if os.Getenv(committerVariable) != "" {
		t.Setenv(committerVariable, strconv.Itoa(os.Getpid()))
		_, err := Commit(t.Context(), ".", []string{"edited", "new"}, "Second")
		t.Fatalf("the commit was not killed: %v", err)
	}
	const first = "echo 1 >edited; git add .; git commit -qm First; "
	for name, c := range map[string]struct{ before, hook, since, want string }{
		"after the commit":       {first, "post-commit", "", "A  staged\n"},
		"before the commit":      {first, "pre-commit", "", " M edited\nA  staged\n?? new\n"},
		"after the first commit": {"", "post-commit", "", "A  staged\n"},
		"in a worktree":          {first + "git worktree add -q ../tree; cd ../tree; ", "post-commit", "", "A  staged\n"},
		"and the person stages":  {first, "post-commit", "echo 3 >edited; git add edited", "M  edited\nA  staged\n"},
	} {
		t.Run(name, func(t *testing.T) {
			home := testkit.NewHome(t)
			home.Write(".gitconfig", "[user]\nname = T\nemail = t@localhost\n")
			sh := func(folder, script string) string {
				output, err := home.Command(folder, "sh", "-ec", script).Output()
				testkit.Check(t, err)
				return string(output)
			}
			top := sh(home.Dir, "git init -q project; cd project; "+c.before+`echo 2 | tee edited new >staged; git add staged; printf %s "$PWD"`)
			// Git outlives its parent on some systems, so the hook ends both.
			home.Write("project/.git/hooks/"+c.hook, "#!/bin/sh\nkill -KILL $"+committerVariable+"; kill $PPID; exit 1\n")
			self, err := os.Executable()
			testkit.Check(t, err)
			home.Setenv(committerVariable, "yes")
			committer := home.Command(top, self, "-test.run=^TestAKilledCommitReachesTheIndex$")
			if output, _ := committer.CombinedOutput(); committer.ProcessState.Exited() {
				t.Fatalf("the committer has ended by itself: %s", output)
			}
			sh(top, c.since)

			_, err = Uncommitted(t.Context(), top)
			testkit.Check(t, err)
			if status := sh(top, "git status --porcelain"); status != c.want || testkit.Exists(commitNote(top)) {
				t.Errorf("the status is %q, want %q and no note left", status, c.want)
			}
		})
	}
}
