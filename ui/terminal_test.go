package ui

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/ui/internal/shell"
)

func TestAShellInTheProjectBesideItsConversation(t *testing.T) {
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, nil)
	home.Setenv("SHELL", "/bin/sh")
	home.Write("project/marker", "")
	p := open(t, home, client.Options{Agent: "pi", Project: home.Dir + "/project"})
	p.Types("unsent")
	p.Presses(shell.CtrlShift(fyne.KeyT))
	p.Canvas().Capture()
	p.Sends(`printf '\033]2;ti''tle\a'; ls; seq 200; stty raw -echo; echo rea''dy; od -An -c -N3`)
	p.Reads("ready")
	p.Sees("Running · ")
	p.wantList("title", "New conversation")
	for _, name := range []fyne.KeyName{fyne.KeyF, fyne.KeyN, fyne.KeyQ} {
		p.Presses(shell.Ctrl(name))
	}
	p.Reads("006 016 021")

	p.Presses(shell.CtrlShift(fyne.KeyF))
	p.Types("marker")
	p.Sees("1 of 1")
	p.Presses(escape)
	p.LooksAt("marker")
	p.Presses(shell.Shift(fyne.KeyPageDown))
	if strings.Contains(p.Rows(), "marker") || p.History().Following() {
		t.Error("Shift+PageDown did not go down a page")
	}
	p.Presses(shell.NextTab)
	p.HasPrompt("unsent")
	p.Presses(shell.NextTab)

	p.askToClose()
	p.Answers("Close while a program is running?", escape)
	p.Presses(shell.CtrlShift(fyne.KeyW))
	p.Answers("Close this terminal?", escape)
	p.Types("exit 3")
	p.Presses(shell.Ctrl(fyne.KeyJ))
	p.Sees("exited with status 3")
	p.Presses(shell.CtrlShift(fyne.KeyA))
	if copied := p.Copies(); !strings.Contains(copied, "marker\n1\n2\n") {
		t.Errorf("copied %.100q", copied)
	}
	p.Presses(shell.CtrlShift(fyne.KeyW))
	p.wantList("New conversation")
	p.HasPrompt("unsent")
}

func TestAProgramThatCannotStartIsNamed(t *testing.T) {
	home := testkit.NewHome(t)
	p := launch(t, home, Opening{Folder: home.Dir, Command: []string{home.Dir + "/gone"}})
	p.Sees("Cannot start " + home.Dir + "/gone")
}

func TestSignInIsOfferedWhereItIsMissing(t *testing.T) {
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, nil)
	p := open(t, home, client.Options{Agent: "pi"})
	signsIn := func(button string) {
		p.Taps(button)
		p.Canvas().Capture()
		p.Reads("Press Enter to sign in")
	}
	signsIn("Sign in to Pi")
	p.Presses(shell.CtrlShift(fyne.KeyW))
	p.Answers("Close this terminal?", enter)
	p.Sends("hello")
	p.Sees("The agent is not signed in")
	signsIn("Sign in")
}

func TestOwnUITakesOverFromAResidentRuntime(t *testing.T) {
	p, _, _ := openPi(t)
	p.Sends("one")
	p.Reads("✓ Completed")
	id := p.id()
	p.Picks("Open in the agent's own UI")
	p.Until("the terminal", func() bool { return p.Pane() == p.terminals })
	p.Canvas().Capture()
	p.Reads("echo of one")
	p.Sends("two")
	p.Reads("echo of two")
	own := p.terminals.ShownID()
	p.goTo(id)
	p.Sees("held by Pi's own UI")
	p.Reads("echo of two")
	p.goTo(own)
	p.Picks("Close terminal")
	p.Answers("Close this terminal?", enter)
	p.Until("the conversation to be free", func() bool { return p.current().State().CanSend() })
	p.Sends("three")
	p.Reads("echo of three")
}

func TestRegionModeIsASwitchOfATerminal(t *testing.T) {
	home := testkit.NewHome(t)
	p := launch(t, home, Opening{Folder: home.Dir, Command: []string{"cat"}, Region: true})
	p.Until("the tick", func() bool { return p.MenuItem("Region mode").Checked })
	p.Picks("Region mode")
	p.Until("the tick to go", func() bool { return !p.MenuItem("Region mode").Checked })
}
