package ui

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"turnview/fixtures"
	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
	"turnview/session"
)

func numbered(from, to int) (text string) {
	for i := from; i <= to; i++ {
		text += fmt.Sprintln("line", i)
	}
	return text
}

// rowOf scrolls down from the start until a row that starts with text is on view.
func (p person) rowOf(text string) int {
	p.t.Helper()
	for p.history.ScrollTo(0); ; p.history.Scroll(1) {
		if row := slices.IndexFunc(p.history.Frame().Rows, func(r history.Row) bool { return strings.HasPrefix(r.String(), text) }); row >= 0 {
			return row
		}
		if p.history.Following() {
			p.t.Fatalf("no row starts with %q", text)
		}
	}
}

// selects drags from the start of one row to the end of a later one.
func (p person) selects(first, last string) {
	p.t.Helper()
	p.history.Press(history.Point{Row: p.rowOf(first)}, history.Character)
	p.history.Drag(history.Point{Row: p.rowOf(last), Column: 999})
	p.history.Release()
}

func (p person) picks(menu *fyne.Menu, label string) {
	p.t.Helper()
	i := slices.IndexFunc(menu.Items, func(item *fyne.MenuItem) bool { return strings.HasPrefix(item.Label+"\t", label+"\t") })
	if i < 0 || menu.Items[i].Disabled {
		p.t.Fatalf("%q is not on offer", label)
	}
	menu.Items[i].Action()
}

func (p person) wantClipboard(want string) {
	p.t.Helper()
	if got := p.app.Clipboard().Content(); got != want {
		p.t.Errorf("clipboard = %q, want %q", got, want)
	}
}

func (p person) picture(area image.Rectangle) []byte {
	picture := image.NewRGBA(area)
	draw.Draw(picture, area, p.Canvas().Capture(), area.Min, draw.Src)
	return picture.Pix
}

func TestReaderSeesTheSamePixelsWhileStreamingAndTyping(t *testing.T) {
	p, pieces, _ := openPi(t)
	p.sends("stream")
	pieces <- numbered(1, 2000)
	p.reads("line 2000")
	p.history.Scroll(p.rowOf("line 100"))
	p.refresh()
	area := image.Rect(0, 90, 600, 300)
	before := p.picture(area)
	for i := range 5 {
		pieces <- numbered(2001+20*i, 2020+20*i)
		p.reads(fmt.Sprint("line ", 2020+20*i))
		p.types("typing")
		p.press(fyne.KeyReturn, fyne.KeyModifierShift) // so that the form grows
		if p.refresh(); !bytes.Equal(p.picture(area), before) {
			t.Fatalf("the picture changed in step %d", i)
		}
	}
	if p.latest.Text != "100 new lines" || p.form.draft.rows != 6 {
		t.Errorf("the button says %q, and the form has %d rows", p.latest.Text, p.form.draft.rows)
	}
	if p.history.Scroll(1); bytes.Equal(p.picture(area), before) {
		t.Error("the picture does not show the history")
	}
}

func TestCopies(t *testing.T) {
	command := "curl " + strings.Repeat("--header 'a: b'  ", 17) + "ending"
	const makefile = "all: main.o\n\tcc -o main \\\n\t\tmain.o  \n\nclean:"
	answer := "Run **this**:\n```sh\n" + command + "\n```\n1. Then:\n   ```make\n   " + strings.ReplaceAll(makefile, "\n", "\n   ") + "\n   ```\n\nDone."
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, testkit.NewModel(t, func(request testkit.Request, reply *testkit.Reply) {
		if request.AfterTool {
			reply.Answer(answer)
		} else {
			reply.ReadSample(1)
		}
	}))
	p := open(t, home, session.Options{Agent: "pi"})
	p.sends("ask")
	p.sees(p.form.status, "Ready · turn 2")
	p.history.Resize(40, 8)
	menuAt := func(text string) *fyne.Menu { return p.contextMenu(p.history.SpotAt(p.rowOf(text), 0)) }

	p.selects("curl", command[280:])
	p.picks(menuAt("curl"), "Copy")
	p.wantClipboard(command)
	p.selects("all:", "clean:")
	p.press(fyne.KeyC, ctrlShift)
	p.wantClipboard(makefile)
	p.picks(menuAt("curl"), "Copy code")
	p.wantClipboard(command)
	p.picks(menuAt("ask"), "Copy answer as Markdown")
	p.wantClipboard(answer)

	across := "ask\n\n● read_sample\n" + fixtures.Sample + "✓ Done\n\nRun this:"
	p.selects("ask", "Run this")
	p.picks(p.MainMenu().Items[2], "Copy turn")
	if turn := p.app.Clipboard().Content(); !strings.HasPrefix(turn, "You · ") || !strings.Contains(turn, across) || !strings.Contains(turn, "Done.\n\n✓ Completed in") {
		t.Errorf("the turn is %q", turn)
	}
	p.picks(menuAt("ask"), "Copy")
	p.wantClipboard(across)

	p.selects("all:", "        cc")
	p.types("Why")
	p.picks(menuAt("ask"), "Quote in prompt")
	p.wantForm("Why\n> all: main.o\n> \tcc -o main \\\n\n")
	p.picks(menuAt("ask"), "Find selection")
	p.sees(p.find.count, "1 of 1")
}

func TestTourFoldsAndFindSwitches(t *testing.T) {
	p := open(t, testkit.NewHome(t), session.Options{})
	test.Tap(p.setup.example)
	p.sees(p.form.status, "Ready · turn 2")
	shown := func() string { return strings.Join(p.history.Screens(), "\n") }
	for _, want := range []string{"Thinking  The horn sounds", "✗ Failed", "+1 −1", "-v ./horn  24 lines\n✓ Done", "─┼─", "<b>HTML</b>"} {
		if !strings.Contains(shown(), want) {
			t.Errorf("the tour lacks %q", want)
		}
	}
	p.press(fyne.KeyF, ctrl)
	p.types(`pass: \w+/2.`)
	p.sees(p.find.count, "No matches")
	test.Tap(p.find.pattern)
	p.sees(p.find.count, "of 4")
	if !strings.Contains(shown(), "TestWatch/23:00") || strings.Contains(shown(), "I will run the tests") {
		t.Error("find should open the fold that it lands in, and no other")
	}
	p.picks(p.MainMenu().Items[3], "Match case")
	p.sees(p.find.count, "No matches")
	p.types("(")
	p.sees(p.find.reason, "missing closing )")
	p.find.openWith("horn(")
	p.find.query.SetText("Sound")
	p.sees(p.find.count, "of 3")
	test.Tap(p.find.wholeWord)
	if p.sees(p.find.count, "No matches"); p.find.complaint.Visible() {
		t.Error("the complaint outlived the bad pattern")
	}
}

func TestLinkShowsItsTargetBeforeItOpens(t *testing.T) {
	p, pieces, _ := openPi(t)
	p.sends("stream")
	pieces <- "[https://bank.example](https://other.example/x)"
	p.reads("bank.example")
	p.app.Until("the link", func() bool { return p.history.SpotAt(4, 0).Link != "" })
	target := p.history.SpotAt(4, 0).Link
	p.view.OnHover(target)
	p.sees(p.form.status, "click opens https://other.example/x")
	for _, answer := range []fyne.KeyName{fyne.KeyEscape, fyne.KeyReturn} {
		p.view.OnLink(target)
		if markup := test.RenderToMarkup(p.Canvas()); len(p.app.Opened) > 0 || !strings.Contains(markup, ">other.example<") {
			t.Fatalf("opened %q, or the site is not shown", p.app.Opened)
		}
		p.press(answer, 0)
	}
	p.view.OnLink("file:///etc/passwd")
	if p.press(fyne.KeyReturn, 0); !slices.Equal(p.app.Opened, []string{target}) {
		t.Errorf("opened %q", p.app.Opened)
	}
}

func TestOutputCannotReachTheClipboardOrTheHistory(t *testing.T) {
	p, pieces, _ := openPi(t)
	p.app.Clipboard().SetContent("mine")
	p.sends("earlier")
	p.sees(p.form.status, "Ready · turn 2")
	p.sends("stream")
	for i, piece := range []string{"\x1b", "]52;c;aGk=\a\x1b[", "2J\x1b[6", "n\u009b2J\x1b]"} {
		pieces <- piece
		p.reads([]string{"<U+001B>", "<U+0007>", "2J", "<U+009B>"}[i])
	}
	close(pieces)
	p.sees(p.form.status, "Ready · turn 3")
	// A reply to the cursor query would be a malformed command, and end the connection.
	p.sends("next")
	p.sees(p.form.status, "Ready · turn 4")
	p.reads("echo of earlier")
	p.reads("echo of next")
	p.wantClipboard("mine")
}

func TestNotificationOnlyInTheBackground(t *testing.T) {
	p, _, _ := openPi(t)
	p.sends("in front")
	p.sees(p.form.status, "Ready · turn 2")
	p.inBackground = true
	p.sends("stream")
	p.sees(p.form.status, "Working · turn 2")
	p.press(fyne.KeyPeriod, ctrl)
	p.app.Until("a notification", func() bool { return len(p.app.Notified) > 0 })
	if got := <-p.app.Notified; got != "Turn cancelled" {
		t.Errorf("the first notification says %q", got)
	}
}

func TestMenuShowsEveryKey(t *testing.T) {
	p := open(t, testkit.NewHome(t), session.Options{})
	for k, a := range p.keys {
		if !strings.HasSuffix(a.item.Label, "\t"+a.keys[0].String()) {
			t.Errorf("%v belongs to the item %q", k, a.item.Label)
		}
	}
	p.sends("one")
	p.sees(p.form.status, "Working")
	p.picks(p.MainMenu().Items[1], "End session")
	if p.sees(p.form.status, "Session ended"); !p.keys[key{fyne.KeyPeriod, ctrl}].item.Disabled {
		t.Error("Cancel turn is on offer with no turn")
	}
}
