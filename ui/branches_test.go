package ui

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
	"turnview/session/client"
	"turnview/session/control"
	"turnview/ui/internal/panetest"
	"turnview/ui/internal/shell"
)

// clicksOver waits for a button over a turn's prompt, and clicks it.
func (p person) clicksOver(turn int, label string) {
	p.T.Helper()
	p.Until(label, func() bool {
		for _, button := range p.View().PromptButtons(turn) {
			if button.Label == label {
				p.View().OnAction(history.Spot{Turn: turn, Action: button.Action})
				return true
			}
		}
		return false
	})
}

func (p person) leaves(id string) {
	p.T.Helper()
	p.Until("another conversation", func() bool { return p.id() != id })
	p.loaded()
}

func TestAnEditedPromptMakesABranchAndMovingBringsTheFiles(t *testing.T) {
	p, model := openLines(t)
	p.runs(1, "echo 1 >one")
	p.runs(2, "echo 2 >two")
	first := p.id()
	p.Types("unsent")
	p.sh("echo mine >>a")
	p.clicksOver(2, "Edit")
	p.Answers("Remove  two", enter)
	p.leaves(first)
	p.HasPrompt("run echo 2 >two")
	p.Sees("Branches part here")
	p.ClearsPrompt()
	p.runs(2, "echo 3 >three")
	requests := model.Requests()
	if body := requests[len(requests)-1].Body; strings.Contains(body, "echo 2") || !strings.Contains(body, "echo 1") {
		t.Errorf("the model got %s", body)
	}
	p.wantList("run echo 1 >one")

	second := p.id()
	p.clicksOver(2, "‹")
	p.Answers("Bring the files along?", enter)
	p.leaves(second)
	p.HasPrompt("unsent")
	p.Until("the files", func() bool { return p.sh("ls; tail -1 a") == "a\none\ntwo\nmine\n" })

	p.clicksOver(2, "Try again")
	p.Sees("Put the files back")
	p.Presses(down)
	p.Presses(shell.Bare(fyne.KeySpace))
	p.Presses(enter)
	p.leaves(first)
	p.Until("the turn", func() bool { return p.current().State().StoredTurns == 2 && p.current().State().CanSend() })
	if sent := lastPrompt(model); !strings.Contains(sent, "still have changes") || !strings.HasSuffix(sent, "run echo 2 >two") {
		t.Errorf("with the files left, the model got %q", sent)
	}
	third := p.id()
	p.clicksOver(2, "3 of 3")
	p.Sees("3 of 3 branches")
	p.Presses(up)
	p.Presses(enter)
	p.Taps("Leave the files")
	p.leaves(third)
	p.Reads("echo 3 >three")
	p.wantList("run echo 1 >one")

	p.clicksOver(1, "Try again")
	p.Answers("Try turn 1 again?", enter)
	p.leaves(second)
	p.isReadyFor(2)
	p.clicksOver(1, "2 of 2")
	p.Sees("4 of 4 branches")
}

func TestAConversationIsHandedToAnotherAgentWithItsDraft(t *testing.T) {
	p, model := openLines(t)
	p.runs(1, "echo 1 >one")
	first := p.id()
	p.Types("go on")
	p.Picks("Continue with…")
	p.examinedAll()
	p.Sends("codex default")
	p.leaves(first)
	p.HasPrompt("go on")
	p.Presses(enter)
	p.isReadyAfter(2, control.Completed)
	p.Reads("The model gets turn 1 as a transcript")
	if sent := lastPrompt(model); p.current().Setup().Options.Agent != "codex" || !strings.Contains(sent, "[Files changed: created one") {
		t.Errorf("%s got %q", p.current().Setup().Title, sent)
	}
	p.wantList("run echo 1 >one")
}

func TestAPromptIsTriedWithTwoAgentsAndOneIsKept(t *testing.T) {
	p, _ := openLines(t)
	p.sh("echo mine >notes")
	p.Types("do cp notes tried")
	p.Picks("Try with…")
	p.examinedAll()
	for _, name := range []string{"pi default", "codex default"} {
		p.Sends(name)
	}
	p.Sees("2 of up to 4 chosen")
	p.Presses(shell.Ctrl(fyne.KeyReturn))
	p.Until("both outcomes", func() bool {
		return strings.Count(p.Text(), "Completed · ") == 2 && strings.Count(p.Text(), "tried  +1 −0") == 2
	})
	p.Presses(shell.Ctrl(fyne.Key2))
	p.loaded()
	p.Taps("Keep this one…")
	p.Answers("Keep this try?", enter)
	p.SeesNo("One of several tries")
	list, _ := p.Client.List()
	var tries []client.Conversation
	for _, c := range list {
		if c.Turns > 0 && c.Archived == (c.Agent == "pi") && c.Worktree.IsOpen() != c.Archived {
			tries = append(tries, c)
		}
	}
	if len(tries) != 2 || p.current().Setup().Options.Agent != "codex" || p.sh("ls") != "a\nnotes\n" {
		t.Errorf("the list has %+v", list)
	}
}

// branching works on the client alone, in the order in which the window would.
type branching struct {
	person
	model *testkit.Model
}

func (b branching) send(id, prompt string) (sent string) {
	b.T.Helper()
	testkit.Check(b.T, b.Home.Command("", panetest.Program(b.T), "send", id, prompt).Run())
	return lastPrompt(b.model)
}

func (b branching) rewind(id string, turn int, files bool) string {
	made, err := b.Client.Rewind(b.T.Context(), id, client.RewindRequest{Turn: turn, Files: files})
	testkit.Check(b.T, err)
	return made.ID
}

func (b branching) apply(rollback client.Rollback, err error) {
	testkit.Check(b.T, err)
	_, err = rollback.Apply(b.T.Context())
	testkit.Check(b.T, err)
}

func (b branching) moves(from, to, wanted string) {
	b.T.Helper()
	b.apply(b.Client.Move(b.T.Context(), from, to))
	if got := b.sh("grep -hv ^line * | xargs"); got != wanted+"\n" {
		b.T.Errorf("the files have %q, want %q", got, wanted)
	}
}

func (b branching) firstFile(id string) *client.ReviewFile {
	review, err := b.Client.Review(b.T.Context(), id, client.Scope{}, nil)
	testkit.Check(b.T, err)
	return review.Files[0]
}

func newBranching(t *testing.T) (b branching, id string) {
	b.person, b.model = openLines(t)
	return b, b.id()
}

func TestABranchKeepsTheChangesThatWereLeftInItsFiles(t *testing.T) {
	b, first := newBranching(t)
	b.send(first, "run echo made >n; sed -i s/^line3$/three/ a")
	second := b.rewind(first, 1, false)
	b.send(second, "nothing") // it is told of the files, and the model runs only a prompt that starts with its command
	b.send(second, "run echo more >>n; sed -i s/^line20$/twenty/ a")
	third := b.rewind(second, 2, true)
	b.moves(third, second, "three twenty made more")
	b.moves(second, first, "three made")
	b.moves(first, second, "three twenty made more")
	b.moves(second, third, "three made")
	b.moves(third, first, "three made")
	b.moves(first, third, "three made")
}

func TestARevertBelongsToItsBranchAndReachesEveryModelThatGoesOnFromIt(t *testing.T) {
	const told = "The user reverted the changes in a."
	b, first := newBranching(t)
	b.send(first, "run sed -i s/^line3$/three/ a; echo kept >k")
	b.send(first, "run sed -i s/^line20$/twenty/ a")
	second := b.rewind(first, 2, true)
	b.apply(b.Client.Revert(t.Context(), second, b.firstFile(second), 0))
	testkit.Check(t, b.Client.SetReviewed(t.Context(), second, b.firstFile(second), true))
	handed, err := b.Client.HandOver(t.Context(), second, client.Candidate{Agent: "codex"})
	testkit.Check(t, err)
	for _, id := range []string{second, handed} {
		if sent := b.send(id, "next"); strings.Count(sent, told) != 1 || !b.firstFile(id).Reviewed {
			t.Errorf("the mark is gone, or the model got %q", sent)
		}
	}
	if sent := b.send(b.rewind(second, 2, true), "instead"); strings.Count(sent, told) != 1 {
		t.Errorf("after going back the model got %q", sent)
	}
	b.moves(second, first, "three twenty kept")
	b.moves(first, handed, "kept")
}

func TestCommentsStayIfNoTryGetsThem(t *testing.T) {
	b, id := newBranching(t)
	b.send(id, "run echo made >n")
	testkit.Check(t, b.Client.SaveComment(t.Context(), id, b.firstFile(id), client.Comment{ID: "1", Text: "Why?", Count: 1}))
	b.sh("echo 'a filter=f' >.git/info/attributes; git config filter.f.clean cat; git config filter.f.smudge false; git config filter.f.required true")
	_, err := b.Client.TryWith(t.Context(), id, 1, client.Prompt{Text: "go"}, []client.Candidate{{Agent: "pi"}})
	if comments, _ := b.Client.Comments(id); err == nil || len(comments) != 1 {
		t.Errorf("%d comments are left, after the error %v", len(comments), err)
	}
}
