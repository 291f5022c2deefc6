package control

import (
	"iter"
	"unicode/utf8"
)

// A Question is something that the agent needs from the person.
type Question struct {
	ID string `json:"id"`
	// Form is "command", "change" or "tool" for an approval; else "confirm", "select", "input", "plan", or "tell", which takes no answer.
	Form  string `json:"form,omitzero"`
	Title string `json:"title,omitzero"`
	// Why is the agent's own account, and Covers says what AllowAlways would allow.
	Why     string   `json:"why,omitzero"`
	Covers  string   `json:"covers,omitzero"`
	Options []string `json:"options,omitzero"`
	Default string   `json:"default,omitzero"`
	// Rule is what is offered for AllowRule: the first words of a command, or of several with ; between them.
	Rule string `json:"rule,omitzero"`
	// Other lets a select take any text, and Secret hides what is typed.
	Other  bool `json:"other,omitzero"`
	Secret bool `json:"secret,omitzero"`
	// Asker names the sub-agent that asks, if it is one.
	Asker string `json:"asker,omitzero"`
}

// Statuses yields the messages that ask the Question, with all that it is about.
func (q Question) Statuses(detail string) iter.Seq[Status] {
	return Status{Type: Asked, Question: &q, Text: detail}.Split()
}

// Split yields a Status whose Text may be too long for one message: Part messages, and then itself with the rest.
func (s Status) Split() iter.Seq[Status] {
	return func(yield func(Status) bool) {
		for len(s.Text) > sourcePerMessage {
			size := fitting(s.Text)
			if !yield(Status{Type: Part, Text: s.Text[:size]}) {
				return
			}
			s.Text = s.Text[size:]
		}
		yield(s)
	}
}

// fitting returns how much of a long text goes in one message.
func fitting(text string) int {
	size := sourcePerMessage
	for size > sourcePerMessage-utf8.UTFMax && !utf8.RuneStart(text[size]) {
		size--
	}
	return size
}

// Usage is what a session has taken. A field is 0 where it is not known.
type Usage struct {
	Tokens int `json:"tokens,omitzero"`
	// Cost is in US dollars.
	Cost float64 `json:"cost,omitzero"`
	// Context is the tokens that the next request would hold, out of Window.
	Context int `json:"context,omitzero"`
	Window  int `json:"window,omitzero"`
}

// A Limit is an allowance for a period. Minutes and Resets are 0 where they are not known.
type Limit struct {
	// Left is in percent.
	Left    int `json:"left"`
	Minutes int `json:"minutes,omitzero"`
	// Resets is in Unix seconds.
	Resets int64 `json:"resets,omitzero"`
}

// A SlashCommand is one of the agent's own.
type SlashCommand struct {
	Name        string `json:"name"`
	Description string `json:"description,omitzero"`
}
