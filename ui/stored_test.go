package ui

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/protocol"
	"turnview/session/client"
	"turnview/ui/internal/shell"
)

func TestReopeningIsAsItWasLeft(t *testing.T) {
	p := open(t, testkit.NewHome(t), client.Options{})
	p.Sends("tour")
	p.isReadyFor(2)
	p.Sends("cut short")
	p.Reads("You asked: cut")
	p.Presses(shell.Ctrl(fyne.KeyPeriod))
	p.isReadyFor(3)
	p.Presses(shell.Ctrl(fyne.KeyHome))
	p.History().Scroll(9)
	const escaped = `{"m":"[\n {\"a\":1}]"}`
	for range 200 {
		p.Pastes(escaped)
	}
	p.Pastes(largePastes[1])
	text, view, markdown := p.History().Text(), p.History().Frame().Rows, p.History().SpotAt(0, 0).Markdown()

	p.shutDown()
	p.Until("the runner to end", func() bool { return len(p.Home.Processes()) == 0 })
	p = p.reopen()
	p.loaded()
	// The store's clock stopped a moment before the one whose time was shown.
	if got := p.History().Text(); withoutTimes(got) != withoutTimes(text) || p.History().SpotAt(0, 0).Markdown() != markdown {
		t.Errorf("the history was:\n%s\nand is:\n%s", text, got)
	}
	if got := p.History().Frame().Rows; fmt.Sprint(got[:15]) != fmt.Sprint(view[:15]) {
		t.Errorf("the view is now:\n%s", p.Rows())
	}
	if len(p.Home.Processes()) > 0 {
		t.Errorf("reading runs %v", p.Home.Processes())
	}
	p.Presses(enter)
	p.Reads("Your previous prompt was: cut short")
	if turn, err := p.Client.Turn(p.id(), 3); turn.Prompt != strings.Repeat(escaped, 200)+largePastes[1] {
		t.Errorf("the prompt has %d bytes: %v", len(turn.Prompt), err)
	}
	p.Presses(shell.Bare(fyne.KeyUp))
	p.Presses(shell.Bare(fyne.KeyUp))
	p.HasPrompt("cut short")
}

func withoutTimes(text string) string {
	return regexp.MustCompile(`[\d.]+ s\b`).ReplaceAllString(text, "")
}

func TestHomeAndFindReachTheFirstOfManyTurns(t *testing.T) {
	home := testkit.NewHome(t)
	seed(t, storeOf(t, home), "long", 2500, short)
	p := launch(t, home, Opening{})
	p.Presses(shell.Ctrl(fyne.KeyHome))
	p.LooksAt("prompt 1.")
	p.current().LoadAll()
	p.loaded()
	if p.LooksAt("prompt 1."); strings.Count(p.History().Text(), "answer ") != 2500 || !p.CanTap("Latest") {
		t.Error("not every turn is there once, or they count as new lines")
	}
	p.Presses(shell.Ctrl(fyne.KeyEnd))

	p = p.reopen()
	p.Presses(shell.Ctrl(fyne.KeyF))
	p.Sends("prompt 1.")
	p.LooksAt("prompt 1.")
}

func TestTurnsBeyondTheHistorysLimitComeBack(t *testing.T) {
	home := testkit.NewHome(t)
	const turns = 60
	seed(t, storeOf(t, home), "large", turns, func(n int) string { return strings.Repeat("filler\n", 40) + short(n) })
	p := launch(t, home, Opening{}, func(env *environment) { env.historyLimit = 30_000 })
	for _, key := range []fyne.KeyName{fyne.KeyPageUp, fyne.KeyPageDown} {
		seen := map[string]bool{}
		for pages := 0; len(seen) < turns; pages++ {
			p.loaded()
			for _, answer := range regexp.MustCompile(`answer \d+\.`).FindAllString(p.Rows(), -1) {
				seen[answer] = true
			}
			if p.Presses(shell.Bare(key)); pages > 4*turns {
				t.Fatalf("%s showed only %d turns", key, len(seen))
			}
		}
	}
	p.Presses(shell.Ctrl(fyne.KeyF))
	p.Types("answer 2")
	p.Sees("Enter looks further")
	for _, n := range []int{2, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 2} {
		p.Presses(enter)
		p.Until(short(n), func() bool { return p.History().CurrentMatch().Turn == n && !p.History().Matches().Counting })
		p.loaded()
	}
	p.Presses(escape)
	p.Sends("live")
	p.LooksAt("You asked: live")
	p.Presses(shell.Ctrl(fyne.KeyHome))
	p.LooksAt("prompt 1.")
	p.isReadyFor(62)
	p.current().Sync()
	if obstacle := p.current().State().Obstacle; obstacle != "" {
		t.Errorf("the conversation cannot go on: %s", obstacle)
	}
	p.Taps("Latest")
	p.LooksAt("cancel it and go on")
}

func TestConversationsRunSideBySide(t *testing.T) {
	p, pieces, _ := openPi(t)
	p.Sends("stream")
	pieces <- "first words"
	p.Reads("first words")
	p.Types("a draft of the first")
	p.Presses(shell.Ctrl(fyne.KeyN))
	p.Presses(shell.Ctrl(fyne.KeyN))
	p.HasPrompt("")
	p.wantList("New conversation", "stream: works")
	p.Sends("second")
	p.Reads("echo of second")
	if p.askToClose(); !p.Dialogs.IsOpen() {
		t.Fatal("closing did not ask")
	}
	p.Presses(escape)
	close(pieces)
	p.wantList("second", "stream: done")
	p.Presses(shell.NextTab)
	p.Reads("first words\n\n✓ Completed")
	p.HasPrompt("a draft of the first")
	p.wantList("second", "stream")
	p.Presses(shell.Ctrl(fyne.KeyK))
	p.Sends("SEC")
	p.Reads("echo of second")
	if p.askToClose(); p.Dialogs.IsOpen() {
		t.Error("closing asked, with no turn running")
	}
}

func TestOnlyFourRuntimesStay(t *testing.T) {
	p, _, _ := openPi(t)
	for n := range 6 {
		p.Presses(shell.Ctrl(fyne.KeyN))
		p.Sends(fmt.Sprint("conversation ", n))
		p.isReadyFor(2)
	}
	p.Until("the two oldest to be let go", func() bool {
		var states []string
		for _, c := range p.sidebar.List() {
			states = append(states, fmt.Sprint(c.State(), " ", c.Holder != ""))
		}
		const processes = 4*3 + 1 // a runner, a keeper and Pi for each, and one viewer
		resident := strings.Join(states, ",") == strings.Repeat("idle true,", 4)+"dormant false,dormant false"
		return resident && len(p.conversations.All()) == 4 && len(p.Home.Processes()) == processes
	})
}

func TestInterruptedTurnOffersContinueAndResend(t *testing.T) {
	p := open(t, testkit.NewHome(t), client.Options{})
	p.Sends("first")
	p.Until("the answer to be stored", func() bool {
		turn, _ := p.Client.Turn(p.id(), 1)
		return strings.Contains(turn.Answer(), "You asked")
	})
	p.Home.Kill("turnview-cli runner")
	const warning = "Turn 1 was interrupted. It had run, or asked to run, 1 tool call"
	p.Sees(warning)
	p.Types("my draft")

	p = p.reopen()
	p.Sees(warning)
	p.Reads("The model will not see the unfinished answer again.")
	p.wantList("first: interrupted")
	p.Taps("Resend")
	p.Reads("Using read_sample")
	p.Picks("Disconnect immediately")
	p.Reads("Use read_sample\nNot finished\n\n■ Interrupted after")
	p.Sees("Turn 2 was interrupted")
	p.Taps("Continue")
	p.Reads("You asked: The last turn was cut off. Continue from where it stopped.\nYour previous prompt was: first")
	if p.HasPrompt("my draft"); p.Shows("Turn 2 was interrupted") {
		t.Error("the offer outlived its turn")
	}
}

func TestLostRecordOffersAFreshSession(t *testing.T) {
	p, _, model := openPi(t)
	p.Sends("one")
	p.isReadyFor(2)
	stored, err := p.Client.Get(p.id())
	testkit.Check(t, errors.Join(err, os.Remove(stored.Native.Record)))
	p.Sends("two")
	p.Sees("is gone, so the model has lost it. The history is kept.")

	p = p.reopen()
	p.Reads("echo of one")
	if p.Sees("Go on in a fresh session"); p.CanTap("Send") {
		t.Error("a prompt can be sent into a session that is gone")
	}
	p.Taps("Go on in a fresh session")
	p.Presses(enter)
	p.Reads("This is a fresh session")
	p.isReadyFor(3)
	if prompts := model.Requests()[1].Prompts; len(prompts) != 1 || !strings.Contains(prompts[0], "echo of one") || p.Shows("fresh session") {
		t.Errorf("the model got %q", prompts)
	}
}

func TestFullDiskGivesThePromptBack(t *testing.T) {
	p, pieces, _ := openPi(t)
	p.Sends("one")
	p.isReadyFor(2)
	p.Sends("stream")
	pieces <- "some"
	p.Reads("some")
	p.HasPrompt("")
	p.Home.SetDiskFull("turnview-cli runner", true)
	close(pieces)
	p.Sees("Stopped · the turn could not be saved")
	p.HasPrompt("stream")
	p = p.reopen()
	p.Reads("echo of one\n\n✓ Completed")
	p.HasPrompt("stream")
}

func TestSearchOpensAtTheMatch(t *testing.T) {
	home := testkit.NewHome(t)
	s := storeOf(t, home)
	seed(t, s, "old", 300, func(n int) string {
		return map[int]string{40: "the 東京 a*b", 200: "東京 again", 120: "**never** twice"}[n] + "\n" + short(n)
	})
	seed(t, s, "recent", 1, short)
	p := launch(t, home, Opening{})
	p.Presses(shell.CtrlShift(fyne.KeyF))
	p.Types("東京")
	p.Sees("Found in 2 turns")
	p.Sees("Turn 40   the 東京 a*b answer 40.")
	p.Presses(enter)
	p.LooksAt("東京 again")
	p.loaded()
	p.Sees("2 of 2")
	p.Presses(shell.CtrlShift(fyne.KeyF))
	p.Sends("A*B")
	p.LooksAt("the 東京 a*b")
	p.Sees("1 of 1")
	p.Presses(shell.CtrlShift(fyne.KeyF))
	p.Sends("**never** twice")
	p.LooksAt("never twice")
	p.Sees("1 of 1")
}

func TestRenameArchiveAndDelete(t *testing.T) {
	home := testkit.NewHome(t)
	s := storeOf(t, home)
	seed(t, s, "other", 1, short)
	p := open(t, home, client.Options{})
	p.Sends("needle")
	p.isReadyFor(2)
	id := p.id()
	p.Presses(shell.Bare(fyne.KeyF2))
	p.Sends(strings.Repeat("語", 161))
	p.Sees("Not renamed")
	p.Sends("Renamed")
	p.wantList("Renamed", "other")
	stored, _ := p.sidebar.Stored(id)
	record := stored.Native.Record
	p.Until("the agent to have the name", func() bool {
		data, _ := os.ReadFile(record)
		return strings.Contains(string(data), "Renamed")
	})
	p.sidebar.ToggleArchived(id)
	p.wantList("other")
	p.Reads("answer 1.")
	p.Taps("Archived")
	p.wantList("Renamed")
	p.goTo(id)
	p.sidebar.AskToDelete(id)
	p.Presses(escape)
	p.wantList("Renamed")
	p.sidebar.AskToDelete(id)
	p.Presses(enter)
	p.wantList("other")
	p.Until("the record to go", func() bool { return !testkit.Exists(record) })
	if hits, err := s.Search(t.Context(), "needle", 0); len(hits) > 0 || err != nil || p.id() == id || p.Dialogs.IsOpen() {
		t.Errorf("hits = %+v, %v", hits, err)
	}
}

func TestFirstRunOffersPisSessions(t *testing.T) {
	home := testkit.NewHome(t)
	text, err := os.ReadFile("../fixtures/sessions/pi.jsonl")
	testkit.Check(t, err)
	home.Write("pi/sessions/a/1.jsonl", string(text))
	p := launch(t, home, Opening{})
	p.Taps("Import 1 earlier session…")
	p.Answers("Import your earlier sessions?", enter)
	p.wantList("New conversation", "Fog horn")
	p.Reads("直しました")
	if p.Sees("/projects/lighthouse is gone"); strings.Contains(p.History().Text(), "abandoned") {
		t.Error("another branch shows")
	}
}

func TestLeavingAConversationFreesIt(t *testing.T) {
	home := testkit.NewHome(t)
	s := storeOf(t, home)
	large := seed(t, s, "large", 1, short)
	small := seed(t, s, "small", 1, short)
	p := launch(t, home, Opening{})
	p.loaded()
	baseline := runtime.NumGoroutine()
	var freed atomic.Int32
	for range 20 {
		p.goTo(large)
		p.loaded()
		p.History().Append("", "", protocol.Plain(strings.Repeat("a line that was streamed\n", 100_000)))
		runtime.AddCleanup(p.History(), func(int) { freed.Add(1) }, 0)
		p.goTo(small)
		p.Until("the tab to close", func() bool { return len(p.conversations.All()) == 1 })
	}
	p.Until("every history and goroutine to go", func() bool {
		p.Canvas().Capture()
		runtime.GC()
		return freed.Load() == 20 && runtime.NumGoroutine() <= baseline
	})
}

func TestAWindowThatRestsNoticesAnotherProcessesWrite(t *testing.T) {
	home := testkit.NewHome(t)
	s := storeOf(t, home)
	seed(t, s, "first", 1, short)
	p := launch(t, home, Opening{})
	p.loaded()
	p.Until("the store to be quiet", func() bool { return time.Since(p.Client.LastWrite()) > quietTime+2*watchPeriod })
	seed(t, s, "second", 1, short)
	p.wantList("second", "first")
}
