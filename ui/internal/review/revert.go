package review

import (
	"context"
	"fmt"
	"strings"

	"turnview/session/client"
	"turnview/ui/internal/diffview"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// offerRevert takes a hunk's number from 1, or 0 for the whole file.
func (p *Pane) offerRevert(f *diffview.File, hunk int) {
	if p.scope.Kind == client.OneTurn && !p.state().InTurn() { // so that the turn's card says what is undone
		p.offerUndo(p.subject, client.UndoRequest{Turn: p.scope.Turn, Files: []string{f.Path}, Hunk: hunk})
		return
	}
	id, source := p.subject.ID(), f.ReviewFile
	title := "Revert this file?"
	if hunk > 0 && f.Verb != client.Created && f.Verb != client.Deleted {
		title = fmt.Sprintf("Revert the change near line %d?", f.Hunks()[hunk-1].FirstChange())
	}
	note := "What this overwrites is saved first, and the review's menu can bring it back. The agent is told with your next prompt."
	if f.Mixed {
		note = "Not all of this file's changes are the conversation's, and this may take back edits of yours.\n" + note
	}
	p.offerRollback(rollbackOffer{
		title: title, verb: "Revert", done: "Reverted %s.", note: note,
		find: func(ctx context.Context, c *client.Client) (client.Rollback, error) {
			return c.Revert(ctx, id, source, hunk)
		},
	})
}

func (p *Pane) offerUnrevert() {
	id := p.subject.ID()
	p.offerRollback(rollbackOffer{
		title: "Bring back the last revert?", verb: "Bring it back", done: "The change is back in %s.",
		note: "The agent is told with your next prompt.",
		find: func(_ context.Context, c *client.Client) (client.Rollback, error) { return c.Unrevert(id) },
	})
}

// A rollbackOffer is the words for a Rollback. done has a place for the number of files.
type rollbackOffer struct {
	title, verb, note, done string
	find                    func(context.Context, *client.Client) (client.Rollback, error)
}

func (p *Pane) offerRollback(offer rollbackOffer) {
	subject, dialogs := p.subject, p.services.Dialogs
	if subject.State().InTurn() {
		dialogs.Tell(nothingChanged, "A turn is running. Wait for its end, or cancel it.")
		return
	}
	p.services.Tasks.Go(func(ctx context.Context, c *client.Client) func() {
		rollback, err := offer.find(ctx, c)
		var steps []client.UndoStep
		if err == nil {
			steps, err = rollback.Preview(ctx)
		}
		return func() {
			switch {
			case !p.links.IsInFront(subject) || dialogs.IsOpen():
			case err != nil:
				dialogs.Tell(nothingChanged, sentenceOf(err))
			case !anyActs(steps):
				p.Reload()
				note := widgets.Paragraph("The file is no longer as it was shown here.")
				dialogs.Widen(dialogs.Show(nothingChanged, "Close", widgets.TightColumn(p.stepList(steps), note)))
			default:
				dialogs.Widen(dialogs.Confirm(shell.Confirmation{
					Title: offer.title, Yes: offer.verb, Content: widgets.TightColumn(p.stepList(steps), widgets.Paragraph(offer.note)),
					Then: func() { p.apply(rollback, offer.done) },
				}))
			}
		}
	})
}

func sentenceOf(err error) string { return words.Sentence(strings.TrimSuffix(err.Error(), ".")) + "." }

func (p *Pane) apply(rollback client.Rollback, done string) {
	p.services.Tasks.InOrder(func(ctx context.Context, _ *client.Client) func() {
		steps, err := rollback.Apply(ctx)
		return func() {
			p.filesChanged()
			reportUndo(p.services, steps, err, func(files string) string { return fmt.Sprintf(done, files) })
		}
	})
}

func (p *Pane) filesChanged() {
	p.Reload()
	p.links.FilesChanged()
}
