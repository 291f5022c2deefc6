package chat

import (
	"os"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"turnview/fixtures/testkit"
	"turnview/session/agent/demo"
	"turnview/session/client"
	"turnview/session/control"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/panetest"
	"turnview/ui/internal/shell"
)

func TestMain(m *testing.M) { os.Exit(testkit.Run(m)) }

// A person has a window with this pane alone.
type person struct {
	panetest.Person
	pane *Pane
	set  *conversation.Set
}

func open(t *testing.T, links Links) person {
	home := testkit.NewHome(t)
	p := person{Person: panetest.AtEmptyShell(t, home)}
	tasks := p.Shell.Tasks
	p.set = conversation.NewSet(conversation.Config{Client: p.Client, Program: panetest.Program(t), Env: home.Env(), OnOutput: tasks.DrawSoon, OnChange: tasks.RefreshSoon})
	t.Cleanup(p.set.CloseAll)
	p.Shell.OnUpdate = func() { p.set.Update(false) }
	links.Problem = func() error { return nil }
	p.pane = New(p.Shell.Services, p.Client.Offers(""), links)
	p.begins()
	return p
}

func (p person) begins() {
	var options client.Options
	setup, err := p.Client.Fit(options)
	testkit.Check(p.T, err)
	p.shows(p.set.Begin(setup, []client.Options{options}, func(err error) { testkit.Check(p.T, err) }))
}

func (p person) shows(c *conversation.Conversation) {
	p.set.SetCurrent(c)
	p.pane.Show(c)
	p.Shell.Show(p.pane)
	p.Canvas().Capture()
}

func TestThePaneAloneHoldsAConversation(t *testing.T) {
	asked := 0
	p := open(t, Links{NewConversation: func() { asked++ }})
	p.Sees("Choose how to work")
	p.Sends("hello")
	p.Reads("You asked: hello")
	p.Sees("Ready · turn 2")
	p.SeesNo("Choose how to work")
	p.Sends("/new")
	if p.HasPrompt(""); asked != 1 {
		t.Errorf("a new conversation was asked for %d times", asked)
	}
}

func TestADrawSendsNothingAndOpensNoDialog(t *testing.T) {
	p := open(t, Links{})
	p.Sends(demo.AskPrompt)
	c := p.set.Current()
	testkit.Eventually(t, "the question", func() bool { return c.State().Waiting })
	if p.pane.Draw(); p.Shell.Dialogs.IsOpen() || !p.Shows("Waiting for you") {
		t.Error("a draw has opened the dialog, or has not shown the state")
	}
	p.pane.Update()
	p.Answers("Shall I sound the horn?", panetest.Escape)
	p.Reads("The horn stays silent.")
}

func TestAQuestionFollowsItsConversation(t *testing.T) {
	p := open(t, Links{})
	p.Sends(demo.AskPrompt)
	p.Sees("Shall I sound the horn?")
	asking := p.set.Current()
	p.Shell.Dialogs.MakeRoom()
	p.begins()
	p.SeesNo("Shall I sound the horn?")
	p.shows(asking)
	p.Sees("Shall I sound the horn?")
	time.Sleep(settleTime)
	p.Presses(shell.Ctrl(fyne.Key1))
	p.Reads("The horn sounds.")
}

func TestATrialQueuesInTheWindow(t *testing.T) {
	p := open(t, Links{})
	setup, err := p.Client.Fit(client.Options{Profile: "trial"})
	testkit.Check(t, err)
	p.shows(p.set.BeginTrial(setup))
	p.Sends(demo.HoldInAnswer)
	p.Reads("You asked")
	p.Types("later")
	p.Taps("Send after this turn")
	p.Sees("After this turn:  later")
	p.Taps("Cancel turn")
	p.HasPrompt("later")
	p.SeesNo("After this turn")
}

func TestTheHeaderHasTheTightestLimit(t *testing.T) {
	now := time.Date(2026, 3, 1, 9, 0, 0, 0, time.Local)
	a := allowance{limits: []control.Limit{{Left: 20, Minutes: 300, Resets: now.Unix() + 3600}, {Left: 70, Minutes: 10080, Resets: now.Unix() + 48*3600}}}
	for hours, want := range map[time.Duration]string{0: "20% of 5-hour limit left, resets 10:00", 2: "70% of 7-day limit left, resets 3 Mar 09:00", 49: ""} {
		if got := strings.Join(a.parts(now.Add(hours*time.Hour)), ""); got != want {
			t.Errorf("after %d h: %q", hours, got)
		}
	}
}
