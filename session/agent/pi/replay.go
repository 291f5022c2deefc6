package pi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/adapter/edits"
	"turnview/session/internal/adapter/past"
	"turnview/session/internal/lines"
)

// bookkeeping is the entries that have nothing to show.
var bookkeeping = map[string]bool{
	"model_change": true, "thinking_level_change": true, "usage": true, "custom": true, "label": true, "session_info": true, "context_edit": true,
}

type storedMessage struct {
	Role, Provider, Model    string
	StopReason, ErrorMessage string
	Content, Details         json.RawMessage
	ToolCallID               string
	IsError, Display         bool
	// A command that the person ran in Pi.
	Command, Output string
	ExitCode        int
}

type part struct {
	Type, Text, Thinking string
	ID, Name             string
	Arguments            json.RawMessage
	Redacted             bool
	// Data is an image, in base64.
	Data string
}

// partsOf reads content, which is a string or a list.
func partsOf(content json.RawMessage) (parts []part) {
	var text string
	if !bytes.HasPrefix(content, []byte("[")) && json.Unmarshal(content, &text) == nil {
		return []part{{Type: "text", Text: text}}
	}
	_ = json.Unmarshal(content, &parts) // a part of another shape has no type that we know
	return parts
}

func imagesIn(parts []part) (images []agent.Image) {
	for _, p := range parts {
		if p.Type == "image" {
			images = append(images, agent.ImageFromBase64(p.Data))
		}
	}
	return images
}

// textOf names the parts that are no text.
func textOf(parts []part) string {
	var texts []string
	for _, p := range parts {
		if p.Type == "text" {
			texts = append(texts, p.Text)
		} else {
			texts = append(texts, fmt.Sprintf("[%.40s]", p.Type))
		}
	}
	return strings.Join(texts, "\n")
}

// An entryBody is what an entry has to show. It is read only once the entry is known to be on a branch.
type entryBody struct {
	Type, Timestamp, Summary string
	Message                  storedMessage
	Content                  json.RawMessage
	Display                  bool
}

// A place is an entry's line in the file, and in the copy.
type place struct{ line, kept int }

// A replayer makes turns of a branch's entries.
type replayer struct {
	turns      *past.Session
	left       lines.Skipped
	at, before place
	now        time.Time
	afterTool  bool
	// written holds the diff of each write, for which Pi keeps none. What the file had before is not known.
	written map[string]string
}

func newReplayer(into *past.Session, left lines.Skipped) *replayer {
	return &replayer{turns: into, left: left, now: time.UnixMilli(0), written: map[string]string{}}
}

func (r *replayer) take(text []byte, at place) {
	r.before, r.at = r.at, at
	var e entryBody
	_ = json.Unmarshal(text, &e) // what does not fit is left empty
	if when, err := time.Parse(time.RFC3339Nano, e.Timestamp); err == nil {
		r.now = when
	}
	switch {
	case e.Type == "message":
		r.message(e.Message)
	case e.Type == "compaction":
		r.add(agent.Event{Kind: agent.Notice, Text: agent.Compacted})
	case e.Type == "branch_summary":
		r.add(agent.Event{Kind: agent.Notice, Text: "Summary of a branch that was left:\n" + e.Summary})
	case e.Type == "custom_message":
		r.custom(e.Content, e.Display)
	case !bookkeeping[e.Type]:
		r.skip(fmt.Sprintf("an unknown entry, %.40q", e.Type))
	}
}

func (r *replayer) skip(reason string) { r.left.Add(reason, r.at.line) }

// add returns the turn that took the events, or nil if there is none yet.
func (r *replayer) add(events ...agent.Event) *agent.PastTurn {
	turn := r.turns.Last()
	if turn == nil {
		r.skip("before the first prompt")
		return nil
	}
	turn.Events = append(turn.Events, events...)
	return turn
}

func (r *replayer) text(parts []part) string {
	for _, p := range parts {
		if p.Type != "text" && p.Type != "image" {
			r.skipPart(p)
		}
	}
	return textOf(parts)
}

func (r *replayer) skipPart(p part) {
	r.skip(fmt.Sprintf("content of the type %.40q, which the model still sees", p.Type))
}

func (r *replayer) custom(content json.RawMessage, display bool) {
	if display {
		r.add(agent.Event{Kind: agent.Notice, Text: r.text(partsOf(content))})
	}
}

func (r *replayer) message(m storedMessage) {
	parts := partsOf(m.Content)
	switch m.Role {
	case "system":
	case "user":
		// Pi takes up a steer right after a tool. A prompt that follows a crash there comes later.
		if r.afterTool && r.turns.Len() > 0 && r.now.Sub(r.turns.Last().Ended) < time.Second {
			r.add(agent.Event{Kind: agent.Steered, Text: r.text(parts)})
			break
		}
		r.turns.Add(agent.PastTurn{Prompt: r.text(parts), Before: r.before.kept, BeforeInFile: r.before.line, Started: r.now, Ended: r.now, Unfinished: true})
		if images := imagesIn(parts); len(images) > 0 {
			r.add(agent.Event{Kind: agent.Attached, Images: images})
		}
	case "assistant":
		r.reply(m, parts)
	case "toolResult":
		diff := diffIn(m.Details)
		if !m.IsError {
			diff = cmp.Or(diff, r.written[m.ToolCallID])
		}
		delete(r.written, m.ToolCallID)
		ended := toolEnded(m.ToolCallID, r.text(parts), diff, m.IsError)
		ended.Images = imagesIn(parts)
		if turn := r.add(ended); turn != nil {
			turn.Ended = r.now
		}
	case "bashExecution":
		id := fmt.Sprint("line ", r.at.line)
		r.turns.Add(agent.PastTurn{Prompt: "!" + m.Command, Before: r.before.kept, BeforeInFile: r.before.line, Started: r.now, Ended: r.now})
		ended := toolEnded(id, m.Output, "", m.ExitCode != 0)
		ended.ExitStatus = m.ExitCode
		r.add(agent.Event{Kind: agent.ToolStarted, Item: id, Tool: "bash", Text: m.Command, Action: agent.Commanding}, ended)
	case "custom", "hookMessage":
		r.custom(m.Content, m.Display)
	default:
		r.skip(fmt.Sprintf("a message of an unknown kind, %.40q", m.Role))
	}
	r.afterTool = m.Role == "toolResult" || r.afterTool && m.Role == "system"
}

func (r *replayer) reply(m storedMessage, parts []part) {
	turn := r.add()
	if turn == nil {
		return
	}
	if turn.Result != nil && !errors.Is(turn.Result, agent.ErrCancelled) {
		r.add(agent.FailedAttempt(turn.Result.Error()))
	}
	for i, p := range parts {
		item := fmt.Sprint(r.at.line, ".", i)
		switch p.Type {
		case "text":
			r.add(agent.Event{Kind: agent.Answer, Item: item, Text: p.Text})
		case "thinking":
			r.add(agent.Event{Kind: agent.Thinking, Item: item, Text: p.Thinking})
		case "toolCall":
			r.add(toolStarted(p.ID, p.Name, p.Arguments))
			if path, content, isWrite := writeIn(p.Name, p.Arguments); isWrite {
				r.written[p.ID] = edits.Unified(path, "", content)
			}
		default:
			r.skipPart(p)
		}
	}
	turn.Ended, turn.Result, turn.Unfinished = r.now, nil, m.StopReason == "toolUse"
	if m.Model != "" {
		turn.Model = model{Provider: m.Provider, ID: m.Model}.String()
	}
	switch m.StopReason {
	case "aborted":
		turn.Result = agent.ErrCancelled
	case "error":
		turn.Result = agent.ModelFailure(m.ErrorMessage)
	}
}
