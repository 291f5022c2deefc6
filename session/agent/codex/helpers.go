package codex

import (
	"cmp"
	"crypto/rand"
	"path"

	"turnview/session/agent"
)

// A helper is a sub-agent that is at work. It shows as one tool call, whose output is its report.
type helper struct {
	call string
	// turn is empty until Codex has said that it has begun one.
	turn   string
	report string
}

// noteHelper counts a new sub-agent as at work at once, since its parent's turn may end before its own begins.
func (r *run) noteHelper(activity *item) {
	if activity.AgentThreadID == r.native.ID { // a sub-agent has written to us
		return
	}
	r.helperNames[activity.AgentThreadID] = path.Base(activity.AgentPath)
	_, seen := r.helpersSeen[activity.AgentThreadID]
	if activity.Kind == "started" && !seen {
		r.openHelper(activity.AgentThreadID, activity.thread)
	}
}

func (r *run) openHelper(thread, parentThread string) *helper {
	if h := r.helpers[thread]; h != nil {
		return h
	}
	r.noteWork()
	r.helperNames[thread] = cmp.Or(r.helperNames[thread], "a sub-agent")
	h := &helper{call: rand.Text()}
	r.turn.Emit(agent.Event{
		Kind: agent.ToolStarted, Item: h.call, Tool: "sub-agent", Text: r.helperNames[thread], Action: agent.Delegating, Parent: r.callOfHelper(parentThread),
	})
	r.helpers[thread] = h
	r.helpersSeen[thread] = h.call
	return h
}

// callOfHelper returns the call under which a thread's own calls go. It is empty for our thread.
func (r *run) callOfHelper(thread string) string { return r.helpersSeen[thread] }

func (r *run) helperStarted(thread, turn string) {
	r.turns[turn] = true
	r.openHelper(thread, r.native.ID).turn = turn
}

// noteReport keeps a sub-agent's latest message, which is its report unless it writes another.
func (r *run) noteReport(done *item) {
	if h := r.helpers[done.thread]; h != nil && done.Type == "agentMessage" {
		h.report = done.Text
		r.turn.Emit(agent.Event{Kind: agent.ToolOutput, Item: h.call, Text: h.report, Replace: true})
	}
}

func (r *run) helperEnded(thread string, ended endedTurn) {
	h := r.helpers[thread]
	if h == nil {
		return
	}
	delete(r.helpers, thread)
	event := agent.Event{Kind: agent.ToolEnded, Item: h.call, Text: h.report, Failed: ended.Status != "completed"}
	switch ended.Status {
	case "failed":
		event.Text = withLine(h.report, "Its model failed: "+ended.Error.String())
	case "interrupted":
		event.Text = withLine(h.report, "It was stopped.")
		event.Cause = agent.Cancelled
	}
	r.turn.Emit(event)
}
