package claude

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"turnview/session/agent"
)

// ignored lists the types and subtypes that say nothing which the history needs.
var ignored = strings.Fields("control_response keep_alive tool_progress tool_use_summary rate_limit_event prompt_suggestion auth_status " +
	"session_title_changed background_tasks_changed task_progress task_updated thinking_tokens commands_changed hook_started hook_progress hook_response")

func (r *run) handle(ctx context.Context, l line) {
	switch l.Type {
	case "stream_event":
		if l.Parent == "" {
			r.takePiece(l.Event)
		}
	case "assistant":
		r.takeMessage(l)
	case "user":
		r.takeResults(l)
	case "result":
		r.takeEnd(l.result)
	case "system":
		r.takeReport(ctx, l)
	case "conversation_reset":
		r.leftSession = true
	case "command_lifecycle":
		r.noteProgress(l.Command, l.State)
	case "control_request":
		r.serve(ctx, l.RequestID, l.Request)
	case "control_cancel_request":
		r.withdraw(l.RequestID)
	default:
		r.logUnknown(l.Type)
	}
}

func (r *run) logUnknown(kind string) {
	if kind != "" && !r.unknown[kind] && !slices.Contains(ignored, kind) {
		r.unknown[kind] = true
		r.turn.Emit(agent.Event{Kind: agent.Unknown, Text: kind})
	}
}

func (r *run) takePiece(event streamEvent) {
	item := fmt.Sprint(r.streamed, ".", event.Index)
	switch {
	case event.Type == "message_start":
		if r.failure != nil { // and a steer or a task's end has had the model called again
			r.turn.Emit(agent.FailedAttempt(r.failure.Error()))
			r.failure = nil
		}
		r.streamed = event.Message.ID
		used := event.Message.Usage
		r.usage.Context = used.Input + used.CacheRead + used.CacheWritten
	case event.Type == "message_delta":
		r.usage.Context += event.Usage.Output
	case event.Type == "content_block_start" && event.Block.Type == "tool_use":
		r.turn.Emit(agent.Event{Kind: agent.Occupied, Text: "writing a call of " + toolName(event.Block.Name)})
	case event.Type == "content_block_stop":
		r.turn.Emit(agent.Event{Kind: agent.Occupied})
	case event.Delta.Text != "":
		r.turn.Emit(agent.Event{Kind: agent.Answer, Item: item, Text: event.Delta.Text})
	case event.Delta.Thinking != "":
		r.turn.Emit(agent.Event{Kind: agent.Thinking, Item: item, Text: event.Delta.Thinking})
	}
}

// takeMessage takes a finished part of what the model has said.
func (r *run) takeMessage(l line) {
	if l.Parent == "" {
		r.problem = l.Error
	}
	for _, part := range l.Message.Content {
		switch {
		case part.Type == "tool_use":
			r.startCall(part, l.Parent)
		case l.Parent != "":
			if part.Type == "text" && r.calls[l.Parent] != nil {
				r.turn.Emit(agent.Event{Kind: agent.ToolOutput, Item: l.Parent, Text: part.Text, Replace: true})
			}
		case l.Error != "": // the result that follows has the same words
		case l.Aborted && part.Type == "text":
			r.turn.Emit(agent.KeptAnswer())
		case l.Message.ID != r.streamed && part.Type == "text":
			r.turn.Emit(agent.Event{Kind: agent.Answer, Item: l.UUID, Text: part.Text})
		case l.Message.ID != r.streamed && part.Type == "thinking":
			r.turn.Emit(agent.Event{Kind: agent.Thinking, Item: l.UUID, Text: part.Thinking})
		}
	}
}

func (r *run) startCall(use block, parent string) {
	c := newCall(use, r.folder)
	switch {
	case c.tool == "TodoWrite" && parent == "":
		r.turn.Emit(c.checklist())
	case c.tool == "AskUserQuestion", c.writesPlan(): // the question and the plan are shown as such
	case !c.isSilent() && r.calls[c.id] == nil:
		r.calls[c.id] = c
		r.turn.Emit(c.started(parent))
	}
}

func (r *run) takeResults(l line) {
	for _, result := range l.Message.Content {
		c := r.calls[result.Call]
		if c == nil || result.Type != "tool_result" {
			continue
		}
		// A call in the background stays open until its task ends, so that what it changes counts as the turn's.
		if c.task != "" && !result.IsError {
			continue
		}
		delete(r.calls, c.id)
		event := c.ended(result, parseDetails(l.Details))
		if r.cancelling && event.Failed && !c.denied {
			event.Text = "" // it tells the model that the person has refused the call
			event.ExitStatus = 0
		}
		r.turn.Emit(event)
	}
}

func (r *run) takeReport(ctx context.Context, l line) {
	switch l.Subtype {
	case "session_state_changed":
		r.idle = l.State == "idle"
	case "init":
		// The end of a stopped task has it call the model again.
		if r.cancelling {
			r.interrupt(ctx)
		}
		if l.Model != "" && l.Model != r.catalogue.Default {
			r.useModel(l.Model)
			r.tellModel(r.turn)
		}
	case "status":
		if l.PermissionMode != "" {
			r.planning = l.PermissionMode == "plan"
		}
		if l.Status == "requesting" {
			r.passReceipt()
		}
		if l.Status == "compacting" {
			r.turn.Emit(agent.Event{Kind: agent.Occupied, Text: "compacting"})
		}
	case "compact_boundary":
		r.usage.Context = 0
		r.turn.Emit(agent.Event{Kind: agent.Occupied})
		r.turn.Notify(agent.Compacted)
	case "api_retry":
		r.turn.Emit(agent.FailedAttempt(describeRetry(l)))
	case "informational", "local_command_output":
		r.turn.Notify(l.Content)
	case "task_started":
		r.startTask(ctx, l)
	case "task_notification":
		r.endTask(l)
	default:
		r.logUnknown(l.Subtype)
	}
}

func describeRetry(l line) string {
	if l.ErrorStatus == 0 {
		return "the model's server did not answer"
	}
	return fmt.Sprint(l.ErrorStatus, " ", strings.ReplaceAll(l.Error, "_", " "))
}

func (r *run) startTask(ctx context.Context, l line) {
	c := cmp.Or(r.calls[l.Call], &call{})
	r.tasks[l.TaskID] = c
	if l.Backgrounded {
		c.task = l.TaskID
	}
	if r.cancelling {
		r.stopTask(ctx, l.TaskID)
	}
}

func (r *run) subAgentName(task string) string {
	if task == "" {
		return ""
	}
	return cmp.Or(cmp.Or(r.tasks[task], &call{}).Description, "a sub-agent")
}

func (r *run) endTask(l line) {
	delete(r.tasks, l.TaskID)
	c := r.calls[l.Call]
	switch {
	case c == nil && l.Summary != "" && !r.cancelling:
		r.turn.Notify(strings.TrimSuffix(l.Summary, ".") + ".")
	case c != nil && c.task != "":
		delete(r.calls, c.id)
		event := agent.Event{Kind: agent.ToolEnded, Item: c.id, Text: l.Summary, Failed: l.Status != "completed"}
		if l.Status == "stopped" {
			event.Text = "It was stopped."
			event.Cause = agent.Cancelled
		}
		r.turn.Emit(event)
	}
}

// closeCalls ends those that a cancel has stopped with no result, and those whose tasks outlast the turn.
func (r *run) closeCalls() {
	for _, id := range slices.Sorted(maps.Keys(r.calls)) {
		if r.cancelling {
			r.turn.Emit(agent.Event{Kind: agent.ToolEnded, Item: id, Failed: true, Cause: agent.Cancelled})
		} else if r.calls[id].task != "" {
			r.turn.Emit(agent.Event{Kind: agent.ToolEnded, Item: id, Text: inBackground})
		}
	}
}

func (r *run) takeEnd(end result) {
	r.reportUsage(end)
	reason := cmp.Or(end.Result, strings.Join(end.Errors, "; "))
	aborted := strings.HasPrefix(end.Ending, "aborted")
	switch {
	case aborted && r.cancelling:
	case aborted:
		r.failure = errors.New("something other than Turnview has stopped Claude Code")
	case end.IsError && r.problem == "authentication_failed":
		r.failure = agent.SignedOut("The provider has refused Claude Code's sign-in (" + reason + "). Sign in again.")
	case end.IsError && r.problem == "rate_limit":
		r.failure = agent.Limited{Reason: reason}
	case end.IsError:
		r.failure = agent.ModelFailure(reason)
	case end.Ending == "hook_stopped" || end.Ending == "stop_hook_prevented":
		r.turn.Notify("A hook has stopped this turn.")
	}
}

func (r *run) reportUsage(end result) {
	if len(end.ModelUsage) == 0 {
		return
	}
	r.usage.Cost = end.Cost
	r.usage.Tokens = 0
	for _, used := range end.ModelUsage {
		r.usage.Tokens += used.InputTokens + used.OutputTokens + used.CacheReadInputTokens + used.CacheCreationInputTokens
	}
	r.usage.Window = end.ModelUsage[r.catalogue.Default].ContextWindow
	r.turn.Emit(agent.Event{Kind: agent.Used, Usage: new(r.usage)})
}
