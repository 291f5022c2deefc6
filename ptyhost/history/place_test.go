package history

import (
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/protocol"
)

func holding(text string) *History {
	h := New(1, 1, DefaultLimit)
	h.Append("", "held", protocol.Plain(text))
	return h
}

func foldedTurn() *History {
	h := New(1, 1, DefaultLimit)
	b := h.Append("", "tool", protocol.Plain("heading\nfolded\n"+strings.Repeat("語", 9)+"\nend"))
	b.Annotate(Annotation{Turn: 7})
	b.SetFold(Fold{From: 1, To: 3, Summary: "2 lines"})
	h.Append("", "", protocol.Plain("a remark"))
	return h
}

func TestAPlaceHoldsInAnotherHistory(t *testing.T) {
	h := New(10, 2, DefaultLimit)
	h.AppendAll(foldedTurn())
	place := Place{Turn: 7, Block: "tool", Line: 2, Offset: 15}
	if h.GoTo(Place{Block: "absent"}) || !h.GoTo(place) {
		t.Fatal("want only the Block that is there to be found")
	}
	h.PrependAll(holding(numbered(1, 50)))
	h.AppendAll(holding(numbered(51, 99)))
	if wantRows(t, h, "語語語語", "end"); h.Top() != place || h.AtStart() {
		t.Errorf("top = %+v", h.Top())
	}
	if _, fresh := h.Below(); fresh != 0 {
		t.Errorf("%d stored lines count as new", fresh)
	}
	if h.Scroll(2); h.Top() != (Place{Turn: 7, Block: "tool", Line: 3, Offset: 3}) {
		t.Errorf("a Block with no id has the place %+v", h.Top())
	}
	for _, wild := range []Place{{Line: -1, Offset: -1}, {Line: 99, Offset: 99}, {Line: 2, Offset: 1}} {
		wild.Block = "tool"
		if !h.GoTo(wild) || h.Top().Offset != 0 {
			t.Errorf("%+v led to %+v", wild, h.Top())
		}
	}
}

func TestFindFromAPlaceCountsBlocksThatComeLater(t *testing.T) {
	h := New(10, 4, DefaultLimit)
	h.AppendAll(holding("end\n" + numbered(1, 50)))
	h.AppendAll(foldedTurn())
	testkit.Check(t, h.FindFrom(Query{Text: "end"}, Place{Block: "tool"}))
	h.Count()
	h.PrependAll(holding("end end"))
	h.AppendAll(holding("end"))
	if got := h.Matches(); got != (Matches{Current: 4, Total: 5}) || h.CurrentMatch() != (Place{Turn: 7, Block: "tool", Line: 3}) {
		t.Errorf("matches = %+v, at %+v", got, h.CurrentMatch())
	}
}
