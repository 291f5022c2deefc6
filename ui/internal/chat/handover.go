package chat

import (
	"context"
	"errors"

	"turnview/session/client"
	"turnview/ui/internal/draft"
	"turnview/ui/internal/shell"
)

// offerHandOver asks which agent is to go on with the conversation.
func (p *Pane) offerHandOver() {
	(&candidatePicker{
		pane: p,
		note: func() string { return "It goes on in a new branch, and gets the first request and the latest turns." },
		finish: func(to client.Candidate, pick shell.Pick) shell.Pick {
			pick.Choose = func() { p.handOver(to) }
			return pick
		},
	}).open("Continue with")
}

func (p *Pane) handOver(to client.Candidate) {
	from := p.conversation
	doc := from.Draft()
	p.services.Tasks.InOrder(func(ctx context.Context, c *client.Client) func() {
		id, err := c.HandOver(ctx, from.ID(), to)
		if id == "" {
			return func() { p.services.Dialogs.Complain("The conversation was not handed over", err) }
		}
		moved := copyDraft(c, doc, from.ID(), id) == nil // if not, it stays where it is
		row, _ := c.Get(id)                              // opening it reports a failure
		row.ID = id
		return func() {
			if moved {
				takeFromDraft(from, doc)
			}
			p.links.GoTo(row)
			p.services.Dialogs.Complain("The comments were not handed over", err)
		}
	})
}

func copyDraft(c *client.Client, doc draft.Document, from, to string) error {
	prompt, err := promptOf(c, from, doc)
	for _, image := range prompt.Images {
		err = errors.Join(err, c.AddImage(to, image))
	}
	if err != nil {
		return err
	}
	return c.SaveDraft(to, doc.Stored(client.NewID()))
}
