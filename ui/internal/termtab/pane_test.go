package termtab

import (
	"os"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"turnview/fixtures/testkit"
	"turnview/session/settings"
	"turnview/ui/internal/panetest"
	"turnview/ui/internal/shell"
)

func TestMain(m *testing.M) { os.Exit(testkit.Run(m)) }

// open returns a person whose window has this pane alone.
func open(t *testing.T) (panetest.Person, *Pane) {
	p := panetest.AtEmptyShell(t, testkit.NewHome(t))
	var pane *Pane
	pane = New(p.Shell.Services, Links{Show: func() { p.Shell.Show(pane) }, Leave: func() { p.Shell.Show(panetest.Blank()) }})
	p.Shell.OnUpdate = func() { pane.UpdateAll(p.Shell.Pane() == pane) }
	t.Cleanup(pane.CloseAll)
	return p, pane
}

func run(p panetest.Person, pane *Pane, launch Launch, script string) {
	launch.Folder = p.Home.Dir
	launch.Command = []string{"sh", "-c", script}
	pane.Open(launch)
	p.Canvas().Capture() // the first frame starts it
}

func TestPastingAndTheClipboard(t *testing.T) {
	p, pane := open(t)
	pasteKey := shell.CtrlShift(fyne.KeyV)
	run(p, pane, Launch{}, `stty -echo; echo ready; read a; read b; printf "$a+$b\033]52;c;?\a\033]52;c;bm8=\a\033[?2004h."; read c; printf '\033]52;c;eWVz\a'; echo "$c" | cat -v; sleep 300`)
	p.Reads("ready")
	for _, paste := range []struct {
		text   string
		answer shell.Key
	}{{"never\nsent\n", panetest.Escape}, {"one\ntwo\n", panetest.Enter}} {
		p.App.Clipboard().SetContent(paste.text)
		p.Presses(pasteKey)
		p.Answers("Paste 2 lines?", paste.answer)
	}
	p.Reads("one+two.")
	p.Sees("the settings do not allow")
	p.WantsClipboard("one\ntwo\n")
	p.Shell.Preferences.TerminalClipboard = settings.Write
	p.Presses(pasteKey)
	p.Reads("^[[200~one")
	p.Sees("has set the clipboard")
	p.WantsClipboard("yes")

	p.App.Clipboard().SetContent(strings.Repeat("x", 17<<20))
	p.Presses(pasteKey)
	p.Sees("Not sent")
}

func TestATerminalOutOfSightRingsAndEnds(t *testing.T) {
	p, pane := open(t)
	ended := 0
	run(p, pane, Launch{Label: "editor", CloseOnSuccess: true, OnEnd: func() { ended++ }}, `until [ -e ring ]; do sleep 0.05; done; printf '\a'; read -r line`)
	editor := pane.ShownID()
	run(p, pane, Launch{Label: "other"}, "touch ring; exit 3")
	p.Sees("exited with status 3")
	p.Until("the bell", func() bool { return pane.Entries()[1].Note == "rang" })
	pane.Select(editor)
	p.Presses(panetest.Enter)
	p.Until("the editor to close", func() bool { return len(pane.Entries()) == 1 })
	if ended != 1 || pane.Running() != 0 || p.Shell.Pane() == pane {
		t.Errorf("its end was told %d times, or it is still there", ended)
	}
}
