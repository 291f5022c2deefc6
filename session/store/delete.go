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
	if err != nil || len(ids) == 0 {
		return s.explain(err)
	}
	if err := s.leaveOldIndex(ctx); err != nil {
		return err
	}
	shards, err := column[int64](s.db, `SELECT DISTINCT shard FROM hidden
		CROSS JOIN turns USING (conversation) CROSS JOIN shard_turns ON turn = turns.id`)
	if err != nil {
		return s.explain(err)
	}
	if err := s.dropShards(ctx, shards); err != nil {
		return err
	}
	for _, id := range ids {
		if err := s.removeFiles(id); err != nil {
			return err
		}
		if err := s.writeInSteps(ctx, stoppable(ctx, func(tx *sql.Tx) (int, bool, error) { return erasePart(tx, id) })); err != nil {
			return err
		}
	}
	// No later sweep would know that the log still has to be emptied.
	if err := s.emptyLog(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	_ = s.index(ctx, len(shards)) // it puts back what other conversations had in those shards, which only makes search quicker
	return nil
}

// removeFiles comes first, since only the conversation's row tells a later sweep of them.
func (s *Store) removeFiles(id string) error {
	if s.dir == "" {
		return nil
	}
	for _, path := range []string{s.folder(id), s.writerLock(id).Path(), s.runtimeLock(id).Path(), s.filesLock(id).Path(), s.StartLock(id)} {
		if err := os.RemoveAll(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// erasePart deletes a few pieces of a conversation's last turn, or else a few of its items, or else that turn.
func erasePart(tx *sql.Tx, id string) (erased int, last bool, err error) {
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
		erased += size
	}
	return erased, false, err
}

// emptyLog removes the older copies of pages that the log has.
func (s *Store) emptyLog(ctx context.Context) error {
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
