package chat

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
	"turnview/session/client"
	"turnview/session/control"
	"turnview/session/transcript"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
	"turnview/ui/termview"
)

const (
	// settleTime is how long a new card takes no approval, so that a press meant for the one before cannot land on it.
	settleTime = 400 * time.Millisecond
	// repeatDelay is longer than a held key waits before it repeats.
	repeatDelay = time.Second
	maxCardRows = 11
	// rowHeightRatio is a row's height as a multiple of the text size.
	rowHeightRatio = 1.42
)

var (
	allowKey       = shell.Ctrl(fyne.Key1)
	allowAlwaysKey = shell.Ctrl(fyne.Key2)
	denyKey        = shell.Ctrl(fyne.Key3)

	cardSteps = map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1, fyne.KeyPageUp: 1 - maxCardRows, fyne.KeyPageDown: maxCardRows - 1}
)

// A card asks for approval. It never takes the focus, so no key that is typed for the prompt reaches it.
type card struct {
	*fyne.Container
	pane *Pane
	// question is the one that the buttons decide, and drawn the one that was last drawn.
	question, drawn *conversation.Question
	// deafUntil is when the card begins to take an approval.
	deafUntil time.Time

	title, why, covers *widgets.Line
	view               *termview.View
	typeface           shell.Typeface
	history            *history.History
	height             *canvas.Rectangle
	reason             *widgets.Entry
}

func newCard(p *Pane) *card {
	s := p.services
	c := &card{
		pane:    p,
		history: history.New(80, 1, history.DefaultLimit),
		height:  &canvas.Rectangle{},
		title:   widgets.NewLine(theme.SizeNameText),
		why:     widgets.NewLine(theme.SizeNameCaptionText),
		covers:  widgets.NewLine(theme.SizeNameCaptionText),
		reason:  widgets.NewEntry(s.Keys, "Reason, if any"),
	}
	c.reason.OnKey = func(name fyne.KeyName, _ bool) bool { return widgets.IsEnter(name) && s.Keys.Press(denyKey) }
	c.view = termview.New(c.history)
	c.view.OnGesture = s.Tasks.Refresh
	c.view.OnResize = func(int, int) { s.Tasks.DrawSoon() }
	c.view.OnKey = func(event *fyne.KeyEvent) {
		c.history.Scroll(cardSteps[event.Name])
		s.Tasks.Refresh()
	}
	c.view.OnShortcut = func(shortcut fyne.Shortcut) {
		if _, copies := shortcut.(*fyne.ShortcutCopy); copies {
			shell.Copy(c.history.Selection())
		} else {
			s.Keys.TypedShortcut(shortcut)
		}
	}
	button := func(text string, key shell.Key, decision control.Decision) *widget.Button {
		return s.Button(text+"  "+key.String(), nil, func() { c.decide(decision) })
	}
	allow := button("Allow once", allowKey, control.Allow)
	allow.Importance = widget.HighImportance
	buttons := container.NewHBox(allow, button("Allow in this conversation", allowAlwaysKey, control.AllowAlways), button("Deny", denyKey, control.Deny))
	column := container.NewVBox(c.title, c.why, container.NewStack(c.height, c.view), c.covers, container.NewBorder(nil, nil, buttons, nil, c.reason))
	c.Container = container.NewStack(widgets.NewSwatch(5, widgets.ColorWarningNotice), widgets.Inset(column, 8, 8))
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
		c.pane.conversation.Answer(c.question, decision, strings.TrimSpace(c.reason.Text))
	case time.Now().Before(c.deafUntil):
		c.deafen(settleTime) // a key that is held down never gets through
	default:
		c.deafen(repeatDelay)
		c.pane.conversation.Answer(c.question, decision, "")
	}
}

func (c *card) deafen(d time.Duration) {
	if until := time.Now().Add(d); until.After(c.deafUntil) {
		c.deafUntil = until
	}
}

// update takes up the oldest approval that waits.
func (c *card) update(state conversation.State) {
	var q *conversation.Question
	if waiting := approvals(state); len(waiting) > 0 {
		q = waiting[0]
	}
	if q == c.question {
		return
	}
	if focus := c.pane.services.Focus; focus.Is(c.reason) || focus.Is(c.view) {
		focus.GoHome()
	}
	c.deafen(settleTime)
	c.question = q
	c.reason.SetText("")
	c.history = history.New(1, 1, history.DefaultLimit)
	if q != nil {
		content := protocol.Plain(q.Detail)
		if agent.Form(q.Form) == agent.ChangeFiles {
			content = transcript.Diff(q.Detail)
		}
		c.history.Append("", "detail", content)
		c.history.GoTo(history.Place{Block: "detail"})
	}
	c.view.SetHistory(c.history)
}

// draw reports whether the layout has changed.
func (c *card) draw(state conversation.State) (changed bool) {
	q := c.question
	changed = q != c.drawn
	c.drawn = q
	widgets.SetVisible(c.Container, q != nil)
	if q == nil {
		return changed
	}
	c.typeface.Apply(c.pane.services.Preferences, c.view)
	if changed {
		c.why.Set(widgets.Quiet("The agent says: " + client.NameFrom(q.Why)))
		widgets.SetVisible(c.why, q.Why != "")
		c.covers.Set(widgets.Quiet("“Allow in this conversation” covers " + client.NameFrom(q.Covers) + "."))
		c.height.SetMinSize(fyne.NewSize(0, c.heightFor(q.Detail)))
	}
	var more string
	if below, _ := c.history.Below(); below {
		more = "   Scroll this box to see all of its " + words.Lines(q.Detail) + "."
	}
	if others := len(approvals(state)) - 1; others > 0 {
		more += fmt.Sprintf("   %d more are waiting.", others)
	}
	var asker widgets.Run
	if q.Asker != "" {
		asker = widgets.Plain("The sub-agent " + client.Shorten(client.NameFrom(q.Asker), 40) + " asks: ")
	}
	c.title.Set(asker, widgets.Bold(cardTitle(q)), widgets.Plain(more))
	c.view.Update()
	return changed
}

func cardTitle(q *conversation.Question) string {
	switch agent.Form(q.Form) {
	case agent.RunCommand:
		return "Run this command?"
	case agent.ChangeFiles:
		return "Make this change?"
	default:
		return "Use the tool " + client.NameFrom(q.Title) + "?"
	}
}

// heightFor gives the detail up to a third of the window.
func (c *card) heightFor(detail string) float32 {
	cols, _ := c.pane.reader.History().Size()
	rows := 0
	for line := range strings.Lines(detail) {
		rows += 1 + len(line)/cols
	}
	room, _ := c.pane.services.Dialogs.Room()
	rowHeight := c.view.TextSize() * rowHeightRatio
	fitting := max(int(room.Height/3/rowHeight)-1, 2)
	return float32(min(rows, maxCardRows, fitting)+1) * rowHeight
}
