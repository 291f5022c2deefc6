package conversation

import (
	"time"

	"turnview/session/control"
)

// receive runs on the goroutine that reads the child, so nothing else is written to the History meanwhile.
func (c *Conversation) receive(l *link, status control.Status) {
	if status.Type == control.Ready && c.Stored() {
		c.catchUp(status.Turn - 1)
	}
	c.change(func() { c.apply(l, status) })
}

// catchUp draws the turns that another writer added just before our child took over.
func (c *Conversation) catchUp(last int) {
	c.mu.Lock()
	s, first := c.live, c.live.last+1
	c.ended = max(c.ended, last)
	c.mu.Unlock()
	for number := first; number <= last; number++ {
		drawn := c.drawOrExplain(number)
		c.change(func() {
			if s.last = number; !s.AppendAll(drawn) {
				c.remark("A turn is left out here, for lack of room. It shows when the conversation is opened again.", false)
			}
		})
	}
}

// apply follows a status message. A phase that the person has moved past, such
// as Ending, is not undone by a message that was already on its way.
func (c *Conversation) apply(l *link, status control.Status) {
	s := &c.state
	status.Text, l.text = l.text+status.Text, ""
	switch status.Type {
	case control.Part:
		l.text = status.Text
	case control.Asked:
		if s.Phase == Busy {
			c.ask(&Question{*status.Question, status.Text})
		}
	case control.Withdrawn:
		c.dropQuestions(func(q *Question) bool { return q.ID == status.Question.ID })
	case control.Returned:
		c.form.Steers = append(c.form.Steers, status.Text)
	case control.Declined:
		s.Note = status.Text
	case control.Used:
		s.Usage = *status.Usage
	case control.Metered:
		s.Limits, s.Metered = status.Limits, time.Now()
	case control.Ready:
		s.Turn, s.TurnLimit, s.Holder, s.BusyElsewhere = status.Turn, status.TurnLimit, "", false
		c.becomeReady(l)
	case control.Accepted:
		c.accepted(status.Turn)
		if l.began = time.Now(); s.Phase == Sending {
			s.Phase = Busy
		}
	case control.Repeated:
		c.form.Accepted = c.form.Accepted || c.fromForm
		c.dropPending()
	case control.Refused:
		s.Note, s.Trouble = status.Text, true
		c.dropPending()
		c.workers.Go(c.Sync) // the reason may be one that a fresh session mends
	case control.Model:
		s.Model, s.Effort, s.Commands = status.Text, status.Effort, append([]control.SlashCommand{}, status.Commands...)
	case control.Runtime:
		s.Resident = status.Resident
	case control.Annotation:
		l.annotation = status
	case control.Noted:
		if block := l.blocks[status.Block]; block != nil {
			applyNotes(block, status.Turn, status.Notes)
		}
		if status.Done {
			delete(l.tools, status.Block)
		}
	case control.TurnEnded:
		clear(l.blocks)
		clear(l.tools)
		if status.Unsent || status.Unsaved {
			c.form.Returned, c.form.AsideReturned = c.fromForm, !c.fromForm
		}
		c.turnEnded(status.Outcome)
	case control.Ended, control.Failure:
		if l.farewell.Type == "" {
			l.farewell = status
		}
	}
}

func (c *Conversation) accepted(turn int) {
	if c.pending != nil {
		c.form.Accepted, c.form.AsideAccepted = c.fromForm, !c.fromForm
	}
	s := &c.state
	c.running, c.pending, s.FolderGone, s.SignedOut = true, nil, false, false
	s.Turn, s.Outcome, s.Unfinished, s.Obstacle, s.Broken, s.Lost, s.Afresh = turn, "", nil, "", "", false, false
}

func (c *Conversation) dropPending() {
	if c.pending = nil; c.state.CanCancel() || c.state.Phase == Cancelling {
		c.state.Phase = Ready
	}
}

func (c *Conversation) turnEnded(outcome control.Outcome) {
	c.running, c.ended, c.live.last = false, c.state.Turn, c.state.Turn
	c.state.Outcome = outcome
	c.state.TurnsEnded++
	c.dropQuestions((*Question).Waits)
	c.fill(c.shown)
}

func (c *Conversation) becomeReady(l *link) {
	// Commands wait for the first Ready, since the child's terminal would echo them until then.
	held := !l.ready
	l.ready = true
	switch phase := c.state.Phase; {
	case held && phase == Sending:
		c.sendPending()
	case held && phase == Ending:
		c.command(control.Command{Type: control.Quit})
	case phase != Ending && phase != Disconnecting:
		c.state.Phase = Ready
	}
}
