package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"time"
)

// A conversation is hidden while it is written or erased in steps. No query returns a
// hidden one, so an import or a delete is seen whole or not at all. Whoever writes or
// erases one holds the import lock; one that is found while that is free was left by a crash.

// visible is the condition that a conversation's id names one that is not hidden.
const visible = " NOT IN (SELECT conversation FROM hidden) "

// Delete removes a conversation, its part of the search index, and the agent's
// record if that is in our folder. It fails while there is a Writer.
func (s *Store) Delete(ctx context.Context, id string) error {
	w, err := s.Hold(ctx, id, "a deletion")
	if err != nil {
		return err
	}
	err = s.change(func(tx *sql.Tx) error { return exec(tx, "INSERT INTO hidden VALUES (?)", id) })
	if err = errors.Join(err, w.Close()); err != nil {
		return err
	}
	return s.sweepWithin(ctx, busyWait)
}

// Sweep erases what a killed import, fork or delete has left. It is cheap when there is nothing.
func (s *Store) Sweep(ctx context.Context) error { return s.sweepWithin(ctx, 0) }

// sweepWithin leaves the work to a later sweep if an import goes on for longer than patience.
func (s *Store) sweepWithin(ctx context.Context, patience time.Duration) error {
	if ids, err := column[string](s.db, "SELECT conversation FROM hidden"); len(ids) == 0 || s.CheckWritable() != nil {
		return s.explain(err)
	}
	importing := s.lock("import")
	if held, err := acquire(ctx, importing, patience); !held {
		return err
	}
	defer release(importing)
	return s.eraseHidden(ctx)
}

// eraseHidden needs the import lock.
func (s *Store) eraseHidden(ctx context.Context) error {
	ids, err := column[string](s.db, "SELECT conversation FROM hidden")
	if len(ids) == 0 {
		return s.explain(err)
	}
	for _, id := range ids {
		if err := s.erase(ctx, id); err != nil {
			return err
		}
	}
	return s.purge(ctx)
}

// erase removes the files first, since only the conversation's row tells a later sweep of them.
func (s *Store) erase(ctx context.Context, id string) error {
	if s.dir != "" {
		for _, path := range []string{s.folder(id), s.writerLock(id).Path(), s.runtimeLock(id).Path(), s.StartLock(id)} {
			if err := os.RemoveAll(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return s.writeInSteps(ctx, stoppable(ctx, func(tx *sql.Tx) (int, bool, error) { return erasePart(tx, id) }))
}

// erasePart deletes a few pieces of a conversation's last turn, or else a few of its items, or else that turn.
func erasePart(tx *sql.Tx, id string) (bytes int, last bool, err error) {
	turns, err := column[int64](tx, "SELECT id FROM turns WHERE conversation = ? ORDER BY number DESC LIMIT 1", id)
	if err != nil {
		return 0, false, err
	}
	if len(turns) == 0 {
		return 0, true, exec(tx, "DELETE FROM conversations WHERE id = ?", id)
	}
	const someItems = "SELECT id FROM items WHERE turn = ? ORDER BY position DESC LIMIT 16"
	sizes, err := column[int](tx, "DELETE FROM pieces WHERE id IN (SELECT id FROM pieces WHERE item IN ("+someItems+") LIMIT 4) RETURNING octet_length(text)", turns[0])
	if err == nil && len(sizes) == 0 {
		sizes, err = column[int](tx, "DELETE FROM items WHERE id IN ("+someItems+") RETURNING octet_length(subject)", turns[0])
	}
	if err == nil && len(sizes) == 0 {
		err = exec(tx, "DELETE FROM turns WHERE id = ?", turns[0])
	}
	for _, size := range sizes {
		bytes += size
	}
	return bytes, false, err
}

// purge rewrites the index, which only marks what is deleted, and empties the log, which has older copies of pages.
func (s *Store) purge(ctx context.Context) error {
	// A negative number of pages starts a merge of everything, and positive ones carry it on.
	pages := -mergedAtOnce
	err := s.writeInSteps(ctx, func(tx *sql.Tx) (int, bool, error) {
		var before, after int
		err := errors.Join(
			tx.QueryRow("SELECT total_changes()").Scan(&before),
			exec(tx, "INSERT INTO search (search, rank) VALUES ('merge', ?)", pages),
			tx.QueryRow("SELECT total_changes()").Scan(&after))
		pages = mergedAtOnce
		return 0, after-before <= 1, err
	})
	if err != nil {
		return err
	}
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return s.explain(err)
	}
	// A checkpoint shuts writers out while it waits for readers. If it gives up, the log is overwritten later.
	err = setBusyTimeout(conn, 2*stepTime)
	if err == nil {
		_, err = conn.ExecContext(ctx, "PRAGMA wal_checkpoint(PASSIVE); PRAGMA wal_checkpoint(TRUNCATE)")
	}
	return s.explain(errors.Join(err, setBusyTimeout(conn, busyWait), conn.Close()))
}

// mergedAtOnce is in pages of the index.
const mergedAtOnce = 16
