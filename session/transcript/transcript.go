// Package transcript turns a turn's items into Blocks. It makes text/lines,
// which a [Sink] converts if its terminal takes less.
package transcript

import (
	"errors"
	"fmt"
	"time"

	"turnview/ptyhost/protocol"
	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/internal/item"
	"turnview/session/internal/rich"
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

// toolImage is the role of an image that a call has returned.
const toolImage Role = "tool_image"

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
	// ByAgent reports whether the agent began the turn, with no prompt.
	ByAgent bool
	// Undone is "wholly" or "partly" for a turn whose changes have been undone.
	Undone string
}

// A Turn writes one turn. Streamed text is gathered until Flush.
type Turn struct {
	sink  Sink
	start Start
	// builder serves Add alone.
	builder item.Builder
	// items is the position of the newest item.
	items  int
	stream *stream
	// kept is the stream that the model will see again though it was cut short, if there is one.
	kept  *stream
	tools []*toolCall // those still running
	plan  *liveBlock
	// entries holds every Block so far.
	entries []*entry
	// subAgents holds the name of each by the position of its call.
	subAgents map[int]string
	// A late steer and the turn's changes are written with the turn's end, so that they do not part it from a cut answer.
	undelivered bool
	changes     *item.Change
}

// Unsteered is the notice of a steer that came too late.
const Unsteered = item.UndeliveredText

// shownPromptLines is what stays of a long prompt's Block, with its margin and heading.
const shownPromptLines = 12

// Begin writes the prompt of a turn.
func Begin(sink Sink, start Start) (*Turn, error) {
	t := &Turn{sink: sink, start: start}
	speaker, words, style := "You", start.Prompt, protocol.Style{}
	if start.ByAgent {
		speaker, words, style = "Agent", "The agent began this turn by itself.", rich.Quiet
	}
	content := paragraph(speaker, speakerStyle)
	content.Write(" · "+formatTime(start.Time, time.Now()), rich.Quiet)
	content.WriteLines(words, style)
	block, err := t.append(Prompt, content)
	if lines := content.Breaks() + 1; err == nil && lines > 2*shownPromptLines {
		err = block.Note(control.Notes{Fold: &control.Fold{From: shownPromptLines, To: lines, Summary: "… and " + plural(lines-shownPromptLines, "line")}})
	}
	return t, err
}

// BlockID names a turn's Block by its position, where the prompt's is 0.
func BlockID(turn, position int) string { return fmt.Sprintf("turn-%d-%d", turn, position+1) }

// append starts the newest item's Block, with content that is settled.
func (t *Turn) append(role Role, content rich.Piece) (*liveBlock, error) {
	return t.appendAt(t.items, role, content)
}

func (t *Turn) appendAt(position int, role Role, content rich.Piece) (*liveBlock, error) {
	if len(content.Lines) == 0 {
		content.Lines = []protocol.Line{{}}
	}
	id := BlockID(t.start.Turn, position)
	block, err := t.sink.Append(id, role, protocol.Lines(content.Lines...))
	if err == nil {
		t.entries = append(t.entries, &entry{id: id, block: block, role: role})
	}
	if err == nil && len(content.Regions) > 0 {
		err = block.Note(control.Notes{Regions: &control.Regions{Add: content.Regions}})
	}
	return &liveBlock{Block: block, settled: extentOf(content)}, err
}

// Add takes the turn's next event. A Turn is given either events or Changes, never both.
func (t *Turn) Add(event agent.Event) error {
	if event.Kind == agent.Asked || event.Kind == agent.Withdrawn {
		return t.SetWaiting(event.Kind == agent.Asked)
	}
	change, err := t.builder.Add(event)
	if change == nil {
		return err
	}
	return t.Apply(*change)
}

// Apply takes the next change to the turn's items.
func (t *Turn) Apply(change item.Change) error {
	if change.Position > t.items {
		if err := t.beginItem(change); err != nil {
			return err
		}
	}
	switch change.Item.Kind {
	case item.Answer, item.Thinking:
		return t.continueStream(change)
	case item.Tool:
		return t.continueTool(change)
	case item.Plan:
		return t.showPlan(change.Item.Text)
	default:
		return nil
	}
}

// beginItem writes the Block of a new item, or as much of it as never changes.
func (t *Turn) beginItem(change item.Change) error {
	it := change.Item
	t.items = change.Position
	switch {
	case it.Kind == item.Changes:
		t.changes = &change
		return nil
	case it.Cause == agent.Undelivered:
		t.undelivered = true
		return nil
	case it.Cause == agent.Kept:
		t.kept = t.stream
		return nil
	case it.Kind == item.Notice && it.Result == item.Error:
		if err := t.markCutShort(Error); err != nil {
			return err
		}
		it.Text += t.forgotten()
	}
	err := t.endStream()
	if err != nil {
		return err
	}
	switch it.Kind {
	case item.Answer:
		t.startStream(Answer)
	case item.Thinking:
		t.startStream(Thinking)
	case item.Tool:
		err = t.startTool(it)
	case item.Image:
		err = t.showImage(it)
	case item.Plan:
		t.plan, err = t.append(Plan, paragraph("Plan", speakerStyle))
	case item.Steer:
		content := paragraph("You", speakerStyle)
		content.Write(" · during the turn", rich.Quiet)
		content.WriteLines(it.Text, protocol.Style{})
		_, err = t.append(Steer, content)
	default:
		err = t.showNotice(it)
	}
	return err
}

// showNotice sets the note of a rule as a step, so that it folds away with its call.
func (t *Turn) showNotice(it item.Item) (err error) {
	if it.Cause == agent.Ruled {
		_, err = t.append(Tool, paragraph(it.Text, rich.Quiet))
	} else {
		_, err = t.append(Notice, paragraph(it.Text, warningStyle))
	}
	return err
}

// Aside writes a notice that is no item of the turn, and so is not stored. The name makes its Block's id unique.
func (t *Turn) Aside(name, text string) error {
	if err := t.flushStream(); err != nil {
		return err
	}
	id := fmt.Sprintf("turn-%d-%s", t.start.Turn, name)
	_, err := t.sink.Append(id, Notice, protocol.Lines(paragraph(text, warningStyle).Lines...))
	return err
}

// Flush writes what has been gathered so far.
func (t *Turn) Flush() error {
	err := t.flushStream()
	for _, call := range t.tools {
		err = errors.Join(err, call.flush())
	}
	return err
}

// markCutShort gives a role to the answer or thinking that was arriving, if any.
func (t *Turn) markCutShort(role Role) error {
	if err := t.flushStream(); err != nil || t.stream == nil || t.stream.block == nil {
		return err
	}
	return t.stream.block.Note(control.Notes{Role: string(role)})
}

// forgotten is a further line about an answer that was cut short, unless the agent has said that its model keeps it.
func (t *Turn) forgotten() string {
	if t.stream == nil || t.stream.block == nil || t.stream.role != Answer || t.stream == t.kept {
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
		t.tools = t.tools[1:]
		err = t.finishTool(call, item.Item{}, unfinished)
	}
	if err == nil {
		err = t.foldWork()
	}
	if err == nil && t.changes != nil {
		err = t.showChanges(*t.changes)
	}
	if err != nil {
		return err
	}
	last := ending.piece(t.forgotten() != "")
	if t.undelivered {
		last.WriteLines(Unsteered, warningStyle)
	}
	_, err = t.appendAt(t.items+1, role, last)
	return err
}
