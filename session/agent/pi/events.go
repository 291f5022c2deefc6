package pi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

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
		r.begin()
	case "agent_settled":
		r.settled = r.started // an extension's own run may have ended while nobody was reading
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
	case "compaction_start":
		r.startCompaction(rec)
	case "compaction_end":
		r.endCompaction(rec)
	case "extension_error":
		if rec.ExtensionPath == filepath.Join(r.session.folder, extensionFile) {
			return errors.New("the Turnview extension failed in Pi: " + rec.Error)
		}
		r.turn.Notify(extensionFailure(rec))
	case "extension_ui_request":
		r.marked = r.marked || rec.StatusKey == abortedMarker
	}
	return nil
}

func (r *run) begin() {
	r.started = true
	r.turn.Emit(agent.Event{Kind: agent.Sent})
}

func (r *run) startCompaction(rec record) {
	if r.turn.Compact {
		r.begin()
	}
	if r.compacting = true; rec.Reason == "overflow" && r.failure != nil {
		r.overflow, r.failure = r.failure, nil
		r.turn.Emit(agent.FailedAttempt(r.overflow.Error()))
	}
	r.turn.Notify("Pi is compacting the conversation.")
}

func (r *run) endCompaction(rec record) {
	if !rec.Aborted {
		switch {
		case rec.ErrorMessage == "":
			r.turn.Notify(agent.Compacted)
		case r.turn.Compact:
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
		Disposition string
		IsStreaming bool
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
	case rec.ID == r.stateID && !data.IsStreaming && !r.started:
		r.begin()
		r.settled = true
	case rec.ID != r.promptID:
	case r.turn.Compact: // Pi has said in its events why there was nothing to do, or that it failed
		r.handled, r.settled = true, true
	case !rec.Success:
		return agent.Refused{Err: errors.New("the prompt was refused by Pi: " + rec.Error)}
	case data.Disposition == "handled" || r.isHandled(r.asText(r.turn.Prompt)):
		// A command never settles, unless it has started a run.
		r.handled, r.stateID = true, r.session.runtime.send(ctx, command{Type: "get_state"})
	}
	return nil
}

// delta is the only source of text: on Pi 0.86, message_start may repeat the first one.
func (r *run) delta(rec record) {
	update := rec.AssistantMessageEvent
	event := agent.Event{Item: fmt.Sprint(r.messages, ".", update.ContentIndex), Text: update.Delta}
	switch update.Type {
	case "text_delta":
		event.Kind = agent.Answer
	case "thinking_delta":
		event.Kind = agent.Thinking
	default:
		return
	}
	r.turn.Emit(event)
}

func (r *run) endMessage(raw json.RawMessage) error {
	var message struct{ Role, StopReason, ErrorMessage string }
	if err := json.Unmarshal(raw, &message); err != nil {
		return fmt.Errorf("cannot read a message from Pi: %w", err)
	}
	if message.Role == "user" && r.pastPrompt && len(r.undelivered) > 0 {
		r.undelivered = r.undelivered[1:]
	}
	if r.pastPrompt = r.pastPrompt || message.Role == "user" || message.Role == "assistant"; message.Role != "assistant" {
		return nil
	}
	r.messages++
	r.stopReason, r.failure = message.StopReason, nil
	if message.StopReason == "error" && (!r.marked || !r.aborting) {
		r.failure = agent.ModelFailure(message.ErrorMessage)
	}
	r.marked = false
	return nil
}
