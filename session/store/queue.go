package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"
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

// enqueueWait is short, since the Writer has a running turn to attend to.
const enqueueWait = 2 * time.Second

// Enqueue commits a prompt to the end of the queue. A repeat of its operation adds nothing.
func (w *Writer) Enqueue(p Prompt) error {
	ctx, cancel := context.WithTimeout(w.held, enqueueWait)
	defer cancel()
	return w.store.enqueue(ctx, w.id, p, func(tx *sql.Tx, operation string, _ bool) error {
		return exec(tx, "UPDATE queue SET held = FALSE, parked = FALSE WHERE operation = ? AND parked", operation)
	})
}

// PutBack makes a prompt that was never sent the first of the queue, and holds the queue.
func (w *Writer) PutBack(p Prompt) error {
	p.Operation = "" // the turn that did not send it has that
	return w.store.enqueue(w.held, w.id, p, func(tx *sql.Tx, operation string, _ bool) error {
		return errors.Join(
			exec(tx, "UPDATE queue SET id = (SELECT min(id) - 1 FROM queue) WHERE operation = ?", operation),
			exec(tx, "UPDATE queue SET held = TRUE WHERE conversation = ?", w.id))
	})
}

// Park keeps a prompt that is on its way to a Writer as a held one, unless its operation is
// stored already. If the Writer then accepts or queues it, it is that prompt. So it is neither lost nor sent twice.
func (s *Store) Park(conversation string, p Prompt) error {
	ctx, cancel := context.WithTimeout(context.Background(), busyWait)
	defer cancel()
	return s.enqueue(ctx, conversation, p, func(tx *sql.Tx, operation string, added bool) error {
		return exec(tx, "UPDATE queue SET held = TRUE, parked = TRUE WHERE operation = ? AND ?", operation, added)
	})
}

// enqueue calls then in the same transaction, and tells it whether the prompt was new.
func (s *Store) enqueue(ctx context.Context, conversation string, p Prompt, then func(tx *sql.Tx, operation string, added bool) error) error {
	if err := s.Attach(conversation, p.Images...); err != nil {
		return err
	}
	p.Operation = cmp.Or(p.Operation, NewID())
	op := p.operation(conversation)
	var images []string
	for _, image := range p.Images {
		images = append(images, image.Name)
	}
	return s.writeUntil(ctx, listed(func(tx *sql.Tx) error {
		known, _, err := op.result(tx)
		if err != nil {
			return err
		}
		if known != "" {
			return then(tx, p.Operation, false)
		}
		err = exec(tx, "INSERT INTO queue (conversation, operation, text, images, fresh, compact) VALUES (?, ?, ?, ?, ?, ?)",
			conversation, p.Operation, p.Text, strings.Join(images, "\n"), p.Fresh, p.Compact)
		if err != nil {
			return err
		}
		return errors.Join(op.record(tx, conversation, 0), then(tx, p.Operation, true))
	}))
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

// TakeBack removes a queued prompt. If draft is not nil it becomes the
// conversation's unsent prompt in the same step, so that no crash loses the text.
func (s *Store) TakeBack(conversation, operation string, draft *PlacedForm) error {
	return s.change(func(tx *sql.Tx) error {
		if err := dequeue(tx, conversation, operation); err != nil {
			return err
		}
		if err := exec(tx, "DELETE FROM operations WHERE id = ?", operation); err != nil || draft == nil {
			return err
		}
		return saveDraft(tx, conversation, *draft)
	})
}

// EditQueued changes a queued prompt's text, and leaves it its place.
// The prompt gets another operation id, so that a Writer that has read the old text cannot send that.
func (s *Store) EditQueued(conversation, operation, text string) error {
	return s.change(func(tx *sql.Tx) error {
		edited := Prompt{Operation: NewID(), Text: text}
		images, err := column[string](tx, "UPDATE queue SET operation = ?, text = ? WHERE conversation = ? AND operation = ? RETURNING images",
			edited.Operation, text, conversation, operation)
		if err != nil {
			return err
		}
		if len(images) == 0 {
			return ErrNotQueued
		}
		for _, name := range splitNames(images[0]) {
			edited.Images = append(edited.Images, Attachment{Name: name})
		}
		return edited.operation(conversation).record(tx, conversation, 0)
	})
}

func dequeue(tx *sql.Tx, conversation, operation string) error {
	found, err := column[int](tx, "DELETE FROM queue WHERE conversation = ? AND operation = ? RETURNING 1", conversation, operation)
	if err == nil && len(found) == 0 {
		return ErrNotQueued
	}
	return err
}
