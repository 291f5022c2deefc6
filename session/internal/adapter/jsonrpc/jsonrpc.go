// Package jsonrpc speaks JSON-RPC with a runtime, one message a line. It reads only when
// it is asked to, so a turn that cannot keep up slows the agent down and loses nothing.
package jsonrpc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"turnview/session/agent"
	"turnview/session/internal/keeper"
)

const (
	// maxBacklog bounds what is kept for the next turn while a call waits for its reply.
	maxBacklog     = 1024
	methodNotFound = -32601
)

// A Peer is a running agent.
type Peer struct {
	*keeper.Runtime
	// Name is the agent's, for people.
	Name string
	// Backlog holds the requests and notifications that came during calls.
	Backlog []Message
	// Intercept, if set, gets them instead.
	Intercept func(context.Context, Message)
	lastID    int
}

// A Message is a request if it has a Method and an ID, a notification with only a Method, and otherwise a reply.
type Message struct {
	ID             json.RawMessage
	Method         string
	Params, Result json.RawMessage
	Error          *Failure
}

// A Failure is the agent's refusal of a request.
type Failure struct {
	Code    int
	Message string
	Data    json.RawMessage
}

func (f *Failure) Error() string {
	var detail struct{ Message, Details string }
	if json.Unmarshal(f.Data, &detail) != nil {
		_ = json.Unmarshal(f.Data, &detail.Message) // it is most often a string then
	}
	if more := detail.Message + detail.Details; more != "" {
		return f.Message + ": " + more
	}
	return f.Message
}

func (p *Peer) write(ctx context.Context, message map[string]any) {
	message["jsonrpc"] = "2.0"
	line, _ := json.Marshal(message) // all of it is plain data
	p.Send(ctx, line)
}

// Request returns the ID that the reply will carry.
func (p *Peer) Request(ctx context.Context, method string, params any) string {
	p.lastID++
	p.write(ctx, map[string]any{"id": p.lastID, "method": method, "params": params})
	return strconv.Itoa(p.lastID)
}

// Notify leaves out params that are nil.
func (p *Peer) Notify(ctx context.Context, method string, params any) {
	message := map[string]any{"method": method}
	if params != nil {
		message["params"] = params
	}
	p.write(ctx, message)
}

// Respond answers a request.
func (p *Peer) Respond(ctx context.Context, request Message, result any) {
	p.write(ctx, map[string]any{"id": request.ID, "result": result})
}

// Refuse answers a request that we do not know, and returns the notice of that.
func (p *Peer) Refuse(ctx context.Context, request Message) string {
	p.write(ctx, map[string]any{"id": request.ID, "error": map[string]any{"code": methodNotFound, "message": "Turnview does not know this request"}})
	return fmt.Sprintf("%s made a request that Turnview does not know (%.80q), and was refused.", p.Name, request.Method)
}

// Decode takes what Lines has given.
func (p *Peer) Decode(line []byte, open bool) (m Message, err error) {
	if !open {
		return m, p.Err()
	}
	if len(bytes.TrimSpace(line)) > 0 {
		if err := json.Unmarshal(line, &m); err != nil {
			return m, fmt.Errorf("cannot read the line %.120q from %s: %w", line, p.Name, err)
		}
	}
	return m, nil
}

// Keep adds a message to the Backlog. When that is full, its oldest notification makes room.
func (p *Peer) Keep(m Message) {
	oldest := slices.IndexFunc(p.Backlog, func(kept Message) bool { return kept.ID == nil })
	if len(p.Backlog) >= maxBacklog && oldest >= 0 {
		p.Backlog = slices.Delete(p.Backlog, oldest, oldest+1)
	}
	p.Backlog = append(p.Backlog, m)
}

// Await returns the next notification of one kind, which may be in the Backlog already.
func (p *Peer) Await(ctx context.Context, cancel <-chan struct{}, method string) (Message, error) {
	for {
		if i := slices.IndexFunc(p.Backlog, func(m Message) bool { return m.Method == method }); i >= 0 {
			m := p.Backlog[i]
			p.Backlog = slices.Delete(p.Backlog, i, i+1)
			return m, nil
		}
		select {
		case line, open := <-p.Lines():
			m, err := p.Decode(line, open)
			if err != nil {
				return m, err
			}
			p.Keep(m)
		case <-cancel:
			return Message{}, agent.ErrCancelled
		case <-ctx.Done():
			return Message{}, agent.ErrCancelled
		}
	}
}

// Call waits for a reply, and decodes it into result unless that is nil.
func (p *Peer) Call(ctx context.Context, cancel <-chan struct{}, method string, params, result any) error {
	for id := p.Request(ctx, method, params); ; {
		select {
		case line, open := <-p.Lines():
			switch m, err := p.Decode(line, open); {
			case err != nil:
				return err
			case m.Method != "" && p.Intercept != nil:
				p.Intercept(ctx, m)
			case m.Method != "":
				p.Keep(m)
			case string(m.ID) != id:
			case m.Error != nil:
				return fmt.Errorf("%s failed in %s: %w", method, p.Name, m.Error)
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

// Loosely decodes what fits, since messages of different types use one name for different things.
func Loosely(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if _, misfit := errors.AsType[*json.UnmarshalTypeError](err); misfit || len(data) == 0 {
		return nil
	}
	return err
}
