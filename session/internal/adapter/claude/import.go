package claude

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
	"turnview/session/internal/adapter/past"
	"turnview/session/internal/keeper"
	"turnview/session/internal/lines"
	"turnview/session/internal/spool"
)

// An outline is what is read of every line of a transcript. Those with a UUID form a tree.
type outline struct {
	header
	UUID, ParentUUID, LogicalParentUUID string
	CustomTitle, AITitle, Summary       string
	Message                             struct {
		Content    []struct{ Type string }
		StopReason string `json:"stop_reason"`
	}
}

// A node is what stays in memory of a line in the tree.
type node struct {
	// text is where the copy has it.
	text spool.Span
	// line is its number in the file, and before how many lines of the copy come before it.
	line, before int32
	// underPrompt is the index of the prompt that the node follows, which for a prompt is the one before.
	underPrompt                   int32
	isMessage, isPrompt, endsTurn bool
}

// noPrompt stands for the index of a prompt, in what comes before the first.
const noPrompt = -1

// promptOf returns the index of the prompt whose turn a node is in.
func promptOf(nodes []node, index int) int32 {
	switch {
	case index < 0:
		return noPrompt
	case nodes[index].isPrompt:
		return int32(index)
	default:
		return nodes[index].underPrompt
	}
}

// An entry is what a line has to show.
type entry struct {
	Type, UUID                  string
	Subtype, Timestamp, Content string
	Message                     message
	ToolUseResult               json.RawMessage
	Attachment                  struct {
		Type   string
		Prompt blocks
	}
	IsMeta, IsCompactSummary, IsAPIErrorMessage bool

	// line and before are those of its node.
	line, before int
}

func (n node) entry(record *spool.File) entry {
	e := entry{line: int(n.line), before: int(n.before)}
	_ = jsonrpc.Loosely(record.Bytes(n.text), &e) // it has been read once already
	return e
}

func (e entry) time() time.Time {
	at, _ := time.Parse(time.RFC3339Nano, e.Timestamp)
	return at
}

// Import reads the transcript's current branch. The copy has every line that is whole, other branches too.
func (a Adapter) Import(file io.Reader) (agent.Past, error) { return past.Import(a, file) }

// ReadSession implements [past.Reader].
func (Adapter) ReadSession(file io.Reader, into *past.Session) error {
	var nodes []node
	var chosenName, madeName string
	var copied int32
	ids := past.IDs{}
	left := lines.Skipped{}
	err := lines.Each(file, keeper.MaxEventBytes, func(data []byte, number int, ended bool) error {
		var o outline
		if jsonrpc.Loosely(data, &o) != nil || o.Type == "" {
			left.AddBad("not a line of a transcript", number, ended)
			return nil
		}
		n := node{text: into.Keep(data), line: int32(number), before: copied, isMessage: o.isMessage(), endsTurn: o.Message.StopReason == "end_turn"}
		copied++
		chosenName = cmp.Or(o.CustomTitle, chosenName)
		madeName = cmp.Or(o.AITitle, o.Summary, madeName)
		switch _, seen := ids.Find(o.UUID); {
		case o.IsSidechain && o.isMessage():
			left.Add("a sub-agent's own messages", number)
		case o.UUID != "" && !o.IsSidechain && !seen: // a compaction may write a message again
			parent, known := ids.Find(cmp.Or(o.ParentUUID, o.LogicalParentUUID))
			if !known {
				parent = len(nodes) - 1
			}
			n.underPrompt = promptOf(nodes, parent)
			ids.Add(o.UUID, len(nodes))
			if o.mayBePrompt() {
				_, n.isPrompt = n.entry(&into.Record).prompt()
			}
			nodes = append(nodes, n)
		}
		if o.isMessage() {
			into.ID = cmp.Or(into.ID, o.SessionID)
			into.Project = cmp.Or(into.Project, o.Cwd)
		}
		return nil
	})
	into.Name = cmp.Or(chosenName, madeName)
	if err == nil {
		replay(currentTurns(nodes, left), into)
	}
	into.Skipped = left.Report()
	return err
}

// mayBePrompt spares the results of calls, which are most of a transcript, one more reading.
func (o outline) mayBePrompt() bool {
	return o.Type == "user" && !slices.Contains(o.Message.Content, struct{ Type string }{"tool_result"})
}

// currentTurns returns the nodes of the prompts that lead to the last message, which is where Claude Code goes on.
// It keeps all that is under such a prompt, since calls that ran side by side are branches too.
func currentTurns(nodes []node, left lines.Skipped) (kept []node) {
	last := len(nodes) - 1
	for last >= 0 && !nodes[last].isMessage {
		last--
	}
	current := map[int32]bool{}
	for i := promptOf(nodes, last); i != noPrompt; i = nodes[i].underPrompt {
		current[i] = true
	}
	for i, n := range nodes {
		if prompt := promptOf(nodes, i); current[prompt] {
			kept = append(kept, n)
		} else if prompt != noPrompt && n.isMessage {
			left.Add("on another branch", int(n.line))
		}
	}
	return kept
}
