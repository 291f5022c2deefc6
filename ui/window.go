// Package ui is Turnview's window.
package ui

import (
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
	"turnview/session"
	"turnview/session/settings"
	"turnview/ui/internal/conversation"
	"turnview/ui/termview"
)

// framePeriod is the least time between repaints that output causes.
const framePeriod = 33 * time.Millisecond

var icon = fyne.NewStaticResource("turnview.png", assets.Icon)

// Run shows the window on a new conversation, with program as its child. It
// returns when the window has been closed and every child has gone.
func Run(app fyne.App, program string, plan session.Plan) error {
	path, err := settings.Path()
	if err != nil {
		return err
	}
	w := newWindow(app, conversation.Config{Program: program, Plan: plan}, path)
	w.ShowAndRun()
	w.shutDown()
	return nil
}

// Other goroutines call only invalidate; all else happens on the UI thread.
type window struct {
	fyne.Window
	app     fyne.App
	actions []*action
	keys    map[key]*action

	header  *header
	find    *findBar
	view    *termview.View
	welcome *welcome
	latest  *widget.Button
	form    *form
	// dialog is the one on show, if any.
	dialog dialog.Dialog
	// hovered is the target of the link under the pointer.
	hovered        string
	typedInHistory bool

	settingsFile settings.File
	settings     settings.Settings

	// program and env are the child's.
	program      string
	env          []string
	plan         session.Plan
	history      *history.History
	conversation *conversation.Conversation
	closing      sync.WaitGroup
	// queued is set by Alt+Enter, and tooEarly by Enter, during a turn.
	queued, tooEarly bool
	inBackground     bool
	// turnsSeen is how many turns had ended at the last refresh.
	turnsSeen int

	pending     atomic.Bool
	lastRefresh atomic.Int64
	stopped     atomic.Bool
}

func newWindow(app fyne.App, child conversation.Config, settingsPath string) *window {
	app.Settings().SetTheme(windowTheme{Theme: theme.DefaultTheme()})
	app.SetIcon(icon)
	w := &window{Window: app.NewWindow("Turnview"), app: app, program: child.Program, env: child.Env}
	w.settingsFile = settings.File{Path: settingsPath, CheckFont: termview.CheckFont}
	w.header, w.find, w.form = newHeader(w, child.Plan), newFindBar(w), newForm(w)
	w.view, w.welcome = w.newView(), newWelcome(w)
	w.latest = widget.NewButtonWithIcon("", theme.MoveDownIcon(), func() {
		w.pressed(key{fyne.KeyEnd, ctrl})
		w.focusPrompt()
	})
	w.bindActions()
	w.loadSettings()
	app.Lifecycle().SetOnExitedForeground(func() { w.inBackground = true })
	app.Lifecycle().SetOnEnteredForeground(func() { w.inBackground = false })

	corner := container.NewVBox(layout.NewSpacer(), container.NewHBox(layout.NewSpacer(), w.latest))
	// Rows of one height keep the history still when the find bar replaces the header.
	height := fyne.NewSize(0, max(w.header.MinSize().Height, w.find.MinSize().Height))
	top := container.NewStack(container.NewGridWrap(height), w.header.Container, w.find.Container)
	w.SetPadded(false)
	w.SetContent(container.New(stackedLayout{},
		tightColumn(inset(top, 6, 6), widget.NewSeparator()),
		container.NewStack(w.view, w.welcome.Container, w.find.complaint, inset(inset(corner, 0, 0), 0, 10)),
		tightColumn(widget.NewSeparator(), inset(w.form.Container, 8, 8)),
	))
	w.Resize(fyne.NewSize(920, 740))
	w.begin(child.Plan)
	return w
}

func (w *window) shutDown() {
	w.stopped.Store(true)
	w.conversation.Close()
	w.closing.Wait()
}

func (w *window) focusPrompt() { w.Canvas().Focus(w.form.draft.entry) }

func (w *window) typingTarget() *keyEntry {
	if w.find.Visible() {
		return w.find.query
	}
	return w.form.draft.entry
}

// invalidate asks for a refresh from any goroutine. At most one is ever
// pending, since Fyne's queue has no bound.
func (w *window) invalidate() {
	if !w.pending.CompareAndSwap(false, true) {
		return
	}
	wait := framePeriod - time.Since(time.Unix(0, w.lastRefresh.Load()))
	time.AfterFunc(min(wait, framePeriod), func() {
		if w.stopped.Load() {
			return
		}
		fyne.Do(func() {
			w.lastRefresh.Store(time.Now().UnixNano())
			w.pending.Store(false)
			w.refresh()
		})
	})
}

func (w *window) refresh() {
	state := w.conversation.State()
	w.form.draft.apply(w.conversation.TakeFormChange())
	w.announce(state)
	w.form.show(state, w.plan.Limits, w.followQueue(state), w.aside())
	w.header.show(w.plan, state.Model)
	w.find.show(w.history.Matches())
	w.showActions(state)
	setVisible(w.welcome.Container, w.history.Empty())
	w.showLatest()
	w.view.Update()
}

// aside is what takes the status line's place for a moment.
func (w *window) aside() string {
	w.typedInHistory = w.typedInHistory && w.Canvas().Focused() == w.view
	switch {
	case w.hovered != "":
		return ctrlName() + "+click opens " + w.hovered
	case w.typedInHistory:
		return "You are in the history. " + ctrlName() + "+L goes to the prompt."
	default:
		return ""
	}
}

func (w *window) showLatest() {
	more, newLines := w.history.Below()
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
