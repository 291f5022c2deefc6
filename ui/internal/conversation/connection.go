package conversation

import (
	"errors"
	"fmt"
	"log"
	"time"

	"turnview/session/client"
	"turnview/session/control"
	"turnview/ui/internal/words"
)

// maxRetries bounds how often a child or a runner is started again for the same purpose.
const maxRetries = 3

// An ending is how the person has asked for the session to end.
type ending int

const (
	notEnding ending = iota
	orderly
	atOnce
)

// A connection is the way to a conversation's engine. A stored conversation has a presence for
// as long as it is in use, and a child while it is on view. A trial has only a child, which holds it.
type connection struct {
	presence *client.Presence
	joining  bool
	// tried describes the holder that was last joined, or found to take no clients.
	tried string
	// unreachable is whether that was the latter.
	unreachable bool
	// holderEnd is the holder's last status, if that came while the child still had output to show.
	holderEnd *control.Status

	child *child
	// blind is set for the rest of a turn for which no viewer can be kept running.
	blind bool
	// generation changes when a child starts or ends, by which a read of the store knows that it is out of date.
	generation    int
	retries       int
	watchdogSlack time.Duration

	// busy lasts from a turn's start until the engine is ready again.
	busy, cancelling bool
	ending           ending
	// endSent is whether the ending has been passed on, and quiet whether nothing is to be said of it.
	endSent, quiet bool
	// afterEnd is run by Settle once there is no connection.
	afterEnd func()
}

func (n *connection) takesCommands() bool {
	return n.child != nil && n.child.host != nil && n.child.ready && !n.child.hungUp
}

func (n *connection) exists() bool { return n.presence != nil || n.joining || n.child != nil }

// reconcile starts and ends whatever the conversation's state calls for. It follows every change.
func (c *Conversation) reconcile() {
	if !c.loaded {
		return
	}
	if !c.trial {
		c.reconcilePresence()
		c.reconcileViewer()
	}
	c.writeOutgoing()
	c.passEndOn()
}

// holderKey changes whenever it is worth trying to join the holder again.
func (c *Conversation) holderKey() string {
	return fmt.Sprint(c.row.Holder, c.row.Turns, c.row.Last, c.row.Resident)
}

func (c *Conversation) reconcilePresence() {
	n := &c.connection
	hasPrompt := len(c.prompts.outgoing) > 0
	switch {
	case n.presence != nil && c.closed && !hasPrompt && n.ending == notEnding:
		presence := n.presence
		n.presence = nil
		c.workers.Go(presence.Leave)
	case n.exists() || c.ctx.Err() != nil:
	case hasPrompt && c.tasks.changing == 0:
		c.join(true)
	case c.row.Holder != "" && n.tried != c.holderKey() && !c.closed && c.barred == nil:
		c.join(false)
	}
}

// join connects to the holder. With start, it starts a runner if there is none.
func (c *Conversation) join(start bool) {
	n := &c.connection
	n.joining = true
	n.tried = c.holderKey()
	id := c.id
	c.workers.Go(func() {
		presence, err := c.config.Client.Join(c.ctx, id, start)
		c.change(func() {
			n.joining = false
			n.presence = presence
			// A runner that cannot be found has just ended, which the store is about to show.
			justEnded := errors.Is(err, client.ErrNoHolder) && client.InRunner(c.row)
			n.unreachable = err != nil && !justEnded
			switch {
			case err == nil:
				c.note("", false)
			case start:
				n.unreachable = false
				c.returnOutgoing(nil)
				c.goOffline(control.Status{Type: control.Failure, Text: err.Error()})
			case n.ending != notEnding:
				c.goOffline(control.Status{Type: control.Ended, Resumable: true})
			}
		})
		if err == nil {
			c.awaitHolder(presence)
		}
		c.Sync()
	})
}

func (c *Conversation) awaitHolder(presence *client.Presence) {
	last := presence.Wait()
	stored := c.storedOperations()
	c.change(func() {
		n := &c.connection
		if n.presence != presence { // we have left it ourselves
			return
		}
		n.presence = nil
		if n.child == nil {
			c.holderEnded(last, stored)
			return
		}
		n.holderEnd = &last
		c.expectExit(n.child)
	})
}

// holderEnded is the end of a connection whose child, if it had one, has gone too.
func (c *Conversation) holderEnded(last control.Status, stored []string) {
	n := &c.connection
	if n.presence != nil {
		c.workers.Go(n.presence.Close)
		n.presence = nil
	}
	if last.Resumable && n.retries < maxRetries {
		n.retries++
		c.rewriteOutgoing()
	} else {
		c.returnOutgoing(stored)
	}
	c.goOffline(last)
}

// rewriteOutgoing has the next child get the prompts that this one left unanswered. Their operation ids keep them from being sent twice.
func (c *Conversation) rewriteOutgoing() {
	for _, o := range c.prompts.outgoing {
		o.written = false
	}
}

// reconcileViewer keeps a child attached while the conversation is on view, or a prompt or a steer may yet come back.
func (c *Conversation) reconcileViewer() {
	n := &c.connection
	steering := n.child != nil && n.child.inTurn && n.child.steered
	needed := (c.onView || steering) && !c.closed || len(c.prompts.outgoing) > 0 && c.ctx.Err() == nil
	if n.child != nil {
		isIdle := !n.busy && len(c.prompts.outgoing) == 0
		if (!needed || isIdle && c.isOutdated()) && n.ending == notEnding {
			c.dropChild()
		}
		return
	}
	if !needed {
		return
	}
	c.redrawIfOutdated()
	c.redrawIfCut()
	n.blind = n.blind && n.busy && len(c.prompts.outgoing) == 0
	if n.presence != nil && n.ending == notEnding && !n.blind && c.chooseLiveRange() {
		c.startChild()
	} else if !n.exists() || n.blind {
		c.stopAwaitingViewer()
	}
}

// tell sends a command that takes no argument. Without a connection there is nobody to tell.
func (c *Conversation) tell(command control.CommandType) (sent bool) {
	n := &c.connection
	switch {
	case n.takesCommands():
		c.command(control.Command{Type: command})
	case n.presence != nil:
		presence := n.presence
		c.workers.Go(func() { presence.Tell(command) })
	default:
		return false
	}
	return true
}

// Cancel stops the running turn. Queued prompts then wait for the person.
func (c *Conversation) Cancel() {
	c.change(func() {
		if !c.currentState().CanCancel() {
			return
		}
		c.returnUnwritten()
		if n := &c.connection; n.busy || len(c.prompts.outgoing) > 0 {
			n.cancelling = c.tell(control.Cancel)
			c.dropQuestions((*Question).Waits)
		}
	})
}

// End cancels any running turn and ends the session in good order.
func (c *Conversation) End() { c.change(func() { c.end(false) }) }

// LetGo is End with nothing said of it. Settle runs then once the conversation is free.
func (c *Conversation) LetGo(then func()) {
	c.change(func() {
		c.connection.afterEnd = then
		if c.connection.exists() {
			c.end(true)
		} else {
			c.runAfterEnd()
		}
	})
}

func (c *Conversation) runAfterEnd() {
	if then := c.connection.afterEnd; then != nil {
		c.connection.afterEnd = nil
		c.inOrder(func() func() { return then })
	}
}

func (c *Conversation) end(quietly bool) {
	n := &c.connection
	c.returnUnwritten()
	if n.exists() && n.ending == notEnding {
		n.ending = orderly
		n.quiet = quietly
	}
}

// Disconnect kills the agent, and so interrupts a running turn.
func (c *Conversation) Disconnect() {
	c.change(func() {
		n := &c.connection
		c.returnUnwritten()
		if n.exists() && n.ending != atOnce {
			n.ending = atOnce
			n.endSent = false
		}
	})
}

// passEndOn sends the ending as soon as there is somebody to take it.
func (c *Conversation) passEndOn() {
	n := &c.connection
	switch {
	case n.ending == notEnding || n.endSent:
	case n.ending == orderly:
		n.endSent = c.tell(control.Quit)
	case n.presence != nil:
		n.endSent = true
		c.workers.Go(n.presence.Interrupt)
	case c.trial && n.child != nil:
		n.endSent = true
		n.child.hangUp()
	}
}

// dropConnection hangs up on everything, for a Close that has waited long enough.
func (c *Conversation) dropConnection() {
	n := &c.connection
	if n.child != nil {
		n.child.hangUp()
	}
	if n.presence != nil {
		go n.presence.Close() // the worker that waits for it then ends
	}
}

// goOffline tells the person why the connection has ended.
func (c *Conversation) goOffline(last control.Status) {
	n := &c.connection
	why, failed := last.Text, last.Type != control.Ended
	if n.ending == atOnce {
		why, failed = "disconnected", false
	}
	if n.busy && c.state.Outcome == control.Interrupted {
		why += fmt.Sprintf("; turn %d was interrupted", c.state.Turn)
	}
	if !failed && (n.quiet || last.Resumable) {
		why = ""
	}
	if failed {
		log.Printf("conversation %q stopped: %q", c.id, why)
		c.remark("Stopped: "+why, true)
	} else if why != "" {
		c.remark(words.Sentence(why)+".", false)
	}
	c.note(why, failed)
	c.state.Broken = last.Broken
	c.state.SignedOut = last.SignedOut
	c.state.Resident = false
	c.dropQuestions((*Question).Waits)
	c.turns.live = nil
	c.runAfterEnd()
	c.syncOwed = !c.trial
	*n = connection{tried: n.tried, unreachable: n.unreachable, generation: n.generation + 1, retries: n.retries, watchdogSlack: n.watchdogSlack}
}
