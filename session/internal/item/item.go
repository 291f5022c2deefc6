// Package item divides a turn's events into numbered, typed items. The store and
// the screen both take its Changes, so an item's position names a row and a Block alike.
package item

import "turnview/session/agent"

// A Kind says what an [Item] is. The values are stored.
type Kind string

// The kinds of Item.
const (
	Prompt   Kind = "prompt"
	Thinking Kind = "thinking"
	Answer   Kind = "answer"
	Tool     Kind = "tool"
	Notice   Kind = "notice"
	Steer    Kind = "steer"
	Image    Kind = "image"
	Plan     Kind = "plan"
	Changes  Kind = "changes"
)

// A Result is how a tool call ended. It is empty while the call runs, and for one that never ended.
type Result string

// The results. A Notice with Error tells of an attempt that failed.
const (
	Done Result = "done"
	// Diff is Done with a unified diff as the output.
	Diff  Result = "diff"
	Error Result = "error"
)

// An Item is one part of a turn's reply.
type Item struct {
	Kind Kind `json:"kind"`
	// Tool is the agent's own name for the tool that is called.
	Tool string `json:"tool,omitzero"`
	// Subject is a call's command or path. For an Image or Changes it names the attachment.
	Subject string `json:"subject,omitzero"`
	Result  Result `json:"result,omitzero"`
	Text    string `json:"text,omitzero"`

	Action     agent.Action `json:"action,omitzero"`
	Cause      agent.Cause  `json:"cause,omitzero"`
	ExitStatus int          `json:"exit_status,omitzero"`
	// Parent is the position of the call that this one is a part of, or 0.
	Parent int `json:"parent,omitzero"`
}

// A Change makes the item at a position, or brings it up to date.
type Change struct {
	// Position counts a reply's items from 1. The prompt has position 0.
	Position int `json:"position"`
	// Item has every field as it now stands, but its Text is only what is added.
	Item Item `json:"item"`
	// Replace drops the text that the item had before.
	Replace bool `json:"replace,omitzero"`
}

// UndeliveredText is the notice of a steer that came too late.
const UndeliveredText = "Your steer was not delivered: the turn ended before the model got it."

// A List is a reply as its Changes have left it. The zero List is empty.
type List struct {
	items []Item
	// texts holds the items' texts apart, so that adding to one does not copy it.
	texts [][]byte
}

// Apply takes the next Change.
func (l *List) Apply(change Change) {
	if change.Position > len(l.items) {
		l.items = append(l.items, Item{})
		l.texts = append(l.texts, nil)
	}
	index := change.Position - 1
	if change.Replace {
		l.texts[index] = nil
	}
	l.texts[index] = append(l.texts[index], change.Item.Text...)
	change.Item.Text = ""
	l.items[index] = change.Item
}

// Items returns a copy of the reply.
func (l *List) Items() []Item {
	items := make([]Item, len(l.items))
	for i, it := range l.items {
		it.Text = string(l.texts[i])
		items[i] = it
	}
	return items
}
