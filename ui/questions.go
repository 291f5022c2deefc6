package ui

import (
	"cmp"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/store"
	"turnview/ui/internal/conversation"
)

// typingPause is how long the person must have stopped typing before a dialog takes the keys.
const typingPause = time.Second

// A questionDialog has no default answer, so Enter does nothing in it but in its own field.
type questionDialog struct {
	dialog.Dialog
	question *conversation.Question
	// answers has what Ctrl+1 and the following keys do.
	answers []func()
}

// showQuestion opens a dialog for the agent's next question, and closes one that no longer waits.
func (w *window) showQuestion(state conversation.State) {
	if open, ok := w.dialog.(*questionDialog); ok && !slices.Contains(state.Questions, open.question) {
		open.Hide()
	}
	i := slices.IndexFunc(state.Questions, func(q *conversation.Question) bool { return !q.IsApproval() })
	if i < 0 || w.dialog != nil {
		return
	}
	if time.Since(w.lastTyped) < typingPause && !w.written.blank() {
		w.invalidate()
		return
	}
	w.askQuestion(state.Questions[i])
}

func (w *window) askQuestion(q *conversation.Question) {
	c, form, opened := w.conversation, agent.Form(q.Form), time.Now()
	d := &questionDialog{question: q}
	allow := func(text string) {
		if time.Since(opened) >= settleTime {
			c.Answer(q, control.Allow, text)
			d.Hide()
		}
	}
	content, dismiss := container.NewVBox(), "Cancel"
	for _, text := range []string{q.Title, q.Detail} {
		if text != "" {
			content.Add(scrollingText(text))
		}
	}
	options := q.Options
	switch form {
	case agent.Confirm:
		options, dismiss = []string{"Yes"}, "No"
	case agent.Tell:
		dismiss = "Close"
	}
	choices := container.NewVBox()
	for i, option := range options {
		label := store.Shorten(store.NameFrom(option), 56)
		if d.answers = append(d.answers, func() { allow(option) }); i < len(digitKeys) {
			label += "    " + key{digitKeys[i], ctrl}.String()
		}
		choices.Add(widget.NewButton(label, d.answers[i]))
	}
	if len(options) > 0 {
		scroll := container.NewVScroll(choices)
		scroll.SetMinSize(fyne.NewSize(0, min(choices.MinSize().Height, 260)))
		content.Add(scroll)
	}
	var field *keyEntry
	if form == agent.Input || q.Other {
		field = newKeyEntry(w, "Your answer", func(name fyne.KeyName, shifted bool) bool {
			if isEnter(name) && !shifted {
				allow(field.Text)
			}
			return isEnter(name) && !shifted
		})
		field.Password, field.MultiLine, field.Text = q.Secret, q.Default != "", q.Default
		content.Add(container.NewBorder(nil, nil, nil, container.NewVBox(widget.NewButton("Answer", func() { allow(field.Text) })), field))
	}
	verb := map[bool]string{true: " asks", false: " says"}[q.Waits()]
	d.Dialog = dialog.NewCustom(cmp.Or(w.plan.Description.Title, "The agent")+verb, dismiss, content, w)
	d.SetOnClosed(func() { c.Answer(q, control.Deny, "") }) // which does nothing after an answer
	if w.ask(d); field != nil {
		w.Canvas().Focus(field)
	}
}

var digitKeys = []fyne.KeyName{fyne.Key1, fyne.Key2, fyne.Key3, fyne.Key4, fyne.Key5, fyne.Key6, fyne.Key7, fyne.Key8, fyne.Key9}

func (d *questionDialog) press(k key) {
	if i := slices.Index(digitKeys, k.name); k.modifier == ctrl && i >= 0 && i < len(d.answers) {
		d.answers[i]()
	} else if k.name == fyne.KeyEscape || isEnter(k.name) && !d.question.Waits() {
		d.Hide()
	}
}
