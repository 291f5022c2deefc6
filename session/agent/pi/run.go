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

// A run follows one prompt until Pi settles.
type run struct {
	session *session
	turn    agent.Turn
	// These are the IDs of commands whose replies are awaited.
	promptID, stateID, statsID string
	// steers holds the text of each steer by its ID.
	steers   map[string]string
	unqueued int

	started, compacting, aborting, settled bool
	// handled is whether the prompt was done with by a command, with no run.
	handled bool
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
	known := pi.Processes()
	if r.turn.Compact {
		r.promptID = pi.send(ctx, command{Type: "compact"})
	} else {
		r.promptID = pi.send(ctx, command{Type: "prompt", Message: r.asText(r.turn.Prompt)})
	}
	for !r.settled {
		rec, err := pi.next(ctx, r.listening())
		// A Pi that compacts first would send the prompt after it, so that one is killed.
		if errors.Is(err, agent.ErrCancelled) && ctx.Err() == nil && (r.started || !r.compacting) {
			r.abort(ctx)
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
	if r.turn.Cancelled() {
		pi.KillOrphans(known)
	}
	if err := r.tidy(ctx); err != nil {
		r.session.kill()
	}
	return r.outcome()
}

// listening holds back a cancel or a steer, since Pi acknowledges one that comes before agent_start, and runs anyway.
func (r *run) listening() agent.Turn {
	turn := r.turn
	if (r.aborting || !r.started && !r.compacting) && len(r.session.runtime.dialogs) == 0 {
		turn.Cancel = nil
	}
	if r.unqueued > 0 {
		turn.Cancel = nil // Pi would clear its queue before the steer is in it
	}
	if !r.started || r.aborting || turn.Compact {
		turn.Steers = nil
	}
	return turn
}

func (r *run) abort(ctx context.Context) {
	pi := r.session.runtime
	if r.started && !r.aborting {
		r.aborting = true
		if len(r.steers) > 0 {
			r.steers[pi.send(ctx, command{Type: "clear_queue"})] = "" // or Pi would run them after the next prompt
		}
		pi.send(ctx, command{Type: "abort"})
	}
	pi.dismissDialogs(ctx, r.turn)
}

// tidy takes back a steer that came too late, and reports the usage.
func (r *run) tidy(ctx context.Context) error {
	pi, turn := r.session.runtime, r.turn
	pi.dismissDialogs(ctx, turn)
	turn.Cancel = nil
	var queue, stats json.RawMessage
	if len(r.steers) > 0 {
		if err := pi.ask(ctx, turn, command{Type: "clear_queue"}, &queue); err != nil {
			return err
		}
		r.takeBack(queue)
	}
	err := pi.ask(ctx, turn, command{Type: "get_session_stats"}, &stats)
	r.reportUsage(stats)
	return err
}

func (r *run) takeBack(cleared json.RawMessage) {
	var queue struct{ Steering []string }
	_ = json.Unmarshal(cleared, &queue) // the reply to a steer has no queue
	for _, text := range queue.Steering {
		r.turn.Emit(agent.Event{Kind: agent.Unsteered, Text: text})
	}
}

func (r *run) reportUsage(data json.RawMessage) {
	var stats struct {
		Tokens       struct{ Total int }
		Cost         float64
		ContextUsage struct{ Tokens, ContextWindow int }
	}
	if json.Unmarshal(data, &stats) == nil {
		r.turn.Emit(agent.Event{Kind: agent.Used, Usage: &agent.Usage{
			Tokens: stats.Tokens.Total, Cost: stats.Cost, Context: stats.ContextUsage.Tokens, Window: stats.ContextUsage.ContextWindow,
		}})
	}
}

func (r *run) isHandled(prompt string) bool {
	name, _, _ := strings.Cut(prompt, " ")
	return slices.Contains(r.session.handled, name)
}

// asText keeps Pi from running one of its commands under sample access, which has none.
func (r *run) asText(prompt string) string {
	if r.session.options.Access == agent.Sample && r.isHandled(prompt) {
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
		r.turn.Notify("The answer was cut short at the model's output limit.")
		return nil
	case r.stopReason == "stop", r.stopReason == "toolUse", r.messages == 0 && r.handled:
		return nil
	default:
		return fmt.Errorf("the run in Pi ended without an answer (stop reason %q)", r.stopReason)
	}
}

func (r *run) handle(ctx context.Context, rec record) error {
	if rec.steer != "" {
		r.steers[r.session.runtime.send(ctx, command{Type: "steer", Message: rec.steer})] = rec.steer
		r.unqueued++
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
		r.turn.Emit(toolStarted(rec.ToolCallID, rec.ToolName, rec.Args))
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
		if rec.ErrorMessage != "" {
			r.turn.Notify("Compacting failed: " + rec.ErrorMessage)
		} else {
			r.turn.Notify(agent.Compacted)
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
	case text != "":
		if r.unqueued--; !rec.Success {
			r.turn.Emit(agent.Event{Kind: agent.Unsteered, Text: text})
		}
	case isSteer:
		r.takeBack(rec.Data)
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
