package store

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"turnview/session/internal/files"
)

// An Import is a whole conversation from elsewhere.
type Import struct {
	// Conversation gives the name, choices, times and native id. Its ID is kept if it is free.
	Conversation Conversation
	// Origin is the same for every copy and every later state of the source.
	Origin string
	Turns  []Turn
	// Record is a copy of the agent's record, if there is one. The turns' marks count its lines.
	Record      []byte
	Attachments []Attachment
}

// An Effect is what an import did.
type Effect string

// A source that has grown Extends its conversation, unless that has been continued here.
const (
	Added     Effect = "added"
	Extended  Effect = "extended"
	Unchanged Effect = "unchanged"
)

// idPattern keeps an imported id fit to name a folder.
var idPattern = regexp.MustCompile(`^[a-z0-9]{12}$`)

// Import stores a conversation whole or not at all, and returns its id.
func (s *Store) Import(ctx context.Context, in Import) (id string, effect Effect, err error) {
	// Two imports of one source must not both find that it is new.
	importing := s.lock("import")
	if held, err := acquire(ctx, importing, 10*busyWait); !held {
		return "", "", errors.Join(errors.New("cannot wait for another import"), err)
	}
	defer release(importing)
	related, err := column[string](s.db, "SELECT id FROM conversations WHERE origin = ? OR id = ? ORDER BY rowid", in.Origin, in.Conversation.ID)
	if err != nil {
		return "", "", s.explain(err)
	}
	var outgrown string
	for _, id := range related {
		switch stored, err := s.allTurns(id); {
		case err != nil:
			return "", "", err
		case covers(stored, in.Turns):
			return id, Unchanged, nil
		case covers(in.Turns, stored):
			outgrown = id
		}
	}
	if outgrown != "" {
		return outgrown, Extended, s.extend(ctx, outgrown, in)
	}
	if !idPattern.MatchString(in.Conversation.ID) || slices.Contains(related, in.Conversation.ID) {
		in.Conversation.ID = NewID()
	}
	return in.Conversation.ID, Added, s.fill(in.Conversation.ID, in, func(tx *sql.Tx) error { return insertConversation(tx, in.Conversation) })
}

func (s *Store) allTurns(id string) (turns []Turn, err error) {
	c, err := s.Get(id)
	for number := 1; err == nil && number <= c.Turns; number++ {
		var turn Turn
		turn, err = s.Turn(id, number)
		turns = append(turns, turn)
	}
	return turns, err
}

// covers reports whether later is earlier, or has grown out of it.
func covers(later, earlier []Turn) bool {
	if len(later) < len(earlier) {
		return false
	}
	for i, old := range earlier {
		turn := later[i]
		// The last may have been running, with any of its items still to change.
		grown := i == len(earlier)-1 && old.Status != Completed && progress(old) < progress(turn)
		whole := len(old.Items) <= len(turn.Items) && slices.Equal(old.Items, turn.Items[:len(old.Items)])
		if turn.Prompt != old.Prompt || turn.Started.UnixMilli() != old.Started.UnixMilli() || !whole && !grown {
			return false
		}
	}
	return true
}

// progress grows as a turn runs.
func progress(t Turn) (steps int) {
	for _, item := range t.Items {
		steps += 1 + len(item.Text) + len(item.Result)
	}
	return steps
}

func (s *Store) extend(ctx context.Context, id string, in Import) (err error) {
	w, err := s.Hold(ctx, id, "an import")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	old, err := w.Conversation()
	if err != nil {
		return err
	}
	stored, err := s.allTurns(id)
	if err != nil {
		return err
	} else if !covers(in.Turns, stored) {
		return refuse("the conversation %s was continued during the import; try again", id)
	}
	err = s.fill(id, in, func(tx *sql.Tx) error { return exec(tx, "DELETE FROM turns WHERE conversation = ?", id) })
	if err == nil && in.Record != nil && filepath.Dir(old.Native.Record) == s.folder(id) {
		_ = os.Remove(old.Native.Record) // it would only take up room
	}
	return err
}

// fill writes the record first, so that no crash leaves a conversation without it.
func (s *Store) fill(id string, in Import, prepare func(*sql.Tx) error) error {
	if err := s.Attach(id, in.Attachments...); err != nil {
		return err
	}
	var record string
	if in.Record != nil {
		record = "imported-" + NewID() + ".jsonl"
		if err := files.Replace(filepath.Join(s.folder(id), record), in.Record); err != nil {
			return err
		}
	}
	err := s.change(func(tx *sql.Tx) error {
		err := prepare(tx)
		for i := 0; err == nil && i < len(in.Turns); i++ {
			turn := in.Turns[i]
			turn.Number, turn.Status = i+1, turn.Status.abandoned()
			if turn.Mark.Record = ""; turn.Mark.Lines > 0 {
				turn.Mark.Record = record
			}
			_, err = insertTurn(tx, id, turn)
		}
		if err != nil {
			return err
		}
		return exec(tx, "UPDATE conversations SET origin = iif(origin = '', ?, origin), native_id = ?, record = ?, updated = ?, edition = edition + 1 WHERE id = ?",
			in.Origin, in.Conversation.Native.ID, record, in.Conversation.Updated.UnixMilli(), id)
	})
	if err != nil && record != "" {
		_ = os.Remove(filepath.Join(s.folder(id), record))
	}
	return err
}

// Origins returns the origin of each imported conversation.
func (s *Store) Origins() ([]string, error) {
	origins, err := column[string](s.db, "SELECT DISTINCT origin FROM conversations WHERE origin != ''")
	return origins, s.explain(err)
}
