package review

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"turnview/session/client"
	"turnview/ui/internal/draft"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

// The choices of the dialog that goes back.
const filesChoice, summaryChoice = "files", "summary"

// OfferRewind offers a branch from before a turn. With again its prompt is sent as it was, and otherwise put into the form.
func (p *Pane) OfferRewind(subject Subject, turn int, again bool) {
	id, dialogs := subject.ID(), p.services.Dialogs
	p.services.Tasks.Go(func(ctx context.Context, c *client.Client) func() {
		steps, err := c.PreviewRewind(ctx, id, turn)
		return func() {
			if p.links.IsInFront(subject) && !dialogs.IsOpen() {
				p.showRewind(subject, turn, again, needed(steps), err)
			}
		}
	})
}

func needed(steps []client.UndoStep) []client.UndoStep {
	return slices.DeleteFunc(steps, func(step client.UndoStep) bool { return step.Effect == client.UndoNotNeeded })
}

// showRewind takes the problem that keeps the files from being put back, if there is one.
func (p *Pane) showRewind(subject Subject, turn int, again bool, steps []client.UndoStep, problem error) {
	title, verb := fmt.Sprintf("Edit the prompt of turn %d?", turn), "Edit"
	if again {
		title, verb = fmt.Sprintf("Try turn %d again?", turn), "Try again"
	}
	note := "This begins a new branch, in which the model does not know this turn or any later one. The old branch stays whole."
	if subject.State().Comments > 0 {
		note += " The comments that wait stay with it."
	}
	if problem != nil {
		note += "\nThe files stay as they are. " + sentenceOf(problem)
	}
	var options []listedFile
	if anyActs(steps) {
		options = append(options, listedFile{filesChoice, []widgets.Run{widgets.Plain("Put the files back"), widgets.Quiet("  your own edits stay")}, true})
	}
	options = append(options, listedFile{summaryChoice, []widgets.Run{widgets.Plain("Give the model a summary of the old branch")}, false})
	choices := newFileList(p.services.Keys, options)
	content := widgets.TightColumn(widgets.Paragraph(note), choices.Container)
	if len(steps) > 0 {
		content.Add(p.stepList(steps))
	}
	dialogs := p.services.Dialogs
	dialogs.Widen(dialogs.Confirm(shell.Confirmation{Title: title, Yes: verb, Content: content, Then: func() {
		ticked := choices.ticked()
		p.rewind(subject.ID(), client.RewindRequest{Turn: turn, Files: slices.Contains(ticked, filesChoice), Summary: slices.Contains(ticked, summaryChoice)}, again)
	}})).OnKey = choices.takeKey
}

func (p *Pane) rewind(id string, request client.RewindRequest, again bool) {
	s := p.services
	s.Tasks.InOrder(func(ctx context.Context, c *client.Client) func() {
		made, err := c.Rewind(ctx, id, request)
		if made.ID == "" {
			return func() { s.Dialogs.Tell("No branch was made", sentenceOf(err)) }
		}
		// With files that are not as the person expects, the prompt waits for them in the form.
		notSent := takeUp(ctx, c, made, again && err == nil && !slices.ContainsFunc(made.Steps, hasFailed))
		row, _ := c.Get(made.ID) // opening it reports a failure
		row.ID = made.ID
		return func() {
			p.links.GoTo(row)
			p.filesChanged()
			s.Dialogs.Complain("The prompt was not sent", notSent)
			if request.Files || err != nil {
				reportUndo(s, made.Steps, err, func(files string) string { return files + " put back." })
			}
		}
	})
}

func hasFailed(step client.UndoStep) bool { return step.Effect == client.UndoFailed }

// takeUp sends a branch's prompt. If it is not to, or cannot, it makes that the draft.
func takeUp(ctx context.Context, c *client.Client, made client.Rewound, send bool) (err error) {
	if send {
		if err = c.Send(ctx, made.ID, made.Prompt); err == nil {
			return nil
		}
	}
	var images []string
	for _, image := range made.Prompt.Images {
		images = append(images, image.Name)
	}
	return errors.Join(err, c.SaveDraft(made.ID, draft.FromPrompt(made.Prompt.Text, images).Stored(client.NewID())))
}

// OfferMove goes to another branch. If their files differ, it first offers to bring those along.
func (p *Pane) OfferMove(subject Subject, to string) {
	from, dialogs := subject.ID(), p.services.Dialogs
	p.services.Tasks.Go(func(ctx context.Context, c *client.Client) func() {
		row, err := c.Get(to)
		if err != nil {
			return func() { dialogs.Complain("The branch cannot be shown", err) }
		}
		move := func() {
			p.links.GoTo(row)
			p.write("The branch was not remembered", func(_ context.Context, c *client.Client) error { return c.Prefer(to) })
		}
		rollback, err := c.Move(ctx, from, to)
		var steps []client.UndoStep
		if err == nil {
			steps, err = rollback.Preview(ctx)
		}
		return func() {
			switch steps = needed(steps); {
			case !p.links.IsInFront(subject) || dialogs.IsOpen():
			case err != nil:
				move()
				p.services.Remarks.Say("The files stay as they are. " + sentenceOf(err))
			case len(steps) == 0:
				move()
			default:
				note := widgets.Paragraph("This takes out the changes of the branch that you leave, and puts in the other's. Your own edits stay.")
				choices := []shell.Labelled{{Label: "Cancel"}, {Label: "Leave the files", Run: move}}
				if anyActs(steps) {
					choices = append(choices, shell.Labelled{Label: "Bring them along", Run: func() {
						p.apply(rollback, "Brought %s along.")
						move()
					}})
				}
				dialogs.Widen(dialogs.Offer("Bring the files along?", widgets.TightColumn(p.stepList(steps), note), choices...))
			}
		}
	})
}
