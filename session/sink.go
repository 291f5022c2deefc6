package session

import (
	"turnview/ptyhost/protocol"
	"turnview/session/control"
	"turnview/session/transcript"
)

// Append makes a turn a [transcript.Sink].
func (t *turn) Append(id string, role transcript.Role, content protocol.Content) (transcript.Block, error) {
	b := wireBlock{turn: t, id: id}
	if err := b.status(control.Annotation, control.Notes{Role: string(role)}); err != nil {
		return nil, err
	}
	var err error
	b.block, err = t.context.Append(id, content.As(t.kind))
	return b, err
}

// A wireBlock sends content in the richest type that the terminal takes, and
// notes as status messages, so that the wire itself stays standard.
type wireBlock struct {
	turn  *turn
	id    string
	block *protocol.Block
}

func (b wireBlock) Extend(content protocol.Content) error {
	return b.block.Extend(content.As(b.turn.kind))
}

func (b wireBlock) ReplaceSuffix(retain int, content protocol.Content) error {
	return b.block.ReplaceSuffix(retain, content.As(b.turn.kind))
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
	t := b.turn
	return t.report.send(control.Status{Type: kind, Turn: t.number, Context: t.context.ID(), Block: b.id, Notes: notes})
}
