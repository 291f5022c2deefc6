package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"time"

	"turnview/session/internal/gramindex"
)

// The search index is made of shards, each of a few megabytes of text. A shard never changes: it is
// dropped, and its items wait to be indexed again. So no write depends on how large the store is.

// A sharding says how much text goes into a shard, by the items' weight.
type sharding struct {
	// least is not worth a shard yet, since search reads that much in a few milliseconds.
	least int
	// full ends a shard. Those of under half that are joined once they would fill one.
	full int
}

const (
	fullShard = 2 << 20
	// An item weighs its bytes and itemWeight more, so that a shard is full before it runs out of slots.
	itemWeight = fullShard / gramindex.MaxTexts
)

var usualSharding = sharding{least: 128 << 10, full: fullShard}

// searchedKinds is the condition that an item is one that search looks in.
const searchedKinds = " kind IN ('prompt', 'answer', 'tool', 'steer') "

// indexable joins the items that wait for the index, and leaves out those that may yet change or go.
const indexable = ` unindexed CROSS JOIN items ON items.id = item CROSS JOIN turns ON turns.id = turn
	WHERE status != 'running' AND conversation` + visible

// Index adds the turns that have ended to the search index, in short writes, until ctx ends. It leaves
// the work to another process that is at it. Search is right without it, but has to read what is not indexed.
func (s *Store) Index(ctx context.Context) error { return s.index(ctx, math.MaxInt) }

func (s *Store) index(ctx context.Context, mostShards int) error {
	indexing := s.lock("index")
	if held, err := acquire(ctx, indexing, 0); !held {
		return err
	}
	defer release(indexing)
	if err := s.leaveOldIndex(ctx); err != nil {
		return err
	}
	var builder *gramindex.Builder
	for written := 0; written < mostShards && ctx.Err() == nil; written++ {
		next, err := s.nextShard(ctx)
		if err != nil || next.weight < s.sharding.least {
			return err
		}
		if builder == nil {
			builder = new(gramindex.Builder)
		}
		groups, err := s.build(ctx, builder, next)
		if err != nil {
			return s.explain(err)
		}
		if err := s.writeUntil(ctx, func(tx *sql.Tx) error { return insertShard(tx, next, groups) }); err != nil {
			return err
		}
	}
	return nil
}

// A batch is the items of one shard, in order.
type batch struct {
	members []member
	weight  int
}

// nextShard returns the first of the waiting items. If the small shards would fill one with them, it drops those first.
func (s *Store) nextShard(ctx context.Context) (batch, error) {
	next, err := s.waiting()
	if err != nil || next.weight < s.sharding.least || next.weight >= s.sharding.full {
		return next, s.explain(err)
	}
	var small []int64
	var shard int64
	var weight int
	total := next.weight
	err = each(s.db, "SELECT id, weight FROM shards WHERE weight < ? ORDER BY id DESC", []any{s.sharding.full / 2}, []any{&shard, &weight}, func() {
		if total < s.sharding.full {
			small, total = append(small, shard), total+weight
		}
	})
	if err != nil || total < s.sharding.full {
		return next, s.explain(err)
	}
	if err := s.dropShards(ctx, small); err != nil {
		return batch{}, err
	}
	next, err = s.waiting()
	return next, s.explain(err)
}

func (s *Store) waiting() (next batch, err error) {
	rows, err := s.db.Query(`SELECT item, turn, octet_length(subject) + (SELECT total(octet_length(text)) FROM pieces WHERE pieces.item = items.id)
		FROM` + indexable + "ORDER BY item")
	if err != nil {
		return next, err
	}
	defer func() { _ = rows.Close() }()
	for next.weight < s.sharding.full && rows.Next() {
		var m member
		var size float64
		if err := rows.Scan(&m.item, &m.turn, &size); err != nil {
			return next, err
		}
		next.members = append(next.members, m)
		next.weight += int(size) + itemWeight
	}
	return next, rows.Err()
}

func (s *Store) build(ctx context.Context, builder *gramindex.Builder, of batch) ([][]byte, error) {
	texts, err := s.prepareTexts(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = texts.Close() }()
	f := folder{}
	for _, m := range of.members {
		text, err := texts.of(m.item)
		if err != nil {
			return nil, err
		}
		builder.Add(f.fold(text.inBothForms()))
	}
	return builder.Finish(), nil
}

// insertShard writes nothing if a conversation that is in the shard has been deleted since it was read.
func insertShard(tx *sql.Tx, of batch, groups [][]byte) error {
	items := itemList(of.members)
	var stillWaiting int
	err := tx.QueryRow("SELECT count(*) FROM"+indexable+"AND item IN (SELECT value FROM json_each(?))", items).Scan(&stillWaiting)
	if err != nil || stillWaiting < len(of.members) {
		return err
	}
	var shard int64
	first, last := of.members[0].item, of.members[len(of.members)-1].item
	if err := tx.QueryRow("INSERT INTO shards (first_item, last_item, weight) VALUES (?, ?, ?) RETURNING id", first, last, of.weight).Scan(&shard); err != nil {
		return err
	}
	if err := exec(tx, "INSERT INTO shard_members VALUES (?, ?)", shard, encodeMembers(of.members)); err != nil {
		return err
	}
	if err := exec(tx, "INSERT INTO shard_turns SELECT DISTINCT turn, ? FROM items WHERE id IN (SELECT value FROM json_each(?))", shard, items); err != nil {
		return err
	}
	insert, err := tx.Prepare("INSERT INTO shard_groups VALUES (?, ?)")
	if err != nil {
		return err
	}
	defer func() { _ = insert.Close() }()
	for number, group := range groups {
		if len(group) == 0 {
			continue
		}
		if _, err := insert.Exec(groupID(shard, number), group); err != nil {
			return err
		}
	}
	return exec(tx, "DELETE FROM unindexed WHERE item IN (SELECT value FROM json_each(?))", items)
}

// dropShards takes shards out of the index, one in a write, and has their items wait for it again.
func (s *Store) dropShards(ctx context.Context, shards []int64) error {
	for _, shard := range shards {
		if err := s.writeUntil(ctx, func(tx *sql.Tx) error { return dropShard(tx, shard) }); err != nil {
			return err
		}
		time.Sleep(stepPause)
	}
	return nil
}

func dropShard(tx *sql.Tx, shard int64) error {
	members, err := membersOf(tx, shard)
	if err != nil {
		return optional(err) // another process has dropped it
	}
	if err := exec(tx, "INSERT OR IGNORE INTO unindexed SELECT id FROM items WHERE id IN (SELECT value FROM json_each(?))", itemList(members)); err != nil {
		return err
	}
	if err := exec(tx, "DELETE FROM shard_groups WHERE id >= ? AND id < ?", groupID(shard, 0), groupID(shard+1, 0)); err != nil {
		return err
	}
	return exec(tx, "DELETE FROM shards WHERE id = ?", shard)
}

// itemList is for SQLite's json_each.
func itemList(members []member) string {
	items := make([]int64, len(members))
	for i, m := range members {
		items[i] = m.item
	}
	list, _ := json.Marshal(items) // numbers cannot fail
	return string(list)
}
