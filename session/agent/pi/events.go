package pi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"turnview/session/agent"
)

// handle turns one of Pi's records into the turn's events.
func (r *run) handle(ctx context.Context, rec record) error {
	if rec.steer != "" {
		r.steers[r.session.runtime.send(ctx, command{Type: "steer", Message: rec.steer})] = rec.steer
		r.unqueued, r.undelivered = r.unqueued+1, append(r.undelivered, rec.steer)
	}
	switch rec.Type {
	case "response":
		return r.takeResponse(ctx, rec)
	case "agent_start":
		r.starts++
		r.begin()
	case "agent_settled":
		r.settle(ctx, rec)
	case "turn_end":
		r.statsID = r.session.runtime.send(ctx, command{Type: "get_session_stats"})
	case "message_update":
		r.delta(rec)
	case "message_end":
		return r.endMessage(rec.Message)
	case "tool_execution_start":
		r.startTool(rec)
	case "tool_execution_update":
		return r.updateTool(rec)
	case "tool_execution_end":
		return r.endTool(rec)
	case "auto_retry_start":
		// Pi goes on, so the error is no longer how the turn ends; a cancel in the pause is a cancel.
		r.failure = nil
		r.turn.Emit(agent.FailedAttempt(fmt.Sprintf("%s\nPi is trying again (%d of %d).", rec.ErrorMessage, rec.Attempt, rec.MaxAttempts)))
	case "summarization_retry_scheduled":
		r.turn.Notify(fmt.Sprintf("The summary failed: %s\nPi is trying again (%d of %d).", rec.ErrorMessage, rec.Attempt, rec.MaxAttempts))
	case "compaction_start":
		r.startCompaction(rec)
	case "compaction_end":
		r.endCompaction(rec)
		if r.handled && !r.started && r.stateID != "" {
			r.askState(ctx)
		}
	case "extension_error":
		if rec.ExtensionPath == filepath.Join(r.session.folder, extensionFile) {
			return errors.New("the Turnview extension failed in Pi: " + rec.Error)
		}
		r.turn.Notify(extensionFailure(rec))
	case "extension_ui_request":
		r.marked = r.marked || rec.StatusKey == abortedMarker
	default:
		r.noteUnknown(rec.Type)
	}
	return nil
}

// unshown lists the types of record that we know, and that have nothing to show.
var unshown = []string{
	"", "agent_end", "turn_start", "message_start", "queue_update", "auto_retry_end", "entry_appended", "session_info_changed", "thinking_level_changed",
	"summarization_retry_attempt_start", "summarization_retry_finished",
}

func (r *run) noteUnknown(kind string) {
	if !slices.Contains(unshown, kind) && !r.session.unknown[kind] {
		r.session.unknown[kind] = true
		r.turn.Emit(agent.Event{Kind: agent.Unknown, Text: "a record of the type " + kind})
	}
}

func (r *run) begin() {
	r.started = true
	switch {
	case !r.accepted && !r.behindOwnRun:
		r.behindOwnRun = true
		r.turn.Notify(busyNotice)
	case r.promptID != "" && !r.behindOwnRun:
		r.turn.Emit(agent.Event{Kind: agent.Sent})
	}
}

func (r *run) settle(ctx context.Context, rec record) {
	starts := r.starts
	r.starts = 0
	if !r.accepted {
		r.started = false
		return
	}
	r.abortedByExtension = r.abortedByExtension || rec.Aborted && !r.aborting
	// Pi 0.86 may start an extension's run before it says that the last one has settled.
	if starts > 1 && !r.aborting {
		r.started = false
		r.askState(ctx)
		return
	}
	if r.started {
		r.finish()
	}
}

func (r *run) askState(ctx context.Context) {
	r.stateID = r.session.runtime.send(ctx, command{Type: "get_state"})
}

// takeState ends a run that would never settle, unless Pi is still at work.
func (r *run) takeState(streaming, compacting bool) {
	switch {
	case r.started:
	case streaming:
		r.begin()
	case compacting || r.compacting: // its end asks again
	default:
		r.begin()
		r.finish()
	}
}

func (r *run) finish() {
	r.settled = true
	// Pi has worked through its queue, so an extension has changed the prompt's text, and we did not know it when it came.
	workedThrough := !r.aborting && !r.abortedByExtension && r.stopReason != "aborted" && r.stopReason != "error"
	if r.behindOwnRun && workedThrough {
		r.turn.Emit(agent.Event{Kind: agent.Sent})
	}
}

func (r *run) startCompaction(rec record) {
	if r.turn.Compact {
		r.begin()
	}
	if r.compacting = true; rec.Reason == "overflow" && r.failure != nil {
		r.overflow, r.failure = r.failure, nil
		r.turn.Emit(agent.FailedAttempt(r.overflow.Error()))
	} else if rec.Reason == "overflow" && r.stopReason == "length" {
		r.turn.Emit(agent.FailedAttempt("the answer was cut short, since the context was full"))
	}
	r.turn.Notify("Pi is compacting the conversation.")
}

// nothingToCompact is how Pi says, in words alone, that a session is too short or has just been compacted.
var nothingToCompact = regexp.MustCompile(`(?i)nothing to compact|already compacted`)

func (r *run) endCompaction(rec record) {
	if !rec.Aborted {
		switch {
		case rec.ErrorMessage == "":
			r.turn.Notify(agent.Compacted)
		case r.turn.Compact && !nothingToCompact.MatchString(rec.ErrorMessage):
			r.failure = errors.New(rec.ErrorMessage)
		default:
			r.turn.Notify(rec.ErrorMessage)
		}
		if !rec.WillRetry {
			r.failure = cmp.Or(r.failure, r.overflow)
		}
	}
	r.compacting, r.overflow = false, nil
}

func (r *run) takeResponse(ctx context.Context, rec record) error {
	var data struct {
		Disposition               string
		IsStreaming, IsCompacting bool
	}
	_ = json.Unmarshal(rec.Data, &data) // Pi 0.86 has none for a prompt
	switch text, isSteer := r.steers[rec.ID]; {
	case isSteer:
		r.unqueued--
		if i := slices.Index(r.undelivered, text); !rec.Success && i >= 0 {
			r.undelivered = slices.Delete(r.undelivered, i, i+1)
			r.turn.Emit(agent.Event{Kind: agent.Unsteered, Text: text})
		}
	case rec.ID == r.statsID:
		r.reportUsage(rec.Data)
	case rec.ID == r.stateID:
		r.takeState(data.IsStreaming, data.IsCompacting)
	case rec.ID != r.promptID || r.promptID == "":
	case r.turn.Compact: // Pi has said in its events why there was nothing to do, or that it failed
		r.handled, r.settled = true, true
	case !rec.Success:
		return agent.Refused{Err: errors.New("the prompt was refused by Pi: " + rec.Error)}
	case data.Disposition == "handled" || r.handled:
		// A command never settles, unless it has started a run.
		r.accepted = true
		r.handled = true
		r.askState(ctx)
	default:
		r.accepted = true
	}
	return nil
}

var partKinds = map[string]agent.Kind{"text": agent.Answer, "thinking": agent.Thinking}

// delta does not use message_start, which on Pi 0.86 may repeat the first one.
func (r *run) delta(rec record) {
	update := rec.AssistantMessageEvent
	switch update.Type {
	case "text_delta", "thinking_delta":
		r.stream(partKinds[strings.TrimSuffix(update.Type, "_delta")], update.ContentIndex, update.Delta)
	case "toolcall_start":
		r.turn.Emit(agent.Event{Kind: agent.Occupied, Text: "writing a call of " + cmp.Or(update.ToolName, "a tool")})
	case "toolcall_end":
		r.turn.Emit(agent.Event{Kind: agent.Occupied})
	}
}

func (r *run) stream(kind agent.Kind, index int, text string) {
	if r.streamed[index] == nil {
		r.streamed[index] = &strings.Builder{}
	}
	r.streamed[index].WriteString(text)
	r.turn.Emit(agent.Event{Kind: kind, Item: fmt.Sprint(r.messages, ".", index), Text: text})
}

// completeText passes on what the deltas have lacked. The finished message is the authority, and a provider may send no deltas at all.
func (r *run) completeText(content json.RawMessage) {
	for index, p := range partsOf(content) {
		var shown string
		if r.streamed[index] != nil {
			shown = r.streamed[index].String()
		}
		kind, whole := partKinds[p.Type], p.Text+p.Thinking
		rest, continues := strings.CutPrefix(whole, shown)
		switch {
		case kind == 0 || p.Redacted || strings.TrimSpace(whole) == strings.TrimSpace(shown):
		case continues:
			r.stream(kind, index, rest)
		case kind == agent.Answer:
			r.turn.Notify("A part of that answer did not arrive with the rest. In full, it is:")
			r.stream(kind, index, whole)
		}
	}
	clear(r.streamed)
}

func (r *run) endMessage(raw json.RawMessage) error {
	var message storedMessage
	if err := json.Unmarshal(raw, &message); err != nil {
		return fmt.Errorf("cannot read a message from Pi: %w", err)
	}
	switch message.Role {
	case "user":
		r.takeUp(textOf(partsOf(message.Content)))
	case "custom":
		if message.Display {
			r.turn.Notify(textOf(partsOf(message.Content)))
		}
	case "assistant":
		r.endAnswer(message)
	}
	return nil
}

// takeUp tells our prompt and our steers from what an extension says in the person's name.
func (r *run) takeUp(text string) {
	if r.behindOwnRun && r.accepted && strings.HasPrefix(text, r.turn.Prompt) {
		r.behindOwnRun = false
		r.turn.Notify("From here on Pi has your prompt.")
		r.turn.Emit(agent.Event{Kind: agent.Sent})
		return
	}
	isPrompt := !r.pastPrompt && !r.handled && !r.behindOwnRun
	r.pastPrompt = true
	i := slices.Index(r.undelivered, text)
	// Pi has expanded a steer that names a skill or a template.
	if i < 0 && len(r.undelivered) > 0 && strings.HasPrefix(r.undelivered[0], "/") {
		i = 0
	}
	switch {
	case isPrompt:
	case i >= 0:
		r.undelivered = slices.Delete(r.undelivered, i, i+1)
	default:
		r.turn.Notify("An extension has told Pi: " + text)
	}
}

func (r *run) endAnswer(message storedMessage) {
	r.completeText(message.Content)
	r.pastPrompt = true
	r.messages++
	r.stopReason = message.StopReason
	r.failure = nil
	if message.StopReason == "error" && !r.marked {
		r.failure = modelFailure{agent.ModelFailure(message.ErrorMessage)}
	}
	r.abortedByExtension = r.marked && !r.aborting
	r.marked = false
}
