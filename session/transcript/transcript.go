// Package transcript turns a turn's events into Blocks. It makes text/lines,
// which a [Sink] converts if its terminal takes less.
package transcript

import (
	"errors"
	"fmt"
	"time"

	"turnview/ptyhost/protocol"
	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/transcript/internal/rich"
)

// A Role is a Block's part in a turn.
type Role string

// Cancelled and Error are also given to a Block that was cut short.
const (
	Prompt    Role = "prompt"
	Steer     Role = "steer"
	Image     Role = "image"
	Plan      Role = "plan"
	Changes   Role = "changes"
	Thinking  Role = "thinking"
	Answer    Role = "answer"
	Tool      Role = "tool"
	Notice    Role = "notice"
	Outcome   Role = "outcome"
	Cancelled Role = "cancelled"
	Error     Role = "error"
)

// A Sink takes a turn's Blocks.
type Sink interface {
	Append(id string, role Role, content protocol.Content) (Block, error)
}

// A Block is edited as a [protocol.Block] is, and takes notes beside its content.
type Block interface {
	Extend(content protocol.Content) error
	ReplaceSuffix(retain int, content protocol.Content) error
	Note(notes control.Notes) error
}

// Start is how a turn begins.
type Start struct {
	Turn   int
	Prompt string
	Time   time.Time
	// SpellLinks writes out the targets of links, and leaves out actions, for a Sink that drops notes.
	SpellLinks bool
}

// A Turn writes one turn. Streamed text is gathered until Flush.
type Turn struct {
	sink   Sink
	start  Start
	blocks int
	stream *stream
	tools  []*toolCall // those still running
	// unsteered is whether a steer has come too late.
	unsteered bool
	plan      *liveBlock
	// changed waits for the turn's end, so that it does not part that from a cut answer.
	changed *agent.Event
}

// Unsteered is the notice of a steer that came too late. It is written with the turn's end, so that it does not part that from a cut answer.
const Unsteered = "Your steer was not delivered: the turn ended before the model got it."

// shownPromptLines is what stays of a long prompt's Block, with its margin and heading.
const shownPromptLines = 12

// Begin writes the prompt of a turn.
func Begin(sink Sink, start Start) (*Turn, error) {
	t := &Turn{sink: sink, start: start}
	content := paragraph("You", speakerStyle)
	content.Write(" · "+formatTime(start.Time, time.Now()), rich.Quiet)
	content.WriteLines(start.Prompt, protocol.Style{})
	block, err := t.append(Prompt, content)
	if lines := content.Breaks() + 1; err == nil && lines > 2*shownPromptLines {
		err = block.Note(control.Notes{Fold: &control.Fold{From: shownPromptLines, To: lines, Summary: "… and " + countLines(lines-shownPromptLines)}})
	}
	return t, err
}

// BlockID names a turn's Block by its position, where the prompt's is 0.
func BlockID(turn, position int) string { return fmt.Sprintf("turn-%d-%d", turn, position+1) }

// append starts a Block with content that is settled.
func (t *Turn) append(role Role, content rich.Piece) (*liveBlock, error) {
	t.blocks++
	if len(content.Lines) == 0 {
		content.Lines = []protocol.Line{{}}
	}
	block, err := t.sink.Append(BlockID(t.start.Turn, t.blocks-1), role, protocol.Lines(content.Lines...))
	if err == nil && len(content.Regions) > 0 {
		err = block.Note(control.Notes{Regions: &control.Regions{Add: content.Regions}})
	}
	return &liveBlock{Block: block, settled: extentOf(content)}, err
}

// Add takes the turn's next event.
func (t *Turn) Add(event agent.Event) error {
	switch event.Kind {
	case agent.Answer:
		return t.gather(Answer, event)
	case agent.Thinking:
		return t.gather(Thinking, event)
	case agent.ToolStarted:
		return errors.Join(t.endStream(), t.startTool(event))
	case agent.ToolOutput, agent.ToolEnded:
		return t.continueTool(event)
	case agent.Attached:
		return errors.Join(t.endStream(), t.showImage(event.Item))
	case agent.Planned:
		return t.showPlan(event.Text)
	case agent.Changed:
		t.changed = &event
		return nil
	case agent.Asked, agent.Withdrawn:
		return t.setWaiting(event.Kind == agent.Asked)
	case agent.Steered:
		content := paragraph("You", speakerStyle)
		content.Write(" · during the turn", rich.Quiet)
		content.WriteLines(event.Text, protocol.Style{})
		err := t.endStream()
		if err == nil {
			_, err = t.append(Steer, content)
		}
		return err
	case agent.Notice:
		if event.Text == Unsteered {
			t.unsteered = true
			return nil
		} else if event.Failed {
			return errors.Join(t.markCutShort(Error), t.remark(Notice, event.Text+t.forgotten(), warningStyle))
		}
		return t.remark(Notice, event.Text, warningStyle)
	default:
		return nil
	}
}

// Flush writes what has been gathered so far.
func (t *Turn) Flush() error {
	err := t.flushStream()
	for _, call := range t.tools {
		err = errors.Join(err, call.flush())
	}
	return err
}

func (t *Turn) remark(role Role, text string, style protocol.Style) error {
	if err := t.endStream(); err != nil {
		return err
	}
	_, err := t.append(role, paragraph(text, style))
	return err
}

// markCutShort gives a role to the answer or thinking that was arriving, if any.
func (t *Turn) markCutShort(role Role) error {
	if err := t.flushStream(); err != nil || t.stream == nil || t.stream.block == nil {
		return err
	}
	return t.stream.block.Note(control.Notes{Role: string(role)})
}

// forgotten is a further line about an answer that was cut short, which no agent sends to its model again.
func (t *Turn) forgotten() string {
	if t.stream == nil || t.stream.block == nil || t.stream.role != Answer {
		return ""
	}
	return "\n" + forgottenNote
}

// End settles whatever is still open, and says how the turn ended.
func (t *Turn) End(ending Ending) error {
	role := ending.role()
	err := t.Flush()
	if err == nil && role != Outcome {
		err = t.markCutShort(role)
	}
	for len(t.tools) > 0 && err == nil {
		call := t.tools[0]
		t.tools, err = t.tools[1:], call.finish(notFinished, warningStyle, Cancelled, maxShownLines)
	}
	if err == nil && t.changed != nil {
		err = t.showChanges(*t.changed)
	}
	if err != nil {
		return err
	}
	last := ending.piece(t.forgotten() != "")
	if t.unsteered {
		last.WriteLines(Unsteered, warningStyle)
	}
	_, err = t.append(role, last)
	return err
}
