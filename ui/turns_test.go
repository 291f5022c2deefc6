package ui

import (
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"turnview/fixtures/testkit"
	"turnview/session/agent/demo"
	"turnview/session/client"
	"turnview/session/control"
	"turnview/ui/internal/shell"
)

func (p person) queues(texts ...string) {
	for _, text := range texts {
		p.Types(text)
		p.Presses(shell.Alt(fyne.KeyReturn))
		p.Sees("After this turn:  " + text)
	}
}

func (p person) wantPrompts(want ...string) {
	p.T.Helper()
	row, err := p.Client.Get(p.id())
	testkit.Check(p.T, err)
	var got []string
	for number := 1; number <= row.Turns; number++ {
		turn, err := p.Client.Turn(p.id(), number)
		testkit.Check(p.T, err)
		got = append(got, turn.Prompt)
	}
	if !slices.Equal(got, want) {
		p.T.Errorf("the prompts are %q, want %q", got, want)
	}
}

func TestATurnGoesOnWithoutTheWindow(t *testing.T) {
	p, pieces, _ := openPi(t)
	p.Sends("stream")
	pieces <- "before, "
	p.Reads("before,")
	p.queues("next")
	p.askToClose()
	p.Taps("Keep running")
	p.shutDown()
	pieces <- "meanwhile, "

	p = p.reopen()
	p.Reads("before, meanwhile,")
	p.isWorkingOn(1)
	p.Sees("After this turn:  next")
	pieces <- "and live"
	p.Reads("before, meanwhile, and live")
	close(pieces)
	p.isReadyFor(3)
	if text := p.History().Text(); strings.Count(text, "before") != 1 || strings.Count(text, "echo of next") != 1 {
		t.Errorf("history = %q", text)
	}
}

func TestClosingCanCancelTheTurns(t *testing.T) {
	p := open(t, testkit.NewHome(t), client.Options{})
	p.Sends(demo.HoldInAnswer)
	p.Reads("You asked")
	first := p.id()
	p.Presses(shell.Ctrl(fyne.KeyN))
	p.Sends(demo.HoldInAnswer)
	p.Reads("You asked")
	p = p.reopen() // which has only the second conversation open
	p.isWorkingOn(1)

	p.askToClose()
	p.Answers("Close while 2 turns are running?", escape)
	p.askToClose()
	p.Taps("Cancel them")
	p.shutDown()
	for _, id := range []string{first, p.id()} {
		if turn, err := p.Client.Turn(id, 1); turn.Status != "cancelled" || !strings.Contains(turn.Answer(), "You asked") {
			t.Errorf("the turn is %s with the answer %q: %v", turn.Status, turn.Answer(), err)
		}
	}
}

func TestAKilledViewerCostsNothing(t *testing.T) {
	p, pieces, _ := openPi(t)
	p.Sends("stream")
	pieces <- "one "
	p.Reads("one")
	p.Home.Kill("turnview-cli agent")
	pieces <- "two"
	p.Reads("one two")
	close(pieces)
	p.isReadyAfter(1, control.Completed)
	if text := p.History().Text(); strings.Count(text, "stream") != 1 || strings.Contains(text, "Stopped") {
		t.Errorf("history = %q", text)
	}
}

func TestACommandJustBeforeLeavingArrives(t *testing.T) {
	p, pieces, _ := openPi(t)
	p.Sends("stream")
	pieces <- "partial"
	p.Reads("partial")
	id := p.id()
	p.Types("aside")
	p.Presses(shell.CtrlShift(fyne.KeyReturn))
	p.Presses(shell.Ctrl(fyne.KeyPeriod))
	p.Presses(shell.Ctrl(fyne.KeyN))
	p.Until("the turn to be cancelled", func() bool {
		turn, _ := p.Client.Turn(id, 1)
		return turn.Status == "cancelled"
	})
	p.goTo(id)
	p.Reads("during the turn\naside")
	p.HasPrompt("aside")
}

func TestSteerAndSendAfterTheTurn(t *testing.T) {
	p, pieces, _ := openPi(t)
	p.Sends("stream")
	p.Presses(shell.Alt(fyne.KeyReturn)) // with nothing in the form
	pieces <- "partial"
	p.Reads("partial")
	p.queues("first", "second", "third")
	p.Types("aside")
	p.Presses(shell.CtrlShift(fyne.KeyReturn))
	p.Reads("during the turn\naside")
	p.Types("typed")
	p.Taps("Take back")
	p.HasPrompt("first\n\ntyped")
	close(pieces)
	p.isReadyFor(4)
	p.Reads("echo of aside")
	p.SeesNo("After this turn")
	p.HasPrompt("first\n\ntyped")
	p.wantPrompts("stream", "second", "third")
}

func TestAQueueWaitsAfterACancel(t *testing.T) {
	p := open(t, testkit.NewHome(t), client.Options{})
	p.Sends(demo.HoldInAnswer)
	p.queues("first", "second", "third")
	p.Taps("Cancel")
	p.Sees("Not sent:  first")
	p.wantList(demo.HoldInAnswer + ": not sent")

	p = p.reopen()
	p.Sees("Not sent:  third")
	p.Taps("Take back")
	p.HasPrompt("first")
	p.wantPrompts(demo.HoldInAnswer)
	p.Taps("Send them")
	p.isReadyFor(4)
	p.wantPrompts(demo.HoldInAnswer, "second", "third")
}

func TestATurnThatTheAgentBeginsIsShown(t *testing.T) {
	p := open(t, testkit.NewHome(t), client.Options{})
	p.Sends(demo.RemindPrompt)
	p.isReadyFor(2)
	p.Types("my draft")
	p.isWorkingOn(2)
	p.Reads("This is your reminder")
	p.isReadyFor(3)
	live := withoutTimes(p.History().Text())

	p = p.reopen()
	p.loaded()
	p.HasPrompt("my draft")
	if stored := withoutTimes(p.History().Text()); stored != live {
		t.Errorf("live, the history was:\n%s\nand from the store it is:\n%s", live, stored)
	}
}

func TestTheTurnOfSendShowsLiveAndCanBeCancelled(t *testing.T) {
	p, pieces, model := openPi(t)
	p.Sends("one")
	p.isReadyFor(2)
	other := p.Home.Command("", p.program, "send", p.id(), "stream")
	testkit.Check(t, other.Start())
	pieces <- "from elsewhere"
	p.Reads("from elsewhere")
	p.wantList("one: works")
	p.Taps("Cancel")
	if err := other.Wait(); err == nil {
		t.Error("send exited as if its turn had completed")
	}
	p.Reads("from elsewhere\n\n■ Cancelled")
	p.Until("the conversation to be free", func() bool { return p.current().State().CanSend() })
	p.Sends("three")
	p.Reads("echo of three")
	if prompts := model.Requests()[2].Prompts; !slices.Equal(prompts, []string{"one", "stream", "three"}) || strings.Count(p.History().Text(), "from elsewhere") != 1 {
		t.Errorf("the model got %q", prompts)
	}
}

func TestAQuestionWaitsOutOfSight(t *testing.T) {
	p := open(t, testkit.NewHome(t), client.Options{})
	p.inBackground = true
	asking := p.id()
	p.Sends(demo.AskPrompt)
	p.Presses(shell.Ctrl(fyne.KeyN))
	p.Sees(demo.AskPrompt + "\nasks")
	if got := <-p.App.Notified; got != "The agent needs an answer" {
		t.Errorf("the notification says %q", got)
	}
	p = p.reopen()
	p.goTo(asking)
	p.Answers("Shall I sound the horn?", escape)
	p.Reads("The horn stays silent.")
	p.isReadyFor(2)
}

func TestEnterQueuesAndAQueuedPromptIsEditedInItsPlace(t *testing.T) {
	p, pieces, _ := openPi(t)
	p.Sends("stream")
	pieces <- "partial"
	p.Sends("frist")
	p.Sends("second")
	p.Sees("After this turn:  second")
	p.Types("my draft")
	p.Taps("Edit")
	p.Presses(shell.Ctrl(fyne.KeyBackspace))
	p.Sends("first")
	p.Sees("After this turn:  first")

	p.Picks("Edit the last prompt that waits…")
	p.Sees("Not sent:  second")
	close(pieces)
	p.isReadyFor(2)
	p.wantPrompts("stream")
	p.Sends(" thoughts")
	p.isReadyFor(4)
	p.HasPrompt("my draft")
	p.wantPrompts("stream", "first", "second thoughts")
}
