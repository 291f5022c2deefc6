package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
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
	// held is the context that Hold was given. Until it ends, a write waits for a busy store.
	held context.Context
}

// Lock names differ from each other, and from the store's own, in their endings.
func (s *Store) writerLock(id string) *flock.Flock  { return s.lock(id + ".writer") }
func (s *Store) runtimeLock(id string) *flock.Flock { return s.lock(id + ".runtime") }

// StartLock returns the file that a process locks while it starts a runner for the conversation.
func (s *Store) StartLock(id string) string { return s.lock(id + ".start").Path() }

// Hold makes the caller the conversation's Writer, whom others are told of as
// who. If there is one already, the error is a [Refusal] that names it.
func (s *Store) Hold(ctx context.Context, id, who string) (*Writer, error) {
	return s.hold(ctx, id, who, false)
}

// HoldAsRunner is Hold for a detached process, whose turns outlive its clients.
func (s *Store) HoldAsRunner(ctx context.Context, id string) (*Writer, error) {
	return s.hold(ctx, id, "a runner", true)
}

func (s *Store) hold(ctx context.Context, id, who string, runner bool) (*Writer, error) {
	if _, err := s.Get(id); err != nil {
		return nil, err
	}
	if err := s.CheckWritable(); err != nil {
		return nil, err
	}
	w := &Writer{store: s, id: id, lock: s.writerLock(id), held: ctx}
	if held, err := acquire(ctx, w.lock, holdWait); err != nil {
		return nil, err
	} else if !held {
		return nil, s.nameHolder(id)
	}
	if err := w.moveIn(ctx, fmt.Sprintf("%s (process %d)", who, os.Getpid()), runner); err != nil {
		release(w.lock)
		return nil, err
	}
	return w, nil
}

func (s *Store) nameHolder(id string) error {
	c, _ := s.Get(id) // without it, the refusal only says less
	if c.Runner != 0 {
		return refuse("the conversation is held by %s; use “send --detach” to queue a prompt there, or “watch”, “cancel” or “stop”", c.Holder)
	}
	return refuse("the conversation is held by %s; until that lets go, it can only be read", cmp.Or(c.Holder, "another process"))
}

func (w *Writer) moveIn(ctx context.Context, who string, runner bool) error {
	// The keeper of a killed holder may still be ending that holder's agent.
	if _, err := w.store.AwaitAgent(ctx, w.id); err != nil {
		return err
	}
	return w.change(func(tx *sql.Tx) error {
		if err := vacateDead(tx, w.id); err != nil {
			return err
		}
		if err := exec(tx, "INSERT INTO holders VALUES (?, ?, FALSE)", w.id, who); err != nil || !runner {
			return err
		}
		return exec(tx, "INSERT INTO runners VALUES (?, ?)", w.id, os.Getpid())
	})
}

// patience returns a context for the wait for a busy store. Once the Writer's own
// has ended it gives a last short wait, so that an interrupted turn is still saved.
func (w *Writer) patience() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	stop := context.AfterFunc(w.held, func() { time.AfterFunc(holdWait, cancel) })
	return ctx, func() {
		stop()
		cancel()
	}
}

func (w *Writer) change(work writeFunc) error {
	ctx, cancel := w.patience()
	defer cancel()
	return w.store.writeUntil(ctx, listed(work))
}

// writeItems writes items in steps, and runs finish in the last step.
func (w *Writer) writeItems(items *itemWriter, finish writeFunc) error {
	ctx, cancel := w.patience()
	defer cancel()
	return w.store.writeInSteps(ctx, func(tx *sql.Tx) (int, bool, error) {
		size, last, err := items.writePart(tx)
		if last && err == nil {
			err = finish(tx)
		}
		return size, last, err
	})
}

// vacateDead is vacate for a Writer that has died, if one has. Its queue then waits for the person.
func vacateDead(tx *sql.Tx, id string) error {
	err := exec(tx, "UPDATE queue SET held = TRUE WHERE conversation = ? AND conversation IN (SELECT conversation FROM holders)", id)
	if err != nil {
		return err
	}
	return vacate(tx, id)
}

// vacate ends what a Writer has left. So a running turn always has a holder.
func vacate(tx *sql.Tx, id string) error {
	if err := exec(tx, "UPDATE turns SET status = ? WHERE conversation = ? AND status = ?", Interrupted, id, Running); err != nil {
		return err
	}
	return exec(tx, "DELETE FROM holders WHERE conversation = ?", id)
}

// recoverAbandoned vacates for each Writer that has died. It returns the
// conversations for which that could not be written, since a full disk or a busy store must not stop reading.
func (s *Store) recoverAbandoned() map[string]bool {
	if s.dir == "" {
		return nil
	}
	left := map[string]bool{}
	ids, _ := column[string](s.db, "SELECT conversation FROM holders") // the caller's own query fails too
	noWait, cancel := context.WithCancel(context.Background())
	cancel()
	for _, id := range ids {
		lock := s.writerLock(id)
		// A copy of a store may lack the lock's file, and be unable to make it.
		if free, err := lock.TryLock(); free || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.EROFS) {
			left[id] = s.writeUntil(noWait, listed(func(tx *sql.Tx) error { return vacateDead(tx, id) })) != nil
			release(lock)
		}
	}
	return left
}

// Close lets go of the conversation. A turn that has not been finished is interrupted.
func (w *Writer) Close() error {
	defer release(w.lock)
	return w.change(func(tx *sql.Tx) error { return vacate(tx, w.id) })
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
	return w.change(updating(w.id, "native_id = ?, record = ?", native.ID, w.store.portable(w.id, native.Record)))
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
	return w.change(func(tx *sql.Tx) error {
		return exec(tx, "UPDATE holders SET runtime = ? WHERE conversation = ?", resident, w.id)
	})
}
