package pi

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"turnview/session/agent"
	"turnview/session/internal/keeper"
	"turnview/session/internal/lines"
)

// An entry is a line of a session file, after the header. Entries form a tree.
type entry struct {
	Type, ID, ParentID, Timestamp string
	Message, Content              json.RawMessage
	Name, Summary                 string
	Display                       bool

	// line is its number in the file, and kept that in the copy.
	line, kept int
}

// Import reads the session's current branch. The copy has every line that is whole, other branches too.
func (Adapter) Import(file io.Reader) (past agent.Past, err error) {
	var entries []entry
	left := lines.Skipped{}
	err = lines.Each(file, keeper.MaxEventBytes, func(line []byte, number int, ended bool) error {
		e := entry{line: number, kept: len(entries) + 2}
		switch problem := e.parse(line); {
		case past.ID == "":
			h, ok := parseHeader(line)
			if !ok {
				return errNoHeader
			}
			past.ID, past.Project = h.ID, h.Cwd
		case e.Type == "session":
			return fmt.Errorf("line %d starts a second session; give each its own file", number)
		case problem != "":
			left.AddBad(problem, number, ended)
			return nil
		default:
			entries = append(entries, e)
		}
		if past.Record = append(append(past.Record, line...), '\n'); e.Type == "session_info" {
			past.Name = e.Name
		}
		return nil
	})
	past.Turns = replay(currentBranch(entries, left), left)
	past.Skipped = left.Report()
	return past, err
}

// parse says what is wrong with a line that cannot be an entry. A field of
// another shape is left empty, since an unknown entry may still be a parent.
func (e *entry) parse(line []byte) (problem string) {
	err := json.Unmarshal(line, e)
	if _, misfit := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !misfit {
		return "not valid JSON"
	} else if e.Type == "" {
		return "not an entry"
	}
	return ""
}

// currentBranch leads from the root to the last entry, which is where Pi goes on.
func currentBranch(entries []entry, left lines.Skipped) (branch []entry) {
	byID := map[string]int{}
	for i, e := range entries {
		if e.ID != "" {
			byID[e.ID] = i
		}
	}
	onBranch := make([]bool, len(entries))
	for i := len(entries) - 1; i >= 0; {
		e := entries[i]
		branch, onBranch[i] = append(branch, e), true
		switch parent, known := byID[e.ParentID]; {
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
	for i, e := range entries {
		if !onBranch[i] && e.Type == "message" {
			left.Add("on another branch", e.line)
		}
	}
	slices.Reverse(branch)
	return branch
}
