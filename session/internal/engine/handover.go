package engine

import (
	"turnview/session/agent"
	"turnview/session/store"
)

const (
	freshHeading = "This conversation began in a session that cannot be resumed. Here is its transcript, for context only."
	// retoldHeading is for turns that the agent has lost with no word from the person.
	retoldHeading = "These turns of our conversation are missing from your context. Here is their transcript, for context only."
)

// retell puts the turns that the model lacks before the prompt. If that is all of them, the history says what was passed on.
func (t *turn) retell(turn *agent.Turn, c store.Conversation) error {
	count, heading := agent.AllTurns, freshHeading
	notice := "This is a fresh session. "
	if c.SessionStart <= 1 || c.Prompted {
		forgetter, forgets := t.runtime.session.(agent.Forgetter)
		if !forgets {
			return nil
		}
		count, heading = forgetter.Forgotten(turn.Prompt), retoldHeading
		notice = t.runtime.agent.Title + " cannot safely take up its earlier session, so this is a new one. "
	}
	told, err := newRetelling(t.config.Store, c.ID, t.recorder.Number-1, count)
	if err != nil || told.text == "" {
		return err
	}
	if count == agent.AllTurns {
		turn.Notify(notice + told.account())
	}
	turn.Typed = turn.Prompt
	turn.Prompt = heading + "\n\n<transcript>\n" + told.text + "</transcript>\n\nThe user now says:\n\n" + turn.Prompt
	return nil
}
