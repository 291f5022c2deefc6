package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
	"turnview/session/internal/adapter/past"
	"turnview/session/internal/keeper"
	"turnview/session/internal/lines"
)

// maxForks ends a loop of threads that each claim to be a fork of the other.
const maxForks = 50

// A rollout is a thread's file, read. What shows comes from the model's own items, which every version
// of the format has; Codex's events add the prompts as typed, the ends of turns, and diffs.
type rollout struct {
	// promptImages are those of the last message from the person, which comes before the event that announces it.
	promptImages []agent.Image
	*past.Session
	// context is the items that the model would see next. It is only kept with wantsContext, since it may be most of the file.
	context      []json.RawMessage
	wantsContext bool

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
	calls             pastCalls
	// bare is whether the file has the first format, whose lines are items with nothing around them.
	bare bool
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
	Item                                               pastItem
	Action                                             webAction
}

// Import reads a thread. Its copy has the lines that we use, and those of any thread that it was forked from.
func (a Adapter) Import(file io.Reader) (agent.Past, error) { return past.Import(a, file) }

// ReadSession is Import for Turnview's own use.
func (Adapter) ReadSession(file io.Reader, into *past.Session) error {
	r := newRollout(into)
	err := r.read(file, 0)
	r.endLostScript()
	r.Name, r.Skipped = nameOf(r.ID), r.left.Report()
	return err
}

// contextOf returns the items that the model would see next in a thread.
func contextOf(file io.Reader) ([]json.RawMessage, error) {
	r := newRollout(past.New(""))
	r.wantsContext = true
	err := r.read(file, 0)
	return r.context, err
}

func newRollout(into *past.Session) *rollout {
	calls := pastCalls{open: map[string]*item{}, known: map[string]bool{}, commands: map[string]string{}}
	return &rollout{Session: into, left: lines.Skipped{}, now: time.UnixMilli(0), calls: calls}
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
		if !json.Valid(line) {
			r.left.AddBad("not valid JSON", r.line, ended)
			return nil
		}
		for _, line := range r.inPresentFormat(line) {
			r.takeLine(line)
		}
		return nil
	})
}

// inPresentFormat gives a line of the first format the entry around it, and a prompt the event that announces it.
func (r *rollout) inPresentFormat(line []byte) (entries [][]byte) {
	if !r.bare {
		return [][]byte{line}
	}
	var p payload
	if _ = jsonrpc.Loosely(line, &p); p.Type == "" { // a note of the state
		return nil
	}
	add := func(kind string, content any) {
		entry, _ := json.Marshal(object{"type": kind, "payload": content}) // it has been read as JSON already
		entries = append(entries, entry)
	}
	add("response_item", json.RawMessage(line))
	if text := textOf(p.Content); p.Role == "user" && !harness.MatchString(text) {
		add("event_msg", object{"type": "user_message", "message": text})
	}
	return entries
}

func (r *rollout) takeLine(line []byte) {
	var entry struct {
		Type, Timestamp string
		Payload         json.RawMessage
	}
	var p payload
	_, _ = jsonrpc.Loosely(line, &entry), jsonrpc.Loosely(entry.Payload, &p) // the line is valid, and what does not fit is left empty
	if at, err := time.Parse(time.RFC3339Nano, entry.Timestamp); err == nil {
		r.now = at
	}
	r.kept++
	if r.take(entry.Type, entry.Payload, p) {
		r.Keep(line)
	} else {
		r.kept--
	}
}

func (r *rollout) begin(line []byte, depth int) error {
	h, ok := parseHeader(line)
	if !ok {
		return errNoHeader
	}
	if depth == 0 {
		if h.bare {
			r.bare = true
			r.now, _ = time.Parse(time.RFC3339Nano, h.Timestamp)
		}
		first, err := json.Marshal(object{"type": "session_meta", "payload": object{"id": h.ID, "cwd": h.Cwd}})
		if err != nil {
			return err
		}
		r.ID, r.Project = h.ID, h.Cwd
		r.Keep(first)
		r.kept, r.settled.lines = 1, 1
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
		return r.takeEvent(raw, p)
	case "turn_context":
		r.model = p.Model
	case "compacted":
		if r.wantsContext {
			r.context = p.compactedContext()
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

func (p payload) compactedContext() []json.RawMessage {
	if p.Replacement != nil {
		return p.Replacement
	}
	summary, _ := json.Marshal(object{"type": "message", "role": "user", "content": []object{{"type": "input_text", "text": p.Message}}})
	return []json.RawMessage{summary}
}

// add returns the turn that took the events, or one that is thrown away if there is none yet.
func (r *rollout) add(events ...agent.Event) *agent.PastTurn {
	if r.settled = (place{r.kept, r.line, r.context}); r.Len() == 0 {
		return &agent.PastTurn{}
	}
	turn := r.Last()
	turn.Events, turn.Ended = append(turn.Events, events...), r.now
	return turn
}

// harness is the start of what Codex tells the model in the person's name, and tells a new thread anew.
var harness = regexp.MustCompile(`^(<environment_context>|<user_instructions>|# AGENTS\.md instructions)`)

// goalPrompt starts what Codex tells the model when it begins a turn towards a goal.
const goalPrompt = `<codex_internal_context source="goal"`

func (r *rollout) takeItem(raw json.RawMessage, p payload) bool {
	if p.Role == "developer" || p.Role == "system" || p.Role == "user" && harness.MatchString(textOf(p.Content)) {
		return false
	}
	if r.wantsContext {
		r.context = append(r.context, raw)
	}
	id := fmt.Sprint("line ", r.kept)
	switch p.Type {
	case "message":
		if p.Role == "user" {
			r.promptImages = imagesIn(p.Content)
		}
		if p.Role == "user" && strings.HasPrefix(textOf(p.Content), goalPrompt) && !r.prompted && r.Len() > 0 {
			r.prompted = true
			r.add(agent.Event{Kind: agent.Notice, Text: "Codex went on towards its goal."}).Unfinished = true
		}
		// The summary of a compaction is a turn of Codex's with no prompt.
		if p.Role == "assistant" && (r.prompted || !r.started) {
			turn := r.add(agent.Event{Kind: agent.Answer, Item: id, Text: textOf(p.Content)})
			turn.Unfinished = turn.Unfinished && r.started
		}
	case "reasoning":
		r.add(agent.Event{Kind: agent.Thinking, Item: id, Text: textOf(p.Summary)})
	case "function_call", "custom_tool_call", "local_shell_call":
		r.startCall(p)
	case "function_call_output", "custom_tool_call_output":
		r.endCall(p)
	case "web_search_call":
		r.takeRecorded(pastItem{Type: p.Type, Action: p.Action})
	default:
		r.left.Add(fmt.Sprintf("content of the type %.40q, which the model still sees", p.Type), r.line)
	}
	return true
}

func (r *rollout) takeEvent(raw json.RawMessage, p payload) bool {
	switch {
	case p.Type == "task_started":
		r.started, r.prompted = true, false
	case p.Type == "user_message", p.Item.Type == "UserMessage":
		r.takePrompt(cmp.Or(p.Message, textOf(p.Item.Content)))
		if len(r.promptImages) > 0 {
			r.add(agent.Event{Kind: agent.Attached, Images: r.promptImages})
			r.promptImages = nil
		}
	case p.Type == "task_complete" && r.prompted, p.Type == "turn_aborted" && r.prompted:
		r.endScript()
		turn := r.add()
		var failure turnError
		if turn.Unfinished, r.started = false, false; p.Type == "turn_aborted" {
			turn.Result = agent.ErrCancelled
		} else if jsonrpc.Loosely(p.Error, &failure) == nil && failure.Message != "" {
			turn.Result = errors.New("the model failed: " + failure.Message)
		}
	case p.Type == "thread_rolled_back" && p.Turns > 0 && r.Len() > 0:
		kept := max(r.Len()-p.Turns, 0)
		r.context, r.before = slices.Clip(r.before[kept].context), r.before[:kept]
		r.Truncate(kept)
		r.settled = place{r.kept, r.line, r.context}
	case p.Type == "item_completed":
		r.takeRecorded(p.Item)
		return false
	case liveTypes[p.Type] != "":
		var event pastItem
		_ = jsonrpc.Loosely(raw, &event) // it has been read once already
		event.ID = p.CallID
		r.takeRecorded(event)
		return false
	default:
		return false
	}
	return true
}

// requestHeading comes before the person's own words, in a prompt to which an editor has added its context.
const requestHeading = "## My request for Codex:"

func (r *rollout) takePrompt(text string) {
	if r.started && r.prompted {
		r.add(agent.Event{Kind: agent.Steered, Text: text})
		return
	}
	r.endLostScript()
	_, request, _ := strings.Cut(text, requestHeading)
	r.prompted, r.before = true, append(r.before, r.settled)
	r.Add(agent.PastTurn{
		Prompt: strings.TrimSuffix(text, "\n"), Request: request, Model: r.model,
		Before: r.settled.lines, BeforeInFile: r.settled.inFile, Started: r.now, Ended: r.now, Unfinished: true,
	})
}
