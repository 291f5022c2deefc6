//go:build unix

package cli

import (
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/control"
)

func (u user) sh(script string) string {
	u.t.Helper()
	output, err := u.home.Command(u.home.Dir+"/project", "sh", "-ec", script).CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// withOwnWork makes a repository with a stash, and changes that are staged, unstaged and untracked.
const withOwnWork = `git init -q; git config user.name T; git config user.email t@localhost
printf 'one\ntwo\nthree\n' >edited; echo doomed >deleted; git add .; git commit -qm first
echo stashed >>edited; git stash -q; echo staged >>edited; git add edited; echo unstaged >>edited; echo mine >>deleted; echo own >own`

const everyFile = `find . -type f -exec cksum {} + | sort`

func threeChanges(request testkit.Request, reply *testkit.Reply) {
	switch {
	case request.Prompt() != "work":
		byOrder(request, reply)
	case len(request.Results) == 0:
		reply.EditFile("edited", "two", "TWO")
	case len(request.Results) == 1:
		reply.Run("echo new >'made é'; rm deleted")
	default:
		reply.Answer("done")
	}
}

func TestATurnsChangesAreListedShownAndUndone(t *testing.T) {
	onEach(t, append([]subject{overACP}, realAgents...), func(t *testing.T, s subject) {
		u, _ := s.install(t, threeChanges)
		id := s.inProject(u, "--access", "full", "--trust")
		u.sh(withOwnWork)
		before := u.sh(everyFile)
		c := u.watches(id)
		c.completes("work")
		c.wantText("done", "Changes · 3 files · +2 −3\ndeleted deleted  −2\nedited  edited   +1 −1\ncreated made é   +1\nShow the diff", "Completed")
		c.completes("no change")
		c.wantCount("Changes", 1)
		after := u.sh(everyFile)
		diff := u.does("changes", id, "--turn", "1")
		wantIn(t, diff, " one\n-two\n+TWO\n three\n staged\n unstaged\n", "-doomed\n-mine\n", "+new", "!own")
		if u.does("changes", id) != diff || u.does("changes", id, "--turn", "2") != "" {
			t.Errorf("the conversation's diff is %s", u.does("changes", id))
		}

		const steps = "bring back deleted\nrestore edited\nremove made é"
		if got := u.does("undo", id, "--dry-run"); got != steps || u.sh(everyFile) != after {
			t.Errorf("the preview is %q", got)
		}
		if got := u.does("undo", id); got != steps || u.sh(everyFile) != before {
			t.Errorf("the undo did %q, and left\n%s\nin place of\n%s", got, u.sh(everyFile), before)
		}
		if u.does("undo", id, "--redo"); u.sh(everyFile) != after {
			t.Errorf("the redo left\n%s", u.sh(everyFile))
		}
		u.sh("echo later >>edited")
		wantIn(t, u.fails(1, "1 of the 3 files", "undo", id, "--turn", "1"), "leave edited, which has changed since", "bring back deleted")
		wantIn(t, u.sh("cat edited deleted"), "TWO", "later", "mine")
		u.fails(2, "turn 2 has no changes", "undo", id, "--turn", "2")
		u.fails(2, "has no turn 3", "changes", id, "--turn", "3")
	})
}

func TestChangesOfACancelledTurnBesideAnother(t *testing.T) {
	t.Parallel()
	s := newest[0]
	u, _ := s.install(t, byOrder)
	id, other := s.inProject(u, "--access", "full"), s.inProject(u, "--access", "full", "--name", "Neighbour")
	u.sh(withOwnWork)
	c := u.watches(id)
	c.completes("run: echo 1 >first")
	c.send(prompt("run: echo 2 >second; sleep 300"))
	testkit.Eventually(t, "the file", func() bool { return u.home.Read("project/second") != "" })
	u.fails(2, "a turn is running", "undo", id)
	u.does("send", other, "hello")
	c.send(cancel)
	c.ends(control.Cancelled)
	c.wantText("created first", "Completed", "created second", "Another conversation was running in this folder meanwhile (“Neighbour”)", "Cancelled")
	c.wantCount("Another conversation", 1)

	// A fork, and an export in another store, have the changes too.
	diff, elsewhere := u.does("changes", id), user{t, testkit.NewHome(t)}
	elsewhere.does("import", elsewhere.home.Write("export.json", u.does("export", id, "--format", "json")))
	if u.does("changes", u.does("fork", id)) != diff || elsewhere.does("changes", id) != diff || strings.Count(diff, "new file") != 2 {
		t.Errorf("the diff is %s", diff)
	}
	u.sh("echo own >.gitignore")
	c.completes("edit: own|own|theirs")
	c.wantText("The agent also edited what git ignores or is outside the project, which cannot be undone: own")
	u.fails(2, "what turn 3 changed was not recorded", "undo", id)
	wantIn(t, u.does("export", id), "**Changes:** 1 file · +1 −0\n\n- created second +1 −0")
}

func TestOutsideGitTheReportedEditsAreListed(t *testing.T) {
	onEach(t, append([]subject{overACP}, realAgents...), func(t *testing.T, s subject) {
		u, _ := s.install(t, threeChanges)
		id := s.inProject(u, "--access", "full", "--trust")
		u.sh(`printf 'one\ntwo\n' >edited; touch deleted`)
		c := u.watches(id)
		c.completes("work")
		c.wantText("Changes · 1 file · +1 −1\nedited  edited  +1 −1\nThese are the edits that the agent reported.")
		c.wantCount("Undo", 0)
		wantIn(t, u.does("changes", id), "TWO", "!made")
		u.fails(2, "what turn 1 changed was not recorded", "undo", id)
		if s.agent == "pi" {
			c.completes(`call: write|{"path":"written","content":"a\nb\n"}`)
			c.wantText("edited  written  +2")
		}
	})
}
