package store

import (
	"database/sql"
	"unicode/utf8"

	"turnview/session/agent"
	"turnview/session/internal/item"
)

// A Kind says what an [Item] is.
type Kind string

// The kinds of Item.
const (
	Thinking = Kind(item.Thinking)
	Answer   = Kind(item.Answer)
	Tool     = Kind(item.Tool)
	Notice   = Kind(item.Notice)
	Steer    = Kind(item.Steer)
	Image    = Kind(item.Image)
	Plan     = Kind(item.Plan)
	Changes  = Kind(item.Changes)
)

// A Result is how a tool call ended. It is empty for one that never did.
type Result string

// With Diff the output is a unified diff. A Notice with Error tells of a failed attempt.
const (
	Done  = Result(item.Done)
	Diff  = Result(item.Diff)
	Error = Result(item.Error)
)

// An Item is a part of the reply, and one Block when it is drawn.
type Item struct {
	Kind Kind `json:"kind"`
	// Tool is the agent's own name for the tool that is called.
	Tool string `json:"tool,omitempty"`
	// Subject is a call's command or path. For an Image or Changes it names an [Attachment].
	Subject string `json:"subject,omitempty"`
	Result  Result `json:"result,omitempty"`
	Text    string `json:"text"`

	// Action is what a call does, and Cause why it failed if the tool was not at fault.
	Action agent.Action `json:"action,omitempty"`
	Cause  agent.Cause  `json:"cause,omitempty"`
	// ExitStatus is that of a command that failed, if the agent reported it.
	ExitStatus int `json:"exit_status,omitempty"`
	// Parent is the position, from 1, of the call that this one is a part of.
	Parent int `json:"parent,omitempty"`
}

func (it Item) internal() item.Item {
	return item.Item{
		Kind: item.Kind(it.Kind), Tool: it.Tool, Subject: it.Subject, Result: item.Result(it.Result), Text: it.Text,
		Action: it.Action, Cause: it.Cause, ExitStatus: it.ExitStatus, Parent: it.Parent,
	}
}

// ItemsOf returns the items that a whole reply's events make.
func ItemsOf(events []agent.Event) (items []Item) {
	for _, it := range item.Of(events) {
		items = append(items, Item{
			Kind: Kind(it.Kind), Tool: it.Tool, Subject: it.Subject, Result: Result(it.Result), Text: it.Text,
			Action: it.Action, Cause: it.Cause, ExitStatus: it.ExitStatus, Parent: it.Parent,
		})
	}
	return items
}

// maxPiece bounds a row of text, so that no one statement takes long. Text is
// stored in pieces so that a write costs what is new, however long the item has grown.
const maxPiece = 256 << 10

// An itemWriter stores changes to one turn's items, a piece at a time.
type itemWriter struct {
	turn    int64
	pending []item.Change
}

// changesOf returns the changes that make a turn's prompt and items.
func changesOf(t Turn) []item.Change {
	changes := []item.Change{{Item: item.Item{Kind: item.Prompt, Text: t.Prompt}}}
	for i, it := range t.Items {
		changes = append(changes, item.Change{Position: i + 1, Item: it.internal()})
	}
	return changes
}

// writePart is a partFunc.
func (w *itemWriter) writePart(tx *sql.Tx) (bytes int, last bool, err error) {
	if len(w.pending) == 0 {
		return 0, true, nil
	}
	part := w.pending[0]
	if text := part.Item.Text; len(text) <= maxPiece {
		w.pending = w.pending[1:]
	} else {
		cut := maxPiece
		for cut > maxPiece-utf8.UTFMax && !utf8.RuneStart(text[cut]) {
			cut--
		}
		w.pending[0].Item.Text = text[cut:]
		w.pending[0].Replace = false
		part.Item.Text = text[:cut]
		part.Item.Result = "" // a crash must not leave half an output marked as whole
	}
	return len(part.Item.Subject) + len(part.Item.Text), len(w.pending) == 0, applyChange(tx, w.turn, part)
}

func (w *itemWriter) writeAll(tx *sql.Tx) error {
	for {
		if _, last, err := w.writePart(tx); last || err != nil {
			return err
		}
	}
}

func applyChange(tx *sql.Tx, turn int64, change item.Change) error {
	it := change.Item
	var id int64
	err := tx.QueryRow(`INSERT INTO items (turn, position, kind, tool, subject, result) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (turn, position) DO UPDATE SET result = excluded.result RETURNING id`,
		turn, change.Position, it.Kind, it.Tool, it.Subject, it.Result).Scan(&id)
	if err != nil {
		return err
	}
	if it.Action != "" || it.Cause != "" || it.ExitStatus != 0 || it.Parent != 0 {
		err := exec(tx, "INSERT OR REPLACE INTO item_details VALUES (?, ?, ?, ?, ?)", id, it.Action, it.Cause, it.ExitStatus, it.Parent)
		if err != nil {
			return err
		}
	}
	if change.Replace {
		if err := exec(tx, "DELETE FROM pieces WHERE item = ?", id); err != nil {
			return err
		}
	}
	if it.Text == "" {
		return nil
	}
	return exec(tx, "INSERT INTO pieces (item, text) VALUES (?, ?)", id, it.Text)
}

// A backlog gathers changes until they are written, and makes one of all those to the same item.
type backlog struct {
	order   []*gathered
	byPlace map[int]*gathered
}

type gathered struct {
	item.Change
	text []byte
}

func (b *backlog) add(change item.Change) {
	g := b.byPlace[change.Position]
	if g == nil {
		if b.byPlace == nil {
			b.byPlace = map[int]*gathered{}
		}
		g = &gathered{}
		b.byPlace[change.Position] = g
		b.order = append(b.order, g)
	}
	if change.Replace {
		g.text = nil
	}
	g.text = append(g.text, change.Item.Text...)
	change.Replace = change.Replace || g.Replace
	g.Change = change
}

// take empties the backlog.
func (b *backlog) take() (changes []item.Change) {
	for _, g := range b.order {
		g.Item.Text = string(g.text)
		changes = append(changes, g.Change)
	}
	*b = backlog{}
	return changes
}
