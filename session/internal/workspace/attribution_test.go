//go:build unix

package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
	"turnview/session/store"
)

func TestWhatThePersonSavesDuringATurnIsNotTheTurns(t *testing.T) {
	const top, bottom = "sed -i 1s/^/mine/ a", "echo turn >>a"
	const shared = "edited|1|0|a|\nedited|0|0|a|other lines|meanwhile\n"
	for _, c := range []struct {
		name, list string
		turn       func(*runningTurn)
	}{
		{"no tool runs", "edited|0|0|a||meanwhile\n", func(r *runningTurn) { r.meanwhile(top) }},
		{"before a command", "created|1|0|new|\nedited|0|0|a||meanwhile\n", func(r *runningTurn) { r.meanwhile(top).run("echo turn >new") }},
		{"after a command", "created|1|0|new|\nedited|0|0|a||meanwhile\n", func(r *runningTurn) { r.run("echo turn >new").meanwhile(top) }},
		{"before an edit of that file", shared, func(r *runningTurn) { r.meanwhile(top).edit("a", "\n20\n", "\n20\nturn\n") }},
		{"after an edit of that file", shared, func(r *runningTurn) { r.edit("a", "\n20\n", "\n20\nturn\n").meanwhile(top) }},
		{"before a command in that file", shared, func(r *runningTurn) { r.meanwhile(top).look().runUnnamed(bottom) }},
		{"after a command in that file", shared, func(r *runningTurn) { r.runUnnamed(bottom).look().meanwhile(top) }},
		{"between two commands in that file", strings.Replace(shared, "1", "2", 1), func(r *runningTurn) { r.run(bottom).look().meanwhile(top).look().run(bottom) }},
		{"while a command waits to be approved", "created|1|0|new|\nedited|0|0|a||meanwhile\n", func(r *runningTurn) {
			defer r.start("echo turn >new")()
			r.meanwhile(top)
			r.tracker.Approved(r.recorder, agent.Question{Form: agent.RunCommand, Detail: "echo turn >new"})
			r.sh("echo turn >new")
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			k := newDesk(t, committed).newTask("")
			original := k.state()
			r := k.begin()
			c.turn(r)
			want(t, r.end(), c.list)
			after := k.state()
			k.undo(UndoRequest{Turn: 1})
			want(t, k.sh("git diff -U0 | tail -n2; git status --short"), "-1\n+mine1\n M a\n")
			k.undo(UndoRequest{Turn: 1, All: true})
			want(t, k.state(), original)
			k.undo(UndoRequest{Redo: true})
			want(t, k.state(), after)
		})
	}
}

func TestWhereItCannotBeToldTheListSaysSo(t *testing.T) {
	k := newDesk(t, committed).newTask("")
	list := k.begin().run("echo turn >>a").meanwhile("sed -i 1s/^/mine/ a").end()
	wantIn(t, list, "edited|0|0|a|perhaps by the turn|meanwhile\n", "It cannot be told")
	want(t, k.undo(UndoRequest{}), "")
	_, err := k.tryUndo(UndoRequest{Files: []string{"a"}})
	wantError(t, err, "a changed during turn 1, but not by it; --all")
	want(t, k.undo(UndoRequest{Also: []string{"a"}}), "restore a")

	wantIn(t, k.begin().runUnnamed("echo x >>b; sleep 3.6").end(), "edited|1|0|b|\n", "during a long command, and count as the turn's unless you saved them yourself: b")
	k.sh("echo .env >.git/info/exclude; touch .env")
	wantIn(t, k.does("git clean -qfx"), "cannot be brought back, since git ignores them: .env")
}

func TestACommandsDeletionsAndMovesAreTheTurns(t *testing.T) {
	k := newDesk(t, committed+"mkdir -p d/e; echo x >d/e/f; git add .; git commit -qm second").newTask("")
	want(t, k.begin().run("rm b").edit("new", "", "1\n").end(), "deleted|0|31|b|\ncreated|1|0|new|\n")
	want(t, k.begin().runUnnamed("mv d moved").end(), "renamed|0|0|moved/e/f|from d/e/f\n")
	want(t, k.begin().meanwhile("rm a").end(), "deleted|0|0|a||meanwhile\n")
	// An undo passes over a turn that changed nothing itself.
	want(t, k.undo(UndoRequest{}), "bring back d/e/f\nremove moved/e/f")
}

func TestTwoConversationsInOneFolderEachHaveTheirOwn(t *testing.T) {
	d := newDesk(t, committed)
	first, second := d.newTask("First"), d.newTask("Second")
	one, two := first.begin(), second.begin()
	endLong := one.start("echo 1 >one; sleep 5")
	d.sh("echo 1 >one")
	two.edit("two", "", "2\n").run("echo 3 >three").runUnnamed("echo 4 >either")
	endLong()
	pause()
	one.edit("a", "\n2\n", "\nfirst\n")
	pause()
	two.edit("a", "\n19\n", "\nsecond\n")
	wantIn(t, one.end(), "edited|1|1|a|\ncreated|1|0|one|\n", "a|other lines, by another conversation|meanwhile", "either|perhaps by the turn|meanwhile",
		"three|by another conversation|meanwhile", "two|by another conversation|meanwhile", "“Second”")
	wantIn(t, two.end(), "edited|1|1|a|\ncreated|1|0|three|\ncreated|1|0|two|\n", "one|by another conversation|meanwhile")
	want(t, first.undo(UndoRequest{}), "restore a\nremove one")
	want(t, d.sh("ls; grep -v '[0-9]' a"), "a\nb\neither\nthree\ntwo\nsecond\n")
	second.undo(UndoRequest{})
	want(t, d.sh("git status --short"), "?? either\n")
}

func TestWhatComesWithHEADIsNoEditOfTheTurns(t *testing.T) {
	const other = committed + "git checkout -qb other; sed -i 1s/^/other/ a; echo o >only; git rm -q b; git add .; git commit -qm other; git checkout -q main; "
	for _, c := range []struct{ name, setUp, turn, list, left string }{
		{"checkout", "", "git checkout -q other; echo x >new", "created|1|0|new|\nHEAD moved from main to other, which changed 3 files.", ""},
		{"packed, with other line ends", "git config core.autocrlf true; rm a b; git checkout -q .; git gc -q", "git checkout -q other; echo x >new", "created|1|0|new|\nHEAD moved", ""},
		{"checkout and edit", "git gc -q", "git checkout -q other; echo x >>a", "edited|1|0|a|\nHEAD moved from main to other, which changed 2 files.", ""},
		{"merge", "", "git merge -q other; echo x >new", "created|1|0|new|\nHEAD moved from ", ""},
		{"its own commit", "", "echo x >>a; git commit -qam mine", "edited|1|0|a|\n", " M a\n"},
		{"a commit on another branch", "", "git checkout -q other; echo x >new; git add new; git commit -qm mine", "created|1|0|new|\nHEAD moved", " D new\n"},
		{"a sparse checkout", "mkdir d; echo x >d/f; git add d; git commit -qm d", "git sparse-checkout set none; echo x >new", "created|1|0|new|\nThe sparse checkout changed, which changed 1 file.", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			k := newDesk(t, other+c.setUp).newTask("")
			if list := k.does(c.turn); !strings.HasPrefix(list, c.list) || strings.Contains(c.list, "HEAD") != strings.Contains(list, "HEAD") {
				t.Errorf("the list is %q", list)
			}
			k.undo(UndoRequest{All: true})
			want(t, k.sh("git status --short"), c.left)
		})
	}
}

func TestWorkThatAResetDestroysComesBack(t *testing.T) {
	const prune = "; git reflog expire --expire=now --all; git gc -q --prune=now"
	for name, turn := range map[string]string{
		"over staged work":      "git reset -q --hard" + prune,
		"with rewritten commit": "echo x >b; git commit -qa --amend -m new; git reset -q --hard; rm staged" + prune,
		"with the repository":   "rm -rf .git b staged",
	} {
		t.Run(name, func(t *testing.T) {
			k := newDesk(t, committed+"git gc -q; echo work >>a; echo new >staged; git add .").newTask("")
			before := k.state()
			k.does(turn)
			k.undo(UndoRequest{})
			want(t, k.state(), before)
		})
	}
}

func TestAFolderWithNoRepositoryOrSeveral(t *testing.T) {
	k := newDesk(t, "mkdir one two node_modules; for r in one two; do (cd $r; "+committed+"echo out >.gitignore); done; echo n >note; echo secret >.gitignore").newTask("")
	before := k.state()
	want(t, k.does("echo x | tee -a one/a two/b note one/out secret node_modules/m; git init -q three; echo 3 >three/f"),
		"edited|1|0|note|\nedited|1|0|one/a|\ncreated|1|0|three/f|\nedited|1|0|two/b|\nthree/ is a new git repository. Undo removes its files, but leaves its .git folder.\n")
	k.undo(UndoRequest{})
	k.sh("rm one/out secret node_modules/m")
	want(t, k.state(), before)

	k.sh("mkdir many; cd many; seq 20001 | xargs touch")
	wantIn(t, k.begin().edit("note", "n", "m").end(), "edited|1|1|note|", "only the edits that the agent reported", "more than 20000 files that are in no git repository")
	want(t, k.begin().end(), "")
}

func TestAProjectThatIsRenamedInATurnIsSaidToHaveGone(t *testing.T) {
	k := newDesk(t, committed).newTask("")
	wantIn(t, k.does(`mv "$PWD" ../renamed`), "the folder "+k.project+" has gone", "!git")
}

func TestACrashedTurnHasItsListAndItsUndo(t *testing.T) {
	k := newDesk(t, committed).newTask("")
	r := k.begin().edit("a", "\n5\n", "\nturn\n").run("echo turn >new")
	r.finish(store.Interrupted)
	k.sh("echo mine >own")
	patches, notes, err := Diff(t.Context(), k.store, k.id, 1)
	if testkit.Check(t, err); len(patches) != 2 {
		t.Errorf("the patches are %v", patches)
	}
	want(t, notes, []string{"Changed meanwhile, and left out: own"})
	want(t, k.undo(UndoRequest{}), "restore a\nremove new")
	want(t, k.sh("git status --short"), "?? own\n")
}

func sizeOf(t *testing.T, k task) int64 { return MeasureSpace(t.Context(), k.store).Snapshots }

func TestSnapshotsAreSharedAndPruned(t *testing.T) {
	const size = 1 << 20
	d := newDesk(t, committed+"head -c 1M /dev/urandom >tracked; git add .; git commit -qm big; git gc -q; head -c 1M /dev/urandom >data")
	untouched := stateOf(t, d.project, true)
	var k task
	for range 4 {
		k = d.newTask("")
		want(t, k.begin().end(), "")
	}
	want(t, stateOf(t, d.project, true), untouched)
	for range 3 {
		if used := sizeOf(t, k); used < size || used > size+size/10 {
			t.Fatalf("the snapshots take %d bytes", used)
		}
		d.sh("head -c 1M /dev/urandom >data")
		k.begin().end()
	}
	k.does("echo x >>a; rm data")
	released := d.home.Write(".local/share/turnview/conversations/"+k.id+"/snapshots/objects/old", "x")
	if Tidy(d.store, true); sizeOf(t, k) != 0 || testkit.Exists(released) {
		t.Errorf("%d bytes are left", sizeOf(t, k))
	}
	want(t, k.undo(UndoRequest{}), "restore a\nbring back data")

	k.begin().end()
	list, _ := d.store.List()
	for _, c := range list {
		testkit.Check(t, d.store.Delete(t.Context(), c.ID))
	}
	if Tidy(d.store, false); sizeOf(t, k) != 0 {
		t.Error("a project with no conversation keeps its snapshots")
	}
}

func TestFilesThatGitConvertsComeBackByteForByte(t *testing.T) {
	k := newDesk(t, `git init -q; git config core.autocrlf true; git config filter.f.clean 'touch ../ran; tr a-m n-z'; echo 'coded filter=f' >.gitattributes
		printf '1\r\n2\n' >mixed; printf '1\r\n' >crlf; echo abc >coded; sleep 0.1; git add . 2>/dev/null; git commit -qm first; git gc -q; rm ../ran`).newTask("")
	before := k.state()
	k.does("rm mixed crlf coded")
	k.undo(UndoRequest{})
	want(t, k.state(), before)
	if testkit.Exists(k.home.Dir + "/ran") {
		t.Error("the folder's filter has run")
	}
}

func TestNoFileOfTheStoreIsInASnapshot(t *testing.T) {
	d := newDesk(t, "")
	d.project = d.home.Dir
	k := d.newTask("")
	want(t, k.does("echo x >new"), "created|1|0|new|\n")
	_, err := PlanWorktree(t.Context(), d.store, filepath.Dir(d.home.Data()), "")
	wantError(t, err, "needs a git repository")
	testkit.Check(t, os.Remove(d.home.Dir+"/new"))
}
