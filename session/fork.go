package session

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/engine"
	"turnview/session/internal/undo"
	"turnview/session/internal/workspace"
	"turnview/session/store"
)

// Fork makes a new conversation of the turns up to last, and returns its id. The original is only read.
func Fork(ctx context.Context, s *store.Store, id string, last int) (string, error) {
	if last < 1 {
		return "", noFinishedTurn(last)
	}
	fork, err := ForkWith(ctx, s, id, ForkRequest{Turns: last})
	return fork.ID, err
}

func noFinishedTurn(number int) error {
	return store.Refusal(fmt.Sprintf("the conversation has no finished turn %d to fork from", number))
}

// A ForkRequest says how a fork is to differ from its original.
type ForkRequest struct {
	// Turns is how many it keeps, which may be none.
	Turns int
	// Agent, if set, takes the conversation over, with Model or else its default.
	Agent, Model string
	// Worktree gives it one of its own, with the files as they were after those turns.
	Worktree bool
	// Name is made from the original's unless it is set.
	Name string
	// Retold has it go on from our transcript, with no question, if the agent cannot take up a copy of its session.
	Retold bool
}

// A Forked is a fork that has been made.
type Forked struct {
	ID string
	// Left has the files of its worktree that could not be put back as they were.
	Left []undo.Step
}

// ForkWith is [Fork] with more choices. If only its worktree fails, the fork is returned with the error.
func ForkWith(ctx context.Context, s *store.Store, id string, r ForkRequest) (Forked, error) {
	c, err := s.Get(id)
	if err != nil {
		return Forked{}, err
	}
	if r.Turns < 0 || r.Turns > c.Turns || r.Turns == c.Turns && c.Last == store.Running {
		return Forked{}, noFinishedTurn(r.Turns)
	}
	plan, err := planOfFork(c.Choices, r)
	if err != nil {
		return Forked{}, store.Refusal(err.Error())
	}
	isHandedOver := plan.Options.Agent != c.Agent
	fork := store.Import{Origin: "fork:" + store.NewID(), Conversation: store.Conversation{
		Name: cmp.Or(r.Name, store.Shorten(c.Name, store.MaxName-7)+" (fork)"), Choices: plan.Choices(), Created: time.Now(), Updated: time.Now(),
		Parent: id, ParentTurn: r.Turns, Worktree: c.Worktree, Retold: r.Retold || isHandedOver || c.Retold,
	}}
	if r.Worktree {
		if fork.Conversation.Worktree, err = workspace.PlanCopy(ctx, s, c); err != nil {
			return Forked{}, err
		}
	}
	var mark store.Mark
	if !isHandedOver && r.Turns > 0 {
		if mark, err = markAfter(s, c, r.Turns); err != nil {
			return Forked{}, err
		}
	}
	// Without the record, the fork needs a fresh session as any conversation does.
	if lines, whole := firstLines(mark); whole {
		fork.Record, _ = plan.adapter.Branch(lines)
	}
	if err := copyTurns(s, id, r.Turns, mark, &fork); err != nil {
		return Forked{}, err
	}
	var made Forked
	if made.ID, _, err = s.Import(ctx, fork); err != nil {
		return Forked{}, err
	}
	if err = workspace.Inherit(s, c, made.ID, r.Turns, fork.Record == nil); err == nil && r.Worktree {
		made.Left, err = workspace.MakeCopy(ctx, s, made.ID, c, r.Turns)
	}
	return made, err
}

// planOfFork keeps the access level if the other agent has it, and never widens it.
func planOfFork(choices store.Choices, r ForkRequest) (Plan, error) {
	switch {
	case r.Agent == "" || r.Agent == choices.Agent && r.Model == choices.Model:
		return Resume(choices)
	case r.Agent == choices.Agent:
		choices.Model, choices.Effort = r.Model, ""
		return Resume(choices)
	}
	options := Options{Agent: r.Agent, Model: r.Model}
	bare, err := options.plan()
	if err != nil {
		return bare, err
	}
	switch level := agent.Access(choices.Access); {
	case slices.Contains(bare.Description.Access, level):
		options.Access = choices.Access
	case level != agent.Sample:
		return bare, errors.New(bare.Description.Title + " cannot enforce the access level " + choices.Access + "; change the conversation's first")
	}
	options.Project = choices.Project
	return options.plan()
}

// copyTurns keeps only the marks that are in the record which the fork has a copy of.
func copyTurns(s *store.Store, id string, count int, mark store.Mark, fork *store.Import) (err error) {
	for number := 1; number <= count; number++ {
		turn, err := s.Turn(id, number)
		if err != nil {
			return err
		}
		if turn.Mark.Record != mark.Record {
			turn.Mark = store.Mark{}
		}
		fork.Turns = append(fork.Turns, turn)
	}
	fork.Attachments, err = s.AttachmentsOf(id, fork.Turns...)
	return err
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
