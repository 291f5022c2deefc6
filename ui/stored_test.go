package ui

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/protocol"
	"turnview/session"
	"turnview/session/store"
)

// seed stores a conversation of the demo's, whose turn N has the prompt "prompt N." and answer(N).
func seed(t testing.TB, s *store.Store, name string, turns int, answer func(n int) string) string {
	in := store.Import{Origin: name, Record: []byte(`{"id":"seeded"}`), Conversation: store.Conversation{Name: name, Updated: time.Now()}}
	for n := 1; n <= turns; n++ {
		in.Turns = append(in.Turns, store.Turn{
			Prompt: fmt.Sprintf("prompt %d.", n), Status: store.Completed, Delivery: store.Received, Items: []store.Item{{Kind: store.Answer, Text: answer(n)}},
		})
	}
	id, _, err := s.Import(t.Context(), in)
	testkit.Check(t, err)
	return id
}

func short(n int) string { return fmt.Sprintf("answer %d.", n) }

func (p person) onView() string {
	var rows []string
	for _, row := range p.history.Frame().Rows {
		rows = append(rows, row.String())
	}
	return strings.Join(rows, "\n")
}

func (p person) looksAt(text string) {
	p.t.Helper()
	p.app.Until(text+" to be on view", func() bool { return strings.Contains(p.onView(), text) })
}

func (p person) loaded() {
	p.t.Helper()
	p.app.Until("the loading to end", func() bool { return !p.conversation.Extent().Loading })
	p.refresh()
}

func (p person) wantList(want ...string) {
	p.t.Helper()
	p.app.Until(fmt.Sprintf("the list %q", want), func() bool {
		return slices.EqualFunc(p.sidebar.entries, want, func(e entry, want string) bool {
			name, word, _ := strings.Cut(want, ": ")
			return e.name == name && strings.HasPrefix(e.detail, word) && (e.mark == noMark) == (word == "")
		})
	})
}

func (p person) picker() *picker {
	p.t.Helper()
	open := p.dialog.(*picker)
	p.app.Until("the results", func() bool { return !open.waiting })
	return open
}

func TestReopeningIsAsItWasLeft(t *testing.T) {
	p := open(t, testkit.NewHome(t), session.Options{})
	p.sends("tour")
	p.sees(p.form.status, "Ready · turn 2")
	p.sends("cut short")
	p.reads("You asked: cut")
	p.press(fyne.KeyPeriod, ctrl)
	p.sees(p.form.status, "Ready · turn 3")
	p.press(fyne.KeyHome, ctrl)
	p.scroll(9)
	const escaped = `{"m":"[\n {\"a\":1}]"}`
	for range 200 {
		p.pastes(escaped)
	}
	p.pastes(largePastes[1])
	text, view, markdown := p.history.Text(), p.history.Frame().Rows, p.history.SpotAt(0, 0).Markdown()

	p = p.reopen()
	p.loaded()
	// The store's clock stopped a moment before the one whose time was shown.
	if got := p.history.Text(); withoutTimes(got) != withoutTimes(text) || p.history.SpotAt(0, 0).Markdown() != markdown {
		t.Errorf("the history was:\n%s\nand is:\n%s", text, got)
	}
	if got := p.history.Frame().Rows; fmt.Sprint(got[:15]) != fmt.Sprint(view[:15]) {
		t.Errorf("the view is now:\n%s", p.onView())
	}
	if len(p.home.Processes()) > 0 {
		t.Errorf("reading runs %v", p.home.Processes())
	}
	p.press(fyne.KeyReturn, 0)
	p.reads("Your previous prompt was: cut short")
	if turn, err := p.store.Turn(p.id, 3); turn.Prompt != strings.Repeat(escaped, 200)+"\n\n"+largePastes[1] {
		t.Errorf("the prompt has %d bytes: %v", len(turn.Prompt), err)
	}
	p.press(fyne.KeyUp, 0)
	p.press(fyne.KeyUp, 0)
	p.wantForm("cut short")
}

func withoutTimes(text string) string {
	return regexp.MustCompile(`[\d.]+ s\b`).ReplaceAllString(text, "")
}

func TestHomeAndFindReachTheFirstOfManyTurns(t *testing.T) {
	home := testkit.NewHome(t)
	seed(t, storeOf(t, home), "long", 2500, short)
	p := launch(t, home, Opening{}, 0)
	p.press(fyne.KeyHome, ctrl)
	p.looksAt("prompt 1.")
	p.loaded()
	if p.looksAt("prompt 1."); strings.Count(p.history.Text(), "answer ") != 2500 || p.latest.Text != "Latest" {
		t.Errorf("not every turn is there once, or they count as %s", p.latest.Text)
	}
	p.press(fyne.KeyEnd, ctrl)

	p = p.reopen()
	p.press(fyne.KeyF, ctrl)
	p.sends("prompt 1.")
	p.looksAt("prompt 1.")
}

func TestTurnsBeyondTheHistorysLimitComeBack(t *testing.T) {
	home := testkit.NewHome(t)
	const turns = 60
	seed(t, storeOf(t, home), "large", turns, func(n int) string { return strings.Repeat("filler\n", 40) + short(n) })
	p := launch(t, home, Opening{}, 30_000)
	for _, key := range []fyne.KeyName{fyne.KeyPageUp, fyne.KeyPageDown} {
		seen := map[string]bool{}
		for pages := 0; len(seen) < turns; pages++ {
			p.loaded()
			for _, answer := range regexp.MustCompile(`answer \d+\.`).FindAllString(p.onView(), -1) {
				seen[answer] = true
			}
			if p.press(key, 0); pages > 4*turns {
				t.Fatalf("%s showed only %d turns", key, len(seen))
			}
		}
	}
	p.press(fyne.KeyF, ctrl)
	p.types("answer 2")
	p.sees(p.find.count, "Enter looks further")
	for _, n := range []int{2, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 2} {
		p.press(fyne.KeyReturn, 0)
		p.app.Until(short(n), func() bool { return p.history.CurrentMatch().Turn == n && !p.history.Matches().Counting })
		p.loaded()
	}
	p.press(fyne.KeyEscape, 0)
	p.sends("live")
	p.looksAt("You asked: live")
	p.press(fyne.KeyHome, ctrl)
	p.looksAt("prompt 1.")
	p.sees(p.form.status, "Ready · turn 62")
	test.Tap(p.latest)
	p.looksAt("cancel it and go on")
}

func TestConversationsRunSideBySide(t *testing.T) {
	p, pieces, _ := openPi(t)
	p.sends("stream")
	pieces <- "first words"
	p.reads("first words")
	p.types("a draft of the first")
	p.press(fyne.KeyN, ctrl)
	p.press(fyne.KeyN, ctrl)
	p.wantForm("")
	p.wantList("New conversation", "stream: Working")
	p.sends("second")
	p.reads("echo of second")
	if p.askToClose(); p.dialog == nil {
		t.Fatal("closing did not ask")
	}
	p.press(fyne.KeyEscape, 0)
	close(pieces)
	p.wantList("second", "stream: Waiting for you")
	p.press(fyne.KeyTab, realCtrl)
	p.reads("first words\n\n✓ Completed")
	p.wantForm("a draft of the first")
	p.wantList("second", "stream")
	p.press(fyne.KeyK, ctrl)
	p.sends("SEC")
	p.reads("echo of second")
	if p.askToClose(); p.dialog != nil {
		t.Error("closing asked, with no turn running")
	}
}

func TestOnlyFourRuntimesStay(t *testing.T) {
	p, _, _ := openPi(t)
	for n := range 6 {
		p.press(fyne.KeyN, ctrl)
		p.sends(fmt.Sprint("conversation ", n))
		p.sees(p.form.status, "Ready · turn 2")
	}
	p.app.Until("the two oldest to be let go", func() bool {
		var states []string
		for _, c := range p.stored {
			states = append(states, fmt.Sprint(c.State(), " ", c.Holder != ""))
		}
		return strings.Join(states, ",") == strings.Repeat("idle true,", 4)+"dormant false,dormant false" && len(p.tabs) == 4 && len(p.home.Processes()) == 4*3
	})
}

func TestInterruptedTurnOffersContinueAndResend(t *testing.T) {
	p := open(t, testkit.NewHome(t), session.Options{})
	p.sends("first")
	p.app.Until("the answer to be stored", func() bool {
		turn, _ := p.store.Turn(p.id, 1)
		return strings.Contains(turn.Answer(), "You asked")
	})
	p.home.Kill("turnview-cli agent")
	const warning = "Turn 1 was interrupted. It had run, or asked to run, 1 tool call"
	p.sees(p.form.banner.text, warning)
	p.types("my draft")

	p = p.reopen()
	p.sees(p.form.banner.text, warning)
	p.reads("The model will not see the unfinished answer again.")
	p.wantList("first: Interrupted")
	test.Tap(p.form.banner.resend)
	p.reads("running…")
	test.Tap(p.form.disconnect)
	p.reads("● read_sample\n■ Not finished\n\n■ Interrupted after")
	p.sees(p.form.banner.text, "Turn 2 was interrupted")
	test.Tap(p.form.banner.goOn)
	p.reads("You asked: The last turn was cut off. Continue from where it stopped.\nYour previous prompt was: first")
	if p.wantForm("my draft"); p.form.banner.Visible() {
		t.Error("the offer outlived its turn")
	}
}

func TestLostRecordOffersAFreshSession(t *testing.T) {
	p, _, model := openPi(t)
	p.sends("one")
	p.sees(p.form.status, "Ready · turn 2")
	stored, err := p.store.Get(p.id)
	testkit.Check(t, errors.Join(err, os.Remove(stored.Native.Record)))
	p.sends("two")
	p.sees(p.form.banner.text, "is gone, so the model has lost it. The history is kept.")

	p = p.reopen()
	p.reads("echo of one")
	p.wantEnabled("")
	test.Tap(p.form.banner.afresh)
	p.press(fyne.KeyReturn, 0)
	p.reads("This is a fresh session")
	p.sees(p.form.status, "Ready · turn 3")
	if prompts := model.Requests()[1].Prompts; len(prompts) != 1 || !strings.Contains(prompts[0], "echo of one") || p.form.banner.Visible() {
		t.Errorf("the model got %q", prompts)
	}
}

func TestAnotherWriterIsNamedAndFollowed(t *testing.T) {
	p, pieces, model := openPi(t)
	p.sends("one")
	p.sees(p.form.status, "Ready · turn 2")
	test.Tap(p.form.end)
	p.sees(p.form.status, "Send resumes it")
	other := p.home.Command("", p.program, "send", p.id, "stream")
	testkit.Check(t, other.Start())
	pieces <- "from elsewhere"
	p.sees(p.form.banner.text, fmt.Sprintf("Turn 2 is running in turnview send (process %d)", other.Process.Pid))
	p.wantList("one: Working")
	p.sends("three")
	close(pieces)
	testkit.Check(t, other.Wait())
	p.reads("from elsewhere")
	p.app.Until("the conversation to be free", func() bool { return p.conversation.State().CanSend() })
	p.press(fyne.KeyReturn, 0)
	p.reads("echo of three")
	if prompts := model.Requests()[2].Prompts; !slices.Equal(prompts, []string{"one", "stream", "three"}) || strings.Count(p.history.Text(), "from elsewhere") != 1 {
		t.Errorf("the model got %q", prompts)
	}
}

func TestFullDiskGivesThePromptBack(t *testing.T) {
	p, pieces, _ := openPi(t)
	p.sends("one")
	p.sees(p.form.status, "Ready · turn 2")
	p.sends("stream")
	pieces <- "some"
	p.reads("some")
	p.wantForm("")
	p.home.SetDiskFull("turnview-cli agent", true)
	close(pieces)
	p.sees(p.form.status, "Stopped · the turn could not be saved")
	p.wantForm("stream")
	p = p.reopen()
	p.reads("echo of one\n\n✓ Completed")
	p.wantForm("stream")
}

func TestSearchOpensAtTheMatch(t *testing.T) {
	home := testkit.NewHome(t)
	s := storeOf(t, home)
	seed(t, s, "old", 300, func(n int) string {
		return map[int]string{40: "the 東京 a*b", 200: "東京 again", 120: "**never** twice"}[n] + "\n" + short(n)
	})
	seed(t, s, "recent", 1, short)
	p := launch(t, home, Opening{}, 0)
	p.press(fyne.KeyF, ctrlShift)
	p.types("東京")
	if picks := p.picker().picks; len(picks) != 2 || picks[1].title[1].text != "東京" || picks[1].detail[0].text != "old · turn 40" {
		t.Fatalf("picks = %+v", picks)
	}
	p.press(fyne.KeyReturn, 0)
	p.looksAt("東京 again")
	p.loaded()
	p.sees(p.find.count, "2 of 2")
	p.press(fyne.KeyF, ctrlShift)
	p.sends("A*B")
	p.looksAt("the 東京 a*b")
	p.sees(p.find.count, "1 of 1")
	p.press(fyne.KeyF, ctrlShift)
	p.sends("**never** twice")
	p.looksAt("never twice")
	p.sees(p.find.count, "1 of 1")
}

func TestRenameArchiveAndDelete(t *testing.T) {
	home := testkit.NewHome(t)
	s := storeOf(t, home)
	seed(t, s, "other", 1, short)
	p := open(t, home, session.Options{})
	p.sends("needle")
	p.sees(p.form.status, "Ready · turn 2")
	id := p.id
	p.press(fyne.KeyF2, 0)
	p.sends(strings.Repeat("語", 161))
	p.sends("Renamed")
	p.wantList("Renamed", "other")
	stored, _ := p.storedAs(id)
	record := stored.Native.Record
	p.app.Until("the agent to have the name", func() bool {
		data, _ := os.ReadFile(record)
		return strings.Contains(string(data), "Renamed")
	})
	p.toggleArchived(id)
	p.wantList("other")
	p.reads("answer 1.")
	test.Tap(p.sidebar.archived)
	p.wantList("Renamed")
	p.goTo(id)
	p.askToDelete(id)
	p.press(fyne.KeyEscape, 0)
	p.wantList("Renamed")
	p.askToDelete(id)
	p.press(fyne.KeyReturn, 0)
	p.wantList("other")
	p.app.Until("the record to go", func() bool { return !testkit.Exists(record) })
	if hits, err := s.Search(t.Context(), "needle", 0); len(hits) > 0 || err != nil || p.id == id || p.dialog != nil {
		t.Errorf("hits = %+v, %v", hits, err)
	}
}

func TestFirstRunOffersPisSessions(t *testing.T) {
	home := testkit.NewHome(t)
	text, err := os.ReadFile("../fixtures/sessions/pi.jsonl")
	testkit.Check(t, err)
	home.Write("pi/sessions/a/1.jsonl", string(text))
	p := launch(t, home, Opening{}, 0)
	p.app.Until("the offer", func() bool { return p.dialog != nil })
	p.press(fyne.KeyEscape, 0)

	p = p.reopen()
	p.offerImport()
	p.app.Until("the offer", func() bool { return p.dialog != nil })
	p.press(fyne.KeyReturn, 0)
	p.wantList("New conversation", "Fog horn")
	p.reads("直しました")
	if p.sees(p.form.banner.text, "/projects/lighthouse is gone"); strings.Contains(p.history.Text(), "abandoned") || p.remembered(importOffered) == "" {
		t.Error("another branch shows, or the offer would come at every start")
	}
}

func TestLeavingAConversationFreesIt(t *testing.T) {
	home := testkit.NewHome(t)
	s := storeOf(t, home)
	large := seed(t, s, "large", 1, short)
	small := seed(t, s, "small", 1, short)
	p := launch(t, home, Opening{}, 0)
	p.loaded()
	baseline := runtime.NumGoroutine()
	var freed atomic.Int32
	for range 20 {
		p.goTo(large)
		p.loaded()
		p.history.Append("", "", protocol.Plain(strings.Repeat("a line that was streamed\n", 100_000)))
		runtime.AddCleanup(p.history, func(int) { freed.Add(1) }, 0)
		p.goTo(small)
		p.app.Until("the tab to close", func() bool { return len(p.tabs) == 1 })
	}
	p.app.Until("every history and goroutine to go", func() bool {
		p.Canvas().Capture()
		runtime.GC()
		return freed.Load() == 20 && runtime.NumGoroutine() <= baseline
	})
}
