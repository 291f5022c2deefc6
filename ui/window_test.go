package ui

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"turnview/fixtures/testkit"
	"turnview/session"
	"turnview/session/store"
	"turnview/ui/internal/uitest"
	"turnview/ui/termview"
)

// A person uses the window, whose child is the real program on a real PTY.
type person struct {
	*window
	t    testing.TB
	app  *uitest.App
	home *testkit.Home
}

func open(t testing.TB, home *testkit.Home, options session.Options) person {
	return launch(t, home, Opening{Conversation: &options}, 0)
}

// reopen starts the window again, as the icon would.
func (p person) reopen() person {
	p.shutDown()
	return launch(p.t, p.home, Opening{}, p.historyLimit)
}

func launch(t testing.TB, home *testkit.Home, opening Opening, historyLimit int) person {
	t.Setenv("PI_CODING_AGENT_DIR", home.Dir+"/pi") // where the window itself looks for sessions
	t.Setenv("CODEX_HOME", home.Dir+"/codex")
	app := uitest.NewApp(t)
	w, err := newWindow(app, environment{
		store: storeOf(t, home), settingsPath: home.Dir + "/settings.toml", program: program(t), env: home.Env(), historyLimit: historyLimit,
	}, opening)
	testkit.Check(t, err)
	t.Cleanup(func() {
		if w.shutDown(); len(home.Leftovers()) > 0 {
			t.Errorf("closing the window left %q", home.Leftovers())
		}
		if text := w.history.Text(); t.Failed() {
			t.Logf("status %q, banner %q, history:\n%s", w.form.status.String(), w.form.banner.text.String(), text[max(len(text)-600, 0):])
		}
	})
	w.Canvas().Capture() // the first frame sizes the history
	return person{w, t, app, home}
}

func storeOf(t testing.TB, home *testkit.Home) *store.Store {
	s, err := store.Open(home.Data())
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, s.Close()) })
	return s
}

func program(t testing.TB) string { return testkit.BuildOnce(t, "cmd/turnview-cli") }

func TestMain(m *testing.M) { os.Exit(testkit.Run(m)) }

// openPi talks to a model that answers "stream" with what the test sends.
func openPi(t *testing.T) (person, chan<- string, *testkit.Model) {
	pieces := make(chan string)
	model := testkit.NewModel(t, func(request testkit.Request, reply *testkit.Reply) {
		if request.Prompt() == "stream" {
			reply.Relay(pieces)
		} else {
			reply.Answer("echo of " + request.Prompt())
		}
	})
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, model)
	return open(t, home, session.Options{Agent: "pi"}), pieces, model
}

func (p person) types(text string) {
	for _, r := range text {
		p.Canvas().Focused().TypedRune(r)
	}
}

func (p person) press(name fyne.KeyName, modifier fyne.KeyModifier) {
	focused, event := p.Canvas().Focused(), &fyne.KeyEvent{Name: name}
	switch {
	case focused == nil:
		p.Canvas().OnTypedKey()(event)
	case modifier == 0:
		focused.TypedKey(event)
	case modifier == fyne.KeyModifierShift:
		shift := &fyne.KeyEvent{Name: desktop.KeyShiftLeft}
		focused.(desktop.Keyable).KeyDown(shift)
		focused.TypedKey(event)
		focused.(desktop.Keyable).KeyUp(shift)
	default:
		focused.(fyne.Shortcutable).TypedShortcut(&desktop.CustomShortcut{KeyName: name, Modifier: modifier})
	}
}

func (p person) sends(text string) {
	p.types(text)
	p.press(fyne.KeyReturn, 0)
}

func (p person) sees(label fmt.Stringer, text string) {
	p.t.Helper()
	p.app.Until(text, func() bool { return strings.Contains(label.String(), text) })
}

func (p person) reads(text string) {
	p.t.Helper()
	p.app.Until(text, func() bool { return strings.Contains(p.history.Text(), text) })
}

func (p person) wantEnabled(want string) {
	p.t.Helper()
	p.refresh()
	var got []string
	for _, button := range []*widget.Button{p.form.send, p.form.cancel, p.form.end, p.form.disconnect} {
		if !button.Disabled() {
			got = append(got, strings.Fields(button.Text)[0])
		}
	}
	if strings.Join(got, " ") != want {
		p.t.Errorf("enabled: %q, want %q", got, want)
	}
}

func (p person) wantForm(want string) {
	p.t.Helper()
	if p.form.draft.entry.Text != want {
		p.t.Errorf("the form holds %q, want %q", p.form.draft.entry.Text, want)
	}
}

func TestButtonsFollowTheConversation(t *testing.T) {
	p, pieces, model := openPi(t)
	p.sees(p.form.notice, "uses your allowance. Do not enter secrets.")
	p.sees(p.form.status, "Ready · turn 1")
	p.wantEnabled("")
	p.types("stream")
	p.wantEnabled("Send")
	test.Tap(p.form.send)
	pieces <- "partial"
	p.reads("partial")
	p.app.Until("the model", func() bool { return p.header.model.Text == "mock/m1" })
	p.wantForm("")

	p.types("two")
	p.press(fyne.KeyReturn, fyne.KeyModifierShift)
	p.sends("lines")
	p.sees(p.form.status, "Working · turn 1 · not sent")
	p.wantEnabled("Cancel End Disconnect")
	test.Tap(p.form.cancel)
	p.sees(p.form.status, "Ready · turn 2 · last turn cancelled")
	p.wantForm("two\nlines")
	p.press(fyne.KeyReturn, ctrl)
	p.sees(p.form.status, "Ready · turn 3 · last turn completed")

	test.Tap(p.form.end)
	p.sees(p.form.status, "Session ended by user")
	p.wantEnabled("")
	p.sends("again")
	p.reads("echo of again")
	if requests := model.Requests(); len(requests) != 3 || len(requests[2].Prompts) != 3 {
		t.Errorf("requests = %+v", requests)
	}
}

func TestFindWhileStreamingAndAfterDisconnect(t *testing.T) {
	p, pieces, _ := openPi(t)
	p.sends("stream")
	pieces <- strings.Repeat("a Needle\n", 100)
	p.reads("Needle")
	p.press(fyne.KeyHome, ctrl)
	place := p.view.Size()
	p.press(fyne.KeyF, ctrl)
	p.sends("needle")
	p.app.Until("the count", func() bool { return strings.HasSuffix(p.find.count.String(), " of 100") })
	for p.history.Matches().Current != 3 {
		p.press(fyne.KeyReturn, 0)
	}
	pieces <- "one more needle"
	p.sees(p.find.count, "3 of 101")
	if p.view.Size() != place || !p.latest.Visible() {
		t.Error("the history moved, or nothing offers the latest text")
	}

	test.Tap(p.form.disconnect)
	p.sees(p.form.status, "Disconnected; turn 1 was interrupted")
	p.press(fyne.KeyF, ctrl)
	p.press(fyne.KeyReturn, fyne.KeyModifierShift)
	p.sees(p.find.count, "2 of 101")
	p.types("absent")
	p.sees(p.find.count, "No matches")
	p.press(fyne.KeyA, ctrlShift)
	p.press(fyne.KeyEscape, 0)
	p.Canvas().Focused().(fyne.Shortcutable).TypedShortcut(&fyne.ShortcutCopy{})
	if copied := p.app.Clipboard().Content(); p.find.Visible() || strings.Count(copied, "a Needle\n") != 100 {
		t.Errorf("find is still open, or the copy is %.60q", copied)
	}
	if p.press(fyne.KeyEscape, 0); p.history.Selection() != "" {
		t.Error("a second Escape left the selection")
	}
	if test.Tap(p.latest); !p.history.Following() {
		t.Error("Latest did not go to the tail")
	}
}

func TestKeysInTheHistoryReachNobody(t *testing.T) {
	p := open(t, testkit.NewHome(t), session.Options{})
	p.sees(p.form.notice, "This is a demo")
	p.sees(p.form.status, "Ready")
	p.Canvas().Focus(p.view)
	p.sends(`{"type":"quit"}`)
	p.sees(p.form.status, "You are in the history")
	p.press(fyne.KeyL, ctrl)
	p.types("hello")
	p.Canvas().Unfocus() // as a click on a menu does
	p.press(fyne.KeyReturn, 0)
	p.sees(p.form.status, "Working")
	p.reads("\nhello\n")
	if text := p.history.Text(); strings.Contains(text, "quit") {
		t.Errorf("history = %q", text)
	}
	cols, _ := p.history.Size()
	p.press(fyne.KeyEqual, ctrl)
	p.Canvas().Capture()
	if larger, _ := p.history.Size(); larger >= cols {
		t.Errorf("larger text has %d columns, and had %d", larger, cols)
	}
	if p.press(fyne.Key0, ctrl); p.view.TextSize() != termview.DefaultTextSize {
		t.Error("the text size was not reset")
	}
}

func TestNoPromptIsLost(t *testing.T) {
	home := testkit.NewHome(t)
	p := open(t, home, session.Options{Agent: "pi", Profile: "trial"})
	p.reads("Stopped: Pi is not installed")
	p.sends("kept")
	p.app.Until("the second failure", func() bool { return strings.Count(p.history.Text(), "Stopped") == 2 })
	p.wantForm("kept")

	long := strings.Repeat("x ", 1001)
	p.form.draft.entry.SetText(long)
	p.press(fyne.KeyReturn, 0)
	p.sees(p.form.status, "the limit is 2000")
	p.wantForm(long)

	home.Write("bin/pi", "#!/bin/sh\nexit 1")
	p.form.draft.entry.SetText("")
	p.sends("accepted, but never sent")
	p.sees(p.form.status, "Pi stopped")
	p.types("!")
	p.wantForm("accepted, but never sent!")
}

func TestChoosingAnAgent(t *testing.T) {
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, nil)
	p := open(t, home, session.Options{})
	const local = "Pi with the demo model"
	p.types("first")
	p.setup.agent.SetSelected(local)
	p.wantForm("first")
	p.press(fyne.KeyReturn, 0)
	p.reads("You asked: first")
	p.sees(p.header.details, local)
	p.sees(p.form.status, "Ready · turn 2")
	p.press(fyne.KeyN, ctrl)
	p.setup.agent.SetSelected("Demo")
	if p.wantList("New conversation", "first"); !p.history.Empty() || p.plan.Description.Title != "Demo" {
		t.Error("another agent did not begin another conversation")
	}
}

func TestTrialIsNotStored(t *testing.T) {
	p := open(t, testkit.NewHome(t), session.Options{Profile: "trial"})
	p.sends("one")
	p.sees(p.form.status, "Working")
	test.Tap(p.form.end)
	p.sees(p.form.status, "Send starts a new session")
	p.sends("two")
	p.reads("Session ended by user.\n\nNew session. The model starts afresh")
	p.reads("You asked: two\nThere is no previous prompt.")
	p.wantList("Trial conversation")
	if p.askToClose(); p.dialog == nil {
		t.Error("closing did not ask")
	}
	if stored, err := p.store.List(); len(stored) > 0 || err != nil {
		t.Errorf("stored: %v, %v", stored, err)
	}
}

func TestAtMostOneRepaintIsPending(t *testing.T) {
	p := open(t, testkit.NewHome(t), session.Options{})
	p.examinedAll()
	p.conversation.Send("a whole turn with the UI thread stuck")
	testkit.Eventually(t, "the turn", func() bool { return p.conversation.State().Turn == 2 })
	if p.app.Posted() > 2 {
		t.Errorf("%d calls are pending, want a repaint and a new list at most", p.app.Posted())
	}
}
