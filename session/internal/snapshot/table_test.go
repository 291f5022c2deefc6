package snapshot

import (
	"maps"
	"testing"
)

func FuzzFileTable(f *testing.F) {
	table := fileTable{
		"a/b": {Stamp: stamp{1, 2, -3, 4, 5, true}, Hash: "hash", Tracked: true},
		"語":   {Blob: "blob", Borrowed: true},
	}
	whole, _ := table.GobEncode()
	var back fileTable
	if err := back.GobDecode(whole); err != nil || !maps.Equal(back, table) {
		f.Fatalf("%v came back as %v, %v", table, back, err)
	}
	for size := range len(whole) {
		if back.GobDecode(whole[:size]) == nil {
			f.Fatalf("the first %d bytes pass for a table", size)
		}
	}
	f.Add(whole)
	f.Fuzz(func(t *testing.T, data []byte) {
		var read, again fileTable
		if read.GobDecode(data) != nil {
			return
		}
		written, _ := read.GobEncode()
		if err := again.GobDecode(written); err != nil || !maps.Equal(read, again) {
			t.Errorf("%v came back as %v, %v", read, again, err)
		}
	})
}
