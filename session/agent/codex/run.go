package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"turnview/session/agent"
	"turnview/session/agent/internal/jsonrpc"
)

// A run follows one prompt until Codex completes its turn.
type run struct {
	*session
	turn agent.Turn
	// startID is that of our request, and turnID that of Codex's turn.
	startID, turnID string

	sent, compacting, interrupting, ended bool
	result                                error
	// items holds those that have started, of this thread or a subagent's.
	items map[string]*item
	// steers holds the text of each steer by its request's ID, until Codex has taken it up.
	steers map[string]string
	// waiting holds what takes the reply to each question.
	waiting map[string]question
}

func newRun(s *session, turn agent.Turn) *run {
	return &run{session: s, turn: turn, items: map[string]*item{}, steers: map[string]string{}, waiting: map[string]question{}}
}

func input(text string, images ...agent.Image) []object {
	parts := []object{{"type": "text", "text": text}}
	for _, image := range images {
		parts = append(parts, object{"type": "localImage", "path": image.Path})
	}
	return parts
}

func (r *run) follow(ctx context.Context) error {
	known := r.runtime.Processes()
	if r.turn.Compact {
		r.startID = r.runtime.Request(ctx, "thread/compact/start", object{"threadId": r.native.ID})
	} else {
		r.startID = r.runtime.Request(ctx, "turn/start", object{"threadId": r.native.ID, "input": input(r.turn.Prompt, r.turn.Images...)})
	}
	var err error
	for !r.ended && err == nil {
		err = r.step(ctx)
	}
	for _, text := range r.steers {
		r.turn.Emit(agent.Event{Kind: agent.Unsteered, Text: text})
	}
	if err != nil {
		r.Kill()
		return cmp.Or(r.result, err)
	}
	for id := range r.waiting {
		r.answer(ctx, agent.Reply{Item: id})
	}
	if r.turn.Cancelled() {
		r.endCommands(ctx, known)
		return cmp.Or(r.result, agent.ErrCancelled)
	}
	r.leaveCommands()
	return r.result
}

func (r *run) step(ctx context.Context) error {
	codex := r.runtime
	if len(codex.Backlog) > 0 {
		m := codex.Backlog[0]
		codex.Backlog = codex.Backlog[1:]
		return r.handle(ctx, m)
	}
	// Earlier than this, Codex may know of no turn to interrupt, or lose the prompt.
	cancel, steers := r.turn.Cancel, r.turn.Steers
	if r.turnID == "" || r.interrupting || !r.sent && !r.compacting && len(r.waiting) == 0 {
		cancel = nil
	}
	if cancel == nil || r.turn.Compact {
		steers = nil
	}
	select {
	case line, open := <-codex.Lines():
		m, err := codex.Decode(line, open)
		if err != nil {
			return err
		}
		return r.handle(ctx, m)
	case reply := <-r.turn.Replies:
		r.answer(ctx, reply)
	case text := <-steers:
		r.steers[r.steer(ctx, text)] = text
	case <-cancel:
		r.interrupting = true
		r.markSent()
		codex.Request(ctx, "turn/interrupt", object{"threadId": r.native.ID, "turnId": r.turnID})
	case <-ctx.Done():
		return agent.ErrCancelled
	}
	return nil
}

func (r *run) steer(ctx context.Context, text string) string {
	return r.runtime.Request(ctx, "turn/steer", object{"threadId": r.native.ID, "expectedTurnId": r.turnID, "input": input(text)})
}

func (r *run) markSent() {
	if !r.sent {
		r.sent = true
		r.turn.Emit(agent.Event{Kind: agent.Sent})
	}
}

// endCommands is needed because an interrupt leaves them running. Those of earlier turns stay.
func (r *run) endCommands(ctx context.Context, known []int) {
	terminals, err := r.terminals(ctx)
	for _, t := range terminals {
		if r.items[t.ItemID] != nil && err == nil {
			err = r.runtime.Call(ctx, nil, "thread/backgroundTerminals/terminate", object{"threadId": r.native.ID, "processId": t.ProcessID}, nil)
		}
	}
	if err != nil {
		r.Kill()
		return
	}
	r.runtime.KillOrphans(known)
}

// notice is the parameters of any notification.
type notice struct {
	ThreadID, TurnID, ItemID string
	Delta, Message           string
	SummaryIndex             int
	Item                     *item
	Turn                     struct {
		ID, Status string
		Error      turnError
	}
	// Error is a turnError, or for an MCP server a string.
	Error        any
	WillRetry    bool
	Name, Status string
	RequestID    any
	TokenUsage   struct {
		Total, Last        struct{ TotalTokens int }
		ModelContextWindow int
	}
	FromModel, ToModel string
	plan
	RateLimits rateLimits
}

type turnError struct {
	Message, AdditionalDetails string
	// CodexErrorInfo is a string, or an object with one field that may have an HTTP status.
	CodexErrorInfo json.RawMessage
}

func (e turnError) String() string {
	if e.AdditionalDetails != "" {
		return e.Message + " (" + e.AdditionalDetails + ")"
	}
	return cmp.Or(e.Message, "no reason was given")
}

func (r *run) handle(ctx context.Context, m jsonrpc.Message) error {
	if m.Method == "" {
		return r.takeReply(m)
	} else if m.ID != nil {
		r.serve(ctx, m)
		return nil
	}
	var n notice
	if err := jsonrpc.Loosely(m.Params, &n); err != nil {
		return fmt.Errorf("cannot read %s from Codex: %w", m.Method, err)
	}
	ours := n.ThreadID == r.native.ID && (n.TurnID == "" || n.TurnID == r.turnID)
	switch {
	case m.Method == "item/started" && n.Item != nil:
		r.startItem(n.Item, ours)
	case m.Method == "serverRequest/resolved":
		r.withdraw(fmt.Sprint(n.RequestID))
	case m.Method == "mcpServer/startupStatus/updated" && n.Status == "failed":
		r.warn(fmt.Sprintf("The MCP server %s failed to start, and Codex goes on without it: %v", n.Name, n.Error))
	case m.Method == "account/rateLimits/updated":
		r.meter(n.RateLimits)
	case ours:
		return r.takeNotice(m, n)
	}
	return nil
}

func (r *run) takeReply(m jsonrpc.Message) error {
	switch text, isSteer := r.steers[string(m.ID)]; {
	case m.Error == nil:
	case string(m.ID) == r.startID:
		return agent.Refused{Err: errors.New("the prompt was refused by Codex: " + m.Error.Message)}
	case isSteer:
		delete(r.steers, string(m.ID))
		r.turn.Emit(agent.Event{Kind: agent.Unsteered, Text: text})
	}
	return nil
}

func (r *run) takeNotice(m jsonrpc.Message, n notice) error {
	switch m.Method {
	case "turn/started":
		r.turnID = n.Turn.ID
	case "turn/completed":
		r.complete(n)
	case "item/completed":
		r.completeItem(n.Item)
	case "item/agentMessage/delta", "item/plan/delta", "item/reasoning/summaryTextDelta", "item/reasoning/textDelta", "item/commandExecution/outputDelta":
		r.continueItem(n.ItemID, n.Delta)
	case "item/reasoning/summaryPartAdded":
		if n.SummaryIndex > 0 {
			r.continueItem(n.ItemID, "\n\n")
		}
	case "turn/plan/updated":
		r.turn.Emit(n.event())
	case "thread/tokenUsage/updated":
		usage := n.TokenUsage
		r.turn.Emit(agent.Event{Kind: agent.Used, Usage: &agent.Usage{Tokens: usage.Total.TotalTokens, Context: usage.Last.TotalTokens, Window: usage.ModelContextWindow}})
	case "error":
		var retry struct{ Error turnError }
		if n.WillRetry && jsonrpc.Loosely(m.Params, &retry) == nil {
			r.turn.Emit(agent.FailedAttempt(retry.Error.String() + "\nCodex is trying again."))
		}
	case "warning":
		r.warn(n.Message)
	case "model/rerouted":
		r.turn.Notify(fmt.Sprintf("Codex has sent this turn to %s in place of %s.", n.ToModel, n.FromModel))
	}
	return nil
}

// warn says a thing once, where Codex would in every turn.
func (r *run) warn(text string) {
	if !slices.Contains(r.warned, text) {
		r.warned = append(r.warned, text)
		r.turn.Notify(text)
	}
}

func (r *run) complete(n notice) {
	if r.ended = n.Turn.ID == r.turnID; !r.ended {
		return
	}
	if n.Turn.Status == "failed" {
		r.result = r.failure(n.Turn.Error)
	} else if !r.turn.Cancelled() && n.Turn.Status != "completed" {
		r.result = fmt.Errorf("the turn in Codex ended by itself, as %q", n.Turn.Status)
	}
}
