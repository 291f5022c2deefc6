package ui

import (
	"fmt"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/store"
	"turnview/session/transcript"
	"turnview/ui/internal/conversation"
	"turnview/ui/termview"
)

const (
	// settleTime is how long a new card takes no approval, so that a press meant for the one before cannot land on it.
	settleTime = 400 * time.Millisecond
	// repeatDelay is longer than a held key waits before it repeats.
	repeatDelay = time.Second
	maxCardRows = 11
)

var (
	allowKey       = key{fyne.Key1, ctrl}
	allowAlwaysKey = key{fyne.Key2, ctrl}
	denyKey        = key{fyne.Key3, ctrl}
)

// A card asks for approval. It never takes the focus, so no key that is typed for the prompt reaches it.
type card struct {
	*fyne.Container
	window   *window
	question *conversation.Question
	// deafUntil is when the card begins to take an approval.
	deafUntil time.Time

	title, why, covers  *line
	view                *termview.View
	history             *history.History
	height              *canvas.Rectangle
	reason              *keyEntry
	allow, always, deny *widget.Button
}

func newCard(w *window) *card {
	c := &card{
		window: w, history: history.New(80, 1, history.DefaultLimit), height: &canvas.Rectangle{},
		title: newLine(theme.SizeNameText), why: newLine(theme.SizeNameCaptionText), covers: newLine(theme.SizeNameCaptionText),
	}
	c.view = termview.New(c.history)
	c.view.OnGesture, c.view.OnResize = w.refresh, func(int, int) { w.invalidate() }
	c.view.OnKey = func(event *fyne.KeyEvent) {
		c.history.Scroll(map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1, fyne.KeyPageUp: 1 - maxCardRows, fyne.KeyPageDown: maxCardRows - 1}[event.Name])
		w.refresh()
	}
	c.view.OnShortcut = func(shortcut fyne.Shortcut) {
		if _, copies := shortcut.(*fyne.ShortcutCopy); copies {
			w.copyText(c.history.Selection())
		} else {
			w.shortcut(shortcut)
		}
	}
	c.reason = newKeyEntry(w, "Reason, if any", func(name fyne.KeyName, _ bool) bool { return isEnter(name) && w.pressed(denyKey) })
	button := func(text string, k key, decision control.Decision) *widget.Button {
		return w.formButton(text+"  "+k.String(), nil, func() { c.decide(decision) })
	}
	c.allow, c.always, c.deny = button("Allow once", allowKey, control.Allow), button("Allow in this conversation", allowAlwaysKey, control.AllowAlways), button("Deny", denyKey, control.Deny)
	c.allow.Importance = widget.HighImportance
	paper := newSwatch(5)
	paper.set(colorWarningNotice)
	c.Container = container.NewStack(paper, inset(container.NewVBox(
		c.title, c.why, container.NewStack(c.height, c.view), c.covers,
		container.NewBorder(nil, nil, container.NewHBox(c.allow, c.always, c.deny), nil, c.reason),
	), 8, 8))
	c.Hide()
	return c
}

func awaitsApproval(state conversation.State) bool { return len(approvals(state)) > 0 }

func approvals(state conversation.State) (waiting []*conversation.Question) {
	for _, q := range state.Questions {
		if q.IsApproval() {
			waiting = append(waiting, q)
		}
	}
	return waiting
}

func (c *card) decide(decision control.Decision) {
	switch {
	case c.question == nil:
	case decision == control.Deny:
		c.window.conversation.Answer(c.question, decision, strings.TrimSpace(c.reason.Text))
	case time.Now().Before(c.deafUntil):
		c.deafen(settleTime) // a key that is held down never gets through
	default:
		c.deafen(repeatDelay)
		c.window.conversation.Answer(c.question, decision, "")
	}
}

func (c *card) deafen(d time.Duration) {
	if until := time.Now().Add(d); until.After(c.deafUntil) {
		c.deafUntil = until
	}
}

// show reports whether the layout has changed.
func (c *card) show(state conversation.State) (changed bool) {
	var q *conversation.Question
	waiting := approvals(state)
	if len(waiting) > 0 {
		q = waiting[0]
	}
	if changed = q != c.question; changed {
		c.replace(q)
	}
	if q != nil {
		var more string
		if below, _ := c.history.Below(); below {
			more = "   Scroll this box to see all of its " + plural(countLines(q.Detail), "line") + "."
		}
		if len(waiting) > 1 {
			more += fmt.Sprintf("   %d more are waiting.", len(waiting)-1)
		}
		title := map[agent.Form]string{agent.RunCommand: "Run this command?", agent.ChangeFiles: "Make this change?", agent.UseTool: "Use the tool " + store.NameFrom(q.Title) + "?"}
		c.title.set(run{title[agent.Form(q.Form)], theme.ColorNameForeground, true}, run{more, theme.ColorNameForeground, false})
		c.view.Update()
	}
	return changed
}

func countLines(text string) int { return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1 }

func (c *card) replace(q *conversation.Question) {
	w := c.window
	if focused := w.Canvas().Focused(); focused == c.reason || focused == c.view {
		w.focusPrompt()
	}
	c.deafen(settleTime)
	c.question, c.history = q, history.New(1, 1, history.DefaultLimit)
	if setVisible(c.Container, q != nil); q != nil {
		content := protocol.Plain(q.Detail)
		if agent.Form(q.Form) == agent.ChangeFiles {
			content = transcript.Diff(q.Detail)
		}
		c.history.Append("", "detail", content)
		c.history.GoTo(history.Place{Block: "detail"})
		c.why.set(run{"The agent says: " + store.NameFrom(q.Why), colorQuietText, false})
		setVisible(c.why, q.Why != "")
		c.covers.set(run{"“Allow in this conversation” covers " + store.NameFrom(q.Covers) + ".", colorQuietText, false})
		cols, _ := w.history.Size()
		rowHeight := w.view.TextSize() * 1.42
		rows := 0
		for line := range strings.Lines(q.Detail) {
			rows += 1 + len(line)/cols
		}
		rows = min(rows, maxCardRows, max(int(w.Canvas().Size().Height/3/rowHeight)-1, 2))
		c.height.SetMinSize(fyne.NewSize(0, float32(rows+1)*rowHeight))
		c.reason.SetText("")
		c.view.SetFont(w.settings.Font)
		c.view.SetTextSize(w.view.TextSize())
	}
	c.view.SetHistory(c.history)
}
