//go:build unix

package cli

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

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
	onEach(t, append([]subject{overACP}, native...), func(t *testing.T, s subject) {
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
		u.sh("sed -i s/TWO/TWO-later/ edited")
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
	u.does("send", other, "run: echo 3 >third")
	c.send(cancel)
	c.ends(control.Cancelled)
	c.wantText("created first", "Completed", "created second", "Changed meanwhile: third (by another conversation)", "Another conversation was at work in this folder: “Neighbour”", "Cancelled")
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
	u.fails(2, "turn 3 has no recorded changes that can be undone", "undo", id)
	wantIn(t, u.does("export", id), "**Changes:** 1 file · +1 −0\n\n- created second +1 −0")
}

func TestAllThatACancelledCommandWroteIsUndone(t *testing.T) {
	onEach(t, gated, func(t *testing.T, s subject) {
		u, model := s.install(t, byOrder)
		id := s.inProject(u, "--access", "full")
		c := u.watches(id)
		c.send(prompt("run: trap '' TERM INT HUP; while sleep 0.002; do touch file$RANDOM; done"))
		testkit.Eventually(t, "a file", func() bool { return len(u.files()) > 0 })
		c.send(cancel)
		c.ends(control.Cancelled)
		u.staysSilent(model)
		u.does("undo", id)
		if left := u.files(); len(left) > 0 {
			t.Errorf("undo has left %q", left)
		}
	})
}

func TestWithoutASnapshotTheReportedEditsAreListed(t *testing.T) {
	onEach(t, append([]subject{overACP}, realAgents...), func(t *testing.T, s subject) {
		u, _ := s.install(t, threeChanges)
		id := s.inProject(u, "--access", "full", "--trust")
		u.sh(`printf 'one\ntwo\n' >edited; touch deleted; seq -f big%g 33 | xargs truncate -s 8M`)
		c := u.watches(id)
		c.completes("work")
		c.wantText("Changes · 1 file · +1 −1\nedited  edited  +1 −1\nThese are only the edits that the agent reported, and they cannot be undone, since the folder has more than 256 MiB")
		c.wantCount("Undo", 0)
		wantIn(t, u.does("changes", id), "TWO", "!made")
		u.fails(2, "turn 1 has no recorded changes", "undo", id)
		if s.agent == "pi" {
			c.completes(`call: write|{"path":"written","content":"a\nb\n"}`)
			c.wantText("edited  written  +2")
		}
	})
}

func TestTheModelIsToldOfAnUndoAndTheTurnIsMarked(t *testing.T) {
	onEach(t, append([]subject{overACP}, gated...), func(t *testing.T, s subject) {
		u, model := s.install(t, threeChanges)
		id := s.inProject(u, "--access", "full", "--trust")
		u.sh(withOwnWork)
		u.does("send", id, "work")
		u.does("undo", id, "--file", "edited", "--hunk", "1")
		u.does("undo", id)
		u.does("send", id, "next")
		wantIn(t, lastRequest(model).Prompt(), "undid the file changes of turn 1. These files were put back: edited, deleted, made é.", "</turnview>\n\nnext")
		u.does("send", id, "again")
		turns := decoded[struct{ Turns []struct{ Undone bool } }](u, "export", id, "--format", "json").Turns
		if lastRequest(model).Prompt() != "again" || u.export(id).Turns[1].Prompt != "next" || !turns[0].Undone || turns[1].Undone {
			t.Errorf("the model got %q, and the turns are %v", lastRequest(model).Prompt(), turns)
		}
		c := start(t, u.home, "--attach", "--conversation", id, "--from-turn", "1", "--status")
		c.await("again")
		c.wantText("Changes · 3 files · +2 −3 · undone", "Show the diff   Redo")
	})
}

func TestWhatThePersonSavesBetweenRealCallsStays(t *testing.T) {
	onEach(t, append([]subject{overACP}, gated...), func(t *testing.T, s subject) {
		var person atomic.Pointer[user]
		u, _ := s.install(t, func(request testkit.Request, reply *testkit.Reply) {
			if len(request.Results) == 1 {
				time.Sleep(100 * time.Millisecond)
				person.Load().sh("echo mine >>own; echo later >>edited")
				time.Sleep(time.Second) // as a model takes to answer
			}
			threeChanges(request, reply)
		})
		person.Store(&u)
		id := s.inProject(u, "--access", "full", "--trust")
		u.sh(withOwnWork)
		u.does("send", id, "work")
		stdout, stderr, _ := u.start("", "undo", id).wait()
		wantIn(t, stdout, "bring back deleted", "restore edited", "remove made é", "!own")
		wantIn(t, stderr, "changed meanwhile, and undone only with --all: own")
		wantIn(t, u.sh("cat own edited"), "own\nmine\n", "two\n", "unstaged\nlater\n")
		u.does("undo", id, "--all")
		wantIn(t, u.sh("cat own edited"), "!mine", "!later")
	})
}

func TestAKilledTurnHasItsListAndItsUndo(t *testing.T) {
	onEach(t, gated, func(t *testing.T, s subject) {
		u, _ := s.install(t, byOrder)
		id := s.inProject(u, "--access", "full")
		u.sh(withOwnWork)
		u.does("send", id, "--detach", "run: echo 1 >>edited; sleep 300")
		u.awaitsStored(id, "sleep 300")
		testkit.Eventually(t, "the edit and its call", func() bool {
			return strings.HasSuffix(u.home.Read("project/edited"), "1\n") && len(u.export(id).Turns[0].Items) > 0
		})
		u.home.Kill("cli.test runner")
		u.leavesNothing()
		time.Sleep(50 * time.Millisecond) // a file's time is a little behind
		u.sh("echo mine >after")
		wantIn(t, u.does("export", id), "- edited edited +1", "changed meanwhile: after")
		if got := u.does("undo", id); got != "restore edited" {
			t.Errorf("the undo did %q", got)
		}
	})
}
