package store

import (
	"context"
	"database/sql"
	"time"
)

// indexedAtOnce is in bytes of grams. It keeps each write short, for the sake of running turns.
const indexedAtOnce = 128 << 10

// Index adds the turns that have ended to the search index, in short writes,
// until ctx ends. Search is right without it, but has to read what is not indexed.
func (s *Store) Index(ctx context.Context) error {
	f := folder{}
	texts, err := s.prepareTexts(ctx)
	if err != nil {
		return s.explain(err)
	}
	defer func() { _ = texts.Close() }()
	for ctx.Err() == nil {
		items, err := column[int64](s.db, `SELECT item FROM unindexed CROSS JOIN items ON items.id = item CROSS JOIN turns ON turns.id = turn
			WHERE status != ? AND conversation`+visible+`ORDER BY item LIMIT ?`, Running, 4*candidatesAtOnce)
		if err != nil {
			return s.explain(err)
		}
		if len(items) == 0 {
			if more, err := s.unindexStale(ctx); err != nil || !more {
				return err
			}
			continue
		}
		var grams []string
		for size := 0; size < indexedAtOnce && len(grams) < len(items); size += len(grams[len(grams)-1]) {
			text, err := texts.of(items[len(grams)])
			if err != nil {
				return s.explain(err)
			}
			grams = append(grams, gramsOf(f.fold(text.inBothForms())))
		}
		if err := s.writeUntil(ctx, func(tx *sql.Tx) error { return index(tx, items, grams) }); err != nil {
			return err
		}
		if len(grams) < len(items) || len(items) == 4*candidatesAtOnce {
			time.Sleep(stepPause)
		}
	}
	return nil
}

func index(tx *sql.Tx, items []int64, grams []string) error {
	// Another process may have indexed or deleted an item since it was read.
	var waiting []int
	for i := range grams {
		if taken, err := column[int64](tx, "DELETE FROM unindexed WHERE item = ? RETURNING item", items[i]); err != nil {
			return err
		} else if len(taken) > 0 {
			waiting = append(waiting, i)
		}
	}
	for _, i := range waiting {
		if err := exec(tx, "INSERT INTO search (rowid, grams) VALUES (?, ?)", items[i], grams[i]); err != nil {
			return err
		}
	}
	return nil
}

// staleAnswers selects the answers that format 1 has indexed only as they were written, and not as they are shown.
const staleAnswers = "SELECT id FROM items WHERE kind = 'answer' AND id <= (SELECT last_item FROM stale_index)"

// unindexStale takes the newest of those out of the index, to be indexed again.
func (s *Store) unindexStale(ctx context.Context) (more bool, err error) {
	items, err := column[int64](s.db, staleAnswers+" ORDER BY id DESC LIMIT ?", candidatesAtOnce)
	if err != nil || len(items) == 0 {
		return false, s.explain(err)
	}
	defer time.Sleep(stepPause)
	return true, s.writeUntil(ctx, func(tx *sql.Tx) error {
		for _, item := range items {
			if err := exec(tx, "DELETE FROM search WHERE rowid = ?", item); err != nil {
				return err
			}
			if err := exec(tx, "INSERT OR IGNORE INTO unindexed SELECT id FROM items WHERE id = ?", item); err != nil {
				return err
			}
		}
		return exec(tx, "UPDATE stale_index SET last_item = min(last_item, ?)", items[len(items)-1]-1)
	})
}
