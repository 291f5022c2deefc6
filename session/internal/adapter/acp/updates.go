package acp

import (
	"context"
	"regexp"

	sdk "github.com/coder/acp-go-sdk"

	"turnview/session/agent"
)

func (r *run) update(ctx context.Context, u sdk.SessionUpdate) error {
	if u.UsageUpdate != nil {
		r.noteUsage(u.UsageUpdate)
		return nil
	}
	if t := u.ToolCallUpdate; t != nil && r.calls[t.ToolCallId] == nil {
		// A call that is refused before it starts may be reported by its failure alone. Any other is an earlier turn's.
		if status, _ := t.Status.Value(); status != sdk.ToolCallStatusFailed || r.earlierCalls[t.ToolCallId] {
			return nil
		}
	}
	if u.AgentMessageChunk == nil && u.AgentThoughtChunk == nil && u.Plan == nil && u.ToolCall == nil && u.ToolCallUpdate == nil {
		return nil
	}
	if err := r.markSent(); err != nil {
		return err
	}
	r.atWork = true
	switch {
	case u.AgentMessageChunk != nil:
		r.addText(agent.Answer, u.AgentMessageChunk.MessageId, textOf(u.AgentMessageChunk.Content))
	case u.AgentThoughtChunk != nil:
		text := textOf(u.AgentThoughtChunk.Content)
		if r.last == agent.Thinking && thoughtHeading.MatchString(text) {
			text = "\n\n" + text
		}
		r.addText(agent.Thinking, u.AgentThoughtChunk.MessageId, text)
	case u.Plan != nil:
		var steps []agent.Step
		for _, entry := range u.Plan.Entries {
			steps = append(steps, stepOf(entry.Content, entry.Status))
		}
		r.turn.Emit(agent.Checklist("", steps))
	case u.ToolCall != nil:
		c := r.callOf(u.ToolCall.ToolCallId)
		c.SessionUpdateToolCall = *u.ToolCall
		r.mend(ctx, c)
		r.show(c)
	default:
		t := u.ToolCallUpdate
		r.show(r.amend(ctx, sdk.ToolCallUpdate{
			ToolCallId: t.ToolCallId, Kind: t.Kind, Title: t.Title, Status: t.Status, Meta: t.Meta,
			Content: t.Content, Locations: t.Locations, RawInput: t.RawInput, RawOutput: t.RawOutput,
		}))
	}
	return nil
}

// thoughtHeading starts a piece of thinking that is a paragraph of its own.
var thoughtHeading = regexp.MustCompile(`^\*\*[^\n]*\*\*\n`)

func stepOf(text string, status sdk.PlanEntryStatus) agent.Step {
	return agent.Step{Text: text, Active: status == sdk.PlanEntryStatusInProgress, Done: status == sdk.PlanEntryStatusCompleted}
}

func (r *run) addText(kind agent.Kind, message *sdk.MessageId, text string) {
	r.last = kind
	r.turn.Emit(agent.Event{Kind: kind, Item: r.promptID + " " + string(orZero(message)), Text: text})
}

func textOf(content sdk.ContentBlock) string {
	switch {
	case content.Text != nil:
		return content.Text.Text
	case content.ResourceLink != nil:
		return content.ResourceLink.Uri
	case content.Resource != nil && content.Resource.Resource.TextResourceContents != nil:
		return content.Resource.Resource.TextResourceContents.Text
	case content.Image != nil:
		return "[image]"
	default:
		return "[attachment]"
	}
}
