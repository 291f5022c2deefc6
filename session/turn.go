package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/store"
	"turnview/session/transcript"
)

const (
	// Streamed text goes out at once, unless the last did so just now. Text that is costly to render is gathered for longer.
	minFlushGap, maxFlushGap = 8 * time.Millisecond, 100 * time.Millisecond
	// flushShare is the gap as a multiple of that cost.
	flushShare   = 3
	queuedEvents = 16
)

// A screen is where a turn shows.
type screen interface {
	begin(ctx context.Context, start transcript.Start) error
	add(event agent.Event) error
	flush() error
	// rejected is closed when the screen has refused something, which sync then returns.
	rejected() <-chan struct{}
	// sync waits until all that was added is known to show.
	sync(ctx context.Context) error
	end(ctx context.Context, ending transcript.Ending) error
}

type turn struct {
	*connection
	screen   screen
	recorder *store.Recorder
	files    *tracker

	cancel chan struct{}
	// overdue fires when a cancelled agent has had its time. It is nil until the cancel.
	overdue   <-chan time.Time
	flush     <-chan time.Time
	nextFlush time.Time
	// killed is whether the agent was, for ignoring the cancel.
	killed bool
	output int
	// liveOutput counts what each running tool has added to output.
	liveOutput map[string]int

	asked map[string]asked
	// replies wait for the agent to take them.
	replies []agent.Reply
	steers  chan string
}

// runTurn takes a prompt that is stored already. It returns no error if the connection can go on.
func (c *connection) runTurn(parent context.Context, on screen, recorder *store.Recorder, prompt store.Prompt) (control.Outcome, error) {
	ctx, cancel := withDeadline(parent, c.limits.TurnTime, "the turn")
	defer cancel()
	t := &turn{
		connection: c, screen: on, recorder: recorder, cancel: make(chan struct{}), files: &tracker{holder: c.holder, subjects: map[string]string{}},
		liveOutput: map[string]int{}, asked: map[string]asked{}, steers: make(chan string, queuedSteers),
	}
	if err := t.begin(ctx, prompt); err != nil {
		outcome := t.judge(parent, err)
		return outcome, cmp.Or(err, t.finish(outcome, err))
	}
	result := t.follow(ctx, prompt)
	// However the turn has ended, what it did to the files has to be kept.
	if changed := t.files.end(context.WithoutCancel(ctx)); changed.Text != "" {
		recorder.Add(changed)
		result = cmp.Or(result, on.add(changed))
	}

	ctx, cancel = t.patiently(ctx)
	defer cancel()
	outcome := t.judge(parent, result)
	if outcome == control.Cancelled {
		result = nil
	}
	// A rejection may still be on its way, and then the turn has failed.
	if result == nil {
		if result = on.sync(ctx); t.judge(parent, result) == control.Failed {
			outcome = control.Failed
		}
	}
	// The store comes first, so that no turn is seen to end and then found interrupted.
	unsaved := t.finish(outcome, result)
	if unsaved != nil {
		outcome, result = control.Failed, fmt.Errorf("the turn could not be saved: %w", unsaved)
	}
	ending := transcript.Ending{Outcome: outcome, Duration: time.Since(recorder.Started), Unsent: recorder.Delivery() == store.Unsent}
	if err := on.end(ctx, ending); err != nil && result == nil {
		outcome, result = control.Failed, err
	}
	return outcome, cmp.Or(result, t.report.send(control.Status{
		Type: control.TurnEnded, Turn: recorder.Number, Outcome: outcome, Unsent: ending.Unsent, Unsaved: unsaved != nil,
	}))
}

func (t *turn) begin(ctx context.Context, prompt store.Prompt) error {
	ctx, cancel := t.patiently(ctx)
	defer cancel()
	number := t.recorder.Number
	if err := t.screen.begin(ctx, transcript.Start{Turn: number, Prompt: prompt.Text, Time: t.recorder.Started, SpellLinks: !t.report.typed}); err != nil {
		return err
	}
	for _, image := range prompt.Images {
		if err := t.screen.add(agent.Event{Kind: agent.Attached, Item: image.Name}); err != nil {
			return err
		}
	}
	return t.report.send(control.Status{Type: control.Accepted, Turn: number, Conversation: t.storedID()})
}

// judge tells a failure from the loss of our terminal, or a signal.
func (t *turn) judge(connection context.Context, result error) control.Outcome {
	switch {
	case result == nil:
		return control.Completed
	case errors.Is(result, agent.ErrCancelled):
		return control.Cancelled
	case errors.Is(connection.Err(), context.Canceled), errors.Is(result, errEOF), t.report.terminal.hungUp():
		return control.Interrupted
	default:
		return control.Failed
	}
}

func (t *turn) finish(outcome control.Outcome, failure error) error {
	var cause string
	if outcome == control.Failed {
		cause = transcript.Clip(failure.Error(), maxCause)
	}
	// An agent that was cut off may have had the prompt without saying so.
	_, refused := errors.AsType[agent.Refused](failure)
	unsent := t.recorder.Delivery() == store.Handed && (refused || outcome == control.Cancelled && !t.killed)
	return t.recorder.Finish(store.Status(outcome), cause, unsent)
}

// follow runs the agent, and returns only when it has stopped.
func (t *turn) follow(ctx context.Context, prompt store.Prompt) error {
	// A cancel that came with the prompt stops it from being sent at all.
	if len(t.commands) > 0 {
		if err := t.obey(<-t.commands); err != nil {
			return err
		}
	}
	agentCtx, kill := context.WithCancel(ctx)
	defer kill()
	events, replies := make(chan agent.Event, queuedEvents), make(chan agent.Reply)
	var result error
	go func() {
		defer close(events)
		result = t.holder.run(agentCtx, t.recorder, t.files, agent.Turn{
			Prompt: prompt.Text, Images: t.holder.imagesOf(prompt), Compact: prompt.Compact,
			Cancel: t.cancel, Replies: replies, Steers: t.steers, Emit: func(e agent.Event) { events <- e },
		})
	}()
	failure := t.relay(ctx, events, replies, kill)
	kill()
	for event := range events {
		// What the agent had said by then is kept, though it is no longer shown.
		if event.Kind == agent.Unsteered {
			failure = cmp.Or(failure, t.unsteer(event.Text))
		} else if t.admit(&event) == nil {
			t.recorder.Add(event)
		}
	}
	for len(t.steers) > 0 {
		failure = cmp.Or(failure, t.unsteer(<-t.steers))
	}
	return cmp.Or(failure, context.Cause(ctx), result)
}

// relay returns nil when the events have ended, or what went wrong before that.
func (t *turn) relay(ctx context.Context, events <-chan agent.Event, replies chan<- agent.Reply, kill func()) (err error) {
	for err == nil {
		var taker chan<- agent.Reply
		var reply agent.Reply
		if len(t.replies) > 0 {
			taker, reply = replies, t.replies[0]
		}
		select {
		case taker <- reply:
			t.replies = t.replies[1:]
		case event, open := <-events:
			if !open {
				return nil
			}
			err = t.take(event)
		case <-t.flush:
			began := time.Now()
			t.flush, err = nil, t.screen.flush()
			t.nextFlush = time.Now().Add(min(max(flushShare*time.Since(began), minFlushGap), maxFlushGap))
		case next := <-t.commands:
			err = t.obey(next)
		case <-t.overdue:
			t.killed = true
			kill()
		case <-t.screen.rejected():
			err = t.screen.sync(ctx)
		case err = <-t.recorder.Failed():
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	return err
}

func (t *turn) take(event agent.Event) error {
	switch event.Kind {
	case agent.Asked:
		return t.ask(event.Item, *event.Question)
	case agent.Withdrawn:
		return t.withdraw(event.Item)
	case agent.Unsteered:
		return t.unsteer(event.Text)
	case agent.Sent:
		t.recorder.Add(event)
		return nil
	case agent.Used:
		t.recorder.Add(event)
		return t.report.send(control.Status{Type: control.Used, Usage: (*control.Usage)(event.Usage)})
	case agent.Metered:
		status := control.Status{Type: control.Metered}
		for _, limit := range event.Limits {
			status.Limits = append(status.Limits, control.Limit(limit))
		}
		return t.report.send(status)
	case agent.ModelChosen:
		t.recorder.Add(event)
		status := control.Status{Type: control.Model, Text: event.Text, Effort: event.Item}
		for _, command := range event.Commands {
			status.Commands = append(status.Commands, control.SlashCommand{Name: command.Name, Description: store.NameFrom(command.Description)})
		}
		return t.report.send(status)
	default:
		return t.show(event)
	}
}

func (t *turn) show(event agent.Event) error {
	if err := t.admit(&event); err != nil {
		return err
	}
	t.recorder.Add(event)
	if t.flush == nil {
		t.flush = time.After(time.Until(t.nextFlush))
	}
	return t.screen.add(event)
}

// admit keeps an event within the limits on output.
func (t *turn) admit(event *agent.Event) error {
	switch event.Kind {
	case agent.ModelChosen, agent.Unsteered:
		return nil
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
	t.files.note(*event)
	return nil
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
	case next.Type == control.Steer:
		return t.steer(next.Text)
	case next.Type == control.Answer:
		return t.answer(next.Command)
	case next.Type == control.Prompt, next.Type == control.Compact:
		if prompt, bad := promptOf(next.Command); bad == nil {
			if repeated, err := t.repeat(prompt); repeated || err != nil {
				return err
			}
		}
		return t.report.refuse(busyNotice)
	case next.Type == control.Quit:
		t.startQuitting()
	case next.Type != control.Cancel:
		return t.note(next.Command)
	}
	if t.overdue == nil {
		close(t.cancel)
		t.overdue = time.After(t.limits.Grace)
	}
	return t.denyAll()
}
