package conversation

import (
	"time"

	"turnview/session/control"
	"turnview/ui/internal/draft"
)

// receive runs on the goroutine that reads the child, so nothing else is written to the History meanwhile.
func (c *Conversation) receive(k *child, payload []byte) {
	status, ok := control.ParseStatus(payload)
	if !ok {
		return
	}
	status.Text = k.part + status.Text
	k.part = ""
	switch status.Type {
	case control.Part:
		k.part = status.Text
	case control.Annotation:
		k.annotation = status
	case control.Noted:
		if block := k.blocks[status.Block]; block != nil {
			applyNotes(block, status.Turn, status.Notes)
		}
		if status.Done {
			delete(k.tools, status.Block)
		}
	default:
		c.change(func() { c.apply(k, status) })
	}
}

// apply follows a status that changes the conversation's state.
func (c *Conversation) apply(k *child, status control.Status) {
	s := &c.state
	switch status.Type {
	case control.Ready:
		c.becomeReady(k, status)
	case control.Began:
		c.connection.cancelling = c.connection.cancelling && status.Turn == s.Turn
		c.turnBegan(k, status.Turn)
		c.syncIfQueued()
	case control.Accepted:
		c.turnBegan(k, status.Turn)
		c.promptAccepted(status.Turn)
	case control.Repeated, control.Queued:
		c.promptAnswered()
	case control.Refused:
		c.note(status.Text, true)
		if refused := c.promptAnswered(); refused != nil {
			c.prompts.giveBack(refused)
			c.returnUnwritten()
		}
	case control.Held:
		c.note(status.Text, true)
		c.workers.Go(c.Sync)
	case control.TurnEnded:
		c.turnEnded(k, status)
		c.syncIfQueued()
	case control.Asked:
		if c.phase() == Busy {
			c.ask(&Question{*status.Question, status.Text})
		}
	case control.Withdrawn:
		c.dropQuestions(func(q *Question) bool { return q.ID == status.Question.ID })
	case control.Returned:
		c.prompts.returned = append(c.prompts.returned, draft.FromPrompt(status.Text, nil))
	case control.Declined:
		s.Note = status.Text
	case control.Occupied:
		s.Occupation = status.Text
	case control.Used:
		s.Usage = *status.Usage
	case control.Metered:
		s.Limits = status.Limits
		s.Metered = time.Now()
	case control.Model:
		s.Model = status.Text
		s.Effort = status.Effort
		s.Mode = status.Mode
		s.Commands = append([]control.SlashCommand{}, status.Commands...)
	case control.Runtime:
		s.Resident = status.Resident
	case control.Ended, control.Failure:
		if k.last.Type == "" {
			k.last = status
		}
	}
}

func (c *Conversation) promptAccepted(turn int) {
	p := &c.prompts
	p.running = c.takeAnswered()
	p.runningTurn = turn
	if p.running != nil {
		p.running.parked = false
	}
	c.syncIfQueued()
}

func (c *Conversation) syncIfQueued() {
	if len(c.queue) > 0 {
		c.workers.Go(c.Sync)
	}
}

// promptAnswered is for a prompt that has started no turn. The store may show why, or show it in the queue.
func (c *Conversation) promptAnswered() *outgoing {
	c.connection.cancelling = c.connection.cancelling && c.connection.busy
	c.workers.Go(c.Sync)
	return c.takeAnswered()
}

func (c *Conversation) becomeReady(k *child, status control.Status) {
	c.childSpoke(k)
	c.state.Turn = status.Turn
	c.state.TurnLimit = status.TurnLimit
	c.connection.busy = false
	c.connection.cancelling = false
	c.connection.retries = 0
}

// childSpoke notes that the child takes commands, and that its range of turns has something to show.
func (c *Conversation) childSpoke(k *child) {
	k.ready = true
	c.stopAwaitingViewer()
}

func (c *Conversation) turnBegan(k *child, turn int) {
	c.turns.live.resumeIn(turn)
	c.childSpoke(k)
	k.inTurn = true
	k.steered = false
	k.began = time.Now()
	c.connection.busy = true
	s := &c.state
	s.Turn = turn
	s.Began = k.began
	s.Outcome = ""
	s.Occupation = ""
	s.Unfinished = nil
	s.Broken = ""
	s.SignedOut = false
	s.Afresh = false
	c.noteObstacle(nil)
}

func (c *Conversation) turnEnded(k *child, status control.Status) {
	clear(k.blocks)
	clear(k.tools)
	k.inTurn = false
	c.prompts.endTurn(status.Turn, status.Unsent || status.Unsaved)
	if c.trial && status.Outcome != control.Completed {
		c.returnUnwritten()
	}
	c.countEndedTurn(status.Turn, status.Outcome)
	c.turns.live.last = status.Turn
	c.dropQuestions((*Question).Waits)
	c.fill(c.turns.shown)
}

// countEndedTurn notes a turn's end once, whether the child or the store tells of it first.
func (c *Conversation) countEndedTurn(turn int, outcome control.Outcome) {
	if turn > c.turns.ended || c.trial {
		c.turns.ended = turn
		c.state.TurnsEnded++
	}
	c.state.Outcome = outcome
	c.state.Began = time.Time{}
}
