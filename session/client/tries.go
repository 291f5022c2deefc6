package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"time"

	"turnview/session/internal/diff"
	"turnview/session/internal/workspace"
	"turnview/session/store"
)

// MaxTries is how many agents or models one prompt can be tried with.
const MaxTries = 4

// A Candidate is an agent to try a prompt with. Its Model may be empty for the default.
type Candidate struct{ Agent, Model string }

// TryWith sends a prompt to each candidate, in a fork of some turns that has a worktree of its own. It returns the forks' ids, also those made before an error.
func (c *Client) TryWith(ctx context.Context, id string, turns int, prompt Prompt, candidates []Candidate) (ids []string, err error) {
	if len(candidates) == 0 || len(candidates) > MaxTries {
		return nil, Refusal(fmt.Sprintf("a prompt can be tried with 1 to %d agents or models", MaxTries))
	}
	from, err := c.store.Get(id)
	if err != nil {
		return nil, err
	}
	// The comments are about the files as they are now, which a try of an earlier turn does not have.
	if turns == from.Turns {
		if prompt, err = workspace.WithComments(c.store, from, prompt, false); err != nil {
			return nil, err
		}
	}
	sent := false
	for _, candidate := range candidates {
		// The list shows only a name's start.
		name := Shorten(Shorten(path.Base(cmp.Or(candidate.Model, candidate.Agent)), 30)+": "+cmp.Or(from.Name, NameFrom(prompt.Text)), store.MaxName)
		fork, problem := c.ForkWith(ctx, id, ForkRequest{Turns: turns, Agent: candidate.Agent, Model: candidate.Model, Worktree: true, Name: name, Retold: true})
		if fork.ID != "" {
			ids = append(ids, fork.ID)
		}
		if problem == nil {
			problem = c.Send(ctx, fork.ID, Prompt{Text: prompt.Full(), Images: prompt.Images})
		}
		sent = sent || problem == nil
		if problem != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", candidate.Agent, problem))
		}
	}
	if len(ids) == 0 {
		return nil, err
	}
	for _, comment := range prompt.Comments {
		if sent {
			err = errors.Join(err, c.store.DeleteComments(id, comment.ID))
		}
	}
	return ids, errors.Join(err, c.store.SetContest(ids))
}

// A Try is what one agent or model has made of a prompt so far.
type Try struct {
	Conversation
	// Took is the time of its own turns, and Changes has what they have changed.
	Took    time.Duration
	Changes diff.Summary
	// Outcome is the status of its last turn, and is empty before it has one. Answer is that turn's last, or why it failed.
	Outcome store.Status
	Answer  string
}

// Tries returns those of a conversation's Contest.
func (c *Client) Tries(contest string) (tries []Try, err error) {
	conversations, err := c.store.Contest(contest)
	for _, conversation := range conversations {
		try := Try{Conversation: conversation}
		var patches []diff.Patch
		for number := conversation.ParentTurn + 1; number <= conversation.Turns; number++ {
			turn, err := c.store.Turn(conversation.ID, number)
			if err != nil {
				return nil, err
			}
			if turn.Status == store.Running {
				turn.Duration = time.Since(turn.Started)
			}
			try.Took += turn.Duration
			try.Outcome = turn.Status
			for _, it := range turn.Items {
				switch it.Kind {
				case store.Answer:
					try.Answer = it.Text
				case store.Changes:
					for _, entry := range diff.ParseSummary(it.Text).Entries {
						patches = append(patches, diff.Patch{Entry: entry})
					}
				}
			}
			try.Answer = cmp.Or(turn.Cause, try.Answer)
		}
		try.Changes = diff.Summarise(patches)
		tries = append(tries, try)
	}
	return tries, err
}

// KeepTry stops and archives the other tries of a conversation's Contest. Their worktrees can be restored whole.
func (c *Client) KeepTry(ctx context.Context, id string) error {
	kept, err := c.store.Get(id)
	if err != nil {
		return err
	}
	tries, err := c.store.Contest(kept.Contest)
	for _, other := range tries {
		if other.ID == id {
			continue
		}
		problem := c.Stop(ctx, other.ID)
		if problem == nil {
			problem = c.Archive(ctx, other.ID, Consent{Keep: true})
		}
		if problem != nil {
			err = errors.Join(err, fmt.Errorf("“%s” was not archived: %w", other.Name, problem))
		}
	}
	if err != nil {
		return err
	}
	return c.store.EndContest(kept.Contest)
}
