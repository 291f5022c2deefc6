// Package conversation is the window's side of a conversation, without widgets:
// it runs `turnview agent` on a PTY and follows its status messages.
package conversation

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"turnview/ptyhost"
	"turnview/ptyhost/history"
	"turnview/session"
	"turnview/session/control"
	"turnview/session/transcript"
)

// watchdogSlack is how long after its deadline a child is disconnected.
const watchdogSlack = 10 * time.Second

// Config says how to hold a conversation.
type Config struct {
	Plan session.Plan
	// Program is the Turnview executable to run as the child.
	Program string
	// Env is the child's environment; nil means our own.
	Env []string
	// History is where the conversation appears.
	History *history.History
	// OnChange is called, from any goroutine, when the State or the History may have changed.
	OnChange func()
}

// A Conversation is a History and the connections that write to it, one after
// another. Its methods are safe for concurrent use, and only Close waits.
type Conversation struct {
	config Config
	slack  time.Duration

	mu    sync.Mutex
	state State
	link  *link // nil while Offline
	// pending is the prompt that has been sent but not accepted.
	pending string
	// running is whether an accepted turn has yet to end.
	running   bool
	form      FormChange
	hasTurns  bool
	followers sync.WaitGroup
}

// A link is one connection.
type link struct {
	host *ptyhost.Host
	// annotation is for the Block that comes next.
	annotation control.Status
	// blocks holds the running turn's Blocks, which may get notes.
	blocks map[string]*history.Block
	// farewell is the child's last word, or ours if we hung up.
	farewell control.Status
	ready    bool
}

// Start opens a conversation and its first connection.
func Start(config Config) *Conversation {
	c := &Conversation{config: config, slack: watchdogSlack}
	c.change(c.connect)
	return c
}

func (c *Conversation) change(apply func()) {
	c.mu.Lock()
	apply()
	c.mu.Unlock()
	c.config.OnChange()
}

// State returns the state now.
func (c *Conversation) State() State {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

// HasTurns reports whether any prompt has been accepted.
func (c *Conversation) HasTurns() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.hasTurns
}

// TakeFormChange returns what has happened to prompts since the last call.
func (c *Conversation) TakeFormChange() FormChange {
	c.mu.Lock()
	defer c.mu.Unlock()
	change := c.form
	c.form = FormChange{}
	return change
}

// Send starts a turn, on a new connection if there is none.
func (c *Conversation) Send(prompt string) {
	c.change(func() {
		if !c.state.CanSend() {
			return
		}
		// Checked here as well, since an oversized command would end the connection.
		if err := c.config.Plan.Limits.CheckPrompt(prompt); err != nil {
			c.state.Note, c.state.Trouble = "prompt not accepted: "+err.Error(), true
			return
		}
		c.config.History.ClearSelection()
		c.config.History.Follow()
		if c.link == nil {
			if c.hasTurns {
				c.remark("New session. The model starts afresh, and does not know the turns above.", false)
			}
			c.connect()
		}
		if c.link != nil {
			c.pending, c.state.Phase, c.state.Note, c.state.Trouble = prompt, Sending, "", false
			if c.link.ready {
				c.command(control.Command{Type: control.Prompt, Text: prompt})
			}
		}
	})
}

// Cancel stops the running turn.
func (c *Conversation) Cancel() {
	c.change(func() {
		switch {
		case !c.state.CanCancel():
		case c.link.ready:
			c.state.Phase = Cancelling
			c.command(control.Command{Type: control.Cancel})
		default:
			c.pending, c.state.Phase = "", Connecting
		}
	})
}

// End cancels any running turn and ends the connection in good order.
func (c *Conversation) End() {
	c.change(func() {
		if !c.state.CanEnd() {
			return
		}
		c.state.Phase = Ending
		if c.link.ready {
			c.command(control.Command{Type: control.Quit})
		}
	})
}

// Disconnect hangs up without waiting for the child.
func (c *Conversation) Disconnect() {
	c.change(func() { c.hangUp(c.link, control.Status{Type: control.Ended, Text: "disconnected"}) })
}

// Close disconnects, and waits until the child has gone.
func (c *Conversation) Close() {
	c.Disconnect()
	c.followers.Wait()
}

// Resize passes on the size of the view.
func (c *Conversation) Resize(cols, rows int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.link != nil {
		_ = c.link.host.Resize(cols, rows) // fails only once the child is going
	}
}

func (c *Conversation) hangUp(l *link, why control.Status) {
	if l == nil || l != c.link {
		return
	}
	if l.farewell.Type == "" {
		l.farewell = why
	}
	c.state.Phase = Disconnecting
	l.host.Disconnect()
}

// command cannot wait: the phases let only a few commands be unread at a time.
func (c *Conversation) command(command control.Command) {
	_ = c.link.host.Send(command.Line()) // the child's exit is reported by itself
}

func (c *Conversation) remark(text string, failure bool) {
	block := c.config.History.Append("", "", transcript.Remark(text, failure))
	if failure {
		block.Annotate(history.Annotation{Role: history.RoleError})
	}
}

func (c *Conversation) connect() {
	l := &link{blocks: map[string]*history.Block{}}
	var err error
	l.host, err = ptyhost.Start(ptyhost.Config{
		Command:  slices.Concat([]string{c.config.Program, "agent", "--status"}, c.config.Plan.Options.Args()),
		Env:      c.config.Env,
		History:  c.config.History,
		OnChange: c.config.OnChange,
		OnOSC: func(payload []byte) {
			if status, ok := control.ParseStatus(payload); ok {
				c.change(func() { c.apply(l, status) })
			}
		},
		OnBlock: func(contextID, blockID string, block *history.Block) {
			if a := l.annotation; a.Context == contextID && a.Block == blockID {
				block.Annotate(history.Annotation{Turn: a.Turn, Role: history.Role(a.Role)})
				l.blocks[blockID] = block
			}
		},
	})
	if err != nil {
		c.goOffline(err.Error(), true)
		return
	}
	c.link, c.state = l, State{Phase: Connecting, TurnsEnded: c.state.TurnsEnded}
	slack := c.slack
	c.followers.Go(func() { c.follow(l, slack) })
}

func (c *Conversation) follow(l *link, slack time.Duration) {
	if limit := c.config.Plan.Limits.ConnectionTime; limit > 0 {
		watchdog := time.AfterFunc(limit+slack, func() {
			cause := fmt.Sprintf("the connection passed its deadline of %g s and did not stop", limit.Seconds())
			c.change(func() { c.hangUp(l, control.Status{Type: control.Failure, Text: cause}) })
		})
		defer watchdog.Stop()
	}
	exit := l.host.Wait()
	c.change(func() { c.finish(l, exit) })
}
