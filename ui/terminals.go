package ui

import (
	"os"
	"path/filepath"
	"slices"

	"fyne.io/fyne/v2/dialog"

	"turnview/session"
	"turnview/session/settings"
	"turnview/session/store"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/terminal"
)

// openTerminal runs a command, or else the person's shell. The folder may be empty for the home folder.
func (w *window) openTerminal(label, folder string, command []string) *terminalTab {
	if _, err := session.CanonicalFolder(folder); err != nil || folder == "" {
		folder, _ = os.UserHomeDir()
	}
	if len(command) == 0 {
		command = terminal.Shell(w.env)
	}
	t := &terminalTab{
		Terminal: terminal.New(terminal.Config{Command: command, Dir: folder, Env: w.env, OnChange: w.invalidate}),
		window:   w, id: store.NewID(), label: label, program: filepath.Base(command[0]), folder: folder,
	}
	t.wholeReader = wholeReader{t.History}
	w.terminals = append(w.terminals, t)
	w.switchToTerminal(t)
	return t
}

// newTerminal starts in the folder of what is on view.
func (w *window) newTerminal() {
	if w.terminal != nil {
		w.openTerminal("", w.terminal.folder, nil)
	} else {
		w.openTerminal("", w.plan.Options.Project, nil)
	}
}

func (w *window) terminalOf(id string) *terminalTab {
	if i := slices.IndexFunc(w.terminals, func(t *terminalTab) bool { return t.id == id }); i >= 0 {
		return w.terminals[i]
	}
	return nil
}

func (w *window) switchToTerminal(t *terminalTab) {
	if w.history != nil {
		w.find.hide()
	}
	if w.sidebar.archived.on {
		w.sidebar.archived.flip()
	}
	w.cover(t, nil)
	w.refresh()
	w.sidebar.reveal()
	w.focusPrompt()
}

// cover puts a terminal or a diff in the conversation's place, or with neither takes them away.
func (w *window) cover(t *terminalTab, r *review) {
	w.terminal, w.review, w.hovered = t, r, ""
	covered := t != nil || r != nil
	switch {
	case t != nil:
		w.useKeymap(w.terminalKeys)
	case r != nil:
		w.useKeymap(w.reviewKeys)
	default:
		w.useKeymap(w.conversationKeys)
	}
	if covered {
		w.setup.Hide()
		w.completer.Hide()
	}
	if setVisible(w.footer.Container, covered); setVisible(w.form.box, !covered) {
		w.Content().Refresh()
	}
}

func (w *window) runningTerminals() (count int) {
	for _, t := range w.terminals {
		if t.running() {
			count++
		}
	}
	return count
}

func (w *window) followTerminals() {
	for _, t := range w.terminals {
		state := t.Status()
		if t.SetColors(w.view.Colors()); state.Bells != t.bellsSeen && t != w.terminal {
			w.unseen[t.id] = true
		}
		if t.bellsSeen = state.Bells; state.Ending != "" {
			t.ended()
		}
		switch text := t.TakeClipboard(); {
		case text == nil:
		case w.settings.TerminalClipboard == settings.Write:
			w.copyText(*text)
			t.note = "The program has set the clipboard."
		default:
			t.note = "The program tried to set the clipboard, which the settings do not allow."
		}
	}
}

func (t *terminalTab) ended() {
	if then := t.onEnd; then != nil {
		t.onEnd = nil
		then()
	}
}

func (w *window) showTerminal() {
	t, h := w.terminal, w.header
	w.obstructed.Store(false)
	h.showCover(t.name(), "Terminal · "+shortPath(t.folder))
	w.footer.showTerminal(t.Status(), w.aside())
	// A click on a bare part of the window leaves nothing focused, and Ctrl+C must still reach the program.
	if w.Canvas().Focused() == nil && w.Canvas().Overlays().Top() == nil {
		w.Canvas().Focus(w.typingTarget())
	}
}

func (w *window) askToCloseTerminal(t *terminalTab) {
	if !t.running() {
		w.closeTerminal(t)
		return
	}
	text := "“" + store.Shorten(t.name(), 60) + "” is still running. Closing ends it, and a terminal's text is not kept."
	w.ask(dialog.NewCustomConfirm("Close this terminal?", "Close terminal", "Keep it open", wrapped(text), func(confirmed bool) {
		if confirmed {
			w.closeTerminal(t)
		}
	}, w))
}

func (w *window) closeTerminal(t *terminalTab) {
	w.terminals = slices.DeleteFunc(slices.Clone(w.terminals), func(other *terminalTab) bool { return other == t })
	delete(w.unseen, t.id)
	w.background.Go(func() {
		t.Close()
		w.post(t.ended)
	})
	if t == w.terminal {
		w.switchTo(w.tab)
	}
}

// signInPlans returns one for each agent that has a sign-in.
func signInPlans() (plans []session.Plan) {
	for _, options := range session.Choices() {
		if plan, err := options.Plan(); err == nil && plan.CanSignIn() {
			plans = append(plans, plan)
		}
	}
	return plans
}

func (w *window) signIn(plan session.Plan) {
	name := plan.Options.Agent
	w.openTerminal("Sign in to "+plan.Description.Title, "", []string{w.program, "login", name}).onEnd = func() { delete(w.examined, name) }
}

func (w *window) canOpenOwnUI(state conversation.State) bool {
	return w.plan.Description.OwnUI && state.Stored && state.HasTurns && state.CanSend()
}

func (w *window) openInOwnUI(id string) {
	if w.goTo(id); w.id == id && !w.conversation.State().InTurn() {
		w.ownUI = true
	}
}

// handOver opens the agent's own UI as soon as our child has let go of the conversation.
func (w *window) handOver(t *tab, state conversation.State) {
	if t.ownUI = state.Phase != conversation.Offline && !state.InTurn(); t.ownUI {
		t.conversation.Release()
	} else if !state.InTurn() {
		label, project := t.plan.Description.Title+" · "+w.nameOf(t), t.plan.Options.Project
		w.background.Go(func() { // not in the middle of a refresh
			w.post(func() { w.openTerminal(label, project, []string{w.program, "open", t.id}) })
		})
	}
}
