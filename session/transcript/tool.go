package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"turnview/ptyhost/protocol"
	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/transcript/internal/rich"
)

// Output of more lines than these is folded once the tool has ended.
const (
	maxShownLines     = 8
	maxShownDiffLines = 40
)

type toolCall struct {
	item    string
	block   *liveBlock
	heading extent
	// output is all that has come, of which the first shown bytes are in the Block.
	output   []byte
	shown    int
	terminal terminalText
}

func (t *Turn) startTool(event agent.Event) error {
	heading := paragraph("● "+event.Tool, toolStyle)
	if first, rest, more := strings.Cut(rich.WithLF(event.Text), "\n"); event.Text != "" {
		if heading.Write("  "+first, protocol.Style{}); more {
			heading.WriteLines(rest, protocol.Style{})
		}
	}
	block, err := t.append(Tool, heading)
	if err != nil {
		return err
	}
	t.tools = append(t.tools, &toolCall{item: event.Item, block: block, heading: block.settled})
	return block.set(rich.Piece{}, running())
}

func running() rich.Piece { return paragraph("running…", rich.Quiet) }

// waiting is as long as running, so that Abandon fits either.
func waiting() rich.Piece { return paragraph("waiting…", warningStyle) }

// setWaiting has the calls that have put out nothing say whether they are held up by a question.
func (t *Turn) setWaiting(held bool) (err error) {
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

func (t *Turn) continueTool(event agent.Event) error {
	i := slices.IndexFunc(t.tools, func(call *toolCall) bool { return call.item == event.Item })
	if i < 0 {
		return fmt.Errorf("the agent reported on a tool call that it never started (%.40q)", event.Item)
	}
	call, more := t.tools[i], event.Text
	if event.Replace || event.Kind == agent.ToolEnded {
		var continues bool
		if more, continues = strings.CutPrefix(more, string(call.output)); !continues || event.Diff {
			call.block.rewind(call.heading)
			call.output, call.shown, call.terminal, more = nil, 0, terminalText{}, event.Text
		}
	}
	if call.output = append(call.output, more...); event.Kind == agent.ToolOutput {
		return nil
	}
	t.tools = slices.Delete(t.tools, i, i+1)
	switch {
	case event.Failed:
		return call.finish("✗ Failed", errorStyle, Error, maxShownLines)
	case event.Diff:
		diff, added, removed := renderDiff(withoutLoneName(event.Text))
		call.shown = len(call.output)
		return cmp.Or(call.block.set(diff, rich.Piece{}),
			call.finish(fmt.Sprintf("✓ Done · +%d −%d", added, removed), successStyle, Tool, maxShownDiffLines))
	default:
		return call.finish("✓ Done", successStyle, Tool, maxShownLines)
	}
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
