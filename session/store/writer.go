package store

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"turnview/session/agent"
)

// holdWait covers a holder that is just leaving, and a reader's brief test of the lock.
const holdWait = 2 * time.Second

// A Writer is the one process that may add turns to a conversation.
type Writer struct {
	store *Store
	id    string
	lock  *flock.Flock
}

// Lock names differ from each other, and from the store's own, in their endings.
func (s *Store) writerLock(id string) *flock.Flock  { return s.lock(id + ".writer") }
func (s *Store) runtimeLock(id string) *flock.Flock { return s.lock(id + ".runtime") }

// Hold makes the caller the conversation's Writer, whom others are told of as
// who. If there is one already, the error is a [Refusal] that names it.
func (s *Store) Hold(ctx context.Context, id, who string) (*Writer, error) {
	if _, err := s.Get(id); err != nil {
		return nil, err
	}
	w := &Writer{store: s, id: id, lock: s.writerLock(id)}
	if held, err := acquire(ctx, w.lock, holdWait); err != nil {
		return nil, err
	} else if !held {
		holder := "another process"
		_ = s.db.QueryRow("SELECT who FROM holders WHERE conversation = ?", id).Scan(&holder)
		return nil, refuse("the conversation is held by %s; until that lets go, it can only be read", holder)
	}
	if err := w.moveIn(ctx, fmt.Sprintf("%s (process %d)", who, os.Getpid())); err != nil {
		release(w.lock)
		return nil, err
	}
	return w, nil
}

func (w *Writer) moveIn(ctx context.Context, who string) error {
	// The keeper of a killed holder may still be ending that holder's agent.
	runtime := w.store.runtimeLock(w.id)
	if free, err := acquire(ctx, runtime, 3*holdWait); err != nil {
		return err
	} else if !free {
		return refuse("the conversation is held by an agent that an earlier Turnview is still stopping")
	}
	release(runtime)
	return w.store.change(func(tx *sql.Tx) error {
		if err := vacate(tx, w.id); err != nil {
			return err
		}
		return exec(tx, "INSERT INTO holders VALUES (?, ?, FALSE)", w.id, who)
	})
}

// vacate ends what a Writer has left. So a running turn always has a holder.
func vacate(tx *sql.Tx, id string) error {
	if err := exec(tx, "UPDATE turns SET status = ? WHERE conversation = ? AND status = ?", Interrupted, id, Running); err != nil {
		return err
	}
	return exec(tx, "DELETE FROM holders WHERE conversation = ?", id)
}

// recoverAbandoned vacates for each Writer that has died. It returns the
// conversations for which that could not be written, since a full disk must not stop reading.
func (s *Store) recoverAbandoned() map[string]bool {
	if s.dir == "" {
		return nil
	}
	left := map[string]bool{}
	ids, _ := column[string](s.db, "SELECT conversation FROM holders") // the caller's own query fails too
	for _, id := range ids {
		lock := s.writerLock(id)
		if dead, _ := lock.TryLock(); dead {
			left[id] = s.change(func(tx *sql.Tx) error { return vacate(tx, id) }) != nil
			release(lock)
		}
	}
	return left
}

// Close lets go of the conversation. A turn that has not been finished is interrupted.
func (w *Writer) Close() error {
	defer release(w.lock)
	return w.store.change(func(tx *sql.Tx) error { return vacate(tx, w.id) })
}

// Conversation returns what is stored now.
func (w *Writer) Conversation() (Conversation, error) { return w.store.Get(w.id) }

// Home says where the conversation's agent keeps its files and takes its lock.
func (w *Writer) Home() agent.Home {
	if w.lock == nil {
		return agent.Home{}
	}
	return agent.Home{Folder: w.store.folder(w.id), Lock: w.store.runtimeLock(w.id).Path()}
}

// SetNative stores what the agent has said of its session.
func (w *Writer) SetNative(native agent.Native) error {
	return w.store.update(w.id, "native_id = ?, record = ?", native.ID, w.store.portable(w.id, native.Record))
}

// portable makes a path in the conversation's folder relative, so that the store can be moved.
func (s *Store) portable(id, path string) string {
	if inside, err := filepath.Rel(s.folder(id), path); err == nil && filepath.IsLocal(inside) {
		return inside
	}
	return path
}

func (s *Store) located(id, portable string) string {
	if portable == "" || filepath.IsAbs(portable) {
		return portable
	}
	return filepath.Join(s.folder(id), portable)
}

// SetResident tells others whether a runtime is live.
func (w *Writer) SetResident(resident bool) error {
	return w.store.change(func(tx *sql.Tx) error {
		return exec(tx, "UPDATE holders SET runtime = ? WHERE conversation = ?", resident, w.id)
	})
}

// Accept commits a prompt as the next turn. The caller must finish the Recorder.
func (w *Writer) Accept(p Prompt) (*Recorder, error) {
	turn := Turn{Prompt: p.Text, Started: time.Now(), Status: Running, Delivery: Unsent, Fresh: p.Fresh}
	for _, image := range p.Images {
		turn.Items = append(turn.Items, Item{Kind: Image, Subject: image.Name})
	}
	if err := w.store.Attach(w.id, p.Images...); err != nil {
		return nil, err
	}
	op := p.operation(w.id)
	var turnID int64
	err := w.store.change(func(tx *sql.Tx) error {
		_, earlier, err := op.result(tx)
		if earlier > 0 {
			return refuse("the operation %q has been done, as turn %d", op.id, earlier)
		}
		if err == nil && p.Fresh {
			err = exec(tx, "UPDATE conversations SET native_id = '', record = '', context = 0 WHERE id = ?", w.id)
		}
		if err == nil {
			turnID, err = w.addTurn(tx, &turn)
		}
		if err != nil {
			return err
		}
		return op.record(tx, w.id, turn.Number)
	})
	if err != nil {
		return nil, err
	}
	return newRecorder(w.store, w.id, turnID, turn), nil
}

// Add commits a turn that has been held elsewhere as the next.
func (w *Writer) Add(turn Turn) error {
	turn.Mark.Record = w.store.portable(w.id, turn.Mark.Record)
	return w.store.change(func(tx *sql.Tx) error {
		_, err := w.addTurn(tx, &turn)
		return err
	})
}

// addTurn gives the turn its number.
func (w *Writer) addTurn(tx *sql.Tx, turn *Turn) (id int64, err error) {
	err = tx.QueryRow("SELECT ifnull(max(number), 0) + 1 FROM turns WHERE conversation = ?", w.id).Scan(&turn.Number)
	if err == nil {
		err = exec(tx, `UPDATE conversations SET name = iif(name = '', ?, name), updated = ?, archived = FALSE WHERE id = ?`,
			NameFrom(turn.Prompt), turn.Started.UnixMilli(), w.id)
	}
	if err != nil {
		return 0, err
	}
	return insertTurn(tx, w.id, *turn)
}
