package session

import (
	"errors"
	"slices"

	"turnview/session/agent"
	"turnview/session/store"
	"turnview/session/transcript"
)

// Stored returns a turn that was held outside Turnview as the store keeps it, with no Mark.
func Stored(t agent.PastTurn) store.Turn {
	// Images that the caller has not stored are left out.
	t.Events = slices.DeleteFunc(slices.Clone(t.Events), func(e agent.Event) bool { return e.Kind == agent.Attached && e.Item == "" })
	turn := store.Turn{
		Prompt: t.Prompt, Model: t.Model, Started: t.Started, Duration: t.Ended.Sub(t.Started),
		Status: store.Completed, Delivery: store.Received, Items: store.ItemsOf(t.Events),
	}
	switch {
	case t.Unfinished:
		turn.Status = store.Interrupted
	case errors.Is(t.Result, agent.ErrCancelled):
		turn.Status = store.Cancelled
	case t.Result != nil:
		turn.Status, turn.Cause = store.Failed, t.Result.Error()
	}
	for i, item := range turn.Items {
		if item.Kind == store.Tool {
			turn.Items[i].Text = transcript.Clip(item.Text, transcript.MaxToolOutput)
		}
	}
	return turn
}
