package conversation

import (
	"fmt"
	"time"

	"turnview/ptyhost"
	"turnview/ptyhost/history"
	"turnview/session/control"
	"turnview/session/transcript"
)

const (
	// watchdogSlack is how long after its deadline a trial's child is disconnected.
	watchdogSlack = 10 * time.Second
	// steadyTime is how long a child must have run for its loss not to count as a failure to start.
	steadyTime = 2 * time.Second
	// exitNotBegun is the status of a child that found nothing to attach to.
	exitNotBegun = 2
)

// A child is one run of `turnview agent` on a PTY.
type child struct {
	// host is nil until the child has started.
	host    *ptyhost.Host
	started time.Time
	// ready is whether it takes commands. Until then its terminal would echo them.
	ready bool
	// hungUp is whether we have ended it or told it to go, and dropped whether that was only because nobody is looking.
	hungUp, dropped bool
	// last is its last status, or ours if we have given up on it.
	last control.Status
	// exitTimer hangs up on a child that has outstayed its engine.
	exitTimer *time.Timer

	// inTurn is whether it has begun a turn, at the time began, and not ended it.
	inTurn bool
	began  time.Time
	// steered is whether it has been given a steer in that turn.
	steered bool

	// Only the goroutine that reads the child uses the rest, until that has ended.
	// annotation is for the Block that comes next, and part is text that goes before the next status.
	annotation control.Status
	part       string
	// blocks holds the running turn's Blocks, which may get notes, and tools those of its unfinished calls.
	blocks, tools map[string]*history.Block
}

func (k *child) hangUp() {
	k.hungUp = true
	if k.host != nil {
		k.host.Disconnect()
	}
}

func (k *child) annotate(contextID, blockID string, block *history.Block) {
	a := k.annotation
	if a.Context != contextID || a.Block != blockID {
		return
	}
	block.Annotate(history.Annotation{Turn: a.Turn, Role: history.Role(a.Role)})
	k.blocks[blockID] = block
	if a.Role == string(transcript.Tool) {
		k.tools[blockID] = block
	}
}

// command cannot wait: only a few commands are ever unread at a time.
func (c *Conversation) command(command control.Command) {
	_ = c.connection.child.host.Send(command.Line()) // the child's exit is reported by itself
}

// dropChild lets the child pass on the commands that it has been given, such as a cancel or a steer.
func (c *Conversation) dropChild() {
	k := c.connection.child
	if k.hungUp {
		return
	}
	k.dropped = true
	if !c.connection.takesCommands() {
		k.hangUp()
		return
	}
	c.command(control.Command{Type: control.Detach})
	k.hungUp = true
	c.expectExit(k)
}

func (c *Conversation) expectExit(k *child) {
	if k.exitTimer == nil {
		k.exitTimer = time.AfterFunc(closeGrace, func() { c.change(k.hangUp) })
	}
}

// startChild has a child write to the live range of turns.
func (c *Conversation) startChild() {
	command := []string{c.config.Program, "agent", "--status"}
	if c.trial {
		c.turns.live = c.tail()
		c.state.Outcome = ""
		command = append(command, c.setup.Options.Args()...)
	} else {
		command = append(command, "--attach", "--no-runner", "--conversation="+c.id, fmt.Sprint("--from-turn=", c.turns.live.last+1))
	}
	k := &child{started: time.Now(), blocks: map[string]*history.Block{}, tools: map[string]*history.Block{}}
	c.connection.child = k
	c.connection.generation++
	config := ptyhost.Config{
		Command: command, Guarded: true, Env: c.config.Env, History: c.turns.live.History,
		OnChange: c.config.OnOutput,
		OnBlock:  k.annotate,
		OnOSC:    func(payload []byte) { c.receive(k, payload) },
	}
	var deadline time.Duration
	if limit := c.setup.Limits.ConnectionTime; limit > 0 {
		deadline = limit + c.connection.watchdogSlack
	}
	c.workers.Go(func() {
		exit := c.runChild(k, config, deadline)
		stored := c.storedOperations()
		c.change(func() { c.childEnded(k, exit, stored) })
		c.Sync()
	})
}

// runChild returns when the child has gone. A deadline of 0 is none.
func (c *Conversation) runChild(k *child, config ptyhost.Config, deadline time.Duration) ptyhost.Exit {
	if c.config.Pipes != nil && c.config.Pipes() {
		config.Pipes = true
		config.Command = append(config.Command, "--pipes")
	}
	host, err := ptyhost.Start(config)
	if err != nil {
		return ptyhost.Exit{Err: err}
	}
	c.change(func() {
		k.host = host
		if k.hungUp {
			host.Disconnect()
		}
		_ = host.Resize(config.History.Size()) // the view may have changed meanwhile
	})
	if deadline > 0 {
		watchdog := time.AfterFunc(deadline, func() { c.change(func() { c.giveUpOn(k) }) })
		defer watchdog.Stop()
	}
	return host.Wait()
}

func (c *Conversation) giveUpOn(k *child) {
	if k.last.Type == "" {
		cause := fmt.Sprintf("the connection passed its deadline of %g s and did not stop", c.setup.Limits.ConnectionTime.Seconds())
		k.last = control.Status{Type: control.Failure, Text: cause}
	}
	k.hangUp()
}

// childEnded tells the end of an engine from the mere loss of a viewer.
func (c *Conversation) childEnded(k *child, exit ptyhost.Exit, stored []string) {
	n := &c.connection
	n.child = nil
	n.generation++
	if k.exitTimer != nil {
		k.exitTimer.Stop()
	}
	if c.trial {
		if k.inTurn {
			c.drawInterruption(k)
		}
		c.holderEnded(explainExit(k, exit), nil)
		return
	}
	if k.inTurn {
		c.turns.live.cut = true
	}
	if time.Since(k.started) > steadyTime {
		n.retries = 0
	}
	spokeForEngine := k.last.Type != "" && !k.hungUp && exit.Code != exitNotBegun
	switch {
	case n.holderEnd != nil:
		c.holderEnded(*n.holderEnd, stored)
	case spokeForEngine:
		c.holderEnded(k.last, stored)
	case k.dropped || c.closed && n.presence == nil:
		c.detach()
	case n.retries < maxRetries:
		n.retries++
		c.detach()
	case n.busy && n.presence != nil:
		n.blind = true
		c.note("it shows when it has ended, since "+explainExit(k, exit).Text, true)
		c.returnOutgoing(stored)
		c.detach()
	default:
		c.holderEnded(explainExit(k, exit), stored)
	}
}

// detach goes on without a child. From now on the store says what the conversation is doing.
func (c *Conversation) detach() {
	c.turns.live = nil
	c.state.Occupation = ""
	c.rewriteOutgoing()
	c.dropQuestions((*Question).Waits)
}

func explainExit(k *child, exit ptyhost.Exit) control.Status {
	failure := control.Status{Type: control.Failure}
	switch {
	case exit.Err != nil:
		failure.Text = exit.Err.Error()
	case k.last.Type != "":
		return k.last
	case exit.Signal != "":
		failure.Text = "the agent process was killed by " + exit.Signal
	default:
		failure.Text = fmt.Sprint("the agent process stopped with exit status ", exit.Code)
	}
	return failure
}

// drawInterruption ends a trial's turn where it stands, since no store has it.
func (c *Conversation) drawInterruption(k *child) {
	cancelled := history.Annotation{Turn: c.state.Turn, Role: history.RoleCancelled}
	drop, rest := transcript.Abandon()
	for _, block := range k.tools {
		_ = block.Splice(drop, rest) // it may have been trimmed
		block.Annotate(cancelled)
		block.SetLabel(nil)
	}
	inAnswer := k.annotation.Role == string(transcript.Answer)
	if block := k.blocks[k.annotation.Block]; block != nil && inAnswer {
		block.Annotate(cancelled)
	}
	role, content := transcript.Ending{Outcome: control.Interrupted, Duration: time.Since(k.began)}.Block(inAnswer)
	c.turns.live.Append("", "", content).Annotate(history.Annotation{Turn: c.state.Turn, Role: history.Role(role)})
	c.turnEnded(k, control.Status{Turn: c.state.Turn, Outcome: control.Interrupted})
}

// remark adds a line of our own after the newest turn.
func (c *Conversation) remark(text string, failure bool) {
	into := c.turns.shown
	if c.turns.live != nil {
		into = c.turns.live
	}
	block := into.Append("", "", transcript.Remark(text, failure))
	if failure {
		block.Annotate(history.Annotation{Role: history.RoleError})
	}
}
