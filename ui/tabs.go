package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"

	"turnview/session"
	"turnview/session/agent"
	"turnview/session/store"
	"turnview/ui/internal/conversation"
)

// maxResident is how many idle runtimes stay. Those used less recently are stopped.
const maxResident = 4

// What the store remembers of the window.
const (
	lastConversation = "conversation"
	// blankConversation is used again while it stays blank, so that empty drafts do not pile up.
	blankConversation = "blank"
	lastSize          = "size"
	importOffered     = "import offered"
)

// remembered gives "" on an error too, as each of these facts is only a convenience.
func (w *window) remembered(name string) string {
	value, _ := w.store.Recall(name)
	return value
}

func (w *window) keepInMind(name, value string) {
	if w.remembered(name) != value {
		_ = w.store.Remember(name, value)
	}
}

// restore opens a new conversation, or the one that was left on view, and any terminal in front of it.
func (w *window) restore(opening Opening) (err error) {
	size := fyne.NewSize(1160, 740)
	_, _ = fmt.Sscan(w.remembered(lastSize), &size.Width, &size.Height)
	w.Resize(size)
	w.reloadList()
	if w.restoring = opening.Folder != ""; opening.Conversation != nil {
		err = w.begin(*opening.Conversation)
	} else if w.open(w.remembered(lastConversation)) != nil {
		err = w.openAnother()
	}
	if w.restoring = false; err == nil && opening.Folder != "" {
		w.openTerminal("", opening.Folder, opening.Command)
	}
	return err
}

// openAnother shows the most recent conversation, or a new one if there is none.
func (w *window) openAnother() error {
	for _, c := range w.stored {
		if !c.Archived && (w.tab == nil || c.ID != w.id) {
			return w.open(c.ID)
		}
	}
	return w.begin(session.Options{})
}

func (w *window) tabOf(id string) *tab {
	if i := slices.IndexFunc(w.tabs, func(t *tab) bool { return t.id == id }); i >= 0 {
		return w.tabs[i]
	}
	return nil
}

func (w *window) storedAs(id string) (c store.Conversation, ok bool) {
	if i := slices.IndexFunc(w.stored, func(c store.Conversation) bool { return c.ID == id }); i >= 0 {
		return w.stored[i], true
	}
	return c, false
}

const unnamed = "New conversation"

func (w *window) nameOf(t *tab) string {
	if !t.conversation.Stored() {
		return "Trial conversation"
	}
	c, _ := w.storedAs(t.id)
	return cmp.Or(c.Name, unnamed)
}

func (w *window) addTab(id string, config conversation.Config) (*tab, error) {
	config.Program, config.Env, config.HistoryLimit, config.OnChange = w.program, w.env, w.historyLimit, w.invalidate
	config.Pipes = w.pipes
	c, err := conversation.Open(config)
	if err != nil {
		return nil, err
	}
	t := &tab{id: id, plan: c.Plan(), conversation: c, written: partsOf(c.Form()), older: c.State().Turn - 1}
	w.tabs = append(w.tabs, t)
	return t, nil
}

// open shows a conversation, and starts no agent for it.
func (w *window) open(id string) (err error) {
	t := w.tabOf(id)
	if t == nil {
		if t, err = w.addTab(id, conversation.Config{Store: w.store, ID: id}); err != nil {
			return err
		}
	}
	w.switchTo(t)
	return nil
}

func (w *window) goTo(id string) {
	if t := w.terminalOf(id); t != nil {
		w.switchToTerminal(t)
	} else {
		w.complain("The conversation cannot be opened", w.open(id))
	}
}

// shownID is that of the terminal or the conversation on view.
func (w *window) shownID() string {
	if w.terminal != nil {
		return w.terminal.id
	}
	return w.id
}

func (w *window) switchTo(t *tab) {
	if w.tab != nil {
		w.written = w.form.draft.parts()
		w.find.hide()
	}
	w.tab = t
	w.cover(nil, nil)
	w.form.draft.replace(t.written)
	if c, _ := w.storedAs(t.id); w.sidebar.archived.on && !c.Archived {
		w.sidebar.archived.flip()
	}
	w.setup.recent = nil
	if t.conversation.Stored() {
		w.keepInMind(lastConversation, t.id)
	}
	w.refresh()
	w.sidebar.reveal()
	w.focusPrompt()
}

// begin shows a new conversation, ready to type.
func (w *window) begin(options session.Options) error {
	plan, err := w.fitted(options).Plan()
	switch {
	case err != nil:
		return err
	case plan.Limits.InMemory:
		return w.beginTrial(plan)
	case options.Trust:
		err = w.store.SetTrust(plan.Options.Project, true)
	}
	var id string
	if err == nil {
		id, err = w.createDraft(plan.Choices())
	}
	if w.reloadList(); err != nil {
		return err
	}
	return w.open(id)
}

// beginTrial takes the place, and the form, of a trial that has had no turn. Its deadline runs from now.
func (w *window) beginTrial(plan session.Plan) error {
	w.followTabs()
	t, err := w.addTab(store.NewID(), conversation.Config{Plan: plan})
	if err != nil {
		return err
	}
	if w.tab != nil && !w.conversation.Stored() && !w.conversation.State().HasTurns {
		t.written = w.written
		w.closeTab(w.tab)
	}
	t.conversation.Connect()
	w.switchTo(t)
	return nil
}

func (w *window) createDraft(choices store.Choices) (string, error) {
	if id := w.remembered(blankConversation); w.isBlank(id) {
		if t := w.tabOf(id); t != nil {
			return id, t.conversation.Choose(choices)
		}
		return id, w.store.Choose(id, choices)
	}
	id, err := w.store.Create("", "", choices)
	if err == nil {
		w.keepInMind(blankConversation, id)
	}
	return id, err
}

func (w *window) isBlank(id string) bool {
	c, err := w.store.Get(id)
	if err != nil || c.Turns > 0 || c.Name != "" || c.Archived {
		return false
	}
	if w.followTabs(); w.tabOf(id) != nil {
		return w.tabOf(id).written.blank() && !w.tabOf(id).conversation.State().InTurn()
	}
	form, err := w.store.Form(id)
	return err == nil && c.Holder == "" && partsOf(form).blank()
}

// newConversation has the choices of the one on view, as far as they still hold. Full access is never handed on unless the project has it.
func (w *window) newConversation() {
	same := w.plan.Options
	if same.Project != "" || same.Access == string(agent.Full) {
		same.Access = ""
	}
	for _, options := range []session.Options{same, {Agent: same.Agent}, {}} {
		if _, err := options.Plan(); err == nil {
			w.complain("The conversation was not created", w.begin(options))
			return
		}
	}
}

func (w *window) closeTab(t *tab) {
	w.tabs = slices.DeleteFunc(slices.Clone(w.tabs), func(other *tab) bool { return other == t })
	w.background.Go(t.conversation.Close)
}

// followTabs keeps every open conversation going, and lets go of those that need nothing more.
func (w *window) followTabs() {
	if w.tab == nil {
		return
	}
	w.written = w.form.draft.parts()
	var resident []*tab
	for _, t := range w.tabs {
		if w.damage != nil {
			t.conversation.Bar(w.damage)
		}
		state := t.follow()
		w.announce(t, state)
		w.noteAllowance(t, state)
		switch {
		case t.ownUI:
			w.handOver(t, state)
		case state.Phase == conversation.Ready && state.Resident:
			resident = append(resident, t)
		case t == w.tab, t.attaching > 0:
		case !state.Stored:
			if !state.HasTurns && !state.InTurn() && t.written.blank() {
				w.closeTab(t)
			}
		case len(state.Questions) > 0:
		case state.Phase == conversation.Ready:
			t.conversation.Release()
		case state.Phase == conversation.Offline && t.conversation.Saved():
			w.closeTab(t)
		}
	}
	delete(w.unseen, w.shownID())
	w.form.draft.show(w.written)
	slices.SortFunc(resident, func(a, b *tab) int { return b.used.Compare(a.used) })
	for _, t := range resident[min(maxResident, len(resident)):] {
		if !t.resting {
			t.resting = true
			t.conversation.Rest()
		}
	}
}

// announce tells somebody who is in another window that a turn has ended or needs them. It
// quotes nothing, since notifications show on a locked screen and may be read as markup.
func (w *window) announce(t *tab, state conversation.State) {
	var news string
	if state.TurnsEnded != t.turnsSeen && state.Outcome != "" {
		news, w.unseen[t.id] = "Turn "+string(state.Outcome), true
	} else if state.Waiting() && !t.waiting {
		news = "The agent needs an answer"
	}
	if t.turnsSeen, t.waiting = state.TurnsEnded, state.Waiting(); news != "" && w.inBackground {
		go w.app.SendNotification(fyne.NewNotification("Turnview · "+t.plan.Description.Title, news))
	}
}

// askToClose asks first if closing would stop a turn or lose anything.
func (w *window) askToClose() {
	w.followTabs()
	running, programs := 0, w.runningTerminals()
	var loses bool
	for _, t := range w.tabs {
		state := t.conversation.State()
		if loses = loses || state.Unsaved != nil || !state.Stored && state.HasTurns; state.InTurn() {
			running++
		}
	}
	leave := func() {
		size := w.Canvas().Size()
		w.keepInMind(lastSize, fmt.Sprint(size.Width, size.Height))
		w.Close()
	}
	title, text := "Close while a turn is running?", "Closing cancels "+plural(running, "running turn")+". What has come so far is kept, and anything that waits for approval is denied."
	switch {
	case loses:
		title, text = "Close, and lose what is not saved?", "A trial conversation, or a prompt that could not be saved, goes with the window."
	case running == 0 && programs == 0:
		leave()
		return
	case running == 0:
		title, text = "Close while a program is running?", ""
	}
	if programs > 0 {
		text = strings.TrimSpace(text + " Closing ends what is running in " + plural(programs, "terminal") + ".")
	}
	w.ask(dialog.NewCustomConfirm(title, "Close Turnview", "Keep it open", wrapped(text), func(confirmed bool) {
		if confirmed {
			leave()
		}
	}, w))
}
