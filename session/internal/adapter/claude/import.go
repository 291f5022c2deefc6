package claude

import (
	"cmp"
	"encoding/json"
	"io"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
	"turnview/session/internal/keeper"
	"turnview/session/internal/lines"
)

// An entry is a line of a transcript. Those with a UUID form a tree.
type entry struct {
	header
	UUID, ParentUUID, LogicalParentUUID string
	Subtype, Timestamp, Content         string
	Message                             message
	ToolUseResult                       json.RawMessage
	Attachment                          struct {
		Type   string
		Prompt blocks
	}
	IsMeta, IsCompactSummary, IsAPIErrorMessage bool
	CustomTitle, AITitle, Summary               string

	// line is its number in the file, and before how many lines of the copy come before it.
	line, before int
}

func (e entry) time() time.Time {
	at, _ := time.Parse(time.RFC3339Nano, e.Timestamp)
	return at
}

// Import reads the transcript's current branch. The copy has every line that is whole, other branches too.
func (Adapter) Import(file io.Reader) (past agent.Past, err error) {
	var entries []entry
	var chosenName, madeName string
	var copied int
	seen := map[string]bool{}
	left := lines.Skipped{}
	err = lines.Each(file, keeper.MaxEventBytes, func(data []byte, number int, ended bool) error {
		e := entry{line: number, before: copied}
		if jsonrpc.Loosely(data, &e) != nil || e.Type == "" {
			left.AddBad("not a line of a transcript", number, ended)
			return nil
		}
		past.Record = append(append(past.Record, data...), '\n')
		copied++
		chosenName = cmp.Or(e.CustomTitle, chosenName)
		madeName = cmp.Or(e.AITitle, e.Summary, madeName)
		switch {
		case e.IsSidechain && e.isMessage():
			left.Add("a sub-agent's own messages", number)
		case e.UUID != "" && !e.IsSidechain && !seen[e.UUID]: // a compaction may write a message again
			seen[e.UUID] = true
			entries = append(entries, e)
		}
		if e.isMessage() {
			past.ID = cmp.Or(past.ID, e.SessionID)
			past.Project = cmp.Or(past.Project, e.Cwd)
		}
		return nil
	})
	past.Name = cmp.Or(chosenName, madeName)
	past.Turns = replay(currentTurns(entries, left), past.Project)
	past.Skipped = left.Report()
	return past, err
}

// currentTurns returns the entries of the prompts that lead to the last message, which is where Claude Code goes on.
// It keeps all that is under such a prompt, since calls that ran side by side are branches too.
func currentTurns(entries []entry, left lines.Skipped) (kept []entry) {
	const none = -1
	// promptOf is the index of the prompt that each entry is under, and earlier that of the prompt before each prompt.
	promptOf := make([]int, len(entries))
	earlier := map[int]int{}
	byID := map[string]int{}
	last := none
	for i, e := range entries {
		parent, known := byID[cmp.Or(e.ParentUUID, e.LogicalParentUUID)]
		if !known {
			parent = i - 1
		}
		promptOf[i] = none
		if parent >= 0 {
			promptOf[i] = promptOf[parent]
		}
		if _, isPrompt := e.prompt(); isPrompt {
			earlier[i] = promptOf[i]
			promptOf[i] = i
		}
		byID[e.UUID] = i
		if e.isMessage() {
			last = promptOf[i]
		}
	}
	current := map[int]bool{}
	for i := last; i != none; i = earlier[i] {
		current[i] = true
	}
	for i, e := range entries {
		if current[promptOf[i]] {
			kept = append(kept, e)
		} else if promptOf[i] != none && e.isMessage() {
			left.Add("on another branch", e.line)
		}
	}
	return kept
}
