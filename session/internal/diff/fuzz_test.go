package diff

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"turnview/fixtures/testkit"
)

// edits are contents before and after, with lines that look like the parts of a patch.
var edits = [][2]string{
	{"a\nb\nc\n", "a\nB\nc\nd\n"},
	{"", "new"},
	{"no end", "no end\n"},
	{"a\r\nb\r\n", "a\r\n\r\nc"},
	{"-- a comment\n", "++ a count\n"},
	{"x\n-- a\ny\n", "x\n++ b\n@@ -1 +1 @@\n\\ No newline at end of file\ndiff --git a/a b/a\n"},
	{strings.Repeat("same\n", 9) + "1\n" + strings.Repeat("\n", 9) + "2", "0\n" + strings.Repeat("same\n", 9) + strings.Repeat("\n", 9) + "3"},
}

// wantLeadsFromTo wants a patch to make one content of the other, both ways, and to count its lines right.
func wantLeadsFromTo(t *testing.T, p Patch, before, after string) {
	t.Helper()
	hunks := p.Hunks()
	if got, ok := Apply([]byte(before), hunks); !ok || string(got) != after {
		t.Errorf("%q makes %q, want %q", p.Text, got, after)
	}
	if got, ok := Revert([]byte(after), hunks); !ok || string(got) != before {
		t.Errorf("%q takes it back to %q, want %q", p.Text, got, before)
	}
	marks := map[byte]int{}
	for _, h := range hunks {
		for _, line := range h.Lines {
			marks[line.Mark]++
		}
	}
	if p.Added != marks['+'] || p.Removed != marks['-'] {
		t.Errorf("%q is counted as +%d −%d", p.Text, p.Added, p.Removed)
	}
}

// FuzzCompare reads what the real git makes of an edit to a file with any name, and of a new file after it.
func FuzzCompare(f *testing.F) {
	for i, edit := range edits {
		f.Add([]string{"a", "a b/\"c\"", "two\nlines\t\xff", ":語"}[i%4], edit[0], edit[1])
	}
	f.Fuzz(func(t *testing.T, name, before, after string) {
		if !IsProjectPath(name) || before == after {
			return
		}
		contents := Contents{}
		version := func(content string) Version {
			return Version{Exists: true, Mode: 0o644, Hash: contents.Add([]byte(content))}
		}
		edited := File{Path: Path("1/" + name), Before: version(before), After: version(after)}
		created := File{Path: "2", After: version("another\n")}
		compared, err := Set{Files: []File{edited, created}, Contents: contents}.Compare(t.Context())
		testkit.Check(t, err)
		if len(compared) != 2 || compared[0].File != edited || compared[1].File != created {
			t.Fatalf("the files are %+v", compared)
		}
		wantLeadsFromTo(t, compared[1].Patch, "", "another\n")
		if isBinary := IsBinary([]byte(before)) || IsBinary([]byte(after)); isBinary != compared[0].IsBinary() {
			t.Errorf("%q is taken for binary: %v", compared[0].Text, !isBinary)
		} else if !isBinary {
			wantLeadsFromTo(t, compared[0].Patch, before, after)
		}
	})
}

// FuzzReports reads a tool's diff of two files.
func FuzzReports(f *testing.F) {
	for _, edit := range edits {
		f.Add(edit[0], edit[1])
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		if before == after {
			return
		}
		text := udiff.Unified("a", "a", before, after) + udiff.Unified("b", "b", after, before)
		reports := Reports("subject", text)
		if len(reports) != 2 || reports[0].To != "a" || reports[1].To != "b" {
			t.Fatalf("%q is read as %+v", text, reports)
		}
		wantLeadsFromTo(t, reports[0].Patch, before, after)
		wantLeadsFromTo(t, reports[1].Patch, after, before)
	})
}

// FuzzAnchor stores the place of a review's comment, and wants it found again in the same file, and after lines are put above it.
func FuzzAnchor(f *testing.F) {
	f.Add("a\nb\r\nc\n}\n}\n\xff\n", 3, 1, uint8(2))
	f.Add("}\n}\n}\n}\n", 2, 0, uint8(1))
	f.Add("", -1, 9, uint8(0))
	f.Fuzz(func(t *testing.T, content string, start, count int, inserted uint8) {
		lines := BareLines([]byte(content))
		stored, err := json.Marshal(NewAnchor(lines, start, count))
		testkit.Check(t, err)
		var anchor Anchor
		testkit.Check(t, json.Unmarshal(stored, &anchor))
		if at, intact := anchor.Locate(lines); at != anchor.Start || !intact {
			t.Errorf("%s is found at %d, intact: %v", stored, at, intact)
		}
		hasNeighbour := len(anchor.Above)+len(anchor.Below) > 0
		moved := slices.Concat(slices.Repeat([]string{"no file has this\n"}, int(inserted)), lines)
		if at, intact := anchor.Locate(moved); hasNeighbour && (!intact || at < int(inserted)) {
			t.Errorf("after %d new lines %s is found at %d, intact: %v", inserted, stored, at, intact)
		}
	})
}
