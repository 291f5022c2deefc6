package session

import (
	"context"
	"errors"

	"turnview/session/control"
	"turnview/session/internal/engine"
	"turnview/session/internal/runner"
	"turnview/session/internal/viewer"
	"turnview/session/store"
)

// attach passes the terminal's commands to the conversation's holder, and shows what that sends.
func attach(ctx context.Context, s *store.Store, config Config, screen *viewer.Viewer) int {
	follower := &runner.Follower{Store: s, Conversation: config.Conversation, Next: config.FromTurn}
	follower.Show = func(u engine.Update) error {
		if u.Status != nil && u.Status.Type == control.Failure {
			screen.Fail(*u.Status)
			return nil
		}
		return screen.Show(u)
	}
	var conn *runner.Conn
	var err error
	if config.NoRunner {
		conn, err = runner.Dial(ctx, s, config.Conversation, engine.Role{})
	} else {
		conn, err = runner.Launcher{}.Connect(ctx, s, config.Conversation, engine.Role{})
	}
	if errors.Is(err, runner.ErrNoHolder) {
		err = store.Refusal(err.Error())
	}
	if err != nil {
		return failToBegin(screen, err)
	}
	defer conn.Close()

	ctx, leave := context.WithCancelCause(ctx)
	defer leave(nil)
	defer context.AfterFunc(ctx, conn.Close)()
	screen.PassRequests(ReadImages, func(r engine.Request) error {
		if r.Failure != nil {
			leave(r.Failure)
			return r.Failure
		}
		return conn.Send(r)
	})
	for {
		update, err := conn.Receive()
		if ctx.Err() != nil {
			return fail(screen, context.Cause(ctx))
		}
		if err != nil {
			return fail(screen, errors.Join(err, follower.Finish()))
		}
		if err := follower.Take(update); err != nil {
			return fail(screen, err)
		}
		if update.Status == nil {
			continue
		}
		switch update.Status.Type {
		case control.Ended, control.Detached:
			return ExitDone
		case control.Failure:
			return ExitFailed
		}
	}
}
