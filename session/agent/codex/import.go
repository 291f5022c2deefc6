package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"turnview/session/agent"
	"turnview/session/agent/internal/jsonrpc"
	"turnview/session/agent/internal/keeper"
	"turnview/session/internal/lines"
)

// maxForks ends a loop of threads that each claim to be a fork of the other.
const maxForks = 50

// A rollout is a thread's file, read. What shows comes from the model's own items, which every version
// of the format has; Codex's events add the prompts as typed, the ends of turns, and diffs.
type rollout struct {
	agent.Past
	// context is the items that the model would see next.
	context []json.RawMessage

	left  lines.Skipped
	line  int
	now   time.Time
	model string
	// kept counts the lines of the copy, and settled is where the last turn's reply ends, in it and in context.
	kept    int
	settled place
	before  []place
	// started is whether Codex has begun a turn, and prompted whether that has had its prompt.
	started, prompted bool
	diffs             map[string]string
}

type place struct {
	lines, inFile int
	context       []json.RawMessage
}

type payload struct {
	Type, Role, Name, Model, Message, Arguments, Input string
	CallID                                             string `json:"call_id"`
	Content, Summary                                   []part
	Output, Error                                      json.RawMessage
	Replacement                                        []json.RawMessage `json:"replacement_history"`
	Turns                                              int               `json:"num_turns"`
	Item                                               struct {
		Type, ID, Status string
		Content          []part
		Changes          map[string]struct {
			Type, Content string
			Diff          string `json:"unified_diff"`
			MovePath      string `json:"move_path"`
		}
	}
}

// Import reads a thread. Its copy has the lines that we use, and those of any thread that it was forked from.
func (Adapter) Import(file io.Reader) (agent.Past, error) {
	r, err := readRollout(file)
	r.Name, r.Skipped = nameOf(r.ID), r.left.Report()
	return r.Past, err
}

func readRollout(file io.Reader) (*rollout, error) {
	r := &rollout{left: lines.Skipped{}, now: time.UnixMilli(0), diffs: map[string]string{}}
	return r, r.read(file, 0)
}

func (r *rollout) read(file io.Reader, depth int) error {
	begun := false
	return lines.Each(file, keeper.MaxEventBytes, func(line []byte, number int, ended bool) error {
		if depth == 0 {
			r.line = number
		}
		if !begun {
			begun = true
			return r.begin(line, depth)
		}
		var entry struct {
			Type, Timestamp string
			Payload         json.RawMessage
		}
		var p payload
		if jsonrpc.Loosely(line, &entry) != nil || jsonrpc.Loosely(entry.Payload, &p) != nil {
			r.left.AddBad("not valid JSON", r.line, ended)
			return nil
		}
		if at, err := time.Parse(time.RFC3339Nano, entry.Timestamp); err == nil {
			r.now = at
		}
		if r.kept++; r.take(entry.Type, entry.Payload, p) {
			r.Record = append(append(r.Record, line...), '\n')
		} else {
			r.kept--
		}
		return nil
	})
}

func (r *rollout) begin(line []byte, depth int) error {
	h, ok := parseHeader(line)
	if !ok {
		return errNoHeader
	}
	if depth == 0 {
		first, err := json.Marshal(object{"type": "session_meta", "payload": object{"id": h.ID, "cwd": h.Cwd}})
		if err != nil {
			return err
		}
		r.ID, r.Project, r.Record, r.kept, r.settled.lines = h.ID, h.Cwd, fmt.Appendf(nil, "%s\n", first), 1, 1
	}
	if h.Base.Thread == "" {
		return nil
	}
	for _, path := range rollouts(h.Base.Thread) {
		if base, err := os.Open(path); err == nil && depth < maxForks {
			return errors.Join(r.read(io.LimitReader(base, h.Base.Bytes), depth+1), base.Close())
		} else if err == nil {
			_ = base.Close()
		}
	}
	r.left.Add(fmt.Sprintf("the turns of the thread %.40q, of which this is a fork, and which was not found", h.Base.Thread), r.line)
	return nil
}

// bookkeeping is the entries that have nothing to show.
var bookkeeping = []string{"session_meta", "world_state", "token_usage_record", "retained_context"}

// take reports whether the line is needed to resume.
func (r *rollout) take(kind string, raw json.RawMessage, p payload) bool {
	switch kind {
	case "response_item":
		return r.takeItem(raw, p)
	case "event_msg":
		return r.takeEvent(p)
	case "turn_context":
		r.model = p.Model
	case "compacted":
		summary, _ := json.Marshal(object{"type": "message", "role": "user", "content": []object{{"type": "input_text", "text": p.Message}}})
		if r.context = p.Replacement; r.context == nil {
			r.context = []json.RawMessage{summary}
		}
		r.add(agent.Event{Kind: agent.Notice, Text: agent.Compacted})
		return true
	default:
		if !slices.Contains(bookkeeping, kind) {
			r.left.Add(fmt.Sprintf("an unknown entry, %.40q", kind), r.line)
		}
	}
	return false
}

// add returns the turn that took the events, or one that is thrown away if there is none yet.
func (r *rollout) add(events ...agent.Event) *agent.PastTurn {
	if r.settled = (place{r.kept, r.line, r.context}); len(r.Turns) == 0 {
		return &agent.PastTurn{}
	}
	turn := &r.Turns[len(r.Turns)-1]
	turn.Events, turn.Ended = append(turn.Events, events...), r.now
	return turn
}

// harness is the start of what Codex tells the model in the person's name, and tells a new thread anew.
var harness = regexp.MustCompile(`^(<environment_context>|<user_instructions>|# AGENTS\.md instructions)`)

var (
	outputPreamble = regexp.MustCompile(`^(?:(?:Chunk ID|Wall time|Original token count|Exit code|Process \w+ with)[^\n]*\n)+Output:\n?`)
	badExit        = regexp.MustCompile(`(?:exited with code|Exit code:) [1-9]`)
)

func (r *rollout) takeItem(raw json.RawMessage, p payload) bool {
	if p.Role == "developer" || p.Role == "system" || p.Role == "user" && harness.MatchString(textOf(p.Content)) {
		return false
	}
	r.context = append(r.context, raw)
	id := fmt.Sprint("line ", r.kept)
	switch p.Type {
	case "message":
		// The summary of a compaction is a turn of Codex's with no prompt.
		if p.Role == "assistant" && (r.prompted || !r.started) {
			turn := r.add(agent.Event{Kind: agent.Answer, Item: id, Text: textOf(p.Content)})
			turn.Unfinished = turn.Unfinished && r.started
		}
	case "reasoning":
		r.add(agent.Event{Kind: agent.Thinking, Item: id, Text: textOf(p.Summary)})
	case "function_call", "custom_tool_call":
		var update plan
		if p.Name == "update_plan" && json.Unmarshal([]byte(p.Arguments), &update) == nil {
			r.add(update.event())
		} else {
			r.add(callOf(p))
		}
	case "function_call_output", "custom_tool_call_output":
		var output string
		var parts []part
		_, _ = json.Unmarshal(p.Output, &output), jsonrpc.Loosely(p.Output, &parts) // it is one or the other
		output = cmp.Or(output, textOf(parts))
		preamble, diff := outputPreamble.FindString(output), r.diffs[p.CallID]
		r.add(agent.Event{Kind: agent.ToolEnded, Item: p.CallID, Text: cmp.Or(diff, output[len(preamble):]), Diff: diff != "", Failed: badExit.MatchString(preamble)})
	default:
		r.left.Add(fmt.Sprintf("content of the type %.40q, which the model still sees", p.Type), r.line)
	}
	return true
}

func callOf(p payload) agent.Event {
	var args struct{ Cmd, Command any }
	_ = json.Unmarshal([]byte(p.Arguments), &args) // arguments of another shape are shown as they are
	call := agent.Event{Kind: agent.ToolStarted, Item: p.CallID, Tool: p.Name, Text: cmp.Or(p.Arguments, p.Input)}
	for _, command := range []any{args.Cmd, args.Command} {
		if words, ok := command.([]any); ok && len(words) == 3 && words[1] == "-lc" {
			command = words[2]
		}
		if text, ok := command.(string); ok {
			call.Tool, call.Text = "shell", text
			call.Action = agent.Commanding
		}
	}
	if p.Name == "apply_patch" {
		call.Action = agent.Editing
	}
	return call
}

func (r *rollout) takeEvent(p payload) bool {
	switch {
	case p.Type == "task_started":
		r.started, r.prompted = true, false
	case p.Type == "user_message", p.Item.Type == "UserMessage":
		r.takePrompt(cmp.Or(p.Message, textOf(p.Item.Content)))
	case p.Type == "task_complete" && r.prompted, p.Type == "turn_aborted" && r.prompted:
		turn := r.add()
		var failure turnError
		if turn.Unfinished, r.started = false, false; p.Type == "turn_aborted" {
			turn.Result = agent.ErrCancelled
		} else if jsonrpc.Loosely(p.Error, &failure) == nil && failure.Message != "" {
			turn.Result = errors.New("the model failed: " + failure.Message)
		}
	case p.Type == "thread_rolled_back" && p.Turns > 0 && len(r.Turns) > 0:
		kept := max(len(r.Turns)-p.Turns, 0)
		r.context, r.Turns, r.before = slices.Clip(r.before[kept].context), r.Turns[:kept], r.before[:kept]
		r.settled = place{r.kept, r.line, r.context}
	case p.Item.Type == "FileChange" && p.Item.Status == "completed":
		var changes []change
		for _, path := range slices.Sorted(maps.Keys(p.Item.Changes)) {
			stored := p.Item.Changes[path]
			c := change{Path: path, Diff: stored.Content + stored.Diff}
			c.Kind.Type, c.Kind.MovePath = stored.Type, stored.MovePath
			changes = append(changes, c)
		}
		r.diffs[p.Item.ID], _ = diffOf(r.Project, changes)
		return false
	default:
		return false
	}
	return true
}

func (r *rollout) takePrompt(text string) {
	if r.started && r.prompted {
		r.add(agent.Event{Kind: agent.Steered, Text: text})
		return
	}
	r.prompted, r.before = true, append(r.before, r.settled)
	r.Turns = append(r.Turns, agent.PastTurn{
		Prompt: strings.TrimSuffix(text, "\n"), Model: r.model, Before: r.settled.lines, BeforeInFile: r.settled.inFile, Started: r.now, Ended: r.now, Unfinished: true,
	})
}
