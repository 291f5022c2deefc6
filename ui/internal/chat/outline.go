package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"turnview/session/client"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// showOutline lists the conversation's prompts, from which one can be gone to.
func (p *Pane) showOutline() {
	shown, onView := p.conversation, p.turnOnView()
	picker := p.services.Dialogs.NewPicker("Outline", "Words of a prompt")
	picker.AwaitPicks()
	p.services.Tasks.Go(func(_ context.Context, c *client.Client) func() {
		outline, err := c.Outline(shown.ID())
		return func() {
			if err != nil {
				picker.Hide()
				p.services.Dialogs.Complain("The outline cannot be shown", err)
				return
			}
			picker.Query.OnChanged = func(query string) {
				picks := picksOf(outline, query, shown.GoToTurn)
				picker.SetPicks(picks, widgets.Quiet(words.Plural(len(picks), "prompt")), false)
			}
			picker.Query.OnChanged(picker.Query.Text)
			if picker.Query.Text == "" {
				after, _ := slices.BinarySearchFunc(outline, onView+1, func(h client.Heading, turn int) int { return h.Turn - turn })
				picker.Select(after - 1)
			}
		}
	})
}

func picksOf(outline []client.Heading, query string, goTo func(turn int)) (picks []shell.Pick) {
	for _, heading := range outline {
		if shell.HasWords(heading.Text, query) {
			line := client.NameFrom(strings.ReplaceAll(heading.Text, "\n", " "))
			picks = append(picks, shell.Pick{
				Title:  []widgets.Run{widgets.Quiet(fmt.Sprint(heading.Turn, "   ")), widgets.Plain(line)},
				Mark:   widgets.ColorNone,
				Choose: func() { goTo(heading.Turn) },
			})
		}
	}
	return picks
}
