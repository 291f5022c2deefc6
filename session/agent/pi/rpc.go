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
}

type command struct {
	ID        string `json:"id"`
	Type      string `json:"type"`
	Message   string `json:"message,omitempty"`
	Name      string `json:"name,omitempty"`
	Cancelled bool   `json:"cancelled,omitempty"`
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

	Method, StatusKey, ExtensionPath string

	Attempt, MaxAttempts int
	ErrorMessage, Reason string
	Aborted, WillRetry   bool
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

// next returns Pi's next record, or [agent.ErrCancelled] if ctx ends or wake is closed.
func (r *rpc) next(ctx context.Context, wake <-chan struct{}) (record, error) {
	var rec record
	select {
	case line, open := <-r.Lines():
		if !open {
			return rec, r.Err()
		}
		if len(bytes.TrimSpace(line)) == 0 {
			return rec, nil
		}
		if err := json.Unmarshal(line, &rec); err != nil {
			return rec, fmt.Errorf("cannot read the line %.120q from Pi: %w", line, err)
		}
		return rec, nil
	case <-wake:
	case <-ctx.Done():
	}
	return rec, agent.ErrCancelled
}

// ask sends a command, and decodes its data into answer unless that is nil.
func (r *rpc) ask(ctx context.Context, cancel <-chan struct{}, question command, answer any) error {
	id := r.send(ctx, question)
	for {
		rec, err := r.next(ctx, cancel)
		switch {
		case err != nil:
			return err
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
