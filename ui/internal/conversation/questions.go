package conversation

import (
	"slices"

	"turnview/session/agent"
	"turnview/session/control"
)

// A Question is one of the agent's, with all that it is about.
type Question struct {
	control.Question
	Detail string
}

// IsApproval reports whether it asks to do something.
func (q *Question) IsApproval() bool { return agent.Form(q.Form).IsApproval() }

// IsAboutPlan reports whether it asks to go ahead with the plan that the history shows.
func (q *Question) IsAboutPlan() bool { return agent.Form(q.Form) == agent.Proceed }

// Waits reports whether the agent waits for an answer.
func (q *Question) Waits() bool { return agent.Form(q.Form) != agent.Tell }

// maxTold keeps a chatty extension from piling up dialogs. The history has all that it said.
const maxTold = 3

func (c *Conversation) ask(q *Question) {
	if q.Waits() || len(c.state.Questions) < maxTold {
		c.state.Questions = append(slices.Clip(c.state.Questions), q)
	}
}

func (c *Conversation) dropQuestions(which func(*Question) bool) {
	c.state.Questions = slices.DeleteFunc(slices.Clone(c.state.Questions), which)
}

// Answer does nothing for a Question that no longer waits, such as one of an earlier connection.
func (c *Conversation) Answer(q *Question, decision control.Decision, text string) {
	c.change(func() {
		if slices.Contains(c.state.Questions, q) && q.Waits() && c.connection.takesCommands() {
			c.command(control.Command{Type: control.Answer, ID: q.ID, Decision: decision, Text: text})
		}
		c.dropQuestions(func(other *Question) bool { return other == q })
	})
}
