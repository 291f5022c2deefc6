package store

import (
	"database/sql"
	"strconv"
	"strings"
	"time"

	"turnview/session/agent"
)

// A Status is how a turn ended, or Running.
type Status string

// The statuses.
const (
	Running     Status = "running"
	Completed   Status = "completed"
	Cancelled   Status = "cancelled"
	Failed      Status = "failed"
	Interrupted Status = "interrupted"
)

// abandoned is the status once the Writer has died.
func (s Status) abandoned() Status {
	if s == Running {
		return Interrupted
	}
	return s
}

// Delivery is how far a prompt is known to have come.
type Delivery string

// Handed is stored before the agent can see the prompt, so Unsent is certain, after a crash too.
const (
	Unsent   Delivery = "unsent"
	Handed   Delivery = "handed"
	Received Delivery = "received"
)

// A Turn is a prompt and what came of it.
type Turn struct {
	Number   int
	Prompt   string
	Started  time.Time
	Duration time.Duration
	Status   Status
	// Cause says why it failed.
	Cause    string
	Delivery Delivery
	// Fresh is whether a new native session began here.
	Fresh bool
	Model string
	Mark  Mark
	Items []Item
	// ByAgent reports whether the agent began the turn, in which case it has no Prompt.
	ByAgent bool
	// Undone is how much of what the turn changed has been undone.
	Undone Extent
}

// A Mark is where the agent's record stood before a turn, and so where a fork can cut it.
type Mark struct {
	Record string
	Lines  int
}

// Answer joins the parts of the answer with blank lines. Attempts that failed are left out.
func (t Turn) Answer() string {
	var parts []string
	for i, item := range t.Items {
		retried := i+1 < len(t.Items) && t.Items[i+1].Kind == Notice && t.Items[i+1].Result == Error
		if item.Kind == Answer && !retried {
			parts = append(parts, item.Text)
		}
	}
	return strings.Join(parts, "\n\n")
}

// Images returns the names of the prompt's.
func (t Turn) Images() (names []string) {
	for _, item := range t.Items {
		if item.Kind == Image && item.Parent == 0 {
			names = append(names, item.Subject)
		}
	}
	return names
}

// Events returns events that draw the reply as it was drawn live.
func (t Turn) Events() (events []agent.Event) {
	for i, item := range t.Items {
		event := agent.Event{Item: strconv.Itoa(i), Text: item.Text, Failed: item.Result == Error, Diff: item.Result == Diff}
		event.Cause, event.ExitStatus = item.Cause, item.ExitStatus
		if item.Parent > 0 {
			event.Parent = strconv.Itoa(item.Parent - 1)
		}
		switch item.Kind {
		case Thinking:
			event.Kind = agent.Thinking
		case Answer:
			event.Kind = agent.Answer
		case Steer:
			event.Kind = agent.Steered
		case Plan:
			event.Kind = agent.Planned
		case Image:
			event.Kind, event.Item = agent.Attached, item.Subject
		case Changes:
			event.Kind, event.Item = agent.Changed, item.Subject
		case Tool:
			events = append(events, agent.Event{Kind: agent.ToolStarted, Item: event.Item, Tool: item.Tool, Text: item.Subject, Action: item.Action, Parent: event.Parent})
			if event.Kind = agent.ToolEnded; item.Result == "" {
				event.Kind = agent.ToolOutput
			}
		default:
			event.Kind = agent.Notice
		}
		events = append(events, event)
	}
	return events
}

// Turn returns a turn by its number, from 1. Of a running one it returns what is stored so far.
func (s *Store) Turn(conversation string, number int) (Turn, error) {
	t, err := readTurn(s.db, conversation, number)
	if err == nil && t.Status == Running {
		abandoned := s.recoverAbandoned()
		if t, err = readTurn(s.db, conversation, number); abandoned[conversation] {
			t.Status = t.Status.abandoned()
		}
	}
	t.Mark.Record = s.located(conversation, t.Mark.Record)
	return t, s.explain(err)
}

// readTurn reads the status first, so that a turn that has ended is sure to be whole.
func readTurn(from reader, conversation string, number int) (Turn, error) {
	t := Turn{Number: number}
	var id, started, duration int64
	err := from.QueryRow(`SELECT id, started, duration, status, cause, delivery, fresh, model, mark_record, mark_lines, id IN (SELECT turn FROM agent_turns),
			ifnull((SELECT extent FROM undone WHERE turn = turns.id), '')
		FROM turns WHERE conversation = ? AND number = ? AND conversation`+visible, conversation, number).
		Scan(&id, &started, &duration, &t.Status, &t.Cause, &t.Delivery, &t.Fresh, &t.Model, &t.Mark.Record, &t.Mark.Lines, &t.ByAgent, &t.Undone)
	if err != nil && optional(err) == nil {
		return t, refuse("the conversation %.40q has no turn %d", conversation, number)
	} else if err != nil {
		return t, err
	}
	t.Started, t.Duration = time.UnixMilli(started), time.Duration(duration)*time.Millisecond
	var item Item
	var position int
	var text strings.Builder
	var items []Item
	err = each(from, `SELECT position, kind, tool, subject, result, ifnull(text, ''),
			ifnull(action, ''), ifnull(cause, ''), ifnull(exit_status, 0), ifnull(parent, 0)
		FROM items LEFT JOIN item_details ON item_details.item = items.id LEFT JOIN pieces ON pieces.item = items.id
		WHERE turn = ? ORDER BY position, pieces.id`, []any{id},
		[]any{&position, &item.Kind, &item.Tool, &item.Subject, &item.Result, &item.Text, &item.Action, &item.Cause, &item.ExitStatus, &item.Parent}, func() {
			if position >= len(items) {
				items = append(items, item)
				text.Reset()
			}
			text.WriteString(item.Text)
			items[len(items)-1].Text = text.String()
		})
	if len(items) > 0 {
		t.Prompt, t.Items = items[0].Text, items[1:]
	}
	return t, err
}

// insertTurn adds a turn's row, and returns what writes its prompt and items.
func insertTurn(tx *sql.Tx, conversation string, t Turn) (*itemWriter, error) {
	var id int64
	err := tx.QueryRow(`INSERT INTO turns (conversation, number, started, duration, status, cause, delivery, fresh, model, mark_record, mark_lines)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
		conversation, t.Number, t.Started.UnixMilli(), t.Duration.Milliseconds(), t.Status, t.Cause, t.Delivery, t.Fresh, t.Model, t.Mark.Record, t.Mark.Lines).Scan(&id)
	if err == nil && t.ByAgent {
		err = exec(tx, "INSERT INTO agent_turns VALUES (?)", id)
	}
	if err == nil && t.Undone != "" {
		err = exec(tx, "INSERT INTO undone (turn, extent, files) VALUES (?, ?, '')", id, t.Undone)
	}
	return &itemWriter{turn: id, pending: changesOf(t)}, err
}
