package pi

import (
	"fmt"
	"io"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
	"turnview/session/internal/adapter/past"
	"turnview/session/internal/keeper"
	"turnview/session/internal/lines"
	"turnview/session/internal/spool"
)

// An entry is a line of a session file, after the header. Entries form a tree.
type entry struct{ Type, ID, ParentID, Name string }

// Import reads the session's current branch, and then the others. The copy has every line that is whole.
func (a Adapter) Import(file io.Reader) (agent.Past, error) { return past.Import(a, file) }

// ReadSession is Import for Turnview's own use.
func (Adapter) ReadSession(file io.Reader, into *past.Session) error {
	entries := tree{ids: past.IDs{}}
	var first spool.Span
	left := lines.Skipped{}
	err := lines.Each(file, keeper.MaxEventBytes, func(line []byte, number int, ended bool) error {
		var e entry
		switch problem := e.parse(line); {
		case into.ID == "":
			h, ok := parseHeader(line)
			if !ok {
				return errNoHeader
			}
			into.ID, into.Project = h.ID, h.Cwd
			first = into.Keep(line)
		case e.Type == "session":
			return fmt.Errorf("line %d starts a second session; give each its own file", number)
		case problem != "":
			left.AddBad(problem, number, ended)
		default:
			entries.add(e, number, into.Keep(line))
			if e.Type == "session_info" {
				into.Name = e.Name
			}
		}
		return nil
	})
	if err == nil {
		entries.addCurrentBranch(into, left)
		entries.addOtherBranches(into, first, left)
	}
	into.Skipped = left.Report()
	return err
}

// parse says what is wrong with a line that cannot be an entry. A field of
// another shape is left empty, since an unknown entry may still be a parent.
func (e *entry) parse(line []byte) (problem string) {
	if jsonrpc.Loosely(line, e) != nil {
		return "not valid JSON"
	} else if e.Type == "" {
		return "not an entry"
	}
	return ""
}
