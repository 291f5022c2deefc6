package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"turnview/ptyhost/protocol"
	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/transcript"
)

const (
	// flushDelay gathers streamed text into about 30 operations a second.
	flushDelay   = 33 * time.Millisecond
	queuedEvents = 16
)

type turn struct {
	*connection
	number     int
	context    *protocol.Context
	transcript *transcript.Turn

	cancel chan struct{}
	// overdue fires when a cancelled agent has had its time. It is nil until the cancel.
	overdue <-chan time.Time
	flush   <-chan time.Time
	sent    bool
	output  int
	// liveOutput counts what each running tool has added to output.
	liveOutput map[string]int
	began      time.Time
}

// runTurn returns nil if the connection can go on. After a failure the Context
// stays open, since closing it would say that the turn came to an orderly end.
func (c *connection) runTurn(ctx context.Context, number int, prompt string) error {
	ctx, cancel := withDeadline(ctx, c.limits.TurnTime, "the turn")
	defer cancel()
	t := &turn{connection: c, number: number, cancel: make(chan struct{}), liveOutput: map[string]int{}, began: time.Now()}
	if err := t.begin(ctx, prompt); err != nil {
		return err
	}
	result := t.follow(ctx, prompt)
	outcome, err := t.end(ctx, result)
	return cmp.Or(err, c.report.send(control.Status{Type: control.TurnEnded, Turn: number, Outcome: outcome, Unsent: !t.sent}))
}

func (t *turn) begin(ctx context.Context, prompt string) (err error) {
	ctx, cancel := t.patiently(ctx)
	defer cancel()
	if t.context, err = t.client.Open(ctx); err != nil {
		return fmt.Errorf("opening a Context: %w", err)
	}
	if t.transcript, err = transcript.Begin(t, transcript.Start{Turn: t.number, Prompt: prompt, Time: t.began, SpellLinks: !t.report.typed}); err != nil {
		return err
	}
	return t.report.send(control.Status{Type: control.Accepted, Turn: t.number})
}

// follow runs the agent, and returns only when it has stopped.
func (t *turn) follow(ctx context.Context, prompt string) error {
	// A cancel that came with the prompt stops it from being sent at all.
	if len(t.commands) > 0 {
		if err := t.obey(<-t.commands); err != nil {
			return err
		}
	}
	agentCtx, kill := context.WithCancel(ctx)
	defer kill()
	events := make(chan agent.Event, queuedEvents)
	var result error
	go func() {
		defer close(events)
		result = t.agent.Run(agentCtx, agent.Turn{Prompt: prompt, Cancel: t.cancel, Emit: func(e agent.Event) { events <- e }})
	}()
	failure := t.relay(ctx, events, kill)
	kill()
	for event := range events {
		t.sent = t.sent || event.Kind == agent.Sent
	}
	return cmp.Or(failure, context.Cause(ctx), result)
}

// relay returns nil when the events have ended, or what went wrong before that.
func (t *turn) relay(ctx context.Context, events <-chan agent.Event, kill func()) (err error) {
	for err == nil {
		select {
		case event, open := <-events:
			if !open {
				return nil
			}
			err = t.show(event)
		case <-t.flush:
			t.flush, err = nil, t.transcript.Flush()
		case next := <-t.commands:
			err = t.obey(next)
		case <-t.overdue:
			kill()
		case <-t.context.Rejected():
			err = t.context.Err()
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	return err
}

func (t *turn) show(event agent.Event) error {
	switch event.Kind {
	case agent.Sent:
		t.sent = true
		return nil
	case agent.ModelChosen:
		return t.report.send(control.Status{Type: control.Model, Text: event.Text})
	case agent.ToolOutput:
		if event.Replace {
			t.uncount(event.Item)
		}
		// What would go in the gap of a clipped output is not shown live.
		room := transcript.MaxToolOutput/2 - t.liveOutput[event.Item]
		event.Text = strings.ToValidUTF8(event.Text[:min(len(event.Text), room)], "")
		t.liveOutput[event.Item] += len(event.Text)
	case agent.ToolEnded:
		t.uncount(event.Item)
		event.Text = transcript.Clip(event.Text, transcript.MaxToolOutput)
	}
	if t.output += len(event.Text); t.output > t.limits.TurnBytes {
		return fmt.Errorf("the turn's output passed its limit of %g MiB", float64(t.limits.TurnBytes)/(1<<20))
	}
	if t.flush == nil {
		t.flush = time.After(flushDelay)
	}
	return t.transcript.Add(event)
}

// uncount takes back a tool's live output, which is about to be replaced.
func (t *turn) uncount(item string) {
	t.output -= t.liveOutput[item]
	delete(t.liveOutput, item)
}

func (t *turn) obey(next input) error {
	switch {
	case next.err != nil:
		return next.err
	case next.Type == control.Prompt:
		return t.report.busy()
	case next.Type == control.Quit:
		t.startQuitting()
	}
	if t.overdue == nil {
		close(t.cancel)
		t.overdue = time.After(t.limits.Grace)
	}
	return nil
}

func (t *turn) end(ctx context.Context, result error) (control.Outcome, error) {
	ending := transcript.Ending{Outcome: control.Completed, Duration: time.Since(t.began), Unsent: !t.sent}
	if errors.Is(result, agent.ErrCancelled) {
		ending.Outcome, result = control.Cancelled, nil
	}
	ctx, cancel := t.patiently(ctx)
	defer cancel()
	err := cmp.Or(result, t.transcript.Flush())
	// A rejection may still be on its way, and then the turn has failed.
	if err == nil {
		err = t.context.Sync(ctx)
	}
	if err != nil {
		ending.Outcome = control.Failed
	}
	if err = cmp.Or(err, t.transcript.End(ending)); err == nil {
		err = t.context.Sync(ctx)
	}
	if err == nil {
		err = t.context.Close(ctx)
	}
	if err != nil {
		return control.Failed, err
	}
	return ending.Outcome, nil
}
