package conversation

import (
	"context"
	"slices"

	"turnview/session/client"
	"turnview/ui/internal/draft"
)

// AddImage stores an image with the conversation, for a chip that keeps its place in the draft meanwhile.
func (c *Conversation) AddImage(chip *draft.Chip, load func(context.Context, *client.Client) (client.Image, error), done func(error)) {
	c.change(func() {
		c.prompts.attaching++
		c.inOrder(func() func() {
			image, err := load(c.ctx, c.config.Client)
			if err == nil {
				err = c.config.Client.AddImage(c.ID(), image)
			}
			return func() {
				c.change(func() { c.prompts.fill(chip, image.Name, err) })
				done(err)
			}
		})
	})
}

func (p *prompts) fill(chip *draft.Chip, image string, err error) {
	p.attaching--
	if err != nil {
		chip.Failed = true
		p.draft = p.draft.Without(chip)
		return
	}
	chip.Image = image
	p.added = append(p.added, image)
}

// removeUnsentImages leaves nothing on disk of those that were taken out of the draft. Until the conversation closes, an undo may bring one back.
func (c *Conversation) removeUnsentImages() {
	c.mu.Lock()
	p := &c.prompts
	kept := slices.Concat(p.withReturned().Images(), c.saved.draft.Images)
	for _, o := range p.outgoing {
		kept = append(kept, o.doc.Images()...)
	}
	id, added := c.id, p.added
	c.mu.Unlock()
	for _, name := range added {
		if !slices.Contains(kept, name) {
			_ = c.config.Client.RemoveImage(id, name) // it spares one that was sent, and what stays goes with the conversation
		}
	}
}
