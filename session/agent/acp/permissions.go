package acp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"turnview/session/agent"
	"turnview/session/agent/internal/jsonrpc"
)

// A permission is a request that waits for the person.
type permission struct {
	request jsonrpc.Message
	call    *call
	options []sdk.PermissionOption
}

// outcome never picks an option that the agent would remember: it might cover more than the card has shown.
func (p permission) outcome(kind sdk.PermissionOptionKind) sdk.RequestPermissionResponse {
	if i := slices.IndexFunc(p.options, func(o sdk.PermissionOption) bool { return o.Kind == kind }); i >= 0 {
		return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(p.options[i].OptionId)}
	}
	return cancelled()
}

func cancelled() sdk.RequestPermissionResponse {
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}
}

func (r *run) askPermission(ctx context.Context, m jsonrpc.Message) {
	var request sdk.RequestPermissionRequest
	if err := json.Unmarshal(m.Params, &request); err != nil {
		r.turn.Notify(r.runtime.Refuse(ctx, m))
		return
	} else if r.recancel != nil {
		r.runtime.Respond(ctx, m, cancelled())
		return
	}
	// What comes with the request explains it, and is no output.
	c := r.callOf(request.ToolCall.ToolCallId)
	if c.Status = sdk.ToolCallStatusPending; c.ended {
		*c = call{SessionUpdateToolCall: c.SessionUpdateToolCall} // a second try
	}
	request.ToolCall.Status = sdk.Patch[sdk.ToolCallStatus]{}
	p := permission{m, r.amend(request.ToolCall), request.Options}
	q := c.question(r.folder)
	c.Content = slices.DeleteFunc(c.Content, func(content sdk.ToolCallContent) bool { return content.Diff == nil })
	r.begin(c)
	if r.waiting[string(m.ID)] = p; p.outcome(sdk.PermissionOptionKindAllowOnce).Outcome.Selected == nil {
		r.turn.Notify(r.Name + " asked for a permission that cannot be given just once, and was refused.")
		r.answer(ctx, agent.Reply{Item: string(m.ID)})
		return
	}
	r.turn.Emit(agent.Event{Kind: agent.Asked, Item: string(m.ID), Question: &q})
}

// question trusts no title to say what will happen, where the call's own input says it.
func (c *call) question(folder string) agent.Question {
	q := agent.Question{Title: c.tool(), Why: c.text()}
	var input struct {
		Command     any
		Cwd, Reason string
	}
	_ = jsonrpc.Loosely(c.RawInput, &input) // each agent has its own shape
	q.Why = cmp.Or(input.Reason, q.Why)
	diff, paths := c.diff(folder)
	switch command := commandLine(input.Command); {
	case c.Kind == sdk.ToolKindExecute && command != "":
		if q.Form, q.Detail = agent.RunCommand, command; input.Cwd != "" && input.Cwd != folder {
			q.Detail = fmt.Sprintf("# In %q\n%s", input.Cwd, command)
		}
	case c.Kind == sdk.ToolKindEdit && diff != "":
		q.Form, q.Detail, q.Paths = agent.ChangeFiles, diff, paths
	default:
		var arguments bytes.Buffer
		_ = json.Indent(&arguments, c.RawInput, "", "  ") // there may be none
		if q.Detail = strings.TrimSpace(c.Title + "\n" + arguments.String()); c.Kind == sdk.ToolKindExecute {
			q.Form = agent.RunCommand
		} else {
			q.Form, q.Title, q.Detail = agent.UseTool, cmp.Or(c.Title, q.Title), strings.TrimSpace(arguments.String()+"\n"+diff)
		}
	}
	return q
}

var (
	shellWrapper = regexp.MustCompile(`^(/usr)?/bin/(ba|z|da)?sh -l?c$`)
	plainWord    = regexp.MustCompile(`^[\w./=:@%+,-]+$`)
)

func commandLine(command any) string {
	line, _ := command.(string)
	list, _ := command.([]any)
	var words []string
	for _, item := range list {
		word := fmt.Sprint(item)
		if len(list) == 3 && len(words) == 2 && shellWrapper.MatchString(strings.Join(words, " ")) {
			return word
		} else if !plainWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		words = append(words, word)
	}
	return line + strings.Join(words, " ")
}

func (r *run) answer(ctx context.Context, reply agent.Reply) {
	p, open := r.waiting[reply.Item]
	if delete(r.waiting, reply.Item); !open {
		return
	} else if reply.Yes {
		r.runtime.Respond(ctx, p.request, p.outcome(sdk.PermissionOptionKindAllowOnce))
		return
	}
	// The answer has no room for a reason, so that follows as a prompt. Only the person's does, or a model that nobody attends could ask for ever.
	if r.denied = true; reply.Text != "" && !reply.Unattended {
		r.reasons = append(r.reasons, reply.Denial())
	}
	r.runtime.Respond(ctx, p.request, p.outcome(sdk.PermissionOptionKindRejectOnce))
	if !p.call.ended {
		p.call.ended = true
		r.turn.Emit(agent.Event{Kind: agent.ToolEnded, Item: string(p.call.ToolCallId), Text: reply.Denial(), Failed: true})
	}
}

func (r *run) withdrawAll(ctx context.Context) {
	for id, p := range r.waiting {
		r.runtime.Respond(ctx, p.request, cancelled())
		r.turn.Emit(agent.Event{Kind: agent.Withdrawn, Item: id})
	}
	clear(r.waiting)
}
