// Package viewer is the child's side of a terminal: it turns an engine's updates into
// OSC 9002 Blocks and status messages, and the lines on its stdin into requests.
package viewer

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"turnview/ptyhost/protocol"
	"turnview/session/control"
	"turnview/session/internal/engine"
	"turnview/session/internal/idle"
	"turnview/session/internal/item"
	"turnview/session/transcript"
)

const (
	// Streamed text goes out at once, unless the last did so just now. Text that is costly to render is gathered for longer.
	minFlushGap, maxFlushGap = 8 * time.Millisecond, 100 * time.Millisecond
	// flushShare is the gap as a multiple of that cost.
	flushShare = 3
	// maxGathered is in bytes. Rendering takes many times that in memory, and a runner sends as fast as it can.
	maxGathered = 64 << 10
)

// Config says how to use the terminal.
type Config struct {
	Stdin, Stdout, Stderr *os.File
	// Status sends typed status messages in place of the markers.
	Status bool
	// Pipes skips the check for a terminal, and raw mode.
	Pipes bool
	// Negotiation is the wait for the terminal's first answer. Stall is the wait for a later one, or for a write to make progress.
	Negotiation, Stall time.Duration
	// CommandBytes bounds a line of input.
	CommandBytes int
}

// A Viewer shows one conversation. It is an [engine.Owner].
type Viewer struct {
	ctx      context.Context
	config   Config
	terminal *terminal
	client   *protocol.Client
	// failed takes the first error that comes up outside of Show and Sync.
	failed chan error

	// mu guards the rest, since text is flushed from a timer.
	mu     sync.Mutex
	report *reporter
	kind   protocol.ContentType
	// turn is nil between turns.
	turn      *shownTurn
	flush     *time.Timer
	nextFlush time.Time
	// gathered counts the bytes of text since the last flush.
	gathered int
}

// A shownTurn is the running turn, which is one Context.
type shownTurn struct {
	*transcript.Turn
	context *protocol.Context
	// ended is closed when the turn's Context need no longer be watched.
	ended chan struct{}
	// asked lists the ids of the questions that the terminal has been told of.
	asked []string
}

// Open puts the terminal in raw mode and negotiates. If that fails it has said why. When ctx ends, writes stop waiting.
func Open(ctx context.Context, config Config) (*Viewer, error) {
	t := &terminal{in: OrConsole(config.Stdin, "CONIN$"), out: OrConsole(config.Stdout, "CONOUT$"), stall: config.Stall, hurry: ctx.Done()}
	v := &Viewer{ctx: ctx, config: config, terminal: t, failed: make(chan error, 1), report: &reporter{terminal: t, stderr: config.Stderr}}
	if !config.Pipes {
		if err := t.enterRawMode(); err != nil {
			v.Fail(engine.FailureStatus(err))
			return nil, err
		}
	}
	v.report.typed = config.Status
	v.client = protocol.NewClient(t.in, t)
	if err := v.negotiate(); err != nil {
		v.Fail(engine.FailureStatus(err))
		v.Close()
		return nil, err
	}
	return v, nil
}

func (v *Viewer) negotiate() error {
	wait := v.config.Negotiation
	ctx, cancel := context.WithTimeoutCause(v.ctx, wait, fmt.Errorf("no answer to negotiation in %g s", wait.Seconds()))
	defer cancel()
	offer, err := v.client.Negotiate(ctx)
	if err != nil {
		return fmt.Errorf("%w; open the window with “turnview”, or use “turnview capture”", err)
	}
	v.kind = offer.Richest()
	return nil
}

// Close gives the terminal its old mode back.
func (v *Viewer) Close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.dropTurn()
	v.terminal.restoreMode()
}

// Fail reports why the connection ends, as best it can.
func (v *Viewer) Fail(failure control.Status) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.dropTurn()
	v.report.failure(failure)
}

// withStallTimeout bounds the wait for one of the terminal's replies.
func (v *Viewer) withStallTimeout() (context.Context, context.CancelFunc) {
	stall := v.config.Stall
	return context.WithTimeoutCause(v.ctx, stall, fmt.Errorf("the terminal gave no answer for %g s", stall.Seconds()))
}

// explain marks an error that comes from the terminal having gone.
func (v *Viewer) explain(err error) error {
	if err != nil && v.terminal.hungUp() {
		return engine.Interruption{Err: err}
	}
	return err
}

func (v *Viewer) failInBackground(err error) {
	select {
	case v.failed <- err:
	default:
	}
}

// Show takes the next update.
func (v *Viewer) Show(u engine.Update) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	var err error
	switch {
	case u.Status != nil:
		err = v.showStatus(*u.Status, u.NeedsFresh)
	case u.Start != nil:
		err = v.begin(*u.Start)
	case v.turn == nil: // its start could not be shown, which has been reported
	case u.Change != nil:
		err = v.apply(*u.Change)
	case u.Questions != nil:
		err = v.showQuestions(u.Questions.Open)
	case u.End != nil:
		err = v.end(*u.End)
	}
	return v.explain(err)
}

// Sync waits until all of the running turn is known to show.
func (v *Viewer) Sync() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.turn == nil {
		return nil
	}
	if err := cmp.Or(v.turn.context.Err(), v.turn.Flush()); err != nil {
		return v.explain(err)
	}
	ctx, cancel := v.withStallTimeout()
	defer cancel()
	return v.explain(v.turn.context.Sync(ctx))
}

func (v *Viewer) showStatus(status control.Status, needsFresh bool) error {
	if needsFresh && !v.report.typed {
		status.Text += `; add "fresh":true to go on in a fresh session`
	}
	if status.Type != control.Asked && status.Type != control.Returned {
		return v.report.send(status)
	}
	for part := range status.Split() {
		if err := v.report.send(part); err != nil {
			return err
		}
	}
	return nil
}

func (v *Viewer) begin(start engine.Start) error {
	ctx, cancel := v.withStallTimeout()
	defer cancel()
	opened, err := v.client.Open(ctx)
	if err != nil {
		return fmt.Errorf("opening a Context: %w", err)
	}
	sink := &wire{context: opened, kind: v.kind, report: v.report, turn: start.Turn}
	turn, err := transcript.Begin(sink, transcript.Start{Turn: start.Turn, Prompt: start.Prompt, Time: start.Time, ByAgent: start.ByAgent, Undone: string(start.Undone), SpellLinks: !v.report.typed})
	if err != nil {
		return err
	}
	v.turn = &shownTurn{Turn: turn, context: opened, ended: make(chan struct{})}
	go v.watchForRejection(v.turn)
	for i, it := range start.Items {
		if err := v.apply(item.Change{Position: i + 1, Item: it}); err != nil {
			return err
		}
	}
	if start.Own {
		return nil
	}
	if err := v.turn.Flush(); err != nil {
		return err
	}
	return v.report.send(control.Status{Type: control.Began, Turn: start.Turn, Conversation: start.Conversation})
}

func (v *Viewer) watchForRejection(turn *shownTurn) {
	select {
	case <-turn.context.Rejected():
		v.failInBackground(turn.context.Err())
	case <-turn.ended:
	}
}

func (v *Viewer) apply(change item.Change) error {
	if v.flush == nil {
		v.flush = time.AfterFunc(time.Until(v.nextFlush), v.flushText)
	}
	v.gathered += len(change.Item.Text)
	if err := v.turn.Apply(change); err != nil || v.gathered < maxGathered {
		return err
	}
	v.gathered = 0
	return v.turn.Flush()
}

func (v *Viewer) flushText() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.flush = nil
	v.gathered = 0
	if v.turn == nil {
		return
	}
	began := time.Now()
	if err := v.turn.Flush(); err != nil {
		v.failInBackground(v.explain(err))
	}
	gap := flushShare * time.Since(began)
	v.nextFlush = time.Now().Add(min(max(gap, minFlushGap), maxFlushGap))
}

// showQuestions tells the terminal how the open questions differ from those that it knows.
func (v *Viewer) showQuestions(open []engine.Question) error {
	known := v.turn.asked
	v.turn.asked = nil
	for _, q := range open {
		v.turn.asked = append(v.turn.asked, q.ID)
	}
	err := v.turn.SetWaiting(len(open) > 0)
	for _, id := range known {
		if !slices.Contains(v.turn.asked, id) {
			err = cmp.Or(err, v.report.send(control.Status{Type: control.Withdrawn, Question: &control.Question{ID: id}}))
		}
	}
	for _, q := range open {
		if !slices.Contains(known, q.ID) {
			err = cmp.Or(err, v.showQuestion(q))
		}
	}
	return err
}

// showQuestion writes a question into the turn for a terminal that gets no status messages.
func (v *Viewer) showQuestion(q engine.Question) error {
	if v.report.typed {
		return v.showStatus(control.Status{Type: control.Asked, Question: &q.Question, Text: q.Detail}, false)
	}
	lines := append([]string{strings.TrimSpace(q.Title + "\n" + q.Detail)}, q.Options...)
	return v.turn.Aside("question-"+q.ID, fmt.Sprintf("Waiting for the answer to question %s: %s", q.ID, strings.Join(lines, "\n")))
}

// end leaves the Context open after a failure, since closing it would say that the turn came to an orderly end.
func (v *Viewer) end(end engine.End) error {
	turn := v.turn
	v.dropTurn()
	defer idle.TrimSoon()
	err := turn.End(transcript.Ending{Outcome: end.Outcome, Duration: end.Duration, Unsent: end.Unsent, Cause: end.Cause})
	orderly := end.Outcome == control.Completed || end.Outcome == control.Cancelled
	if orderly && err == nil {
		ctx, cancel := v.withStallTimeout()
		defer cancel()
		if err = turn.context.Sync(ctx); err == nil {
			err = turn.context.Close(ctx)
		}
	}
	if orderly && err != nil {
		end.Outcome = control.Failed
	}
	status := control.Status{Type: control.TurnEnded, Turn: end.Turn, Outcome: end.Outcome, Unsent: end.Unsent, Unsaved: end.Unsaved}
	return cmp.Or(err, v.report.send(status))
}

func (v *Viewer) dropTurn() {
	if v.turn != nil {
		close(v.turn.ended)
		v.turn = nil
	}
}
