package demo

import (
	"context"
	"time"

	"turnview/session/agent"
)

// Prompts with which the demo does something of its own accord.
const (
	// RemindPrompt has the demo begin a turn a moment after this one has ended.
	RemindPrompt = "remind me"
	// AskPrompt has the demo ask a question, and wait for the answer.
	AskPrompt = "ask me"
)

const reminderDelay = 2 * time.Second

func (s *session) promiseReminder(turn agent.Turn) error {
	s.remindAt = time.Now().Add(reminderDelay)
	turn.Emit(agent.Event{Kind: agent.Answer, Text: "I will remind you in a moment, in a turn of my own."})
	return nil
}

// Listen implements [agent.Initiator].
func (s *session) Listen(ctx context.Context) bool {
	if s.remindAt.IsZero() {
		<-ctx.Done()
		return false
	}
	return pause(ctx, nil, time.Until(s.remindAt))
}

// Follow implements [agent.Initiator].
func (s *session) Follow(ctx context.Context, turn agent.Turn) error {
	s.remindAt = time.Time{}
	reminder := "This is your reminder. Nobody sent a prompt: the agent began this turn by itself, as a real one does " +
		"when a background job ends. It is stored like any other turn, and Cancel stops it."
	for piece := range pieces(reminder) {
		if !pause(ctx, turn.Cancel, pieceDelay) {
			return agent.ErrCancelled
		}
		turn.Emit(agent.Event{Kind: agent.Answer, Text: piece})
	}
	return nil
}

func askPerson(ctx context.Context, turn agent.Turn) error {
	question := agent.Question{Form: agent.Confirm, Title: "Shall I sound the horn?", Detail: "This question waits until somebody answers it."}
	turn.Emit(agent.Event{Kind: agent.Asked, Item: "horn", Question: &question})
	select {
	case reply := <-turn.Replies:
		text := "The horn stays silent."
		if reply.Yes {
			text = "The horn sounds."
		}
		turn.Emit(agent.Event{Kind: agent.Answer, Text: text})
		return nil
	case <-turn.Cancel:
	case <-ctx.Done():
	}
	return agent.ErrCancelled
}
