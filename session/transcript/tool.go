package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"turnview/ptyhost/protocol"
	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/internal/item"
	"turnview/session/transcript/internal/rich"
)

// Output of more lines than these is folded once the tool has ended.
const (
	maxShownLines     = 8
	maxShownDiffLines = 40
)

type toolCall struct {
	position int
	block    *liveBlock
	heading  extent
	// output is all that has come, of which the first shown bytes are in the Block.
	output   []byte
	shown    int
	terminal terminalText
}

func (t *Turn) startTool(call item.Item) error {
	heading := paragraph("● "+call.Tool, toolStyle)
	if parent, nested := t.subAgents[call.Parent]; nested {
		heading = paragraph("  ↳ "+parent+" · "+call.Tool, toolStyle)
	}
	if call.Action == agent.Delegating {
		if t.subAgents == nil {
			t.subAgents = map[int]string{}
		}
		t.subAgents[t.items], _, _ = strings.Cut(rich.WithLF(call.Subject), "\n")
	}
	if first, rest, more := strings.Cut(rich.WithLF(call.Subject), "\n"); call.Subject != "" {
		if heading.Write("  "+first, protocol.Style{}); more {
			heading.WriteLines(rest, protocol.Style{})
		}
	}
	block, err := t.append(Tool, heading)
	if err != nil {
		return err
	}
	t.tools = append(t.tools, &toolCall{position: t.items, block: block, heading: block.settled})
	return block.set(rich.Piece{}, running())
}

func running() rich.Piece { return paragraph("running…", rich.Quiet) }

// waiting is as long as running, so that Abandon fits either.
func waiting() rich.Piece { return paragraph("waiting…", warningStyle) }

// SetWaiting marks the calls that have no output yet as held up by a question, or as running again.
func (t *Turn) SetWaiting(held bool) (err error) {
	tail := running
	if held {
		tail = waiting
	}
	for _, call := range t.tools {
		if len(call.output) == 0 && err == nil {
			err = call.block.set(rich.Piece{}, tail())
		}
	}
	return err
}

const notFinished = "■ Not finished"

// Abandon says how to end the Block of a tool call whose connection has gone:
// how many scalars to drop from its end, and what to add.
func Abandon() (drop int, content protocol.Content) {
	return extentOf(running()).scalars, protocol.Lines(paragraph(notFinished, warningStyle).Lines...)
}

func (t *Turn) continueTool(change item.Change) error {
	i := slices.IndexFunc(t.tools, func(call *toolCall) bool { return call.position == change.Position })
	if i < 0 {
		return fmt.Errorf("output came for item %d, which is not a running tool call", change.Position)
	}
	call, it := t.tools[i], change.Item
	more := it.Text
	if change.Replace || it.Result != "" {
		var continues bool
		more, continues = strings.CutPrefix(it.Text, string(call.output))
		if !continues || it.Result == item.Diff {
			call.clearOutput()
			more = it.Text
		}
	}
	call.output = append(call.output, more...)
	if it.Result == "" {
		return nil
	}
	t.tools = slices.Delete(t.tools, i, i+1)
	switch it.Result {
	case item.Error:
		return call.finish("✗ Failed", errorStyle, Error, maxShownLines)
	case item.Diff:
		diff, added, removed := renderDiff(withoutLoneName(it.Text))
		call.shown = len(call.output)
		return cmp.Or(call.block.set(diff, rich.Piece{}),
			call.finish(fmt.Sprintf("✓ Done · +%d −%d", added, removed), successStyle, Tool, maxShownDiffLines))
	default:
		return call.finish("✓ Done", successStyle, Tool, maxShownLines)
	}
}

func (c *toolCall) clearOutput() {
	c.block.rewind(c.heading)
	c.output = nil
	c.shown = 0
	c.terminal = terminalText{}
}

func (c *toolCall) render() rich.Piece {
	piece := c.terminal.write(string(c.output[c.shown:]))
	c.shown = len(c.output)
	return piece
}

func (c *toolCall) flush() error {
	if c.shown == len(c.output) && c.block.stale == 0 {
		return nil
	}
	return c.block.set(c.render(), running())
}

func (c *toolCall) finish(result string, style protocol.Style, role Role, shownLines int) error {
	rest := c.render()
	rest.Append(c.terminal.end())
	var notes control.Notes
	if role != Tool {
		notes.Role = string(role)
	}
	if lines := c.block.settled.breaks + rest.Breaks() - c.heading.breaks; lines > shownLines {
		first := c.heading.breaks + 1
		notes.Fold = &control.Fold{From: first, To: first + lines, Summary: countLines(lines)}
	}
	rest.WriteLines(result, style)
	return cmp.Or(c.block.Note(control.Notes{Done: true}), c.block.set(rest, rich.Piece{}), c.block.Note(notes))
}
