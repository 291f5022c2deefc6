package codex

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"turnview/session/agent"
	"turnview/session/agent/internal/keeper"
)

// maxBacklog bounds what is kept for the next turn while a call waits for its reply.
const maxBacklog = 1024

// rpc is a running app-server: JSON-RPC, one message a line.
type rpc struct {
	*keeper.Runtime
	lastID  int
	backlog []message
}

type object = map[string]any

// A message is a request if it has a Method and an ID, a notification with only a Method, and otherwise a reply.
type message struct {
	ID             json.RawMessage
	Method         string
	Params, Result json.RawMessage
	Error          *failure
}

// A failure is Codex's refusal of a request.
type failure struct{ Message string }

func (f *failure) Error() string { return f.Message }

func (r *rpc) write(ctx context.Context, value object) {
	line, _ := json.Marshal(value) // all of it is plain data
	r.Send(ctx, line)
}

// request returns the ID that the reply will carry.
func (r *rpc) request(ctx context.Context, method string, params object) string {
	r.lastID++
	r.write(ctx, object{"id": r.lastID, "method": method, "params": params})
	return strconv.Itoa(r.lastID)
}

func (r *rpc) decode(line []byte, open bool) (m message, err error) {
	if !open {
		return m, r.Err()
	}
	if len(bytes.TrimSpace(line)) > 0 {
		if err := json.Unmarshal(line, &m); err != nil {
			return m, fmt.Errorf("cannot read the line %.120q from Codex: %w", line, err)
		}
	}
	return m, nil
}

// call waits for a reply, and decodes it into result unless that is nil.
func (r *rpc) call(ctx context.Context, cancel <-chan struct{}, method string, params object, result any) error {
	for id := r.request(ctx, method, params); ; {
		select {
		case line, open := <-r.Lines():
			switch m, err := r.decode(line, open); {
			case err != nil:
				return err
			case m.Method != "":
				if len(r.backlog) < maxBacklog || m.ID != nil {
					r.backlog = append(r.backlog, m)
				}
			case string(m.ID) != id:
			case m.Error != nil:
				return fmt.Errorf("%s failed in Codex: %w", method, m.Error)
			case result == nil:
				return nil
			default:
				return json.Unmarshal(m.Result, result)
			}
		case <-cancel:
			return agent.ErrCancelled
		case <-ctx.Done():
			return agent.ErrCancelled
		}
	}
}

// loosely decodes what fits, since items of different types use one name for different things.
func loosely(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if _, misfit := errors.AsType[*json.UnmarshalTypeError](err); misfit || len(data) == 0 {
		return nil
	}
	return err
}
