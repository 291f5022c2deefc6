package chat

import (
	"fmt"
	"image/color"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/ptyhost/protocol"
	"turnview/session/agent"
	"turnview/session/client"
	"turnview/session/control"
	"turnview/session/transcript"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

const (
	// settleTime is how long a new card takes no approval, so that a press meant for the one before cannot land on it.
	settleTime = 400 * time.Millisecond
	// repeatDelay is longer than a held key waits before it repeats.
	repeatDelay = time.Second
	// rowHeightRatio is a row's height as a multiple of the text size.
	rowHeightRatio = 1.42
)

var (
	allowKey       = shell.Ctrl(fyne.Key1)
	allowAlwaysKey = shell.Ctrl(fyne.Key2)
	denyKey        = shell.Ctrl(fyne.Key3)
	inProjectKey   = shell.Ctrl(fyne.Key4)
)

// A card asks for approval. It takes the focus only for the reason after Deny, so no key that is typed for the prompt reaches it.
type card struct {
	*fyne.Container
	pane *Pane
	// question is the one that the buttons decide, and drawn the one that was last drawn.
	question, drawn *conversation.Question
	// deafUntil is when the card begins to take an approval.
	deafUntil time.Time

	title, why, covers *widgets.Line
	detail             *shell.TextBox
	height             *canvas.Rectangle
	// answers and denial take turns in the last row.
	answers, denial *fyne.Container
	reason          *widgets.Entry
	// rule takes the place of covers where one is offered.
	rule      *ruleField
	inProject fyne.CanvasObject
	keys      *widgets.Caption
}

func newCard(p *Pane) *card {
	s := p.services
	c := &card{
		pane:   p,
		detail: shell.NewTextBox(s),
		height: canvas.NewRectangle(color.Transparent),
		title:  widgets.NewLine(theme.SizeNameText),
		why:    widgets.NewLine(theme.SizeNameCaptionText),
		covers: widgets.NewLine(theme.SizeNameCaptionText),
		reason: widgets.NewEntry(s.Keys, "Reason, if any"),
		rule:   newRuleField(p),
		keys:   widgets.NewCaption(),
	}
	c.reason.OnKey = func(name fyne.KeyName, _ bool) bool {
		if name == fyne.KeyEscape {
			c.askForReason(false)
			return true
		}
		return widgets.IsEnter(name) && s.Keys.Press(denyKey)
	}
	c.detail.View.OnRune = func(typed rune) {
		p.focusPrompt()
		p.editor.Field.TypedRune(typed)
	}
	deny := s.Keys.Guarded(func() { c.decide(control.Deny) })
	allow := s.Button("Allow once", nil, func() { c.decide(control.Allow) })
	allow.Importance = widget.HighImportance
	always := s.Button("Allow in this conversation", nil, func() { c.decide(control.AllowAlways) })
	c.inProject = s.Button("Allow in this project", nil, func() { c.decide(control.AllowRuleInProject) })
	c.answers = widgets.SpacedRow(6, allow, always, c.inProject, widgets.NewButton("Deny…", nil, deny), layout.NewSpacer(), c.keys)

	confirm := widgets.NewButton("Deny", nil, deny)
	confirm.Importance = widget.HighImportance
	back := widgets.NewButton("Back", nil, func() { c.askForReason(false) })
	c.denial = container.NewBorder(nil, nil, nil, widgets.SpacedRow(6, back, confirm), c.reason)
	c.denial.Hide()

	detail := container.NewStack(widgets.NewSwatch(6, theme.ColorNameBackground), widgets.Padded(container.NewStack(c.height, c.detail.View), 6, 3))
	column := widgets.SpacedColumn(6, c.title, c.why, detail, c.covers, c.rule.Container, container.NewStack(c.answers, c.denial))
	c.Container = widgets.Card(widgets.ColorWaiting, widgets.Padded(column, 10, 12))
	c.Hide()
	return c
}

func (c *card) askForReason(asking bool) {
	focus := c.pane.services.Focus
	if !asking && (focus.Is(c.reason) || focus.Is(c.rule.entry) || focus.Is(c.detail.View) || focus.IsLost() && c.denial.Visible()) {
		c.pane.focusPrompt()
	}
	widgets.SetVisible(c.answers, !asking)
	if widgets.SetVisible(c.denial, asking) {
		c.Refresh()
	}
	if asking {
		focus.Set(c.reason)
	}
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
	case decision == control.Deny && !c.denial.Visible():
		c.askForReason(true)
	case decision == control.Deny:
		c.pane.conversation.Answer(c.question, decision, strings.TrimSpace(c.reason.Text))
	case time.Now().Before(c.deafUntil):
		c.deafen(settleTime) // a key that is held down never gets through
	case decision == control.Allow, decision == control.AllowAlways && c.question.Rule == "":
		c.allow(decision, "")
	case !c.rule.check():
	case decision == control.AllowAlways:
		c.allow(control.AllowRule, c.rule.entry.Text)
	default:
		c.allow(decision, c.rule.entry.Text)
	}
}

func (c *card) allow(decision control.Decision, rule string) {
	c.deafen(repeatDelay)
	c.pane.conversation.Answer(c.question, decision, rule)
}

func offersRuleInProject(state conversation.State) bool {
	waiting := approvals(state)
	return len(waiting) > 0 && waiting[0].Rule != "" && state.ProjectFolder != ""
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
	c.askForReason(false)
	c.deafen(settleTime)
	c.question = q
	c.reason.SetText("")
	switch {
	case q == nil:
	case agent.Form(q.Form) == agent.ChangeFiles:
		c.detail.Show(transcript.Diff(q.Detail))
	default:
		c.detail.Show(protocol.Plain(q.Detail))
	}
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
	if changed {
		c.why.Set(widgets.Quiet("The agent says: " + client.NameFrom(q.Why)))
		widgets.SetVisible(c.why, q.Why != "")
		c.covers.Set(widgets.Quiet("“Allow in this conversation” covers " + client.NameFrom(q.Covers) + "."))
		widgets.SetVisible(c.covers, q.Rule == "")
		c.rule.offer(q.Rule)
		keys := allowKey.String() + ", 2, 3"
		if widgets.SetVisible(c.inProject, offersRuleInProject(state)); c.inProject.Visible() {
			keys = allowKey.String() + ", 2, 4, 3"
		}
		c.keys.Set(keys, widgets.ColorQuietText)
	}
	if height := c.heightFor(q.Detail); height != c.height.MinSize().Height {
		c.height.SetMinSize(fyne.NewSize(0, height))
		changed = true
	}
	var more string
	if c.detail.HasMoreBelow() {
		more = "   Scroll this box to see all of its " + words.Lines(q.Detail) + "."
	}
	if others := len(approvals(state)) - 1; others > 0 {
		more += fmt.Sprintf("   %d more are waiting.", others)
	}
	var asker widgets.Run
	if q.Asker != "" {
		asker = widgets.Plain("The sub-agent " + client.Shorten(client.NameFrom(q.Asker), 40) + " asks: ")
	}
	switch {
	case more != "":
	case state.Worktree.Branch != "":
		more = "   in the worktree of " + state.Worktree.Branch
	case state.ProjectFolder != "":
		more = "   in " + words.ShortPath(state.ProjectFolder)
	}
	c.title.Set(asker, widgets.Bold(cardTitle(q)), widgets.Quiet(more))
	c.detail.Draw()
	return changed
}

func cardTitle(q *conversation.Question) string {
	switch agent.Form(q.Form) {
	case agent.RunCommand:
		return "Run this command?"
	case agent.ChangeFiles:
		return "Change " + filesIn(q.Detail) + "?"
	default:
		return "Use the tool " + client.NameFrom(q.Title) + "?"
	}
}

func filesIn(diff string) string {
	names := transcript.FilesInDiff(diff)
	switch len(names) {
	case 0:
		return "these files"
	case 1:
		return client.NameFrom(names[0])
	default:
		return client.NameFrom(names[0]) + " and " + words.Plural(len(names)-1, "other file")
	}
}

// heightFor lets the card grow to half the window.
func (c *card) heightFor(detail string) float32 {
	const leastRows = 2
	aroundDetail := float32(137)
	if c.rule.Visible() {
		aroundDetail += c.rule.entry.MinSize().Height
	}
	room, _ := c.pane.services.Dialogs.Room()
	rowHeight := c.detail.View.TextSize() * rowHeightRatio
	fitting := max(int((room.Height/2-aroundDetail)/rowHeight), leastRows)
	columns, rows := max(c.detail.Columns(), 20), 0
	for line := range strings.Lines(detail) {
		if rows += 1 + len(line)/columns; rows >= fitting {
			break
		}
	}
	return (float32(min(rows, fitting)) + 0.2) * rowHeight
}
