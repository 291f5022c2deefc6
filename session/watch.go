package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"turnview/session/control"
	"turnview/session/internal/engine"
	"turnview/session/internal/runner"
	"turnview/session/internal/viewer"
	"turnview/session/store"
)

// A queue that has lost its holder is waited for this long, since `send` hands its queue to a runner as it ends.
const (
	handoverWait = 5 * time.Second
	handoverPoll = 20 * time.Millisecond
)

// Watch prints the running turn's answer from its start, and follows until no turn runs or is queued.
// It returns an [Unfinished] if the last turn did not complete. When ctx ends, the turn goes on.
func Watch(ctx context.Context, s *store.Store, conversation string, stdout, stderr *os.File) error {
	c, err := s.Get(conversation)
	if err != nil || !hasWork(c) {
		return err
	}
	w := &watcher{printer: viewer.NewPrinter(stdout, stderr, ctx.Done(), false)}
	follower := &runner.Follower{Store: s, Conversation: conversation, Next: c.Turns + 1, Show: w.show}
	if c.Last == store.Running {
		follower.Next = c.Turns
	}
	deadline := time.Now().Add(handoverWait)
	for !w.idle && hasWork(c) {
		err := w.follow(ctx, follower)
		switch {
		case err == nil:
			deadline = time.Now().Add(handoverWait)
		case ctx.Err() != nil:
			return Unfinished{fmt.Errorf("no longer watching, and the turn goes on: %w", context.Cause(ctx))}
		case !errors.Is(err, runner.ErrNoHolder) || time.Now().After(deadline):
			return Unfinished{err}
		default:
			time.Sleep(handoverPoll)
		}
		if c, err = s.Get(conversation); err != nil {
			return Unfinished{err}
		}
	}
	if !w.idle {
		if err := follower.Finish(); err != nil {
			return Unfinished{err}
		}
	}
	if w.problem != nil {
		return Unfinished{w.problem}
	}
	return nil
}

func hasWork(c store.Conversation) bool { return c.Last == store.Running || c.Queued > c.Held }

type watcher struct {
	printer *viewer.Printer
	// idle is set once the engine has no turn and none is queued.
	idle bool
	// problem says how the last turn failed to complete.
	problem error
}

// follow shows one holder's updates, until that is idle or has gone.
func (w *watcher) follow(ctx context.Context, follower *runner.Follower) error {
	conn, err := runner.Dial(ctx, follower.Store, follower.Conversation, engine.Role{})
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, conn.Close)()
	for !w.idle {
		update, err := conn.Receive()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return follower.Finish()
		}
		if err := follower.Take(update); err != nil {
			return err
		}
	}
	return nil
}

func (w *watcher) show(u engine.Update) error {
	switch {
	case u.End != nil && u.End.Outcome == control.Completed:
		w.problem = nil
	case u.End != nil && u.End.Cause != "":
		w.problem = errors.New(u.End.Cause)
	case u.End != nil:
		w.problem = fmt.Errorf("turn %d was %s", u.End.Turn, u.End.Outcome)
	case u.Status == nil:
	case u.Status.Type == control.Ready:
		w.idle = true
	case u.Status.Type == control.Failure, u.Status.Type == control.Held:
		w.problem = errors.New(u.Status.Text)
	}
	return w.printer.Show(u)
}
