package chat

import (
	"cmp"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"turnview/session/agent"
	"turnview/session/client"
	"turnview/session/control"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

// typingPause is how long the person must have stopped typing before a dialog takes the keys.
const typingPause = time.Second

// A questionDialog asks what is no approval. It has no default answer, so Enter does nothing but in its own field, or after Left or Right.
type questionDialog struct {
	*shell.Dialog
	conversation *conversation.Conversation
	question     *conversation.Question
	opened       time.Time
}

// updateQuestion opens a dialog for the agent's next question, and closes one that no longer waits.
func (p *Pane) updateQuestion(state conversation.State) {
	if d := p.question; d != nil && !slices.Contains(state.Questions, d.question) {
		d.Hide()
	}
	i := slices.IndexFunc(state.Questions, func(q *conversation.Question) bool { return !q.IsApproval() && !q.IsAboutPlan() })
	// Somebody in the terminal has the status line, and gets the dialog on leaving it.
	if i < 0 || p.services.Dialogs.IsOpen() || p.services.Focus.IsInDock() {
		return
	}
	if p.editor.SinceTyping() < typingPause && p.hasDraft() {
		p.services.Tasks.RefreshSoon()
		return
	}
	p.askQuestion(state.Questions[i])
}

func (p *Pane) askQuestion(q *conversation.Question) {
	d := &questionDialog{conversation: p.conversation, question: q, opened: time.Now()}
	content := container.NewVBox()
	for _, text := range []string{q.Title, q.Detail} {
		if text != "" {
			content.Add(shell.ScrollingText(text))
		}
	}
	options, verb, dismiss := q.Options, " asks", "Cancel"
	switch agent.Form(q.Form) {
	case agent.Confirm:
		options, dismiss = []string{"Yes"}, "No"
	case agent.Tell:
		verb, dismiss = " says", "Close"
	}
	confirms := agent.Form(q.Form) == agent.Confirm
	if len(options) > 0 && !confirms {
		content.Add(widgets.Padded(d.optionButtons(options), 0, 7))
	}
	var field *widgets.Entry
	if agent.Form(q.Form) == agent.Input || q.Other {
		field = d.newField(p.services.Keys)
		content.Add(widgets.Padded(field, 0, 7))
	}

	p.question = d
	d.Dialog = p.services.Dialogs.Show(cmp.Or(client.NameFrom(q.Asker), p.conversation.Setup().Title, "The agent")+verb, dismiss, content)
	if confirms {
		d.AddButton("Yes    "+shell.Ctrl(shell.Digits[0]).String(), func() { d.allow(options[0]) })
	} else if field != nil {
		d.AddButton("Answer", func() { d.allow(field.Text) })
	}
	if q.Waits() {
		d.IgnoreEnter()
	}
	d.OnKey = func(key shell.Key) {
		if i := slices.Index(shell.Digits, key.Name); i >= 0 && i < len(options) && key == shell.Ctrl(key.Name) {
			d.allow(options[i])
		}
	}
	d.SetOnClosed(func() {
		if p.question == d {
			p.question = nil
		}
		if !d.Displaced() {
			d.conversation.Answer(q, control.Deny, "") // which does nothing after an answer
		}
	})
	if field != nil {
		p.services.Focus.Set(field)
	}
}

func (d *questionDialog) allow(text string) {
	if time.Since(d.opened) >= settleTime {
		d.conversation.Answer(d.question, control.Allow, text)
		d.Hide()
	}
}

func (d *questionDialog) optionButtons(options []string) fyne.CanvasObject {
	buttons := container.NewVBox()
	for i, option := range options {
		label := client.Shorten(client.NameFrom(option), 56)
		if i < len(shell.Digits) {
			label += "    " + shell.Ctrl(shell.Digits[i]).String()
		}
		buttons.Add(widgets.NewButton(label, nil, func() { d.allow(option) }))
	}
	scroll := container.NewVScroll(buttons)
	scroll.SetMinSize(fyne.NewSize(0, min(buttons.MinSize().Height, 260)))
	return scroll
}

func (d *questionDialog) newField(router widgets.Router) *widgets.Entry {
	field := widgets.NewEntry(router, "Your answer")
	field.Password = d.question.Secret
	field.MultiLine = d.question.Default != ""
	field.Text = d.question.Default
	field.OnKey = func(name fyne.KeyName, shifted bool) bool {
		answers := widgets.IsEnter(name) && !shifted
		if answers {
			d.allow(field.Text)
		}
		return answers
	}
	return field
}
