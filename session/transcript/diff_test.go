package transcript

import (
	"slices"
	"testing"
)

func TestLinesThatLookLikeAHeadingCountAsChanges(t *testing.T) {
	const diff = "--- a.sql\n+++ a.sql\n@@ -1 +1 @@\n--- a comment\n+++ a sum\n--- b.sql\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone\n"
	if _, added, removed := renderDiff(diff); added != 1 || removed != 2 {
		t.Errorf("%d lines are added and %d removed", added, removed)
	}
	if names := FilesInDiff(diff); !slices.Equal(names, []string{"a.sql", "b.sql"}) {
		t.Errorf("the files are %q", names)
	}
}
