// Package eventtest is what the adapters' fuzz targets share.
package eventtest

import (
	"bytes"
	"context"
	"slices"
	"testing"

	"turnview/ptyhost/protocol"
	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/store"
	"turnview/session/transcript"
)

// A roles is a sink that keeps only the role of each Block.
type roles []transcript.Role

func (r *roles) Append(_ string, role transcript.Role, _ protocol.Content) (transcript.Block, error) {
	*r = append(*r, role)
	return r, nil
}

func (*roles) Extend(protocol.Content) error             { return nil }
func (*roles) ReplaceSuffix(int, protocol.Content) error { return nil }
func (*roles) Note(control.Notes) error                  { return nil }

func draw(events []agent.Event) (drawn roles, err error) {
	turn, err := transcript.Begin(&drawn, transcript.Start{})
	for _, event := range events {
		if err == nil {
			err = turn.Add(event)
		}
	}
	if err == nil {
		err = turn.End(transcript.Ending{})
	}
	return drawn, err
}

// Fuzz gives lines to what begin returns, with a context that has ended so that nothing waits to be sent.
// Whatever the lines are, the turn must be drawn from the store as it was live, or else fail.
func Fuzz(f *testing.F, begin func(agent.Turn) func(context.Context, []byte) error) {
	ctx, cancel := context.WithCancel(f.Context())
	cancel()
	f.Fuzz(func(t *testing.T, lines string) {
		var events []agent.Event
		take := begin(agent.Turn{Emit: func(event agent.Event) { events = append(events, event) }})
		for line := range bytes.Lines([]byte(lines)) {
			if take(ctx, line) != nil {
				break
			}
		}
		live, failure := draw(events)
		stored, err := draw(store.Turn{Items: store.ItemsOf(events)}.Events())
		if err != nil || failure == nil && !slices.Equal(live, stored) {
			t.Errorf("live it has %v, and from the store %v, %v", live, stored, err)
		}
	})
}
