package codex

import (
	"context"
	"errors"

	"turnview/session/agent"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/adapter/jsonrpc"
)

const noSandbox = install.Advice("Codex's sandbox for Windows is not set up, and without it only full access works. Run “codex” in a terminal to set it up, and try again.")

// prepareWindowsSandbox offers to set up what every level but full access needs there. It asks first, since Codex records that in the person's settings.
func (s *session) prepareWindowsSandbox(ctx context.Context, turn agent.Turn) error {
	var readiness struct{ Status string }
	if err := s.runtime.Call(ctx, turn.Cancel, "windowsSandbox/readiness", nil, &readiness); err != nil || readiness.Status == "ready" {
		return err
	}
	if turn.Replies == nil {
		return noSandbox
	}
	question := agent.Question{Form: agent.Confirm, Title: "Set up Codex's sandbox for Windows?", Detail: "This access level needs it. Codex notes it in its own settings."}
	turn.Emit(agent.Event{Kind: agent.Asked, Item: "sandbox", Question: &question})
	select {
	case reply := <-turn.Replies:
		if !reply.Yes {
			return noSandbox
		}
	case <-turn.Cancel:
		return agent.ErrCancelled
	case <-ctx.Done():
		return agent.ErrCancelled
	}
	if err := s.runtime.Call(ctx, turn.Cancel, "windowsSandbox/setupStart", object{"mode": "unelevated", "cwd": s.folder}, nil); err != nil {
		return err
	}
	m, err := s.runtime.Await(ctx, turn.Cancel, "windowsSandbox/setupCompleted")
	if err != nil {
		return err
	}
	var setup struct {
		Success bool
		Error   string
	}
	if err := jsonrpc.Loosely(m.Params, &setup); err != nil || setup.Success {
		return err
	}
	return errors.New("the sandbox for Windows could not be set up: " + setup.Error)
}
