package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"slices"

	"turnview/session/internal/gramindex"
)

// A member is an item in a shard. Its turn is there for queries whose words may be in different items.
type member struct{ item, turn int64 }

func groupID(shard int64, group int) int64 { return shard<<gramindex.GroupBits | int64(group) }

// encodeMembers writes each item and turn as a varint of its distance from the one before.
func encodeMembers(members []member) (data []byte) {
	var previous member
	for _, m := range members {
		data = binary.AppendVarint(data, m.item-previous.item)
		data = binary.AppendVarint(data, m.turn-previous.turn)
		previous = m
	}
	return data
}

func membersOf(tx *sql.Tx, shard int64) (members []member, err error) {
	var data []byte
	if err := tx.QueryRow("SELECT members FROM shard_members WHERE shard = ?", shard).Scan(&data); err != nil {
		return nil, err
	}
	var m member
	for len(data) > 0 {
		for _, field := range []*int64{&m.item, &m.turn} {
			distance, size := binary.Varint(data)
			if size <= 0 {
				return nil, gramindex.ErrDamaged
			}
			*field, data = *field+distance, data[size:]
		}
		members = append(members, m)
	}
	return members, nil
}

// candidates returns the last items below before that may match, up to limit of them, the last first.
func (s *Store) candidates(ctx context.Context, query *gramindex.Query, before int64, limit int) (found []member, err error) {
	// In one transaction, no item is missed on its way into a shard or out of one.
	tx, err := s.db.BeginTx(context.WithoutCancel(ctx), &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }()
	var m member
	err = each(tx, `SELECT * FROM (SELECT item, turn FROM unindexed CROSS JOIN items ON id = item WHERE item < ?1 ORDER BY item DESC LIMIT ?2)
		UNION SELECT * FROM (SELECT id, turn FROM items WHERE id <= min(?1 - 1, (SELECT last_item FROM stale_index)) AND`+searchedKinds+`ORDER BY id DESC LIMIT ?2)`,
		[]any{before, limit}, []any{&m.item, &m.turn}, func() { found = append(found, m) })
	if err != nil {
		return nil, err
	}
	shards, err := shardsBelow(tx, before)
	if err != nil {
		return nil, err
	}
	groups, err := tx.Prepare("SELECT postings FROM shard_groups WHERE id = ?")
	if err != nil {
		return nil, err
	}
	defer func() { _ = groups.Close() }()
	for _, shard := range shards {
		if len(found) >= limit {
			if found = lastOf(found, limit); found[limit-1].item > shard.lastItem {
				break
			}
		}
		matching, err := matchShard(tx, groups, shard.id, query)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(matching, func(m member) bool { return m.item >= before })...)
	}
	return lastOf(found, limit), nil
}

func lastOf(members []member, limit int) []member {
	slices.SortFunc(members, func(a, b member) int { return cmp.Compare(b.item, a.item) })
	return members[:min(len(members), limit)]
}

type shardRange struct{ id, lastItem int64 }

// shardsBelow returns the shards that have an item below before, those with the latest items first.
func shardsBelow(tx *sql.Tx, before int64) (shards []shardRange, err error) {
	var shard shardRange
	err = each(tx, "SELECT id, last_item FROM shards WHERE first_item < ? ORDER BY last_item DESC",
		[]any{before}, []any{&shard.id, &shard.lastItem}, func() { shards = append(shards, shard) })
	return shards, err
}

func matchShard(tx *sql.Tx, groups *sql.Stmt, shard int64, query *gramindex.Query) (matching []member, err error) {
	slots, err := query.Slots(func(group int) (postings []byte, err error) {
		err = groups.QueryRow(groupID(shard, group)).Scan(&postings)
		return postings, optional(err)
	})
	if err != nil || len(slots) == 0 {
		return nil, err
	}
	members, err := membersOf(tx, shard)
	if err != nil {
		return nil, err
	}
	for _, slot := range slots {
		if slot >= len(members) {
			return nil, gramindex.ErrDamaged
		}
		matching = append(matching, members[slot])
	}
	return matching, nil
}
