package pi

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"turnview/session/agent"
)

// What our extension sends as the title of a dialog, and as keys of a status.
const (
	gateTitle     = "turnview-gate"
	readyMarker   = "turnview-ready"
	abortedMarker = "turnview-aborted"
	// hushCommand is a command of our extension's. With "on" it keeps others from starting runs, until "off".
	hushCommand = "turnview-hush"
)

// openDialog passes a request of an extension's on to the person.
func (r *rpc) openDialog(ctx context.Context, turn agent.Turn, rec record) {
	question := agent.Question{Title: rec.Title, Default: rec.Prefill}
	_ = json.Unmarshal(rec.Message, &question.Detail) // most have none
	switch rec.Method {
	case "setStatus", "setWidget", "setTitle", "set_editor_text": // these dress Pi's own screen
		return
	case "notify":
		turn.Emit(agent.Event{Kind: agent.Asked, Item: rec.ID, Question: &agent.Question{Form: agent.Tell, Detail: question.Detail}})
		return
	case "confirm":
		question.Form = agent.Confirm
	case "select":
		if json.Unmarshal(rec.Options, &question.Options) == nil {
			question.Form = agent.Select
		}
	case "input", "editor":
		if question.Form, question.Detail = agent.Input, rec.Placeholder; rec.Title == gateTitle {
			question = approval(r.folder, rec.Placeholder)
		}
	}
	if question.Form == "" {
		r.send(ctx, command{Type: "extension_ui_response", ID: rec.ID, Cancelled: true})
		turn.Notify(fmt.Sprintf("Pi made a request that Turnview does not know (%.40q), and was refused.", rec.Method))
		return
	}
	r.dialogs[rec.ID] = question.Form
	if rec.Timeout > 0 {
		r.deadlines[rec.ID] = time.Now().Add(time.Duration(rec.Timeout)*time.Millisecond - answerLead)
	}
	turn.Emit(agent.Event{Kind: agent.Asked, Item: rec.ID, Question: &question})
}

// answerLead is how long before Pi's time limit a dialog is withdrawn, so that no answer is taken that would come too late.
const answerLead = 250 * time.Millisecond

// nextDeadline is nil while no dialog has a time limit.
func (r *rpc) nextDeadline() <-chan time.Time {
	if len(r.deadlines) == 0 {
		return nil
	}
	return time.After(time.Until(slices.MinFunc(slices.Collect(maps.Values(r.deadlines)), time.Time.Compare)))
}

// withdrawOverdue is needed because Pi does not say when it has given a dialog up.
func (r *rpc) withdrawOverdue(turn agent.Turn) {
	for id, deadline := range r.deadlines {
		if !deadline.After(time.Now()) {
			delete(r.deadlines, id)
			delete(r.dialogs, id)
			turn.Emit(agent.Event{Kind: agent.Withdrawn, Item: id})
			turn.Notify("An extension's question was not answered in the time that it had set.")
		}
	}
}

func (r *rpc) answer(ctx context.Context, reply agent.Reply) {
	delete(r.deadlines, reply.Item)
	form, open := r.dialogs[reply.Item]
	response := command{Type: "extension_ui_response", ID: reply.Item}
	switch delete(r.dialogs, reply.Item); {
	case !open:
		return
	case form.IsApproval() && reply.Yes:
		response.Value = new("allow")
	case form.IsApproval():
		response.Value = new(reply.Denial())
		r.denials[reply.Denial()] = true
	case !reply.Yes:
		response.Cancelled = true
	case form == agent.Confirm:
		response.Confirmed = true
	default:
		response.Value = &reply.Text
	}
	r.send(ctx, response)
}

// dismissDialogs is needed because abort waits for a dialog that ignores it.
func (r *rpc) dismissDialogs(ctx context.Context, turn agent.Turn) {
	for id := range r.dialogs {
		r.answer(ctx, agent.Reply{Item: id, Text: "the turn was cancelled."})
		turn.Emit(agent.Event{Kind: agent.Withdrawn, Item: id})
	}
}
