package acp

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
)

const (
	// receiptTime is how long an agent is silent before it counts as having the prompt, which the protocol does not acknowledge.
	receiptTime = 3 * time.Second
	// cancelPeriod repeats a cancel, since one that comes too early is lost.
	cancelPeriod = 250 * time.Millisecond
)

// A run follows one turn. The protocol has no steering, so a steer ends the agent's
// prompt at a moment when no tool is running, and goes out as another.
type run struct {
	*session
	turn agent.Turn
	// promptID is that of the request that is being answered.
	promptID string
	// receipt fires when the agent must have that prompt, and is nil from then on.
	receipt <-chan time.Time
	// recancel is nil until the prompt has been cancelled.
	recancel <-chan time.Time
	// steers are the person's, and reasons are those for denials. Both wait for the next prompt.
	steers, reasons     []string
	sent, denied, ended bool
	calls               map[sdk.ToolCallId]*call
	waiting             map[string]permission
	result              error
}

func (r *run) follow(ctx context.Context) (err error) {
	known := r.runtime.Processes()
	blocks := []sdk.ContentBlock{sdk.TextBlock(r.turn.Prompt)}
	for _, image := range r.turn.Images {
		blocks = append(blocks, sdk.ImageBlock(base64.StdEncoding.EncodeToString(image.Data), image.MediaType))
	}
	for r.prompt(ctx, blocks...); !r.ended && err == nil; {
		err = r.step(ctx)
	}
	for _, text := range r.steers {
		r.turn.Emit(agent.Event{Kind: agent.Unsteered, Text: text})
	}
	if err != nil {
		r.Kill()
		return err
	}
	if !r.turn.Cancelled() {
		return r.result
	} else if len(r.calls) > 0 {
		r.runtime.KillNew(known)
	}
	return cmp.Or(r.result, agent.ErrCancelled)
}

func (r *run) prompt(ctx context.Context, blocks ...sdk.ContentBlock) {
	r.promptID = r.runtime.Request(ctx, sdk.AgentMethodSessionPrompt, sdk.PromptRequest{SessionId: r.id(), Prompt: blocks})
	r.receipt, r.recancel, r.denied, r.steers, r.reasons = time.After(receiptTime), nil, false, nil, nil
}

func (r *run) step(ctx context.Context) error {
	cancel := r.turn.Cancel
	if r.recancel != nil {
		cancel = nil
	} else if len(r.steers)+len(r.reasons) > 0 && r.receipt == nil && !r.inTool() {
		r.interrupt(ctx)
	}
	select {
	case line, open := <-r.runtime.Lines():
		m, err := r.runtime.Decode(line, open)
		if err != nil {
			return err
		}
		return r.handle(ctx, m)
	case reply := <-r.turn.Replies:
		r.answer(ctx, reply)
	case text := <-r.turn.Steers:
		r.steers = append(r.steers, text)
	case <-r.receipt:
		return r.markSent()
	case <-cancel:
		r.interrupt(ctx)
		return r.markSent()
	case <-r.recancel:
		r.interrupt(ctx)
	case <-ctx.Done():
		return agent.ErrCancelled
	}
	return nil
}

func (r *run) interrupt(ctx context.Context) {
	r.runtime.Notify(ctx, sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: r.id()})
	r.recancel = time.After(cancelPeriod)
	r.withdrawAll(ctx)
}

func (r *run) markSent() error {
	if r.receipt = nil; r.sent {
		return nil
	} else if err := r.writeRecord(); err != nil {
		return err
	}
	r.sent, r.prompted = true, true
	r.turn.Emit(agent.Event{Kind: agent.Sent})
	return nil
}

// notificationIn passes over kinds of update that are newer than the SDK.
func notificationIn(m jsonrpc.Message) (n sdk.SessionNotification, ok bool) {
	ok = m.Method == sdk.ClientMethodSessionUpdate && json.Unmarshal(m.Params, &n) == nil
	return n, ok
}

func (r *run) handle(ctx context.Context, m jsonrpc.Message) error {
	switch n, isUpdate := notificationIn(m); {
	case m.Method == "" && string(m.ID) == r.promptID:
		return r.finishPrompt(ctx, m)
	case m.Method == sdk.ClientMethodSessionRequestPermission && m.ID != nil:
		err := r.markSent()
		r.askPermission(ctx, m)
		return err
	case m.Method != "" && m.ID != nil:
		r.turn.Notify(r.runtime.Refuse(ctx, m))
	case !isUpdate || n.SessionId != r.id():
	case r.noteSettings(n.Update):
		r.announce(r.turn)
	default:
		return r.update(n.Update)
	}
	return nil
}

func (r *run) finishPrompt(ctx context.Context, m jsonrpc.Message) error {
	r.withdrawAll(ctx)
	if r.ended = true; m.Error != nil && m.Error.Code == signInRequired && !r.sent {
		r.result = agent.Refused{Err: r.explain(m.Error)}
		return nil
	} else if err := r.markSent(); err != nil {
		return err
	} else if m.Error != nil && m.Error.Code == requestCancelled && r.recancel != nil {
		m.Result = []byte(`{"stopReason":"cancelled"}`)
	} else if m.Error != nil {
		r.result = agent.ModelFailure(m.Error.Error())
		return nil
	}
	var response sdk.PromptResponse
	if err := json.Unmarshal(m.Result, &response); err != nil {
		return fmt.Errorf("cannot read the end of the turn from %s: %w", r.Name, err)
	}
	if response.Usage != nil {
		r.usage.Tokens = int(response.Usage.TotalTokens)
		r.reportUsage()
	}
	switch more := slices.Concat(r.reasons, r.steers); {
	case r.turn.Cancelled():
	case len(more) > 0:
		r.ended = false
		r.prompt(ctx, sdk.TextBlock(strings.Join(more, "\n\n")))
	case response.StopReason == sdk.StopReasonEndTurn:
	case response.StopReason == sdk.StopReasonCancelled && r.denied:
		r.turn.Notify(r.Name + " has stopped at your denial, and waits to be told what to do.")
	case response.StopReason == sdk.StopReasonMaxTokens:
		r.turn.Notify("The answer was cut short at the model's output limit.")
	case response.StopReason == sdk.StopReasonMaxTurnRequests:
		r.turn.Notify(r.Name + " has stopped at its limit on requests in one turn.")
	case response.StopReason == sdk.StopReasonRefusal:
		r.result = errors.New("the model refused to go on, and will not see this turn again")
	default:
		r.result = fmt.Errorf("the turn in %s ended by itself, as %.40q", r.Name, response.StopReason)
	}
	return nil
}
