package chat

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"

	"turnview/session/control"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// fullContext is the percentage from which compacting is offered.
const fullContext = 85

// A banner says what stands in a conversation's way, and offers the ways on.
type banner struct {
	*fyne.Container
	pane                                                            *Pane
	text                                                            *widgets.Caption
	buttons                                                         *fyne.Container
	goOn, resend, afresh, locate, without, compact, signIn, restore *widgets.Button
}

func newBanner(p *Pane) *banner {
	button := p.services.Button
	b := &banner{
		pane:    p,
		text:    widgets.NewCaption().Wrapped(),
		goOn:    button("Continue", nil, p.continueTurn),
		resend:  button("Resend", nil, p.resendTurn),
		afresh:  button("Go on in a fresh session", nil, func() { p.conversation.GoOnAfresh() }),
		locate:  button("Choose its folder…", nil, p.askForFolder),
		without: button("Start without it", nil, p.goWithout),
		compact: button("Compact", nil, p.compact),
		restore: button("Restore the worktree", nil, p.restoreWorktree),
		signIn:  button("Sign in", nil, func() { p.SignIn(p.conversation.Setup()) }),
	}
	buttons := widgets.SpacedRow(6, layout.NewSpacer(), b.signIn, b.without, b.compact, b.goOn, b.resend, b.locate, b.afresh, b.restore)
	b.buttons = container.New(layout.NewCustomPaddedLayout(0, 6, 0, 6), buttons)
	b.Container = widgets.Card(theme.ColorNameSeparator, widgets.Padded(widgets.TightColumn(b.text, b.buttons), 2, 4))
	b.Hide()
	return b
}

// draw reports whether the layout has changed.
func (b *banner) draw(state conversation.State) bool {
	full := b.pane.canCompact() && contextShare(state.Usage) >= fullContext
	broken := b.pane.canContinue() && state.Broken != ""
	free := state.Holder == ""
	text := bannerText(state, full)
	var relayout widgets.Relayout
	relayout.Note(b.text.Set(text, theme.ColorNameForeground))
	relayout.SetVisible(b.Container, text != "")
	relayout.SetVisible(b.without, broken)
	relayout.SetVisible(b.compact, full)
	relayout.SetVisible(b.signIn, state.SignedOut)
	relayout.SetVisible(b.goOn, b.pane.canContinue() && !broken && !state.SignedOut)
	relayout.SetVisible(b.resend, b.pane.canResend())
	relayout.SetVisible(b.afresh, canGoOnAfresh(state))
	relayout.SetVisible(b.locate, free && state.FolderGone)
	relayout.SetVisible(b.restore, canRestore(state))
	relayout.SetVisible(b.buttons, slices.ContainsFunc([]*widgets.Button{b.without, b.compact, b.signIn, b.goOn, b.resend, b.afresh, b.locate, b.restore}, (*widgets.Button).Visible))
	return relayout.Needed
}

func canGoOnAfresh(state conversation.State) bool {
	return state.Holder == "" && state.Lost && !state.Afresh
}

func bannerText(state conversation.State, full bool) string {
	switch {
	case state.BusyElsewhere:
		return fmt.Sprintf("Turn %d is running in %s, and shows here when it ends. Until then you can only read.", state.Turn, state.Holder)
	case state.Holder != "":
		return "This conversation is held by " + state.Holder + ". Until that lets go, you can only read."
	case state.InTurn():
		return ""
	case state.FolderGone && state.Afresh:
		return "Your next prompt starts a fresh session with no project folder, and the narrowest access. The model gets the latest turns as a transcript."
	case state.Lost && state.Afresh:
		return "Your next prompt starts a fresh session. The model gets the latest turns as a transcript."
	case state.Obstacle != "":
		return state.Obstacle + ". The history is kept."
	case canRestore(state):
		return "The worktree is archived. Your next prompt brings it back."
	case state.Unfinished != nil && state.Broken != "":
		return words.ShortPath(state.Broken) + " failed to load, so the agent did not start."
	case state.SignedOut:
		return "The agent is not signed in. Sign in, and then send the prompt again."
	case state.Unfinished != nil:
		return unfinishedText(state.Unfinished)
	case full:
		return fmt.Sprintf("The context is %d%% full. Compacting has the agent summarise the older turns.", contextShare(state.Usage))
	default:
		return ""
	}
}

func unfinishedText(u *conversation.Unfinished) string {
	text := fmt.Sprintf("Turn %d was interrupted.", u.Turn)
	if u.Outcome == control.Failed {
		text = fmt.Sprintf("Turn %d failed.", u.Turn)
	}
	if u.Tools > 0 && u.Prompt != "" {
		return text + " It had run, or asked to run, " + words.Plural(u.Tools, "tool call") + ", which Resend may repeat."
	}
	return text + " Nothing is sent again unless you ask."
}
