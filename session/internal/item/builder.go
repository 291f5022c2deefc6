package item

import (
	"fmt"
	"strings"

	"turnview/session/agent"
)

// A Builder turns one reply's events into Changes. The zero Builder is ready for the first event.
type Builder struct {
	// Count is the number of items so far.
	Count int

	stream stream
	// running holds the calls that have not ended, and positions those of all calls. Both go by the agent's id.
	running   map[string]Change
	positions map[string]int
	// plan is the position of the reply's one plan, or 0.
	plan int
}

// A stream is the answer or thinking that is arriving.
type stream struct {
	kind Kind
	id   string
	// position is 0 while all its text is blank. That text waits in blank.
	position int
	blank    string
}

// Add returns the Change that an event makes, or nil if it makes none.
// It fails for an event about a tool call that is not running.
func (b *Builder) Add(event agent.Event) (*Change, error) {
	switch event.Kind {
	case agent.Answer:
		return b.continueStream(Answer, event), nil
	case agent.Thinking:
		return b.continueStream(Thinking, event), nil
	case agent.ToolStarted:
		return b.startCall(event), nil
	case agent.ToolOutput, agent.ToolEnded:
		return b.continueCall(event)
	case agent.Steered:
		return b.next(Item{Kind: Steer, Text: event.Text}), nil
	case agent.Attached:
		return b.next(Item{Kind: Image, Subject: event.Item, Parent: b.positions[event.Parent]}), nil
	case agent.Changed:
		return b.next(Item{Kind: Changes, Subject: event.Item, Text: event.Text}), nil
	case agent.Planned:
		return b.replacePlan(event.Text), nil
	case agent.Notice:
		return b.next(notice(event)), nil
	default:
		return nil, nil
	}
}

// next gives a new item its position. Any stream ends there.
func (b *Builder) next(it Item) *Change {
	b.Count++
	b.stream = stream{}
	return &Change{Position: b.Count, Item: it}
}

func notice(event agent.Event) Item {
	it := Item{Kind: Notice, Text: event.Text, Cause: event.Cause}
	if event.Failed {
		it.Result = Error
	}
	// Format 1 of the store and of exports marks a late steer by its words alone.
	if it.Text == UndeliveredText {
		it.Cause = agent.Undelivered
	}
	return it
}

func (b *Builder) continueStream(kind Kind, event agent.Event) *Change {
	if b.stream.kind != kind || b.stream.id != event.Item {
		b.stream = stream{kind: kind, id: event.Item}
	}
	if b.stream.position > 0 {
		return &Change{Position: b.stream.position, Item: Item{Kind: kind, Text: event.Text}}
	}
	// Models often put blank text between tool calls, which is worth no item.
	if strings.TrimSpace(event.Text) == "" {
		b.stream.blank += event.Text
		return nil
	}
	change := b.next(Item{Kind: kind, Text: b.stream.blank + event.Text})
	b.stream = stream{kind: kind, id: event.Item, position: change.Position}
	return change
}

func (b *Builder) startCall(event agent.Event) *Change {
	if b.running == nil {
		b.running = map[string]Change{}
		b.positions = map[string]int{}
	}
	call := Item{Kind: Tool, Tool: event.Tool, Subject: event.Text, Action: event.Action}
	if event.Parent != "" {
		call.Parent = b.positions[event.Parent]
	}
	change := b.next(call)
	b.running[event.Item] = *change
	b.positions[event.Item] = change.Position
	return change
}

func (b *Builder) continueCall(event agent.Event) (*Change, error) {
	change, running := b.running[event.Item]
	if !running {
		return nil, fmt.Errorf("the agent reported on a tool call that it never started (%.40q)", event.Item)
	}
	change.Item.Text = event.Text
	change.Replace = event.Replace
	if event.Kind == agent.ToolOutput {
		return &change, nil
	}
	delete(b.running, event.Item)
	change.Replace = true
	switch {
	case event.Failed:
		change.Item.Result = Error
		change.Item.Cause = event.Cause
		change.Item.ExitStatus = event.ExitStatus
	case event.Diff:
		change.Item.Result = Diff
	default:
		change.Item.Result = Done
	}
	return &change, nil
}

// replacePlan keeps the plan where it first came.
func (b *Builder) replacePlan(checklist string) *Change {
	if b.plan == 0 {
		b.plan = b.next(Item{}).Position
	}
	return &Change{Position: b.plan, Item: Item{Kind: Plan, Text: checklist}, Replace: true}
}

// Of returns the items that a whole reply's events make. Events that fit no item are left out.
func Of(events []agent.Event) []Item {
	var builder Builder
	var list List
	for _, event := range events {
		if change, _ := builder.Add(event); change != nil {
			list.Apply(*change)
		}
	}
	return list.Items()
}
