package ui

import (
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session/control"
	"turnview/ui/internal/conversation"
)

// A banner says what stands in a conversation's way, and offers the ways on.
type banner struct {
	*fyne.Container
	text                                                   *caption
	goOn, resend, afresh, locate, without, compact, signIn *widget.Button
}

func newBanner(w *window) *banner {
	b := &banner{text: newCaption()}
	b.text.Wrapping = fyne.TextWrapWord
	b.goOn = w.formButton("Continue", theme.MediaPlayIcon(), w.continueTurn)
	b.resend = w.formButton("Resend", theme.MediaReplayIcon(), w.resendTurn)
	b.afresh = w.formButton("Go on in a fresh session", theme.MediaPlayIcon(), w.goOnAfresh)
	b.locate = widget.NewButtonWithIcon("Choose its folder…", theme.FolderOpenIcon(), w.askForFolder)
	b.without = w.formButton("Start without it", theme.MediaPlayIcon(), w.goWithout)
	b.compact = w.formButton("Compact", nil, w.compact)
	b.signIn = w.formButton("Sign in", theme.LoginIcon(), func() { w.signIn(w.plan) })
	paper := newSwatch(5)
	paper.set(colorWarningNotice)
	buttons := container.NewCenter(container.NewPadded(container.NewHBox(b.signIn, b.without, b.compact, b.goOn, b.resend, b.locate, b.afresh)))
	b.Container = container.NewStack(paper, container.NewBorder(nil, nil, nil, buttons, middle(b.text)))
	b.Hide()
	return b
}

// fullContext is the percentage from which compacting is offered.
const fullContext = 85

func bannerText(state conversation.State, full bool) string {
	u := state.Unfinished
	switch {
	case state.Holder != "" && state.BusyElsewhere:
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
	case u != nil && state.Broken != "":
		return shortPath(state.Broken) + " failed to load, so the agent did not start."
	case state.SignedOut:
		return "The agent is not signed in. Sign in, and then send the prompt again."
	case u == nil && full:
		return fmt.Sprintf("The context is %d%% full. Compacting has the agent summarise the older turns.", contextShare(state.Usage))
	case u == nil:
		return ""
	}
	text := fmt.Sprintf("Turn %d was interrupted.", u.Turn)
	if u.Outcome == control.Failed {
		text = fmt.Sprintf("Turn %d failed.", u.Turn)
	}
	if u.Tools > 0 {
		return text + " It had run, or asked to run, " + plural(u.Tools, "tool call") + ", which Resend may repeat."
	}
	return text + " Nothing is sent again unless you ask."
}

// show reports whether the layout has changed.
func (b *banner) show(state conversation.State, canCompact bool) (changed bool) {
	full, broken := canCompact && contextShare(state.Usage) >= fullContext, canTakeUp(state) && state.Broken != ""
	text := bannerText(state, full)
	changed = text != b.text.segment.Text
	b.text.set(text, theme.ColorNameForeground)
	for object, visible := range map[fyne.CanvasObject]bool{
		b.Container: text != "", b.without: broken, b.compact: full,
		b.signIn: state.SignedOut, b.goOn: canTakeUp(state) && !broken && !state.SignedOut, b.resend: canTakeUp(state), b.afresh: state.Lost && !state.Afresh && state.Holder == "",
		b.locate: state.FolderGone && state.Holder == "",
	} {
		changed = setVisible(object, visible) || changed
	}
	return changed
}
