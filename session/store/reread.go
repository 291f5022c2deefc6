package store

import (
	"context"
	"database/sql"
	"errors"
)

// A session that an earlier Turnview has imported can be read again, by a reader that makes more of it.

// Outdated returns the origins of the conversations that were imported by a reader older than the given one.
func (s *Store) Outdated(reader int) ([]string, error) {
	origins, err := column[string](s.db, "SELECT DISTINCT origin FROM conversations WHERE origin != '' AND id"+visible+"AND "+outdated, reader)
	return origins, s.explain(err)
}

// outdated is a condition on a conversation, with the present reader as its argument.
const outdated = "id NOT IN (SELECT conversation FROM readings WHERE reader >= ?)"

// Reread replaces the turns that an older reader has made of the same source. It adds no turn, and leaves all others alone.
func (s *Store) Reread(ctx context.Context, in Import) error {
	return s.importing(ctx, func() error { return s.reread(ctx, in) })
}

func (s *Store) reread(ctx context.Context, in Import) error {
	if in.Reader == 0 {
		return nil
	}
	ids, err := column[string](s.db, "SELECT id FROM conversations WHERE origin = ? AND "+outdated, in.Origin, in.Reader)
	for _, id := range ids {
		err = errors.Join(err, s.replaceTurns(ctx, id, in))
	}
	return s.explain(err)
}

// countSameTurns returns how many turns two readings have in common. The last of them may have been running at the earlier reading, and grown since.
func countSameTurns(earlier, later Source) (count int, err error) {
	var lastHasGrown bool
	for ; count < min(earlier.Len(), later.Len()); count++ {
		a, b, err := turnsAt(earlier, later, count)
		if err != nil {
			return 0, err
		}
		if a.Prompt != b.Prompt || a.Started.UnixMilli() != b.Started.UnixMilli() {
			break
		}
		lastHasGrown = a.Status == Interrupted && a.Duration.Milliseconds() < b.Duration.Milliseconds()
	}
	if lastHasGrown {
		count--
	}
	return count, nil
}

func (s *Store) replaceTurns(ctx context.Context, id string, in Import) (err error) {
	w, err := s.Hold(ctx, id, "an import")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	stored, err := s.turnsOf(id)
	if err != nil {
		return err
	}
	count, err := countSameTurns(stored, in.source())
	if err != nil {
		return err
	}
	staged := NewID()
	again := Import{Conversation: Conversation{ID: staged}, Source: firstTurns{in.source(), count}, Attachments: in.Attachments}
	if _, err := s.stage(ctx, again, id); err != nil {
		return err
	}
	var nameByDefault string
	if count > 0 {
		first, err := s.Turn(id, 1)
		if err != nil {
			return err
		}
		nameByDefault = NameFrom(first.Prompt)
	}
	return s.change(func(tx *sql.Tx) error {
		return errors.Join(
			// The marks stay, since they count the lines of the copy that the conversation has.
			exec(tx, `UPDATE turns SET (mark_record, mark_lines) = (SELECT mark_record, mark_lines FROM turns old WHERE old.conversation = ? AND old.number = turns.number)
				WHERE conversation = ?`, id, staged),
			exec(tx, "UPDATE turns SET conversation = ?, number = -number WHERE conversation = ? AND number <= ?", staged, id, count),
			exec(tx, "UPDATE turns SET conversation = ? WHERE conversation = ? AND number > 0", id, staged),
			exec(tx, "UPDATE conversations SET edition = edition + 1, name = iif(name = ?, ?, name) WHERE id = ?", nameByDefault, in.Conversation.Name, id),
			noteReading(tx, id, in.Reader, count))
	})
}

func noteReading(tx *sql.Tx, id string, reader, turns int) error {
	if reader == 0 {
		return nil
	}
	return exec(tx, "INSERT OR REPLACE INTO readings VALUES (?, ?, ?)", id, reader, turns)
}
