package ui

import (
	"testing"

	"fyne.io/fyne/v2"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/session/control"
	"turnview/ui/internal/shell"
)

func (p person) shIn(folder, script string) string {
	p.T.Helper()
	output, err := p.Home.Command(folder, "sh", "-ec", script).CombinedOutput()
	if err != nil {
		p.T.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func (p person) sh(script string) string {
	p.T.Helper()
	return p.shIn(p.Home.Dir+"/project", script)
}

// openRepository is openProject on a project with one commit.
func openRepository(t *testing.T) (person, *testkit.Model) {
	p, model := openProject(t, client.Options{})
	p.Home.Write(".gitconfig", "[user]\nname = T\nemail = t@localhost\n")
	p.sh("git init -qb main; seq 20 >a; echo '*.log' >.gitignore; git add .; git commit -qm first")
	p.begins(client.Options{Agent: "pi", Access: "full", Project: p.Home.Dir + "/project"})
	return p, model
}

func (p person) beginsInWorktree() {
	p.T.Helper()
	p.Taps("This folder")
	p.PicksFromPopUp("New worktree from a branch…")
	p.Sends("main")
	p.Sees("New worktree from main")
}

func TestAWorktreeIsChosenWarnedOfMergedAndArchived(t *testing.T) {
	p, model := openRepository(t)
	p.Home.Write("project/.worktreesetup", "echo no network; exit 1")
	p.beginsInWorktree()
	const prompt = "run sed -i 1s/^/task/ a; echo x >out.log"
	p.Sends(prompt)
	p.Sees(".worktreesetup")
	p.Taps("Trust and send")
	p.Reads("no network")
	p.HasPrompt(prompt)
	p.sh("rm .worktreesetup")
	p.Until("the failure", func() bool { return p.current().State().CanSend() })
	p.Presses(enter)
	p.isReadyAfter(2, control.Completed)
	p.Sees("project · turnview/run-sed")
	folder := p.current().State().Folder

	p.sh("sed -i 1s/^/mine/ a; git commit -qam mine")
	p.Picks("Merge into…")
	p.Answers("Merge turnview/run-sed", enter)
	p.Answers("would conflict in a. Nothing was changed.", enter)
	p.isReadyAfter(3, control.Completed)
	p.Sees("These changes would conflict with main, in a.")
	if asked := model.Requests()[2].Prompt(); asked != (client.Conflict{Into: "main", Files: []string{"a"}}).Request() {
		t.Errorf("the agent was asked %q", asked)
	}

	p.sh("git reset -q --hard HEAD~; printf 'test -e %s || { echo lint says no; exit 1; }' ~/mended >.git/hooks/pre-commit; chmod +x .git/hooks/*")
	p.Picks("Merge into…")
	p.Sees("Merge turnview/run-sed")
	p.Sends("The task")
	p.Sees("Git or a hook refused the commit")
	p.sh("touch ~/mended")
	p.Taps("Back")
	p.Answers("Merge turnview/run-sed", enter)
	p.Sees("Merged into main.")
	p.SeesNo("would conflict")
	if got := p.sh("git log -1 --format=%s; head -n1 a"); got != "The task\ntask1\n" {
		t.Errorf("the project has %q", got)
	}

	p.shIn(folder, "rm -r *")
	p.Sends("more")
	p.Sees("has been emptied")
	p.HasPrompt("more")
	p.Taps("Restore the worktree")
	p.SeesNo("Restore the worktree")

	p.shIn(folder, "echo x >out.log")
	id := p.id()
	p.Picks("Archive, or bring back")
	p.Answers("out.log", enter)
	p.Until("the archiving", func() bool { return p.id() != id && !testkit.Exists(folder) })
	p.goTo(id)
	p.Taps("Restore the worktree")
	p.Until("the ignored file", func() bool { return testkit.Exists(folder + "/out.log") })
	p.SeesNo("Restore the worktree")

	p.Picks("Delete…")
	p.Answers("Its worktree goes too", enter)
	p.Sees("Delete these files too?")
	p.Taps("Delete them")
	p.Until("the deletion", func() bool { _, stored := p.sidebar.Stored(id); return !stored && !testkit.Exists(folder) })
}

func TestFilesAreChosenForAnUndoAndACommitByKeyboard(t *testing.T) {
	p, _ := openRepository(t)
	p.sh("echo own >own")
	p.Sends("run echo 1 >one; echo 2 >two")
	p.isReadyAfter(1, control.Completed)
	down, space := shell.Bare(fyne.KeyDown), shell.Bare(fyne.KeySpace)
	p.Picks("Undo this turn's changes…")
	p.Answers("Remove  one", down)
	p.Presses(space)
	p.Answers("Leave  one", enter)
	p.Reads("partly undone")
	p.isReadyFor(2)

	p.Presses(shell.CommitKey)
	p.Sees("own  not changed by this conversation")
	p.Sends("Only one")
	p.Sees("Committed 1 file as ")
	if got := p.sh("git show --name-only --format=%s; git status --short"); got != "Only one\n\none\n?? own\n" {
		t.Errorf("the project has %q", got)
	}

	p.Picks("Settings…")
	p.Sees(" · Worktrees 0 bytes")
	p.SeesNo("Snapshots 0 bytes")
	p.Taps("Free snapshots")
	p.Sees("Snapshots 0 bytes")
}
