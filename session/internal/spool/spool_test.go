package spool

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestWhatIsAddedComesBackAndLeavesNoFile(t *testing.T) {
	folder := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		f := File{Folder: folder}
		defer f.Close()
		var parts [][]byte
		var spans []Span
		for i, size := range rapid.SliceOfN(rapid.SampledFrom([]int{0, 1, heldBytes / 3, heldBytes}), 1, 8).Draw(t, "sizes") {
			parts = append(parts, bytes.Repeat([]byte{byte(i)}, size))
			spans = append(spans, f.Add(parts[i]))
		}
		for i, span := range spans {
			if !bytes.Equal(f.Bytes(span), parts[i]) {
				t.Fatalf("part %d differs", i)
			}
		}
		whole, err := io.ReadAll(f.Reader())
		left, _ := os.ReadDir(folder)
		if err != nil || f.Err() != nil || !bytes.Equal(whole, bytes.Join(parts, nil)) || len(left) > 0 || len(f.held) > heldBytes {
			t.Fatalf("%v, %v; %d bytes, %d of them in memory; the folder has %v", err, f.Err(), len(whole), len(f.held), left)
		}
	})
}

func TestAFolderThatCannotBeWrittenIsNamed(t *testing.T) {
	f := File{Folder: t.TempDir() + "/missing"}
	defer f.Close()
	var back string
	f.Get(f.Put(strings.Repeat("x", 2*heldBytes)), &back)
	if err := f.Err(); back != "" || err == nil || !strings.Contains(err.Error(), "missing") {
		t.Errorf("got %d bytes and %v", len(back), err)
	}
}
