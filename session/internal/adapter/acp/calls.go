package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
)

// A Call is a tool call as it now stands. Its Meta is that of the latest update alone.
type Call struct {
	sdk.SessionUpdateToolCall
	// Session is the agent's id for the one that makes the call.
	Session string
	// Parent is the call of the sub-agent that makes this one.
	Parent string
	// Output takes the place of the Content's text.
	Output     string
	ExitStatus int

	folder                  string
	started, allowed, ended bool
	// shown is the output that has been passed on, and approved the diff that a card has shown.
	shown, approved string
}

// Input has the fields of a call's input that many agents share.
type Input struct {
	Command                           any
	Pattern, Query, URL, Prompt, Plan string
	ReplaceAll                        bool
	ReplaceEvery                      bool `json:"replace_all"`
	Todos                             []struct {
		Content, Description string
		Status               sdk.PlanEntryStatus
	}
}

func (c *Call) input() (input Input) {
	_ = jsonrpc.Loosely(c.RawInput, &input) // each agent has its own shape
	return input
}

// ReadMeta decodes what fits of the latest update's Meta.
func (c *Call) ReadMeta(into any) {
	data, _ := json.Marshal(c.Meta) // it has come from JSON
	_ = jsonrpc.Loosely(data, into)
}

// IsOver reports whether the agent has completed the call, or failed it.
func (c *Call) IsOver() bool {
	return c.Status == sdk.ToolCallStatusCompleted || c.Status == sdk.ToolCallStatusFailed
}

func (r *run) callOf(id sdk.ToolCallId) *Call {
	if r.calls[id] == nil {
		r.calls[id] = &Call{SessionUpdateToolCall: sdk.SessionUpdateToolCall{ToolCallId: id}, Session: string(r.id), folder: r.folder}
		r.last = agent.ToolStarted
	}
	return r.calls[id]
}

func (r *run) inTool() bool {
	for _, c := range r.calls {
		if !c.ended {
			return true
		}
	}
	return false
}

func patch[T any](field *T, change sdk.Patch[T]) {
	if value, set := change.Value(); set {
		*field = value
	}
}

func (r *run) amend(ctx context.Context, u sdk.ToolCallUpdate) *Call {
	c := r.callOf(u.ToolCallId)
	wasPending := c.Status == sdk.ToolCallStatusPending
	patch(&c.Status, u.Status)
	if wasPending && c.Status != sdk.ToolCallStatusPending {
		c.dropExplanation()
	}
	patch(&c.Kind, u.Kind)
	patch(&c.Title, u.Title)
	patch(&c.Content, u.Content)
	patch(&c.Locations, u.Locations)
	patch(&c.RawInput, u.RawInput)
	patch(&c.RawOutput, u.RawOutput)
	c.Meta, _ = u.Meta.Value()
	r.mend(ctx, c)
	return c
}

// dropExplanation removes the text that came before a call ran, which is no output.
func (c *Call) dropExplanation() {
	c.Content = slices.DeleteFunc(c.Content, func(content sdk.ToolCallContent) bool { return content.Diff == nil })
}

// mend reads the extension in which agents report a terminal of their own, and then asks the Profile.
func (r *run) mend(ctx context.Context, c *Call) {
	if c.ended {
		return
	}
	var terminal struct {
		Output struct{ Data string } `json:"terminal_output"`
		Delta  struct{ Data string } `json:"terminal_output_delta"`
		Exit   struct {
			Code int `json:"exit_code"`
		} `json:"terminal_exit"`
	}
	c.ReadMeta(&terminal)
	c.Output += terminal.Output.Data + terminal.Delta.Data
	c.ExitStatus = cmp.Or(terminal.Exit.Code, c.ExitStatus)
	if r.profile.Mend != nil {
		r.profile.Mend(ctx, c)
	}
}

// isSubAgent goes by the input, since the protocol has no kind for one.
func (c *Call) isSubAgent() bool { return c.Kind == sdk.ToolKindThink && c.input().Prompt != "" }

func (c *Call) tool() string {
	switch {
	case c.isSubAgent():
		return "agent"
	case c.Kind == sdk.ToolKindExecute:
		return "shell"
	case c.Kind == "" || c.Kind == sdk.ToolKindOther:
		return "tool"
	default:
		return string(c.Kind)
	}
}

var actions = map[sdk.ToolKind]agent.Action{
	sdk.ToolKindRead: agent.Reading, sdk.ToolKindSearch: agent.Searching, sdk.ToolKindExecute: agent.Commanding, sdk.ToolKindFetch: agent.Browsing,
	sdk.ToolKindEdit: agent.Editing, sdk.ToolKindDelete: agent.Editing, sdk.ToolKindMove: agent.Editing,
}

func (c *Call) action() agent.Action {
	if c.isSubAgent() {
		return agent.Delegating
	}
	return actions[c.Kind]
}

// subject prefers the input to the title, which is often only the tool's name, or has a verb that the history adds too.
func (c *Call) subject() (subject string) {
	switch input := c.input(); c.action() {
	case agent.Commanding:
		return cmp.Or(commandLine(input.Command), c.Title)
	case agent.Reading, agent.Editing:
		subject = strings.Join(c.paths(), ", ")
	case agent.Searching, agent.Browsing:
		subject = cmp.Or(input.Pattern, input.Query, input.URL)
	}
	return strings.ReplaceAll(cmp.Or(subject, c.Title), c.folder+string(filepath.Separator), "")
}

// hasInput reports whether a pending call is known well enough to be shown.
func (c *Call) hasInput() bool {
	if c.Kind == sdk.ToolKindExecute {
		return c.input().Command != nil
	}
	var fields map[string]any
	_ = jsonrpc.Loosely(c.RawInput, &fields)
	return len(fields) > 0 && (c.Kind != sdk.ToolKindThink || c.isSubAgent())
}

func (r *run) begin(c *Call) {
	if !c.started {
		c.started = true
		r.turn.Emit(agent.Event{Kind: agent.ToolStarted, Item: string(c.ToolCallId), Tool: c.tool(), Text: c.subject(), Action: c.action(), Parent: c.Parent})
	}
}

// showsAsPlan reports whether a call only lists steps or proposes a plan, and has not failed at that.
func (c *Call) showsAsPlan() bool {
	isList := c.input().Todos != nil && c.action() == ""
	return !c.started && c.Status != sdk.ToolCallStatusFailed && (isList || c.Kind == sdk.ToolKindSwitchMode)
}

func (r *run) show(c *Call) {
	pending := c.Status == sdk.ToolCallStatusPending
	switch {
	case c.ended, pending && !c.hasInput():
	case c.showsAsPlan():
		if c.IsOver() {
			r.showSteps(c)
		}
	case c.IsOver():
		r.begin(c)
		r.end(c)
	default:
		r.begin(c)
		if text := c.text(); !pending && text != c.shown {
			more, continues := strings.CutPrefix(text, c.shown)
			c.shown = text
			r.turn.Emit(agent.Event{Kind: agent.ToolOutput, Item: string(c.ToolCallId), Text: more, Replace: !continues})
		}
	}
}

func (r *run) showSteps(c *Call) {
	c.ended = true
	var steps []agent.Step
	for _, todo := range c.input().Todos {
		if todo.Status != "cancelled" {
			steps = append(steps, stepOf(cmp.Or(todo.Content, todo.Description), todo.Status))
		}
	}
	if len(steps) > 0 {
		r.turn.Emit(agent.Checklist("", steps))
	}
}

func (r *run) end(c *Call) {
	output, exitStatus := outputIn(c.RawOutput)
	event := agent.Event{Kind: agent.ToolEnded, Item: string(c.ToolCallId), Text: cmp.Or(c.text(), output), ExitStatus: cmp.Or(c.ExitStatus, exitStatus)}
	// Agents call a command completed once it has been run, whatever came of it.
	cutShort := c.Kind == sdk.ToolKindExecute && r.turn.Cancelled()
	event.Failed = c.Status == sdk.ToolCallStatusFailed || event.ExitStatus != 0 || cutShort
	if event.ExitStatus != 0 {
		event.Text = strings.TrimLeft(fmt.Sprint(strings.TrimSuffix(event.Text, "\n"), "\nExit status ", event.ExitStatus), "\n")
	}
	for _, content := range c.Content {
		if content.Content != nil && content.Content.Content.Image != nil {
			event.Images = append(event.Images, agent.ImageFromBase64(content.Content.Content.Image.Data))
		}
	}
	if !event.Failed {
		if diff := cmp.Or(c.approved, c.diff(madeDiff)); diff != "" {
			event.Text = diff
			event.Diff = true
		}
	}
	*c = Call{SessionUpdateToolCall: sdk.SessionUpdateToolCall{ToolCallId: c.ToolCallId}, Session: c.Session, folder: c.folder, started: true, ended: true} // a turn may make thousands
	r.turn.Emit(event)
}

func (c *Call) text() string { return cmp.Or(c.Output, c.ContentText()) }

// ContentText returns the text in the call's Content.
func (c *Call) ContentText() string {
	var parts []string
	for _, content := range c.Content {
		if content.Content != nil {
			parts = append(parts, unfenced(textOf(content.Content.Content)))
		}
	}
	return strings.Join(parts, "\n")
}

// unfenced takes output out of the Markdown that agents put around it for editors.
func unfenced(text string) string {
	opening, rest, _ := strings.Cut(text, "\n")
	if inside, closed := strings.CutSuffix(strings.TrimSuffix(rest, "\n"), "```"); closed && strings.HasPrefix(opening, "```") && !strings.HasPrefix(opening, "````") {
		return strings.TrimSuffix(inside, "\n")
	}
	return text
}

// outputIn knows the usual shapes of an output that the protocol leaves open.
func outputIn(raw json.RawMessage) (output string, exitStatus int) {
	var fields struct {
		Output, Error string
		Aggregated    string `json:"aggregated_output"`
		ExitCode      int    `json:"exit_code"`
		Metadata      struct{ Exit int }
	}
	_, _ = json.Unmarshal(raw, &fields.Output), jsonrpc.Loosely(raw, &fields) // at most one of them fits
	return cmp.Or(fields.Aggregated, fields.Output, fields.Error), cmp.Or(fields.ExitCode, fields.Metadata.Exit)
}

var (
	shellWrapper = regexp.MustCompile(`^(/usr)?/bin/(ba|z|da)?sh -l?c$`)
	plainWord    = regexp.MustCompile(`^[\w./=:@%+,-]+$`)
)

func commandLine(command any) string {
	line, _ := command.(string)
	list, _ := command.([]any)
	var words []string
	for _, item := range list {
		word := fmt.Sprint(item)
		if len(list) == 3 && len(words) == 2 && shellWrapper.MatchString(strings.Join(words, " ")) {
			return word
		} else if !plainWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		words = append(words, word)
	}
	return line + strings.Join(words, " ")
}
