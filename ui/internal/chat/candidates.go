package chat

import (
	"cmp"

	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/draft"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

// A candidatePicker lists the models of the agents that are ready, as each becomes known.
type candidatePicker struct {
	*shell.Picker
	pane *Pane
	// finish makes a Pick of a candidate do something, and note says what.
	finish func(client.Candidate, shell.Pick) shell.Pick
	note   func() string
}

func (c *candidatePicker) open(title string) {
	p := c.pane
	c.Picker = p.services.Dialogs.NewPicker(title, "An agent or a model")
	c.Query.OnChanged = func(string) {
		picks, summary := c.picks()
		c.SetPicks(picks, summary, false)
	}
	p.agents.onExamined = c.renew
	c.SetOnClosed(func() { p.agents.onExamined = nil })
	c.Query.OnChanged("")
}

func (c *candidatePicker) renew() { c.RenewPicks(c.picks()) }

func (c *candidatePicker) picks() (picks []shell.Pick, summary widgets.Run) {
	summary = widgets.Quiet(c.note())
	for _, offer := range c.pane.agents.installable() {
		found := c.pane.agents.examine(offer.Options.Agent)
		if !found.done {
			summary = widgets.Quiet("Asking " + offer.Title + " for its models…")
		}
		if !found.Ready {
			continue
		}
		add := func(model, name string) {
			if shell.HasWords(offer.Title+" "+name, c.Query.Text) {
				pick := shell.Pick{Key: offer.Options.Agent + " " + model, Title: []widgets.Run{widgets.Plain(offer.Title), widgets.Quiet("   " + name)}}
				picks = append(picks, c.finish(client.Candidate{Agent: offer.Options.Agent, Model: model}, pick))
			}
		}
		add("", "its default model")
		for _, model := range found.Listed() {
			add(model.ID, cmp.Or(client.NameFrom(model.Name), model.ID))
		}
	}
	return picks, summary
}

func promptOf(c *client.Client, id string, doc draft.Document) (client.Prompt, error) {
	prompt := client.Prompt{Text: doc.Text()}
	for _, name := range doc.Images() {
		image, err := c.Image(id, name)
		if err != nil {
			return prompt, err
		}
		prompt.Images = append(prompt.Images, image)
	}
	return prompt, nil
}

// takeFromDraft leaves what has been typed since.
func takeFromDraft(c *conversation.Conversation, doc draft.Document) {
	if rest, found := c.Draft().CutPrefix(doc); found {
		c.SetDraft(rest)
	}
}
