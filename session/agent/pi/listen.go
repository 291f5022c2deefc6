package pi

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
)

const (
	// maxIdleLines bounds what is kept of an idle Pi's remarks.
	maxIdleLines = 256
	// commandWait is how long a command gets to start a run that then counts as its own, and sequelWait a run to be followed by another.
	// Any later one is a turn of its own, so these are longer only if nobody will be listening.
	commandWait, lastCommandWait = 150 * time.Millisecond, time.Second
	sequelWait                   = 150 * time.Millisecond
)

// peek reads a line and acts on nothing. One that is no record has no Type.
func peek(line []byte) (rec record) {
	_ = jsonrpc.Loosely(line, &rec)
	return rec
}

// beginsRun reports whether a record starts a run, or is a message of an extension's for the person.
func (rec record) beginsRun() bool {
	var message storedMessage
	isShown := rec.Type == "message_end" && json.Unmarshal(rec.Message, &message) == nil && message.Role == "custom" && message.Display
	return isShown || rec.Type == "agent_start" || rec.Type == "compaction_start"
}

// needsTurn is beginsRun, or else a dialog that waits for the person.
func needsTurn(line []byte) bool {
	rec := peek(line)
	return rec.beginsRun() || rec.Type == "extension_ui_request" && slices.Contains([]string{"confirm", "select", "input", "editor"}, rec.Method)
}

func (r *rpc) hasWork() bool { return slices.ContainsFunc(r.backlog, needsTurn) }

func (r *rpc) keep(line []byte) {
	if len(r.backlog) >= maxIdleLines && !r.hasWork() {
		r.backlog = r.backlog[1:]
	}
	r.backlog = append(r.backlog, line)
}

// awaitWork reads Pi until it has begun something, or ctx ends, or cancel is closed.
func (r *rpc) awaitWork(ctx context.Context, cancel <-chan struct{}) bool {
	for found := r.hasWork(); !found; {
		select {
		case line, open := <-r.Lines():
			if !open {
				r.Kill() // the next turn says that it had stopped
				return false
			}
			line = r.sift(line)
			r.keep(line)
			found = needsTurn(line)
		case <-cancel:
			return false
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// Listen implements [agent.Initiator].
func (s *session) Listen(ctx context.Context) bool { return s.runtime.awaitWork(ctx, nil) }

// Follow implements [agent.Initiator].
func (s *session) Follow(ctx context.Context, turn agent.Turn) error {
	s.tellModel(turn)
	return s.explainFailure(ctx, s.newOwnRun(turn).followAll(ctx))
}

func (s *session) newOwnRun(turn agent.Turn) *run {
	r := newRun(s, turn)
	r.handled = true
	r.accepted = true
	return r
}

// followAll is follow, and then the same for each run that belongs in the same turn.
func (r *run) followAll(ctx context.Context) error {
	for {
		if err := r.follow(ctx); err != nil || !r.hasSequel(ctx) {
			return err
		}
		r = r.session.newOwnRun(r.turn)
	}
}

func (r *run) hasSequel(ctx context.Context) bool {
	s := r.session
	wasCommand := r.promptID != "" && r.handled && r.messages == 0 && !r.turn.Compact
	var wait time.Duration
	switch {
	case !s.Live() || s.options.Access == agent.Sample || r.turn.Compact:
		return false
	case wasCommand && r.turn.Last:
		wait = lastCommandWait
	case wasCommand:
		wait = commandWait
	case r.turn.Last:
		wait = sequelWait
	default:
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	return s.runtime.awaitWork(ctx, r.turn.Cancel)
}

// setHushed keeps extensions from starting a run between a cancel and the next prompt.
func (s *session) setHushed(ctx context.Context, hushed bool) {
	if hushed == s.hushed {
		return
	}
	s.hushed = hushed
	word := "off"
	if hushed {
		word = "on"
	}
	s.runtime.send(ctx, command{Type: "prompt", Message: "/" + hushCommand + " " + word})
}
