// Package control defines what the window and `turnview agent` say to each
// other beside OSC 9002: commands on the child's stdin, and status messages.
package control

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A CommandType says what the child is to do.
type CommandType string

// The commands.
const (
	Prompt CommandType = "prompt"
	Cancel CommandType = "cancel"
	Quit   CommandType = "quit"
	// Rename gives the conversation the name in Text.
	Rename CommandType = "rename"
	// Reload stops the runtime, after any turn, so that the next prompt gets a new one.
	Reload CommandType = "reload"
	// Rest stops an idle runtime as soon as no process that it began is running.
	Rest CommandType = "rest"
	// Compact is a turn in which the agent summarises the conversation.
	Compact CommandType = "compact"
	// Steer adds Text to the running turn.
	Steer CommandType = "steer"
	// Answer gives the question ID a Decision. Text is the answer, or the reason for a denial.
	Answer CommandType = "answer"
	// Detach ends a child that is attached, once its earlier commands have been carried out. A running turn goes on.
	Detach CommandType = "detach"
)

var commandTypes = []CommandType{Prompt, Cancel, Quit, Rename, Reload, Rest, Compact, Steer, Answer, Detach}

// A Decision answers a question. For one that is no approval, Allow is yes and Deny dismisses it.
type Decision string

// AllowAlways also allows what the question said that it covers.
const (
	Allow       Decision = "allow"
	AllowAlways Decision = "allow_in_conversation"
	Deny        Decision = "deny"
	// AllowRule and AllowRuleInProject also keep the rules in the answer's text, or else those that the question offered.
	AllowRule          Decision = "allow_rule"
	AllowRuleInProject Decision = "allow_rule_in_project"
)

var decisions = []Decision{Allow, AllowAlways, Deny, AllowRule, AllowRuleInProject}

// KeepsRule reports whether the decision comes with a rule.
func (d Decision) KeepsRule() bool { return d == AllowRule || d == AllowRuleInProject }

// A Command is one line of JSON on the child's stdin.
type Command struct {
	Type CommandType
	Text string
	// OperationID makes a repeat of a Prompt start no second turn. With Fresh it goes to a new session.
	OperationID string
	Fresh       bool
	// Images are the paths of files that go with a Prompt.
	Images   []string
	ID       string
	Decision Decision
	// Queue has a Prompt that comes during a turn wait for its own turn, where it would be refused.
	Queue bool
}

type commandJSON struct {
	Type        CommandType `json:"type"`
	Text        *string     `json:"text,omitzero"`
	OperationID string      `json:"operation_id,omitzero"`
	Fresh       bool        `json:"fresh,omitzero"`
	Images      []string    `json:"images,omitempty"`
	ID          string      `json:"id,omitzero"`
	Decision    Decision    `json:"decision,omitzero"`
	Queue       bool        `json:"queue,omitzero"`
}

func (t CommandType) hasText() bool { return t == Prompt || t == Rename || t == Steer }

// Line returns the command with its LF. Invalid UTF-8 becomes U+FFFD. The line is
// printable ASCII, since ConPTY turns input into key presses and back.
func (c Command) Line() []byte {
	wire := commandJSON{Type: c.Type, OperationID: c.OperationID, Fresh: c.Fresh, Images: c.Images, ID: c.ID, Decision: c.Decision, Queue: c.Queue}
	if c.Type.hasText() || c.Text != "" {
		wire.Text = &c.Text
	}
	var line []byte
	for _, unit := range utf16.Encode(bytes.Runes(encode(wire))) {
		if unit < unicode.MaxASCII {
			line = append(line, byte(unit))
		} else {
			line = fmt.Appendf(line, `\u%04x`, unit)
		}
	}
	return append(line, '\n')
}

// ParseCommand reads one line, and says what is wrong with a bad one.
func ParseCommand(line []byte) (Command, error) {
	var wire commandJSON
	if err := json.Unmarshal(line, &wire, json.RejectUnknownMembers(true)); err != nil {
		if misfit, ok := errors.AsType[*json.SemanticError](err); ok {
			if misfit.JSONPointer == "" {
				return Command{}, errors.New("it must be a JSON object")
			}
			return Command{}, fmt.Errorf("the field %.40q is unknown or of the wrong type", misfit.JSONPointer.LastToken())
		}
		return Command{}, fmt.Errorf("it is not valid JSON (%w)", err)
	}
	command := Command{Type: wire.Type, OperationID: wire.OperationID, Fresh: wire.Fresh, Images: wire.Images, ID: wire.ID, Decision: wire.Decision, Queue: wire.Queue}
	switch answers := wire.Type == Answer; {
	case !slices.Contains(commandTypes, wire.Type):
		return Command{}, fmt.Errorf("the type %.40q is not one of %s", wire.Type, commandTypes)
	case wire.Type.hasText() != (wire.Text != nil) && !answers:
		return Command{}, errors.New(`a prompt, a steer and a rename must have a "text", and only an answer may besides`)
	case wire.Type != Prompt && wire.Type != Compact && wire.OperationID != "", wire.Type != Prompt && (wire.Fresh || wire.Images != nil):
		return Command{}, errors.New(`only a prompt is "fresh" or has "images", and only that or a compact has an "operation_id"`)
	case wire.Queue && wire.Type != Prompt:
		return Command{}, errors.New(`only a prompt has "queue"`)
	case answers != (wire.ID != ""), answers != slices.Contains(decisions, wire.Decision), !answers && wire.Decision != "":
		return Command{}, errors.New(`an answer, and only an answer, has an "id" and a "decision" of allow, allow_in_conversation, allow_rule, allow_rule_in_project or deny`)
	case wire.Text != nil:
		command.Text = *wire.Text
	}
	return command, nil
}

// encode takes structs of strings, numbers and booleans, which cannot fail.
func encode(value any) []byte {
	data, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	return data
}
