package session

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"time"

	"turnview/session/internal/engine"
	"turnview/session/store"
)

// Fork makes a new conversation of the turns up to last, and returns its id. The original is only read.
func Fork(ctx context.Context, s *store.Store, id string, last int) (string, error) {
	c, err := s.Get(id)
	if err != nil {
		return "", err
	}
	if last < 1 || last > c.Turns || last == c.Turns && c.Last == store.Running {
		return "", store.Refusal(fmt.Sprintf("the conversation has no finished turn %d to fork from", last))
	}
	plan, err := Resume(c.Choices)
	if err != nil {
		return "", store.Refusal(err.Error())
	}
	mark, err := markAfter(s, c, last)
	if err != nil {
		return "", err
	}
	fork := store.Import{Origin: "fork:" + store.NewID(), Conversation: store.Conversation{
		Name: store.Shorten(c.Name, store.MaxName-7) + " (fork)", Choices: c.Choices, Created: time.Now(), Updated: time.Now(),
		Parent: id, ParentTurn: last, Worktree: c.Worktree,
	}}
	// Without the record, the fork offers a fresh session as any conversation does.
	if lines, whole := firstLines(mark); whole {
		fork.Record, _ = plan.adapter.Branch(lines)
	}
	for number := 1; number <= last; number++ {
		turn, err := s.Turn(id, number)
		if err != nil {
			return "", err
		} else if turn.Mark.Record != mark.Record {
			turn.Mark = store.Mark{}
		}
		fork.Turns = append(fork.Turns, turn)
	}
	if fork.Attachments, err = s.AttachmentsOf(id, fork.Turns...); err != nil {
		return "", err
	}
	id, _, err = s.Import(ctx, fork)
	return id, err
}

// markAfter is where the agent's record stood when the next prompt went out.
func markAfter(s *store.Store, c store.Conversation, last int) (store.Mark, error) {
	for number := last + 1; number <= c.Turns; number++ {
		if turn, err := s.Turn(c.ID, number); err != nil || turn.Fresh {
			return store.Mark{}, err
		} else if turn.Mark.Record != "" || turn.Delivery != store.Unsent {
			return turn.Mark, nil
		}
	}
	return engine.MarkOf(c.Native), nil
}

func firstLines(mark store.Mark) (lines []byte, whole bool) {
	data, _ := os.ReadFile(mark.Record)
	size, count := 0, 0
	for line := range bytes.Lines(data) {
		if count == mark.Lines {
			break
		}
		size, count = size+len(line), count+1
	}
	return data[:size], count > 0 && count == mark.Lines
}
