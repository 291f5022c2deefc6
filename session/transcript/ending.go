package transcript

import (
	"time"

	"turnview/ptyhost/protocol"
	"turnview/session/control"
	"turnview/session/internal/rich"
)

const forgottenNote = "The model will not see the unfinished answer again."

// Ending is how a turn ends.
type Ending struct {
	Outcome  control.Outcome
	Duration time.Duration
	// Unsent is whether the agent never took the prompt.
	Unsent bool
	// Cause is written under a failure, for a reader who was not there to be told.
	Cause string
}

// Block returns the last Block of a turn whose connection did not live to write it.
func (e Ending) Block(inAnswer bool) (Role, protocol.Content) {
	return e.role(), protocol.Lines(e.piece(inAnswer).Lines...)
}

func (e Ending) role() Role {
	switch e.Outcome {
	case control.Completed:
		return Outcome
	case control.Cancelled, control.Interrupted:
		return Cancelled
	default:
		return Error
	}
}

func (e Ending) piece(inAnswer bool) rich.Piece {
	if e.Outcome == control.Completed {
		return paragraph("✓ Completed in "+formatDuration(e.Duration), rich.Quiet)
	}
	when := " after " + formatDuration(e.Duration)
	if e.Unsent {
		when = " before the prompt was sent"
	}
	var p rich.Piece
	switch e.Outcome {
	case control.Cancelled:
		p = paragraph("■ Cancelled"+when, rich.Quiet)
	case control.Interrupted:
		p = paragraph("■ Interrupted"+when, warningStyle)
	default:
		p = paragraph("✗ Failed"+when, errorStyle)
	}
	if e.Cause != "" {
		p.WriteLines(e.Cause, errorStyle)
	}
	if inAnswer {
		p.WriteLines(forgottenNote, rich.Quiet)
	}
	return p
}
