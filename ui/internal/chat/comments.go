package chat

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// commentsPrompt is what goes with comments that are sent alone.
const commentsPrompt = "Please address these comments."

func canSendComments(state conversation.State) bool { return state.Comments > 0 && state.CanSend() }

// A commentChip stands in the form for the comments that go with the next prompt.
type commentChip struct {
	*fyne.Container
	pane   *Pane
	button *widgets.Button
}

func newCommentChip(p *Pane) *commentChip {
	c := &commentChip{pane: p}
	c.button = widgets.FlatButton("", nil, p.services.Keys.Guarded(c.list))
	chip := container.NewStack(widgets.NewSwatch(6, widgets.ColorChip), c.button)
	c.Container = container.New(layout.NewCustomPaddedLayout(8, 0, 10, 0), container.NewHBox(chip))
	c.Hide()
	return c
}

// draw reports whether the layout has changed.
func (c *commentChip) draw(state conversation.State) bool {
	var relayout widgets.Relayout
	relayout.SetVisible(c.Container, state.Comments > 0)
	relayout.Note(c.button.SetRuns(widgets.Run{Text: words.Plural(state.Comments, "comment"), Color: theme.ColorNamePrimary}))
	return relayout.Needed
}

// list offers to go to each comment, or to delete them all.
func (c *commentChip) list() {
	p, id := c.pane, c.pane.conversation.ID()
	picker := p.services.Dialogs.NewPicker("Comments that go with your next prompt", "Words of a comment")
	picker.AwaitPicks()
	p.services.Tasks.Go(func(_ context.Context, cl *client.Client) func() {
		comments, err := cl.Comments(id)
		return func() {
			if err != nil {
				picker.Hide()
				p.services.Dialogs.Complain("The comments cannot be shown", err)
				return
			}
			picker.AddButton("Delete all…", func() { c.askToDelete(id, comments) })
			picker.Query.OnChanged = func(query string) {
				picks := c.picksOf(comments, query)
				picker.SetPicks(picks, widgets.Quiet(words.Plural(len(picks), "comment")), false)
			}
			picker.Query.OnChanged(picker.Query.Text)
		}
	})
}

func (c *commentChip) picksOf(comments []client.Comment, query string) (picks []shell.Pick) {
	for _, comment := range comments {
		if shell.HasWords(comment.Path+" "+comment.Text, query) {
			picks = append(picks, shell.Pick{
				Title:  []widgets.Run{widgets.Plain(client.NameFrom(comment.Text))},
				Detail: []widgets.Run{widgets.Quiet(client.Labelled(comment.Path) + ", " + strings.ToLower(comment.Place()))},
				Choose: func() { c.pane.links.OpenComment(comment) },
			})
		}
	}
	return picks
}

func (c *commentChip) askToDelete(id string, comments []client.Comment) {
	var ids []string
	for _, comment := range comments {
		ids = append(ids, comment.ID)
	}
	s := c.pane.services
	s.Dialogs.Confirm(shell.Confirmation{
		Title: "Delete " + words.Plural(len(ids), "comment") + "?", Text: "The agent has not had them.", Yes: "Delete", Cautious: true,
		Then: func() {
			s.Tasks.InOrder(func(_ context.Context, cl *client.Client) func() {
				err := cl.DeleteComments(id, ids...)
				return func() { s.Dialogs.Complain("The comments were not deleted", err) }
			})
		},
	})
}
