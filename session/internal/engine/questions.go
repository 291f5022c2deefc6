package engine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/internal/policy"
	"turnview/session/store"
)

const noQuestion = "no such question is waiting"

// An openQuestion waits for the person.
type openQuestion struct {
	// agentID is the id that the agent's reply must carry. Clients know the question by the id in shown.
	agentID string
	asked   agent.Question
	shown   Question
	alerted bool
}

// Headline says in one line what a question is about.
func (q Question) Headline() string {
	title, detail := store.NameFrom(q.Title), store.NameFrom(q.Detail)
	headline := cmp.Or(title, detail, "A question")
	if title != "" && detail != "" && q.Form == string(agent.RunCommand) {
		headline = title + ": " + detail
	}
	if q.Asker != "" {
		headline = store.NameFrom(q.Asker) + " asks, " + headline
	}
	return store.Shorten(headline, store.MaxName)
}

// ask passes a question on, unless the access level or a cancel has decided it.
func (t *turn) ask(agentID string, q agent.Question) error {
	if t.cancelled() {
		return nil // the agent ends what it has asked
	}
	if decided, err := t.replyByPolicy(agentID, q); decided {
		return err
	}
	if q.Form != agent.Tell && t.config.Unattended {
		t.replies = append(t.replies, agent.Reply{Item: agentID, Text: "nobody is there to approve it.", Unattended: true})
		return t.notify("Denied, since nobody is there to answer: " + summary(q))
	}
	shown := t.present(q)
	if q.Form == agent.Tell {
		if q.Detail != "" {
			if err := t.notify(q.Detail); err != nil {
				return err
			}
		}
		return t.announce(control.Status{Type: control.Asked, Question: &shown.Question, Text: shown.Detail})
	}
	if q.Form.IsApproval() {
		t.files.Asked(t.recorder, q)
	}
	t.open = append(t.open, openQuestion{agentID: agentID, asked: q, shown: shown})
	t.alert()
	return t.announceQuestions()
}

// replyByPolicy answers a request for approval if the access level, a grant or a rule decides it.
func (t *turn) replyByPolicy(agentID string, q agent.Question) (decided bool, err error) {
	verdict, decided := t.gate.Decide(q)
	if !decided {
		return false, nil
	}
	verdict.Item = agentID
	t.replies = append(t.replies, verdict.Reply)
	if verdict.Notice != "" {
		err = t.show(agent.Event{Kind: agent.Notice, Text: verdict.Notice, Cause: agent.Ruled})
	}
	return true, err
}

// present gives a question its id, and the form in which clients get it.
func (t *turn) present(q agent.Question) Question {
	t.asked++
	shown := control.Question{
		ID: strconv.Itoa(t.asked), Form: string(q.Form), Title: q.Title, Why: q.Why,
		Options: q.Options, Default: q.Default, Other: q.Other, Secret: q.Secret, Asker: q.Asker,
	}
	if q.Form.IsApproval() {
		shown.Covers = t.gate.GrantFor(q).Covers
		shown.Rule = t.gate.Offer(q)
	}
	return Question{Question: shown, Detail: policy.DescribeLinks(q) + q.Detail}
}

func summary(q agent.Question) string { return strings.TrimSpace(q.Title + "\n" + q.Detail) }

func (t *turn) announceQuestions() error {
	var questions Questions
	for _, q := range t.open {
		questions.Open = append(questions.Open, q.shown)
	}
	var waiting string
	if len(t.open) > 0 {
		waiting = t.open[0].shown.Headline()
	}
	t.recorder.SetQuestion(waiting)
	return t.publish(Update{Questions: &questions})
}

// alert tells of the questions that no window can show.
func (t *turn) alert() {
	if _, window, _ := t.feed.company(); window || t.config.Alert == nil {
		return
	}
	for i, q := range t.open {
		if !q.alerted {
			t.open[i].alerted = true
			t.config.Alert()
		}
	}
}

// closeQuestions removes the open questions that done picks.
func (t *turn) closeQuestions(done func(openQuestion) bool) error {
	before := len(t.open)
	t.open = slices.DeleteFunc(t.open, done)
	if len(t.open) == before {
		return nil
	}
	return t.announceQuestions()
}

// answer takes the first answer to a question. Any later one finds it closed.
func (t *turn) answer(r request) error {
	i := slices.IndexFunc(t.open, func(q openQuestion) bool { return q.shown.ID == r.Question })
	if i < 0 {
		return t.decline(r, noQuestion)
	}
	answered := t.open[i]
	approval := answered.asked.Form.IsApproval()
	reply := agent.Reply{Item: answered.agentID, Yes: r.Decision == control.Allow || r.Decision == control.AllowAlways, Text: r.Text}
	if r.Decision.KeepsRule() {
		if answered.asked.Command == "" {
			return t.decline(r, "no rule can allow what this question asks")
		}
		rules, err := t.gate.RulesToKeep(cmp.Or(r.Text, answered.shown.Rule), r.Decision == control.AllowRuleInProject)
		if err != nil {
			return t.decline(r, err.Error())
		}
		if err := t.keepRules(rules); err != nil {
			return err
		}
		reply = agent.Reply{Item: answered.agentID, Yes: true}
	}
	t.replies = append(t.replies, reply)
	if approval && reply.Yes {
		t.files.Approved(t.recorder, answered.asked)
	}
	if approval && r.Decision == control.AllowAlways {
		t.recorder.Grant(t.gate.Grant(answered.asked))
	}
	err := t.closeAnswered(r.Question)
	if err == nil && !approval {
		err = t.notify(summary(answered.asked) + "\nYour answer: " + answerForHistory(answered.asked, reply))
	}
	return cmp.Or(err, t.acknowledge(r))
}

// keepRules lets the turn go on if they cannot be stored, since the call itself has been allowed.
func (t *turn) keepRules(rules []store.Rule) error {
	if err := t.config.Store.AddRules(rules...); err != nil {
		return t.notify("The command was allowed once, but the rule could not be kept: " + err.Error())
	}
	return nil
}

// closeAnswered closes a question, and any other that a grant or a rule now decides.
func (t *turn) closeAnswered(id string) error {
	var failure error
	err := t.closeQuestions(func(q openQuestion) bool {
		if q.shown.ID == id {
			return true
		}
		decided, err := t.replyByPolicy(q.agentID, q.asked)
		if decided {
			t.files.Approved(t.recorder, q.asked)
		}
		failure = cmp.Or(failure, err)
		return decided
	})
	return cmp.Or(failure, err)
}

// answerForHistory leaves free text out, since it may be a key.
func answerForHistory(q agent.Question, reply agent.Reply) string {
	switch {
	case (q.Form == agent.Confirm || q.Form == agent.Proceed) && reply.Yes:
		return "yes"
	case q.Form == agent.Proceed:
		return cmp.Or(reply.Text, "not now")
	case q.Form == agent.Confirm:
		return "no"
	case !reply.Yes:
		return "none"
	case slices.Contains(q.Options, reply.Text):
		return reply.Text
	default:
		return "given, but not stored, in case it is a secret"
	}
}
