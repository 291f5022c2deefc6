// Package control defines what the window and `turnview agent` say to each
// other beside OSC 9002: commands on the child's stdin, and status messages.
package control

import (
	"errors"
	"fmt"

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
)

// A Command is one line of JSON on the child's stdin.
type Command struct {
	Type CommandType
	// Text goes with Prompt.
	Text string
}

type commandJSON struct {
	Type CommandType `json:"type"`
	Text *string     `json:"text,omitzero"`
}

// Line returns the command with its LF. Invalid UTF-8 becomes U+FFFD.
func (c Command) Line() []byte {
	wire := commandJSON{Type: c.Type}
	if c.Type == Prompt {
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
			return Command{}, fmt.Errorf("the field %.40q is unknown or not a string", misfit.JSONPointer.LastToken())
		}
		return Command{}, fmt.Errorf("it is not valid JSON (%w)", err)
	}
	switch {
	case wire.Type != Prompt && wire.Type != Cancel && wire.Type != Quit:
		return Command{}, fmt.Errorf("the type %.40q is not prompt, cancel or quit", wire.Type)
	case (wire.Type == Prompt) != (wire.Text != nil):
		return Command{}, errors.New(`a prompt, and only a prompt, has a "text"`)
	case wire.Type == Prompt:
		return Command{Type: Prompt, Text: *wire.Text}, nil
	default:
		return Command{Type: wire.Type}, nil
	}
}

// encode takes structs of strings, numbers and booleans, which cannot fail.
func encode(value any) []byte {
	data, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	return data
}
