package store

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"slices"
)

// Branches are conversations that begin with the same turns, and are listed as one. Their tree has the id of the first.

// JoinTree makes some conversations branches of the first's tree, and with them all that are branches of theirs.
func (s *Store) JoinTree(ids ...string) error {
	return s.change(func(tx *sql.Tx) error {
		trees, err := column[string](tx, "SELECT tree FROM branches WHERE conversation = ?", ids[0])
		tree := append(trees, ids[0])[0]
		for _, id := range ids {
			err = errors.Join(err,
				exec(tx, "UPDATE branches SET tree = ? WHERE tree = (SELECT tree FROM branches WHERE conversation = ?)", tree, id),
				exec(tx, "INSERT OR IGNORE INTO branches VALUES (?, ?)", id, tree))
		}
		return err
	})
}

// Prefer makes a branch the one of its tree that was used last, which stands for the tree in the list.
func (s *Store) Prefer(id string) error {
	return s.change(func(tx *sql.Tx) error {
		return exec(tx, `UPDATE conversations SET updated = max(updated, 1 + (SELECT ifnull(max(updated), 0) FROM conversations WHERE id`+inTree+`AND id != ?)) WHERE id = ?`, id, id, id, id)
	})
}

// inTree is the condition that a conversation's id is a given one, or that of another of its branches. It takes that id twice.
const inTree = " IN (SELECT ? UNION SELECT conversation FROM branches WHERE tree = (SELECT tree FROM branches WHERE conversation = ?)) "

// A Branch is one of a tree's conversations.
type Branch struct {
	ID, Agent string
	Turns     []Step
}

// A Step is a turn, as far as a tree shows it.
type Step struct {
	// Key is the same for all copies of a turn.
	Key string
	// Heading is the start of its prompt.
	Heading string
}

// Shares returns how many turns two branches have in common.
func (b Branch) Shares(other Branch) (count int) {
	for count < min(len(b.Turns), len(other.Turns)) && b.Turns[count] == other.Turns[count] {
		count++
	}
	return count
}

// A Tree is a conversation's branches, the oldest first. One that has none is alone in its Tree.
type Tree []Branch

// Tree returns a conversation's.
func (s *Store) Tree(conversation string) (tree Tree, err error) {
	var id, agent, heading string
	var started, duration sql.NullInt64
	err = each(s.db, `SELECT c.id, c.agent, started, duration, ifnull((SELECT substr(text, 1, 200) FROM pieces WHERE item = items.id ORDER BY id LIMIT 1), '')
		FROM conversations c LEFT JOIN turns ON turns.conversation = c.id LEFT JOIN items ON items.turn = turns.id AND position = 0
		WHERE c.id`+inTree+`AND c.id`+visible+`ORDER BY c.rowid, number`, []any{conversation, conversation},
		[]any{&id, &agent, &started, &duration, &heading}, func() {
			if len(tree) == 0 || tree[len(tree)-1].ID != id {
				tree = append(tree, Branch{ID: id, Agent: agent})
			}
			if last := &tree[len(tree)-1]; started.Valid {
				last.Turns = append(last.Turns, Step{fmt.Sprint(started.Int64, " ", duration.Int64), NameFrom(heading)})
			}
		})
	return tree, s.explain(err)
}

// Find returns a branch by its id, or the zero Branch.
func (t Tree) Find(id string) Branch {
	if i := slices.IndexFunc(t, func(b Branch) bool { return b.ID == id }); i >= 0 {
		return t[i]
	}
	return Branch{}
}

// Alternatives returns one branch for each way in which a turn of a branch has gone, the oldest first, and the index of its own.
// A branch that ends before that turn counts as a way too.
func (t Tree) Alternatives(id string, turn int) (ways []Branch, own int) {
	mine := t.Find(id)
	for _, b := range t {
		if b.Shares(mine) < turn-1 {
			continue
		}
		i := slices.IndexFunc(ways, func(way Branch) bool { return way.Shares(b) >= turn })
		if i < 0 {
			i = len(ways)
			ways = append(ways, b)
		}
		if b.ID == id {
			ways[i], own = b, i
		}
	}
	return ways, own
}

// Parted returns the number of the first turn that is a branch's own, and the older branch that has most of the ones before.
// For the oldest it returns 1 and the zero Branch.
func (t Tree) Parted(id string) (turn int, from Branch) {
	mine, shared := t.Find(id), -1
	for _, b := range t {
		if b.ID == id {
			break
		}
		if b.Shares(mine) > shared {
			from, shared = b, b.Shares(mine)
		}
	}
	return cmp.Or(shared+1, 1), from
}

// SetContest makes some conversations tries at one prompt, which are compared until one is kept.
func (s *Store) SetContest(ids []string) error {
	return s.change(func(tx *sql.Tx) (err error) {
		for _, id := range ids {
			err = errors.Join(err, exec(tx, "INSERT OR REPLACE INTO contests VALUES (?, ?)", id, ids[0]))
		}
		return err
	})
}

// EndContest leaves its tries as ordinary conversations.
func (s *Store) EndContest(contest string) error {
	return s.change(func(tx *sql.Tx) error { return exec(tx, "DELETE FROM contests WHERE contest = ?", contest) })
}

// Contest returns the tries, in the order in which they were made.
func (s *Store) Contest(contest string) ([]Conversation, error) {
	tries, err := s.conversations("c.id IN (SELECT conversation FROM contests WHERE contest = ?)", contest)
	slices.SortStableFunc(tries, func(a, b Conversation) int { return a.Created.Compare(b.Created) })
	return tries, err
}
