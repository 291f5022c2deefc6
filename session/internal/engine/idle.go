package engine

import (
	"context"
	"errors"
	"time"

	"turnview/session/control"
)

const (
	// jobPoll is how often a runtime that is kept only for its jobs is asked whether they have ended.
	jobPoll = 5 * time.Second
	// A runner waits firstGuestWait for whoever started it, and linger for another guest after the last.
	firstGuestWait = 5 * time.Second
	linger         = time.Second
)

var errDisconnected = Interruption{errors.New("the conversation was disconnected")}

// awaitTurn returns the next turn: a queued prompt's, a client's or the agent's own.
func (e *Engine) awaitTurn(ctx context.Context) (*accepted, error) {
	if next, err := e.acceptQueued(ctx); next != nil || err != nil {
		return next, err
	}
	if err := e.announceReady(); err != nil {
		return nil, err
	}
	unneeded := e.unneededTimer()
	for {
		var r *request
		var restDue, unneededDue bool
		listener := e.runtime.listen(ctx)
		select {
		case <-ctx.Done():
		case <-listener.done:
		case <-e.rest:
			restDue = true
		case <-unneeded:
			unneededDue = true
		case <-e.feed.changed:
			unneeded = e.unneededTimer()
		case next := <-e.requests:
			r = &next
		}
		agentBegan := listener.stop()

		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case agentBegan:
			e.deferred = r
			return e.acceptFromAgent()
		case restDue:
			e.restUnlessBusy()
		case unneededDue:
			if (e.leaving || !e.runtime.hasJobs()) && e.feed.closeIfEmpty() {
				return nil, errNotNeeded
			}
			unneeded = time.After(jobPoll)
		case r != nil:
			if next, err := e.handleIdle(ctx, *r); next != nil || err != nil {
				return next, err
			}
		}
		if err := e.updateRuntime(ctx); err != nil {
			return nil, err
		}
	}
}

func (e *Engine) announceReady() error {
	ready := control.Status{Type: control.Ready, Turn: 1, TurnLimit: e.config.Limits.Turns, Conversation: e.storedID()}
	if e.writer != nil {
		c, err := e.writer.Conversation()
		if err != nil {
			return err
		}
		ready.Turn = c.Turns + 1
	}
	return e.announce(ready)
}

// unneededTimer fires when a runner has been without guests for long enough. It is nil while that cannot happen.
func (e *Engine) unneededTimer() <-chan time.Time {
	guests, _, visited := e.feed.company()
	switch {
	case e.config.Owner != nil || guests > 0:
		return nil
	case !visited:
		return time.After(firstGuestWait)
	case e.leaving:
		return time.After(0)
	default:
		return time.After(linger)
	}
}

func (e *Engine) restUnlessBusy() {
	if e.runtime.hasJobs() {
		e.rest = time.After(min(jobPoll, e.config.Limits.Idle))
		return
	}
	e.reload = true
}

// handleIdle carries out a request between turns, and returns the turn that it starts, if any.
func (e *Engine) handleIdle(ctx context.Context, r request) (*accepted, error) {
	if r.Failure != nil {
		return nil, r.Failure
	}
	switch r.Type {
	case control.Prompt, control.Compact:
		return e.offer(ctx, r)
	case RunQueue:
		if err := e.handleAnyTime(r); err != nil {
			return nil, err
		}
		return e.acceptQueued(ctx)
	case control.Cancel:
		e.stopped = true
		return nil, e.acknowledge(r)
	case control.Quit:
		return nil, errQuit
	case Interrupt:
		return nil, errDisconnected
	case Yield:
		if e.config.Owner == nil && !e.runtime.hasJobs() {
			return nil, errYielded
		}
		return nil, e.decline(r, "the conversation is in use")
	case Leave:
		e.leaving = true
		return nil, e.acknowledge(r)
	case control.Steer:
		return nil, e.returnSteer(r, "no turn is running")
	case control.Answer:
		return nil, e.decline(r, noQuestion)
	default:
		return nil, e.handleAnyTime(r)
	}
}

// handleAnyTime takes the requests that mean the same during a turn and between turns. One that is unknown does nothing.
func (e *Engine) handleAnyTime(r request) error {
	switch r.Type {
	case control.Reload:
		e.reload = true
	case control.Rest:
		e.rest = time.After(0)
	case RunQueue:
		if err := e.config.Store.ReleaseQueue(e.id); err != nil {
			return e.decline(r, "the queue was not sent: "+err.Error())
		}
	case control.Detach:
		if r.from == nil {
			return e.decline(r, "not detached: the conversation is held here, not by a runner")
		}
		return e.reply(r, control.Status{Type: control.Detached})
	case control.Rename:
		if err := e.config.Store.Rename(e.id, r.Text); err != nil {
			return e.decline(r, "not renamed: "+err.Error())
		}
	}
	return e.acknowledge(r)
}

// updateRuntime passes a new name on, stops the runtime if that is due, and tells the clients whether there is one.
func (e *Engine) updateRuntime(ctx context.Context) error {
	e.runtime.passName(ctx)
	if e.reload {
		e.runtime.stop(ctx)
		e.reload = false
		e.rest = nil
	}
	e.runtime.storeResidency()
	if e.runtime.resident == e.announcedResident {
		return nil
	}
	e.announcedResident = e.runtime.resident
	return e.announce(control.Status{Type: control.Runtime, Resident: e.announcedResident})
}
