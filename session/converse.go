package session

import (
	"context"
	"errors"
	"time"

	"turnview/session/control"
	"turnview/session/settings"
	"turnview/session/store"
)

const (
	// jobPoll is how often a runtime that should rest is asked whether its processes have ended.
	jobPoll = 5 * time.Second
	// indexTime bounds the indexing after a turn. What is left is found by search all the same.
	indexTime = 200 * time.Millisecond
)

// converse runs turns, and returns why there are no more.
func (c *connection) converse(ctx context.Context, on screen) error {
	for count := 0; c.limits.Turns == 0 || count < c.limits.Turns; count++ {
		number, err := c.holder.nextTurn()
		if err == nil {
			err = c.report.send(control.Status{Type: control.Ready, Turn: number, TurnLimit: c.limits.Turns, Conversation: c.storedID()})
		}
		if err != nil {
			return err
		}
		recorder, prompt, err := c.awaitPrompt(ctx)
		if err != nil {
			return err
		}
		if _, err := c.runTurn(ctx, on, recorder, prompt); err != nil {
			return err
		}
		if c.index(ctx); !c.quitBy.IsZero() {
			return errQuit
		}
		c.reload, c.rest = c.reload || currentSettings().Runtime == settings.PerTurn, time.After(c.limits.Idle)
		if err := c.tend(ctx); err != nil {
			return err
		}
	}
	return errLast
}

func (c *connection) index(ctx context.Context) {
	if !c.limits.InMemory {
		ctx, cancel := context.WithTimeout(ctx, indexTime)
		defer cancel()
		_ = c.holder.store.Index(ctx) // it only makes search quicker
	}
}

// storedID is the conversation's id, unless there is none by which it could be opened again.
func (c *connection) storedID() string {
	if c.limits.InMemory {
		return ""
	}
	return c.holder.id
}

func (c *connection) awaitPrompt(ctx context.Context) (*store.Recorder, store.Prompt, error) {
	for {
		var err error
		select {
		case <-ctx.Done():
			err = context.Cause(ctx)
		case <-c.rest:
			if c.rest = nil; c.holder.agent != nil && c.holder.agent.HasJobs() {
				c.rest = time.After(min(jobPoll, c.limits.Idle))
			} else {
				c.reload = true
			}
		case next := <-c.commands:
			switch {
			case next.err != nil:
				err = next.err
			case next.Type == control.Quit:
				err = errQuit
			case next.Type == control.Prompt, next.Type == control.Compact:
				if prompt, bad := promptOf(next.Command); bad != nil {
					err = c.report.refuse(notAccepted + bad.Error())
				} else if recorder, err := c.offer(ctx, prompt); recorder != nil || err != nil {
					return recorder, prompt, err
				}
			default:
				err = c.note(next.Command)
			}
		}
		if err == nil {
			err = c.tend(ctx)
		}
		if err != nil {
			return nil, store.Prompt{}, err
		}
	}
}

// CompactPrompt is what a turn that compacts shows as its prompt.
const CompactPrompt = "/compact"

func promptOf(command control.Command) (store.Prompt, error) {
	if command.Type == control.Compact {
		return store.Prompt{Text: CompactPrompt, Operation: command.OperationID, Compact: true}, nil
	}
	images, err := ReadImages(command.Images)
	return store.Prompt{Text: command.Text, Images: images, Operation: command.OperationID, Fresh: command.Fresh}, err
}

// offer returns no Recorder for a prompt that starts no turn, having said why.
func (c *connection) offer(ctx context.Context, prompt store.Prompt) (*store.Recorder, error) {
	if repeated, err := c.repeat(prompt); repeated || err != nil {
		return nil, err
	}
	var recorder *store.Recorder
	refusal := c.limits.CheckPrompt(prompt.Text)
	if refusal == nil {
		if recorder, refusal = c.holder.accept(ctx, prompt); refusal == nil {
			return recorder, nil
		}
	}
	if c.rest == nil { // a runtime may have been started to check the images
		c.rest = time.After(c.limits.Idle)
	}
	if _, lost := errors.AsType[Lost](refusal); lost && !c.report.typed {
		return nil, c.report.refuse(notAccepted + refusal.Error() + `; add "fresh":true to go on in a fresh session`)
	}
	return nil, c.report.refuse(notAccepted + refusal.Error())
}

// repeat answers a prompt whose operation id has been used before.
func (c *connection) repeat(prompt store.Prompt) (repeated bool, err error) {
	id := c.holder.id
	if id == "" { // the first try made a conversation of its own
		id, _ = c.holder.store.MadeBy(prompt.Operation)
	}
	number, err := c.holder.store.Accepted(id, prompt)
	var first store.Turn
	if err == nil && number == 0 {
		return false, nil
	} else if err == nil {
		first, err = c.holder.store.Turn(id, number)
	}
	if err != nil {
		return true, c.report.refuse(notAccepted + err.Error())
	}
	status := control.Status{Type: control.Repeated, Turn: number, Conversation: id}
	if first.Status != store.Running {
		status.Outcome = control.Outcome(first.Status)
	}
	return true, c.report.send(status)
}

// note takes a command that tend carries out, between turns.
func (c *connection) note(command control.Command) error {
	switch command.Type {
	case control.Reload:
		c.reload = true
	case control.Rest:
		c.rest = time.After(0)
	case control.Rename:
		if err := c.holder.store.Rename(c.holder.id, command.Text); err != nil {
			return c.report.decline("not renamed: " + err.Error())
		}
	case control.Steer:
		return c.report.giveBack(command.Text, "no turn is running")
	case control.Answer:
		return c.report.decline(noQuestion)
	}
	return nil
}

// tend looks after the runtime while no turn is running.
func (c *connection) tend(ctx context.Context) error {
	c.holder.passName(ctx)
	if c.reload {
		c.holder.stopRuntime(ctx)
		c.reload, c.rest = false, nil
	}
	if !c.holder.noteRuntime() {
		return nil
	}
	return c.report.send(control.Status{Type: control.Runtime, Resident: c.holder.resident})
}
