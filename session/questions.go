package session

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/transcript"
)

const queuedSteers = 16

// An asked is a question that waits for the person. Its id is ours, and is never used twice in a connection.
type asked struct {
	item     string
	question agent.Question
}

// ask passes a question on, unless the access level or a cancel has decided it.
func (t *turn) ask(item string, q agent.Question) error {
	if t.overdue != nil {
		return nil // as in denyAll
	}
	var reply agent.Reply
	var decided bool
	if q.Form.IsApproval() {
		reply, decided = t.holder.decide(q)
	}
	var note string
	switch reply.Item = item; {
	case q.Form == agent.Tell:
		note = q.Detail
	case decided:
		t.replies = append(t.replies, reply)
		return nil
	case t.report.silent:
		t.replies = append(t.replies, agent.Reply{Item: item, Text: "nobody is there to approve it.", Unattended: true})
		return t.show(agent.Event{Kind: agent.Notice, Text: "Denied, since nobody is there to answer: " + summary(q)})
	}
	t.questions++
	shown := control.Question{
		ID: strconv.Itoa(t.questions), Form: string(q.Form), Title: q.Title, Why: q.Why, Options: q.Options, Default: q.Default, Other: q.Other, Secret: q.Secret,
	}
	if q.Form.IsApproval() {
		shown.Covers = t.holder.grantFor(q).covers
	}
	if q.Form != agent.Tell {
		if t.asked[shown.ID] = (asked{item, q}); !t.report.typed {
			note = fmt.Sprintf("Waiting for the answer to question %s: %s", shown.ID, strings.Join(append([]string{summary(q)}, q.Options...), "\n"))
		}
	}
	if note != "" {
		if err := t.show(agent.Event{Kind: agent.Notice, Text: note}); err != nil {
			return err
		}
	}
	if err := t.showWaiting(); err != nil {
		return err
	}
	for status := range shown.Statuses(realPaths(q) + q.Detail) {
		if err := t.report.send(status); err != nil {
			return err
		}
	}
	return nil
}

func (t *turn) showWaiting() error {
	if len(t.asked) > 0 {
		return t.screen.add(agent.Event{Kind: agent.Asked})
	}
	return t.screen.add(agent.Event{Kind: agent.Withdrawn})
}

func summary(q agent.Question) string { return strings.TrimSpace(q.Title + "\n" + q.Detail) }

func (t *turn) answer(command control.Command) error {
	a, open := t.asked[command.ID]
	if !open {
		return t.report.decline(noQuestion)
	}
	reply := agent.Reply{Item: a.item, Yes: command.Decision != control.Deny, Text: command.Text}
	t.replies = append(t.replies, reply)
	err := t.withdraw(a.item)
	if q := a.question; err == nil && !q.Form.IsApproval() {
		return t.show(agent.Event{Kind: agent.Notice, Text: summary(q) + "\nYour answer: " + spoken(q, reply)})
	} else if err != nil || command.Decision != control.AllowAlways {
		return err
	}
	if err := t.holder.writer.Grant(t.holder.grantFor(a.question).key); err != nil {
		return fmt.Errorf("the approval could not be saved: %w", err)
	}
	for _, other := range t.asked {
		if reply, decided := t.holder.decide(other.question); decided && other.question.Form.IsApproval() {
			reply.Item = other.item
			if t.replies = append(t.replies, reply); t.withdraw(other.item) != nil {
				break // the next write reports it
			}
		}
	}
	return nil
}

// spoken is an answer as the history keeps it. Free text is left out, since it may be a key.
func spoken(q agent.Question, reply agent.Reply) string {
	switch {
	case q.Form == agent.Confirm:
		return map[bool]string{true: "yes", false: "no"}[reply.Yes]
	case !reply.Yes:
		return "none"
	case slices.Contains(q.Options, reply.Text):
		return reply.Text
	default:
		return "given, but not stored, in case it is a secret"
	}
}

const noQuestion = "no such question is waiting"

func (t *turn) withdraw(item string) error {
	for id, a := range t.asked {
		if a.item == item {
			delete(t.asked, id)
			return cmp.Or(t.showWaiting(), t.report.send(control.Status{Type: control.Withdrawn, Question: &control.Question{ID: id}}))
		}
	}
	return nil
}

// denyAll leaves the agent to end what it has asked, since a denial would have it go on to the model once more.
func (t *turn) denyAll() (err error) {
	t.replies = nil
	for _, a := range t.asked {
		err = t.withdraw(a.item)
	}
	return err
}

// steer commits the person's words before the agent sees them.
func (t *turn) steer(text string) error {
	switch err := t.limits.CheckPrompt(text); {
	case err != nil:
		return t.report.giveBack(text, err.Error())
	case !t.holder.plan.Description.Steer:
		return t.report.giveBack(text, t.holder.plan.Description.Title+" cannot be steered")
	case t.overdue != nil || len(t.steers) == cap(t.steers):
		return t.report.giveBack(text, "the turn takes no more")
	}
	if err := t.show(agent.Event{Kind: agent.Steered, Text: text}); err != nil {
		return err
	}
	if err := t.recorder.Save(); err != nil {
		return err
	}
	t.steers <- text
	return nil
}

func (t *turn) unsteer(text string) error {
	if err := t.show(agent.Event{Kind: agent.Notice, Text: transcript.Unsteered}); err != nil {
		return err
	}
	return t.report.giveBack(text, "the turn ended before the model got it")
}
