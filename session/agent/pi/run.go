package pi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"turnview/session/agent"
)

// abortedMarker is the status key that our extension sets.
const abortedMarker = "turnview-aborted"

const compacted = "Compacted. From here on the model sees only a summary of the older turns."

// A run follows one prompt until Pi settles.
type run struct {
	session  *session
	turn     agent.Turn
	promptID string

	started, compacting, aborting, settled bool
	// marked is whether the extension has said that the model call now beginning is aborted.
	marked   bool
	messages int
	// stopReason and failure are those of the last assistant message.
	stopReason string
	failure    error
	// overflow is a failure that Pi is trying to mend by compacting.
	overflow error
	// outputs holds what each running tool has put out.
	outputs map[string]string
}

func (r *run) follow(ctx context.Context) error {
	pi := r.session.runtime
	r.promptID = pi.send(ctx, command{Type: "prompt", Message: r.asText(r.turn.Prompt)})
	for !r.settled {
		// Pi acknowledges an abort that comes before agent_start, and runs anyway.
		var cancel <-chan struct{}
		if (r.started || r.compacting) && !r.aborting {
			cancel = r.turn.Cancel
		}
		rec, err := pi.next(ctx, cancel)
		// A Pi that compacts first would send the prompt after it, so that one is killed.
		if errors.Is(err, agent.ErrCancelled) && ctx.Err() == nil && r.started {
			r.aborting = true
			pi.send(ctx, command{Type: "abort"})
			continue
		}
		if err == nil {
			err = r.handle(ctx, rec)
		}
		if err != nil {
			r.session.kill()
			return cmp.Or(r.failure, err)
		}
	}
	return r.outcome()
}

// asText keeps Pi from running a prompt as one of its commands, after which it would never settle.
func (r *run) asText(prompt string) string {
	if name, _, _ := strings.Cut(prompt, " "); slices.Contains(r.session.commands, name) {
		return " " + prompt
	}
	return prompt
}

func (r *run) outcome() error {
	switch {
	case r.failure != nil:
		return r.failure
	case r.turn.Cancelled():
		return agent.ErrCancelled
	case r.stopReason == "length":
		r.notice("The answer was cut short at the model's output limit.")
		return nil
	case r.stopReason == "stop":
		return nil
	default:
		return fmt.Errorf("the run in Pi ended without an answer (stop reason %q)", r.stopReason)
	}
}

func (r *run) handle(ctx context.Context, rec record) error {
	switch rec.Type {
	case "response":
		return r.checkAcceptance(rec)
	case "agent_start":
		r.started = true
		r.turn.Emit(agent.Event{Kind: agent.Sent})
	case "agent_settled":
		r.settled = true
	case "message_update":
		r.delta(rec)
	case "message_end":
		return r.endMessage(rec.Message)
	case "tool_execution_start":
		r.turn.Emit(toolStarted(rec.ToolCallID, rec.ToolName, rec.Args))
	case "tool_execution_update":
		return r.updateTool(rec)
	case "tool_execution_end":
		return r.endTool(rec)
	case "auto_retry_start":
		// Pi goes on, so the error is no longer how the turn ends; a cancel in the pause is a cancel.
		r.failure = nil
		r.failedAttempt(fmt.Sprintf("%s\nPi is trying again (%d of %d).", rec.ErrorMessage, rec.Attempt, rec.MaxAttempts))
	case "compaction_start":
		r.startCompaction(rec)
	case "compaction_end":
		r.endCompaction(rec)
	case "extension_error":
		if rec.ExtensionPath == filepath.Join(r.session.folder, extensionFile) {
			return errors.New("the Turnview extension failed in Pi: " + rec.Error)
		}
		r.notice(fmt.Sprintf("The extension %s failed: %s", rec.ExtensionPath, rec.Error))
	case "extension_ui_request":
		if rec.StatusKey == abortedMarker {
			r.marked = true
		} else if slices.Contains([]string{"confirm", "select", "input", "editor"}, rec.Method) {
			r.session.runtime.send(ctx, command{Type: "extension_ui_response", ID: rec.ID, Cancelled: true})
			r.notice("Pi asked a question that Turnview cannot show, and was refused.")
		}
	}
	return nil
}

func (r *run) notice(text string) { r.turn.Emit(agent.Event{Kind: agent.Notice, Text: text}) }

func (r *run) failedAttempt(cause string) { r.turn.Emit(failedAttempt(cause)) }

func failedAttempt(cause string) agent.Event {
	return agent.Event{Kind: agent.Notice, Failed: true, Text: "That attempt failed: " + cause}
}

func (r *run) startCompaction(rec record) {
	if r.compacting = true; rec.Reason == "overflow" && r.failure != nil {
		r.overflow, r.failure = r.failure, nil
		r.failedAttempt(r.overflow.Error())
	}
	r.notice("Pi is compacting the conversation.")
}

func (r *run) endCompaction(rec record) {
	if !rec.Aborted {
		if rec.ErrorMessage != "" {
			r.notice("Compacting failed: " + rec.ErrorMessage)
		} else {
			r.notice(compacted)
		}
		if !rec.WillRetry {
			r.failure = cmp.Or(r.failure, r.overflow)
		}
	}
	r.compacting, r.overflow = false, nil
}

func (r *run) checkAcceptance(rec record) error {
	if rec.ID == r.promptID && !rec.Success {
		return errors.New("the prompt was refused by Pi: " + rec.Error)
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

func modelFailure(reason string) error {
	return errors.New("the model failed: " + cmp.Or(reason, "no reason was given"))
}

func (r *run) endMessage(raw json.RawMessage) error {
	var message struct{ Role, StopReason, ErrorMessage string }
	if err := json.Unmarshal(raw, &message); err != nil {
		return fmt.Errorf("cannot read a message from Pi: %w", err)
	}
	if message.Role != "assistant" {
		return nil
	}
	r.messages++
	r.stopReason, r.failure = message.StopReason, nil
	if message.StopReason == "error" && (!r.marked || !r.aborting) {
		r.failure = modelFailure(message.ErrorMessage)
	}
	r.marked = false
	return nil
}
