package pi

import (
	"bytes"
	"slices"

	"turnview/session/agent"
	"turnview/session/internal/lines"
)

// maxBranches bounds the other branches of an import, since each has a copy of the turns that it shares.
const maxBranches = 20

// A tree is a session's entries. Pi goes on from the last.
type tree struct {
	entries []entry
	byID    map[string]int
	// taken says which entries are on a path that has been asked for.
	taken []bool
}

func newTree(entries []entry) tree {
	t := tree{entries: entries, byID: map[string]int{}, taken: make([]bool, len(entries))}
	for i, e := range entries {
		if e.ID != "" {
			t.byID[e.ID] = i
		}
	}
	return t
}

// pathTo leads from the root to an entry, by its index.
func (t tree) pathTo(i int, left lines.Skipped) (path []entry) {
	for i >= 0 {
		e := t.entries[i]
		path = append(path, e)
		t.taken[i] = true
		switch parent, known := t.byID[e.ParentID]; {
		case e.ID == "": // the first format had no tree
			i--
		case e.ParentID == "":
			i = -1
		case known && parent < i:
			i = parent
		default:
			left.Add("the entry before it is lost, so the model will not see what came earlier", e.line)
			i--
		}
	}
	slices.Reverse(path)
	return path
}

// otherBranches returns the paths to the latest messages that no path has yet. Each has a record of its own entries alone.
func (t tree) otherBranches(record []byte, left lines.Skipped) (branches []agent.Past) {
	for i, e := range slices.Backward(t.entries) {
		if t.taken[i] || e.Type != "message" {
			continue
		}
		if len(branches) == maxBranches {
			left.Add("on one branch too many", e.line)
			continue
		}
		path := t.pathTo(i, lines.Skipped{})
		own := bytes.Clone(lineAt(record, 0))
		for n := range path {
			path[n].kept = n + 2
			own = append(own, lineAt(record, path[n].start)...)
		}
		own, err := Adapter{}.Branch(own)
		if turns := replay(path, lines.Skipped{}); err == nil && len(turns) > 0 {
			branches = slices.Insert(branches, 0, agent.Past{Turns: turns, Record: own})
		}
	}
	return branches
}

func lineAt(record []byte, start int) []byte {
	return record[start : start+bytes.IndexByte(record[start:], '\n')+1]
}
