package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
)

// A request is the parameters of anything that Codex asks of us.
type request struct {
	ThreadID, TurnID                                           string
	ItemID, Reason, Command, Cwd, Kind, GrantRoot              string
	AdditionalPermissions, NetworkApprovalContext, Permissions json.RawMessage
	Questions                                                  []struct {
		ID, Header, Question string
		IsOther, IsSecret    bool
		Options              []struct{ Label, Description string }
	}
	ServerName, Mode, Message string
	RequestedSchema           struct{ Properties map[string]any }
	Meta                      struct {
		Kind   string          `json:"codex_approval_kind"`
		Tool   string          `json:"tool_name"`
		Params json.RawMessage `json:"tool_params"`
	} `json:"_meta"`
}

// A question is one that the person has been asked.
type question struct {
	// request is the ID of Codex's request, which may hold several.
	request string
	// outlasts is whether it keeps our turn open after Codex's has ended.
	outlasts bool
	take     func(context.Context, agent.Reply)
}

func (r *run) ask(m jsonrpc.Message, index int, q agent.Question, take func(context.Context, agent.Reply)) {
	id := fmt.Sprintf("%s.%d", m.ID, index)
	betweenTurns := r.running == "" && len(r.helpers) == 0
	r.waiting[id] = question{strings.Trim(string(m.ID), `"`), betweenTurns, take}
	r.turn.Emit(agent.Event{Kind: agent.Asked, Item: id, Question: &q})
}

// askOfOurOwn asks what Codex does not wait for.
func (r *run) askOfOurOwn(id string, q agent.Question, take func(context.Context, agent.Reply)) {
	r.waiting[id] = question{outlasts: true, take: take}
	r.turn.Emit(agent.Event{Kind: agent.Asked, Item: id, Question: &q})
}

// offerChoices asks the questions that the model has put without waiting. Each answer reaches it as a further message.
func (r *run) offerChoices(message *item) {
	for i, asked := range message.Questions {
		q := agent.Question{Form: agent.Input, Title: asked.Title, Options: asked.Options, Other: true}
		if len(asked.Options) > 0 {
			q.Form = agent.Select
		}
		r.askOfOurOwn(fmt.Sprint(message.ID, ".", i), q, func(ctx context.Context, reply agent.Reply) {
			if reply.Yes {
				r.startTurn(ctx, "turn/start", object{"input": input("To “" + asked.Title + "” my answer is: " + reply.Text)})
			}
		})
	}
}

func (r *run) answer(ctx context.Context, reply agent.Reply) {
	if q, open := r.waiting[reply.Item]; open {
		delete(r.waiting, reply.Item)
		q.take(ctx, reply)
	}
}

func (r *run) withdraw(request string) {
	for id, q := range r.waiting {
		if q.request == request && request != "" {
			delete(r.waiting, id)
			r.turn.Emit(agent.Event{Kind: agent.Withdrawn, Item: id})
		}
	}
}

// serve answers every request sooner or later, since Codex would wait for ever.
func (r *run) serve(ctx context.Context, m jsonrpc.Message) {
	var p request
	_ = jsonrpc.Loosely(m.Params, &p) // the line has been read as JSON already
	decision := [2]object{{"decision": "decline"}, {"decision": "accept"}}
	action := [2]object{{"action": "decline"}, {"action": "accept", "content": object{}}}
	switch isElicitation := m.Method == "mcpServer/elicitation/request"; {
	case m.Method == "item/commandExecution/requestApproval":
		r.approve(m, p, r.commandQuestion(p), decision)
	case m.Method == "item/fileChange/requestApproval" && r.items[p.ItemID] != nil:
		r.approve(m, p, r.changeQuestion(p), decision)
	case m.Method == "item/permissions/requestApproval":
		q := agent.Question{Form: agent.RunCommand, Title: "permissions", Detail: "# Permissions for the rest of this turn\n" + string(p.Permissions)}
		r.approve(m, p, q, [2]object{{"permissions": object{}, "scope": "turn"}, {"permissions": p.Permissions, "scope": "turn"}})
	case m.Method == "item/tool/requestUserInput":
		r.askInTurn(ctx, m, p, object{}, 0)
	case isElicitation && p.Meta.Kind == "mcp_tool_call":
		r.approve(m, p, agent.Question{Form: agent.UseTool, Title: p.ServerName + "." + cmp.Or(p.Meta.Tool, p.Message), Detail: string(p.Meta.Params)}, action)
	case isElicitation && p.Mode == "form" && len(p.RequestedSchema.Properties) == 0:
		r.approve(m, p, agent.Question{Form: agent.Confirm, Title: p.ServerName, Detail: p.Message}, action)
	case isElicitation:
		r.runtime.Respond(ctx, m, action[0])
		r.turn.Notify(fmt.Sprintf("The MCP server %s wanted a form or a page that Turnview cannot show, and was refused: %s", p.ServerName, p.Message))
	default:
		r.turn.Notify(r.runtime.Refuse(ctx, m))
	}
}

// approve has the results for no and for yes.
func (r *run) approve(m jsonrpc.Message, p request, q agent.Question, results [2]object) {
	q.Why = p.Reason
	q.Asker = r.helperNames[p.ThreadID]
	r.ask(m, 0, q, func(ctx context.Context, reply agent.Reply) {
		if reply.Yes {
			r.runtime.Respond(ctx, m, results[1])
			return
		}
		it := r.items[p.ItemID]
		if it != nil {
			it.denial = reply.Denial()
		}
		// Codex's answer has no room for a reason. As a steer, it reaches the model with the refusal.
		giveReason := func(ctx context.Context) {
			if reply.Text != "" && !r.cancelling {
				r.runtime.Request(ctx, "turn/steer", object{"threadId": p.ThreadID, "expectedTurnId": p.TurnID, "input": input(reply.Denial())})
			}
		}
		if it != nil && it.inScript() {
			it.afterEnd = giveReason // any sooner, and the model would be told that its script is still running
		} else {
			giveReason(ctx)
		}
		r.runtime.Respond(ctx, m, results[0])
	})
}

// commandQuestion puts all that comes with the command in its Detail, so that allowing it again allows no more.
func (r *run) commandQuestion(p request) agent.Question {
	var conditions string
	if p.Cwd != "" && p.Cwd != r.folder {
		conditions += fmt.Sprintf("# In %q\n", p.Cwd)
	}
	if p.Kind != "" && p.Kind != "command" {
		conditions += fmt.Sprintf("# As %q\n", p.Kind)
	}
	for _, extra := range []json.RawMessage{p.AdditionalPermissions, p.NetworkApprovalContext} {
		if len(extra) > 0 && string(extra) != "null" {
			conditions += "# With " + string(extra) + "\n"
		}
	}
	if it := r.items[p.ItemID]; it != nil {
		p.Command = cmp.Or(p.Command, it.Command)
	}
	q := agent.Question{Form: agent.RunCommand, Title: "shell", Detail: conditions + unwrap(p.Command)}
	if conditions == "" {
		q.Command = q.Detail
	}
	return q
}

func (r *run) changeQuestion(p request) agent.Question {
	q := agent.Question{Form: agent.ChangeFiles, Title: "edit"}
	changes := r.items[p.ItemID].Changes
	q.Detail, _ = diffOf(r.folder, changes)
	for _, c := range changes {
		if q.Paths = append(q.Paths, c.Path); c.Kind.MovePath != "" {
			q.Paths = append(q.Paths, c.Kind.MovePath)
		}
	}
	return q
}

// askInTurn asks a request's questions one after another, until one is dismissed.
func (r *run) askInTurn(ctx context.Context, m jsonrpc.Message, p request, answers object, index int) {
	if index == len(p.Questions) {
		r.runtime.Respond(ctx, m, object{"answers": answers})
		return
	}
	asked := p.Questions[index]
	q := agent.Question{Form: agent.Input, Title: asked.Header, Detail: asked.Question, Other: asked.IsOther, Secret: asked.IsSecret, Asker: r.helperNames[p.ThreadID]}
	for _, option := range asked.Options {
		if q.Form, q.Options = agent.Select, append(q.Options, option.Label); option.Description != "" {
			q.Detail += "\n• " + option.Label + ": " + option.Description
		}
	}
	r.ask(m, index, q, func(ctx context.Context, reply agent.Reply) {
		next := len(p.Questions)
		if reply.Yes {
			answers[asked.ID], next = object{"answers": []string{reply.Text}}, index+1
		}
		r.askInTurn(ctx, m, p, answers, next)
	})
}
