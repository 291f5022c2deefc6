// Package transcript turns a turn's events into Blocks. It makes text/lines,
// which a [Sink] converts if its terminal takes less.
package transcript

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"turnview/ptyhost/protocol"
	"turnview/session/agent"
)

// A Role is a Block's part in a turn.
type Role string

// The roles.
const (
	Prompt   Role = "prompt"
	Thinking Role = "thinking"
	Answer   Role = "answer"
	Tool     Role = "tool"
	Notice   Role = "notice"
)

// A Sink takes a turn's Blocks.
type Sink interface {
	Append(id string, role Role, content protocol.Content) (Block, error)
}

// A Block is edited as a [protocol.Block] is.
type Block interface {
	Extend(content protocol.Content) error
	ReplaceSuffix(retain int, content protocol.Content) error
}

// A Turn writes one turn. Streamed text is gathered until Flush.
type Turn struct {
	sink           Sink
	number, blocks int
	stream         *stream
	tools          []toolCall // those still running
}

type stream struct {
	role    Role
	item    string
	block   Block
	pending strings.Builder
	afterCR bool
}

type toolCall struct {
	item  string
	block Block
	// heading is the length of the part that stays when the result comes.
	heading int
}

// Begin writes the prompt of a turn.
func Begin(sink Sink, number int, prompt string) (*Turn, error) {
	t := &Turn{sink: sink, number: number}
	_, err := t.append(Prompt, slices.Concat(linesOf("You", speakerStyle), linesOf(prompt, protocol.Style{})))
	return t, err
}

func (t *Turn) append(role Role, lines []protocol.Line) (Block, error) {
	t.blocks++
	return t.sink.Append(fmt.Sprintf("turn-%d-%d", t.number, t.blocks), role, withMargin(lines))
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
	case agent.ToolEnded:
		return t.endTool(event)
	case agent.Notice:
		return t.notice(event.Text)
	default:
		return nil
	}
}

func (t *Turn) gather(role Role, event agent.Event) error {
	if t.stream == nil || t.stream.role != role || t.stream.item != event.Item {
		if err := t.endStream(); err != nil {
			return err
		}
		t.stream = &stream{role: role, item: event.Item}
	}
	t.stream.pending.WriteString(event.Text)
	return nil
}

// Flush writes the text gathered so far.
func (t *Turn) Flush() (err error) {
	s := t.stream
	if s == nil || s.pending.Len() == 0 {
		return nil
	}
	text := s.pending.String()
	s.pending.Reset()
	if s.afterCR {
		text = strings.TrimPrefix(text, "\n") // the rest of a CRLF
	}
	s.afterCR = strings.HasSuffix(text, "\r")
	var style protocol.Style
	if s.role == Thinking {
		style = thinkingStyle
	}
	if s.block == nil {
		s.block, err = t.append(s.role, linesOf(text, style))
		return err
	}
	return s.block.Extend(protocol.Lines(linesOf(text, style)...))
}

func (t *Turn) endStream() error {
	err := t.Flush()
	t.stream = nil
	return err
}

func (t *Turn) notice(text string) error {
	if err := t.endStream(); err != nil {
		return err
	}
	_, err := t.append(Notice, linesOf(text, warningStyle))
	return err
}

func (t *Turn) startTool(event agent.Event) error {
	heading := linesOf("● "+event.Tool, toolStyle)
	if event.Text != "" {
		heading = append(heading, linesOf(event.Text, protocol.Style{})...)
	}
	block, err := t.append(Tool, slices.Concat(heading, linesOf("running…", quietStyle)))
	if err == nil {
		t.tools = append(t.tools, toolCall{event.Item, block, withMargin(heading).Len()})
	}
	return err
}

func (t *Turn) endTool(event agent.Event) error {
	i := slices.IndexFunc(t.tools, func(call toolCall) bool { return call.item == event.Item })
	if i < 0 {
		return fmt.Errorf("the agent ended a tool call that it never started (%.40q)", event.Item)
	}
	call := t.tools[i]
	t.tools = slices.Delete(t.tools, i, i+1)
	style, text := quietStyle, strings.TrimSuffix(event.Text, "\n")
	if event.Failed {
		style, text = errorStyle, "Failed: "+text
	}
	// The empty first line joins the heading's last.
	return call.block.ReplaceSuffix(call.heading, withMargin(linesOf(text, style)))
}

// End writes what is still gathered, and settles the tool calls left running.
func (t *Turn) End() error {
	err := t.endStream()
	for len(t.tools) > 0 && err == nil {
		err = t.endTool(agent.Event{Item: t.tools[0].item, Text: "the turn ended before the tool did.", Failed: true})
	}
	return err
}

// MarkCancelled says, after End, that the turn was cancelled.
func (t *Turn) MarkCancelled(sent bool) error {
	if !sent {
		return t.notice("■ Cancelled before the prompt was sent")
	}
	return t.notice("■ Cancelled")
}
