// Package control defines what the window and `turnview agent` say to each
// other beside OSC 9002: commands on the child's stdin, and status messages.
package control

import (
	"errors"
	"fmt"
	"slices"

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
)

// A Command is one line of JSON on the child's stdin.
type Command struct {
	Type CommandType
	// Text goes with Prompt and Rename.
	Text string
	// OperationID makes a repeat of a Prompt start no second turn. With Fresh it goes to a new session.
	OperationID string
	Fresh       bool
}

type commandJSON struct {
	Type        CommandType `json:"type"`
	Text        *string     `json:"text,omitzero"`
	OperationID string      `json:"operation_id,omitzero"`
	Fresh       bool        `json:"fresh,omitzero"`
}

func (t CommandType) hasText() bool { return t == Prompt || t == Rename }

// Line returns the command with its LF. Invalid UTF-8 becomes U+FFFD.
func (c Command) Line() []byte {
	wire := commandJSON{Type: c.Type, OperationID: c.OperationID, Fresh: c.Fresh}
	if c.Type.hasText() {
		wire.Text = &c.Text
	}
	return append(encode(wire), '\n')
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
	switch {
	case !slices.Contains([]CommandType{Prompt, Cancel, Quit, Rename, Reload, Rest}, wire.Type):
		return Command{}, fmt.Errorf("the type %.40q is not prompt, cancel, quit, rename, reload or rest", wire.Type)
	case wire.Type.hasText() != (wire.Text != nil):
		return Command{}, errors.New(`a prompt and a rename, and only these, have a "text"`)
	case wire.Type != Prompt && (wire.OperationID != "" || wire.Fresh):
		return Command{}, errors.New(`only a prompt has an "operation_id" or is "fresh"`)
	case wire.Type.hasText():
		return Command{Type: wire.Type, Text: *wire.Text, OperationID: wire.OperationID, Fresh: wire.Fresh}, nil
	default:
		return Command{Type: wire.Type}, nil
	}
}

// encode takes structs of strings, numbers and booleans, which cannot fail.
func encode(value any) []byte {
	data, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	return data
}
