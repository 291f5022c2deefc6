//go:build unix

package stamp

import (
	"os"
	"testing"

	"turnview/fixtures/testkit"
)

// A link stands in for a second spelling, which only a disk that ignores case has.
func TestAFolderIsTheSameUnderAnySpelling(t *testing.T) {
	folder, other := t.TempDir(), t.TempDir()
	testkit.Check(t, os.Symlink(folder, other+"/Folder"))
	if SameFolder(folder, other+"/Folder") != nil || SameFolder(folder, other) == nil {
		t.Error("want only the link to pass for the folder")
	}
}
