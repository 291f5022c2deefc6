// Package ui is Turnview's window.
package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/assets"
	"turnview/ptyhost/history"
	"turnview/session/settings"
	"turnview/session/store"
	"turnview/ui/internal/conversation"
	"turnview/ui/termview"
)

const (
	// framePeriod is the least time between refreshes that output causes. It is under Fyne's, so that none misses a frame.
	framePeriod = 8 * time.Millisecond
	// In a flood nobody can read along, and drawing would take the time that the output needs.
	floodPeriod, floodLines = 100 * time.Millisecond, 200
)

var icon = fyne.NewStaticResource("turnview.png", assets.Icon)

// An environment is what a window works with.
type environment struct {
	store        *store.Store
	settingsPath string
	// program, env and pipes are the child's.
	program string
	env     []string
	pipes   func() bool
	// logPath is empty if no log could be opened.
	logPath string
	// historyLimit is 0 for the usual one.
	historyLimit int
	// shellProblem is why the environment is not the login shell's.
	shellProblem error
}

// Other goroutines call only invalidate and post; all else happens on the UI thread.
type window struct {
	fyne.Window
	environment
	app fyne.App
	// keymap is the one in use: that for conversations, for terminals or for a diff.
	*keymap
	conversationKeys, terminalKeys, reviewKeys *keymap

	sidebar   *sidebar
	header    *header
	find      *findBar
	view      *termview.View
	setup     *setup
	completer *completer
	latest    *widget.Button
	form      *form
	footer    *footer
	// dialog is the one on show, if any.
	dialog dialog.Dialog
	// hovered is the target of the link under the pointer.
	hovered        string
	typedInHistory bool
	inBackground   bool
	lastTyped      time.Time
	// examined holds what is known of each agent, and fetching is whether somebody waits for that.
	examined map[string]*examination
	fetching bool
	// allowances holds the latest that each agent has reported.
	allowances map[string]allowance
	// passing is a remark for the status line, until passingUntil.
	passing      string
	passingUntil time.Time
	// lastSearch is the query with which the search of all conversations opens.
	lastSearch string

	settingsFile settings.File
	settings     settings.Settings
	// These stay on view until they are mended.
	settingsProblem, listProblem, damage error

	// tab is the conversation on view, which is one of tabs, and history is what the view has of it.
	*tab
	tabs    []*tab
	history *history.History
	// terminal is on view in the conversation's place, unless it is nil.
	terminal  *terminalTab
	terminals []*terminalTab
	// review is a diff that is on view in the conversation's place, unless it is nil.
	review *review
	// restoring keeps a conversation that is about to be covered from being shown.
	restoring bool
	// stored lists every conversation, and unseen those whose turn ended out of sight.
	stored []store.Conversation
	unseen map[string]bool

	// running ends when the window closes, and background then waits for all that it started.
	running    context.Context
	stop       context.CancelFunc
	background sync.WaitGroup
	// obstructed is whether the conversation on view lacks a folder or a file, which may come back.
	obstructed atomic.Bool
	pending    atomic.Bool
	// nextRefresh is in Unix nanoseconds, and linesSeen is how many the History had had at the last.
	nextRefresh atomic.Int64
	linesSeen   int
}

func dress(app fyne.App) {
	app.Settings().SetTheme(windowTheme{Theme: theme.DefaultTheme()})
	app.SetIcon(icon)
}

func newWindow(app fyne.App, env environment, opening Opening) (*window, error) {
	dress(app)
	w := &window{Window: app.NewWindow("Turnview"), environment: env, app: app, unseen: map[string]bool{}, examined: map[string]*examination{}, allowances: map[string]allowance{}}
	w.running, w.stop = context.WithCancel(context.Background())
	w.settingsFile = settings.File{Path: env.settingsPath, CheckFont: termview.CheckFont}
	w.sidebar, w.header, w.find, w.form = newSidebar(w), newHeader(w), newFindBar(w), newForm(w)
	w.view, w.setup, w.completer = w.newView(), newSetup(w), newCompleter(w)
	w.footer = newFooter(w)
	w.latest = widget.NewButtonWithIcon("", theme.MoveDownIcon(), func() {
		w.pressed(key{fyne.KeyEnd, ctrl})
		w.focusPrompt()
	})
	w.bindActions()
	w.loadSettings()
	app.Lifecycle().SetOnExitedForeground(func() { w.inBackground = true })
	app.Lifecycle().SetOnEnteredForeground(func() { w.inBackground = false })
	w.SetCloseIntercept(w.askToClose)
	w.SetOnDropped(w.dropFiles)
	w.SetPadded(false)
	w.SetContent(w.arrange())
	if err := w.restore(opening); err != nil {
		w.stop()
		return nil, err
	}
	w.background.Go(w.watch)
	w.background.Go(w.maintain)
	if w.terminal == nil {
		w.offerImportOnce()
	}
	return w, nil
}

func (w *window) arrange() fyne.CanvasObject {
	corner := container.NewVBox(layout.NewSpacer(), container.NewHBox(layout.NewSpacer(), w.latest))
	// Rows of one height keep the history still when the find bar replaces the header.
	height := fyne.NewSize(0, max(w.header.MinSize().Height, w.find.MinSize().Height))
	top := container.NewStack(container.NewGridWrap(height), w.header.Container, w.find.Container)
	return container.New(besideLayout{}, w.sidebar.Container, widget.NewSeparator(), container.New(stackedLayout{},
		tightColumn(inset(top, 6, 6), widget.NewSeparator()),
		container.NewStack(w.view, w.setup.Container, w.find.complaint, inset(inset(corner, 0, 0), 0, 10), w.completer.Container),
		tightColumn(widget.NewSeparator(), w.form.box, w.footer.Container),
	))
}

func (w *window) shutDown() {
	if w.running.Err() != nil {
		return
	}
	w.stop()
	w.followTabs()
	for _, t := range w.tabs {
		w.background.Go(t.conversation.Close)
	}
	for _, t := range w.terminals {
		w.background.Go(t.Close)
	}
	w.background.Wait()
}

// prompt is where typing goes: the form, or what covers the conversation.
func (w *window) prompt() fyne.Focusable {
	if w.terminal != nil || w.review != nil {
		return w.view
	}
	return w.form.draft.entry
}

func (w *window) focusPrompt() { w.Canvas().Focus(w.prompt()) }

func (w *window) typingTarget() fyne.Focusable {
	if w.find.Visible() {
		return w.find.query
	}
	return w.prompt()
}

// post has the UI thread do something, unless the window has closed.
func (w *window) post(work func()) {
	if w.running.Err() == nil {
		fyne.Do(func() {
			if w.running.Err() == nil {
				work()
				w.refresh()
			}
		})
	}
}

// invalidate asks for a refresh from any goroutine. At most one is ever
// pending, since Fyne's queue has no bound.
func (w *window) invalidate() {
	if !w.pending.CompareAndSwap(false, true) {
		return
	}
	time.AfterFunc(min(time.Until(time.Unix(0, w.nextRefresh.Load())), floodPeriod), func() {
		w.post(func() {
			period, lines := framePeriod, w.history.LinesAdded()
			if lines-w.linesSeen > floodLines {
				period = floodPeriod
			}
			w.linesSeen = lines
			w.nextRefresh.Store(time.Now().Add(period).UnixNano())
			w.pending.Store(false)
		})
	})
}

func (w *window) refresh() {
	if w.tab == nil || w.restoring {
		return
	}
	w.followTabs()
	w.followTerminals()
	if w.followHistory(); w.terminal != nil {
		w.showTerminal()
	} else if w.review != nil {
		w.showReview()
	} else {
		w.showConversation()
	}
	extent := w.reader().Extent()
	w.sidebar.show()
	w.find.show(w.history.Matches(), extent)
	w.showActions(w.conversation.State())
	w.showLatest(extent)
	w.view.Update()
}

func (w *window) showConversation() {
	state := w.conversation.State()
	w.obstructed.Store(state.Lost)
	w.setup.show(!state.HasTurns && !state.InTurn())
	w.form.show(w, state)
	w.completer.show()
	w.showQuestion(state)
	w.form.showProblems(errors.Join(w.shellProblem, w.settingsProblem, cmp.Or(w.damage, w.listProblem, state.Unsaved)))
	w.header.show(state)
}

// followHistory shows the conversation's History, which changes when other turns have to be loaded.
func (w *window) followHistory() {
	if t := w.terminal; t != nil {
		if w.history != t.History {
			w.history = t.History
			w.view.SetTerminal(t.History, t)
		}
		return
	} else if r := w.review; r != nil {
		if w.history != r.History {
			w.history = r.History
			w.view.SetHistory(r.History)
		}
		return
	}
	h, match, hasMatch := w.conversation.TakeMatch()
	changed := h != w.history
	if w.history = h; changed {
		w.view.SetHistory(h)
	}
	if hasMatch {
		w.find.arrive(match)
	} else if changed {
		w.find.takeUp()
	}
}

// mention puts a remark in the status line for a few seconds.
func (w *window) mention(text string) {
	const passingTime = 4 * time.Second
	w.passing, w.passingUntil = text, time.Now().Add(passingTime)
	time.AfterFunc(passingTime, w.invalidate)
}

// aside is what takes the status line's place for a moment.
func (w *window) aside() string {
	w.typedInHistory = w.typedInHistory && w.Canvas().Focused() == w.view
	switch {
	case time.Now().Before(w.passingUntil):
		return w.passing
	case w.hovered != "":
		return ctrlName() + "+click opens " + w.hovered
	case w.terminal != nil:
		return w.terminal.note
	case w.review != nil:
		return ""
	case w.attaching > 0:
		return "Adding the image…"
	case w.fetching:
		return "Asking " + w.plan.Description.Title + " for its models…"
	case w.typedInHistory:
		return "You are in the history. " + ctrlName() + "+L goes to the prompt."
	default:
		return ""
	}
}

func (w *window) showLatest(extent conversation.Extent) {
	more, newLines := w.history.Below()
	more = more && w.review == nil || extent.Later && !extent.Loading
	text := "Latest"
	// Each new text repaints the window and leaves a texture in Fyne's cache, so large counts are rounded.
	if newLines > 100 {
		text = fmt.Sprint((newLines-1)/100*100, "+ new lines")
	} else if newLines > 0 {
		text = plural(newLines, "new line")
	}
	if more && text != w.latest.Text {
		w.latest.SetText(text)
	}
	if setVisible(w.latest, more) {
		w.Content().Refresh() // a hidden button has had no place in the layout
	}
}
