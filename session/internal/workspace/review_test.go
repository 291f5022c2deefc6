//go:build unix

package workspace

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
	"turnview/session/internal/diff"
	"turnview/session/store"
)

func (k task) review(kind ScopeKind) Review {
	k.t.Helper()
	review, err := NewReview(k.t.Context(), k.store, k.id, Scope{Kind: kind, Turn: 1}, nil)
	testkit.Check(k.t, err)
	return review
}

// changed has each file's name, and its changed lines.
func changed(review Review) string {
	var parts []string
	for _, f := range review.Files {
		parts = append(parts, strings.TrimSpace(f.Path+" "+f.Remark)+":")
		if f.Reviewed {
			parts = append(parts, "reviewed")
		}
		for _, hunk := range f.Hunks() {
			for _, line := range hunk.Lines {
				if line.Mark != ' ' {
					parts = append(parts, string(line.Mark)+strings.TrimSpace(line.Text))
				}
			}
		}
	}
	return strings.Join(parts, " ")
}

func (k task) apply(rollback Rollback, err error) string {
	k.t.Helper()
	testkit.Check(k.t, err)
	before := k.state()
	previewed, err := rollback.Preview(k.t.Context())
	testkit.Check(k.t, err)
	want(k.t, k.state(), before)
	steps, err := rollback.Apply(k.t.Context())
	testkit.Check(k.t, err)
	want(k.t, steps, previewed)
	return fmt.Sprint(steps)
}

func TestEachScopeHasItsOwnChanges(t *testing.T) {
	k := newDesk(t, committed+"git checkout -qb topic; echo c >c; git add c; git commit -qm second").newTask("")
	k.does("sed -i s/^2$/two/ a")
	k.here("sed -i s/^18$/mine/ a; echo mine >notes")
	k.does("sed -i s/^40$/forty/ b")
	for kind, wanted := range map[ScopeKind]string{
		OneTurn:        "a: -2 +two",
		AllTurns:       "a: -2 +two b: -40 +forty",
		Unreviewed:     "a: -2 +two b: -40 +forty",
		AllUncommitted: "a: -2 +two -18 +mine b: -40 +forty notes: +mine",
		WholeBranch:    "a: -2 +two -18 +mine b: -40 +forty c: +c notes: +mine",
	} {
		want(t, changed(k.review(kind)), wanted)
	}
	added, removed, err := CountLines(t.Context(), k.store, k.id)
	want(t, fmt.Sprint(added, removed, err), "2 2 <nil>")
}

func TestAReviewHasWhatARunningTurnHasDoneSoFar(t *testing.T) {
	k := newDesk(t, committed).newTask("")
	turn := k.begin().run("sed -i s/^2$/two/ a")
	want(t, changed(k.review(Unreviewed)), "a: -2 +two")
	turn.run("echo x >new")
	want(t, changed(k.review(OneTurn)), "a: -2 +two new: +x")
	want(t, turn.end(), "edited|1|1|a|\ncreated|1|0|new|\n")
}

func TestAMarkIsOfTheFileAsItWasShown(t *testing.T) {
	k := newDesk(t, committed).newTask("")
	k.does("sed -i s/^2$/two/ a; sed -i s/^40$/forty/ b")
	shown := k.review(Unreviewed)
	k.does("sed -i s/^18$/unseen/ a")
	for _, f := range shown.Files {
		testkit.Check(t, SetReviewed(t.Context(), k.store, k.id, f, true))
	}
	want(t, changed(k.review(Unreviewed)), "a: -18 +unseen b: reviewed -40 +forty")
	want(t, changed(k.review(AllUncommitted)), "a: -2 +two -18 +unseen b: reviewed -40 +forty")
	testkit.Check(t, SetReviewed(t.Context(), k.store, k.id, shown.Files[0], false))
	wantIn(t, changed(k.review(Unreviewed)), "a: -2 +two -18 +unseen")
}

func TestOneHunkIsRevertedAndAStaleOneRefused(t *testing.T) {
	for _, kind := range []ScopeKind{Unreviewed, AllUncommitted} {
		k := newDesk(t, committed).newTask("")
		k.does("sed -i 's/^2$/two/; s/^18$/eighteen/' a")
		f := k.review(kind).Files[0]
		want(t, k.apply(NewRevert(t.Context(), k.store, k.id, f, 1)), "[restore a]")
		want(t, k.here("sed -n '2p;18p' a"), "2\neighteen\n")
		k.here("sed -i s/eighteen/mine/ a")
		wantIn(t, k.apply(NewRevert(t.Context(), k.store, k.id, f, 2)), "has changed since")
		want(t, k.here("sed -n '2p;18p' a"), "2\nmine\n")
		want(t, k.apply(NewUnrevert(k.store, k.id)), "[restore a (later edits stay)]")
		want(t, k.here("sed -n '2p;18p' a"), "two\nmine\n")
		_, err := NewUnrevert(k.store, k.id)
		wantError(t, err, "nothing has been reverted")
	}
}

func TestEveryKindOfChangeIsShownAsWhatItIsAndReverted(t *testing.T) {
	for _, kind := range []ScopeKind{AllTurns, AllUncommitted} {
		k := newDesk(t, "printf 'a\\0b' >bin; echo x >script; seq 3 >ends; echo y >gone; echo z >link; "+committed).newTask("")
		before := k.state()
		k.does("mv a moved; printf 'a\\0c' >bin; chmod +x script; sed -i 's/$/\\r/' ends; rm gone; ln -sf b link; seq 3 >go.sum; echo '// DO NOT EDIT' >made.go")
		review := k.review(kind)
		wantIn(t, changed(review), "bin binary:", "ends: -1 -2 -3 +1 +2 +3", "gone: -y", "moved from a:", "script mode 755:")
		for _, f := range review.Files {
			want(t, f.Generated, f.Path == "go.sum" || f.Path == "made.go")
			k.apply(NewRevert(t.Context(), k.store, k.id, f, 0))
		}
		want(t, k.state(), before)
	}
}

func TestTheFirstOfManyFilesComeEarly(t *testing.T) {
	k := newDesk(t, committed).newTask("")
	k.does("for n in $(seq 300); do echo $n >file$n; done")
	var first Review
	whole, err := NewReview(t.Context(), k.store, k.id, Scope{}, func(early Review) { first = early })
	testkit.Check(t, err)
	want(t, len(whole.Files), 300)
	whole.Files = whole.Files[:firstFiles]
	want(t, changed(first), changed(whole))
}

func TestACommentFollowsItsLinesAndGoesOnce(t *testing.T) {
	k := newDesk(t, committed).newTask("")
	k.does("sed -i s/^10$/ten/ a")
	f := k.review(Unreviewed).Files[0]
	testkit.Check(t, SaveComment(t.Context(), k.store, k.id, f, Comment{ID: "1", Text: "Why?", Start: 9, Count: 2, Rows: []string{"-10", "+ten", " 11"}}))
	k.here("sed -i '1i x\\ny\\nz' a")
	want(t, k.review(Unreviewed).Comments[0].Place(), "Lines 13–14")
	prompt := func(text string) store.Prompt {
		p, err := WithComments(k.store, k.get(), store.Prompt{Text: text}, false)
		testkit.Check(t, err)
		return p
	}
	want(t, prompt("/compact").Full(), "/compact")
	want(t, prompt("Fix it").Full(), "Fix it\n\nComment on a, lines 13–14:\n> -10\n> +ten\n>  11\nWhy?")
	k.here("sed -i s/ten/other/ a")
	wantIn(t, prompt("").Full(), "lines 13–14 (quoted as it was; it has changed since):\n> -10\n> +ten\n")

	send := func(reachesAgent bool) {
		writer, err := k.store.Hold(t.Context(), k.id, "a test")
		testkit.Check(t, err)
		recorder, err := writer.Accept(prompt("Fix it"))
		testkit.Check(t, err)
		if reachesAgent {
			recorder.Add(agent.Event{Kind: agent.Sent})
		}
		want(t, k.get().Comments, 0)
		testkit.Check(t, errors.Join(recorder.Finish(store.Failed, "", false), writer.Close()))
	}
	send(false)
	want(t, k.get().Comments, 1)
	send(true)
	want(t, prompt("Next").Full(), "Next")
}

func TestACommentIsFoundAgainAfterAnyEditsElsewhere(t *testing.T) {
	random := rand.New(rand.NewPCG(19, 1))
	for round := range 2000 {
		// Few lines are their own, as in code.
		line := func() string {
			return []string{"}", "", "return nil", fmt.Sprint("step", random.Int())}[random.IntN(4)]
		}
		some := func(most int) (lines []string) {
			for range random.IntN(most) {
				lines = append(lines, line())
			}
			return lines
		}
		own := slices.Concat(some(2), []string{"the commented line"}, some(2))
		above, below := some(30), some(30)
		anchor := diff.NewAnchor(slices.Concat(above, own, below), len(above), len(own))
		above = slices.Concat(above[:random.IntN(len(above)+1)], some(5))
		start, intact := anchor.Locate(slices.Concat(above, own, some(5), below[random.IntN(len(below)+1):]))
		if start != len(above) || !intact {
			t.Fatalf("round %d: %+v is found at %d, want %d", round, anchor, start, len(above))
		}
	}
}

func TestGoingBackTakesOutLaterTurnsAndKeepsOwnEdits(t *testing.T) {
	k := newDesk(t, committed).newTask("")
	k.does("sed -i s/^2$/two/ a")
	k.does("sed -i s/^10$/ten/ a; echo x >new; sed -i s/^40$/forty/ b")
	k.apply(NewRevert(t.Context(), k.store, k.id, k.review(AllTurns).Files[2], 0))
	k.does("sed -i s/ten/TEN/ a")
	k.here("sed -i s/^18$/mine/ a; sed -i s/forty/overlap/ b")
	wantIn(t, k.apply(NewRewind(t.Context(), k.store, k.id, 2)), "restore a", "b, which has changed since")
	want(t, k.here("sed -n '2p;10p;18p' a; sed -n 11p b; ls"), "two\n10\nmine\noverlap\na\nb\n")
	wantIn(t, changed(k.review(OneTurn)), "+two")
}

func TestADeletedFileComesBackAsGitWouldWriteIt(t *testing.T) {
	k := newDesk(t, "git init -qb main; git config filter.r.clean 'tr a-y b-z'; git config filter.r.smudge 'tr b-z a-y'; echo '*.r filter=r' >.gitattributes; "+
		"echo hello >a.r; git add .; git commit -qm first; rm a.r").newTask("")
	k.apply(NewRevert(t.Context(), k.store, k.id, k.review(AllUncommitted).Files[0], 0))
	want(t, k.here("cat a.r"), "hello\n")
}

func TestOwnEditsSinceAMarkAreSaidToBeThere(t *testing.T) {
	k := newDesk(t, committed).newTask("")
	k.does("sed -i s/^2$/two/ a")
	testkit.Check(t, SetReviewed(t.Context(), k.store, k.id, k.review(Unreviewed).Files[0], true))
	k.does("sed -i s/^10$/ten/ a")
	want(t, k.review(Unreviewed).Files[0].Mixed, false)
	k.here("sed -i s/^18$/mine/ a")
	review := k.review(Unreviewed)
	want(t, review.Files[0].Mixed, true)
	want(t, review.Notes, []string{"Other edits are shown with the conversation's in a."})
}

func TestAProcessThatIsOnlyPassingDoesNotKeepAWorktree(t *testing.T) {
	k := newDesk(t, committed).inWorktree("task", "main")
	k.does("echo x >new")
	for _, command := range [][]string{{"git", "cat-file", "--batch"}, {"cat"}} {
		passing := k.home.Command(k.get().Folder, command[0], command[1:]...)
		input, err := passing.StdinPipe()
		testkit.Check(t, errors.Join(err, passing.Start()))
		time.AfterFunc(300*time.Millisecond, func() { _ = input.Close() })
		testkit.Check(t, errors.Join(treeOf(k.store, k.get()).CheckUnused(t.Context()), passing.Wait()))
	}
}

func TestAChangeOfLineEndsIsTheConversationsToCommit(t *testing.T) {
	k := newDesk(t, committed).newTask("")
	k.does(`sed -i 's/$/\r/' a`)
	pending, err := Uncommitted(t.Context(), k.store, k.id)
	if testkit.Check(t, err); len(pending) != 1 || !pending[0].Own {
		t.Errorf("pending: %+v", pending)
	}
}
