package review

import (
	"os"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/panetest"
	"turnview/ui/internal/shell"
)

func TestMain(m *testing.M) { os.Exit(testkit.Run(m)) }

type subject string

func (s subject) ID() string              { return string(s) }
func (subject) State() conversation.State { return conversation.State{Stored: true, Name: "The task"} }
func (subject) Setup() client.Setup       { return client.Setup{} }
func (subject) Cancel()                   {}

// open returns a window with this pane alone, and a conversation whose first turn wrote two files and whose second none.
func open(t *testing.T) (panetest.Person, *Pane, subject) {
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, testkit.NewModel(t, func(request testkit.Request, reply *testkit.Reply) {
		if request.Prompt() == "write" && !request.AfterTool {
			reply.Run("seq 200 >a.txt; echo needle >b.txt")
		} else {
			reply.Answer("done")
		}
	}))
	p := panetest.AtEmptyShell(t, home)
	project := home.Dir + "/project"
	testkit.Check(t, home.Command("", "git", "init", "-q", project).Run())
	id, err := p.Client.Create(client.NewConversation{Choices: client.Choices{Agent: "pi", Access: "full", Project: project}})
	testkit.Check(t, err)
	for _, prompt := range []string{"write", "talk"} {
		testkit.Check(t, home.Command("", panetest.Program(t), "send", id, prompt).Run())
	}
	var pane *Pane
	elsewhere := func() { p.Shell.Show(panetest.Blank()) }
	pane = New(p.Shell.Services, Links{IsInFront: func(Subject) bool { return true }, Show: func() { p.Shell.Show(pane) }, Leave: elsewhere})
	elsewhere()
	return p, pane, subject(id)
}

func TestADiffOpensAtItsFileAndIsUndone(t *testing.T) {
	p, pane, task := open(t)
	pane.Open(task, 2, "")
	p.Until("the remark", func() bool { return strings.HasPrefix(p.Shell.Remarks.Current(), "Turn 2 has no recorded changes") })
	pane.Open(task, 1, "b.txt")
	p.Sees("2 files · +201 −0 · The task")
	p.Canvas().Capture()
	p.LooksAt("+needle")
	p.PicksAt(p.SpotOf("+needle"), "Undo this hunk…")
	p.Answers("Remove  b.txt", panetest.Enter)
	p.Sees("1 file put back")
	p.Presses(shell.Ctrl(fyne.KeyHome))
	p.LooksAt("a.txt")

	p.Taps("Undo this turn's changes…")
	p.Answers("Undo the changes of turn 1?", panetest.Enter)
	p.Sees("1 file put back")
	p.Until("the other file to go", func() bool { return !testkit.Exists(p.Home.Dir + "/project/a.txt") })
	if p.Presses(panetest.Escape); p.Shell.Pane() == pane {
		t.Error("Escape did not leave the pane")
	}
}
