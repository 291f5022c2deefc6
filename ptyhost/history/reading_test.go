package history

import (
	"slices"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/protocol"
)

func TestDoubleClickTakesAWordPathOrURL(t *testing.T) {
	const line = `See (https://a.example/x_(y)?q=1&r=2), "~/src/a-b/main.go:12:3", f(naïve_x) 日本語. End. a+b`
	h := New(30, 8, DefaultLimit)
	plain(h, line)
	for _, c := range [][2]string{
		{"ee", "See"}, {"example", "https://a.example/x_(y)?q=1&r=2"}, {"r=2", "https://a.example/x_(y)?q=1&r=2"},
		{"main", "~/src/a-b/main.go:12:3"}, {"na", "naïve_x"}, {"(h", "("},
	} {
		at := strings.Index(line, c[0])
		h.Press(Point{at / 30, float64(at%30) + 0.9}, Word)
		wantSelection(t, h, c[1])
	}
	h.Press(Point{2, 17}, Word)
	wantSelection(t, h, "日本語")
	h.Drag(Point{2, 25})
	wantSelection(t, h, "日本語. End")
	h.Press(Point{1, 3}, Line)
	wantSelection(t, h, line)
}

func TestShiftClickExtends(t *testing.T) {
	h := New(10, 3, DefaultLimit)
	plain(h, numbered(1, 4))
	plain(h, numbered(5, 9))
	h.Press(Point{0, 5}, Character)
	h.Release()
	h.ScrollTo(0)
	for _, c := range []struct {
		row  int
		want string
	}{{2, numbered(3, 6) + "line "}, {1, numbered(2, 6) + "line "}} {
		h.Extend(Point{c.row, 0})
		h.Release()
		wantSelection(t, h, c.want)
	}
}

func TestKeyboardSelects(t *testing.T) {
	h := New(4, 2, DefaultLimit)
	plain(h, "ab語cd\nef")
	plain(h, "gh")
	h.ScrollTo(0)
	for _, step := range []struct {
		motion Motion
		want   string
	}{
		{Right, "a"}, {RowEnd, "ab語"}, {Left, "ab"}, {Down, "ab語cd"}, {Right, "ab語cd\n"},
		{Down, "ab語cd\nef\n"}, {Down, "ab語cd\nef\ngh"}, {Up, "ab語cd\nef"}, {RowStart, "ab語cd\n"}, {Left, "ab語cd"},
	} {
		h.MoveSelection(step.motion)
		wantSelection(t, h, step.want)
	}
	wantRows(t, h, "cd", "ef")
}

func TestFolds(t *testing.T) {
	h := New(10, 4, DefaultLimit)
	plain(h, "above\nabove")
	b := plain(h, numbered(1, 9))
	plain(h, "next")
	b.SetFold(Fold{From: 1, To: 8, Summary: "7 more"})
	wantRows(t, h, "above", "line 1  7 more", "line 9", "next")
	if look := h.Frame().Rows[1].Look; !look.Fold || !look.Closed {
		t.Errorf("heading = %+v", look)
	}
	dragOver(h, 1, 0, 2, 6)
	wantSelection(t, h, strings.TrimSpace(numbered(1, 9)))
	h.ClearSelection()

	h.SpotAt(1, 0).ToggleFold()
	wantRows(t, h, "above", "line 1", "line 2", "line 3")
	b.SetFold(Fold{From: 1, To: 9, Summary: "8"})
	wantRows(t, h, "above", "line 1", "line 2", "line 3")
	h.SpotAt(1, 0).ToggleFold()
	wantRows(t, h, "above", "line 1  8", "next")

	find(h, "line 6")
	wantRows(t, h, "line 4", "line 5", "line 6", "line 7")
}

func TestScrollbarLeavesOutClosedFolds(t *testing.T) {
	h := New(10, 2, DefaultLimit)
	b := plain(h, "heading\n")
	b.SetFold(Fold{From: 1, To: 1 << 30})
	testkit.Check(t, b.Splice(0, protocol.Plain(numbered(1, 9000))))
	plain(h, numbered(10, 31))
	h.ScrollTo(0.5)
	wantRows(t, h, "line 19", "line 20")
	h.ScrollTo(0)
	h.SpotAt(0, 0).ToggleFold()
	if h.ScrollTo(0.5); !strings.HasPrefix(visible(h)[0], "line 45") {
		t.Errorf("halfway through the open fold is %q", visible(h)[0])
	}
}

func TestFoldDoesNotCloseUnderAReader(t *testing.T) {
	h := New(10, 2, DefaultLimit)
	b := plain(h, numbered(1, 9))
	h.Scroll(-3)
	b.SetFold(Fold{From: 1, To: 9})
	wantRows(t, h, "line 5", "line 6")
}

func TestSpots(t *testing.T) {
	h := New(20, 20, DefaultLimit)
	add := func(turn int, role Role, text string) *Block {
		b := plain(h, text)
		b.Annotate(Annotation{turn, role})
		return b
	}
	add(1, RolePrompt, "earlier session")
	add(1, RolePrompt, "ask")
	answer := add(1, "answer", "語 link\nmake\nall:\n\tcc\nafter")
	answer.AddSource("one")
	answer.SetRegions(0, []Region{{Kind: Link, From: 4, To: 8, Target: "https://x"}, {Kind: CodeStart, Line: 1}, {Kind: CodeEnd, Line: 3}})
	answer.SetRegions(2, []Region{{Kind: CodeEnd, Line: 4}})
	add(1, "answer", "more").AddSource("two")
	add(2, RolePrompt, "later").AddSource("not this")

	if links := []string{h.SpotAt(2, 2).Link, h.SpotAt(2, 3).Link, h.SpotAt(2, 7).Link}; !slices.Equal(links, []string{"", "https://x", ""}) {
		t.Errorf("links = %q", links)
	}
	spot := h.SpotAt(3, 15)
	if !spot.CodeHeading || h.SpotAt(6, 0).Code || spot.CodeText() != "all:\n\tcc" {
		t.Errorf("spot %+v has the code %q", spot, spot.CodeText())
	}
	if spot.Markdown() != "one\n\ntwo" || spot.TurnText() != "ask\n語 link\nmake\nall:\n\tcc\nafter\nmore" {
		t.Errorf("Markdown %q, turn %q", spot.Markdown(), spot.TurnText())
	}
}

func TestFindSwitches(t *testing.T) {
	h := New(40, 8, DefaultLimit)
	plain(h, "Straße STRASSE cafe\u0301 CAFÉ cafe\ncat cats Cat _cat\nid-12 id-345")
	for query, total := range map[Query]int{
		{Text: "strasse"}: 2, {Text: "Straße", Case: true}: 1, {Text: "café"}: 2, {Text: "CAFE\u0301", Case: true}: 1, {Text: "cafe"}: 1,
		{Text: "cat"}: 4, {Text: "cat", Word: true}: 2, {Text: "cat", Word: true, Case: true}: 1,
		{Text: `id-\d+`}: 0, {Text: `ID-\d+$`, Regexp: true}: 1, {Text: `^cat`, Regexp: true}: 1, {Text: `caf.\s`, Regexp: true}: 2,
		{Text: `x*`, Regexp: true}: 0, {Text: `cafe\scat`, Regexp: true}: 0,
	} {
		testkit.Check(t, h.Find(query))
		if h.Count(); h.Matches().Total != total {
			t.Errorf("%+v: %d matches, want %d", query, h.Matches().Total, total)
		}
	}
	if err := h.Find(Query{Text: "a(b", Regexp: true}); err == nil || err.Error() != "missing closing ): a(b" {
		t.Errorf("err = %v", err)
	}
}

func TestCountOfAnOldQueryIsDropped(t *testing.T) {
	h := New(40, 8, DefaultLimit)
	plain(h, strings.Repeat("old new ", 200_000))
	testkit.Check(t, h.Find(Query{Text: "old"}))
	old := h.search
	old.origin = pos{}
	if more := h.countSlice(old, h.reveal, false); !more || old.total == 0 || old.total == 200_000 {
		t.Fatalf("one slice counted %d", old.total)
	}
	find(h, "d ne")
	if counted := old.total; h.countSlice(old, h.reveal, false) || old.total != counted || h.Matches().Total != 200_000 {
		t.Errorf("the old count went on, or the new one is %+v", h.Matches())
	}
}

func TestOverview(t *testing.T) {
	for _, blocks := range []int{10, 40 * pageSize} {
		h := New(20, 5, DefaultLimit)
		for i := range blocks {
			text := "........\n........"
			if i == blocks*7/10 {
				text = "........\n..needle"
			}
			if b := plain(h, text); i == blocks/5 {
				b.Annotate(Annotation{Role: RolePrompt})
			}
		}
		find(h, "needle")
		want := make([]Tick, 10)
		want[2].Turn, want[7].Match = true, true
		if got := h.Overview(10); !slices.Equal(got, want) {
			t.Errorf("%d Blocks: ticks = %v", blocks, got)
		}
	}
}

func TestGlideAndNewLines(t *testing.T) {
	h := New(10, 2, DefaultLimit)
	b := plain(h, numbered(1, 5))
	for _, step := range []struct {
		by, shift float64
		top       string
	}{{-0.25, 0.75, "line 3"}, {-1, 0.75, "line 2"}, {-9, 0, "line 1"}, {-0.5, 0, "line 1"}, {1.5, 0.5, "line 2"}} {
		if h.Glide(step.by); h.Frame().Shift != step.shift || visible(h)[0] != step.top {
			t.Errorf("after %v: %q shifted by %v", step.by, visible(h)[0], h.Frame().Shift)
		}
	}
	testkit.Check(t, b.Splice(0, protocol.Plain(numbered(6, 9))))
	plain(h, "block")
	for _, want := range []int{5, 4, 1} {
		if more, fresh := h.Below(); !more || fresh != want {
			t.Errorf("%d new lines, want %d", fresh, want)
		}
		h.Glide(3)
	}
	if !h.Following() || h.Frame().Shift != 0 {
		t.Error("gliding to the end should follow")
	}
}
