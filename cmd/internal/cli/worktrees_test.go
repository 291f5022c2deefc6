//go:build unix

package cli

import (
	"strings"
	"testing"

	"turnview/fixtures/testkit"
)

// withRepository makes the project, with the person's own work in it.
func (u user) withRepository() {
	u.home.Write("project/.gitignore", ".env\n")
	u.sh(withOwnWork + "; git branch -m main")
}

func TestAWorktreeFromItsFirstPromptToItsMerge(t *testing.T) {
	onEach(t, append([]subject{overACP}, newest...), func(t *testing.T, s subject) {
		u, _ := s.install(t, byOrder)
		u.withRepository()
		u.home.Write("project/.worktreesetup", "echo set up; echo key >.env")
		id := s.inProject(u, "--worktree", "--access", "edit", "--trust", "--name", "The task")
		if c := u.listed(id); c.Branch != "" || testkit.Exists(c.Folder) {
			t.Errorf("before its first prompt it is %+v", c)
		}
		c := u.watches(id)
		c.completes("edit: deleted|doomed|spared")
		c.wantText("Made a worktree for turnview/the-task from main", "Ran sh .worktreesetup", "set up", "edited  deleted")
		c.send(quit)
		c.await(modeRestored)
		folder := u.listed(id).Folder
		wantIn(t, u.sh("cat deleted '"+folder+"/deleted'"), "doomed\nmine\nspared\n")
		if fork := u.listed(u.does("fork", id)); fork.Folder != folder || fork.Branch != "turnview/the-task" {
			t.Errorf("its fork is %+v", fork)
		} else {
			u.does("delete", fork.ID)
		}

		u.fails(2, "git has no copy: .env.\n  Give --keep-ignored", "archive", id)
		u.does("archive", id, "--keep-ignored")
		if testkit.Exists(folder) || !strings.Contains(u.does("list", "--archived"), id) {
			t.Error("the worktree is still there")
		}
		u.does("archive", id, "--restore")
		u.fails(1, "would overwrite uncommitted work", "merge", id)
		u.sh("git checkout -q deleted")
		u.fails(2, "needs a message", "commit", id)
		commit := u.does("commit", id, "-m", "Spare it")
		wantIn(t, u.does("merge", id), "merged turnview/the-task into main")
		wantIn(t, u.sh("git log -1 --format='%H %s'; cat deleted; git status --short"), commit+" Spare it\nspared\nMM edited\n")
		u.fails(2, "--discard-ignored", "delete", id)
		u.does("delete", id, "--discard-ignored")
		if left := u.does("list") + u.sh("git branch; ls '"+u.home.Data()+"/worktrees'"); left != "* main\n" {
			t.Errorf("left: %q", left)
		}
	})
}

func TestAFailedSetUpKeepsThePromptAndAnEmptiedWorktreeRefusesIt(t *testing.T) {
	t.Parallel()
	s := newest[0]
	u, model := s.install(t, byOrder)
	u.withRepository()
	u.home.Write("project/.worktreesetup", "echo no network; exit 1")
	u.fails(2, "--base goes with --worktree", "new", "--base", "main")
	u.fails(2, "a worktree needs a project", "new", "--worktree")
	id := s.inProject(u, "--worktree", "--base", "main", "--access", "full", "--trust")
	u.fails(1, "the prompt was not sent: .worktreesetup exited with status 1\n  no network", "send", id, "first")
	if turn := u.export(id).Turns[0]; turn.Prompt != "first" || turn.Delivery != "unsent" || len(model.Requests()) > 0 {
		t.Errorf("the turn is %+v", turn)
	}

	u.home.Write("project/.worktreesetup", "sleep 300")
	u.does("send", id, "--detach", "second")
	u.home.Process("sleep 300")
	u.does("cancel", id)
	u.leavesNothing()

	u.sh("rm .worktreesetup; cd '" + u.listed(id).Folder + "'; find . -mindepth 1 -delete")
	for _, how := range []string{"--fresh", "--detach", "--final"} {
		u.fails(2, "has been emptied. To restore it from git: turnview archive "+id+" --restore", "send", id, how, "run: touch made")
	}
	u.does("archive", id, "--restore")
	u.does("send", id, "run: touch made")
	if !testkit.Exists(u.listed(id).Folder+"/made") || testkit.Exists(u.home.Dir+"/project/made") {
		t.Error("the command did not run in the worktree")
	}
}

func TestAMergeThatConflictsOrIsKilledChangesNothing(t *testing.T) {
	t.Parallel()
	s := newest[0]
	u, _ := s.install(t, func(request testkit.Request, reply *testkit.Reply) {
		if strings.Contains(request.Prompt(), "would conflict in deleted") && len(request.Results) == 0 {
			reply.Run("git commit -qam mine; git merge -q main; echo both >deleted")
		} else {
			byOrder(request, reply)
		}
	})
	u.withRepository()
	u.sh("git checkout -q deleted")
	id := s.inProject(u, "--worktree", "--access", "full")
	u.does("send", id, "run: echo theirs >deleted; echo new >new")
	state := func() string {
		return u.sh("for d in . '" + u.listed(id).Folder + "'; do (cd \"$d\"; git status --short; git ls-files --stage; git diff; git stash list; git rev-parse HEAD); done")
	}

	before := state()
	u.home.Write("project/.git/hooks/pre-commit", "#!/bin/sh\nsleep 1.5")
	merge := u.start("", "merge", id)
	u.home.Process("sleep 1.5")
	testkit.Check(t, merge.Process.Kill())
	testkit.Eventually(t, "the hook to end", func() bool { return len(u.home.Processes()) == 0 })
	if state() != before {
		t.Errorf("a killed merge has left %s", state())
	}

	u.sh("rm .git/hooks/pre-commit; echo ours >deleted; git commit -qm ours deleted")
	before = state()
	_, warning, _ := u.start("", "send", id, "hello").wait()
	wantIn(t, warning, "would conflict with main, in deleted.")
	u.fails(1, "would conflict in deleted.\n  To have the agent resolve it", "merge", id)
	if state() != before {
		t.Errorf("a conflict has left %s", state())
	}
	u.fails(1, "has been asked to resolve it", "merge", id, "--resolve")
	u.does("watch", id)
	u.does("merge", id, "-m", "Resolved")
	wantIn(t, u.sh("cat deleted new; git status --short"), "both\nnew\nMM edited\n?? own\n")
}
