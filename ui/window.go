// Package ui is Turnview's window. It makes the shell and the panes, and connects them.
package ui

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"fyne.io/fyne/v2"

	"turnview/session/client"
	"turnview/session/settings"
	"turnview/ui/internal/chat"
	"turnview/ui/internal/chooser"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/draft"
	"turnview/ui/internal/reader"
	"turnview/ui/internal/review"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/sidebar"
	"turnview/ui/internal/termtab"
)

// An environment is what a window works with.
type environment struct {
	client       *client.Client
	settingsPath string
	// program, env and pipes are the child's.
	program string
	env     []string
	pipes   func() bool
	// askSystem is as in [shell.Dialogs].
	askSystem func(context.Context, chooser.Request) (string, error)
	// logPath is empty if no log could be opened.
	logPath string
	// historyLimit is 0 for the usual one.
	historyLimit int
	// shellProblem is why the environment is not the login shell's.
	shellProblem error
}

// A window belongs to the UI thread. It has no state that a pane needs.
type window struct {
	*shell.Shell
	program string
	// demo is the name of the agent that needs nothing installed.
	demo          string
	conversations *conversation.Set
	watcher       *watcher

	sidebar   *sidebar.Sidebar
	chat      *chat.Pane
	review    *review.Pane
	terminals *termtab.Pane
	dock      *dock

	// remembered is the id that the store has been given as that of the conversation on view.
	remembered   string
	inBackground bool
	// These stay on view until they are mended.
	shellProblem, listProblem, damage error
}

// newWindow reads what it needs to start before there is a UI thread to hold up.
func newWindow(app fyne.App, env environment, opening Opening) (*window, error) {
	start, err := readStart(env.client, opening)
	if err != nil {
		return nil, err
	}
	w := &window{Shell: shell.New(app, env.client, settings.File{Path: env.settingsPath}), program: env.program, shellProblem: env.shellProblem}
	w.Env = env.env
	w.demo = start.offers[0].Options.Agent
	w.conversations = conversation.NewSet(conversation.Config{
		Client: env.client, Program: env.program, Env: env.env, Pipes: env.pipes, HistoryLimit: env.historyLimit,
		OnOutput: w.Tasks.DrawStream, OnChange: w.Tasks.RefreshSoon,
	})
	w.conversations.OnNews = w.notify
	w.makePanes(start.offers)
	w.Common = w.commonActions(env, start.offers)
	w.OnUpdate = w.update
	w.SetSidebar(w.sidebar)
	w.SetDock(w.dock.Pane)
	w.SetSide(w.review)
	w.OnResized = w.rememberLayout
	w.Dialogs.AskSystem = env.askSystem
	w.Window.SetCloseIntercept(w.askToClose)
	app.Lifecycle().SetOnExitedForeground(func() { w.inBackground = true })
	app.Lifecycle().SetOnEnteredForeground(w.comeToFront)

	w.watcher = newWatcher(w.Tasks, w.takeNews)
	w.restore(start, opening)
	w.Tasks.Go(w.watcher.run)
	w.Tasks.Go(w.maintain)
	return w, nil
}

func (w *window) makePanes(offers []client.Setup) {
	current := w.conversations.Current
	menu := func() []*shell.Action { return w.sidebar.Menu(current().ID()) }
	w.terminals = termtab.New(w.Services, termtab.Links{Show: func() { w.Show(w.terminals) }, Leave: w.leaveTerminal, Quote: w.quote})
	w.dock = w.newDock()
	w.review = review.New(w.Services, review.Links{
		IsInFront:     func(c review.Subject) bool { return c == current() && w.Pane() == w.chat },
		GoTo:          w.goToNew,
		GoToPrompt:    func() { w.Focus.Set(w.chat.Home()) },
		ToggleWide:    w.ToggleWideSide,
		RunInTerminal: w.terminals.RunEditor,
		AskAgent:      w.askAgent,
		FilesChanged:  func() { w.chat.FilesChanged() },
	})
	w.chat = chat.New(w.Services, offers, chat.Links{
		NewConversation: w.newConversation,
		Import:          func() { w.sidebar.OfferImport() },
		ToggleTerminal:  w.toggleDock,
		BeginTrial:      func(setup client.Setup) { w.switchTo(w.conversations.BeginTrial(setup)) },
		Menu:            menu,
		IsReviewOpen:    w.review.IsOpen,
		ToggleReview:    w.toggleReview,
		ShowDiff: func(turn int, file string) {
			w.review.Open(current(), client.Scope{Kind: client.OneTurn, Turn: turn}, file)
		},
		OpenComment:   func(c client.Comment) { w.review.OpenComment(current(), c) },
		OfferRewind:   func(turn int, again bool) { w.review.OfferRewind(current(), turn, again) },
		OfferMove:     func(to string) { w.review.OfferMove(current(), to) },
		GoTo:          w.goToNew,
		CountBranches: func(tree string) int { return w.sidebar.CountBranches(tree) },
		OfferUndo:     func(turn int, redo bool) { w.review.OfferUndo(current(), turn, redo) },
		OfferCommit:   func() { w.review.OfferCommit(current()) },
		OfferMerge:    func() { w.review.OfferMerge(current()) },
		WorktreesKey:  func() string { return w.sidebar.WorktreesKey() },
		Fork:          func(turn int) { w.sidebar.Fork(current().ID(), turn) },
		OpenOwnUI:     func() { w.openOwnUI(current().ID()) },
		SignIn:        w.signIn,
		RunInTerminal: w.terminals.RunEditor,
		Problem:       func() error { return errors.Join(w.shellProblem, cmp.Or(w.damage, w.listProblem)) },
	})
	w.sidebar = sidebar.New(w.Services, offers, sidebar.Links{
		Live:              w.live,
		GoTo:              w.goTo,
		GoToMatch:         w.goToMatch,
		Leave:             w.leave,
		Close:             w.closeConversation,
		NewConversation:   w.newConversation,
		NewConversationIn: w.newConversationIn,
		ShowChanges:       w.showChanges,
		Commit:            func(id string) { w.review.OfferCommit(w.visit(id)) },
		Merge:             func(id string) { w.review.OfferMerge(w.visit(id)) },
		OpenOwnUI:         w.openOwnUI,
		TerminalMenu:      w.terminals.Menu,
		Selection:         w.selection,
	})
}

func (w *window) commonActions(env environment, offers []client.Setup) shell.Common {
	onCurrent := func(use func(id string)) func() { return func() { use(w.conversations.Current().ID()) } }
	folder := env.client.Folder()
	common := shell.Common{
		NewConversation: w.newConversation,
		NewTerminal:     w.newTerminal,
		SearchAll:       w.sidebar.SearchAll,
		ShowPalette:     func() { w.ShowPalette(w.sidebar.Picks()) },
		NextWaiting:     w.sidebar.NextWaiting,
		Pin:             onCurrent(w.sidebar.TogglePinned),
		ToggleArchived:  w.sidebar.ShowOrHideArchived,
		Step:            w.sidebar.Step,
		ToggleSidebar:   w.ToggleSidebar,
		Settings:        w.Preferences.Edit,
		Quit:            w.askToClose,
		ShowLog:         func() { w.Dialogs.ShowLog(env.logPath) },
		ShowAbout:       func() { w.Dialogs.ShowAbout(folder) },
		Zoom:            w.Preferences.Zoom,
		Import:          w.sidebar.OfferImport,
		Rename:          onCurrent(w.sidebar.Rename),
		Archive:         onCurrent(w.sidebar.ToggleArchived),
		Delete:          onCurrent(w.sidebar.AskToDelete),
		ExportMarkdown:  onCurrent(w.sidebar.ExportMarkdown),
		ExportJSON:      onCurrent(w.sidebar.ExportJSON),
	}
	for _, offer := range offers {
		if offer.Can.SignIn {
			common.SignIns = append(common.SignIns, shell.Labelled{Label: "Sign in to " + offer.Title + "…", Run: func() { w.chat.SignIn(offer) }})
		}
	}
	return common
}

func (w *window) selection() string { return w.Pane().(reader.Owner).Reader().History().Selection() }

// update keeps going whatever is not on view.
func (w *window) update() {
	w.terminals.UpdateAll(w.Pane() == w.terminals)
	if w.damage != nil {
		for _, c := range w.conversations.All() {
			c.Bar()
		}
	}
	w.conversations.Update(w.Pane() == w.terminals)
	w.dock.follow(w.conversations.Current(), w.Pane() == w.chat, w.terminals)
	w.review.Follow(w.conversations.Current())
	w.ShowSide(w.review.IsOpen() && w.Pane() == w.chat)
	w.rememberCurrent()
	w.watcher.follow(w.conversations.All(), w.conversations.Current().State().Lost)
}

// live tells the sidebar what the store does not know.
func (w *window) live() sidebar.Live {
	current := w.conversations.Current()
	live := sidebar.Live{Shown: current.ID(), Terminals: w.terminals.Entries(), Unseen: w.conversations.Unseen()}
	if w.Pane() == w.terminals {
		live.Shown = w.terminals.ShownID()
	}
	for _, c := range w.conversations.All() {
		state := c.State()
		open := sidebar.Open{ID: c.ID(), Trial: !state.Stored, Busy: state.InTurn() || state.BusyElsewhere, Waiting: state.Waiting}
		if state.Name == "" && c != current {
			open.Draft = strings.ReplaceAll(c.Draft().Typed, draft.Mark, "…")
		}
		live.Open = append(live.Open, open)
	}
	return live
}

// comeToFront has the changes read again, since the person may have been in their editor.
func (w *window) comeToFront() {
	w.inBackground = false
	if w.review.IsOpen() {
		w.review.Reload()
		w.Tasks.RefreshSoon()
	}
}

// notify tells somebody who is in another window.
func (w *window) notify(agentTitle, news string) {
	if w.inBackground {
		go fyne.CurrentApp().SendNotification(fyne.NewNotification("Turnview · "+agentTitle, news))
	}
}
