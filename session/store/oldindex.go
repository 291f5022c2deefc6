package store

import (
	"context"
	"database/sql"
)

// Format 1 had one FTS5 index of everything. To take no time, the migration only sets its pages aside
// in old_index, and notes in stale_index the last item that it had. The rest follows in steps.

// leaveOldIndex erases the old index, and has the items that were in it wait for the new one.
func (s *Store) leaveOldIndex(ctx context.Context) error {
	var isLeft bool
	err := s.db.QueryRow("SELECT last_item = 0 AND NOT EXISTS (SELECT * FROM old_index) FROM stale_index").Scan(&isLeft)
	if err != nil || isLeft {
		return s.explain(err)
	}
	return s.writeInSteps(ctx, stoppable(ctx, func(tx *sql.Tx) (size int, last bool, err error) {
		const pagesAtOnce, pageSize, itemsAtOnce = 32, 4096, 256
		pages, err := column[int64](tx, "DELETE FROM old_index WHERE id IN (SELECT id FROM old_index LIMIT ?) RETURNING id", pagesAtOnce)
		if err != nil || len(pages) > 0 {
			return len(pages) * pageSize, false, err
		}
		var newest int64
		if err := tx.QueryRow("SELECT last_item FROM stale_index").Scan(&newest); err != nil {
			return 0, false, err
		}
		left := max(newest-itemsAtOnce, 0)
		if err := exec(tx, "INSERT OR IGNORE INTO unindexed SELECT id FROM items WHERE id > ? AND id <= ? AND"+searchedKinds, left, newest); err != nil {
			return 0, false, err
		}
		return 0, left == 0, exec(tx, "UPDATE stale_index SET last_item = ?", left)
	}))
}
