package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	"github.com/gofrs/flock"

	"turnview/session/internal/item"
)

// An Extent is how much of a turn's changes has been undone. It is empty for none.
type Extent string

// The extents.
const (
	Partly Extent = "partly"
	Wholly Extent = "wholly"
)

// An Undo is one that was begun, or a redo. Its Record names the attachment that has all that it overwrites.
type Undo struct {
	ID int64
	// Turn is the one whose changes it is about, or one of the constants below. After is the conversation's last at that time.
	Turn, After int
	Record      string
	Finished    bool
}

// These take the place of a turn in an Undo.
const (
	// Reverted is a revert in a review.
	Reverted = 0
	// Moved only makes the files those of another moment.
	Moved = -1
	// Inherited is what a fork's files have from its original, besides the changes of its turns.
	Inherited = -2
)

// Inherit gives a fork an Undo that is Inherited, as if that had been done after one of its turns.
func (s *Store) Inherit(conversation string, after int, record Attachment) error {
	if err := s.Attach(conversation, record); err != nil {
		return err
	}
	return s.write(func(tx *sql.Tx) error {
		return exec(tx, "INSERT INTO undos (conversation, turn, record, after_turn, finished) VALUES (?, ?, ?, ?, TRUE)", conversation, Inherited, record.Name, after)
	})
}

// DropUndo forgets one that has been taken back.
func (s *Store) DropUndo(id int64) error {
	return s.write(func(tx *sql.Tx) error { return exec(tx, "DELETE FROM undos WHERE id = ?", id) })
}

// Undos returns those of a conversation that have not been taken back, the oldest first.
func (s *Store) Undos(conversation string) (undos []Undo, err error) {
	var u Undo
	err = each(s.db, "SELECT id, turn, after_turn, record, finished FROM undos WHERE conversation = ? ORDER BY id", []any{conversation},
		[]any{&u.ID, &u.Turn, &u.After, &u.Record, &u.Finished}, func() { undos = append(undos, u) })
	return undos, s.explain(err)
}

// BeginUndo commits an Undo before any file is touched.
func (s *Store) BeginUndo(conversation string, turn int, record Attachment) error {
	if err := s.Attach(conversation, record); err != nil {
		return err
	}
	return s.write(func(tx *sql.Tx) error {
		return exec(tx, "INSERT INTO undos (conversation, turn, record, after_turn) SELECT ?1, ?2, ?3, ifnull(max(number), 0) FROM turns WHERE conversation = ?1",
			conversation, turn, record.Name)
	})
}

// SetUndone finishes a turn's Undos, and stores how much of the turn is undone now, in which files. With no Extent they have all been taken back.
func (s *Store) SetUndone(conversation string, turn int, extent Extent, files string) error {
	return s.change(func(tx *sql.Tx) error {
		statement := "UPDATE undos SET finished = TRUE WHERE conversation = ? AND turn = ?"
		if extent == "" {
			statement = "DELETE FROM undos WHERE conversation = ? AND turn = ?"
		}
		return errors.Join(
			exec(tx, statement, conversation, turn),
			exec(tx, `INSERT INTO undone (turn, extent, files) SELECT id, ?1, ?2 FROM turns WHERE conversation = ?3 AND number = ?4
				ON CONFLICT DO UPDATE SET extent = ?1, files = ?2, told = iif(told = '', '', 'outdated')`, extent, files, conversation, turn),
			newEdition(tx, conversation))
	})
}

func newEdition(tx *sql.Tx, conversation string) error {
	return exec(tx, "UPDATE conversations SET edition = edition + 1 WHERE id = ?", conversation)
}

// Untold is an undo or a redo that the model has not been told of.
type Untold struct {
	Turn   int
	Extent Extent
	// Files may be empty if it was done in a conversation that this one is a copy of.
	Files string
}

// Untold returns them by turn. A turn that was undone and redone between two prompts is not among them.
func (w *Writer) Untold() (untold []Untold, err error) {
	var u Untold
	err = each(w.store.db, "SELECT number, extent, files FROM undone JOIN turns ON turns.id = turn WHERE conversation = ? AND told != extent ORDER BY number",
		[]any{w.id}, []any{&u.Turn, &u.Extent, &u.Files}, func() { untold = append(untold, u) })
	return untold, w.store.explain(err)
}

// SetTold notes that the model has been told.
func (w *Writer) SetTold(told []Untold) error {
	return w.change(func(tx *sql.Tx) (err error) {
		for _, u := range told {
			err = errors.Join(err, exec(tx, "UPDATE undone SET told = ? WHERE turn = (SELECT id FROM turns WHERE conversation = ? AND number = ?)", u.Extent, w.id, u.Turn))
		}
		return err
	})
}

// AddChanges gives a turn that was cut off its list of changes, unless it has one.
func (s *Store) AddChanges(conversation string, turn int, record, summary string) error {
	return s.change(func(tx *sql.Tx) error {
		var id int64
		var last int
		err := tx.QueryRow(`SELECT turns.id, max(position) FROM turns JOIN items ON turn = turns.id WHERE conversation = ? AND number = ? AND status != ?
			GROUP BY turns.id HAVING sum(kind = ?) = 0`, conversation, turn, Running, Changes).Scan(&id, &last)
		if err != nil {
			return optional(err)
		}
		added := item.Change{Position: last + 1, Item: item.Item{Kind: item.Changes, Subject: record, Text: summary}}
		return errors.Join(applyChange(tx, id, added), newEdition(tx, conversation))
	})
}

// LockFiles keeps any other undo, commit, merge or archiving out of a conversation's folder until unlock is called.
func (s *Store) LockFiles(ctx context.Context, c Conversation) (unlock func(), err error) {
	if err := s.CheckWritable(); err != nil {
		return nil, err
	}
	lock := s.filesLock(cmp.Or(c.Worktree.Name, c.ID))
	if held, err := acquire(ctx, lock, busyWait); err != nil {
		return nil, err
	} else if !held {
		return nil, refuse("another process is still working on the conversation's files")
	}
	return func() { release(lock) }, nil
}

func (s *Store) filesLock(name string) *flock.Flock { return s.lock(name + ".files") }

// ConversationFolder returns the folder that has a conversation's own files. It may not exist yet.
func (s *Store) ConversationFolder(id string) string { return s.folder(id) }
