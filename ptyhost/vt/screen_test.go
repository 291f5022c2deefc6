package vt

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
)

// copies is what select-all gives after some output, on a screen of 10 by 3.
var copies = []struct{ name, output, text string }{
	{"lines", "a\r\nb\r\n\r\nc\r\r\n", "a\nb\n\nc\n"},
	{"a wrapped line is one", "0123456789abcdefghijABCDEFGHIJ0123456789end\r\n", "0123456789abcdefghijABCDEFGHIJ0123456789end\n"},
	{"a full row is not wrapped", "0123456789\r\nnext", "0123456789\nnext"},
	{"a wide character at the margin", "012345678語語\r\n\n\n\n", "012345678語語\n\n\n\n"},
	{"tabs", "a:\r\n\tcc\r\nb\t\r\n\n\n", "a:\n\tcc\nb\t\n\n\n"},
	{"a tab over text", "abcdefghi\r\tX", "abcdefghX"},
	{"a tab that is written over", "\tb\r  a", "  a\tb"},
	{"spaces stay, and erased cells go", "a  \r\nbcd\b\b\x1b[K\r\n\x1b[44m\x1b[K\x1b[m\nc\x1b[3Cd", "a  \nb\n\nc   d"},
	{"progress bar", "kept\r\n10%\r20%\r100%\r\n", "kept\n100%\n"},
	{"erasing ends a wrapped line", "0123456789abc\x1b[A\x1b[K", "012\nabc"},
	{"a wrapped row under a blank one", "0123456789abc\r\n\n\x1b[H\x1b[2K\n\nx", "0123456789\n\n\nx"},
	{"clearing keeps the scrollback", "1\r\n2\r\n3\r\n4\x1b[H\x1b[2Jnew", "1\nnew"},
	{"erasing the scrollback keeps the screen", "1\r\n2\r\n3\r\n4\x1b[3J", "2\n3\n4"},
	{"reset", "1\r\n2\r\n3\r\n4\x1bcnew", "new"},
	{"a region at the top scrolls into the history", "\x1b[3Hbar\x1b[1;2r1\r\n2\r\n3\r\n4", "1\n2\n3\n4\nbar"},
	{"a region further down does not", "top\x1b[2;3r\x1b[2H1\r\n2\r\n3\r\n4", "top\n3\n4"},
	{"the alternate screen leaves nothing", "a\r\n\x1b[?1049h1\r\n2\r\n3\r\n4\x1b[?1049lb", "a\nb"},
	{"graphemes", "e\u0301👩\u200d💻🇯🇵🇺🇸❤\uFE0F|\x1b[1G\x1b[7Cx", "e\u0301👩\u200d💻🇯🇵🇺🇸x |"},
	{"a selector widens at the margin", "012345678❤\uFE0F\x1b[Gx", "012345678 x"},
	{"cells that would join", "🇯\x1b[6G\x1b[5G🇵\x1b[3G\x1b[2P", "🇯" + separator + "🇵"},
	{"marks without end", "a" + strings.Repeat("\u0301", 1000), "a" + strings.Repeat("\u0301", 31)},
	{"half a wide character", "語語語\x1b[2Gx\x1b[5Gy", " x語y"},
	{"a protected cell", "A\x1b[1\"q\x1b[mB\x1b[0\"qC\x1b[?2K", " B"},
	{"protected cells on the screen", "A\r\n\x1b[1\"q語\x1b[2\"qC\x1b[2;2H\x1b[?1J\x1b[?J", "\n語"},
	{"a plain erase spares none", "\x1b[1\"qB\x1b[2K\rx", "x"},
	{"a restored mode", "\x1b[?7s\x1b[?7l\x1b[?7r0123456789wraps", "0123456789wraps"},
	{"a mode that was not saved", "\x1b[?7l\x1b[?7r0123456789cut", "012345678t"},
	{"line drawing", "\x1b(0lqk\x1b(Bq", "┌─┐q"},
	{"concealed text", "\x1b[8msecret", "secret"},
	{"DCS and APC", "\x1bPq#0\r\n\x1b\\a\x1b_G\x1b\\b", "ab"},
	{"OSC ends with BEL or ST", "\x1b]0;one\aa\x1b]2;本✓\x1b\\b", "ab"},
	{"interrupted OSC", "\x1b]0;lost\x1b[Ckept", " kept"},
	{"cancelled sequence", "\x1b[12\x18a", "a"},
	{"a control inside a sequence", "abc\x1b[\r2Cx", "abx"},
	{"unknown sequences", "\x1b[>1u\x1b[=5 ~\x1b[1?Aa\x1b%Gb", "ab"},
	{"huge numbers", "\x1b[99999999999999999999Cx\x1b[" + strings.Repeat("1;", 500) + "Hy", "y        x"},
	{"C1 starts nothing", "\u009b31m\x9b1m", "31m\uFFFD1m"},
	{"a cut character keeps the next escape", "\xe8\xaa\x1b[mok\xe8", "\uFFFDok\uFFFD"},
}

func TestWhatACopyGives(t *testing.T) {
	for _, c := range copies {
		for _, size := range []int{1, 3, 1 << 30} {
			t.Run(fmt.Sprint(c.name, "/", size), func(t *testing.T) {
				r := newRig(10, 3)
				r.feedInPieces(c.output, size)
				r.wantText(t, c.text)
			})
		}
	}
}

func TestStylesLinksAndFill(t *testing.T) {
	r := newRig(30, 2)
	r.write("\x1b[1;4:3;38;5;196;48;2;1;2;3;58;5;1ma\x1b[4:0;38;5;999mb\x1b[0;8mc\x1b[m\x1b]8;id=1;https://a.example/?x;y\x1b\\d\x1b[me\x1b]8;;\af" +
		" https://b.example/z.\x1b[44m\x1b[K\x1b[m")
	for _, more := range []string{"", "\r\n\n\n"} { // on the screen, and then in the scrollback
		r.write(more)
		r.h.ScrollTo(0)
		row := r.h.Frame().Rows[0]
		a := protocol.Style{Bold: true, Underline: true, Foreground: protocol.Palette(196), Background: protocol.RGB(1, 2, 3)}
		b := a
		b.Underline = false
		if got := []protocol.Style{row.Cells[0].Style, row.Cells[1].Style, row.Cells[2].Style}; !slices.Equal(got, []protocol.Style{a, b, {Foreground: history.Concealed}}) || row.Fill != protocol.Palette(4) {
			t.Errorf("styles = %+v, fill %v", got, row.Fill)
		}
		for column, want := range map[int]string{2: "", 3: "https://a.example/?x;y", 4: "https://a.example/?x;y", 5: "", 10: "https://b.example/z"} {
			if got := r.h.SpotAt(0, column).Link; got != want {
				t.Errorf("the link at %d is %q, want %q", column, got, want)
			}
		}
	}
}

func TestAnswers(t *testing.T) {
	for query, want := range map[string]string{
		"\x1b[c\x1b[>c\x1b[5n":                  "\x1b[?62;22c\x1b[>1;277;0c\x1b[0n",
		"語\r\nab\x1b[6n":                        "\x1b[2;3R",
		"\x1b[2;3r\x1b[?6h\x1b[6n":              "\x1b[1;1R",
		"\x1b[18t":                              "\x1b[8;3;10t",
		"\x1b[?2004h\x1b[?2004$p\x1b[?2026$p":   "\x1b[?2004;1$y\x1b[?2026;2$y",
		"\x1b[?69$p\x1b[4$p":                    "\x1b[?69;0$y\x1b[4;2$y",
		"\x1b]10;?;?\a":                         "\x1b]10;rgb:e5e5/e5e5/e5e5\a\x1b]11;rgb:0000/0000/0000\a",
		"\x1b]4;1;?;2;red;196;?\x1b\\":          "\x1b]4;1;rgb:cdcd/0000/0000\x1b\\\x1b]4;196;rgb:ffff/0000/0000\x1b\\",
		"\x1b]2;rm\a\x1b[21t\x1b]52;c;?\a\x05x": "",
	} {
		if got := newRig(10, 3).write(query); got != want {
			t.Errorf("%q is answered with %q, want %q", query, got, want)
		}
	}
}

func TestTitlesAndOtherStrings(t *testing.T) {
	var strs []string
	h := history.New(10, 3, history.DefaultLimit)
	r := rig{New(h, Options{OnOSC: func(payload []byte) { strs = append(strs, string(payload)) }}), h}
	for _, step := range [][2]string{
		{"\x1b]0;sh\u202Ee\nll\a", "shell"}, {"\x1b[22;0t\x1b]2;本✓\x1b\\", "本✓"}, {"\x1b[23;0t\x1b[23;0t", "shell"},
		{"\x1b]2;" + strings.Repeat("x", MaxOSCBytes) + "\a", "shell"},
	} {
		if r.write(step[0]); r.State().Title != step[1] {
			t.Errorf("after %.40q the title is %.40q", step[0], r.State().Title)
		}
	}
	if len(strs) != 2 || strs[1] != "2;本✓" {
		t.Errorf("reported %.40q", strs)
	}
}

func TestResizeReflows(t *testing.T) {
	r := newRig(10, 3)
	const text = "first\n0123456789語語\tend\n$ ab"
	r.write("first\r\n0123456789語語\x1b[K\tend\r\n$ ab\b")
	before := r.h.Text()
	for _, size := range [][2]int{{4, 2}, {40, 5}, {7, 9}, {10, 3}} {
		r.resize(size[0], size[1])
		r.write("\x1b[?25h")
		r.wantText(t, before)
	}
	r = newRig(40, 3)
	r.write(strings.ReplaceAll(text, "\n", "\r\n") + "\b")
	r.resize(12, 3)
	r.wantScreen(t, "0123456789語|語  end|$ ab")
	r.write("X")
	r.resize(40, 4)
	r.wantScreen(t, "first|0123456789語語  end|$ aX")
	r.write("\x1b[HF")
	r.wantText(t, "F"+text[1:len(text)-1]+"X")
}

func TestALineEditorFindsItsRowsAfterAResize(t *testing.T) {
	r := newRig(10, 5)
	r.write("kept\r\n\x1b[?2004h$ 0123456789ab")
	r.resize(20, 5)
	r.write("\r\x1b[K\x1b[A\x1b[K$ 0123456789ab")
	r.resize(10, 5)
	r.write("\r\x1b[K$ 0123456789ab")
	r.wantText(t, "kept\n$ 0123456789ab")
}

func TestTheLastScreenOutlastsAResize(t *testing.T) {
	r := newRig(10, 3)
	r.write("\x1b[?1049h0123456789\r\ntwo\r\nthree")
	r.End()
	r.resize(4, 2)
	r.resize(10, 3)
	r.wantScreen(t, "0123456789|two|three")
}

func TestAClearedScreenStaysClearThroughAResize(t *testing.T) {
	r := newRig(10, 3)
	r.write("1\r\n2\r\n3\r\n4\r\n5\x1b[H\x1b[2J$ ")
	r.resize(20, 4)
	r.wantScreen(t, "$")
	if rows := r.h.Frame().Rows; len(rows) != 1 {
		t.Errorf("the view has %d rows with text", len(rows))
	}
}

func TestTheNormalScreenReflowsBehindTheAlternateOne(t *testing.T) {
	r := newRig(10, 4)
	r.write("0123456789ab\r\n$ \x1b[?1049h\x1b[Hfull screen")
	r.resize(6, 4)
	r.wantScreen(t, "full s|n")
	r.resize(20, 4)
	r.write("\x1b[?1049lls")
	r.wantScreen(t, "0123456789ab|$ ls")
}

func numbered(from, to int) (lines string) {
	for i := from; i <= to; i++ {
		lines += fmt.Sprintf("line %d\r\n", i)
	}
	return lines
}

func (r rig) drag(row, from, to int) {
	r.h.Press(history.Point{Row: row, Column: float64(from)}, history.Character)
	r.h.Drag(history.Point{Row: row, Column: float64(to)})
	r.h.Release()
}

func (r rig) wantReader(t *testing.T, top, selection string, matches history.Matches) {
	t.Helper()
	if got := r.h.Frame().Rows[0].String(); got != top || r.h.Selection() != selection || r.h.Matches() != matches {
		t.Errorf("top %q, selection %q, %+v; want %q, %q, %+v", got, r.h.Selection(), r.h.Matches(), top, selection, matches)
	}
}

func TestReadingGoesOnWhileTheScreenChanges(t *testing.T) {
	r := newRig(20, 4)
	r.write("clock 9\r\n" + numbered(1, 2))
	_ = r.h.Find(history.Query{Text: "line"})
	r.h.Count()
	r.h.FindNext(1)
	r.drag(2, 0, 6)
	r.write("\x1b7\x1b[Hclock 10\x1b8")
	r.wantReader(t, "clock 10", "line 2", history.Matches{Current: 2, Total: 2})
	r.write(numbered(3, 5000))
	r.wantReader(t, "clock 10", "line 2", history.Matches{Current: 2, Total: 5000})

	// As Pi's own UI redraws.
	r.h.Scroll(100)
	r.drag(1, 5, 8)
	r.write("\x1b[?2026h\x1b[2J\x1b[H\x1b[3Jthe clock\r\n" + numbered(1, 9000) + "\x1b[?2026l")
	r.wantReader(t, "line 100", "101", history.Matches{Current: 2, Total: 9000})

	r.h.Follow()
	r.drag(0, 0, 4)
	r.write("\x1b[Hgone")
	if r.h.HasSelection() || !r.h.Following() {
		t.Error("the selection outlived its text, or still holds the view")
	}
}

func TestAFrameIsShownWholeOrWhenItsTimeIsUp(t *testing.T) {
	r := newRig(10, 3)
	r.write("old")
	r.Feed([]byte("\x1b[?2026h\x1b[2J\x1b[Hhalf"))
	if r.storedAt = (time.Time{}); r.Show() == 0 {
		t.Error("half a frame is to be shown")
	}
	r.wantScreen(t, "old")
	r.Feed([]byte(" new\x1b[?2026l\x1b[?2026h!"))
	r.wantScreen(t, "half new")
	r.storedAt, r.syncStart = time.Time{}, time.Now().Add(-syncTime)
	r.Show()
	r.wantScreen(t, "half new!")
}

func TestResetModesMendsWhatACrashLeaves(t *testing.T) {
	r := newRig(10, 3)
	r.write("$ vim\r\n\x1b[?1049h\x1b[?1000h\x1b[?25l\x1b[>4;2m\x1b(0text\x1b]")
	r.ResetModes()
	r.write("ok")
	if r.wantText(t, "$ vim\nok"); r.State().Mouse || string(r.Key('c', Ctrl)) != "\x03" {
		t.Error("a mode is still on")
	}
	if x, y := r.shownCursor(); x != 2 || y != 1 {
		t.Errorf("the cursor is at %d, %d", x, y)
	}
}
