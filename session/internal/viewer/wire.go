package viewer

import (
	"turnview/ptyhost/protocol"
	"turnview/session/control"
	"turnview/session/transcript"
)

// A wire takes one turn's Blocks to a terminal that speaks OSC 9002.
type wire struct {
	context *protocol.Context
	kind    protocol.ContentType
	report  *reporter
	turn    int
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
