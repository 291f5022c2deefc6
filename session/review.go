package session

import (
	"context"
	"fmt"
	"slices"

	"turnview/session/changes"
	"turnview/session/internal/workspace"
	"turnview/session/store"
)

// changesOf returns no Set for a turn that has none, whatever it has reported.
func changesOf(s *store.Store, id string, turn store.Turn) (*changes.Set, changes.Summary, error) {
	i := slices.IndexFunc(turn.Items, func(item store.Item) bool { return item.Kind == store.Changes })
	if i < 0 {
		return nil, changes.Summary{}, nil
	}
	summary := changes.ParseSummary(turn.Items[i].Text)
	if turn.Items[i].Subject == "" {
		return nil, summary, nil
	}
	record, err := s.Attachment(id, turn.Items[i].Subject)
	var set changes.Set
	if err == nil {
		set, err = changes.Decode(record.Data)
	}
	if err != nil {
		return nil, summary, fmt.Errorf("turn %d: %w", turn.Number, err)
	}
	return &set, summary, nil
}

const unrecordedNote = "No changes were recorded for turn %d, so only the edits that the agent reported are here."

// Diff returns what a turn changed, or with 0 the whole conversation, and what is to be said of that.
func Diff(ctx context.Context, s *store.Store, id string, number int) (patches []changes.Patch, notes []string, err error) {
	c, err := s.Get(id)
	if err != nil {
		return nil, nil, err
	}
	first, last := number, number
	if number == 0 {
		first, last = 1, c.Turns
	}
	var sets []changes.Set
	var reported []changes.Patch
	for number := first; number <= last; number++ {
		turn, err := s.Turn(id, number)
		if err != nil {
			return nil, nil, err
		}
		set, summary, err := changesOf(s, id, turn)
		if notes = append(notes, summary.Notes...); err != nil {
			return nil, nil, err
		} else if set != nil {
			sets = append(sets, *set)
			continue
		}
		before := len(reported)
		for _, item := range turn.Items {
			if item.Kind == store.Tool && item.Result == store.Diff {
				reported = append(reported, changes.Reported(item.Subject, item.Text)...)
			}
		}
		if len(reported) > before && len(summary.Notes) == 0 {
			notes = append(notes, fmt.Sprintf(unrecordedNote, number))
		}
	}
	for _, set := range changes.Join(sets) {
		found, err := set.Diff(ctx)
		if err != nil {
			return nil, nil, err
		}
		patches = append(patches, found...)
	}
	return append(patches, reported...), slices.Compact(notes), nil
}

const errTurnRunning = store.Refusal("a turn is running; wait for its end, or cancel it")

// An Undoing takes back one turn's changes to a project.
type Undoing struct {
	Turn int
	// Notes are those that the turn ended with.
	Notes   []string
	store   *store.Store
	id      string
	project string
	set     changes.Set
}

// Undo prepares that of a turn, or with 0 of the latest that changed anything. It changes nothing yet.
func Undo(s *store.Store, id string, number int) (Undoing, error) {
	c, err := s.Get(id)
	if err != nil {
		return Undoing{}, err
	} else if workspace.IsGone(c.Project) {
		return Undoing{}, store.Refusal("the project folder " + c.Project + " is gone")
	}
	first, last, problem := number, number, fmt.Sprintf("turn %d has no changes that can be undone", number)
	if number == 0 {
		first, last, problem = 1, c.Turns, "no turn has changes that can be undone"
	}
	for ; last >= first && c.Project != ""; last-- {
		turn, err := s.Turn(id, last)
		if err != nil {
			return Undoing{}, err
		}
		switch set, summary, err := changesOf(s, id, turn); {
		case err != nil:
			return Undoing{}, err
		case set != nil:
			return Undoing{last, summary.Notes, s, id, c.Project, *set}, nil
		case turn.Status == store.Running:
			return Undoing{}, errTurnRunning
		case turn.Status == store.Interrupted || len(summary.Notes) > 0:
			// Going further back would undo another turn than the one that is meant.
			return Undoing{}, store.Refusal(fmt.Sprintf("what turn %d changed was not recorded, so it cannot be undone", last))
		}
	}
	return Undoing{}, store.Refusal(problem)
}

// Reversed makes the turn's changes again.
func (u Undoing) Reversed() Undoing {
	u.set = u.set.Reversed()
	return u
}

// Preview says what Apply would do now.
func (u Undoing) Preview() ([]changes.Step, error) { return u.set.Preview(u.project) }

// Apply is refused during a turn, which would take it for a change of its own.
func (u Undoing) Apply() ([]changes.Step, error) {
	if c, err := u.store.Get(u.id); err != nil {
		return nil, err
	} else if c.Last == store.Running {
		return nil, errTurnRunning
	}
	return u.set.Undo(u.project)
}
