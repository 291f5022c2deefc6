package sidebar

import (
	"os"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/ui/internal/panetest"
	"turnview/ui/internal/shell"
)

func TestMain(m *testing.M) { os.Exit(testkit.Run(m)) }

// open returns a window with the sidebar and no pane to speak of.
func open(t *testing.T) (panetest.Person, *Sidebar, *Live) {
	p := panetest.AtEmptyShell(t, testkit.NewHome(t))
	live := &Live{}
	s := New(p.Shell.Services, nil, Links{
		Live:  func() Live { return *live },
		GoTo:  func(id string) { live.Shown = id },
		Leave: func(string) { live.Shown = "" },
		Close: func(string) <-chan struct{} { return nil },
	})
	p.Shell.SetSidebar(s)
	p.Shell.Show(panetest.Blank())
	p.Canvas().Capture()
	return p, s, live
}

func TestEachStateHasItsWord(t *testing.T) {
	p, s, live := open(t)
	now := time.Now()
	s.SetList([]client.Conversation{
		{ID: "a", Name: "asks", Updated: now, Last: client.Running, Waiting: "May I?"},
		{ID: "b", Name: "works", Updated: now, Last: client.Running, Archived: true},
		{ID: "c", Name: "failed", Updated: now, Last: client.Failed},
		{ID: "d", Name: "held", Updated: now, Held: 2},
		{ID: "e", Name: "ended unseen", Updated: now},
		{ID: "f", Opening: "half a thought", Updated: now},
		{ID: "g", Name: "put away", Updated: now, Archived: true},
	})
	*live = Live{Unseen: []string{"e"}, Terminals: []shell.Entry{{ID: "t", Name: "sh", Detail: "Terminal"}}}
	p.Shell.Tasks.Refresh()
	for _, want := range []string{"sh\nTerminal", "asks\nNeeds an answer", "works\nWorking", "failed\nFailed", "held\n2 prompts not sent", "ended unseen\nWaiting for you", "Draft: half a thought"} {
		if !p.Shows(want) {
			t.Errorf("the list lacks %q", want)
		}
	}
	if p.Shows("put away") {
		t.Error("an archived conversation is listed")
	}

	var visited []string
	for range 8 {
		s.Step(1)
		p.Shell.Tasks.Refresh()
		visited = append(visited, live.Shown)
	}
	if got := strings.Join(visited, ""); got != "tabcdeft" {
		t.Errorf("stepping visits %s", got)
	}
	p.Taps("Archived")
	p.Sees("put away")
}

func TestRenamingAndDeletingChangeTheStore(t *testing.T) {
	p, s, _ := open(t)
	id, err := p.Client.Create(client.Choices{Agent: "demo"})
	testkit.Check(t, err)
	list, err := p.Client.List()
	testkit.Check(t, err)
	s.SetList(list)
	s.Rename(id)
	p.Sends("Fog horn")
	p.Until("the new name", func() bool { return s.Entries()[0].Name == "Fog horn" })
	s.AskToDelete(id)
	p.Answers("“Fog horn”, with its 0 turns", panetest.Enter)
	p.Until("the list to be empty", func() bool { return len(s.Entries()) == 0 })
	if _, err := p.Client.Get(id); err == nil {
		t.Error("the conversation is still stored")
	}
}
