package history

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/protocol"
)

func visible(h *History) []string {
	var rows []string
	for _, r := range h.Frame().Rows {
		rows = append(rows, r.String())
	}
	return rows
}

func wantRows(t *testing.T, h *History, want ...string) {
	t.Helper()
	if got := visible(h); !slices.Equal(got, want) {
		t.Errorf("rows = %q, want %q", got, want)
	}
}

func wantSelection(t *testing.T, h *History, want string) {
	t.Helper()
	if got := h.Selection(); got != want {
		t.Errorf("selection = %q, want %q", got, want)
	}
}

func wantMatches(t *testing.T, h *History, current, total int) {
	t.Helper()
	if got := h.Matches(); got != (Matches{Current: current, Total: total}) {
		t.Errorf("matches = %+v, want %d of %d", got, current, total)
	}
}

func dragOver(h *History, fromRow, fromColumn, toRow, toColumn int) {
	h.Press(Point{Row: fromRow, Column: float64(fromColumn)}, Character)
	h.Drag(Point{Row: toRow, Column: float64(toColumn)})
	h.Release()
}

func find(h *History, query string) {
	_ = h.Find(Query{Text: query})
	h.Count()
}

func plain(h *History, text string) *Block { return h.Append("c", "b", protocol.Plain(text)) }

func spans(text string) []protocol.Span { return []protocol.Span{{Text: text}} }

func numbered(from, to int) string {
	var text strings.Builder
	for i := from; i <= to; i++ {
		fmt.Fprintf(&text, "line %d\n", i)
	}
	return text.String()
}

func TestDisplayAndCopy(t *testing.T) {
	for name, c := range map[string]struct {
		content protocol.Content
		rows    []string
		copied  string
	}{
		"breaks":         {protocol.Plain("a\r\nb\rc\n"), []string{"a", "b", "c"}, "a\nb\nc\n"},
		"by cell":        {protocol.Plain("hello wide world"), []string{"hello wide", " world"}, "hello wide world"},
		"wide at margin": {protocol.Plain("123456789語x"), []string{"123456789", "語x"}, "123456789語x"},
		"tabs":           {protocol.Plain("語\tb\tc"), []string{"語      b ", "      c"}, "語\tb\tc"},
		"controls":       {protocol.Plain("\x1b[m\u009b"), []string{"<U+001B>[m", "<U+009B>"}, "<U+001B>[m<U+009B>"},
		"by word":        {protocol.Lines(protocol.Line{Spans: spans("hello wide   world")}), []string{"hello wide", "world"}, "hello wide   world"},
		"overlong word":  {protocol.Lines(protocol.Line{Spans: spans("a 0123456789abc")}), []string{"a", "0123456789", "abc"}, "a 0123456789abc"},
		"between wide":   {protocol.Lines(protocol.Line{Spans: spans("ab 日本語日本語")}), []string{"ab 日本語", "日本語"}, "ab 日本語日本語"},
		"continuation":   {protocol.Lines(protocol.Line{Spans: spans("- one two three"), Continuation: spans("| ")}), []string{"- one two", "| three"}, "- one two three"},
		"no room":        {protocol.Lines(protocol.Line{Spans: spans("0123456789ab"), Continuation: spans("..........")}), []string{"0123456789", "ab"}, "0123456789ab"},
		"fill":           {protocol.Lines(protocol.Line{Spans: spans("─"), Fill: true}, protocol.Line{}), []string{"──────────", ""}, "─\n"},
	} {
		t.Run(name, func(t *testing.T) {
			h := New(10, 8, DefaultLimit)
			h.Append("c", "b", c.content)
			wantRows(t, h, c.rows...)
			h.SelectAll()
			wantSelection(t, h, c.copied)
		})
	}
}

func TestCRLFSplitOverOperations(t *testing.T) {
	h := New(10, 8, DefaultLimit)
	b := plain(h, "a\r")
	testkit.Check(t, b.Splice(0, protocol.Plain("\nb")))
	wantRows(t, h, "a", "b")
	testkit.Check(t, b.Splice(2, protocol.Plain("c")))
	wantRows(t, h, "a", "c")
}

func TestBlocksShareNoLine(t *testing.T) {
	h := New(10, 8, DefaultLimit)
	plain(h, "$ run")
	b := plain(h, "one")
	plain(h, "done\n")
	plain(h, "last")
	testkit.Check(t, b.Splice(0, protocol.Plain("\ntwo\n")))
	wantRows(t, h, "$ run", "one", "two", "done", "last")
	dragOver(h, 0, 2, 4, 2)
	wantSelection(t, h, "run\none\ntwo\ndone\nla")
}

func TestSelectionEdges(t *testing.T) {
	h := New(20, 8, DefaultLimit)
	plain(h, "a日本b\tc\x07")
	h.Append("c", "l", protocol.Lines(protocol.Line{Spans: spans("first second third fourth"), Continuation: spans(">>> ")}))
	for want, at := range map[string][4]int{
		"日本":           {0, 4, 0, 2},
		"b ":           {0, 5, 0, 7},
		"b\tc":         {0, 5, 0, 9},
		" c<U+":        {0, 7, 0, 12},
		"0007":         {0, 12, 0, 16},
		"fourth":       {2, 1, 7, 0},
		"third fourth": {1, 13, 2, 19},
	} {
		dragOver(h, at[0], at[1], at[2], at[3])
		wantSelection(t, h, want)
	}
}

func TestEditsAndTheSelection(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(before, first, second *Block) error
		want string
	}{
		"update elsewhere":      {func(before, _, _ *Block) error { return before.Update(protocol.Plain("x\ny\nz")) }, "cd\nef"},
		"extend between":        {func(_, first, _ *Block) error { return first.Splice(0, protocol.Plain("+")) }, "cd+\nef"},
		"extend after":          {func(_, _, second *Block) error { return second.Splice(0, protocol.Plain("+")) }, "cd\nef"},
		"replace just after":    {func(_, _, second *Block) error { return second.Splice(2, protocol.Plain("+")) }, "cd\nef"},
		"replace selected text": {func(_, _, second *Block) error { return second.Splice(3, protocol.Plain("fgh")) }, ""},
		"update a touched one":  {func(_, first, _ *Block) error { return first.Update(protocol.Plain("abcd")) }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			h := New(10, 8, DefaultLimit)
			before, first, second := plain(h, "x"), plain(h, "abcd"), plain(h, "efgh")
			dragOver(h, 1, 2, 2, 2)
			testkit.Check(t, c.edit(before, first, second))
			wantSelection(t, h, c.want)
		})
	}
}

func TestReaderStaysPut(t *testing.T) {
	h := New(40, 2, DefaultLimit)
	tool := plain(h, "tool")
	answer := plain(h, numbered(1, 300))
	h.Scroll(-149)
	for _, edit := range []func() error{
		func() error { return tool.Splice(0, protocol.Plain("\n1\n2\n3\n4")) },
		func() error { return tool.Update(protocol.Plain("")) },
		func() error { return answer.Splice(20, protocol.Plain(numbered(301, 9000))) },
		func() error { h.PrependAll(holding("older\nturn")); return nil },
		func() error { plain(h, "noise\n"); return nil },
		func() error { h.Resize(3, 1); h.Frame(); h.Resize(40, 2); return nil },
	} {
		testkit.Check(t, edit())
		wantRows(t, h, "line 150", "line 151")
	}
	testkit.Check(t, answer.Splice(len(h.Blocks()[2].Text)-len(numbered(1, 9)), protocol.Plain("cut")))
	wantRows(t, h, "cut", "noise")
	testkit.Check(t, answer.Update(protocol.Plain("new\ntext\nhere")))
	wantRows(t, h, "new", "text")
	if h.Following() {
		t.Error("an edit made the view follow")
	}
	h.ScrollTo(0)
	wantRows(t, h, "older", "turn")
	h.Scroll(99)
	plain(h, "more\n")
	wantRows(t, h, "noise", "more")
}

func TestSelectedLineKeepsItsRowThroughAResize(t *testing.T) {
	h := New(40, 4, DefaultLimit)
	plain(h, numbered(1, 9)+strings.Repeat("x", 30)+"\nchosen\n"+numbered(10, 20))
	h.Scroll(-10)
	dragOver(h, 2, 0, 2, 6)
	h.Resize(10, 4)
	wantRows(t, h, "xxxxxxxxxx", "xxxxxxxxxx", "chosen", "line 10")
	h.Resize(10, 2)
	wantRows(t, h, "xxxxxxxxxx", "chosen")
	wantSelection(t, h, "chosen")
}

func TestDragHoldsTheViewButAClickDoesNot(t *testing.T) {
	h := New(10, 2, DefaultLimit)
	plain(h, numbered(1, 5))
	h.Press(Point{Row: 1, Column: 0}, Character)
	plain(h, numbered(6, 6))
	h.Release()
	wantRows(t, h, "line 5", "line 6")
	h.SelectAll()
	if !h.Following() {
		t.Error("select-all stopped following")
	}
	dragOver(h, 1, 0, 1, 6)
	plain(h, numbered(7, 9))
	wantRows(t, h, "line 5", "line 6")
	wantSelection(t, h, "line 6")
}

func TestClickOnTextThatIsReplacedKeepsFollowing(t *testing.T) {
	h := New(10, 2, DefaultLimit)
	b := plain(h, "running")
	h.Press(Point{Row: 0, Column: 3}, Character)
	testkit.Check(t, b.Splice(7, protocol.Plain(numbered(1, 5))))
	h.Drag(Point{Row: 1, Column: 3})
	h.Release()
	wantSelection(t, h, "")
	wantRows(t, h, "line 4", "line 5")
}

func TestUnseenTextCannotMakeARowEndless(t *testing.T) {
	for _, unseen := range []string{" ", "\u200b"} {
		h := New(10, 2, DefaultLimit)
		h.Append("c", "b", protocol.Lines(protocol.Line{Spans: spans("a" + strings.Repeat(unseen, 1<<17) + "z")}))
		if r := h.rowAt(pos{}); r.last || r.seen > 2*maxUnseenBytes || !strings.HasSuffix(visible(h)[1], "z") {
			t.Errorf("a row of %q looks at %d bytes; the view is %q", unseen, r.seen, visible(h))
		}
	}
}

func TestTrimming(t *testing.T) {
	const limit = 200 << 10
	h := New(20, 2, limit)
	oldest := plain(h, "oldest")
	long := plain(h, numbered(1, 5000))
	h.ScrollTo(0)
	dragOver(h, 0, 0, 1, 4)
	testkit.Check(t, long.Splice(0, protocol.Plain(numbered(5001, 30000))))
	text := h.Text()
	if !strings.HasSuffix(numbered(1, 30000), "\n"+text) || len(text) > limit || len(text) < limit/3 {
		t.Errorf("kept %d bytes from %.20q", len(text), text)
	}
	wantRows(t, h, strings.SplitN(text, "\n", 3)[:2]...)
	wantSelection(t, h, "")
	for _, err := range []error{oldest.Update(protocol.Plain("x")), oldest.Splice(0, protocol.Plain("x")), long.Splice(limit, protocol.Plain(""))} {
		if refusal, ok := errors.AsType[*protocol.Error](err); !ok || refusal.Code != protocol.ResourceExhausted {
			t.Errorf("editing trimmed text: %v", err)
		}
	}
	if h.Following() || h.PrependAll(holding(numbered(1, 9000))) {
		t.Error("want a reader who still reads, and no room to prepend")
	}
}

func TestFindHoldsItsPlaceWhileMatchesStream(t *testing.T) {
	h := New(5, 3, DefaultLimit)
	b := plain(h, strings.Repeat("a NEEDLE\n", 500))
	h.ScrollTo(0)
	find(h, "needle")
	h.FindNext(1)
	h.FindNext(1)
	rows := visible(h)
	testkit.Check(t, b.Splice(0, protocol.Plain("nee")))
	testkit.Check(t, b.Splice(0, protocol.Plain("dle Needle")))
	wantMatches(t, h, 3, 502)
	wantRows(t, h, rows...)
	lit := map[Mark]string{}
	for _, r := range h.Frame().Rows {
		for _, cell := range r.Cells {
			lit[cell.Mark] += cell.Text
		}
	}
	if lit[CurrentMatch] != "NEEDLE" || lit[Matched] != "DLE" {
		t.Errorf("lit = %v", lit)
	}
	for range 3 {
		h.FindNext(-1)
	}
	wantMatches(t, h, 502, 502)
	testkit.Check(t, b.Splice(1, protocol.Plain("")))
	wantMatches(t, h, 501, 501)
	h.FindNext(1)
	wantMatches(t, h, 1, 501)
}

func TestFindSeesLabelsButNoContinuations(t *testing.T) {
	h := New(6, 3, DefaultLimit)
	h.Append("c", "b", protocol.Lines(protocol.Line{Spans: spans("ΟΔΟΣ one \x1b two"), Continuation: spans("##")}))
	for query, total := range map[string]int{"u+001b> t": 1, "#": 0, "οδος": 1, "one <": 1} {
		find(h, query)
		wantMatches(t, h, total, total)
	}
}

func TestScrollToPrompt(t *testing.T) {
	h := New(10, 2, DefaultLimit)
	for turn := 1; turn <= 2; turn++ {
		plain(h, fmt.Sprint("prompt ", turn)).Annotate(Annotation{Turn: turn, Role: RolePrompt})
		plain(h, numbered(1, 3))
	}
	for _, step := range []struct {
		direction int
		top       string
	}{{-1, "prompt 2"}, {-1, "prompt 1"}, {-1, "prompt 1"}, {1, "prompt 2"}, {1, "line 2"}} {
		if h.ScrollToPrompt(step.direction); visible(h)[0] != step.top {
			t.Errorf("top = %q, want %q", visible(h)[0], step.top)
		}
	}
}

func TestScrollbarAgreesWithScrollTo(t *testing.T) {
	h := New(20, 5, DefaultLimit)
	for i := range 3 * pageSize {
		plain(h, numbered(i, i+i%7))
	}
	for _, want := range []float64{0, 0.1, 0.5, 0.9, 1} {
		h.ScrollTo(want)
		if got := h.Frame().Position; got < want-0.001 || got > want+0.001 {
			t.Errorf("ScrollTo(%v) put the thumb at %v", want, got)
		}
	}
}
