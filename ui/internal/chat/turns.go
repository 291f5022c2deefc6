package chat

import (
	"slices"

	"turnview/session/client"
	"turnview/ui/internal/conversation"
)

func (p *Pane) hasDraft() bool { return !p.conversation.Draft().IsBlank() }

// withDraft calls use once the draft has its images, unless it holds a command of ours.
func (p *Pane) withDraft(use func()) {
	if p.state().Attaching > 0 {
		p.afterImages = func() { p.withDraft(use) }
	} else if p.hasDraft() && !p.runCommand(use) {
		use()
	}
}

func (p *Pane) send() { p.withDraft(p.sendAsItIs) }

func (p *Pane) sendAsItIs() {
	p.sentTooEarly = p.state().Phase == conversation.Busy
	p.conversation.Send()
}

// sendAfterTurn simply sends between turns.
func (p *Pane) sendAfterTurn() { p.withDraft(p.conversation.SendAfterTurn) }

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
