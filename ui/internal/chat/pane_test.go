package chat

import (
	"bytes"
	"image"
	"image/jpeg"
	"os"
	"slices"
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
	p.Sees("Give me the tour")
	p.Sends("hello")
	p.Reads("You asked: hello")
	p.Sees("Ready")
	p.SeesNo("Give me the tour")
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
	p.Sends("later")
	p.Sees("not sent")
	p.HasPrompt("later")
	p.Taps("Send next")
	p.Sees("After this turn:  later")
	p.Taps("Cancel")
	p.HasPrompt("later")
	p.SeesNo("After this turn")
}

func TestTheStatusLineHasTheTightestLimit(t *testing.T) {
	now := time.Date(2026, 3, 1, 9, 0, 0, 0, time.Local)
	a := allowance{limits: []control.Limit{{Left: 20, Minutes: 300, Resets: now.Unix() + 3600}, {Left: 70, Minutes: 10080, Resets: now.Unix() + 48*3600}}}
	for hours, want := range map[time.Duration]string{0: "20% of 5-hour limit left, resets 10:00", 2: "70% of 7-day limit left, resets 3 Mar 09:00", 49: ""} {
		if got := strings.Join(a.parts(now.Add(hours*time.Hour)), ""); got != want {
			t.Errorf("after %d h: %q", hours, got)
		}
	}
}

func TestAPhotoIsShownUpright(t *testing.T) {
	var photo bytes.Buffer
	testkit.Check(t, jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 40, 20)), nil))
	const turnedRight = "\xFF\xE1\x00\x22Exif\x00\x00MM\x00\x2A\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	shown, err := scaleDown(slices.Insert(photo.Bytes(), 2, []byte(turnedRight)...), fyne.NewSize(100, 100))
	if testkit.Check(t, err); shown.image.Bounds().Size() != image.Pt(20, 40) {
		t.Errorf("it is shown as %v", shown.image.Bounds())
	}
}

func TestEscapeTwiceCancels(t *testing.T) {
	p := open(t, Links{})
	p.Sends(demo.HoldInAnswer)
	p.Reads("You asked")
	p.Presses(shell.Ctrl(fyne.KeyF))
	p.Presses(panetest.Escape) // which only closes the find bar
	p.Presses(panetest.Escape)
	if p.Sees("Escape again cancels"); p.set.Current().State().Phase != conversation.Busy {
		t.Fatal("one Escape has cancelled the turn")
	}
	p.Presses(panetest.Escape)
	p.Reads("Cancelled")
}

func TestTheStatusIsNeverHiddenByARemarkOrALink(t *testing.T) {
	p := open(t, Links{})
	p.View().OnHover("https://example.com")
	p.Sends(demo.HoldInAnswer)
	p.Sees("Working · ")
	p.Shell.Remarks.Say("Turn 1 is undone.")
	p.Shell.Tasks.Refresh()
	if !p.Shows("Working · ") || !p.Shows("undone") {
		t.Error("the status and the remark are not both on view")
	}
	if p.begins(); p.Shows("undone") || p.Shows("example.com") || !p.Shows("Ready") {
		t.Error("another conversation has the last one's status")
	}
}

func TestTheCardNamesWhatWouldChange(t *testing.T) {
	const first, second = "--- a.go\n+++ a.go\n@@ -1 +1 @@\n+++ no header\n", "--- gone.go\n+++ /dev/null\n"
	for diff, want := range map[string]string{first: "a.go", second: "gone.go", first + second: "a.go and 1 other file", "": "these files"} {
		if got := filesIn(diff); got != want {
			t.Errorf("%q is called %q", diff, got)
		}
	}
}
