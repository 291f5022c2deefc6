package store

import (
	"database/sql"
	"errors"
	"io/fs"
)

// A Comment is the person's remark on some lines of a file, which goes with the next prompt.
type Comment struct {
	// ID is the caller's own, so that saving a Comment again changes it.
	ID         string
	Path, Text string
	// Anchor is what finds its lines again.
	Anchor []byte
	// IsLate is whether a prompt is still queued that was when the Comment was last changed.
	IsLate bool
}

// waits is the condition that a comment has gone with no prompt, or only with one that certainly did not reach the agent.
const waits = `(comments.turn IS NULL OR comments.turn IN (SELECT id FROM turns WHERE turns.conversation = comments.conversation AND delivery = 'unsent' AND status != 'running'))`

// Comments returns those that wait, the oldest first.
func (s *Store) Comments(conversation string) (comments []Comment, err error) {
	var c Comment
	err = each(s.db, "SELECT name, path, text, anchor, behind IN (SELECT operation FROM queue) FROM comments WHERE conversation = ? AND "+waits+" ORDER BY rowid", []any{conversation},
		[]any{&c.ID, &c.Path, &c.Text, &c.Anchor, &c.IsLate}, func() { comments = append(comments, c) })
	return comments, s.explain(err)
}

// SaveComment adds a Comment, or changes the Text of one that is there. That then waits again.
func (s *Store) SaveComment(conversation string, c Comment) error {
	return s.change(func(tx *sql.Tx) error {
		return exec(tx, `INSERT INTO comments (name, conversation, path, text, anchor, behind)
			VALUES (?1, ?2, ?3, ?4, ?5, ifnull((SELECT operation FROM queue WHERE conversation = ?2 ORDER BY id DESC LIMIT 1), ''))
			ON CONFLICT DO UPDATE SET text = excluded.text, behind = excluded.behind, turn = NULL WHERE text != excluded.text`,
			c.ID, conversation, []byte(c.Path), c.Text, c.Anchor)
	})
}

// DeleteComments takes their IDs.
func (s *Store) DeleteComments(conversation string, ids ...string) error {
	return s.change(func(tx *sql.Tx) (err error) {
		for _, id := range ids {
			err = errors.Join(err, exec(tx, "DELETE FROM comments WHERE conversation = ? AND name = ?", conversation, id))
		}
		return err
	})
}

// sendComments notes the turn that they go with. One whose text has changed meanwhile still waits.
func sendComments(tx *sql.Tx, conversation string, turn int, comments []Comment) (err error) {
	for _, c := range comments {
		err = errors.Join(err, exec(tx, `UPDATE comments SET turn = (SELECT id FROM turns WHERE conversation = ?1 AND number = ?2)
			WHERE conversation = ?1 AND name = ?3 AND text = ?4`, conversation, turn, c.ID, c.Text))
	}
	return err
}

// A Reviewed is a file as it was when the person marked it.
type Reviewed struct {
	Path         string
	Exists, Link bool
	Mode         fs.FileMode
	Content      []byte
}

// ReviewedFiles returns a conversation's marks, by path.
func (s *Store) ReviewedFiles(conversation string) (map[string]Reviewed, error) {
	marks := map[string]Reviewed{}
	var r Reviewed
	err := each(s.db, "SELECT path, present, link, mode, content FROM reviewed WHERE conversation = ?", []any{conversation},
		[]any{&r.Path, &r.Exists, &r.Link, &r.Mode, &r.Content}, func() { marks[r.Path] = r })
	return marks, s.explain(err)
}

// SetReviewed replaces a file's mark.
func (s *Store) SetReviewed(conversation string, r Reviewed) error {
	return s.write(func(tx *sql.Tx) error {
		return exec(tx, "INSERT OR REPLACE INTO reviewed VALUES (?, ?, ?, ?, ?, ?)", conversation, []byte(r.Path), r.Exists, r.Link, r.Mode, r.Content)
	})
}

// ClearReviewed removes a file's mark.
func (s *Store) ClearReviewed(conversation, path string) error {
	return s.write(func(tx *sql.Tx) error {
		return exec(tx, "DELETE FROM reviewed WHERE conversation = ? AND path = ?", conversation, []byte(path))
	})
}

// MoveComments gives those that wait to another conversation.
func (s *Store) MoveComments(from, to string) error {
	return s.change(func(tx *sql.Tx) error {
		return exec(tx, "UPDATE comments SET conversation = ?, turn = NULL WHERE conversation = ? AND "+waits, to, from)
	})
}

// TurnsWithChanges returns the numbers of those that have a record of their changes.
func (s *Store) TurnsWithChanges(conversation string) ([]int, error) {
	numbers, err := column[int](s.db, "SELECT DISTINCT number FROM turns JOIN items ON turn = turns.id WHERE conversation = ? AND kind = ? ORDER BY number", conversation, Changes)
	return numbers, s.explain(err)
}

// An Aside is something that the model is told once, before the next prompt.
type Aside struct {
	id   int64
	Text string
	// Notice, if any, is what the history says of that.
	Notice string
}

// AddAside adds one to those that wait.
func (s *Store) AddAside(conversation string, a Aside) error {
	return s.write(func(tx *sql.Tx) error {
		return exec(tx, "INSERT INTO asides (conversation, text, notice) VALUES (?, ?, ?)", conversation, a.Text, a.Notice)
	})
}

// Asides returns those that wait, the oldest first.
func (w *Writer) Asides() (asides []Aside, err error) {
	var a Aside
	err = each(w.store.db, "SELECT id, text, notice FROM asides WHERE conversation = ? AND turn IS NULL ORDER BY id", []any{w.id},
		[]any{&a.id, &a.Text, &a.Notice}, func() { asides = append(asides, a) })
	return asides, w.store.explain(err)
}

// CopyAsides has those wait in a fork that went with some turns of its original. Those that wait there count as the next turn's.
// One with a Notice is about the original alone.
func (s *Store) CopyAsides(from Conversation, to string, first, last int) error {
	return s.write(func(tx *sql.Tx) error {
		return exec(tx, `INSERT INTO asides (conversation, text, notice) SELECT ?, text, notice FROM asides
			WHERE conversation = ? AND notice = '' AND ifnull(turn, ?) BETWEEN ? AND ? ORDER BY id`, to, from.ID, from.Turns+1, first, last)
	})
}

// SetAsidesTold notes the turn with which the model has been told them.
func (w *Writer) SetAsidesTold(told []Aside, turn int) error {
	return w.change(func(tx *sql.Tx) (err error) {
		for _, a := range told {
			err = errors.Join(err, exec(tx, "UPDATE asides SET turn = ? WHERE id = ?", turn, a.id))
		}
		return err
	})
}
