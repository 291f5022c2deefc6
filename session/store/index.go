package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"
)

// indexedAtOnce is in bytes of grams. It keeps each write short, for the sake of running turns.
const indexedAtOnce = 256 << 10

// A batch is some items, with the grams of each.
type batch struct {
	items []int64
	grams []string
}

// Index adds the turns that have ended to the search index, in short writes,
// until ctx ends. Search is right without it, but has to read what is not indexed.
func (s *Store) Index(ctx context.Context) error {
	texts, err := s.prepareTexts(ctx)
	if err != nil {
		return s.explain(err)
	}
	defer func() { _ = texts.Close() }()
	for ctx.Err() == nil {
		items, err := column[int64](s.db, `SELECT item FROM unindexed CROSS JOIN items ON items.id = item CROSS JOIN turns ON turns.id = turn
			WHERE status != ? AND conversation`+visible+`ORDER BY item LIMIT ?`, Running, 32*candidatesAtOnce)
		if err != nil {
			return s.explain(err)
		}
		if len(items) > 0 {
			if err := s.indexItems(ctx, texts, items); err != nil {
				return err
			}
		} else if more, err := s.unindexStale(ctx); err != nil || !more {
			return err
		}
	}
	return nil
}

// indexItems works each batch out while the one before is being written.
func (s *Store) indexItems(ctx context.Context, texts itemTexts, items []int64) error {
	written := make(chan error, 1)
	written <- nil
	for len(items) > 0 && ctx.Err() == nil {
		next, err := firstBatch(texts, items)
		if err := cmp.Or(<-written, s.explain(err)); err != nil {
			return err
		}
		items = items[len(next.items):]
		isLast := len(items) == 0
		go func() {
			err := s.writeUntil(ctx, func(tx *sql.Tx) error { return index(tx, next.items, next.grams) })
			if !isLast {
				time.Sleep(stepPause)
			}
			written <- err
		}()
	}
	return <-written
}

func firstBatch(texts itemTexts, items []int64) (b batch, err error) {
	f := folder{}
	for size := 0; size < indexedAtOnce && len(b.items) < min(len(items), 4*candidatesAtOnce); {
		item := items[len(b.items)]
		text, err := texts.of(item)
		if err != nil {
			return b, err
		}
		grams := gramsOf(f.fold(text.inBothForms()))
		b.items, b.grams = append(b.items, item), append(b.grams, grams)
		size += len(grams)
	}
	return b, nil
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
