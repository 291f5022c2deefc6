package history

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"turnview/ptyhost/protocol"
)

func heading(text string) []protocol.Span { return []protocol.Span{{Text: text}} }

// withWork has a prompt, five steps and an answer.
func withWork(rows int) (h *History, steps []*Block) {
	h = New(20, rows, DefaultLimit)
	h.Append("", "prompt", protocol.Plain("prompt"))
	for i := range 5 {
		steps = append(steps, h.Append("", fmt.Sprint(i), protocol.Plain(fmt.Sprint("step ", i))))
	}
	h.Append("", "answer", protocol.Plain("answer"))
	return h, steps
}

func wantView(t *testing.T, h *History, want string) {
	t.Helper()
	if got := strings.Join(visible(h), ","); got != want {
		t.Errorf("the view is %q, want %q", got, want)
	}
	if err := h.Check(); err != nil {
		t.Error(err)
	}
}

func TestGroupsOpenAndClose(t *testing.T) {
	h, steps := withWork(12)
	text := h.Text()
	steps[1].EndGroup(Group{First: "0", Inner: true, Heading: heading("two")})
	steps[2].EndGroup(Group{First: "0", Inner: true, Heading: heading("three")})
	wantView(t, h, "prompt,three,step 3,step 4,answer")
	steps[4].EndGroup(Group{First: "0", Heading: heading("work")})
	wantView(t, h, "prompt,work,answer")
	if h.SelectAll(); h.Selection() != text {
		t.Errorf("the copy is %q", h.Selection())
	}
	h.ClearSelection()

	h.SpotAt(1, 0).ToggleFold()
	wantView(t, h, "prompt,work,three,step 3,step 4,answer")
	h.ToggleGroups()
	wantView(t, h, "prompt,work,three,step 0,step 1,step 2,step 3,step 4,answer")
	h.ToggleGroups()
	wantView(t, h, "prompt,work,answer")
	find(h, "step 1")
	wantView(t, h, "prompt,work,three,step 0,step 1,step 2,step 3,step 4,answer")
}

func TestGoingBackToAHeadingLeavesItClosed(t *testing.T) {
	h, steps := withWork(1)
	steps[4].EndGroup(Group{First: "0", Heading: heading("work")})
	h.Scroll(-1)
	place := h.Top()
	h.Follow()
	h.GoTo(place)
	h.Scroll(1)
	wantView(t, h, "answer")
}

func TestNothingFoldsUnderAReader(t *testing.T) {
	for name, read := range map[string]func(*History){
		"a view that is held": func(h *History) { h.Scroll(-2) },
		"a selection":         func(h *History) { h.SelectAll() },
		"the current match":   func(h *History) { find(h, "step 0"); h.Follow() },
	} {
		t.Run(name, func(t *testing.T) {
			h, steps := withWork(3)
			read(h)
			before := strings.Join(visible(h), ",")
			steps[4].EndGroup(Group{First: "0", Heading: heading("work")})
			wantView(t, h, before)
			h.ClearSelection()
			find(h, "")
			h.Follow()
			wantView(t, h, "prompt,work,answer")
		})
	}
}

func TestAFoldDoesNotGrowUnderAReader(t *testing.T) {
	h := New(20, 9, DefaultLimit)
	b := h.Append("", "", protocol.Plain("run\n1\n2\n3"))
	b.SetFold(Fold{From: 1, To: 2})
	h.Press(Point{Row: 1}, Line)
	h.Release()
	b.SetFold(Fold{From: 1, To: 4})
	wantView(t, h, "run,2,3")
	h.ClearSelection()
	b.SetFold(Fold{From: 1, To: 4})
	wantView(t, h, "run")
}

// A stubTypesetter gives a row six bytes, ten pixels each, and a height that depends on its text.
type stubTypesetter struct{}

type stubRow struct{ from, to, height int }

func (stubTypesetter) LineHeight() int { return 10 }

func (stubTypesetter) Set(p Paragraph) (rows []SetRow) {
	for from := 0; from < len(p.Text) || from == 0; {
		to := runeStart([]byte(p.Text), min(from+6, len(p.Text)))
		rows = append(rows, stubRow{from, to, 4 + 9*(to%4)})
		if from = max(to, 1); p.OneRow {
			break
		}
	}
	return rows
}

func (r stubRow) Extent() (from, end, next int) { return r.from, r.to, r.to }
func (r stubRow) Height() int                   { return r.height }
func (r stubRow) Locate(x, _ float64) (from, to, edge int) {
	if x < 5 {
		return r.from, r.to, r.from
	}
	return r.to, r.to, r.to
}
func (r stubRow) Caret(offset int) (x float64, top, bottom int, shown bool) {
	return float64(10 * (offset - r.from)), 0, r.height, offset <= r.to
}

func (m *machine) fold(t *rapid.T) {
	if len(m.blocks) == 0 {
		return
	}
	last := rapid.IntRange(0, len(m.blocks)-1).Draw(t, "last")
	switch b := m.blocks[last]; rapid.IntRange(0, 5).Draw(t, "fold") {
	case 0:
		m.h.ToggleGroups()
	case 1:
		m.h.SpotAt(rapid.IntRange(0, 40).Draw(t, "y"), 0).ToggleFold()
	case 2:
		b.Annotate(Annotation{Role: RoleTool})
		b.SetFold(Fold{From: 1, To: rapid.IntRange(1, 4).Draw(t, "to")})
	default:
		// Inner groups lie inside outer ones.
		inner := rapid.Bool().Draw(t, "inner")
		first := last / 4 * 4
		if inner {
			first = last / 2 * 2
		} else if last%2 == 0 {
			return
		}
		if b.evicted() || m.blocks[first].evicted() {
			return
		}
		b.EndGroup(Group{First: fmt.Sprint(first), Inner: inner, Heading: heading("h")})
	}
}

// checkRows needs no twin: the rows are the same forward and backward, and copying sees through all folds.
func (m *machine) checkRows(t *rapid.T) {
	h := m.h
	if got, want := h.Text(), twinText(h.Blocks()); got != want {
		t.Fatalf("copy = %.80q, want %.80q", got, want)
	}
	if h.Empty() {
		return
	}
	h.Page()
	var forward, backward []pos
	last := h.top().row
	for r, ok := last, true; ok && len(forward) < 50; r, ok = h.rowAfter(r) {
		forward, last = append(forward, r.start()), r
	}
	for r, ok := last, true; ok && len(backward) < len(forward); r, ok = h.rowBefore(r) {
		backward = append(backward, r.start())
	}
	if slices.Reverse(backward); !slices.Equal(forward, backward) {
		t.Fatalf("the rows are %v forward, and %v backward", forward, backward)
	}
	if err := h.Check(); err != nil {
		t.Fatal(err)
	}
}

func TestRowsHoldTogetherWithGroupsAndOnAPage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &machine{h: New(9, 4, rapid.SampledFrom([]int{DefaultLimit, 3000}).Draw(t, "limit"))}
		if rapid.Bool().Draw(t, "page") {
			m.h.SetPage(stubTypesetter{}, 45)
		}
		add := func(t *rapid.T) {
			content, text := m.put(t)
			m.blocks, m.texts = append(m.blocks, m.h.Append("c", fmt.Sprint(len(m.blocks)), content)), append(m.texts, text)
		}
		t.Repeat(map[string]func(*rapid.T){"add": add, "edit": m.edit, "look": m.look, "fold": m.fold, "": m.checkRows})
	})
}
