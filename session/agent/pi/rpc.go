package pi

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"turnview/session/agent"
	"turnview/session/agent/internal/keeper"
)

// rpc is a running Pi: one JSON object a line, each way.
type rpc struct {
	*keeper.Runtime
	lastID int
	// dialogs holds the Form of each request that waits for a reply, by its ID.
	dialogs map[string]agent.Form
	// folder is the working folder, as our extension has reported it.
	folder string
	// denials holds each reason that we have given for a denial. Pi makes it the call's whole output.
	denials map[string]bool
}

func newRPC(process *keeper.Runtime) *rpc {
	return &rpc{Runtime: process, dialogs: map[string]agent.Form{}, denials: map[string]bool{}}
}

type command struct {
	ID        string  `json:"id"`
	Type      string  `json:"type"`
	Message   string  `json:"message,omitempty"`
	Images    []image `json:"images,omitempty"`
	Name      string  `json:"name,omitempty"`
	Value     *string `json:"value,omitempty"`
	Confirmed bool    `json:"confirmed,omitempty"`
	Cancelled bool    `json:"cancelled,omitempty"`
}

type image struct {
	Type      string `json:"type"`
	Data      []byte `json:"data"`
	MediaType string `json:"mimeType"`
}

// A record is any line from Pi. Fields whose shape depends on Type stay raw.
type record struct {
	Type, ID string

	Success bool
	Error   string
	Data    json.RawMessage

	Message               json.RawMessage
	AssistantMessageEvent struct {
		Type, Delta  string
		ContentIndex int
	}

	ToolCallID, ToolName        string
	Args, PartialResult, Result json.RawMessage
	IsError                     bool

	Method, Title, Placeholder, Prefill string
	Options                             json.RawMessage
	StatusKey, StatusText               string
	ExtensionPath                       string

	Attempt, MaxAttempts int
	ErrorMessage, Reason string
	Aborted, WillRetry   bool

	// steer is set on a record that is not Pi's.
	steer string
}

// send returns the ID that the reply will carry.
func (r *rpc) send(ctx context.Context, c command) string {
	if c.ID == "" {
		r.lastID++
		c.ID = strconv.Itoa(r.lastID)
	}
	line, _ := json.Marshal(c) // strings and booleans cannot fail
	r.Send(ctx, line)
	return c.ID
}

// next returns Pi's next record or the turn's next steer, or [agent.ErrCancelled]
// if ctx ends or the turn is cancelled. It sees to dialogs on the way.
func (r *rpc) next(ctx context.Context, turn agent.Turn) (record, error) {
	var rec record
	select {
	case line, open := <-r.Lines():
		if !open {
			return rec, r.Err()
		}
		return r.decode(ctx, turn, line)
	case reply := <-turn.Replies:
		r.answer(ctx, reply)
		return rec, nil
	case rec.steer = <-turn.Steers:
		return rec, nil
	case <-turn.Cancel:
	case <-ctx.Done():
	}
	return rec, agent.ErrCancelled
}

func (r *rpc) decode(ctx context.Context, turn agent.Turn, line []byte) (rec record, err error) {
	if len(bytes.TrimSpace(line)) == 0 {
		return rec, nil
	}
	if err := json.Unmarshal(line, &rec); err != nil {
		return rec, fmt.Errorf("cannot read the line %.120q from Pi: %w", line, err)
	}
	if rec.Type == "extension_ui_request" {
		r.openDialog(ctx, turn, rec)
	}
	return rec, nil
}

// ask sends a command, and decodes its data into answer, if there is one.
func (r *rpc) ask(ctx context.Context, turn agent.Turn, question command, answer any) error {
	turn.Steers = nil
	for id := r.send(ctx, question); ; {
		rec, err := r.next(ctx, turn)
		switch {
		case err != nil:
			return err
		case rec.Type == "extension_error":
			turn.Notify(extensionFailure(rec))
		case rec.Type != "response" || rec.ID != id:
		case !rec.Success:
			return fmt.Errorf("the command %s failed in Pi: %s", question.Type, rec.Error)
		case answer == nil:
			return nil
		default:
			return json.Unmarshal(rec.Data, answer)
		}
	}
}

func extensionFailure(rec record) string {
	return fmt.Sprintf("The extension %s failed: %s", rec.ExtensionPath, rec.Error)
}
