package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"time"
)

// Delete removes a conversation, its part of the search index, and the agent's
// record if that is in our folder. It fails while there is a Writer.
func (s *Store) Delete(ctx context.Context, id string) error {
	w, err := s.Hold(ctx, id, "a deletion")
	if err != nil {
		return err
	}
	err = s.change(func(tx *sql.Tx) error { return exec(tx, "DELETE FROM conversations WHERE id = ?", id) })
	if err = errors.Join(err, w.Close()); err != nil || s.dir == "" {
		return err
	}
	return errors.Join(os.RemoveAll(s.folder(id)), os.Remove(s.writerLock(id).Path()), os.Remove(s.runtimeLock(id).Path()), s.purge(ctx))
}

// purge rewrites the index, which only marks what is deleted, and empties the log, which has older
// copies of pages. It works in short steps, for the sake of running turns.
func (s *Store) purge(ctx context.Context) error {
	// A negative amount starts a merge of everything, which positive ones carry on.
	for amount, working := -200, true; working; amount = 200 {
		err := s.write(func(tx *sql.Tx) error {
			var before, after int
			err := errors.Join(tx.QueryRow("SELECT total_changes()").Scan(&before),
				exec(tx, "INSERT INTO search (search, rank) VALUES ('merge', ?)", amount), tx.QueryRow("SELECT total_changes()").Scan(&after))
			working = after-before > 1
			return err
		})
		if err != nil {
			return err
		}
		time.Sleep(2 * lockPoll)
	}
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return s.explain(err)
	}
	// A checkpoint shuts writers out while it waits for readers. If it gives up, the log is overwritten later.
	_, err = conn.ExecContext(ctx, fmt.Sprintf("PRAGMA busy_timeout = 200; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = %d", busyWait.Milliseconds()))
	return s.explain(errors.Join(err, conn.Close()))
}
