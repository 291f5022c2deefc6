package conversation

import (
	"errors"
	"slices"

	"turnview/session/client"
	"turnview/session/control"
	"turnview/ui/internal/draft"
)

// prompts holds all that the person has written and the store does not have yet.
type prompts struct {
	// draft is the unsent prompt, and operation the id under which it will be sent.
	draft     draft.Document
	operation string
	// returned waits for Settle to put it before the draft.
	returned []draft.Document
	// outgoing have left the draft, and have not been accepted, queued or refused. They are answered in order.
	outgoing []*outgoing
	// running is the last prompt from here that was accepted, as runningTurn, until that is known to have ended.
	running     *outgoing
	runningTurn int
	// attaching counts the images that are on their way to the draft.
	attaching int
	// added holds the images that this window has stored.
	added  []string
	recall recall
}

type outgoing struct {
	command control.Command
	doc     draft.Document
	// fromDraft is whether it was the draft, and so goes back there if it is not sent.
	fromDraft bool
	// written is whether the present child has been given it.
	written bool
	// parked is whether the store has it among the held prompts, and left whether it has stayed there in place of coming back.
	parked, left bool
}

func (p *prompts) withReturned() draft.Document {
	var all draft.Document
	for _, doc := range p.returned {
		all = all.Then(doc)
	}
	return all.Then(p.draft)
}

func (p *prompts) giveBack(o *outgoing) {
	if o.parked {
		o.left = true
	} else if o.fromDraft {
		p.returned = append(p.returned, o.doc)
	}
}

// endTurn gives the prompt of a turn back if that is to be sent again, and came from here.
func (p *prompts) endTurn(turn int, toBeSentAgain bool) {
	if p.running != nil && p.runningTurn == turn && toBeSentAgain {
		p.giveBack(p.running)
	}
	if p.runningTurn <= turn {
		p.running = nil
	}
}

// Draft returns the unsent prompt.
func (c *Conversation) Draft() draft.Document {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.prompts.draft
}

// SetDraft replaces the unsent prompt, and has it stored soon.
func (c *Conversation) SetDraft(doc draft.Document) { c.change(func() { c.prompts.draft = doc }) }

// Send starts a turn with the draft, which is empty from then on. If the prompt is not taken, it comes back.
func (c *Conversation) Send() { c.change(func() { c.sendDraft(false) }) }

// SendAfterTurn is Send for a prompt that is to wait for the turns before it.
func (c *Conversation) SendAfterTurn() { c.change(func() { c.sendDraft(true) }) }

func (c *Conversation) sendDraft(queue bool) {
	p := &c.prompts
	if p.draft.IsBlank() {
		return
	}
	command := control.Command{Type: control.Prompt, Text: p.draft.Text(), OperationID: p.operation, Queue: queue}
	if c.send(&outgoing{command: command, doc: p.draft, fromDraft: true}) {
		p.recall.add(p.draft)
		p.draft = draft.Document{}
		p.operation = client.NewID()
	}
}

// SendAside starts a turn that leaves the draft alone. The images are the names of attachments.
func (c *Conversation) SendAside(text string, images []string) {
	command := control.Command{Type: control.Prompt, Text: text, OperationID: client.NewID()}
	c.change(func() { c.send(&outgoing{command: command, doc: draft.FromPrompt(text, images)}) })
}

// Compact starts a turn in which the agent summarises the conversation.
func (c *Conversation) Compact() {
	command := control.Command{Type: control.Compact, OperationID: client.NewID()}
	c.change(func() { c.send(&outgoing{command: command}) })
}

// GoOnAfresh makes the next prompt start a new session, from the stored transcript.
func (c *Conversation) GoOnAfresh() { c.change(func() { c.state.Afresh = true }) }

func (c *Conversation) send(o *outgoing) (taken bool) {
	state := c.currentState()
	behindTurn := o.command.Queue && state.InTurn()
	if !state.CanSend() && !behindTurn {
		return false
	}
	if o.command.Type == control.Prompt {
		// The child checks too, but an oversized command would end its connection.
		if err := c.setup.Limits.CheckPrompt(o.command.Text); err != nil {
			if o.command.Text == "" && len(o.doc.Images()) > 0 {
				err = errors.New("write a few words to go with the image")
			}
			c.note("prompt not accepted: "+err.Error(), true)
			return false
		}
		o.command.Fresh = state.Afresh && state.Lost && !behindTurn
	}
	c.prompts.outgoing = append(c.prompts.outgoing, o)
	c.connection.retries = 0
	if behindTurn {
		return true
	}
	c.note("", false)
	if c.loaded {
		c.tail().ClearSelection()
	}
	if c.trial && c.connection.child == nil {
		if c.turns.ended > 0 {
			c.remark("New session. The model starts afresh, and does not know the turns above.", false)
		}
		c.startChild()
	}
	return true
}

func (c *Conversation) note(text string, trouble bool) {
	c.state.Note = text
	c.state.Trouble = trouble
}

// writeOutgoing gives the child one prompt at a time, since none may be sent after one that was refused.
// A trial's child has no queue, so there they wait here for the turn's end.
func (c *Conversation) writeOutgoing() {
	n, waiting := &c.connection, c.prompts.outgoing
	mustWait := !n.takesCommands() || n.ending != notEnding || c.tasks.changing > 0 || c.trial && n.busy
	if mustWait || len(waiting) == 0 || waiting[0].written {
		return
	}
	o := waiting[0]
	o.written = true
	command := o.command
	for _, name := range o.doc.Images() {
		command.Images = append(command.Images, c.config.Client.ImagePath(c.id, name))
	}
	c.command(command)
}

// takeAnswered removes the prompt that the child has just answered. It is nil if there was none.
func (c *Conversation) takeAnswered() *outgoing {
	p := &c.prompts
	if len(p.outgoing) == 0 || !p.outgoing[0].written {
		return nil
	}
	answered := p.outgoing[0]
	p.outgoing = p.outgoing[1:]
	return answered
}

// returnUnwritten puts back the prompts that no child has been given.
func (c *Conversation) returnUnwritten() {
	p := &c.prompts
	p.outgoing = slices.DeleteFunc(p.outgoing, func(o *outgoing) bool {
		if !o.written {
			p.giveBack(o)
		}
		return !o.written
	})
}

// storedOperations finds out which outgoing prompts a holder has stored without living to say so. It must not have the lock.
func (c *Conversation) storedOperations() (stored []string) {
	c.mu.Lock()
	waiting := slices.Clone(c.prompts.outgoing)
	c.mu.Unlock()
	for _, o := range waiting {
		if c.trial {
			break
		}
		if found, _ := c.config.Client.IsStored(o.command.OperationID); found { // a store that fails has not taken it
			stored = append(stored, o.command.OperationID)
		}
	}
	return stored
}

// returnOutgoing puts back every prompt that is not among the stored operations.
func (c *Conversation) returnOutgoing(stored []string) {
	if c.ctx.Err() != nil {
		return // Close has given up, and stores them under their operation ids, since the holder may yet take one
	}
	for _, o := range c.prompts.outgoing {
		if !slices.Contains(stored, o.command.OperationID) {
			c.prompts.giveBack(o)
		}
	}
	c.prompts.outgoing = nil
}

// Steer gives the draft to the running turn. If it comes too late, it comes back.
func (c *Conversation) Steer() {
	c.change(func() {
		p := &c.prompts
		text := p.draft.Text()
		if err := c.setup.Limits.CheckPrompt(text); err != nil {
			c.note("not steered: "+err.Error(), true)
			return
		}
		if c.phase() != Busy || !c.connection.takesCommands() {
			return
		}
		c.tail()
		c.command(control.Command{Type: control.Steer, Text: text})
		c.connection.child.steered = true
		p.recall.add(p.draft)
		p.draft = draft.Document{}
	})
}
