package sidebar

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/ui/internal/panetest"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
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
	*live = Live{Unseen: []string{"e"}, Terminals: []shell.Entry{{ID: "t", Name: "sh", Note: "home"}}}
	p.Shell.Tasks.Refresh()
	for _, want := range []string{"Terminals\nsh\nhome", "asks\nasks", "works\nworks", "failed\nfailed", "held\nnot sent", "ended unseen\ndone", "Draft: half a thought\nnow"} {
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
	id, err := p.Client.Create(client.NewConversation{Choices: client.Choices{Agent: "demo"}})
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

func TestTheListIsByProject(t *testing.T) {
	p, s, live := open(t)
	var list []client.Conversation
	for i := range 9 {
		list = append(list, client.Conversation{ID: fmt.Sprint(i), Name: fmt.Sprint("task ", i), Updated: time.Now().Add(-49 * time.Hour), Choices: client.Choices{Project: "/a/app"}})
	}
	list[1].Project = "/b/app"
	list[2].Pinned = true
	list = append(list, client.Conversation{ID: "late", Name: "late"}, client.Conversation{ID: "asking", Name: "old", Waiting: "May I?"})
	list[9].Project, list[10].Project = "/a/app", "/a/app"
	s.SetList(list)
	p.Shell.Tasks.Refresh()
	const want = "Pinned\ntask 2\n2d\na/app\ntask 0\n2d\ntask 3\n2d\ntask 4\n2d\ntask 5\n2d\ntask 6\n2d\ntask 7\n2d\nold\nasks\n2 more\nb/app\ntask 1"
	if !p.Shows(want) {
		t.Fatal("the list is not as it should be")
	}
	rows := panetest.All[*widgets.Row](p)
	rows[slices.IndexFunc(rows, func(r *widgets.Row) bool { return r.Title.String() == "2 more" })].OnTap()
	p.Sees("task 8")

	live.Unseen = []string{"0"}
	for _, next := range []string{"asking", "0", "asking"} {
		p.Shell.Tasks.Refresh()
		if s.NextWaiting(); live.Shown != next {
			t.Errorf("the next that waits is %s, want %s", live.Shown, next)
		}
	}
}
