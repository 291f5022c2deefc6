package ui

import (
	"database/sql"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"turnview/fixtures/testkit"
	"turnview/session/agent/demo"
	"turnview/session/client"
	"turnview/ui/internal/shell"
)

// lockStore holds the write lock, as another process may.
func lockStore(t *testing.T, home *testkit.Home) (unlock func()) {
	db, err := sql.Open("sqlite", home.Data()+"/turnview.db?_pragma=busy_timeout(20000)")
	testkit.Check(t, err)
	db.SetMaxOpenConns(1)
	_, err = db.Exec("BEGIN IMMEDIATE")
	testkit.Check(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return func() { testkit.Check(t, db.Close()) }
}

// The lock is not let go before the switch has shown. A window that waited for it would show an error, and lose the draft.
func TestSwitchingDoesNotWaitForTheWriteLock(t *testing.T) {
	home := testkit.NewHome(t)
	s := storeOf(t, home)
	seed(t, s, "older", 1, func(int) string { return "the older answer" })
	newer := seed(t, s, "newer", 1, func(int) string { return "the newer answer" })
	p := launch(t, home, Opening{})
	p.Reads("the newer answer")
	unlock := lockStore(t, home)
	p.Types("a draft")
	p.Presses(shell.NextTab)
	p.Reads("the older answer")
	p.Presses(shell.NextTab)
	p.Reads("the newer answer")
	p.HasPrompt("a draft")
	if stored, _ := p.Client.Draft(newer); stored.Typed != "" || p.current().State().Unsaved != nil {
		t.Errorf("the store was not locked, or a write has been waited for: %q, %v", stored.Typed, p.current().State().Unsaved)
	}
	unlock()
	p.Until("the draft to be stored", func() bool {
		stored, _ := p.Client.Draft(newer)
		return stored.Typed == "a draft"
	})
}

func TestARemovedDataFolderKeepsThePrompt(t *testing.T) {
	p := open(t, testkit.NewHome(t), client.Options{})
	p.Sends("one")
	p.isReadyFor(2)
	testkit.Check(t, os.RemoveAll(p.Home.Data()))
	p.Sends("must not be lost")
	p.Sees("has been removed or replaced") // whether the window or the runner finds that out first
	p.HasPrompt("must not be lost")
	if strings.Contains(p.History().Text(), "must not be lost") {
		t.Error("the prompt was answered")
	}
}

func TestBackspaceAfterEnterLeavesNothingOfThePrompt(t *testing.T) {
	p := open(t, testkit.NewHome(t), client.Options{})
	unlock := lockStore(t, p.Home) // so that the prompt cannot be accepted yet
	p.Sends("hello")
	p.Presses(shell.Bare(fyne.KeyBackspace))
	p.Types("next")
	unlock()
	p.isReadyFor(2)
	p.HasPrompt("next")
	p.wantPrompts("hello")
}

// Allocations stand in for CPU time, since they can be counted exactly.
func TestARefreshCostsTheSameWithALongList(t *testing.T) {
	p := open(t, testkit.NewHome(t), client.Options{})
	p.Sends(demo.HoldInAnswer)
	p.Reads("You asked")
	p.wantList(demo.HoldInAnswer + ": works")
	allocations := func(conversations int) float64 {
		list := p.sidebar.List()[:1:1]
		for n := range conversations - 1 {
			list = append(list, client.Conversation{ID: fmt.Sprint("id", n), Name: fmt.Sprint("Conversation ", n), Updated: time.Now()})
		}
		p.sidebar.SetList(list)
		return testing.AllocsPerRun(200, p.Tasks.Refresh)
	}
	if few, many := allocations(20), allocations(5000); many > 1.2*few {
		t.Errorf("a refresh allocates %g times with 20 conversations, and %g with 5,000", few, many)
	}
}
