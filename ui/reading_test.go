package ui

import (
	"bytes"
	"errors"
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
	"turnview/session/client"
	"turnview/session/store"
	"turnview/ui/internal/shell"
)

func numbered(from, to int) (text string) {
	for i := from; i <= to; i++ {
		text += fmt.Sprintln("line", i)
	}
	return text
}

// rowOf scrolls down from the start until a row with a text is on view.
func (p person) rowOf(text string) int {
	p.T.Helper()
	p.History().ScrollTo(0)
	for range 2 * len(p.History().Screens()) {
		if row := slices.IndexFunc(p.History().Frame().Rows, func(r history.Row) bool { return strings.Contains(r.String(), text) }); row >= 0 {
			return row
		}
		p.History().Scroll(1)
	}
	p.T.Fatalf("no row has %q", text)
	return 0
}

// selects drags from the start of one row to the end of a later one.
func (p person) selects(first, last string) {
	p.T.Helper()
	start, _ := p.Edges(p.rowOf(first))
	p.History().Press(start, history.Character)
	_, end := p.Edges(p.rowOf(last))
	p.History().Drag(end)
	p.History().Release()
}

func (p person) picture(area image.Rectangle) []byte {
	picture := image.NewRGBA(area)
	draw.Draw(picture, area, p.Canvas().Capture(), area.Min, draw.Src)
	return picture.Pix
}

func TestReaderSeesTheSamePixelsWhileStreamingAndTyping(t *testing.T) {
	p, pieces, _ := openPi(t)
	p.Sends("stream")
	pieces <- numbered(1, 2000)
	p.Reads("line 2000")
	p.History().Scroll(p.rowOf("line 100"))
	p.Tasks.Refresh()
	area := image.Rect(0, 90, 600, 300)
	before, formHeight := p.picture(area), p.Prompt().MinSize().Height
	for i := range 5 {
		pieces <- numbered(2001+20*i, 2020+20*i)
		p.Reads(fmt.Sprint("line ", 2020+20*i))
		p.Types("typing")
		p.Presses(shell.Shift(fyne.KeyReturn)) // so that the form grows
		if p.Tasks.Refresh(); !bytes.Equal(p.picture(area), before) {
			t.Fatalf("the picture changed in step %d", i)
		}
	}
	if grown := p.Prompt().MinSize().Height; !p.Shows("100 new lines") || grown <= formHeight {
		t.Errorf("no button counts the new lines, or the form has gone from %g high to %g", formHeight, grown)
	}
	if p.History().Scroll(1); bytes.Equal(p.picture(area), before) {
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
	p := open(t, home, client.Options{Agent: "pi"})
	p.Sends("ask")
	p.isReadyFor(2)
	p.Canvas().Capture()
	at := func(text string) history.Spot {
		start, _ := p.Edges(p.rowOf(text))
		return p.History().SpotAt(start.Row, int(start.Column)+1)
	}

	p.selects("curl", "ending")
	p.PicksAt(at("curl"), "Copy")
	p.WantsClipboard(command)
	p.selects("all:", "clean:")
	p.Presses(shell.CtrlShift(fyne.KeyC))
	p.WantsClipboard(makefile)
	p.PicksAt(at("curl"), "Copy code")
	p.WantsClipboard(command)
	p.PicksAt(at("ask"), "Copy answer as Markdown")
	p.WantsClipboard(answer)

	across := "ask\n\nUsed read_sample\n" + fixtures.Sample + "\nRun this:"
	p.selects("ask", "Run this")
	p.Picks("Copy turn")
	if turn := p.App.Clipboard().Content(); !strings.HasPrefix(turn, "You · ") || !strings.Contains(turn, across) || !strings.Contains(turn, "Done.\n\n✓ Completed in") {
		t.Errorf("the turn is %q", turn)
	}
	p.PicksAt(at("ask"), "Copy")
	p.WantsClipboard(across)

	p.selects("all:", "cc -o")
	p.Types("Why")
	p.PicksAt(at("ask"), "Quote in prompt")
	p.HasPrompt("Why\n> all: main.o\n> \tcc -o main \\\n\n")
	p.PicksAt(at("ask"), "Find selection")
	p.Sees("1 of 1")
}

func TestTourFoldsAndFindSwitches(t *testing.T) {
	p := open(t, testkit.NewHome(t), client.Options{})
	p.Taps(p.current().Setup().Example)
	p.isReadyFor(2)
	shown := func() string { return strings.Join(p.History().Screens(), "\n") }
	if !strings.Contains(shown(), "Edited 1 file, ran 2 commands (1 failed)") || strings.Contains(shown(), "Ran go test") {
		t.Errorf("the finished tour shows %q", shown())
	}
	p.Presses(shell.Ctrl(fyne.KeyO))
	for _, want := range []string{"Thinking  The horn sounds", "Ran go test ./horn exit 1", "Edited horn/horn.go +1 −1", "Ran go test -v ./horn\n\n", "<b>HTML</b>"} {
		if !strings.Contains(shown(), want) {
			t.Errorf("the tour lacks %q in %q", want, shown())
		}
	}
	p.Presses(shell.Ctrl(fyne.KeyF))
	p.Types(`pass: \w+/2.`)
	p.Sees("No matches")
	p.Taps(".*")
	p.Sees("of 4")
	if !strings.Contains(shown(), "TestWatch/23:00") || strings.Contains(shown(), "I will run the tests") {
		t.Error("find should open the fold that it lands in, and no other")
	}
	p.Picks("Match case")
	p.Sees("No matches")
	p.Types("(")
	p.Sees("missing closing )")
	p.Entry("Find in history").SetText("Sound")
	p.Sees("of 3")
	p.Taps("Word")
	if p.Sees("No matches"); p.Shows("not a regular expression") {
		t.Error("the complaint outlived the bad pattern")
	}
}

func TestLinkShowsItsTargetBeforeItOpens(t *testing.T) {
	p, pieces, _ := openPi(t)
	p.Sends("stream")
	pieces <- "[https://bank.example](https://other.example/x)"
	p.Reads("bank.example")
	var target string
	p.Until("the link", func() bool {
		start, _ := p.Edges(p.rowOf("bank.example"))
		target = p.History().SpotAt(start.Row, int(start.Column)+1).Link
		return target != ""
	})
	p.View().OnHover(target)
	p.Sees("click opens https://other.example/x")
	for _, answer := range []fyne.KeyName{fyne.KeyEscape, fyne.KeyReturn} {
		p.View().OnLink(target)
		if markup := test.RenderToMarkup(p.Canvas()); len(p.App.Opened) > 0 || !strings.Contains(markup, ">other.example<") {
			t.Fatalf("opened %q, or the site is not shown", p.App.Opened)
		}
		p.Presses(shell.Bare(answer))
	}
	p.View().OnLink("file:///etc/passwd")
	if p.Presses(enter); !slices.Equal(p.App.Opened, []string{target}) {
		t.Errorf("opened %q", p.App.Opened)
	}
}

func TestOutputCannotReachTheClipboardOrTheHistory(t *testing.T) {
	p, pieces, _ := openPi(t)
	p.App.Clipboard().SetContent("mine")
	p.Sends("earlier")
	p.isReadyFor(2)
	p.Sends("stream")
	for i, piece := range []string{"\x1b", "]52;c;aGk=\a\x1b[", "2J\x1b[6", "n\u009b2J\x1b]"} {
		pieces <- piece
		p.Reads([]string{"<U+001B>", "<U+0007>", "2J", "<U+009B>"}[i])
	}
	close(pieces)
	p.isReadyFor(3)
	// A reply to the cursor query would be a malformed command, and end the connection.
	p.Sends("next")
	p.isReadyFor(4)
	p.Reads("echo of earlier")
	p.Reads("echo of next")
	p.WantsClipboard("mine")
}

func TestNotificationOnlyInTheBackground(t *testing.T) {
	p, _, _ := openPi(t)
	p.Sends("in front")
	p.isReadyFor(2)
	p.inBackground = true
	p.Sends("stream")
	p.isWorkingOn(2)
	p.Presses(shell.Ctrl(fyne.KeyPeriod))
	p.Until("a notification", func() bool { return len(p.App.Notified) > 0 })
	if got := <-p.App.Notified; got != "Turn cancelled" {
		t.Errorf("the first notification says %q", got)
	}
}

func TestMenusShowKeysAndFollowTheConversation(t *testing.T) {
	p := open(t, testkit.NewHome(t), client.Options{})
	for label, key := range map[string]string{"Cancel turn": "Ctrl+Period", "Find…": "Ctrl+F", "Next conversation": "Ctrl+Tab", "Rename…": "F2"} {
		if shown := p.MenuItem(label).Label; !strings.HasSuffix(shown, "\t"+key) {
			t.Errorf("the item is %q", shown)
		}
	}
	p.Sends("one")
	p.Sees("Working · ")
	p.Picks("End session")
	if p.Sees("Session ended"); !p.MenuItem("Cancel turn").Disabled {
		t.Error("Cancel turn is on offer with no turn")
	}
}

func TestTheFindBarOpensUnderTheHeaderAndMovesNoText(t *testing.T) {
	home := testkit.NewHome(t)
	seed(t, storeOf(t, home), "the harbour", 100, short)
	p := launch(t, home, Opening{})
	p.loaded()
	p.Canvas().Capture()
	p.History().Scroll(-40)
	p.Tasks.Refresh()
	area := image.Rect(300, 200, 700, 400)
	before := p.picture(area)
	p.Presses(shell.Ctrl(fyne.KeyF))
	p.Entry("Find in history")
	if !bytes.Equal(p.picture(area), before) || strings.Count(p.Text(), "the harbour") != 2 {
		t.Errorf("the text has moved, or the header has gone from %q", p.Text())
	}
	p.Presses(shell.Bare(fyne.KeyEscape))
	if !bytes.Equal(p.picture(area), before) {
		t.Error("the text has moved as the bar closed")
	}
}

func TestTheOutlineGoesToATurn(t *testing.T) {
	home := testkit.NewHome(t)
	seed(t, storeOf(t, home), "long", 300, short)
	p := launch(t, home, Opening{})
	p.LooksAt("answer 300.")
	p.Presses(shell.CtrlShift(fyne.KeyO))
	p.Sees("300 prompts")
	p.Types("142 PROMPT")
	p.Sees("1 prompt")
	p.Presses(enter)
	p.LooksAt("answer 142.")
	if top := p.History().Top(); top.Turn != 142 {
		t.Errorf("the top is %+v", top)
	}
}

func TestATableIsCopiedFromItsMenu(t *testing.T) {
	const table = "| Sum | Is |\n|---|---|\n| `=6*7` | **42** |"
	home := testkit.NewHome(t)
	seed(t, storeOf(t, home), "sums", 1, func(int) string { return "Here:\n\n" + table })
	p := launch(t, home, Opening{})
	p.LooksAt("42")
	p.PicksAt(p.SpotOf("42"), "Copy table as Markdown")
	p.WantsClipboard(table)
	p.PicksAt(p.SpotOf("42"), "Copy table for a spreadsheet")
	p.WantsClipboard("Sum\tIs\n'=6*7\t42\n")
}

func TestSearchGroupsByConversationAndFallsBackOnWords(t *testing.T) {
	home := testkit.NewHome(t)
	s := storeOf(t, home)
	seed(t, s, "first", 2, func(n int) string { return fmt.Sprint("it comes from the **magnitude** ", n) })
	seed(t, s, "second", 1, func(int) string { return "magnitude is where it comes from" })
	p := launch(t, home, Opening{})
	p.Presses(shell.CtrlShift(fyne.KeyF))
	p.Types("from the magnitude")
	p.Sees("Turn 2   it comes from the magnitude 2\n    Turn 1   it comes from the magnitude 1")
	p.Entry("Text in a prompt, an answer or a tool's output").SetText("comes magnitude")
	p.Sees("these have all its words. Found in 3 turns")
	p.Presses(shell.Bare(fyne.KeyDown))
	p.Presses(enter)
	p.LooksAt("the magnitude 2")
	p.Sees("2 of 2")
}

func TestALargeConversationLoadsAsItIsReadFoundAndSelected(t *testing.T) {
	const turns = 300
	home := testkit.NewHome(t)
	s := storeOf(t, home)
	id := seed(t, s, "large", turns, func(n int) string { return short(n) + "\n\n" + strings.Repeat("filler ", 4000) })
	p := launch(t, home, Opening{})
	opens := func() {
		t.Helper()
		if p.loaded(); !p.current().Extent().Earlier || strings.Contains(p.History().Text(), "answer 200.") {
			t.Fatal("it has loaded more than is being read")
		}
	}
	opens()
	p.Until("scrolling to reach the start", func() bool {
		p.History().ScrollTo(0)
		p.Presses(shell.Bare(fyne.KeyPageUp))
		return strings.Contains(p.Rows(), "prompt 1.")
	})
	p.Presses(shell.Ctrl(fyne.KeyEnd))

	p = p.reopen()
	opens()
	p.Presses(shell.Ctrl(fyne.KeyF))
	p.Types("answer ")
	p.Until("all the matches", func() bool { return p.History().Matches().Total == turns })
	p.Presses(escape)
	p.Presses(shell.Ctrl(fyne.KeyEnd))

	p = p.reopen()
	opens()
	writer, err := s.Hold(t.Context(), id, "a test")
	testkit.Check(t, err)
	recorder, err := writer.Accept(store.Prompt{Text: "from elsewhere"})
	testkit.Check(t, errors.Join(err, recorder.Finish(store.Completed, "", false), writer.Close()))
	p.Reads("from elsewhere")
	p.Presses(shell.CtrlShift(fyne.KeyA))
	p.Until("all to be selected", func() bool { return strings.Count(p.History().Selection(), "answer ") == turns })
}
