package chat

import (
	"slices"
	"time"

	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/draft"
)

func (p *Pane) hasDraft() bool { return !p.conversation.Draft().IsBlank() }

// An earlyPrompt is the part of the draft that the person sent before the pane was settled. It stays there until then.
type earlyPrompt struct {
	doc draft.Document
	use func()
}

// withDraft calls use once the pane is settled, unless the draft holds a command of ours or there is something to ask first.
// What is typed meanwhile is no part of the prompt.
func (p *Pane) withDraft(use func()) {
	doc := p.conversation.Draft()
	for _, earlier := range p.early {
		doc, _ = doc.CutPrefix(earlier.doc)
	}
	if !doc.IsBlank() {
		p.early = append(p.early, earlyPrompt{doc, use})
		p.sendEarlyPrompts()
	}
}

func (p *Pane) sendEarlyPrompts() {
	for len(p.early) > 0 && p.IsSettled() && !p.services.Dialogs.IsOpen() {
		next := p.early[0]
		p.early = p.early[1:]
		use := func() { p.withOnly(next.doc, next.use) }
		trusting := func() {
			if !p.askAboutTrust(use) {
				use()
			}
		}
		p.withOnly(next.doc, func() {
			if !p.runCommand(trusting) {
				trusting()
			}
		})
	}
}

// withOnly has the draft hold nothing but its start while it runs use. If it no longer starts so, the person has changed their mind.
func (p *Pane) withOnly(start draft.Document, use func()) {
	c := p.conversation
	rest, ok := c.Draft().CutPrefix(start)
	switch {
	case !ok:
		p.early = nil
	case rest.Typed == "":
		use()
	default:
		c.SetDraft(start)
		use()
		c.SetDraft(c.Draft().Join(rest))
	}
}

// send queues the prompt during a turn, which a trial refuses to.
func (p *Pane) send() {
	if p.state().Stored {
		p.sendAfterTurn()
	} else {
		p.withDraft(p.sendAsItIs)
	}
}

func (p *Pane) sendAsItIs() {
	p.sentTooEarly = p.state().Phase == conversation.Busy
	p.conversation.Send()
}

// sendAfterTurn simply sends between turns.
func (p *Pane) sendAfterTurn() {
	if !p.hasDraft() && canSendComments(p.state()) {
		p.conversation.SendAside(commentsPrompt, nil)
		return
	}
	p.withDraft(func() {
		if p.state().InTurn() {
			p.conversation.SendAfterTurn()
		} else {
			p.conversation.Send()
		}
	})
}

// steer simply sends between turns.
func (p *Pane) steer() {
	p.withDraft(func() {
		switch {
		case !p.state().InTurn():
			p.sendAsItIs()
		case len(p.conversation.Draft().Images()) > 0:
			p.services.Dialogs.Tell("A steer takes no images", "Send it after this turn, or take the images out.")
		default:
			p.conversation.Steer()
		}
	})
}

func (p *Pane) cancel()     { p.conversation.Cancel() }
func (p *Pane) end()        { p.conversation.End() }
func (p *Pane) disconnect() { p.conversation.Disconnect() }
func (p *Pane) compact()    { p.conversation.Compact() }

// secondEscape is how soon it has to follow the first.
const secondEscape = 2 * time.Second

// escape closes what is open. With nothing to close, two in a row cancel the turn.
func (p *Pane) escape() {
	first := p.escaped
	p.escaped = time.Time{}
	switch {
	case p.reader.Escape() || !p.state().CanCancel():
	case time.Since(first) < secondEscape:
		p.services.Remarks.Drop()
		p.cancel()
	default:
		p.escaped = time.Now()
		p.services.Remarks.SayFor("Escape again cancels the turn.", secondEscape)
	}
}

func (p *Pane) sendQueue() { p.conversation.SendQueue(p.complain("The prompts were not sent")) }

func (p *Pane) takeBack(q client.Queued) {
	p.conversation.TakeBack(q, p.complain("The prompt was not taken back"))
}

func isHeld(q client.Queued) bool { return q.Held }

func (p *Pane) canSendQueue() bool {
	state := p.state()
	return slices.ContainsFunc(state.Queue, isHeld) && (state.CanSend() || state.Phase == conversation.Busy)
}

func (p *Pane) canCompact() bool {
	state := p.state()
	return p.conversation.Setup().Can.Compact && state.HasTurns && state.CanSend()
}

func (p *Pane) canContinue() bool {
	state := p.state()
	return state.Unfinished != nil && state.CanSend()
}

// canResend is false for a turn that the agent began, which had no prompt.
func (p *Pane) canResend() bool {
	u := p.state().Unfinished
	return u != nil && u.Prompt != "" && p.canContinue()
}

func (p *Pane) continueTurn() {
	if u := p.state().Unfinished; u != nil {
		p.takeUp(u, u.Continuation, u.ContinuationImages)
	}
}

func (p *Pane) resendTurn() {
	if u := p.state().Unfinished; u != nil {
		p.takeUp(u, u.Prompt, u.Images)
	}
}

// takeUp leaves the draft alone, unless that has had this very prompt back.
func (p *Pane) takeUp(turn *conversation.Unfinished, prompt string, images []string) {
	switch draft := p.conversation.Draft(); {
	case turn.Prompt == client.CompactPrompt && p.conversation.Setup().Can.Compact:
		p.compact()
	case draft.Text() == prompt && slices.Equal(draft.Images(), images):
		p.conversation.Send()
	default:
		p.conversation.SendAside(prompt, images)
	}
}
