package termview

import (
	"strings"
	"testing"

	"turnview/ptyhost/history"
	"turnview/session/agent"
	"turnview/ui/internal/uitest"
)

func TestARunDoesNotFoldOverAMatchInItsLastCall(t *testing.T) {
	uitest.NewApp(t)
	s := newSheet(t, 900)
	s.calls("read", "first", "one", false)
	s.search("one")
	s.calls("read", "second", strings.Repeat("line\n", 90)+"needle\n"+strings.Repeat("line\n", 90), false)
	s.search("needle")
	s.calls("bash", "make", "made", false)
	s.says("Done.").end()
	if match := s.find("needle")[0]; match.mark != history.CurrentMatch {
		t.Errorf("the match is drawn as %v", match)
	}
}

func TestOutputThatCameUnderAReaderFoldsOnceTheyFollow(t *testing.T) {
	uitest.NewApp(t)
	s := newSheet(t, 900).says(strings.Repeat("Prose.\n\n", 40))
	s.add(agent.Event{Kind: agent.ToolStarted, Item: "c", Tool: "bash", Text: "make"})
	s.history.Glide(-0.2)
	s.add(agent.Event{Kind: agent.ToolEnded, Item: "c", Text: strings.Repeat("flood\n", 500)})
	s.history.Follow()
	if shown := spell(s.letters()); strings.Contains(shown, "flood") {
		t.Errorf("the view has %q", shown)
	}
}

func TestAStreamingTableLeavesASelectionInItsPlace(t *testing.T) {
	uitest.NewApp(t)
	s := newSheet(t, 900).says("|a|b|\n|-|-|\n|x|chosen|\n")
	word := s.find("chosen")
	s.drag(word[0], word[5])
	s.says("|a much wider first cell|y|\n")
	if now := s.find("chosen")[0].area; now != word[0].area {
		t.Errorf("it has moved from %v to %v", word[0].area, now)
	}
}

func TestALateCellInAnEmptyColumnHasRoom(t *testing.T) {
	uitest.NewApp(t)
	s := newSheet(t, 900).says("|a||\n|-|-|\n" + strings.Repeat("|x||\n", 40) + "|x|a remark at last|\n")
	if cell := s.find("a remark at last"); cell[0].area.Min.Y != cell[len(cell)-1].area.Min.Y {
		t.Errorf("the cell is at %v", cell)
	}
	for width := 1; width < 100; width += 7 {
		s.resize(width)
		if s.history.SpotAt(300, width/2); len(s.letters()) == 0 {
			t.Errorf("at %d pixels nothing is drawn", width)
		}
	}
}

func TestTheEndOfALineThatIsCutOffCanBeReached(t *testing.T) {
	uitest.NewApp(t)
	s := newSheet(t, 900)
	s.calls("bash", "make", strings.Repeat("y", 80)+"\x01z\n\n\n\n\n\n", true)
	s.find("yyy")
	s.search("0001")
	s.resize(500)
	s.history.MoveSelection(history.Right)
	s.history.ClearSelection()
	s.search(strings.Repeat("y", 80) + "<U+0001>z")
	if last := s.find("z")[0]; last.mark != history.CurrentMatch {
		t.Errorf("the match ends in %v", last)
	}
}
