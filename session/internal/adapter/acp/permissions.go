package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
)

const (
	droppedText = "Not done, since a call that was made with it was denied."
	heldText    = "Denied, since the model has yet to hear your reason."
)

// A permission is a request that waits for the person.
type permission struct {
	request jsonrpc.Message
	call    *Call
	// allowing and refusing leave out the options that the agent would remember: those might cover more than the card has shown.
	allowing, refusing []sdk.PermissionOption
	isPlan             bool
}

func ofKind(options []sdk.PermissionOption, kind sdk.PermissionOptionKind) []sdk.PermissionOption {
	return slices.DeleteFunc(slices.Clone(options), func(o sdk.PermissionOption) bool { return o.Kind != kind })
}

// firstOf cancels the request if there is no option.
func firstOf(options []sdk.PermissionOption) sdk.RequestPermissionResponse {
	if len(options) == 0 {
		return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}
	}
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(options[0].OptionId)}
}

func (r *run) askPermission(ctx context.Context, m jsonrpc.Message) {
	var request sdk.RequestPermissionRequest
	if err := json.Unmarshal(m.Params, &request); err != nil {
		r.turn.Notify(r.runtime.Refuse(ctx, m))
		return
	}
	if r.recancel != nil {
		r.runtime.Respond(ctx, m, firstOf(nil))
		return
	}
	if c := r.calls[request.ToolCall.ToolCallId]; c != nil && r.profile.DeniesTogether && c.ended {
		r.runtime.Respond(ctx, m, firstOf(nil))
		return
	}
	c := r.requestedCall(ctx, request.ToolCall)
	p := permission{
		request: m, call: c, isPlan: c.Kind == sdk.ToolKindSwitchMode && c.input().Plan != "",
		allowing: ofKind(request.Options, sdk.PermissionOptionKindAllowOnce), refusing: ofKind(request.Options, sdk.PermissionOptionKindRejectOnce),
	}
	q := c.question()
	c.dropExplanation()
	if p.isPlan {
		r.turn.Emit(agent.Event{Kind: agent.Answer, Item: string(m.ID), Text: c.input().Plan})
		q = agent.Question{Form: agent.Proceed, Title: "Go ahead with this plan?"}
	} else {
		r.begin(c)
	}
	// Which of several ways to allow it is not for a level or a rule to decide.
	if len(p.allowing) > 1 {
		q = agent.Question{Form: agent.Select, Title: cmp.Or(c.Title, q.Title), Detail: q.Detail}
		for _, option := range p.allowing {
			q.Options = append(q.Options, option.Name)
		}
	}
	// An agent that cannot be interrupted must not act before it has heard why it was denied.
	if len(r.reasons) > 0 && r.profile.AfterCancel == LosesTurn {
		r.runtime.Respond(ctx, m, firstOf(p.refusing))
		r.giveUp(c, agent.Event{Text: heldText, Cause: agent.Denied})
		return
	}
	r.waiting[string(m.ID)] = p
	if len(p.allowing) == 0 {
		r.turn.Notify(r.title + " asked for a permission that cannot be given just once, and was refused.")
		r.answer(ctx, agent.Reply{Item: string(m.ID)})
		return
	}
	r.turn.Emit(agent.Event{Kind: agent.Asked, Item: string(m.ID), Question: &q})
}

// requestedCall adds what a request says to its call. The input keeps the fields that the request leaves out.
func (r *run) requestedCall(ctx context.Context, u sdk.ToolCallUpdate) *Call {
	c := r.callOf(u.ToolCallId)
	if c.ended {
		*c = Call{SessionUpdateToolCall: c.SessionUpdateToolCall, Session: c.Session, folder: c.folder} // a second try
	}
	c.Status = sdk.ToolCallStatusPending
	u.Status = sdk.Patch[sdk.ToolCallStatus]{}
	var earlier, given map[string]json.RawMessage
	if input, set := u.RawInput.Value(); set && json.Unmarshal(c.RawInput, &earlier) == nil && earlier != nil && json.Unmarshal(input, &given) == nil {
		maps.Copy(earlier, given)
		c.RawInput, _ = json.Marshal(earlier) // it has come from JSON
		u.RawInput = sdk.Patch[json.RawMessage]{}
	}
	return r.amend(ctx, u)
}

func (r *run) answer(ctx context.Context, reply agent.Reply) {
	p, open := r.waiting[reply.Item]
	if !open {
		return
	}
	delete(r.waiting, reply.Item)
	if len(p.allowing) > 1 {
		p.allowing = slices.DeleteFunc(p.allowing, func(o sdk.PermissionOption) bool { return o.Name != reply.Text })
	}
	if reply.Yes && len(p.allowing) > 0 {
		p.call.allowed = true
		r.runtime.Respond(ctx, p.request, firstOf(p.allowing))
		return
	}
	r.denied = true
	// The answer has no room for a reason, so that follows as a prompt. Only the person's does, or a model that nobody attends could ask for ever.
	switch {
	case reply.Text == "" || reply.Unattended || r.options.Access == agent.Read && !p.isPlan:
	case p.isPlan:
		r.reasons = append(r.reasons, "Please change the plan: "+reply.Text)
	default:
		r.reasons = append(r.reasons, reply.Denial())
	}
	r.runtime.Respond(ctx, p.request, firstOf(p.refusing))
	r.giveUp(p.call, agent.Event{Text: reply.Denial(), Cause: agent.Denied})
	if r.profile.DeniesTogether {
		r.dropCallsThatAsk(ctx)
	}
}

// dropCallsThatAsk ends the edits and commands that wait behind a denied one. Their requests may be yet to come.
func (r *run) dropCallsThatAsk(ctx context.Context) {
	for _, c := range r.calls {
		if asks := c.Kind == sdk.ToolKindExecute || c.Kind == sdk.ToolKindEdit; asks && !c.allowed && c.started {
			r.giveUp(c, agent.Event{Text: droppedText, Cause: agent.Denied})
		}
	}
	r.withdrawAll(ctx)
}

// giveUp ends a call that will not be made, since the agent may say no more of it.
func (r *run) giveUp(c *Call, ended agent.Event) {
	if c.started && !c.ended {
		ended.Kind, ended.Item, ended.Failed = agent.ToolEnded, string(c.ToolCallId), true
		r.turn.Emit(ended)
	}
	c.ended = true
}

func (r *run) withdraw(ctx context.Context, id string) {
	if p, open := r.waiting[id]; open {
		delete(r.waiting, id)
		r.runtime.Respond(ctx, p.request, firstOf(nil))
		r.turn.Emit(agent.Event{Kind: agent.Withdrawn, Item: id})
		r.giveUp(p.call, agent.Event{Cause: agent.Cancelled})
	}
}

func (r *run) withdrawAll(ctx context.Context) {
	for id := range r.waiting {
		r.withdraw(ctx, id)
	}
}
