package client

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"turnview/session"
	"turnview/session/internal/diff"
	"turnview/session/internal/workspace"
	"turnview/session/store"
)

// ForkWith makes a new conversation of some turns, perhaps for another agent or in a worktree of its own.
func (c *Client) ForkWith(ctx context.Context, id string, request ForkRequest) (Forked, error) {
	return session.ForkWith(ctx, c.store, id, request)
}

// Tree returns a conversation's branches.
func (c *Client) Tree(id string) (Tree, error) { return c.store.Tree(id) }

// Prefer makes a branch the one that stands for its tree in the list.
func (c *Client) Prefer(id string) error { return c.store.Prefer(id) }

// HandOver makes a branch with all of a conversation's turns, which another agent or model goes on with. It takes the comments that wait along.
func (c *Client) HandOver(ctx context.Context, id string, to Candidate) (string, error) {
	from, err := c.store.Get(id)
	if err != nil {
		return "", err
	}
	fork, err := c.ForkWith(ctx, id, ForkRequest{Turns: from.Turns, Agent: to.Agent, Model: to.Model, Name: from.Name, Retold: true})
	if err != nil {
		return "", err
	}
	return fork.ID, errors.Join(c.joinTree(from, fork.ID), c.store.MoveComments(id, fork.ID))
}

func (c *Client) joinTree(from Conversation, id string) error {
	return errors.Join(c.store.JoinTree(from.ID, id), c.store.SetPinned(id, from.Pinned))
}

// A RewindRequest says how to go back.
type RewindRequest struct {
	// Turn is the first that the new branch lacks.
	Turn int
	// Files also puts the files back as they were before it.
	Files bool
	// Summary tells the model in short what was asked and answered from there on.
	Summary bool
}

// A Rewound is a branch that has been made.
type Rewound struct {
	ID string
	// Prompt is that of the turn that was gone back to. The branch has its images.
	Prompt Prompt
	Steps  []UndoStep
}

// PreviewRewind says what going back to before a turn would do to the files.
func (c *Client) PreviewRewind(ctx context.Context, id string, turn int) ([]UndoStep, error) {
	rollback, err := workspace.NewRewind(ctx, c.store, id, turn)
	if err != nil {
		return nil, err
	}
	return rollback.Preview(ctx)
}

// Rewind makes a branch with the turns before one. The conversation itself stays whole. If only the files fail, the branch is returned with the error.
func (c *Client) Rewind(ctx context.Context, id string, request RewindRequest) (made Rewound, err error) {
	from, err := c.store.Get(id)
	switch {
	case err != nil:
		return made, err
	case request.Files && from.Last == store.Running:
		return made, Refusal("the files cannot be put back while a turn is running; wait for its end, or cancel it")
	}
	rollback, err := workspace.NewRewind(ctx, c.store, id, request.Turn)
	if err != nil {
		return made, err
	}
	if made.Prompt, err = c.PromptOf(id, request.Turn); err != nil {
		return made, err
	}
	fork, err := c.ForkWith(ctx, id, ForkRequest{Turns: request.Turn - 1, Name: from.Name, Retold: true})
	if err != nil {
		return made, err
	}
	made.ID = fork.ID
	if err := c.adoptBranch(from, made, request); err != nil {
		return made, err
	}
	if request.Files {
		made.Steps, err = rollback.Apply(ctx)
	}
	return made, errors.Join(err, rollback.LeaveTo(ctx, made.ID, request.Turn-1))
}

func (c *Client) adoptBranch(from Conversation, made Rewound, request RewindRequest) error {
	if err := c.joinTree(from, made.ID); err != nil {
		return err
	}
	if err := c.store.Attach(made.ID, made.Prompt.Images...); err != nil || !request.Summary {
		return err
	}
	summary, err := c.summarise(from, request.Turn)
	if err != nil {
		return err
	}
	return c.store.AddAside(made.ID, summary)
}

// PromptOf returns a turn's prompt, to be sent again.
func (c *Client) PromptOf(id string, number int) (Prompt, error) {
	turn, err := c.store.Turn(id, number)
	prompt := Prompt{Text: turn.Prompt}
	for _, name := range turn.Images() {
		if image, missing := c.store.Attachment(id, name); missing == nil {
			prompt.Images = append(prompt.Images, image)
		}
	}
	return prompt, err
}

// A summary has so many characters of each prompt and answer, for so many of the latest turns.
const summedPrompt, summedAnswer, summedTurns = 500, 1500, 20

// summarise asks no model, so it costs nothing and works for every agent.
func (c *Client) summarise(from Conversation, first int) (store.Aside, error) {
	var text strings.Builder
	text.WriteString("The user tried another way from here, and has gone back. In short:")
	first = max(first, from.Turns-summedTurns+1)
	for number := first; number <= from.Turns; number++ {
		turn, err := c.store.Turn(from.ID, number)
		if err != nil {
			return store.Aside{}, err
		}
		var answer, changed string
		for _, it := range turn.Items {
			switch it.Kind {
			case store.Answer:
				answer = "\nAnswer: " + Shorten(it.Text, summedAnswer)
			case store.Changes:
				changed = "\nChanged: " + diff.ParseSummary(it.Text).Listed()
			}
		}
		fmt.Fprintf(&text, "\n\nAsked (%s): %s%s%s", turn.Status, Shorten(turn.Prompt, summedPrompt), answer, changed)
	}
	notice := "The model is told of the branch that you left: the start of each prompt and last answer, and the changed files."
	return store.Aside{Text: text.String(), Notice: notice}, nil
}

// Move returns the Rollback that takes one branch's changes out of the files, and puts another's in.
func (c *Client) Move(ctx context.Context, from, to string) (Rollback, error) {
	return workspace.NewMove(ctx, c.store, from, to)
}
