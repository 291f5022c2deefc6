package pi

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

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
	// start is where it begins in the copy.
	start int
}

// Import reads the session's current branch, and then the others. The copy has every line that is whole.
func (Adapter) Import(file io.Reader) (past agent.Past, err error) {
	var entries []entry
	left := lines.Skipped{}
	err = lines.Each(file, keeper.MaxEventBytes, func(line []byte, number int, ended bool) error {
		e := entry{line: number, kept: len(entries) + 2, start: len(past.Record)}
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
	tree := newTree(entries)
	past.Turns = replay(tree.pathTo(len(entries)-1, left), left)
	past.Branches = tree.otherBranches(past.Record, left)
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
