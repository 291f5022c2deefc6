package session

import (
	"cmp"
	"context"
	"fmt"

	"turnview/ptyhost/protocol"
	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/transcript"
)

// A wire is the screen of a terminal that speaks OSC 9002. One turn is one Context.
type wire struct {
	client *protocol.Client
	kind   protocol.ContentType
	report *reporter

	turn       int
	context    *protocol.Context
	transcript *transcript.Turn
}

func (w *wire) begin(ctx context.Context, start transcript.Start) (err error) {
	if w.context, err = w.client.Open(ctx); err != nil {
		return fmt.Errorf("opening a Context: %w", err)
	}
	w.turn = start.Turn
	w.transcript, err = transcript.Begin(w, start)
	return err
}

func (w *wire) add(event agent.Event) error { return w.transcript.Add(event) }
func (w *wire) flush() error                { return w.transcript.Flush() }
func (w *wire) rejected() <-chan struct{}   { return w.context.Rejected() }

func (w *wire) sync(ctx context.Context) error {
	if err := cmp.Or(w.context.Err(), w.flush()); err != nil {
		return err
	}
	return w.context.Sync(ctx)
}

// end leaves the Context open after a failure, since closing it would say that
// the turn came to an orderly end.
func (w *wire) end(ctx context.Context, ending transcript.Ending) error {
	err := w.transcript.End(ending)
	if err != nil || ending.Outcome == control.Failed || ending.Outcome == control.Interrupted {
		return err
	}
	if err := w.context.Sync(ctx); err != nil {
		return err
	}
	return w.context.Close(ctx)
}

// Append makes a wire a [transcript.Sink].
func (w *wire) Append(id string, role transcript.Role, content protocol.Content) (transcript.Block, error) {
	b := wireBlock{wire: w, id: id}
	if err := b.status(control.Annotation, control.Notes{Role: string(role)}); err != nil {
		return nil, err
	}
	var err error
	b.block, err = w.context.Append(id, content.As(w.kind))
	return b, err
}

// A wireBlock sends content in the richest type that the terminal takes, and
// notes as status messages, so that the wire itself stays standard.
type wireBlock struct {
	wire  *wire
	id    string
	block *protocol.Block
}

func (b wireBlock) Extend(content protocol.Content) error {
	return b.block.Extend(content.As(b.wire.kind))
}

func (b wireBlock) ReplaceSuffix(retain int, content protocol.Content) error {
	return b.block.ReplaceSuffix(retain, content.As(b.wire.kind))
}

func (b wireBlock) Note(notes control.Notes) error {
	for part := range notes.Split() {
		if err := b.status(control.Noted, part); err != nil {
			return err
		}
	}
	return nil
}

func (b wireBlock) status(kind control.StatusType, notes control.Notes) error {
	w := b.wire
	return w.report.send(control.Status{Type: kind, Turn: w.turn, Context: w.context.ID(), Block: b.id, Notes: notes})
}
