package store

import (
	"database/sql"
	"errors"
	"time"
)

// Accept commits a prompt as the next turn. The caller must finish the Recorder.
func (w *Writer) Accept(p Prompt) (*Recorder, error) { return w.accept(p, false) }

// AcceptQueued is Accept for a prompt of the queue, which leaves that in the
// same step. It fails with [ErrNotQueued] if the prompt has been taken back.
func (w *Writer) AcceptQueued(p Prompt) (*Recorder, error) { return w.accept(p, true) }

func (w *Writer) accept(p Prompt, queued bool) (*Recorder, error) {
	turn := Turn{Prompt: p.Full(), Started: time.Now(), Status: Running, Delivery: Unsent, Fresh: p.Fresh}
	for _, image := range p.Images {
		turn.Items = append(turn.Items, Item{Kind: Image, Subject: image.Name})
	}
	if err := w.store.Attach(w.id, p.Images...); err != nil {
		return nil, err
	}
	op := p.operation(w.id)
	return w.begin(turn, func(tx *sql.Tx, number int) error {
		_, earlier, err := op.result(tx)
		if err != nil {
			return err
		}
		if earlier > 0 {
			return refuse("the operation %q has been done, as turn %d", op.id, earlier)
		}
		// An operation that was queued and is now sent directly must not be sent again.
		if err := dequeue(tx, w.id, p.Operation); err != nil && (queued || !errors.Is(err, ErrNotQueued)) {
			return err
		}
		if p.Fresh {
			if err := exec(tx, "UPDATE conversations SET native_id = '', record = '', context = 0 WHERE id = ?", w.id); err != nil {
				return err
			}
		}
		return errors.Join(sendComments(tx, w.id, number, p.Comments), op.record(tx, w.id, number))
	})
}

// AcceptFromAgent commits the start of a turn that the agent has begun. The caller must finish the Recorder.
func (w *Writer) AcceptFromAgent() (*Recorder, error) {
	turn := Turn{Started: time.Now(), Status: Running, Delivery: Received, ByAgent: true}
	return w.begin(turn, func(*sql.Tx, int) error { return nil })
}

// begin commits a running turn, together with what also writes.
func (w *Writer) begin(turn Turn, also func(tx *sql.Tx, number int) error) (*Recorder, error) {
	var items *itemWriter
	err := w.change(func(tx *sql.Tx) (err error) {
		if items, err = w.addTurn(tx, &turn); err != nil {
			return err
		}
		if err := items.writeAll(tx); err != nil {
			return err
		}
		return also(tx, turn.Number)
	})
	if err != nil {
		return nil, err
	}
	return newRecorder(w, items.turn, turn), nil
}

// Add commits a turn that has been held elsewhere as the next. A long one takes several
// steps, and counts as running until the last, so that a crash leaves it marked as interrupted.
func (w *Writer) Add(turn Turn) error {
	turn.Mark.Record = w.store.portable(w.id, turn.Mark.Record)
	status := turn.Status
	turn.Status = Running
	var items *itemWriter
	err := w.change(func(tx *sql.Tx) (err error) {
		if items, err = w.addTurn(tx, &turn); err == nil {
			_, _, err = items.writePart(tx) // no turn is seen without its prompt
		}
		return err
	})
	if err != nil {
		return err
	}
	return w.writeItems(items, listed(func(tx *sql.Tx) error {
		return exec(tx, "UPDATE turns SET status = ? WHERE id = ?", status, items.turn)
	}))
}

// addTurn gives the turn its number.
func (w *Writer) addTurn(tx *sql.Tx, turn *Turn) (*itemWriter, error) {
	err := tx.QueryRow("SELECT ifnull(max(number), 0) + 1 FROM turns WHERE conversation = ?", w.id).Scan(&turn.Number)
	if err != nil {
		return nil, err
	}
	err = exec(tx, `UPDATE conversations SET name = iif(name = '', ?, name), updated = ?, archived = FALSE WHERE id = ?`,
		NameFrom(turn.Prompt), turn.Started.UnixMilli(), w.id)
	if err != nil {
		return nil, err
	}
	return insertTurn(tx, w.id, *turn)
}
