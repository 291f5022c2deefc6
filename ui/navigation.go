package ui

import (
	"context"

	"turnview/session/agent"
	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/draft"
	"turnview/ui/internal/review"
	"turnview/ui/internal/termtab"
)

const notCreated = "The conversation was not created"

func (w *window) switchTo(c *conversation.Conversation) {
	w.makeCurrent(c)
	w.Show(w.chat)
}

func (w *window) makeCurrent(c *conversation.Conversation) {
	w.conversations.SetCurrent(c)
	w.chat.Show(c)
}

// open returns a conversation that is open already, or opens it.
func (w *window) open(id string) *conversation.Conversation {
	row, _ := w.sidebar.Stored(id) // one that is newer than the list loads all the same
	row.ID = id
	return w.conversations.Open(row)
}

// goTo shows a terminal or a conversation, and starts no agent for it.
func (w *window) goTo(id string) {
	if !w.terminals.Select(id) {
		w.switchTo(w.open(id))
	}
}

func (w *window) goToMatch(hit client.Hit) {
	w.goTo(hit.Conversation)
	w.chat.ShowMatch(hit.Shown, hit.Turn, hit.Position)
	w.Tasks.Refresh()
}

// visit goes to a conversation unless that is the current one, and returns it.
func (w *window) visit(id string) *conversation.Conversation {
	if w.conversations.Current().ID() != id || w.Pane() == w.terminals {
		w.goTo(id)
	}
	return w.conversations.Current()
}

// goToNew is goTo for a conversation that has only just been stored.
func (w *window) goToNew(row client.Conversation) {
	w.switchTo(w.conversations.Open(row))
	w.watcher.lookNow()
}

func (w *window) showChanges(id string) {
	w.review.Open(w.visit(id), client.Scope{Kind: client.AllTurns}, "")
}

// toggleReview opens the review or closes it. With toFocus, one that is open and lacks the focus gets that instead.
func (w *window) toggleReview(toFocus bool) {
	switch {
	case !w.review.IsOpen():
		w.review.Open(w.conversations.Current(), client.Scope{Kind: client.Unreviewed}, "")
	case toFocus && !w.Focus.IsInSide():
		w.Focus.Set(w.review.Home())
	default:
		w.review.Close()
		w.Focus.Set(w.chat.Home())
	}
}

// askAgent sends a prompt that leaves the draft alone. If none can be sent now, it goes into the draft.
func (w *window) askAgent(subject review.Subject, prompt string) {
	c := w.visit(subject.ID())
	if c.State().CanSend() {
		c.SendAside(prompt, nil)
	} else {
		c.SetDraft(c.Draft().Then(draft.FromPrompt(prompt, nil)))
	}
}

// mostRecent returns the conversation that was used last, apart from one, or nil.
func (w *window) mostRecent(except string) *conversation.Conversation {
	for _, c := range w.sidebar.List() {
		if !c.Archived && c.ID != except {
			return w.conversations.Open(c)
		}
	}
	return nil
}

// leave shows another conversation in place of one that is being put away. If there is none, it begins one like it.
func (w *window) leave(id string) {
	current := w.conversations.Current()
	if current.ID() != id {
		return
	}
	if recent := w.mostRecent(id); recent != nil {
		w.switchTo(recent)
		return
	}
	setup, project := current.Setup(), w.chat.Project()
	if setup.Limits.InMemory {
		setup, project = client.Setup{}, ""
	}
	w.showNew(w.conversations.BeginAnother(id, setup, candidatesLike(setup, project)), setup, project)
}

func (w *window) closeConversation(id string) <-chan struct{} {
	w.dock.Close(id)
	if c := w.conversations.Find(id); c != nil {
		return w.conversations.Close(c)
	}
	return nil
}

// begin returns a new conversation with options that have been checked.
func (w *window) begin(setup client.Setup) *conversation.Conversation {
	if setup.Limits.InMemory {
		return w.conversations.BeginTrial(setup)
	}
	return w.conversations.Begin(setup, []client.Options{setup.Options}, w.complainNotCreated)
}

func (w *window) complainNotCreated(err error) { w.Dialogs.Complain(notCreated, err) }

// beginWith checks the options of another launch, and shows a new conversation with them.
func (w *window) beginWith(options client.Options) {
	if namesOnlyProject(options) {
		w.newConversationIn(options.Project)
		return
	}
	w.Tasks.Go(func(_ context.Context, c *client.Client) func() {
		setup, err := c.Fit(options)
		if err != nil {
			return func() { w.complainNotCreated(err) }
		}
		return func() { w.switchTo(w.begin(setup)) }
	})
}

func namesOnlyProject(options client.Options) bool {
	return options.Project != "" && options == client.Options{Project: options.Project}
}

func (w *window) newConversation() {
	setup := w.conversations.Current().Setup()
	if setup.Limits.InMemory {
		w.switchTo(w.begin(setup))
	} else {
		w.beginLike(setup, w.chat.Project())
	}
}

// newConversationIn has the agent that was used last, there or else anywhere.
func (w *window) newConversationIn(project string) {
	var like client.Conversation
	for _, c := range w.sidebar.List() {
		if c.Turns > 0 && c.Project != "" && (like.ID == "" || c.Project == project && like.Project != project) {
			like = c
		}
	}
	w.beginLike(client.Setup{Options: client.Options{Agent: like.Agent, Model: like.Model, Effort: like.Effort}}, project)
}

func (w *window) beginLike(setup client.Setup, project string) {
	w.showNew(w.conversations.Begin(setup, candidatesLike(setup, project), w.complainNotCreated), setup, project)
}

// candidatesLike has the choices of a Setup, as far as they still hold. Full access is never handed on unless the project has it.
func candidatesLike(setup client.Setup, project string) []client.Options {
	same := setup.Options
	same.Project = project
	if project != "" || same.Access == string(agent.Full) {
		same.Access = ""
	}
	return []client.Options{same, {Agent: same.Agent, Project: project}, {Agent: same.Agent}, {}}
}

// showNew looks for an agent if the conversation was begun like the demo, or like none.
func (w *window) showNew(c *conversation.Conversation, like client.Setup, project string) {
	w.makeCurrent(c)
	if like.Options.Agent == "" || like.Options.Agent == w.demo {
		w.chat.FindAgent(project)
	}
	w.Show(w.chat)
}

// newTerminal starts in the folder of what is on view.
func (w *window) newTerminal() {
	folder := w.conversations.Current().State().ProjectFolder
	if w.Pane() == w.terminals {
		folder = w.terminals.Folder()
	}
	w.terminals.Open(termtab.Launch{Folder: folder})
}

func (w *window) leaveTerminal() {
	if w.Pane() == w.terminals {
		w.Show(w.chat)
	}
}

func (w *window) signIn(offer client.Setup, done func()) {
	w.terminals.Open(termtab.Launch{Label: "Sign in to " + offer.Title, Command: []string{w.program, "login", offer.Options.Agent}, OnEnd: done})
}

// openOwnUI opens the agent's own UI as soon as the conversation has been let go of.
func (w *window) openOwnUI(id string) {
	w.goTo(id)
	c := w.conversations.Current()
	if c.State().InTurn() {
		return
	}
	c.LetGo(func() {
		setup := c.Setup()
		w.terminals.Open(termtab.Launch{Label: setup.Title + " · " + c.State().Title(), Folder: c.State().ProjectFolder, Command: []string{w.program, "open", id}})
	})
}
