package conversation

import (
	"fmt"

	"turnview/ptyhost"
	"turnview/ptyhost/history"
	"turnview/session/control"
)

// apply follows a status message. A phase that the person has moved past, such
// as Ending, is not undone by a message that was already on its way.
func (c *Conversation) apply(l *link, status control.Status) {
	s := &c.state
	switch status.Type {
	case control.Ready:
		s.Turn, s.TurnLimit = status.Turn, status.TurnLimit
		c.becomeReady(l)
	case control.Accepted:
		c.form.Accepted, c.running, c.pending, c.hasTurns = true, true, "", true
		s.Outcome = ""
		if s.Phase == Sending {
			s.Phase = Busy
		}
	case control.Refused:
		c.pending, s.Note, s.Trouble = "", status.Text, true
		if s.CanCancel() || s.Phase == Cancelling {
			s.Phase = Ready
		}
	case control.Model:
		s.Model = status.Text
	case control.Annotation:
		l.annotation = status
	case control.Noted:
		if block := l.blocks[status.Block]; block != nil {
			applyNotes(block, status)
		}
	case control.TurnEnded:
		clear(l.blocks)
		s.TurnsEnded++
		if s.Outcome = status.Outcome; status.Unsent {
			c.form.Returned = true
		}
		c.running = false
	case control.Ended, control.Failure:
		if l.farewell.Type == "" {
			l.farewell = status
		}
	}
}

func applyNotes(block *history.Block, status control.Status) {
	if status.Role != "" {
		block.Annotate(history.Annotation{Turn: status.Turn, Role: history.Role(status.Role)})
	}
	if status.Fold != nil {
		block.SetFold(history.Fold(*status.Fold))
	}
	if status.Source != "" {
		block.AddSource(status.Source)
	}
	if status.Regions != nil {
		regions := make([]history.Region, len(status.Regions.Add))
		for i, r := range status.Regions.Add {
			regions[i] = history.Region{Kind: history.RegionKind(r.Kind), Line: r.Line, From: r.From, To: r.To, Target: r.Target}
		}
		block.SetRegions(status.Regions.Keep, regions)
	}
}

func (c *Conversation) becomeReady(l *link) {
	// Commands wait for the first Ready, since the child's terminal would echo them until then.
	held := !l.ready
	l.ready = true
	switch phase := c.state.Phase; {
	case held && phase == Sending:
		c.command(control.Command{Type: control.Prompt, Text: c.pending})
	case held && phase == Ending:
		c.command(control.Command{Type: control.Quit})
	case phase != Ending && phase != Disconnecting:
		c.state.Phase = Ready
	}
}

func (c *Conversation) finish(l *link, exit ptyhost.Exit) {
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
	if c.running {
		c.state.Outcome = control.Interrupted
		c.state.TurnsEnded++
		text += fmt.Sprintf("; turn %d was interrupted", c.state.Turn)
	}
	c.goOffline(text, failed)
}

func (c *Conversation) goOffline(why string, failed bool) {
	c.link, c.pending, c.running = nil, "", false
	c.state.Phase, c.state.Note, c.state.Trouble = Offline, why, failed
	if failed {
		c.remark("Stopped: "+why, true)
	} else {
		c.remark(sentence(why)+".", false)
	}
}
