package store

import (
	"database/sql"
	"encoding/json"

	"turnview/session/agent"
)

// This file keeps what agents report beside their turns.

func setGoal(tx *sql.Tx, conversation string, goal *Goal) error {
	switch {
	case goal == nil:
		return nil
	case goal.Objective == "":
		return exec(tx, "DELETE FROM goals WHERE conversation = ?", conversation)
	default:
		return exec(tx, "INSERT OR REPLACE INTO goals VALUES (?, ?, ?)", conversation, goal.Objective, goal.State)
	}
}

func setAllowance(tx *sql.Tx, conversation string, limits []agent.Limit) error {
	if limits == nil {
		return nil
	}
	encoded, _ := json.Marshal(limits) // numbers cannot fail
	return exec(tx, "INSERT OR REPLACE INTO allowances SELECT agent, ? FROM conversations WHERE id = ?", string(encoded), conversation)
}

// Allowance returns the limits of an agent's account as they were last reported, in any conversation.
func (s *Store) Allowance(agentName string) (limits []agent.Limit, err error) {
	found, err := column[string](s.db, "SELECT limits FROM allowances WHERE agent = ?", agentName)
	if len(found) == 0 {
		return nil, s.explain(err)
	}
	err = json.Unmarshal([]byte(found[0]), &limits)
	return limits, err
}

// HasNotice reports whether any turn of the conversation has a notice with that text.
func (w *Writer) HasNotice(text string) (bool, error) {
	found, err := column[int](w.store.db, `SELECT 1 FROM turns CROSS JOIN items ON items.turn = turns.id CROSS JOIN pieces ON pieces.item = items.id
		WHERE conversation = ? AND kind = ? AND text = ? LIMIT 1`, w.id, Notice, text)
	return len(found) > 0, w.store.explain(err)
}
