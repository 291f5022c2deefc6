package vt

import (
	"slices"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
)

func newRegionRig(rows int) rig {
	r := newRig(20, rows)
	r.SetRegionMode(true)
	return r
}

func (r rig) wantUnharmed(t *testing.T) {
	t.Helper()
	if invalidated := r.Yield(); invalidated != nil {
		t.Errorf("invalidated %q", invalidated)
	}
}

func TestAProgramKeepsItsEditorUnderItsBlocks(t *testing.T) {
	r := newRegionRig(5)
	r.write("input\r\nidle")
	block := r.append("A", "one")
	r.wantScreen(t, "one|input|idle")
	r.write("\x1b[1A\r\x1b[2Kinput2\r\n\x1b[2Kbusy")
	r.wantUnharmed(t)
	testkit.Check(t, block.Splice(0, protocol.Plain("\ntwo")))
	r.wantScreen(t, "one|two|input2|busy")
	r.append("B", "3\n4\n5")
	if position := r.write("!\x1b[6n"); position != "\x1b[5;6R" {
		t.Errorf("the cursor is at %q", position)
	}
	r.Yield()
	testkit.Check(t, block.Update(protocol.Plain("1")))
	r.write("\x1b[A\rI")
	r.wantText(t, "1\n3\n4\n5\nInput2\nbusy!")
	r.wantUnharmed(t)
	if r.write("\x1b[A\x1b[K"); strings.Join(r.Yield(), "") != "B" {
		t.Error("erasing a Block's row has not invalidated it")
	}
}

func TestRedrawingEverythingKeepsTheBlocksAboveTheRegion(t *testing.T) {
	const redraw = "\x1b[?2026h\x1b[2J\x1b[H\x1b[3Jedit\r\nfoot\x1b[?2026l"
	for _, output := range []string{redraw, strings.ReplaceAll(redraw, "2026", "7777")} {
		for size := 1; size <= len(output); size++ {
			r := newRegionRig(4)
			r.write("a\r\nb\r\nc\r\nd\r\ninput\r\nidle")
			r.append("A", "one\ntwo")
			block := r.append("B", "three")
			r.resize(10, 4)
			for piece := range slices.Chunk([]byte(output), size) {
				r.write(string(piece))
			}
			r.wantUnharmed(t)
			r.wantScreen(t, "two|three|edit|foot")
			testkit.Check(t, block.Splice(0, protocol.Plain("!")))
			r.write("\x1b[A\rE")
			r.wantText(t, "one\ntwo\nthree!\nEdit\nfoot")
		}
	}
}

func TestABlockMayComeWhileTheScreenIsCleared(t *testing.T) {
	r := newRegionRig(6)
	r.write("input")
	r.append("A", "one")
	r.write("\x1b[H\x1b[2J")
	r.append("A", "two")
	r.write("new")
	r.wantUnharmed(t)
	r.wantScreen(t, "one|two|new")
	if r.write("\x1bc"); len(r.Yield()) == 0 || r.h.Text() != "" {
		t.Errorf("a reset has left %q", r.h.Text())
	}
}

func TestTheRegionBeginsWhereItIsSwitchedOnAndAReaderKeepsTheirPlace(t *testing.T) {
	r := newRig(20, 3)
	r.write(numbered(1, 6) + "$ app")
	r.SetRegionMode(true)
	r.write("needle")
	testkit.Check(t, r.h.Find(history.Query{Text: "needle"}))
	r.h.Count()
	r.h.ScrollTo(0)
	top := r.h.Frame().Rows[0].String()
	r.append("A", "a needle")
	if r.h.Count(); r.h.Frame().Rows[0].String() != top || r.h.Matches().Total != 2 {
		t.Errorf("the reader is at %q, with %+v", r.h.Frame().Rows[0].String(), r.h.Matches())
	}
	r.SetRegionMode(false)
	r.append("A", "under")
	if text := r.h.Text(); !strings.HasSuffix(text, "$ app\na needle\nneedle\nunder") {
		t.Errorf("text = %q", text)
	}
}
