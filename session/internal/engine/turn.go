package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/internal/item"
	"turnview/session/internal/policy"
	"turnview/session/internal/workspace"
	"turnview/session/store"
	"turnview/session/transcript"
)

const (
	// eventBuffer is how far the agent may be ahead of the engine.
	eventBuffer = 16
	// followUpTime is how soon after a turn the agent must begin another for that to count as its sequel.
	followUpTime = 2 * time.Second
	// storeCheck is how often a silent turn looks whether the store is still there. Without it, nobody could reach the turn to end it.
	storeCheck = 3 * time.Second
)

// A turn is the engine's state while one runs. The agent runs in a goroutine
// of its own, which touches only the runtime, the recorder and the tracker's snapshot.
type turn struct {
	*Engine
	*accepted
	gate   *policy.Gate
	files  *workspace.Tracker
	output outputCounter

	// cancel is closed to ask the agent to stop. overdue is nil until then, and fires when the agent has had its time.
	cancel  chan struct{}
	overdue <-chan time.Time
	// killed reports whether the agent was killed for ignoring the cancel.
	killed bool

	open []openQuestion
	// replies wait for the agent to take them.
	replies []agent.Reply
	steers  steerQueue

	// untold are the undos that go with the prompt, and asides all else that the model has to be told.
	untold []store.Untold
	asides []store.Aside
	// takenMode is the mode that the runtime has last taken by itself, if any.
	takenMode *string
	// earliest is the first moment at which the agent may have sent the event in hand.
	earliest time.Time
}

// A timedEvent has the first moment at which the agent may have sent it.
type timedEvent struct {
	agent.Event
	earliest time.Time
}

// caughtUp is a pause between events which shows that the adapter had read all that the agent had sent.
const caughtUp = 10 * time.Millisecond

// emitTo dates each event back to the start of its burst, since all of that may have waited in a pipe while we were busy.
func emitTo(events chan<- timedEvent) func(agent.Event) {
	var mu sync.Mutex
	var burstBegan, lastReturned time.Time
	return func(event agent.Event) {
		mu.Lock()
		defer mu.Unlock()
		if now := time.Now(); now.Sub(lastReturned) > caughtUp {
			burstBegan = now
		}
		events <- timedEvent{event, burstBegan}
		lastReturned = time.Now()
	}
}

// runTurn takes a turn that is stored already. It returns no error if the engine can go on.
func (e *Engine) runTurn(parent context.Context, next *accepted) (End, error) {
	ctx, cancel := WithDeadline(parent, e.config.Limits.TurnTime, "the turn")
	defer cancel()
	e.leaving = false
	options := e.runtime.agent.Options
	t := &turn{
		Engine:   e,
		accepted: next,
		gate:     policy.NewGate(options, e.config.Store, e.writer, next.conversation),
		files:    e.takeTracker(next),
		output:   outputCounter{limit: e.config.Limits.TurnBytes, live: map[string]int{}},
		cancel:   make(chan struct{}),
		steers:   newSteerQueue(e.runtime.agent.Adapter),
	}
	result := t.announceStart()
	if result == nil {
		result = t.cancelIfUnwanted()
	}
	if result == nil {
		result = t.follow(ctx)
	}
	if t.takenMode != nil {
		e.runtime.agent.Options.Mode = *t.takenMode
	}
	if e.goalActive && result == nil && options.Access != agent.Read {
		e.nextFiles = workspace.NewTracker(e.config.Store, next.conversation, next.recorder.Number+1)
		e.nextFiles.Begin(ctx, nil)
	}
	// However the turn has ended, what it did to the files has to be kept.
	result = cmp.Or(result, t.recordChanges(context.WithoutCancel(ctx)))
	if e.config.Owner == nil {
		e.runtime.storeResidency() // a window that sees the turn end decides by this whether to stay
	}
	return t.finish(parent, result)
}

// takeTracker returns the Tracker that was begun for a sequel if the turn is one, and otherwise a new one.
func (e *Engine) takeTracker(next *accepted) *workspace.Tracker {
	if begun := e.nextFiles; begun != nil && time.Since(e.lastEnded) < followUpTime {
		e.nextFiles = nil
		return begun
	}
	e.dropNextFiles()
	return workspace.NewTracker(e.config.Store, next.conversation, next.recorder.Number)
}

func (e *Engine) dropNextFiles() {
	if e.nextFiles != nil {
		e.nextFiles.Close(true)
		e.nextFiles = nil
	}
}

func (t *turn) recordChanges(ctx context.Context) error {
	if !t.files.HasBegun() {
		return nil
	}
	// The tracker reads the calls from the store. Finish reports one that fails.
	if t.recorder.Save() != nil {
		return nil
	}
	changed := t.files.End(ctx, t.runtime.hasJobs())
	if changed.Text == "" {
		return nil
	}
	return t.record(changed)
}

// cancelIfUnwanted stops a turn that the agent begins between a cancel and the next prompt.
// The runtime then goes, or an agent that begins one whenever another ends would never stop.
func (t *turn) cancelIfUnwanted() error {
	if !t.byAgent {
		t.stopped = false
	}
	if !t.stopped {
		return nil
	}
	t.reload = true
	return t.startCancel()
}

func (t *turn) announceStart() error {
	start := Update{Start: &Start{Conversation: t.storedID(), Turn: t.recorder.Number, Prompt: t.prompt.Full(), Time: t.recorder.Started, ByAgent: t.byAgent}}
	for _, image := range t.prompt.Images {
		start.Start.Items = append(start.Start.Items, item.Item{Kind: item.Image, Subject: image.Name})
	}
	if t.sender == nil {
		return t.publish(start)
	}
	t.feed.publish(start, t.sender.from)
	if err := t.showOwner(start.forClient(t.sender.from == nil)); err != nil {
		return err
	}
	return t.reply(*t.sender, control.Status{Type: control.Accepted, Turn: t.recorder.Number, Conversation: t.storedID()})
}

// finish stores the turn's end, and then tells the clients. So no turn is seen to end and later found interrupted.
func (t *turn) finish(engineCtx context.Context, result error) (End, error) {
	outcome := outcomeOf(engineCtx, result)
	if outcome == control.Cancelled {
		result = nil
	}
	// The owner's terminal may yet reject a part of the turn, and then the turn has failed.
	if result == nil && t.config.Owner != nil {
		result = t.config.Owner.Sync()
		if outcomeOf(engineCtx, result) == control.Failed {
			outcome = control.Failed
		}
	}
	var cause string
	if outcome == control.Failed {
		cause = transcript.Clip(result.Error(), maxCause)
	}
	// An agent that was killed may have had the prompt without saying so.
	_, refused := errors.AsType[agent.Refused](result)
	knownUnsent := refused || outcome == control.Cancelled && !t.killed
	saveErr := t.recorder.Finish(store.Status(outcome), cause, knownUnsent && t.recorder.Delivery() == store.Handed)
	if saveErr != nil {
		outcome = control.Failed
		result = fmt.Errorf("the turn could not be saved: %w", saveErr)
	}
	end := End{
		Turn:     t.recorder.Number,
		Outcome:  outcome,
		Duration: t.recorder.Duration(),
		Unsent:   t.recorder.Delivery() == store.Unsent,
		Unsaved:  saveErr != nil,
	}
	t.files.Close(saveErr == nil)
	if len(t.untold)+len(t.asides) > 0 && t.recorder.Delivery() == store.Received {
		_ = errors.Join(t.writer.SetTold(t.untold), t.writer.SetAsidesTold(t.asides, t.recorder.Number)) // or else the model is told again
	}
	t.lastEnded = time.Now()
	if t.cancelled() {
		t.stopped = true
	}
	if t.queued && errors.Is(result, workspace.ErrSetUp) {
		_ = t.writer.PutBack(t.prompt) // the turn has it too
	}
	return end, cmp.Or(result, t.holdQueueIfCancelled(end), t.publish(Update{End: &end}))
}

// holdQueueIfCancelled covers a cancel that came too late for one turn: it must not start or use up the next.
func (t *turn) holdQueueIfCancelled(end End) error {
	switch {
	case !t.cancelled():
		return nil
	case t.queued && end.Unsent:
		return t.writer.PutBack(t.prompt)
	default:
		return t.config.Store.HoldQueue(t.id)
	}
}

// outcomeOf tells a failure from a signal, or the loss of the owner's terminal.
func outcomeOf(engineCtx context.Context, result error) control.Outcome {
	_, interrupted := errors.AsType[Interruption](result)
	switch {
	case result == nil:
		return control.Completed
	case errors.Is(result, agent.ErrCancelled):
		return control.Cancelled
	case interrupted || errors.Is(engineCtx.Err(), context.Canceled):
		return control.Interrupted
	default:
		return control.Failed
	}
}

// follow runs the agent, and returns only when it has stopped.
func (t *turn) follow(ctx context.Context) error {
	// A cancel that came with the prompt stops it from being sent at all.
	if r := t.waitingRequest(); r != nil {
		if err := t.handle(*r); err != nil {
			return err
		}
	}
	agentCtx, kill := context.WithCancel(ctx)
	defer kill()
	events := make(chan timedEvent, eventBuffer)
	replies := make(chan agent.Reply)
	var result error
	go func() {
		defer close(events)
		result = t.runAgent(agentCtx, agent.Turn{
			Prompt:  t.prompt.Full(),
			Images:  t.images(),
			Last:    t.once || t.config.Rules.StopsAfterEachTurn(),
			Cancel:  t.cancel,
			Replies: replies,
			Steers:  t.steers.toAgent,
			Emit:    emitTo(events),
		})
	}()
	failure := t.relay(ctx, events, replies, kill)
	// What the agent had said before a failure is kept too, but its questions no longer matter.
	// A call that the kill ends has not failed by itself, and stays unfinished.
	saidBefore := len(events)
	kill()
	for event := range events {
		saidBefore--
		endedByKill := saidBefore < 0 && event.Kind == agent.ToolEnded && event.Failed
		if event.Kind != agent.Asked && !endedByKill {
			failure = cmp.Or(failure, t.take(event))
		}
	}
	return cmp.Or(failure, t.returnWaitingSteers(), context.Cause(ctx), result)
}

func (e *Engine) waitingRequest() *request {
	if r := e.deferred; r != nil {
		e.deferred = nil
		return r
	}
	select {
	case r := <-e.requests:
		return &r
	default:
		return nil
	}
}

// relay returns nil when the agent's events have ended, or what went wrong before that.
func (t *turn) relay(ctx context.Context, events <-chan timedEvent, replies chan<- agent.Reply, kill func()) (err error) {
	checks := time.Tick(storeCheck)
	for err == nil {
		// A nil channel is never ready, so a reply is offered only while one waits.
		var taker chan<- agent.Reply
		var reply agent.Reply
		if len(t.replies) > 0 {
			taker, reply = replies, t.replies[0]
		}
		select {
		case taker <- reply:
			t.replies = t.replies[1:]
		case event, more := <-events:
			if !more {
				return nil
			}
			err = t.take(event)
		case r := <-t.requests:
			err = t.handle(r)
		case <-t.steers.nextSaved():
			t.steers.passOn()
		case <-t.feed.changed:
			t.alert()
		case <-t.overdue:
			t.killed = true
			kill()
		case <-checks:
			err = t.config.Store.CheckWritable()
		case err = <-t.recorder.Failed():
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	return err
}

// handle carries out a request during a turn.
func (t *turn) handle(r request) error {
	if r.Failure != nil {
		return r.Failure
	}
	switch r.Type {
	case control.Prompt, control.Compact:
		return t.offerDuringTurn(r)
	case control.Steer:
		return t.steer(r)
	case control.Answer:
		return t.answer(r)
	case control.Quit:
		t.startQuitting()
		return t.startCancel()
	case control.Cancel:
		return cmp.Or(t.startCancel(), t.acknowledge(r))
	case Interrupt:
		return errDisconnected
	case Yield:
		return t.decline(r, "a turn is running")
	default:
		return t.handleAnyTime(r)
	}
}

func (t *turn) cancelled() bool { return t.overdue != nil }

// startCancel leaves the agent to end what it has asked, since a denial would have it go on to the model once more.
func (t *turn) startCancel() error {
	if !t.cancelled() {
		close(t.cancel)
		t.files.Cancelled()
		t.overdue = time.After(t.config.Limits.Grace)
	}
	t.replies = nil
	return t.closeQuestions(func(openQuestion) bool { return true })
}
