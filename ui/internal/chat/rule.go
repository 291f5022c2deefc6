package chat

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// A ruleField is the part of a card that shows the rule on offer, and lets the person change its words.
type ruleField struct {
	*fyne.Container
	pane  *Pane
	entry *widgets.Entry
	// note says what the rule would do, or what is wrong with it.
	note *widgets.Line
}

func newRuleField(p *Pane) *ruleField {
	f := &ruleField{pane: p, entry: widgets.NewLineEntry(p.services.Keys, "A command's first words"), note: widgets.NewLine(theme.SizeNameCaptionText)}
	f.entry.TextStyle.Monospace = true
	f.entry.OnChanged = func(string) { f.check() }
	// Enter approves nothing: it could not say whether the rule is for the conversation or for the project.
	f.entry.OnKey = func(name fyne.KeyName, _ bool) bool {
		leaves := name == fyne.KeyEscape || widgets.IsEnter(name)
		if leaves {
			p.focusPrompt()
		}
		return leaves
	}
	label := widgets.NewCaption()
	label.Set("From now on, allow", theme.ColorNameForeground)
	f.Container = widgets.SpacedColumn(3, container.NewBorder(nil, nil, container.NewCenter(label), nil, f.entry), f.note)
	f.Hide()
	return f
}

// offer hides the field if there is no rule.
func (f *ruleField) offer(rule string) {
	widgets.SetVisible(f.Container, rule != "")
	f.entry.SetText(rule)
	f.check()
}

func (f *ruleField) focus() {
	f.pane.services.Focus.Set(f.entry)
	f.entry.Edit(fyne.KeyEnd)
}

// check reports whether the words make a rule.
func (f *ruleField) check() bool {
	err := client.CheckRules(f.entry.Text)
	if err != nil {
		f.note.Set(widgets.Run{Text: words.Sentence(client.Labelled(err.Error())), Color: theme.ColorNameError})
	} else {
		f.note.Set(widgets.Quiet("With “Allow in…”, any command that begins with these words runs unasked."))
	}
	return err == nil
}
