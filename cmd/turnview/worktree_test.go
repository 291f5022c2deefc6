//go:build linux

package main

import (
	"strings"
	"sync"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/store"
)

func shIn(t *testing.T, home *testkit.Home, script string) string {
	t.Helper()
	output, err := home.Command(home.Dir+"/project", "sh", "-ec", script).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func makeRepository(t *testing.T, home *testkit.Home) {
	home.Write(".gitconfig", "[user]\nname = T\nemail = t@localhost\n")
	home.Write("project/notes", "the person's own\n")
	shIn(t, home, "git init -qb main; seq -f line%g 30 >shared; git add shared; git commit -qm first")
}

// typesUntil repeats keys that open a dialog and answer it, since no test can see when that has opened.
func (d desktop) typesUntil(what, keys string, ok func() bool) {
	d.t.Helper()
	testkit.Eventually(d.t, what, func() bool {
		d.xdotool("%s sleep 1", keys)
		return ok()
	})
}

func TestTwoAgentsChangeOneProjectAtOnceAndBothAreMerged(t *testing.T) {
	d, display := newDesktop(t)
	// Neither goes on before both have made their edits.
	var atWork sync.WaitGroup
	atWork.Add(2)
	model := testkit.NewModel(t, func(request testkit.Request, reply *testkit.Reply) {
		switch {
		case len(request.Results) > 0:
			atWork.Done()
			atWork.Wait()
			reply.Answer("Changed it.")
		case request.Prompt() == "top":
			reply.EditFile("shared", "line1\n", "by Pi\n")
		default:
			reply.EditFile("shared", "line30", "by Codex")
		}
	})
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, model)
	home.AddCodex(model)
	makeRepository(t, home)
	options := []string{"--project", home.Dir + "/project", "--access", "edit", "--agent"}
	app, _ := d.launch(home, display, append(options, "pi")...)
	worktrees := func() int { return strings.Count(shIn(t, home, "git worktree list"), "\n") - 1 }
	sendsFromWorktree := func(prompt string, count int) {
		d.typesUntil("the choice of a worktree", "key ctrl+shift+w", func() bool { return len(withWorktrees(t, home)) == count })
		d.xdotool("type %s", prompt)
		d.xdotool("key Return")
		testkit.Eventually(t, "the worktree", func() bool { return worktrees() == count })
	}
	sendsFromWorktree("top", 1)
	testkit.Check(t, program(t, home, display, append(options, "codex")...).Run())
	d.awaitTitle("Turnview · New conversation")
	sendsFromWorktree("bottom", 2)

	for _, change := range []string{"by Codex", "by Pi"} {
		d.reads("✓ Completed")
		if strings.Contains(home.Read("project/shared"), change) {
			t.Fatalf("%q is in the project before its merge", change)
		}
		d.typesUntil("the merge of what was changed "+change, "key ctrl+shift+y sleep 1 key Return", func() bool { return strings.Contains(home.Read("project/shared"), change) })
		d.xdotool("key ctrl+Tab")
	}
	want := "by Pi\nby Codex\nMerge branch 'turnview/top' into main\n?? notes\n"
	if got := shIn(t, home, "sed -n '1p;$p' shared; git log -1 --format=%s; git status --short"); got != want {
		t.Errorf("the project has %q", got)
	}
	d.xdotool("sleep 0.3 key alt+F4")
	testkit.Check(t, app.Wait())
	testkit.Eventually(t, "closing the window to leave nothing", func() bool { return len(home.Leftovers()) == 0 })
}

func withWorktrees(t *testing.T, home *testkit.Home) []store.Conversation {
	s, err := store.Open(home.Data())
	testkit.Check(t, err)
	defer func() { _ = s.Close() }()
	list, err := s.WithWorktrees()
	testkit.Check(t, err)
	return list
}
