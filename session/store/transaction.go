package store

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"time"

	codes "modernc.org/sqlite/lib"
)

const (
	// busyWait bounds an ordinary wait for another process's write. A turn's own writes wait longer.
	busyWait = 30 * time.Second
	// busyRound is how long SQLite waits for the write lock before we ask again. Left
	// alone it asks less and less often, and would miss the pauses between steps.
	busyRound = 10 * time.Millisecond

	// A long write goes in steps, each a transaction. A step ends after stepTime or
	// stepBytes, and stepPause then lets other writers in.
	stepTime  = 40 * time.Millisecond
	stepBytes = 1 << 20
	stepPause = 8 * time.Millisecond
)

// A writeFunc is the body of one transaction.
type writeFunc func(*sql.Tx) error

// write runs one transaction, and waits up to busyWait for its turn.
func (s *Store) write(work writeFunc) error {
	ctx, cancel := context.WithTimeout(context.Background(), busyWait)
	defer cancel()
	return s.writeUntil(ctx, work)
}

// change is a write that shows in the list of conversations.
func (s *Store) change(work writeFunc) error { return s.write(listed(work)) }

// listed makes a write count as a new [Store.Revision].
func listed(work writeFunc) writeFunc {
	return func(tx *sql.Tx) error {
		if err := work(tx); err != nil {
			return err
		}
		return exec(tx, "UPDATE revision SET number = number + 1")
	}
}

// writeUntil waits for a busy store until ctx ends. It tries once even if ctx has ended.
func (s *Store) writeUntil(ctx context.Context, work writeFunc) error {
	for {
		if err := s.CheckWritable(); err != nil {
			return err
		}
		busy, err := s.tryWrite(work)
		if !busy || ctx.Err() != nil {
			return s.explain(err)
		}
	}
}

// CheckWritable says why nothing can be stored, if that is known without trying.
func (s *Store) CheckWritable() error {
	if err := s.unwritable.Load(); err != nil {
		return *err
	}
	if s.file == nil {
		return nil
	}
	// SQLite would go on writing to a file that has been removed, and report success.
	if now, err := os.Stat(s.Path()); err != nil || !os.SameFile(now, s.file) {
		return refuse("%s has been removed or replaced, so nothing more can be stored; put it back, or start Turnview again", s.Path())
	}
	return nil
}

// tryWrite reports busy if it could not begin, in which case work has not been called.
func (s *Store) tryWrite(work writeFunc) (busy bool, err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	ctx := context.Background()
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer func() { _ = conn.Close() }()
	if err := setBusyTimeout(conn, busyRound); err != nil {
		return false, err
	}
	defer func() { _ = setBusyTimeout(conn, busyWait) }() // for the reads that use the connection next
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return hasCode(err, codes.SQLITE_BUSY), err
	}
	defer func() { _ = tx.Rollback() }()

	// A newer Turnview may have migrated the store since we opened it.
	var version int
	if err := tx.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return false, err
	}
	if version > len(s.migrations) {
		return false, newer(version)
	}
	if err := work(tx); err != nil {
		return false, err
	}
	return false, tx.Commit()
}

func setBusyTimeout(conn *sql.Conn, wait time.Duration) error {
	_, err := conn.ExecContext(context.Background(), fmt.Sprintf("PRAGMA busy_timeout = %d", wait.Milliseconds()))
	return err
}

// A partFunc writes the next small part of a long write. It returns the part's size, and whether it was the last.
type partFunc func(*sql.Tx) (bytes int, last bool, err error)

// writeInSteps calls part until the last, in as many short transactions as that takes.
// Like writeUntil it waits for a busy store until ctx ends.
func (s *Store) writeInSteps(ctx context.Context, part partFunc) error {
	for {
		var last bool
		err := s.writeUntil(ctx, func(tx *sql.Tx) error {
			began := time.Now()
			for written := 0; !last && written < stepBytes && time.Since(began) < stepTime; {
				var size int
				var err error
				if size, last, err = part(tx); err != nil {
					return err
				}
				written += size
			}
			return nil
		})
		if err != nil || last {
			return err
		}
		time.Sleep(stepPause)
	}
}

// stoppable makes a long write stop when ctx ends, and not only its wait for the store.
func stoppable(ctx context.Context, part partFunc) partFunc {
	return func(tx *sql.Tx) (int, bool, error) {
		if ctx.Err() != nil {
			return 0, false, context.Cause(ctx)
		}
		return part(tx)
	}
}
