package codex

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
)

// A run follows one turn of ours. That may take in several of Codex's, since it lasts
// while a sub-agent works, and an answer to a question starts another.
type run struct {
	*session
	turn agent.Turn
	// promptID is the id that we have given the prompt. It is empty if Codex began the turn.
	promptID string

	// running is Codex's turn on our thread, or "". turns says of each that we have seen, on any thread, whether it has yet to complete.
	running string
	turns   map[string]bool
	// owed holds the turns that our requests have started or joined. With owesNext, the one that starts next is such a one too.
	owed     map[string]bool
	owesNext bool
	// awaited holds what takes the reply to each request that the run waits for.
	awaited map[string]func(jsonrpc.Message) error
	// limitsRequest is one that it does not wait for, since Codex has to ask the provider.
	limitsRequest string
	// goalWait, unless it is nil, fires when Codex has had its time to begin a turn towards its goal.
	goalWait <-chan time.Time
	// reportWait, unless it is nil, holds a cancel back until Codex has had its time to report a command.
	reportWait <-chan time.Time
	// known are the processes that ran when we began to follow the turn.
	known []int

	// sent is whether Codex has recorded the prompt, and joined whether it was at work of its own before that.
	sent, joined                    bool
	compacting, cancelling, pausing bool
	// amidGoal is whether the run began while a goal was active. A prompt has then most likely come during a turn of Codex's own.
	amidGoal bool
	// waitsForQuiet is set while the prompt's request waits for that turn to end.
	waitsForQuiet bool
	// interrupted holds the turns that have been asked to stop.
	interrupted map[string]bool
	result      error

	items map[string]*item
	// helpers holds the sub-agents that are at work, and helpersSeen the latest call of each that has been. Both go by thread.
	helpers     map[string]*helper
	helpersSeen map[string]string
	// steers holds the text of each steer by the id that we have given it, until Codex has taken it up.
	steers map[string]string
	// waiting holds what takes the reply to each question.
	waiting map[string]question
	// planning is whether the thread is in plan mode, and proposed whether a plan waits to be asked about.
	planning, proposed bool
}

func newRun(s *session, turn agent.Turn) *run {
	return &run{
		session: s, turn: turn, amidGoal: s.goal.Status == goalActive,
		turns: map[string]bool{}, owed: map[string]bool{}, awaited: map[string]func(jsonrpc.Message) error{}, interrupted: map[string]bool{},
		items: map[string]*item{}, helpers: map[string]*helper{}, helpersSeen: map[string]string{},
		steers: map[string]string{}, waiting: map[string]question{},
	}
}

func input(text string, images ...agent.Image) []object {
	parts := []object{{"type": "text", "text": text}}
	for _, image := range images {
		parts = append(parts, object{"type": "localImage", "path": image.Path})
	}
	return parts
}

// startTurn makes a request that starts a turn, or joins the one that is running. The reply says which that is.
func (r *run) startTurn(ctx context.Context, method string, params object) {
	params["threadId"] = r.native.ID
	r.awaited[r.runtime.Request(ctx, method, params)] = func(m jsonrpc.Message) error {
		if m.Error != nil {
			return r.refusal("the prompt was refused by Codex: " + m.Error.Message)
		}
		var reply struct{ Turn struct{ ID string } }
		_ = jsonrpc.Loosely(m.Result, &reply) // the line has been read as JSON already
		id := reply.Turn.ID
		if unfinished, seen := r.turns[id]; id != "" && (unfinished || !seen) {
			r.turns[id] = true
			r.owed[id] = true
		}
		return nil
	}
}

func (r *run) refusal(reason string) error {
	if r.sent {
		return errors.New(reason)
	}
	return agent.Refused{Err: errors.New(reason)}
}

func (r *run) follow(ctx context.Context) error {
	r.known = r.runtime.Processes()
	var err error
	for err == nil && !r.finished() {
		err = r.step(ctx)
		// A turn that has failed must leave no sub-agent or goal at work either.
		r.cancelling = r.cancelling || r.result != nil
		if r.cancelling && err == nil {
			r.interrupt(ctx)
		} else if r.waitsForQuiet && r.isQuiet() && err == nil {
			r.waitsForQuiet = false
			r.amidGoal = false
			r.request(ctx)
		}
	}
	for _, text := range r.steers {
		r.turn.Emit(agent.Event{Kind: agent.Unsteered, Text: text})
	}
	if err != nil {
		r.Kill()
		r.noteGoalStopped()
		return cmp.Or(r.result, err)
	}
	for id := range r.waiting {
		r.answer(ctx, agent.Reply{Item: id})
	}
	if r.planning && r.setUsualMode(ctx) != nil {
		r.Kill()
		return r.result
	}
	if r.cancelling {
		for id := range r.turns {
			r.stoppedTurns[id] = true
		}
		r.endCommands(ctx)
		return cmp.Or(r.result, agent.ErrCancelled)
	}
	r.leaveCommands()
	return r.result
}

// isQuiet reports whether Codex is doing nothing, and owes us nothing.
func (r *run) isQuiet() bool {
	return r.running == "" && len(r.helpers) == 0 && len(r.owed) == 0 && !r.owesNext && len(r.awaited) == 0
}

// finished reports whether nothing more belongs in our turn.
func (r *run) finished() bool {
	switch {
	case !r.isQuiet():
		return false
	case r.cancelling:
		return true
	case r.turn.Cancelled():
		return false
	}
	for _, q := range r.waiting {
		if q.outlasts {
			return false
		}
	}
	return r.goalWait == nil
}

func (r *run) step(ctx context.Context) error {
	codex := r.runtime
	if len(codex.Backlog) > 0 {
		m := codex.Backlog[0]
		codex.Backlog = codex.Backlog[1:]
		return r.handle(ctx, m)
	}
	cancel, steers := r.turn.Cancel, r.turn.Steers
	if r.cancelling {
		cancel = nil
	}
	if r.cancelling || r.turn.Compact || !r.sent {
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
		r.steer(ctx, text)
	case <-cancel:
		r.cancelling = true
		if r.mayRunUnreported() {
			r.reportWait = time.After(reportPatience)
		}
	case <-r.reportWait:
		r.reportWait = nil
	case <-r.goalWait:
		r.goalWait = nil
	case <-ctx.Done():
		return agent.ErrCancelled
	}
	return nil
}

// reportPatience covers the time for which Codex lets a command run before it reports that.
// A command that is interrupted sooner is never reported, and its changes would not count as the turn's.
const reportPatience = 400 * time.Millisecond

// mayRunUnreported reports whether a command of this turn is running, though Codex has told of none.
func (r *run) mayRunUnreported() bool {
	for _, it := range r.items {
		if it.open && it.Type == "commandExecution" {
			return false
		}
	}
	return r.runtime.HasNewShell(r.known)
}

// interrupt stops whatever can be stopped by now. The goal comes first, or it would begin another turn.
func (r *run) interrupt(ctx context.Context) {
	r.pauseGoal(ctx)
	if r.reportWait != nil {
		return
	}
	stop := func(thread, turn string) {
		if turn != "" && !r.interrupted[turn] {
			r.interrupted[turn] = true
			r.runtime.Request(ctx, "turn/interrupt", object{"threadId": thread, "turnId": turn})
		}
	}
	for thread, h := range r.helpers {
		stop(thread, h.turn)
	}
	// In a turn that our prompt has begun, any sooner would leave it unknown whether Codex has kept the prompt.
	// In one of its own, the prompt may wait for as long as the model takes.
	switch {
	case r.running == "":
	case r.sent || r.joined || r.amidGoal:
		stop(r.native.ID, r.running)
	case r.compacting || len(r.waiting) > 0:
		r.markSent()
		stop(r.native.ID, r.running)
	}
}

// steer begins a turn if only sub-agents are at work.
func (r *run) steer(ctx context.Context, text string) {
	id := rand.Text()
	r.steers[id] = text
	params := object{"threadId": r.native.ID, "input": input(text), "clientUserMessageId": id}
	if r.running == "" {
		r.startTurn(ctx, "turn/start", params)
		return
	}
	params["expectedTurnId"] = r.running
	r.awaited[r.runtime.Request(ctx, "turn/steer", params)] = func(m jsonrpc.Message) error {
		if m.Error != nil {
			delete(r.steers, id)
			r.turn.Emit(agent.Event{Kind: agent.Unsteered, Text: text})
		}
		return nil
	}
}

func (r *run) markSent() {
	if !r.sent {
		r.sent = true
		r.turn.Emit(agent.Event{Kind: agent.Sent})
	}
}

// takeUp notes that Codex has recorded the prompt or a steer.
func (r *run) takeUp(message *item) {
	delete(r.steers, message.ClientID)
	if message.ClientID != r.promptID || r.sent {
		return
	}
	if r.joined {
		r.turn.Notify("From here on Codex has your prompt.")
	}
	r.markSent()
}

// noteWork is called before anything that the model has done is shown. Until Codex has the prompt, that is no answer to it.
func (r *run) noteWork() {
	if !r.sent && !r.joined {
		r.joined = true
		r.turn.Notify("Codex was still at work of its own when your prompt came.")
	}
}

func (r *run) turnStarted(id string) {
	r.running = id
	r.turns[id] = true
	r.goalWait = nil
	r.owesNext = false
}

func (r *run) turnCompleted(ended endedTurn) {
	r.running = "" // a review starts under one id, and completes under another
	r.turns[ended.ID] = false
	delete(r.owed, ended.ID)
	switch {
	case ended.Status == "failed":
		r.result = cmp.Or(r.result, r.failure(ended.Error))
	case ended.Status != "completed" && !r.cancelling:
		r.result = cmp.Or(r.result, fmt.Errorf("the turn in Codex ended by itself, as %q", ended.Status))
	case r.cancelling:
	case r.proposed:
		r.askAboutPlan()
	case r.turn.Last && r.goal.Status == goalActive:
		r.goalWait = time.After(goalPatience)
	}
}

// endCommands is needed because an interrupt leaves them running. Those of earlier turns stay, unless they were for the goal that is being stopped.
func (r *run) endCommands(ctx context.Context) {
	unwanted := maps.Clone(r.items)
	for id, it := range r.background {
		if it.forGoal && r.amidGoal {
			unwanted[id] = it
		}
	}
	for _, thread := range r.threadsOf(unwanted) {
		terminals, err := r.terminals(ctx, thread)
		for _, t := range terminals {
			if unwanted[t.ItemID] != nil && err == nil {
				err = r.runtime.Call(ctx, nil, "thread/backgroundTerminals/terminate", object{"threadId": thread, "processId": t.ProcessID}, nil)
			}
		}
		if err != nil {
			r.Kill()
			return
		}
	}
	r.runtime.KillOrphans(r.known)
}

// leaveCommands ends the calls of commands that outlast a turn, such as a server. A later turn tells of their ends.
func (r *run) leaveCommands() {
	for id, it := range r.items {
		if it.open && it.Type == "commandExecution" {
			r.background[id] = &item{thread: it.thread, Command: it.Command, forGoal: r.goal.Status == goalActive}
			r.turn.Emit(agent.Event{Kind: agent.ToolEnded, Item: id, Text: withLine(it.shown.String(), goesOn)})
		}
	}
}
