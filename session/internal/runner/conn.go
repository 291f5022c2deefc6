package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"

	"turnview/session/control"
	"turnview/session/internal/engine"
	"turnview/session/store"
)

var (
	// ErrNoHolder is the error for a conversation whose socket nobody serves.
	ErrNoHolder = errors.New("no process serves the conversation")
	// ErrNoAnswer is the error for a holder that is suspended, or hangs.
	ErrNoAnswer = errors.New("the process that holds the conversation does not answer")
	// ErrGone is the error once the holder has hung up.
	ErrGone = errors.New("the process that held the conversation has stopped")
)

// A Conn is a client's connection to a conversation's holder.
type Conn struct {
	// Process is the holder's id.
	Process int

	conn    net.Conn
	decoder *json.Decoder
	sending sync.Mutex
	encoder *json.Encoder
}

// Dial connects to whoever holds a conversation, and starts nothing.
func Dial(ctx context.Context, s *store.Store, conversation string, role engine.Role) (*Conn, error) {
	// Only a stored id is fit to be a part of a path.
	if _, err := s.Get(conversation); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, greetingWait, ErrNoAnswer)
	defer cancel()
	conn, err := dial(ctx, address(s, conversation))
	if ctx.Err() != nil && err != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, ErrNoHolder
	}
	c := &Conn{conn: conn, decoder: json.NewDecoder(conn), encoder: newEncoder(conn)}
	keepOpen := context.AfterFunc(ctx, c.Close)
	var hello greeting
	if err = c.encoder.Encode(greeting{Version: version, Role: role}); err == nil {
		err = c.decoder.Decode(&hello)
	}
	switch {
	case !keepOpen():
		return nil, context.Cause(ctx)
	case err != nil || hello.Version < 1: // a holder that is just leaving hangs up
		c.Close()
		return nil, ErrNoHolder
	case hello.Version > version:
		c.Close()
		return nil, errors.New("the conversation is held by a newer Turnview; use that one, or wait for its turn to end")
	}
	c.Process = hello.Process
	return c, nil
}

// Send hands the engine a request. It is safe for concurrent use.
func (c *Conn) Send(r engine.Request) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	if c.encoder.Encode(r) != nil {
		return ErrGone
	}
	return nil
}

// Receive waits for the next update.
func (c *Conn) Receive() (engine.Update, error) {
	var u engine.Update
	if c.decoder.Decode(&u) != nil {
		return engine.Update{}, ErrGone
	}
	return u, nil
}

// Close hangs up, which also ends a Receive. A running turn goes on.
func (c *Conn) Close() { _ = c.conn.Close() }

// Call sends a request and waits for its reply, passing over all other updates. If the engine ends first, it returns [ErrGone].
func (c *Conn) Call(ctx context.Context, r engine.Request) (engine.Update, error) {
	defer context.AfterFunc(ctx, c.Close)()
	err := c.Send(r)
	for err == nil {
		var u engine.Update
		if u, err = c.Receive(); u.Reply {
			return u, nil
		}
	}
	if ctx.Err() != nil {
		return engine.Update{}, context.Cause(ctx)
	}
	return engine.Update{}, err
}

// Kill ends a holder that does not answer. Its keeper then ends the agent.
func Kill(id int) error {
	process, err := os.FindProcess(id)
	if err == nil {
		err = process.Kill()
	}
	if err != nil {
		return fmt.Errorf("ending process %d: %w", id, err)
	}
	return nil
}

// AskToYield has a runner let go of a conversation in which it has nothing to do. It returns once that has, or has declined.
func AskToYield(ctx context.Context, s *store.Store, conversation string) {
	conn, err := Dial(ctx, s, conversation, engine.Role{RepliesOnly: true})
	if err != nil {
		return
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, greetingWait)
	defer cancel()
	_, _ = conn.Call(ctx, engine.Request{Type: engine.Yield}) // taking the conversation tells whether it is free
}

// IsLast reports whether an update is the last that an engine sends.
func IsLast(u engine.Update) bool {
	return u.Status != nil && (u.Status.Type == control.Ended || u.Status.Type == control.Failure)
}
