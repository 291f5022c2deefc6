package pi

import (
	"slices"

	"turnview/session/internal/adapter/past"
	"turnview/session/internal/lines"
	"turnview/session/internal/spool"
)

// maxBranches bounds the other branches of an import, since each has a copy of the turns that it shares.
const maxBranches = 20

// A node is what stays in memory of an entry.
type node struct {
	// text is where the copy has it.
	text spool.Span
	// line is its number in the file. parent is an index, or -1 for a root.
	line, parent int32
	// isTaken is whether it is on a path that has been asked for.
	isMessage, hasLostParent, isTaken bool
}

// A tree is a session's entries. Pi goes on from the last.
type tree struct {
	nodes []node
	ids   past.IDs
}

func (t *tree) add(e entry, line int, text spool.Span) {
	index := len(t.nodes)
	n := node{text: text, line: int32(line), parent: int32(index - 1), isMessage: e.Type == "message"}
	switch parent, known := t.ids.Find(e.ParentID); {
	case e.ID == "": // the first format had no tree
	case e.ParentID == "":
		n.parent = -1
	case known:
		n.parent = int32(parent)
	default:
		n.hasLostParent = true
	}
	if e.ID != "" {
		t.ids.Add(e.ID, index)
	}
	t.nodes = append(t.nodes, n)
}

// pathTo returns the indexes that lead from the root to an entry.
func (t *tree) pathTo(last int, left lines.Skipped) (path []int32) {
	for i := int32(last); i >= 0; i = t.nodes[i].parent {
		path = append(path, i)
		n := &t.nodes[i]
		n.isTaken = true
		if n.hasLostParent {
			left.Add("the entry before it is lost, so the model will not see what came earlier", int(n.line))
		}
	}
	slices.Reverse(path)
	return path
}

// addCurrentBranch adds the turns that lead to the last entry. The record has every entry, after its header.
func (t *tree) addCurrentBranch(to *past.Session, left lines.Skipped) {
	r := newReplayer(to, left)
	for _, i := range t.pathTo(len(t.nodes)-1, left) {
		n := t.nodes[i]
		r.take(to.Record.Bytes(n.text), place{line: int(n.line), kept: int(i) + 2})
	}
}

// addOtherBranches adds the paths to the latest messages that no path has yet. Each has a record of its own entries alone.
func (t *tree) addOtherBranches(to *past.Session, header spool.Span, left lines.Skipped) {
	for last, n := range slices.Backward(t.nodes) {
		if n.isTaken || !n.isMessage {
			continue
		}
		if len(to.Branches) == maxBranches {
			left.Add("on one branch too many", int(n.line))
			continue
		}
		branch := to.NewBranch()
		ownHeader, err := Adapter{}.Branch(to.Record.Bytes(header))
		branch.Record.Add(ownHeader)
		r := newReplayer(branch, lines.Skipped{})
		for step, i := range t.pathTo(last, lines.Skipped{}) {
			text := to.Record.Bytes(t.nodes[i].text)
			branch.Record.Add(text)
			r.take(text, place{line: int(t.nodes[i].line), kept: step + 2})
		}
		if err == nil && branch.Len() > 0 {
			to.Branches = slices.Insert(to.Branches, 0, branch)
		} else {
			branch.Close()
		}
	}
}
