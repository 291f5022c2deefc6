package store

import (
	"cmp"
	"database/sql"
	"strings"
)

// A Queued is a prompt that waits for the turns before it.
type Queued struct {
	// Operation identifies it.
	Operation string
	Text      string
	// Images has the names of [Attachment]s.
	Images         []string
	Fresh, Compact bool
	// Held reports whether it waits for the person, because a turn before it did not complete.
	Held bool
}

// ErrNotQueued is the error for a prompt that has left the queue meanwhile.
const ErrNotQueued = Refusal("that prompt is no longer queued")

// Enqueue commits a prompt to the end of the queue. A repeat of its operation adds nothing.
func (w *Writer) Enqueue(p Prompt) error {
	if err := w.store.Attach(w.id, p.Images...); err != nil {
		return err
	}
	p.Operation = cmp.Or(p.Operation, NewID())
	op := p.operation(w.id)
	var images []string
	for _, image := range p.Images {
		images = append(images, image.Name)
	}
	return w.change(func(tx *sql.Tx) error {
		if known, _, err := op.result(tx); known != "" || err != nil {
			return err
		}
		err := exec(tx, "INSERT INTO queue (conversation, operation, text, images, fresh, compact) VALUES (?, ?, ?, ?, ?, ?)",
			w.id, p.Operation, p.Text, strings.Join(images, "\n"), p.Fresh, p.Compact)
		if err != nil {
			return err
		}
		return op.record(tx, w.id, 0)
	})
}

// Queue returns a conversation's queued prompts, in the order in which they came.
func (s *Store) Queue(conversation string) (queue []Queued, err error) {
	abandoned := s.recoverAbandoned()[conversation]
	var q Queued
	var images string
	err = each(s.db, "SELECT operation, text, images, fresh, compact, held FROM queue WHERE conversation = ? ORDER BY id",
		[]any{conversation}, []any{&q.Operation, &q.Text, &images, &q.Fresh, &q.Compact, &q.Held}, func() {
			q.Images = splitNames(images)
			q.Held = q.Held || abandoned
			queue = append(queue, q)
		})
	return queue, s.explain(err)
}

func splitNames(names string) []string {
	if names == "" {
		return nil
	}
	return strings.Split(names, "\n")
}

// HoldQueue makes the queued prompts wait for the person.
func (s *Store) HoldQueue(conversation string) error { return s.setHeld(conversation, true) }

// ReleaseQueue lets the conversation's Writer send the prompts that were held.
func (s *Store) ReleaseQueue(conversation string) error { return s.setHeld(conversation, false) }

func (s *Store) setHeld(conversation string, held bool) error {
	// Most conversations have no queue, and are spared the write.
	const differing = " WHERE conversation = ?1 AND held != ?2"
	if found, err := column[int](s.db, "SELECT 1 FROM queue"+differing, conversation, held); len(found) == 0 {
		return s.explain(err)
	}
	return s.change(func(tx *sql.Tx) error { return exec(tx, "UPDATE queue SET held = ?2"+differing, conversation, held) })
}

// TakeBack removes a queued prompt. If form is not nil it becomes the
// conversation's unsent prompt in the same step, so that no crash loses the text.
func (s *Store) TakeBack(conversation, operation string, form *Form) error {
	return s.change(func(tx *sql.Tx) error {
		if err := dequeue(tx, conversation, operation); err != nil {
			return err
		}
		if err := exec(tx, "DELETE FROM operations WHERE id = ?", operation); err != nil || form == nil {
			return err
		}
		return saveForm(tx, conversation, *form)
	})
}

func dequeue(tx *sql.Tx, conversation, operation string) error {
	found, err := column[int](tx, "DELETE FROM queue WHERE conversation = ? AND operation = ? RETURNING 1", conversation, operation)
	if err == nil && len(found) == 0 {
		return ErrNotQueued
	}
	return err
}
