package claude

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"turnview/session/agent"
	"turnview/session/internal/adapter/edits"
	"turnview/session/internal/files"
)

// A request is what Claude Code asks of us.
type request struct {
	Subtype string
	Tool    string `json:"tool_name"`
	Input   json.RawMessage
	Call    string `json:"tool_use_id"`
	// Agent is the task of the sub-agent that asks, if it is one.
	Agent string `json:"agent_id"`
}

// A question is one of those that the model puts to the person.
type question struct {
	Question    string `json:"question"`
	Header      string `json:"header"`
	MultiSelect bool   `json:"multiSelect"`
	Options     []struct {
		Label       string `json:"label"`
		Description string `json:"description"`
	} `json:"options"`
}

// An asking is a request that waits for the person.
type asking struct {
	request string
	take    func(context.Context, agent.Reply)
}

// harmless lists the tools that change nothing outside Claude Code's own session. What a sub-agent or a skill then does asks in its turn.
var harmless = strings.Fields("Read Grep Glob ToolSearch Skill Agent Task TodoWrite TaskCreate TaskUpdate TaskGet TaskList TaskOutput TaskStop " +
	"EnterPlanMode ListAgents ReportFindings")

// serve answers every request sooner or later, since Claude Code would wait for ever.
func (r *run) serve(ctx context.Context, id string, asked request) {
	if asked.Subtype != "can_use_tool" {
		r.wire.send(ctx, object{"type": "control_response", "response": object{"subtype": "error", "request_id": id, "error": "Turnview does not offer that"}})
		r.turn.Notify(fmt.Sprintf("Claude Code wanted something that Turnview cannot do (%.40q), and was refused.", asked.Subtype))
		return
	}
	// The request has the input that will be used, after any hook has changed it.
	c := r.updateCall(newCall(block{ID: asked.Call, Name: asked.Tool, Input: asked.Input}, r.folder))
	switch {
	case r.cancelling:
		r.deny(ctx, id, c, "The turn has been cancelled.")
	case slices.Contains(harmless, c.tool) && c.Isolation == "", c.writesPlan():
		r.allow(ctx, id, c.raw)
	case c.tool == "AskUserQuestion":
		r.askInTurn(ctx, id, c, object{}, 0)
	case c.tool == "ExitPlanMode":
		r.askAboutPlan(id, c)
	default:
		q := c.approval()
		q.Asker = r.subAgentName(asked.Agent)
		r.ask(id, id, q, func(ctx context.Context, reply agent.Reply) {
			if reply.Yes {
				r.allow(ctx, id, c.raw)
			} else {
				r.deny(ctx, id, c, reply.Denial())
			}
		})
	}
}

// updateCall gives a running call the input of its request.
func (r *run) updateCall(requested *call) *call {
	running := r.calls[requested.id]
	if running == nil {
		return requested
	}
	running.tool = requested.tool
	running.raw = requested.raw
	running.input = requested.input
	return running
}

func (r *run) ask(request, item string, q agent.Question, take func(context.Context, agent.Reply)) {
	r.waiting[item] = asking{request, take}
	r.turn.Emit(agent.Event{Kind: agent.Asked, Item: item, Question: &q})
}

func (r *run) answer(ctx context.Context, reply agent.Reply) {
	if asked, waits := r.waiting[reply.Item]; waits {
		delete(r.waiting, reply.Item)
		asked.take(ctx, reply)
	}
}

func (r *run) withdraw(request string) {
	for item, asked := range r.waiting {
		if asked.request == request {
			delete(r.waiting, item)
			r.turn.Emit(agent.Event{Kind: agent.Withdrawn, Item: item})
		}
	}
}

func (r *run) allow(ctx context.Context, id string, input any) {
	r.wire.respond(ctx, id, object{"behavior": "allow", "updatedInput": input})
}

// deny gives the model the reason as the call's result.
func (r *run) deny(ctx context.Context, id string, c *call, reason string) {
	c.denied = !r.cancelling
	r.wire.respond(ctx, id, object{"behavior": "deny", "message": reason})
}

// writesPlan reports whether an edit is of the file in which Claude Code drafts a plan.
func (c *call) writesPlan() bool {
	plans := filepath.Join(files.WithoutLinks(configFolder()), "plans")
	return c.isEdit() && filepath.Ext(c.File) == ".md" && filepath.Dir(files.WithoutLinks(c.File)) == plans
}

func (c *call) approval() agent.Question {
	switch {
	case c.isEdit() && filepath.IsAbs(c.File):
		before, whole := edits.ContentOf(c.File)
		c.before = before
		q := agent.Question{Form: agent.ChangeFiles, Title: strings.ToLower(c.tool), Detail: c.diff(before), Paths: []string{filepath.Clean(c.File)}}
		if !whole && c.Content != nil {
			q.Why = edits.Unshown
		}
		return q
	case (c.tool == "Bash" || c.tool == "PowerShell") && c.Command != "":
		q := agent.Question{Form: agent.RunCommand, Title: strings.ToLower(c.tool), Detail: c.Command, Why: c.Description}
		if c.Unsandboxed {
			q.Detail = "# Outside Claude Code's sandbox\n" + c.Command
		} else if c.tool == "Bash" {
			q.Command = c.Command
		}
		return q
	default:
		var arguments bytes.Buffer
		_ = json.Indent(&arguments, c.raw, "", "  ") // it has been read as JSON
		return agent.Question{Form: agent.UseTool, Title: toolName(c.tool), Detail: arguments.String()}
	}
}

// askInTurn asks a call's questions one after another, until one is dismissed.
func (r *run) askInTurn(ctx context.Context, id string, c *call, answers object, index int) {
	if index == len(c.Questions) {
		answered := object{}
		_ = json.Unmarshal(c.raw, &answered) // it has been read as JSON
		r.allow(ctx, id, object{"questions": answered["questions"], "answers": answers})
		return
	}
	asked := c.Questions[index]
	q := agent.Question{Form: agent.Select, Title: asked.Header, Detail: asked.Question, Other: true}
	for _, option := range asked.Options {
		q.Options = append(q.Options, option.Label)
		if option.Description != "" {
			q.Detail += "\n• " + option.Label + ": " + option.Description
		}
	}
	if asked.MultiSelect {
		q.Detail += "\nTo choose several, type them with commas between them."
	}
	r.ask(id, fmt.Sprint(id, ".", index), q, func(ctx context.Context, reply agent.Reply) {
		if !reply.Yes {
			r.deny(ctx, id, c, "The question was not answered.")
			return
		}
		answers[asked.Question] = reply.Text
		r.askInTurn(ctx, id, c, answers, index+1)
	})
}

func (r *run) askAboutPlan(id string, c *call) {
	r.turn.Emit(agent.Event{Kind: agent.Answer, Item: id, Text: cmp.Or(c.Plan, "Claude Code has written no plan, and wants to begin.")})
	r.ask(id, id, agent.Question{Form: agent.Proceed, Title: "Go ahead with this plan?"}, func(ctx context.Context, reply agent.Reply) {
		switch {
		case reply.Yes:
			r.allow(ctx, id, c.raw)
		case reply.Text == "" || reply.Unattended:
			r.deny(ctx, id, c, "The user does not want to go ahead yet. End your turn, and wait for them.")
		default:
			r.deny(ctx, id, c, "The user wants the plan changed: "+reply.Text)
		}
	})
}
