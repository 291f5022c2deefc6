package client

import (
	"context"
	"time"

	"turnview/session/control"
	"turnview/session/internal/engine"
	"turnview/session/internal/runner"
)

// interruptWait is what a holder gets to interrupt its turn before it is killed.
const interruptWait = 3 * time.Second

// ErrNoHolder is the error for joining a conversation that no process serves.
var ErrNoHolder = runner.ErrNoHolder

// A Presence is a window's standing connection to a conversation's holder. While
// it lasts, a runner stays, and leaves it to the window to tell of questions.
type Presence struct {
	conn *runner.Conn
	done chan struct{}
	last control.Status
}

// Join connects to a conversation's holder. With start, it starts a runner if there is none.
func (c *Client) Join(ctx context.Context, id string, start bool) (*Presence, error) {
	connect := runner.Dial
	if start {
		connect = c.launcher.Connect
	}
	conn, err := connect(ctx, c.store, id, engine.Role{Window: true, RepliesOnly: true})
	if err != nil {
		return nil, err
	}
	p := &Presence{conn: conn, done: make(chan struct{}), last: control.Status{Type: control.Failure, Text: runner.ErrGone.Error()}}
	go p.read()
	return p, nil
}

func (p *Presence) read() {
	defer close(p.done)
	defer p.conn.Close()
	for {
		update, err := p.conn.Receive()
		if err != nil {
			return
		}
		if runner.IsLast(update) {
			p.last = *update.Status
			return
		}
	}
}

// Wait returns when the Presence has ended. It gives the holder's last status, which is Ended or Failure.
func (p *Presence) Wait() control.Status {
	<-p.done
	return p.last
}

// Tell sends one of the commands that take no argument: Cancel, Quit, Reload or Rest. If the holder has gone, Wait says so.
func (p *Presence) Tell(command control.CommandType) { _ = p.conn.Send(engine.Request{Type: command}) }

// Interrupt kills the agent and ends the holder, which marks a running turn as interrupted.
func (p *Presence) Interrupt() {
	p.Tell(engine.Interrupt)
	select {
	case <-p.done:
	case <-time.After(interruptWait):
		_ = runner.Kill(p.conn.Process) // it may have ended just now
	}
}

// Leave is Close, but also lets a runner that has no turn end at once, with any jobs that its agent has left running.
func (p *Presence) Leave() {
	p.Tell(engine.Leave)
	p.Close()
}

// Close hangs up. A running turn goes on.
func (p *Presence) Close() {
	p.conn.Close()
	<-p.done
}
