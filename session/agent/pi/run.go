package pi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"turnview/session/agent"
)

// A run follows one prompt, or one stretch of work that Pi has begun by itself, until Pi settles.
type run struct {
	session *session
	turn    agent.Turn
	// These are the IDs of commands whose replies are awaited.
	promptID, stateID, statsID string
	// steers holds the text of each steer by its ID.
	steers   map[string]string
	unqueued int
	// undelivered holds the steers that the model has yet to get, which come after the prompt's own message.
	undelivered []string
	pastPrompt  bool

	started, compacting, aborting, settled bool
	// starts counts Pi's starts since it last settled.
	starts int
	// handled is whether no prompt of ours has started a run: there was none, or a command took it.
	handled bool
	// accepted is whether Pi has replied to the prompt. Until then, any run is Pi's own.
	// behindOwnRun is set from such a run's start until the model has the prompt.
	accepted, behindOwnRun bool
	// abortedByExtension is whether the run was aborted, and not by us.
	abortedByExtension bool
	// streamed holds the text that has been passed on of each part of the message that is arriving.
	streamed map[int]*strings.Builder
	// marked is whether the extension has said that the model call now beginning is aborted.
	marked   bool
	messages int
	// stopReason and failure are those of the last assistant message.
	stopReason string
	failure    error
	// overflow is a failure that Pi is trying to mend by compacting.
	overflow error
	// outputs holds what each running tool has put out, and written the diff of each write, for which Pi gives none.
	outputs, written map[string]string
}

const busyNotice = "Pi was still at work of its own when your prompt came."

func newRun(s *session, turn agent.Turn) *run {
	return &run{session: s, turn: turn, outputs: map[string]string{}, written: map[string]string{}, steers: map[string]string{}, streamed: map[int]*strings.Builder{}}
}

func (r *run) sendPrompt(ctx context.Context) {
	pi := r.session.runtime
	r.session.setHushed(ctx, false)
	if r.turn.Compact {
		r.promptID = pi.send(ctx, command{Type: "compact"})
		r.accepted = true
		return
	}
	prompt := command{Type: "prompt", Message: r.asText(r.turn.Prompt), Behaviour: "followUp"}
	r.handled = r.isHandled(prompt.Message)
	r.accepted = r.handled // its reply comes only when it is done
	if r.handled && pi.hasWork() {
		r.turn.Notify(busyNotice)
	}
	for _, attached := range r.turn.Images {
		prompt.Images = append(prompt.Images, image{"image", attached.Data, attached.MediaType})
	}
	r.promptID = pi.send(ctx, prompt)
}

func (r *run) follow(ctx context.Context) error {
	pi := r.session.runtime
	known := pi.Processes()
	defer func() {
		for _, text := range r.undelivered {
			r.turn.Emit(agent.Event{Kind: agent.Unsteered, Text: text})
		}
	}()
	for !r.settled {
		// Work of Pi's own may be only a message or a dialog, with no run that would settle.
		if r.promptID == "" && r.stateID == "" && !r.started && len(pi.backlog)+len(pi.dialogs) == 0 {
			r.askState(ctx)
		}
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
			r.session.Kill()
			return cmp.Or(r.failure, err)
		}
	}
	if r.turn.Cancelled() {
		r.session.setHushed(ctx, true)
		pi.KillOrphans(known)
	}
	if err := r.tidy(ctx); err != nil {
		r.session.Kill()
	}
	return r.outcome()
}

// listening holds back a cancel or a steer, since Pi acknowledges one that comes before agent_start, and runs anyway.
func (r *run) listening() agent.Turn {
	turn := r.turn
	if (r.aborting || !r.started && !r.compacting) && len(r.session.runtime.dialogs) == 0 {
		turn.Cancel = nil
	}
	if r.unqueued > 0 || r.behindOwnRun && !r.accepted {
		turn.Cancel = nil // Pi would clear its queue before the steer is in it
	}
	if !r.started || r.aborting || r.behindOwnRun || turn.Compact {
		turn.Steers = nil
	}
	return turn
}

func (r *run) abort(ctx context.Context) {
	pi := r.session.runtime
	r.session.setHushed(ctx, true)
	if r.started && !r.aborting {
		r.aborting = true
		pi.send(ctx, command{Type: "clear_queue"}) // or Pi would run what is in it after the next prompt
		pi.send(ctx, command{Type: "abort"})
	}
	pi.dismissDialogs(ctx, r.turn)
}

// tidy clears a steer or a prompt that the model never got, and reports the usage.
func (r *run) tidy(ctx context.Context) error {
	pi, turn := r.session.runtime, r.turn
	pi.dismissDialogs(ctx, turn)
	turn.Cancel = nil
	pi.pastStart = true
	var queue, stats json.RawMessage
	if len(r.steers) > 0 || r.behindOwnRun {
		if err := pi.ask(ctx, turn, command{Type: "clear_queue"}, &queue); err != nil {
			return err
		}
	}
	err := pi.ask(ctx, turn, command{Type: "get_session_stats"}, &stats)
	r.reportUsage(stats)
	return err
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
	case r.abortedByExtension || r.stopReason == "aborted":
		r.turn.Notify("An extension has stopped this run.")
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
