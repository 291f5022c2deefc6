package store

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"

	"turnview/session/internal/files"
)

// add stages an import under its own id, and then shows it.
func (s *Store) add(ctx context.Context, in Import) error {
	id := in.Conversation.ID
	record, err := s.stage(ctx, in, id)
	if err != nil {
		return err
	}
	return s.change(func(tx *sql.Tx) error {
		if err := exec(tx, "DELETE FROM hidden WHERE conversation = ?", id); err != nil {
			return err
		}
		if c := in.Conversation; c.Parent != "" {
			if err := exec(tx, "INSERT INTO forks VALUES (?, ?, ?, ?)", id, c.Parent, c.ParentTurn, c.Retold); err != nil {
				return err
			}
		}
		return errors.Join(useWorktree(tx, id, in.Conversation.Worktree), markImported(tx, id, in, record))
	})
}

// extend stages an import under a new id, and then swaps its turns with those of the conversation that it has outgrown.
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
	stored, err := s.turnsOf(id)
	if err != nil {
		return err
	}
	if hasGrown, err := covers(in.source(), stored); err != nil {
		return err
	} else if !hasGrown {
		return refuse("the conversation %s was continued during the import; try again", id)
	}
	staged := NewID()
	in.Conversation.ID = staged
	record, err := s.stage(ctx, in, id)
	if err != nil {
		return err
	}
	if record != "" {
		if err := os.MkdirAll(s.folder(id), 0o700); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(s.folder(staged), record), filepath.Join(s.folder(id), record)); err != nil {
			return err
		}
	}
	err = s.change(func(tx *sql.Tx) error {
		// Negative numbers keep the old turns clear of the new ones while both are in one place.
		return errors.Join(
			exec(tx, "UPDATE turns SET conversation = ?, number = -number WHERE conversation = ?", staged, id),
			exec(tx, "UPDATE turns SET conversation = ? WHERE conversation = ? AND number > 0", id, staged),
			markImported(tx, id, in, record))
	})
	unused := old.Native.Record
	if err != nil {
		unused = filepath.Join(s.folder(id), record)
	}
	if record != "" && filepath.Dir(unused) == s.folder(id) {
		_ = os.Remove(unused) // it would only take up room
	}
	return err
}

// stage writes an import as a hidden conversation, and returns the name of its copy of the agent's record.
// The attachments go to the folder of owner. The row comes first, so that a sweep finds whatever a crash leaves.
func (s *Store) stage(ctx context.Context, in Import, owner string) (record string, err error) {
	id := in.Conversation.ID
	err = s.write(func(tx *sql.Tx) error {
		if err := insertConversation(tx, in.Conversation); err != nil {
			return err
		}
		return exec(tx, "INSERT INTO hidden VALUES (?)", id)
	})
	if err != nil {
		return "", err
	}
	if err := s.Attach(owner, in.Attachments...); err != nil {
		return "", err
	}
	source := in.source()
	if from := source.Record(); from != nil {
		record = "imported-" + NewID() + ".jsonl"
		if err := files.ReplaceFrom(filepath.Join(s.folder(id), record), from); err != nil {
			return "", err
		}
	}
	// Turns are read between the writes, a few at a time, since reading one may take long.
	var turns []Turn
	var size int
	for index := range source.Len() {
		turn, attachments, err := source.Turn(index)
		if err != nil {
			return "", err
		}
		if err := s.Attach(owner, attachments...); err != nil {
			return "", err
		}
		turns = append(turns, imported(turn, index+1, record))
		size += len(turn.Prompt) + progress(turn)
		if size >= stagedAtOnce || index == source.Len()-1 {
			if err := s.insertTurns(ctx, id, turns); err != nil {
				return "", err
			}
			turns, size = nil, 0
		}
	}
	return record, nil
}

// stagedAtOnce is in bytes.
const stagedAtOnce = 4 << 20

func (s *Store) insertTurns(ctx context.Context, id string, turns []Turn) error {
	items := &itemWriter{}
	return s.writeInSteps(ctx, stoppable(ctx, func(tx *sql.Tx) (size int, last bool, err error) {
		if len(items.pending) > 0 {
			size, _, err = items.writePart(tx)
			return size, false, err
		}
		if len(turns) == 0 {
			return 0, true, nil
		}
		items, err = insertTurn(tx, id, turns[0])
		turns = turns[1:]
		return 0, false, err
	}))
}

// imported returns a turn as the store keeps it, with its mark in our copy of the record.
func imported(turn Turn, number int, record string) Turn {
	turn.Number = number
	turn.Status = turn.Status.abandoned()
	turn.Mark.Record = ""
	if turn.Mark.Lines > 0 {
		turn.Mark.Record = record
	}
	return turn
}

func markImported(tx *sql.Tx, id string, in Import, record string) error {
	if err := noteReading(tx, id, in.Reader, in.source().Len()); err != nil {
		return err
	}
	return exec(tx, "UPDATE conversations SET origin = iif(origin = '', ?, origin), native_id = ?, record = ?, updated = ?, edition = edition + 1 WHERE id = ?",
		in.Origin, in.Conversation.Native.ID, record, in.Conversation.Updated.UnixMilli(), id)
}
