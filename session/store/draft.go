package store

import (
	"database/sql"
	"slices"
	"strings"
)

// A Form is a prompt that has not been sent.
type Form struct {
	// Operation is the id with which it will be sent. Once a prompt with that id
	// has been accepted or queued the Form reads as empty, so a crash cannot offer it twice.
	Operation string
	Typed     string
	Pastes    []string
	// Images has the names of [Attachment]s.
	Images []string
}

// Form returns a conversation's unsent prompt.
func (s *Store) Form(conversation string) (f Form, err error) {
	var paste sql.NullString
	var images string
	err = each(s.db, `SELECT operation, typed, images, text FROM drafts LEFT JOIN pastes USING (conversation)
		WHERE conversation = ? AND operation NOT IN (SELECT id FROM operations) ORDER BY position`,
		[]any{conversation}, []any{&f.Operation, &f.Typed, &images, &paste}, func() {
			if paste.Valid {
				f.Pastes = append(f.Pastes, paste.String)
			}
		})
	f.Images = splitNames(images)
	return f, s.explain(err)
}

// SaveForm replaces a conversation's unsent prompt. It does nothing for one that has been deleted.
func (s *Store) SaveForm(conversation string, f Form) error {
	return s.write(func(tx *sql.Tx) error { return saveForm(tx, conversation, f) })
}

func saveForm(tx *sql.Tx, conversation string, f Form) error {
	err := exec(tx, `INSERT INTO drafts SELECT id, ?, ?, ? FROM conversations WHERE id = ?
		ON CONFLICT DO UPDATE SET operation = excluded.operation, typed = excluded.typed, images = excluded.images`,
		f.Operation, f.Typed, strings.Join(f.Images, "\n"), conversation)
	if err != nil {
		return err
	}
	// The list shows the draft of a conversation that has no name yet.
	err = exec(tx, "UPDATE revision SET number = number + 1 WHERE EXISTS (SELECT 1 FROM conversations WHERE id = ? AND name = '')", conversation)
	if err != nil {
		return err
	}
	// Pastes are large, and seldom what has changed.
	old, err := column[string](tx, "SELECT text FROM pastes WHERE conversation = ? ORDER BY position", conversation)
	if err != nil || slices.Equal(old, f.Pastes) {
		return err
	}
	if err := exec(tx, "DELETE FROM pastes WHERE conversation = ?", conversation); err != nil {
		return err
	}
	for i, text := range f.Pastes {
		if err := exec(tx, "INSERT INTO pastes SELECT conversation, ?, ? FROM drafts WHERE conversation = ?", i, text, conversation); err != nil {
			return err
		}
	}
	return nil
}

// A Place is a reading position. The zero Place is the newest text.
type Place struct {
	Turn  int
	Block string
	// Line counts from 0 in the Block, and Offset in bytes from the start of that line.
	Line, Offset int
}

// Place returns where a conversation was last read.
func (s *Store) Place(conversation string) (p Place, err error) {
	err = s.db.QueryRow("SELECT turn, block, line, offset FROM places WHERE conversation = ?", conversation).Scan(&p.Turn, &p.Block, &p.Line, &p.Offset)
	return p, s.explain(optional(err))
}

// SavePlace stores a reading position. It does nothing for a conversation that has been deleted.
func (s *Store) SavePlace(conversation string, p Place) error {
	return s.write(func(tx *sql.Tx) error {
		return exec(tx, "INSERT OR REPLACE INTO places SELECT id, ?, ?, ?, ? FROM conversations WHERE id = ?", p.Turn, p.Block, p.Line, p.Offset, conversation)
	})
}

// Recall returns what the window has remembered under a name, or "".
func (s *Store) Recall(name string) (value string, err error) {
	err = s.db.QueryRow("SELECT value FROM window WHERE name = ?", name).Scan(&value)
	return value, s.explain(optional(err))
}

// Remember keeps a fact about the window for its next start.
func (s *Store) Remember(name, value string) error {
	return s.write(func(tx *sql.Tx) error { return exec(tx, "INSERT OR REPLACE INTO window VALUES (?, ?)", name, value) })
}
