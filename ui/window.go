// Package ui is Turnview's window.
package ui

import (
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
	"turnview/session/control"
	"turnview/ui/internal/conversation"
	"turnview/ui/termview"
)

// framePeriod is the least time between repaints that output causes.
const framePeriod = 33 * time.Millisecond

var icon = fyne.NewStaticResource("turnview.png", assets.Icon)

// Run shows the window on a new conversation, with program as its child. It
// returns when the window has been closed and every child has gone.
func Run(app fyne.App, program string, plan session.Plan) {
	w := newWindow(app, conversation.Config{Program: program, Plan: plan})
	w.ShowAndRun()
	w.shutDown()
}

// Other goroutines call only invalidate; all else happens on the UI thread.
type window struct {
	fyne.Window
	app  fyne.App
	keys map[key]func()

	header  *header
	find    *findBar
	view    *termview.View
	welcome fyne.CanvasObject
	latest  *widget.Button
	form    *form
	// question is the dialog on show, if any.
	question *dialog.ConfirmDialog

	child        conversation.Config
	plan         session.Plan
	history      *history.History
	conversation *conversation.Conversation
	closing      sync.WaitGroup
	// queued is set by Alt+Enter, and tooEarly by Enter, during a turn.
	queued, tooEarly bool

	pending     atomic.Bool
	lastRefresh atomic.Int64
	stopped     atomic.Bool
}

func newWindow(app fyne.App, child conversation.Config) *window {
	app.Settings().SetTheme(windowTheme{theme.DefaultTheme()})
	app.SetIcon(icon)
	w := &window{Window: app.NewWindow("Turnview"), app: app, child: child, welcome: newWelcome()}
	w.header, w.find, w.form = newHeader(w, child.Plan), newFindBar(w), newForm(w)
	w.view = termview.New(history.New(80, 24, history.DefaultLimit))
	w.view.OnResize = func(cols, rows int) { w.conversation.Resize(cols, rows) }
	w.view.OnGesture = w.refresh
	w.latest = widget.NewButtonWithIcon("Latest", theme.MoveDownIcon(), func() {
		w.pressed(key{fyne.KeyEnd, ctrl})
		w.focusPrompt()
	})
	w.bindKeys()

	corner := container.NewVBox(layout.NewSpacer(), container.NewHBox(layout.NewSpacer(), w.latest))
	// Rows of one height keep the history still when the find bar replaces the header.
	height := fyne.NewSize(0, max(w.header.MinSize().Height, w.find.MinSize().Height))
	top := container.NewStack(container.NewGridWrap(height), w.header.Container, w.find.Container)
	w.SetPadded(false)
	w.SetContent(container.New(stackedLayout{},
		tightColumn(inset(top, 6, 6), widget.NewSeparator()),
		container.NewStack(w.view, w.welcome, inset(inset(corner, 0, 0), 0, 10)),
		tightColumn(widget.NewSeparator(), inset(w.form.Container, 8, 8)),
	))
	w.Resize(fyne.NewSize(920, 700))
	w.begin(child.Plan)
	return w
}

// stackedLayout is a top, a middle and a bottom, with no gaps between them.
type stackedLayout struct{}

func (stackedLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return layout.NewCustomPaddedVBoxLayout(0).MinSize(objects)
}

func (stackedLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	top, middle, bottom := objects[0], objects[1], objects[2]
	// Wrapped text knows its height only once it has its width.
	bottom.Resize(fyne.NewSize(size.Width, bottom.MinSize().Height))
	topHeight, bottomHeight := top.MinSize().Height, bottom.MinSize().Height
	top.Resize(fyne.NewSize(size.Width, topHeight))
	middle.Move(fyne.NewPos(0, topHeight))
	middle.Resize(fyne.NewSize(size.Width, size.Height-topHeight-bottomHeight))
	bottom.Move(fyne.NewPos(0, size.Height-bottomHeight))
	bottom.Resize(fyne.NewSize(size.Width, bottomHeight))
}

func (w *window) begin(plan session.Plan) {
	if w.conversation != nil {
		w.closing.Go(w.conversation.Close)
	}
	w.plan, w.history, w.queued = plan, history.New(1, 1, history.DefaultLimit), false
	w.view.SetHistory(w.history)
	w.child.Plan, w.child.History, w.child.OnChange = plan, w.history, w.invalidate
	w.conversation = conversation.Start(w.child)
	w.SetTitle("Turnview · " + plan.Description.Title)
	w.form.describe(plan.Description)
	w.find.close()
}

func (w *window) newConversation() { w.replaceConversation(w.plan) }

// replaceConversation asks first if there is something to lose, since nothing is stored.
func (w *window) replaceConversation(plan session.Plan) {
	if !w.conversation.HasTurns() {
		w.begin(plan)
		return
	}
	const message = "This conversation is not saved. Copy what you want to keep first."
	w.question = dialog.NewConfirm("Start a new conversation?", message, func(confirmed bool) {
		if w.question = nil; confirmed {
			w.begin(plan)
		}
		w.focusPrompt()
	}, w)
	w.question.SetConfirmText("Start new")
	w.question.SetDismissText("Keep this one")
	w.question.Show()
}

func (w *window) shutDown() {
	w.stopped.Store(true)
	w.conversation.Close()
	w.closing.Wait()
}

func (w *window) focusPrompt() { w.Canvas().Focus(w.form.prompt) }

func (w *window) send() {
	w.form.apply(w.conversation.TakeFormChange()) // or a quick second Enter might send it twice
	if !w.form.hasText() {
		return
	}
	state := w.conversation.State()
	w.tooEarly = state.Phase == conversation.Busy
	if state.CanSend() {
		w.conversation.Send(w.form.prompt.Text)
	}
}

func (w *window) sendAfterTurn() {
	if w.conversation.State().Phase == conversation.Busy {
		w.queued = w.form.hasText() && !w.queued
	} else {
		w.send()
	}
}

func (w *window) cancel() { w.conversation.Cancel() }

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
	w.form.apply(w.conversation.TakeFormChange())
	if w.queued && state.Phase == conversation.Ready && state.Outcome == control.Completed {
		w.send()
	}
	busy := state.Phase == conversation.Busy && w.form.hasText()
	w.queued, w.tooEarly = w.queued && busy, w.tooEarly && busy
	var hint string
	if w.queued {
		hint = "your prompt goes when it is done"
	} else if w.tooEarly {
		hint = "not sent; Alt+Enter sends it after this turn"
	}
	w.form.show(state, hint)
	w.header.show(w.plan, state.Model)
	w.find.show(w.history.Matches())
	setVisible(w.welcome, w.history.Empty())
	if setVisible(w.latest, w.history.HasMoreBelow()) {
		w.Content().Refresh() // a hidden button has had no place in the layout
	}
	w.view.Update()
}
