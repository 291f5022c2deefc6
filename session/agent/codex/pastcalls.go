package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"turnview/session/internal/adapter/jsonrpc"
)

// This file reads a rollout's tool calls into the items that a live turn has, so that both are shown by the same code.

// pastCalls is the state of that reading.
type pastCalls struct {
	// open holds the calls that have had no output yet, and known the id of every call.
	open  map[string]*item
	known map[string]bool
	// script is the JavaScript that is running, if any, and recorded holds the types of its calls that Codex has recorded.
	script   *payload
	recorded []string
	// commands holds those that went on in the background, by the id of their process.
	commands   map[string]string
	lastSearch string
}

// A pastItem is Codex's own record of a call, as an item or as an event. Which fields it has depends on its Type.
type pastItem struct {
	Type, ID, Status string
	Content          []part
	Command          any
	Output           string `json:"aggregated_output"`
	ExitCode         int    `json:"exit_code"`
	Success          *bool
	Changes          map[string]struct {
		Type, Content string
		Diff          string `json:"unified_diff"`
		MovePath      string `json:"move_path"`
	}
	Query        string
	Action       webAction
	Server, Tool string
	Arguments    json.RawMessage
	Result       toolResult
}

var liveTypes = map[string]string{
	"CommandExecution": "commandExecution", "exec_command_end": "commandExecution", "FileChange": "fileChange", "patch_apply_end": "fileChange",
	"WebSearch": "webSearch", "web_search_end": "webSearch", "web_search_call": "webSearch", "McpToolCall": "mcpToolCall",
}

func (p pastItem) live() *item {
	it := &item{
		Type: liveTypes[p.Type], ID: p.ID, Status: p.Status, Command: commandLine(p.Command), AggregatedOutput: p.Output, ExitCode: p.ExitCode,
		Query: p.Query, Action: p.Action, Server: p.Server, Tool: p.Tool, Arguments: p.Arguments, Result: p.Result,
	}
	if p.Success != nil && !*p.Success {
		it.Status = "failed"
	}
	for _, path := range slices.Sorted(maps.Keys(p.Changes)) {
		stored := p.Changes[path]
		c := change{Path: path, Diff: stored.Content + stored.Diff}
		c.Kind.Type = stored.Type
		c.Kind.MovePath = stored.MovePath
		it.Changes = append(it.Changes, c)
	}
	return it
}

// commandLine takes a string or a list of words, and leaves out a shell that is only there to run a line.
func commandLine(command any) string {
	var words []string
	switch command := command.(type) {
	case string:
		return command
	case []any:
		for _, word := range command {
			words = append(words, fmt.Sprint(word))
		}
	}
	if len(words) == 3 && (words[1] == "-lc" || words[1] == "-c") && strings.HasSuffix(words[0], "sh") {
		return words[2]
	}
	return strings.Join(words, " ")
}

// takeRecorded takes Codex's own record of a call. For one that the model has made directly, that only adds the true diff.
func (r *rollout) takeRecorded(recorded pastItem) {
	it := recorded.live()
	if open := r.calls.open[it.ID]; open != nil && len(it.Changes) > 0 {
		open.Changes = it.Changes
	}
	if it.Type == "" || r.calls.known[it.ID] {
		return
	}
	it.ID = fmt.Sprint("line ", r.line)
	call, _ := it.call(r.Project)
	if it.Type == "webSearch" {
		if call.Text == r.calls.lastSearch { // a rollout may have one search as an event and as an item
			return
		}
		r.calls.lastSearch = call.Text
	}
	r.calls.recorded = append(r.calls.recorded, it.Type)
	r.add(call, it.ending(r.Project))
}

func (r *rollout) startCall(p payload) {
	r.calls.known[p.CallID] = true
	r.calls.lastSearch = ""
	var update plan
	switch {
	case p.Name == "update_plan" && json.Unmarshal([]byte(p.Arguments), &update) == nil:
		r.add(update.event())
	case p.Name == "exec" && p.Input != "":
		r.endScript()
		r.calls.script = &p
		r.calls.recorded = nil
	case p.Name != "wait_agent":
		r.openCall(p.CallID, r.itemOf(p))
	}
}

func (r *rollout) openCall(id string, it *item) {
	it.ID = id
	r.calls.open[id] = it
	call, _ := it.call(r.Project)
	r.add(call)
}

func (r *rollout) itemOf(p payload) *item {
	var args struct {
		Cmd, Command       any
		Input, Path, Chars string
		Task               string `json:"task_name"`
		Session            int    `json:"session_id"`
	}
	_ = jsonrpc.Loosely([]byte(p.Arguments), &args) // arguments of another shape are shown as they are
	command := cmp.Or(commandLine(args.Cmd), commandLine(args.Command), commandLine(p.Action.Command))
	running := cmp.Or(r.calls.commands[strconv.Itoa(args.Session)], "a command")
	switch {
	case p.Name == "apply_patch", strings.HasPrefix(command, "apply_patch"):
		return &item{Type: "fileChange", Changes: changesIn(cmp.Or(p.Input, args.Input, command))}
	case command != "":
		return &item{Type: "commandExecution", Command: command}
	case p.Name == "write_stdin" && args.Chars == "":
		return &item{Type: pastCall, Tool: "wait for", Prompt: running}
	case p.Name == "write_stdin":
		return &item{Type: pastCall, Tool: "type into", Prompt: running + "\n" + strings.TrimSuffix(args.Chars, "\n")}
	case p.Name == "view_image":
		return &item{Type: "imageView", Path: args.Path}
	case p.Name == "spawn_agent":
		return &item{Type: pastHelper, Prompt: args.Task}
	default:
		return &item{Type: pastCall, Tool: p.Name, Prompt: cmp.Or(p.Arguments, p.Input)}
	}
}

var (
	// outputHeaders matches what Codex writes above a call's output. A command in it may have many lines.
	outputHeaders = regexp.MustCompile(`^(?:Command: (?s:.*?)\n)?(?:(?:Chunk ID|Wall time|Original token count|Total output lines|Exit code|Process \w+ with|Script \w+)[^\n]*\n)+Output:\n*`)
	// notCarriedOut matches what Codex writes in place of any output, with no status beside it.
	notCarriedOut = regexp.MustCompile(`^(execution error|failed in sandbox|exec command rejected|exec_command failed|apply_patch verification failed|patch rejected)`)
	exitHeader    = regexp.MustCompile(`(?m)^(?:Process exited with code|Exit code:) (-?\d+)$`)
	runningHeader = regexp.MustCompile(`(?m)^Process running with session ID (\d+)$`)
)

// readOutput takes a call's output out of the forms in which Codex has given it to the model.
func (r *rollout) readOutput(it *item, raw json.RawMessage) {
	var output string
	var parts []part
	_, _ = json.Unmarshal(raw, &output), jsonrpc.Loosely(raw, &parts) // it is one or the other
	output = cmp.Or(output, textOf(parts))
	it.Result.Content = slices.DeleteFunc(parts, func(p part) bool { return p.URL == "" })
	headers := outputHeaders.FindString(output)
	it.AggregatedOutput = output[len(headers):]
	if found := exitHeader.FindStringSubmatch(headers); found != nil {
		it.ExitCode, _ = strconv.Atoi(found[1])
	}
	if found := runningHeader.FindStringSubmatch(headers); found != nil && it.Command != "" {
		r.calls.commands[found[1]] = it.Command
		it.AggregatedOutput = withLine(it.AggregatedOutput, goesOn)
	}
	if strings.HasPrefix(headers, "Script failed") {
		it.Status = "failed"
	}

	// A script may print the result of view_image, where otherwise it passes the image on.
	var printed part
	if it.Tool == "view_image" && json.Unmarshal([]byte(it.AggregatedOutput), &printed) == nil && printed.URL != "" {
		it.Result.Content = append(it.Result.Content, printed)
		it.AggregatedOutput = ""
	}

	var wrapped struct {
		Output   *string
		ExitCode int `json:"exit_code"`
		Metadata struct {
			ExitCode int `json:"exit_code"`
		}
	}
	// Under a command's headers, such JSON is the command's own.
	mayBeWrapped := it.Type != pastCall && (headers == "" || strings.HasPrefix(headers, "Script"))
	if mayBeWrapped && json.Unmarshal([]byte(it.AggregatedOutput), &wrapped) == nil && wrapped.Output != nil {
		it.AggregatedOutput = *wrapped.Output
		it.ExitCode = cmp.Or(wrapped.ExitCode, wrapped.Metadata.ExitCode)
	}
	if it.Type == "fileChange" && it.ExitCode != 0 || notCarriedOut.MatchString(output) {
		it.Status = "failed"
	}
}

func (r *rollout) endCall(p payload) {
	if script := r.calls.script; script != nil && script.CallID == p.CallID {
		result := &item{}
		r.readOutput(result, p.Output)
		r.endScript()
		if r.calls.open[p.CallID] == nil && result.Status == "failed" {
			r.openCall(p.CallID, &item{Type: pastCall, Tool: "script"})
		}
	}
	it := r.calls.open[p.CallID]
	if it == nil {
		return
	}
	delete(r.calls.open, p.CallID)
	r.readOutput(it, p.Output)
	if it.Type == pastHelper {
		it.AggregatedOutput = "Its work is in a thread of its own, which is not imported."
	}
	r.add(it.ending(r.Project))
}

const jsString = `"(?:[^"\\]|\\.)*"`

var (
	scriptCall    = regexp.MustCompile(`tools\.(\w+)\(`)
	scriptCommand = regexp.MustCompile(`"?cmd"?\s*:\s*(` + jsString + `)`)
	scriptPatch   = regexp.MustCompile(`"\*\*\* Begin Patch(?:[^"\\]|\\.)*"|` + "`\\*\\*\\* Begin Patch[^`]*`")
	scriptStep    = regexp.MustCompile(`"?step"?\s*:\s*(` + jsString + `)\s*,\s*"?status"?\s*:\s*"(\w+)"`)
)

func unquote(literal string) string {
	var text string
	if json.Unmarshal([]byte(literal), &text) != nil {
		return literal[1 : len(literal)-1]
	}
	return text
}

// endLostScript is endScript for one whose turn was cut short. The present line is no part of that turn.
func (r *rollout) endLostScript() {
	if r.Len() > 0 {
		turn := r.Last()
		defer func(settled place, ended time.Time) { r.settled, turn.Ended = settled, ended }(r.settled, turn.Ended)
	}
	r.endScript()
}

// endScript names a script by the calls that Codex has not recorded, such as one that was refused or never ended.
func (r *rollout) endScript() {
	script := r.calls.script
	r.calls.script = nil
	if script == nil {
		return
	}
	var update plan
	for _, step := range scriptStep.FindAllStringSubmatch(script.Input, -1) {
		update.Plan = append(update.Plan, planStep{unquote(step[1]), step[2]})
	}
	if len(update.Plan) > 0 {
		r.add(update.event())
	}
	var tools, commands []string
	for _, call := range scriptCall.FindAllStringSubmatch(script.Input, -1) {
		tools = append(tools, call[1])
	}
	for _, command := range scriptCommand.FindAllStringSubmatch(script.Input, -1) {
		commands = append(commands, unquote(command[1]))
	}
	recorded := r.calls.recorded
	switch patch := scriptPatch.FindString(script.Input); {
	case len(commands) > 0 && !slices.Contains(recorded, "commandExecution"):
		r.openCall(script.CallID, &item{Type: "commandExecution", Command: strings.Join(commands, "\n")})
	case patch != "" && !slices.Contains(recorded, "fileChange"):
		r.openCall(script.CallID, &item{Type: "fileChange", Changes: changesIn(unquote(patch))})
	case len(recorded) > 0, slices.Equal(tools, []string{"update_plan"}) && len(update.Plan) > 0:
	case len(tools) > 0:
		r.openCall(script.CallID, &item{Type: pastCall, Tool: strings.ReplaceAll(strings.Join(slices.Compact(tools), ", "), "__", ".")})
	default:
		r.openCall(script.CallID, &item{Type: pastCall, Tool: "script", Prompt: script.Input})
	}
}

var patchHeading = regexp.MustCompile(`^\*\*\* (Add|Delete|Update) File: (.*)`)

// changesIn reads the patch that the model has written. Its hunks have no line numbers.
func changesIn(patch string) (changes []change) {
	for line := range strings.Lines(patch) {
		if found := patchHeading.FindStringSubmatch(line); found != nil {
			c := change{Path: strings.TrimSpace(found[2])}
			c.Kind.Type = strings.ToLower(found[1])
			changes = append(changes, c)
			continue
		}
		if strings.HasPrefix(line, "*** End Patch") {
			break
		}
		if len(changes) == 0 {
			continue
		}
		switch last := &changes[len(changes)-1]; {
		case strings.HasPrefix(line, "*** Move to: "):
			last.Kind.MovePath = strings.TrimSpace(strings.TrimPrefix(line, "*** Move to: "))
		case strings.HasPrefix(line, "*** "):
		case last.Kind.Type == "add":
			last.Diff += strings.TrimPrefix(line, "+")
		case last.Diff == "" && !strings.HasPrefix(line, "@@"):
			last.Diff = "@@\n" + line
		default:
			last.Diff += line
		}
	}
	return changes
}
