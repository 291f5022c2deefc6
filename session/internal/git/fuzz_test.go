package git

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
)

// FuzzDifferences writes git's raw format for any two names, and wants them and the patches after them back.
func FuzzDifferences(f *testing.F) {
	f.Add("a", "b", "diff --git a/a b/a\n")
	f.Add(":100644 100644 1 2 M", "two\nlines\t\xff", ":")
	f.Fuzz(func(t *testing.T, first, second, patches string) {
		if strings.Contains(first+second, "\x00") {
			return // no name has that
		}
		want := []Difference{
			{Path: first, OldMode: "000000", NewMode: "100644", OldID: "0", NewID: "1", Status: 'A'},
			{From: first, Path: second, OldMode: "100644", NewMode: "100755", OldID: "2", NewID: "3", Status: 'R'},
		}
		output := fmt.Sprintf(":000000 100644 0 1 A\x00%[1]s\x00:100644 100755 2 3 R087\x00%[1]s\x00%[2]s\x00\x00%[3]s", first, second, patches)
		if got, rest := CutDifferences(output); !slices.Equal(got, want) || rest != patches {
			t.Errorf("%q is read as %+v and %q", output, got, rest)
		}
		if _, rest := CutDifferences(patches); !strings.HasSuffix(patches, rest) {
			t.Errorf("of %q, %q is left", patches, rest)
		}
	})
}

// FuzzBlobs has the real git keep a content, and wants it back from between two objects that are missing.
func FuzzBlobs(f *testing.F) {
	f.Add("")
	f.Add("3\nabc\n")
	f.Add("0000 missing\n\x00\xff")
	repository, err := Scratch("")
	testkit.Check(f, err)
	f.Cleanup(func() { testkit.Check(f, os.RemoveAll(repository)) })
	g := Private(repository, "")
	f.Fuzz(func(t *testing.T, content string) {
		output, err := g.Feed(t.Context(), content, "hash-object", "-w", "--stdin")
		testkit.Check(t, err)
		id := strings.TrimSpace(output)
		missing := strings.Repeat("1", len(id))
		ids := []string{missing, id, missing}
		blobs, err := g.Blobs(t.Context(), ids)
		testkit.Check(t, err)
		sizes, err := g.Sizes(t.Context(), ids)
		testkit.Check(t, err)
		if len(blobs) != 1 || string(blobs[id]) != content || !slices.Equal(sizes, []int64{-1, int64(len(content)), -1}) || BlobID([]byte(content), id) != id {
			t.Errorf("the blobs are %q, with the sizes %v", blobs, sizes)
		}
	})
}
