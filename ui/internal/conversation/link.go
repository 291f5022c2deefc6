package conversation

import (
	"fmt"
	"log"
	"time"

	"turnview/ptyhost"
	"turnview/ptyhost/history"
	"turnview/session/control"
	"turnview/session/store"
	"turnview/session/transcript"
)

// A link is one connection.
type link struct {
	host *ptyhost.Host
	// annotation is for the Block that comes next.
	annotation control.Status
	// blocks holds the running turn's Blocks, which may get notes, and tools those of its unfinished calls.
	blocks, tools map[string]*history.Block
	began         time.Time
	// text is the parts that go before the next status.
	text string
	// farewell is the child's last word, or ours if we hung up.
	farewell     control.Status
	ready, quiet bool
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

// command cannot wait: only a few commands are ever unread at a time.
func (c *Conversation) command(command control.Command) {
	_ = c.link.host.Send(command.Line()) // the child's exit is reported by itself
}

func (c *Conversation) sendPending() {
	p := c.pending
	command := control.Command{Type: control.Prompt, Text: p.Text, OperationID: p.Operation, Fresh: p.Fresh}
	for _, image := range p.Images {
		command.Images = append(command.Images, c.config.Store.AttachmentPath(c.config.ID, image.Name))
	}
	if p.Compact {
		command = control.Command{Type: control.Compact, OperationID: p.Operation}
	}
	c.command(command)
}

func (c *Conversation) remark(text string, failure bool) {
	block := c.tailSheet().Append("", "", transcript.Remark(text, failure))
	if failure {
		block.Annotate(history.Annotation{Role: history.RoleError})
	}
}

func (c *Conversation) tailSheet() *sheet {
	if c.live != nil {
		return c.live
	}
	return c.shown
}

func (c *Conversation) connect() {
	l := &link{blocks: map[string]*history.Block{}, tools: map[string]*history.Block{}}
	command := []string{c.config.Program, "agent", "--status"}
	if c.Stored() {
		command = append(command, "--conversation="+c.config.ID, "--holder=the Turnview window")
	} else {
		command = append(command, c.config.Plan.Options.Args()...)
	}
	pipes := c.config.Pipes != nil && c.config.Pipes()
	if pipes {
		command = append(command, "--pipes")
	}
	c.live = c.tail()
	var err error
	l.host, err = ptyhost.Start(ptyhost.Config{
		Command: command, Pipes: pipes, Guarded: true, Env: c.config.Env, History: c.live.History, OnChange: c.config.OnChange,
		OnOSC: func(payload []byte) {
			if status, ok := control.ParseStatus(payload); ok {
				c.receive(l, status)
			}
		},
		OnBlock: func(contextID, blockID string, block *history.Block) {
			if a := l.annotation; a.Context == contextID && a.Block == blockID {
				block.Annotate(history.Annotation{Turn: a.Turn, Role: history.Role(a.Role)})
				if l.blocks[blockID] = block; a.Role == string(transcript.Tool) {
					l.tools[blockID] = block
				}
			}
		},
	})
	if err != nil {
		c.goOffline(err.Error(), true)
		return
	}
	c.link, c.connections = l, c.connections+1
	c.state.Phase, c.state.Note, c.state.Trouble, c.state.Outcome = Connecting, "", false, ""
	slack := c.slack
	c.workers.Go(func() { c.follow(l, slack) })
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
	last := c.lastWritten()
	c.change(func() { c.finish(l, exit, last) })
	c.Sync()
}

// lastWritten returns the turn that the child was storing when it went, if any.
// It may have accepted a prompt without living to say so.
func (c *Conversation) lastWritten() *store.Turn {
	c.mu.Lock()
	pending, running, number := c.pending, c.running, c.state.Turn
	c.mu.Unlock()
	if !c.Stored() || !running && pending == nil {
		return nil
	} else if !running {
		number, _ = c.config.Store.Accepted(c.config.ID, *pending) // the next try has the same operation id
	}
	turn, err := c.config.Store.Turn(c.config.ID, number)
	if err != nil {
		return nil
	}
	return &turn
}

func (c *Conversation) finish(l *link, exit ptyhost.Exit, last *store.Turn) {
	text, failed := l.farewell.Text, l.farewell.Type != control.Ended
	switch {
	case exit.Err != nil:
		text, failed = exit.Err.Error(), true
	case text != "":
	case exit.Signal != "":
		text = "the agent process was killed by " + exit.Signal
	default:
		text = fmt.Sprint("the agent process stopped with exit status ", exit.Code)
	}
	// The store has what the History lacks if the child went between writing one and the other.
	behind := last != nil && (!c.running || last.Status != store.Interrupted)
	if behind {
		c.accepted(last.Number)
		c.turnEnded(control.Outcome(last.Status))
	} else if c.running {
		c.interrupt(l, last)
		text += fmt.Sprintf("; turn %d was interrupted", c.state.Turn)
	}
	if c.state.Broken, c.state.SignedOut = l.farewell.Broken, l.farewell.SignedOut; l.quiet && !failed {
		text = ""
	}
	if c.goOffline(text, failed); behind {
		c.redraw()
	}
}

// interrupt ends the turn where it stands, which leaves the reader and the selection alone.
func (c *Conversation) interrupt(l *link, stored *store.Turn) {
	drop, rest := transcript.Abandon()
	for _, block := range l.tools {
		_ = block.Splice(drop, rest) // it may have been trimmed
		block.Annotate(history.Annotation{Turn: c.state.Turn, Role: history.RoleCancelled})
	}
	ending := transcript.Ending{Outcome: control.Interrupted, Duration: time.Since(l.began), Unsent: stored != nil && stored.Delivery == store.Unsent}
	inAnswer := l.annotation.Role == string(transcript.Answer)
	if block := l.blocks[l.annotation.Block]; block != nil && inAnswer {
		block.Annotate(history.Annotation{Turn: c.state.Turn, Role: history.RoleCancelled})
	}
	role, content := ending.Block(inAnswer)
	c.live.Append("", "", content).Annotate(history.Annotation{Turn: c.state.Turn, Role: history.Role(role)})
	c.turnEnded(control.Interrupted)
}

func (c *Conversation) goOffline(why string, failed bool) {
	if failed {
		log.Printf("conversation %q stopped: %q", c.config.ID, why)
		c.remark("Stopped: "+why, true)
	} else if why != "" {
		c.remark(Sentence(why)+".", false)
	}
	c.dropQuestions((*Question).Waits)
	c.link, c.live, c.pending, c.running = nil, nil, nil, false
	c.state.Phase, c.state.Note, c.state.Trouble, c.state.Resident = Offline, why, failed, false
}
