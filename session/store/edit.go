package store

import (
	"database/sql"
	"strings"

	"turnview/session/agent"
)

// An edit makes the item at a position, or adds to its text. Text is stored in
// pieces so that a write costs what is new, however long the item has grown.
type edit struct {
	Item
	position int
	// replace drops the text that the item had.
	replace bool
}

func (e edit) apply(tx *sql.Tx, turn int64) error {
	var id int64
	err := tx.QueryRow(`INSERT INTO items (turn, position, kind, tool, subject, result) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (turn, position) DO UPDATE SET result = excluded.result RETURNING id`,
		turn, e.position, e.Kind, e.Tool, e.Subject, e.Result).Scan(&id)
	if err == nil && e.replace {
		err = exec(tx, "DELETE FROM pieces WHERE item = ?", id)
	}
	if err == nil && e.Text != "" {
		err = exec(tx, "INSERT INTO pieces (item, text) VALUES (?, ?)", id, e.Text)
	}
	return err
}

// A gatherer turns events into edits. It divides them into items just as the
// transcript divides them into Blocks, so that a position names a Block.
type gatherer struct {
	// items counts those of the reply; the prompt has position 0.
	items int
	// stream is the answer or thinking that is arriving. It has no position while it is blank.
	stream     *growing
	streamItem string
	tools      map[string]*growing
	plan       *growing
	changed    []*growing
}

type growing struct {
	edit
	text    []byte // what has not been taken yet
	changed bool
}

func (g *gatherer) add(event agent.Event) {
	switch event.Kind {
	case agent.Answer:
		g.continueStream(Answer, event)
	case agent.Thinking:
		g.continueStream(Thinking, event)
	case agent.ToolStarted:
		if g.tools == nil {
			g.tools = map[string]*growing{}
		}
		g.stream, g.tools[event.Item] = nil, &growing{edit: edit{Item: Item{Kind: Tool, Tool: event.Tool, Subject: event.Text}}}
		g.touch(g.tools[event.Item])
	case agent.ToolOutput, agent.ToolEnded:
		g.continueTool(event)
	case agent.Steered:
		g.stream = nil
		g.touch(&growing{edit: edit{Item: Item{Kind: Steer}}, text: []byte(event.Text)})
	case agent.Attached:
		g.stream = nil
		g.touch(&growing{edit: edit{Item: Item{Kind: Image, Subject: event.Item}}})
	case agent.Changed:
		g.touch(&growing{edit: edit{Item: Item{Kind: Changes, Subject: event.Item}}, text: []byte(event.Text)})
	case agent.Planned:
		if g.plan == nil {
			g.stream, g.plan = nil, &growing{edit: edit{Item: Item{Kind: Plan}}}
		}
		g.plan.text, g.plan.replace = []byte(event.Text), true
		g.touch(g.plan)
	case agent.Notice:
		notice := &growing{edit: edit{Item: Item{Kind: Notice}}, text: []byte(event.Text)}
		if g.stream = nil; event.Failed {
			notice.Result = Error
		}
		g.touch(notice)
	}
}

func (g *gatherer) continueStream(kind Kind, event agent.Event) {
	if g.stream == nil || g.stream.Kind != kind || g.streamItem != event.Item {
		g.stream, g.streamItem = &growing{edit: edit{Item: Item{Kind: kind}}}, event.Item
	}
	if g.stream.text = append(g.stream.text, event.Text...); g.stream.position > 0 || strings.TrimSpace(event.Text) != "" {
		g.touch(g.stream)
	}
}

func (g *gatherer) continueTool(event agent.Event) {
	call := g.tools[event.Item]
	if call == nil {
		return
	}
	if event.Replace || event.Kind == agent.ToolEnded {
		call.text, call.replace = nil, true
	}
	if event.Kind == agent.ToolEnded {
		delete(g.tools, event.Item)
		if call.Result = Done; event.Failed {
			call.Result = Error
		} else if event.Diff {
			call.Result = Diff
		}
	}
	call.text = append(call.text, event.Text...)
	g.touch(call)
}

func (g *gatherer) touch(item *growing) {
	if item.position == 0 {
		g.items++
		item.position = g.items
	}
	if !item.changed {
		item.changed, g.changed = true, append(g.changed, item)
	}
}

// take returns the edits since the last call.
func (g *gatherer) take() (edits []edit) {
	for _, item := range g.changed {
		edits = append(edits, item.edit)
		edits[len(edits)-1].Text = string(item.text)
		item.text, item.replace, item.changed = nil, false, false
	}
	g.changed = nil
	return edits
}

// ItemsOf returns the items that a whole reply's events make.
func ItemsOf(events []agent.Event) (items []Item) {
	var g gatherer
	for _, event := range events {
		g.add(event)
	}
	for _, e := range g.take() {
		items = append(items, e.Item)
	}
	return items
}
