package ui

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/session/control"
	"turnview/ui/internal/shell"
	"turnview/ui/termview"
)

func TestButtonsFollowTheConversation(t *testing.T) {
	p, pieces, model := openPi(t)
	p.Sees("uses your allowance. Do not enter secrets.")
	p.isReadyFor(1)
	p.wantEnabled("")
	p.Types("stream")
	p.wantEnabled("Send")
	p.Taps("Send")
	pieces <- "partial"
	p.Reads("partial")
	p.Sees("Pi · m1")
	p.HasPrompt("")

	p.Types("two")
	p.Presses(shell.Shift(fyne.KeyReturn))
	p.Types("lines")
	p.isWorkingOn(1)
	p.wantEnabled("Send, Cancel, End session")
	p.Taps("Cancel")
	p.isReadyAfter(1, control.Cancelled)
	p.HasPrompt("two\nlines")
	p.Presses(shell.Ctrl(fyne.KeyReturn))
	p.isReadyAfter(2, control.Completed)

	p.Taps("End session")
	p.Sees("Session ended by user")
	p.wantEnabled("")
	p.Sends("again")
	p.Reads("echo of again")
	if requests := model.Requests(); len(requests) != 3 || len(requests[2].Prompts) != 3 {
		t.Errorf("requests = %+v", requests)
	}
}

func TestFindWhileStreamingAndAfterDisconnect(t *testing.T) {
	p, pieces, _ := openPi(t)
	p.Sends("stream")
	pieces <- strings.Repeat("a Needle\n", 100)
	p.Reads("Needle")
	p.Presses(shell.Ctrl(fyne.KeyHome))
	p.Presses(shell.Ctrl(fyne.KeyF))
	p.Sends("needle")
	p.Sees(" of 100")
	for p.History().Matches().Current != 3 {
		p.Presses(enter)
	}
	pieces <- "one more needle"
	p.Sees("3 of 101")
	if !p.Shows("Latest") && !p.Shows("new line") {
		t.Error("nothing offers the latest text")
	}

	p.Picks("Disconnect immediately")
	p.Sees("Disconnected; turn 1 was interrupted")
	p.Presses(shell.Ctrl(fyne.KeyF))
	p.Presses(shell.Shift(fyne.KeyReturn))
	p.Sees("2 of 101")
	p.Types("absent")
	p.Sees("No matches")
	p.Presses(shell.CtrlShift(fyne.KeyA))
	p.Presses(escape)
	if copied := p.Copies(); p.chat.Reader().Query() != nil || strings.Count(copied, "a Needle\n") != 100 {
		t.Errorf("find is still open, or the copy is %.60q", copied)
	}
	if p.Presses(escape); p.History().Selection() != "" {
		t.Error("a second Escape left the selection")
	}
	if p.Presses(shell.Ctrl(fyne.KeyEnd)); !p.History().Following() {
		t.Error("Ctrl+End did not go to the tail")
	}
}

func TestTypingInTheHistoryGoesToTheForm(t *testing.T) {
	p := open(t, testkit.NewHome(t), client.Options{})
	p.Sees("This is a demo")
	p.isReadyFor(1)
	p.Canvas().Focus(p.View())
	p.Types("hel")
	p.Canvas().Focus(p.View())
	p.Pastes("lo")
	p.Canvas().Focus(p.View())
	p.Presses(enter)
	p.HasPrompt("hello")
	p.Canvas().Unfocus() // as a click on a menu does
	p.Presses(enter)
	p.Reads("\nhello\n")
	cols, _ := p.History().Size()
	p.Presses(shell.Ctrl(fyne.KeyEqual))
	p.Canvas().Capture()
	if larger, _ := p.History().Size(); larger >= cols {
		t.Errorf("larger text has %d columns, and had %d", larger, cols)
	}
	if p.Presses(shell.Ctrl(fyne.Key0)); p.View().TextSize() != termview.DefaultTextSize {
		t.Error("the text size was not reset")
	}
}

func TestNoPromptIsLost(t *testing.T) {
	home := testkit.NewHome(t)
	p := open(t, home, client.Options{Agent: "pi", Profile: "trial"})
	p.Reads("Stopped: Pi is not installed")
	p.Sends("kept")
	p.Until("the second failure", func() bool { return strings.Count(p.History().Text(), "Stopped") == 2 })
	p.HasPrompt("kept")

	long := strings.Repeat("x ", 1001)
	p.ClearsPrompt()
	p.Pastes(long)
	p.Presses(enter)
	p.Sees("the limit is 2000")
	p.HasPrompt(long)

	home.Write("bin/pi", "#!/bin/sh\nexit 1")
	p.ClearsPrompt()
	p.Sends("accepted, but never sent")
	p.Sees("Pi stopped")
	p.HasPrompt("accepted, but never sent")
	p.Types("!")
	p.HasPrompt("accepted, but never sent!")
}

func TestChoosingAnAgent(t *testing.T) {
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, nil)
	p := open(t, home, client.Options{})
	const local = "Pi with the demo model"
	p.Types("first")
	p.chooses("Agent…", local)
	p.HasPrompt("first")
	p.Presses(enter)
	p.Reads("You asked: first")
	p.Sees(local)
	p.isReadyFor(2)
	p.Presses(shell.Ctrl(fyne.KeyN))
	p.chooses("Agent…", "Demo")
	p.loaded()
	if p.wantList("New conversation", "first"); !p.History().Empty() || p.current().Setup().Title != "Demo" {
		t.Error("another agent did not begin another conversation")
	}
}

func TestTrialIsNotStored(t *testing.T) {
	p := open(t, testkit.NewHome(t), client.Options{Profile: "trial"})
	p.Sends("one")
	p.Sees("Working · ")
	p.Taps("End session")
	p.Sees("Send starts a new session")
	p.Sends("two")
	p.Reads("Session ended by user.\n\nNew session. The model starts afresh")
	p.Reads("You asked: two\nThere is no previous prompt.")
	p.wantList("Trial conversation")
	if p.askToClose(); !p.Dialogs.IsOpen() {
		t.Error("closing did not ask")
	}
	if stored, err := p.Client.List(); len(stored) > 0 || err != nil {
		t.Errorf("stored: %v, %v", stored, err)
	}
}

func TestAtMostOneRepaintIsPending(t *testing.T) {
	p := open(t, testkit.NewHome(t), client.Options{})
	p.examinedAll()
	p.Sends("a whole turn with the UI thread stuck")
	testkit.Eventually(t, "the turn", func() bool { return p.current().State().Turn == 2 })
	if p.App.Posted() > 3 {
		t.Errorf("%d calls are pending, want a repaint, a new list and the check of the store at most", p.App.Posted())
	}
}

func TestAConversationOnPipes(t *testing.T) {
	trial := Opening{Conversation: &client.Options{Profile: "trial"}}
	p := launch(t, testkit.NewHome(t), trial, func(env *environment) { env.pipes = func() bool { return true } })
	p.Sends("on pipes")
	p.Reads("✓ Completed")
	p.Home.Process("turnview-cli agent --status --agent=demo --access=sample --profile=trial --pipes")
	p.begins(client.Options{})
	p.Sends("stored")
	p.Reads("✓ Completed")
	p.Home.Process("turnview-cli agent --status --attach --no-runner --conversation=" + p.id() + " --from-turn=1 --pipes")
}
