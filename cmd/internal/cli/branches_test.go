//go:build unix

package cli

import (
	"strings"
	"testing"

	"turnview/fixtures/testkit"
)

func inRepository(t *testing.T) (user, *testkit.Model, string) {
	u, model := realAgents[0].install(t, byOrder)
	u.home.Write(".gitconfig", "[user]\nname = T\nemail = t@localhost\n")
	u.home.Write("project/a", "start\n")
	testkit.Check(t, u.home.Command(u.home.Dir+"/project", "sh", "-ec", "git init -qb main; git add a; git commit -qm first").Run())
	id := realAgents[0].inProject(u, "--access", "full")
	u.does("send", id, "run: echo one >>a")
	u.does("send", id, "run: echo two >b; exit 3")
	return u, model, id
}

func TestRewindPutsTheFilesBackOnlyIfAsked(t *testing.T) {
	t.Parallel()
	u, model, id := inRepository(t)
	u.fails(2, "no turn 3 to go back to", "rewind", id, "--turn", "3")
	u.fails(2, "turn", "rewind", id)

	wantIn(t, u.does("rewind", id, "--turn", "1", "--dry-run"), "restore a\nremove b")
	u.does("send", u.does("rewind", id, "--turn", "2"), "plain")
	wantIn(t, lastRequest(model).Body, "still have changes from turns that are no longer in this conversation: b.", "!echo two")

	u.home.Write("project/a", "mine\nstart\none\n")
	branch := u.does("rewind", id, "--turn", "1", "--files", "--summary")
	if a := u.home.Read("project/a"); a != "mine\nstart\n" || testkit.Exists(u.home.Dir+"/project/b") {
		t.Errorf("a has %q, or b is left", a)
	}
	u.does("send", branch, "plain")
	wantIn(t, lastRequest(model).Body, "has gone back", "echo two", "Changed: created b", "!still have changes")
	u.does("send", branch, "again")
	if count := strings.Count(strings.Join(lastRequest(model).Prompts, ""), "has gone back"); count != 1 {
		t.Errorf("the model has the summary %d times", count)
	}
	if tree, err := u.store().Tree(id); err != nil || len(tree) != 3 || len(tree[0].Turns) != 2 {
		t.Errorf("the tree is %+v, %v", tree, err)
	}
}

func TestAForkGoesToAnotherAgentInAWorktreeOfItsOwn(t *testing.T) {
	t.Parallel()
	u, model, id := inRepository(t)
	u.home.AddCodex(model)
	u.home.Write("project/untracked", "mine\n")
	u.fails(2, "nobody", "fork", id, "--agent", "nobody")

	handed := u.does("fork", id, "--agent", "codex")
	u.does("send", handed, "plain")
	wantIn(t, lastRequest(model).Body, `[User]\nrun: echo one`, "failed with exit status 3", "[Files changed: created b (+1")
	wantIn(t, u.does("export", handed), "The model gets turns 1 to 2 as a transcript", "at most 200 kB", "Left out: thinking")

	copied := u.does("fork", id, "--turn", "1", "--worktree")
	wantIn(t, u.does("send", copied, "run: cat a untracked; ls; echo three >>a"), `start\none\nmine\na\nuntracked\n`)
	if a := u.home.Read("project/a"); a != "start\none\n" || u.home.Read("project/b") != "two\n" {
		t.Errorf("the original's a has %q, or its b has changed", a)
	}
}

func TestMergingACopyLeavesOutThePersonsOwnFiles(t *testing.T) {
	t.Parallel()
	u, _, id := inRepository(t)
	u.home.Write("project/notes", "mine\n")
	copied := u.does("fork", id, "--worktree")
	u.does("send", copied, "run: echo three >c")
	u.fails(1, "would overwrite uncommitted work", "merge", copied)
	u.does("commit", id, "-m", "So far")
	u.does("merge", copied)
	tracked, err := u.home.Command(u.home.Dir+"/project", "git", "ls-files").Output()
	if testkit.Check(t, err); string(tracked) != "a\nb\nc\n" || u.home.Read("project/notes") != "mine\n" {
		t.Errorf("the project tracks %q", tracked)
	}
}
