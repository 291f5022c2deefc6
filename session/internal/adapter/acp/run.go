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
	// A cancel is repeated after earlyCancelPeriod if it may have come too early and been lost, and otherwise after cancelPeriod.
	earlyCancelPeriod, cancelPeriod = 250 * time.Millisecond, 2 * time.Second
	// strayCancelTime is how long a cancel that has ended no prompt may take on its way through the agent.
	strayCancelTime = 250 * time.Millisecond
	// A turn that the agent began has no end in the protocol. It is over after so much silence:
	// after an answer, after a call or a thought, which the model should follow up, or after a cancel.
	quietTime, busyQuietTime, cancelledQuietTime = 3 * time.Second, time.Minute, 500 * time.Millisecond
)

// A run follows one turn. The protocol has no steering, so a steer ends the agent's
// prompt at a moment when no tool is running, and goes out as another.
type run struct {
	*session
	turn agent.Turn
	// promptID is that of the request that is being answered. It is empty while the agent works by itself.
	promptID string
	// receipt fires when the agent must have that prompt, and is nil from then on.
	receipt <-chan time.Time
	// atWork is whether the model has made anything of that prompt.
	atWork bool
	// recancel is nil until the prompt has been cancelled.
	recancel <-chan time.Time
	// strayCancels counts the cancels that have been sent, less one that has ended the prompt.
	strayCancels int
	// lastHeard is when the agent last showed that it is at work.
	lastHeard time.Time
	// steers are the person's, and reasons are those for denials. Both wait for the next prompt.
	steers, reasons     []string
	sent, denied, ended bool
	// last is the kind of the latest thing that the model has made.
	last    agent.Kind
	calls   map[sdk.ToolCallId]*Call
	waiting map[string]permission
	// cutCall is whether the turn was cancelled during a call.
	cutCall bool
	result  error
}

func newRun(s *session, turn agent.Turn) *run {
	return &run{session: s, turn: turn, lastHeard: time.Now(), calls: map[sdk.ToolCallId]*Call{}, waiting: map[string]permission{}}
}

func (r *run) sendPrompt(ctx context.Context) {
	blocks := []sdk.ContentBlock{sdk.TextBlock(r.turn.Prompt)}
	for _, image := range r.turn.Images {
		blocks = append(blocks, sdk.ImageBlock(base64.StdEncoding.EncodeToString(image.Data), image.MediaType))
	}
	r.prompt(ctx, blocks...)
}

func (r *run) prompt(ctx context.Context, blocks ...sdk.ContentBlock) {
	r.promptID = r.runtime.Request(ctx, sdk.AgentMethodSessionPrompt, sdk.PromptRequest{SessionId: r.id, Prompt: blocks})
	r.receipt = time.After(receiptTime)
	r.atWork = false
	r.recancel = nil
	r.denied = false
}

func (r *run) hasMoreToSay() bool { return len(r.steers)+len(r.reasons) > 0 }

func (r *run) sayMore(ctx context.Context) {
	r.prompt(ctx, sdk.TextBlock(strings.Join(slices.Concat(r.reasons, r.steers), "\n\n")))
	r.turn.Emit(agent.Event{Kind: agent.Occupied})
	r.steers = nil
	r.reasons = nil
}

func (r *run) follow(ctx context.Context) (err error) {
	known := r.runtime.Processes()
	for !r.ended && err == nil {
		err = r.step(ctx)
	}
	for _, text := range r.steers {
		r.turn.Emit(agent.Event{Kind: agent.Unsteered, Text: text})
	}
	for id := range r.calls {
		r.earlierCalls[id] = true
	}
	if err != nil {
		r.Kill()
		return err
	}
	if r.turn.Cancelled() {
		r.result = cmp.Or(r.result, agent.ErrCancelled)
		if len(r.calls) > 0 {
			r.runtime.KillNew(known)
		}
	}
	r.awaitStrayCancels()
	r.noteWhatIsKept()
	return r.result
}

// noteWhatIsKept tells the history, and the next turn, what the model has of a turn that has ended.
func (r *run) noteWhatIsKept() {
	memory, finished := r.profile.AfterCancel, r.result == nil
	switch {
	case !r.sent:
	case finished && r.forgotten > 0 && r.isCommand(r.turn.Prompt):
		r.forgetTurn()
	case finished:
		r.forgotten = 0
	case memory == LosesTurn && r.cutCall:
		r.id = "" // the session would send its model a call with no result, so another takes its place
	case memory == LosesTurn:
		r.forgetTurn()
	}
	switch {
	case finished || r.last != agent.Answer:
	case memory == LosesTurn, memory == KeepsAnswer && errors.Is(r.result, agent.ErrCancelled):
		r.turn.Emit(agent.KeptAnswer())
	case memory != LosesAnswer:
		r.turn.Emit(agent.Event{Kind: agent.Notice, Cause: agent.Kept, Text: r.title + " does not say whether its model keeps the unfinished answer."})
	}
}

// passOnWords gets steers and reasons to the agent as soon as that costs no work.
func (r *run) passOnWords(ctx context.Context) {
	switch {
	case !r.hasMoreToSay() || r.recancel != nil || r.receipt != nil || r.inTool():
	case r.promptID == "":
		r.sayMore(ctx)
	case r.profile.AfterCancel != LosesTurn:
		r.interrupt(ctx)
	}
}

// quiet fires when a turn that the agent began is over. It is nil for any other.
func (r *run) quiet() <-chan time.Time {
	switch {
	case r.promptID != "":
		return nil
	case r.recancel != nil:
		return time.After(time.Until(r.lastHeard.Add(cancelledQuietTime)))
	case r.inTool():
		return nil
	case r.last != agent.Answer && !r.denied:
		return time.After(time.Until(r.lastHeard.Add(busyQuietTime)))
	default:
		return time.After(time.Until(r.lastHeard.Add(quietTime)))
	}
}

func (r *run) step(ctx context.Context) error {
	if backlog := r.runtime.Backlog; len(backlog) > 0 {
		r.runtime.Backlog = backlog[1:]
		return r.handle(ctx, backlog[0])
	}
	r.passOnWords(ctx)
	cancel := r.turn.Cancel
	if r.recancel != nil {
		cancel = nil
	}
	select {
	case line, open := <-r.runtime.Lines():
		m, err := r.runtime.Decode(line, open)
		if err != nil {
			return err
		}
		defer func() { r.lastHeard = time.Now() }()
		return r.handle(ctx, m)
	case reply := <-r.turn.Replies:
		r.answer(ctx, reply)
		r.lastHeard = time.Now()
	case text := <-r.turn.Steers:
		r.steers = append(r.steers, text)
		if r.profile.AfterCancel == LosesTurn {
			r.turn.Emit(agent.Event{Kind: agent.Occupied, Text: r.title + " gets your words when it has finished"})
		}
	case <-r.receipt:
		return r.markSent()
	case <-cancel:
		r.cutCall = r.inTool()
		r.lastHeard = time.Now()
		r.interrupt(ctx)
		return r.markSent()
	case <-r.recancel:
		r.interrupt(ctx)
	case <-r.quiet():
		r.ended = true
	case <-ctx.Done():
		return agent.ErrCancelled
	}
	return nil
}

// interrupt cancels the prompt. The protocol does not say which prompt a cancel is for, so one too many can end the next.
// It is repeated soon only where it may be lost: before the model is at work, and in a turn that the agent began.
func (r *run) interrupt(ctx context.Context) {
	r.runtime.Notify(ctx, sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: r.id})
	r.strayCancels++
	period := cancelPeriod
	if !r.atWork || r.promptID == "" {
		period = earlyCancelPeriod
	}
	r.recancel = time.After(period)
	r.withdrawAll(ctx)
}

// awaitStrayCancels lets them pass while there is no prompt for them to end.
func (r *run) awaitStrayCancels() {
	if r.strayCancels > 0 {
		time.Sleep(strayCancelTime)
	}
	r.strayCancels = 0
}

func (r *run) markSent() error {
	r.receipt = nil
	if r.sent {
		return nil
	}
	if !r.hasRecord() {
		if err := r.writeRecord(); err != nil {
			return err
		}
	}
	r.sent = true
	r.prompted = true
	r.turn.Emit(agent.Event{Kind: agent.Sent})
	return nil
}

// notificationIn passes over kinds of update that are newer than the SDK.
func notificationIn(m jsonrpc.Message) (n sdk.SessionNotification, ok bool) {
	if m.Method != sdk.ClientMethodSessionUpdate {
		return n, false
	}
	if n, isText := answerTextIn(m.Params); isText {
		return n, true
	}
	return n, json.Unmarshal(m.Params, &n) == nil
}

// answerTextIn reads the commonest update in one pass, where the SDK's unions take ten.
func answerTextIn(params []byte) (n sdk.SessionNotification, isText bool) {
	var chunk struct {
		SessionID sdk.SessionId
		Update    struct {
			SessionUpdate string
			MessageID     *sdk.MessageId
			Content       struct{ Type, Text string }
		}
	}
	u := &chunk.Update
	if json.Unmarshal(params, &chunk) != nil || u.SessionUpdate != "agent_message_chunk" || u.Content.Type != "text" {
		return n, false
	}
	n = sdk.SessionNotification{SessionId: chunk.SessionID, Update: sdk.UpdateAgentMessageText(u.Content.Text)}
	n.Update.AgentMessageChunk.MessageId = u.MessageID
	return n, true
}

func (r *run) handle(ctx context.Context, m jsonrpc.Message) error {
	mode := r.choices.mode().current
	switch n, isUpdate := notificationIn(m); {
	case m.Method == "" && m.ID != nil && string(m.ID) == r.promptID:
		return r.finishPrompt(ctx, m)
	case m.Method == sdk.ClientMethodSessionRequestPermission && m.ID != nil:
		err := r.markSent()
		r.atWork = true
		r.askPermission(ctx, m)
		return err
	case m.Method == "$/cancel_request":
		var cancelled struct{ RequestID json.RawMessage }
		_ = jsonrpc.Loosely(m.Params, &cancelled) // with no id it withdraws nothing
		r.withdraw(ctx, string(cancelled.RequestID))
	case m.Method == sdk.ClientMethodFsWriteTextFile && m.ID != nil:
		// Some agents send this after an edit that they have made themselves. Any other reports its failure as a call's.
		r.runtime.Refuse(ctx, m)
	case m.Method != "" && m.ID != nil:
		r.turn.Notify(r.runtime.Refuse(ctx, m))
	case !isUpdate || n.SessionId != r.id:
	case r.noteSettings(n.Update):
		if r.choices.mode().current != mode {
			r.followMode(ctx)
		}
		r.announce(r.turn)
	default:
		return r.update(ctx, n.Update)
	}
	return nil
}

func (r *run) finishPrompt(ctx context.Context, m jsonrpc.Message) error {
	r.withdrawAll(ctx)
	r.ended = true
	if m.Error != nil && m.Error.Code == signInRequired && !r.sent {
		r.result = agent.Refused{Err: r.explain(m.Error)}
		return nil
	}
	if err := r.markSent(); err != nil {
		return err
	}
	var end ending
	switch {
	case m.Error != nil && m.Error.Code == requestCancelled && r.recancel != nil:
		end.StopReason = sdk.StopReasonCancelled
	case m.Error != nil:
		r.result = agent.ModelFailure(m.Error.Error())
		return nil
	default:
		if err := jsonrpc.Loosely(m.Result, &end); err != nil {
			return fmt.Errorf("cannot read the end of the turn from %s: %w", r.title, err)
		}
	}
	if end.StopReason == sdk.StopReasonCancelled {
		r.strayCancels--
	}
	if r.hasMoreToSay() {
		r.awaitStrayCancels()
	}
	switch {
	case r.turn.Cancelled():
	case r.hasMoreToSay():
		r.ended = false
		r.sayMore(ctx)
	default:
		r.result = r.explainStop(end.StopReason)
	}
	return r.countTokens(end)
}

func (r *run) explainStop(reason sdk.StopReason) error {
	switch {
	case reason == sdk.StopReasonEndTurn:
	case reason == sdk.StopReasonCancelled && r.denied:
		r.turn.Notify(r.title + " has stopped at your denial, and waits to be told what to do.")
	case reason == sdk.StopReasonMaxTokens:
		r.turn.Notify("The answer was cut short at the model's output limit.")
	case reason == sdk.StopReasonMaxTurnRequests:
		r.turn.Notify(r.title + " has stopped at its limit on requests in one turn.")
	case reason == sdk.StopReasonRefusal:
		return errors.New("the model refused to go on, and will not see this turn again")
	default:
		return fmt.Errorf("the turn in %s ended by itself, as %.40q", r.title, reason)
	}
	return nil
}
