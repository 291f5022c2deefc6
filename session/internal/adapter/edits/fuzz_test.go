package edits

import (
	"strings"
	"testing"

	"turnview/session/internal/diff"
)

// FuzzDiff wants the diff that a card shows to be just what the replacement does.
func FuzzDiff(f *testing.F) {
	f.Add("a\nb\nc\n", "b", "B\nB", false)
	f.Add("a a\r\nlast a", "a", "", true)
	f.Add("-- a\n", "-- a", "++ b", false)
	f.Fuzz(func(t *testing.T, before, oldText, newText string, all bool) {
		places := strings.Count(before, oldText)
		if oldText == "" || places == 0 || places > 1 && !all {
			return // only the agent knows where that goes
		}
		shown := Diff("file", before, Replacement{oldText, newText, all})
		reports := diff.Reports("", shown)
		if len(reports) != 1 {
			t.Fatalf("%q is about %d files", shown, len(reports))
		}
		if got, _ := diff.Apply([]byte(before), reports[0].Hunks()); string(got) != strings.ReplaceAll(before, oldText, newText) {
			t.Errorf("%q makes %q", shown, got)
		}
	})
}
