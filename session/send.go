package session

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"turnview/session/control"
	"turnview/session/internal/engine"
	"turnview/session/internal/runner"
	"turnview/session/internal/viewer"
	"turnview/session/store"
)

// A Message is one prompt for a stored conversation, with no terminal to show Blocks on.
type Message struct {
	Store        *store.Store
	Conversation string
	Prompt       store.Prompt
	// Stdout gets the answer, and Stderr the notices.
	Stdout, Stderr *os.File
	// Final prints only the turn's last answer, once the turn has ended.
	Final bool
}

// An Unfinished says how a turn that began failed to complete.
type Unfinished struct{ error }

func (u Unfinished) Unwrap() error { return u.error }

// Send runs one turn in this process, and cancels it when ctx ends. An error that is not an
// [Unfinished] means that no turn began. A repeated operation gives its first result.
func Send(ctx context.Context, m Message) error {
	limits := standardLimits()
	if err := limits.CheckPrompt(m.Prompt.Text); err != nil {
		return store.Refusal(engine.NotAccepted + err.Error())
	}
	// Once the turn is to stop, a reader that is not reading, such as a pager, is no longer waited for.
	printing, hurry := context.WithCancel(ctx)
	defer hurry()
	printer := viewer.NewPrinter(m.Stdout, m.Stderr, printing.Done(), m.Final)
	if first, err := m.Store.Accepted(m.Conversation, m.Prompt); err != nil {
		return err
	} else if first > 0 {
		return m.repeat(ctx, first, printer)
	}

	runner.AskToYield(ctx, m.Store, m.Conversation)
	server := &runner.Server{Store: m.Store}
	defer server.Drain()
	config := engineConfig(m.Store, limits, "turnview send", m.Conversation)
	config.Owner = printer
	config.OnStop = hurry
	config.Unattended = true
	config.Serve = server.ServeIfPossible
	e, holdErr := engine.Open(ctx, config)
	// The holder whom we have waited for may have been another try of this very operation.
	first, err := m.Store.Accepted(m.Conversation, m.Prompt)
	if holdErr == nil && err == nil && first == 0 {
		return m.run(ctx, e)
	}
	if holdErr == nil {
		e.Abandon(ctx)
	}
	if first > 0 {
		return m.repeat(ctx, first, printer)
	}
	return cmp.Or(err, holdErr)
}

func (m Message) run(ctx context.Context, e *engine.Engine) error {
	defer context.AfterFunc(ctx, func() { _ = e.Ask(engine.Request{Type: control.Cancel}) })()
	end, err := e.RunOnce(context.WithoutCancel(ctx), m.Prompt)
	if end.Turn == 0 {
		return err
	}
	m.handQueueOn(ctx)
	if err == nil && end.Outcome != control.Completed {
		err = fmt.Errorf("turn %d was %s", end.Turn, end.Outcome)
	}
	if err != nil {
		return Unfinished{err}
	}
	return nil
}

// handQueueOn starts a runner for the prompts that other clients have queued behind ours. If that fails, they wait for the person.
func (m Message) handQueueOn(ctx context.Context) {
	if c, err := m.Store.Get(m.Conversation); err != nil || c.Queued == c.Held {
		return
	}
	conn, err := runner.Launcher{}.Connect(ctx, m.Store, m.Conversation, engine.Role{RepliesOnly: true})
	if err != nil {
		_ = m.Store.HoldQueue(m.Conversation) // or else the next holder sends them
		return
	}
	conn.Close()
}

// repeat waits for the turn to end, in whichever process it runs, and prints its answer.
func (m Message) repeat(ctx context.Context, number int, printer *viewer.Printer) error {
	turn, err := m.awaitEnd(ctx, number)
	if err != nil {
		return Unfinished{err}
	}
	start, end := engine.Replay(m.Conversation, turn)
	switch err := cmp.Or(printer.Show(engine.Update{Start: start}), printer.Show(engine.Update{End: end})); {
	case err != nil:
		return Unfinished{err}
	case turn.Status == store.Failed:
		return Unfinished{fmt.Errorf("this operation was turn %d, and is not sent again; it failed: %s", number, turn.Cause)}
	case turn.Status != store.Completed:
		return Unfinished{fmt.Errorf("this operation was turn %d, and is not sent again; it was %s", number, turn.Status)}
	default:
		return nil
	}
}

func (m Message) awaitEnd(ctx context.Context, number int) (store.Turn, error) {
	for {
		turn, err := m.Store.Turn(m.Conversation, number)
		if err != nil || turn.Status != store.Running {
			return turn, err
		}
		select {
		case <-time.After(store.SavePeriod):
		case <-ctx.Done():
			return turn, context.Cause(ctx)
		}
	}
}
