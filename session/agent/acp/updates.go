package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	sdk "github.com/coder/acp-go-sdk"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
)

func (r *run) update(u sdk.SessionUpdate) error {
	var event agent.Event
	var started *sdk.SessionUpdateToolCall
	switch {
	case u.AgentMessageChunk != nil:
		event = r.chunk(agent.Answer, u.AgentMessageChunk.MessageId, u.AgentMessageChunk.Content)
	case u.AgentThoughtChunk != nil:
		event = r.chunk(agent.Thinking, u.AgentThoughtChunk.MessageId, u.AgentThoughtChunk.Content)
	case u.Plan != nil:
		var steps []agent.Step
		for _, e := range u.Plan.Entries {
			steps = append(steps, agent.Step{Text: e.Content, Active: e.Status == sdk.PlanEntryStatusInProgress, Done: e.Status == sdk.PlanEntryStatusCompleted})
		}
		event = agent.Checklist("", steps)
	case u.ToolCall != nil:
		started = u.ToolCall
	case u.ToolCallUpdate != nil:
		// One that we do not know is about a command that an earlier turn left behind.
		if t := u.ToolCallUpdate; r.calls[t.ToolCallId] != nil {
			r.amend(sdk.ToolCallUpdate{
				ToolCallId: t.ToolCallId, Kind: t.Kind, Title: t.Title, Status: t.Status, Content: t.Content, Locations: t.Locations, RawInput: t.RawInput, RawOutput: t.RawOutput,
			})
		}
		return nil
	case u.UsageUpdate != nil:
		if r.usage.Context, r.usage.Window = int(u.UsageUpdate.Used), int(u.UsageUpdate.Size); u.UsageUpdate.Cost != nil && u.UsageUpdate.Cost.Currency == "USD" {
			r.usage.Cost = u.UsageUpdate.Cost.Amount
		}
		r.reportUsage()
		return nil
	default:
		return nil
	}
	if err := r.markSent(); err != nil {
		return err
	} else if started == nil {
		r.turn.Emit(event)
		return nil
	}
	c := r.callOf(started.ToolCallId)
	c.SessionUpdateToolCall = *started
	r.show(c)
	return nil
}

func (r *run) reportUsage() { r.turn.Emit(agent.Event{Kind: agent.Used, Usage: new(r.usage)}) }

func (r *run) chunk(kind agent.Kind, message *sdk.MessageId, content sdk.ContentBlock) agent.Event {
	event := agent.Event{Kind: kind, Item: r.promptID, Text: textOf(content)}
	if message != nil {
		event.Item += " " + string(*message)
	}
	return event
}

func textOf(content sdk.ContentBlock) string {
	switch {
	case content.Text != nil:
		return content.Text.Text
	case content.ResourceLink != nil:
		return content.ResourceLink.Uri
	case content.Image != nil:
		return "[image]"
	default:
		return "[attachment]"
	}
}

// A call is a tool call as it now stands.
type call struct {
	sdk.SessionUpdateToolCall
	started, ended bool
	// shown is the output that has been passed on.
	shown string
}

func (r *run) callOf(id sdk.ToolCallId) *call {
	if r.calls[id] == nil {
		r.calls[id] = &call{SessionUpdateToolCall: sdk.SessionUpdateToolCall{ToolCallId: id}}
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

func (r *run) amend(u sdk.ToolCallUpdate) *call {
	c := r.callOf(u.ToolCallId)
	patch(&c.Kind, u.Kind)
	patch(&c.Title, u.Title)
	patch(&c.Status, u.Status)
	patch(&c.Content, u.Content)
	patch(&c.Locations, u.Locations)
	patch(&c.RawInput, u.RawInput)
	patch(&c.RawOutput, u.RawOutput)
	r.show(c)
	return c
}

func (c *call) tool() string {
	switch c.Kind {
	case sdk.ToolKindExecute:
		return "shell"
	case "", sdk.ToolKindOther:
		return "tool"
	default:
		return string(c.Kind)
	}
}

var actions = map[sdk.ToolKind]agent.Action{
	sdk.ToolKindRead: agent.Reading, sdk.ToolKindSearch: agent.Searching, sdk.ToolKindExecute: agent.Commanding, sdk.ToolKindFetch: agent.Browsing,
	sdk.ToolKindEdit: agent.Editing, sdk.ToolKindDelete: agent.Editing, sdk.ToolKindMove: agent.Editing,
}

func (r *run) begin(c *call) {
	if !c.started {
		c.started = true
		subject := strings.ReplaceAll(c.Title, r.folder+string(filepath.Separator), "")
		r.turn.Emit(agent.Event{Kind: agent.ToolStarted, Item: string(c.ToolCallId), Tool: c.tool(), Text: subject, Action: actions[c.Kind]})
	}
}

// show waits while a call is pending, since its title is often not yet the real one.
func (r *run) show(c *call) {
	if c.ended || c.Status == sdk.ToolCallStatusPending {
		return
	}
	r.begin(c)
	event := agent.Event{Kind: agent.ToolOutput, Item: string(c.ToolCallId), Text: c.text()}
	if c.Status != sdk.ToolCallStatusCompleted && c.Status != sdk.ToolCallStatusFailed {
		if more, continues := strings.CutPrefix(event.Text, c.shown); event.Text != c.shown {
			c.shown, event.Text, event.Replace = event.Text, more, !continues
			r.turn.Emit(event)
		}
		return
	}
	c.ended = true
	output, exitStatus := outputIn(c.RawOutput)
	event.Kind = agent.ToolEnded
	event.Failed = c.Status == sdk.ToolCallStatusFailed
	event.Text = cmp.Or(event.Text, output)
	event.ExitStatus = exitStatus
	for _, content := range c.Content {
		if content.Content != nil && content.Content.Content.Image != nil {
			event.Images = append(event.Images, agent.ImageFromBase64(content.Content.Content.Image.Data))
		}
	}
	if diff, _ := c.diff(r.folder); diff != "" && !event.Failed {
		event.Text, event.Diff = diff, true
	}
	c.SessionUpdateToolCall, c.shown = sdk.SessionUpdateToolCall{ToolCallId: c.ToolCallId}, "" // a turn may make thousands
	r.turn.Emit(event)
}

func (c *call) text() string {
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
	}
	_, _ = json.Unmarshal(raw, &fields.Output), jsonrpc.Loosely(raw, &fields) // at most one of them fits
	output = cmp.Or(fields.Aggregated, fields.Output, fields.Error)
	if fields.ExitCode != 0 {
		output = strings.TrimLeft(fmt.Sprint(strings.TrimSuffix(output, "\n"), "\nExit status ", fields.ExitCode), "\n")
	}
	return output, fields.ExitCode
}

// diff also returns every file that the call names.
func (c *call) diff(folder string) (diff string, paths []string) {
	for _, content := range c.Content {
		d := content.Diff
		if d == nil {
			continue
		}
		name := d.Path
		if inside, err := filepath.Rel(folder, name); err == nil && filepath.IsLocal(inside) {
			name = inside
		}
		from, before := "/dev/null", ""
		if d.OldText != nil {
			from, before = name, *d.OldText
		}
		diff, paths = diff+cmp.Or(udiff.Unified(from, name, before, d.NewText), "--- "+from+"\n+++ "+name+"\n"), append(paths, d.Path)
	}
	for _, location := range c.Locations {
		if !slices.Contains(paths, location.Path) {
			paths = append(paths, location.Path)
		}
	}
	return diff, paths
}
