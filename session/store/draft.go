package store

import (
	"database/sql"
	"encoding/json"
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

// A PlacedForm is a Form whose pastes and images have places in its text. With no Chips they follow the text.
type PlacedForm struct {
	Form
	Chips []ChipPlace
}

// A ChipPlace is where something stands in a PlacedForm's typed text, in bytes.
type ChipPlace struct {
	Kind   ChipKind `json:"kind"`
	Offset int      `json:"offset"`
	// Length is that of a file's path, which is a part of the typed text.
	Length int `json:"length,omitzero"`
}

// A ChipKind says what stands at a [ChipPlace].
type ChipKind string

// A PasteChip is the Form's next paste, and an ImageChip its next image.
const (
	PasteChip ChipKind = "paste"
	ImageChip ChipKind = "image"
	FileChip  ChipKind = "file"
)

// Form returns a conversation's unsent prompt.
func (s *Store) Form(conversation string) (f Form, err error) {
	d, err := s.Draft(conversation)
	return d.Form, err
}

// Draft is Form with the places.
func (s *Store) Draft(conversation string) (d PlacedForm, err error) {
	var paste, places sql.NullString
	var images string
	err = each(s.db, `SELECT operation, typed, images, places, text FROM drafts LEFT JOIN chips USING (conversation) LEFT JOIN pastes USING (conversation)
		WHERE conversation = ? AND operation NOT IN (SELECT id FROM operations) ORDER BY position`,
		[]any{conversation}, []any{&d.Operation, &d.Typed, &images, &places, &paste}, func() {
			if paste.Valid {
				d.Pastes = append(d.Pastes, paste.String)
			}
		})
	d.Images = splitNames(images)
	_ = json.Unmarshal([]byte(places.String), &d.Chips) // without its places a draft is still whole
	return d, s.explain(err)
}

// SaveForm replaces a conversation's unsent prompt. It does nothing for one that has been deleted.
func (s *Store) SaveForm(conversation string, f Form) error {
	return s.SaveDraft(conversation, PlacedForm{Form: f})
}

// SaveDraft is SaveForm with the places.
func (s *Store) SaveDraft(conversation string, d PlacedForm) error {
	return s.write(func(tx *sql.Tx) error { return saveDraft(tx, conversation, d) })
}

func saveDraft(tx *sql.Tx, conversation string, d PlacedForm) error {
	if err := saveForm(tx, conversation, d.Form); err != nil {
		return err
	}
	places, _ := json.Marshal(d.Chips) // numbers and strings cannot fail
	return exec(tx, "INSERT OR REPLACE INTO chips SELECT conversation, ? FROM drafts WHERE conversation = ?", string(places), conversation)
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
