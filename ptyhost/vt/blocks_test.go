package vt

import (
	"slices"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
)

func (r rig) append(context, text string) *history.Block {
	r.Yield()
	return r.h.Append(context, "b", protocol.Plain(text))
}

func TestBlocksTakeTheirPlaceInTheStream(t *testing.T) {
	r := newRig(10, 6)
	r.write("$ run")
	first := r.append("A", "one")
	r.write("10%\r\n")
	r.append("B", "last")
	r.write("$ ")
	r.Yield()
	testkit.Check(t, first.Splice(0, protocol.Plain("\ntwo")))
	if position := r.write("\x1b[6n\x1b[2A\r99\x1b[2B"); position != "\x1b[6;3R" {
		t.Errorf("the cursor is at %q", position)
	}
	r.wantScreen(t, "$ run|one|two|99%|last|$")
	r.write("\x1b[?1049h\x1b[2J\x1b[Hpager")
	r.append("B", "meanwhile")
	r.write("\x1b[2J\x1b[Hstill")
	r.wantScreen(t, "still")
	r.write("\x1b[?1049l" + numbered(1, 9))
	if invalidated := r.Yield(); invalidated != nil {
		t.Errorf("invalidated %q", invalidated)
	}
	testkit.Check(t, first.Update(protocol.Plain("1")))
	r.write("end")
	r.wantText(t, "$ run\n1\n99%\nlast\n$ \nmeanwhile\n"+strings.ReplaceAll(numbered(1, 9), "\r", "")+"end")
}

func TestWhatInvalidatesAContext(t *testing.T) {
	// S has scrolled off, and the screen has A, an ordinary line, B and the cursor.
	for _, c := range []struct{ output, invalidated, text string }{
		{"\x1b[H\x1b[1m\t\x1b[4H\x1b[J\x1b[2H\x1b[2Knew", "", "s\na\nnew\nb"},
		{"\n\n\n\n\x1b[2J", "", "s\na\nplain\nb\n\n\n\n\n"},
		{"\x1b[A\x1b[K", "B", "s\na\nplain\n"},
		{"\x1b[H\x1b[9C\x1b[K\x1b[4H", "A", "s\na\nplain\nb"},
		{"\x1b[H\x1b[Cx", "A", "s\nax\nplain\nb"},
		{"\x1b[2H\x1b[J", "B", "s\na"},
		{"\x1b[2H\x1b[1J", "A", "s\n\n lain\nb"},
		{"\x1b[2H\x1b[L", "B", "s\na\n\nplain\nb"},
		{"\x1b[H\x1bM", "A B", "s\n\na\nplain\nb"},
		{"\x1b[H\x1b[2J0123456789wraps", "A B", "s\n0123456789wraps"},
		{"\x1b[3J", "S", "a\nplain\nb"},
		{"\x1bc", "A B S", ""},
	} {
		r := newRig(10, 4)
		r.append("S", "s")
		r.append("A", "a")
		r.write("plain\r\n")
		r.append("B", "b")
		r.write(c.output)
		if got := strings.Join(slices.Sorted(slices.Values(r.Yield())), " "); got != c.invalidated || r.h.Text() != c.text {
			t.Errorf("%q invalidates %q and leaves %q; want %q and %q", c.output, got, r.h.Text(), c.invalidated, c.text)
		}
		for _, record := range r.h.Blocks() {
			if strings.Contains(c.invalidated, record.Context) {
				t.Errorf("%q leaves %+v", c.output, record)
			}
		}
	}
}

func TestAGuardedTerminalOnlyAddsLines(t *testing.T) {
	h := history.New(10, 4, history.DefaultLimit)
	h.Append("old", "b", protocol.Plain("earlier"))
	r := rig{New(h, Options{Guarded: true}), h}
	r.write("\x1b[2J\x1b[H\r\n")
	r.append("A", "a")
	r.write("\x1b[9A\x1b[2K\x1b[3J\x1bc\x1b[?1049hpanic\r\n")
	if invalidated := r.Yield(); invalidated != nil || len(h.Frame().Rows) != 3 {
		t.Errorf("invalidated %q; the view is %q", invalidated, h.Frame().Rows)
	}
	r.wantText(t, "earlier\na\npanic\n")
}
