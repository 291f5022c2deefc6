package store

import (
	"context"
	"database/sql"
	"os"
	"time"
)

// A Call is a tool call with the time in which it ran.
type Call struct {
	// Item has a Text only if that is a diff.
	Item
	Turn, Position int
	// Ended is zero for one that never did, or that is still running.
	Began, Ended time.Time
	// TurnEnded is the last that is known of its turn, or zero while that runs.
	TurnEnded time.Time
}

type callTime struct {
	position     int
	began, ended time.Time
}

// SetCallTime stores when the call at a position ran. While it runs, ended is zero.
func (r *Recorder) SetCallTime(position int, began, ended time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.facts.times = append(r.facts.times, callTime{position, began, ended})
	notify(r.changed)
	if ended.IsZero() {
		notify(r.urgent) // another conversation may be about to ask
	}
}

func setCallTimes(tx *sql.Tx, turn int64, times []callTime) error {
	for _, t := range times {
		var ended int64
		if !t.ended.IsZero() {
			ended = t.ended.UnixMilli() + 1
		}
		if err := exec(tx, "INSERT OR REPLACE INTO call_times SELECT id, ?, ? FROM items WHERE turn = ? AND position = ?", t.began.UnixMilli(), ended, turn, t.position); err != nil {
			return err
		}
	}
	return nil
}

// Calls returns, in order, those of a conversation's turns that have run since a time. A call whose time is not known has that of its turn.
func (s *Store) Calls(conversation string, since time.Time) (calls []Call, err error) {
	var c Call
	var began, ended, turnEnded int64
	err = each(s.db, `SELECT number, position, tool, subject, result, ifnull(action, ''), ifnull(item_details.cause, ''), ifnull(parent, 0),
			iif(result = ?1, (SELECT ifnull(group_concat(text, '' ORDER BY id), '') FROM pieces WHERE item = items.id), ''),
			ifnull(began, started), ifnull(ended, 0), iif(status = ?2, 0, started + duration + 1)
		FROM turns JOIN items ON items.turn = turns.id LEFT JOIN item_details ON item_details.item = items.id LEFT JOIN call_times ON call_times.item = items.id
		WHERE conversation = ?3 AND kind = ?4 AND (status = ?2 OR started + duration + 1 >= ?5) ORDER BY number, position`,
		[]any{Diff, Running, conversation, Tool, since.UnixMilli()},
		[]any{&c.Turn, &c.Position, &c.Tool, &c.Subject, &c.Result, &c.Action, &c.Cause, &c.Parent, &c.Text, &began, &ended, &turnEnded}, func() {
			c.Began, c.Ended, c.TurnEnded = timeOf(began), timeOf(ended), timeOf(turnEnded)
			calls = append(calls, c)
		})
	return calls, s.explain(err)
}

func timeOf(milliseconds int64) time.Time {
	if milliseconds == 0 {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds)
}

// AwaitAgent waits until no process of a conversation's agent is left. It returns when the last keeper saw that, which is earlier if a keeper was killed too.
func (s *Store) AwaitAgent(ctx context.Context, conversation string) (time.Time, error) {
	lock := s.runtimeLock(conversation)
	if lock == nil {
		return time.Time{}, nil
	}
	if _, err := os.Stat(lock.Path()); err != nil {
		return time.Time{}, nil // it has never had one
	}
	if free, err := acquire(ctx, lock, 3*holdWait); err != nil {
		return time.Time{}, err
	} else if !free {
		return time.Time{}, refuse("the conversation is held by an agent that an earlier Turnview is still stopping")
	}
	defer release(lock)
	info, err := os.Stat(lock.Path())
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}
