package ui

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"turnview/fixtures/testkit"
	"turnview/session"
	"turnview/session/settings"
)

func (p person) runs(script string) {
	p.openTerminal("", p.home.Dir, []string{"sh", "-c", script})
	p.Canvas().Capture() // the first frame starts it
}

func (p person) answers(name fyne.KeyName) {
	p.t.Helper()
	if p.dialog == nil {
		p.t.Fatal("nothing asks")
	}
	p.pressed(key{name: name})
}

func TestAShellInTheProjectBesideItsConversation(t *testing.T) {
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, nil)
	home.Setenv("SHELL", "/bin/sh")
	home.Write("project/marker", "")
	p := open(t, home, session.Options{Agent: "pi", Project: home.Dir + "/project"})
	p.types("unsent")
	p.press(fyne.KeyT, ctrlShift)
	p.Canvas().Capture()
	p.sends(`printf '\033]2;ti''tle\a'; ls; seq 200; stty raw -echo; echo rea''dy; od -An -c -N3`)
	p.reads("ready")
	p.sees(p.footer.status, "Running")
	p.wantList("title", "New conversation")
	for _, name := range []fyne.KeyName{fyne.KeyF, fyne.KeyN, fyne.KeyQ} {
		p.press(name, ctrl)
	}
	p.reads("006 016 021")

	p.press(fyne.KeyF, ctrlShift)
	p.types("marker")
	p.sees(p.find.count, "1 of 1")
	p.press(fyne.KeyEscape, 0)
	p.looksAt("marker")
	p.press(fyne.KeyPageDown, shift)
	if strings.Contains(p.onView(), "marker") || p.history.Following() {
		t.Error("Shift+PageDown did not go down a page")
	}
	p.press(fyne.KeyTab, realCtrl)
	p.wantForm("unsent")
	p.press(fyne.KeyTab, realCtrl)

	p.askToClose()
	p.answers(fyne.KeyEscape)
	p.press(fyne.KeyW, ctrlShift)
	p.answers(fyne.KeyEscape)
	p.types("exit 3")
	p.press(fyne.KeyJ, ctrl)
	p.sees(p.footer.status, "exited with status 3")
	p.press(fyne.KeyA, ctrlShift)
	if p.Canvas().Focused().(fyne.Shortcutable).TypedShortcut(&fyne.ShortcutCopy{}); !strings.Contains(p.app.Clipboard().Content(), "marker\n1\n2\n") {
		t.Errorf("copied %.100q", p.app.Clipboard().Content())
	}
	p.press(fyne.KeyW, ctrlShift)
	p.wantList("New conversation")
	p.wantForm("unsent")
}

func TestPastingAndTheClipboard(t *testing.T) {
	p := open(t, testkit.NewHome(t), session.Options{})
	p.runs(`stty -echo; echo ready; read a; read b; printf "$a+$b\033]52;c;?\a\033]52;c;bm8=\a\033[?2004h."; read c; printf '\033]52;c;eWVz\a'; echo "$c" | cat -v; sleep 300`)
	p.reads("ready")
	for _, paste := range []struct {
		text   string
		answer fyne.KeyName
	}{{"never\nsent\n", fyne.KeyEscape}, {"one\ntwo\n", fyne.KeyReturn}} {
		p.app.Clipboard().SetContent(paste.text)
		p.press(fyne.KeyV, ctrlShift)
		p.answers(paste.answer)
	}
	p.reads("one+two.")
	p.sees(p.footer.status, "the settings do not allow")
	p.wantClipboard("one\ntwo\n")
	p.settings.TerminalClipboard = settings.Write
	p.press(fyne.KeyV, ctrlShift)
	p.reads("^[[200~one")
	p.sees(p.footer.status, "has set the clipboard")
	p.wantClipboard("yes")

	p.app.Clipboard().SetContent(strings.Repeat("x", 17<<20))
	p.press(fyne.KeyV, ctrlShift)
	p.sees(p.footer.status, "Not sent")
}

func TestAProgramThatCannotStartIsNamed(t *testing.T) {
	home := testkit.NewHome(t)
	p := launch(t, home, Opening{Folder: home.Dir, Command: []string{home.Dir + "/gone"}}, 0)
	p.sees(p.footer.status, "Cannot start "+home.Dir+"/gone")
}

func TestSignInIsOfferedWhereItIsMissing(t *testing.T) {
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, nil)
	p := open(t, home, session.Options{Agent: "pi"})
	signsIn := func(button *widget.Button) {
		p.app.Until("the offer", button.Visible)
		button.OnTapped()
		p.Canvas().Capture()
		p.reads("Press Enter to sign in")
	}
	signsIn(p.setup.signIn["pi"])
	p.press(fyne.KeyW, ctrlShift)
	p.answers(fyne.KeyReturn)
	p.sends("hello")
	signsIn(p.form.banner.signIn)
}

func TestOwnUITakesOverFromAResidentRuntime(t *testing.T) {
	p, _, _ := openPi(t)
	p.sends("one")
	p.reads("✓ Completed")
	id := p.id
	p.app.Until("the offer", func() bool { return p.canOpenOwnUI(p.conversation.State()) && p.stored[0].Last == "completed" })
	p.picks(p.conversationMenu(id), "Open in Pi's own UI")
	p.app.Until("the terminal", func() bool { return p.terminal != nil })
	p.Canvas().Capture()
	p.reads("echo of one")
	p.sends("two")
	p.reads("echo of two")
	own := p.terminal
	p.goTo(id)
	p.sees(p.form.banner.text, "held by Pi's own UI")
	p.reads("echo of two")
	p.closeTerminal(own)
	p.app.Until("the conversation to be free", func() bool { return p.conversation.State().CanSend() })
	p.sends("three")
	p.reads("echo of three")
}
