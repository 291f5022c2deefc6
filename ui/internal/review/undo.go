package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

const (
	maxStepsOnView = 9
	nothingToUndo  = "Nothing can be undone"
)

func anyActs(steps []client.UndoStep) bool { return slices.ContainsFunc(steps, client.UndoStep.Acts) }

// divide parts the steps that change their file from those that leave it alone.
func divide(steps []client.UndoStep) (acting, leaving []client.UndoStep) {
	for _, step := range steps {
		if step.Acts() {
			acting = append(acting, step)
		} else {
			leaving = append(leaving, step)
		}
	}
	return acting, leaving
}

// OfferUndo shows what would be put back. Where that has been done, it offers to make the changes again.
func (p *Pane) OfferUndo(subject Subject, turn int) {
	id, dialogs := subject.ID(), p.services.Dialogs
	p.services.Tasks.Go(func(_ context.Context, c *client.Client) func() {
		preview, err := c.PreviewUndo(id, turn)
		return func() {
			switch {
			case !p.links.IsInFront(subject) || dialogs.IsOpen():
			case err != nil:
				dialogs.Tell(nothingToUndo, words.Sentence(err.Error())+".")
			case anyActs(preview.Undo):
				p.confirmUndo(id, preview)
			case anyActs(preview.Redo):
				p.confirmRedo(id, preview)
			default:
				dialogs.Show(nothingToUndo, "Close", p.stepList(preview.Undo))
			}
		}
	})
}

func (p *Pane) confirmUndo(id string, preview client.UndoPreview) {
	const warning = "Anything that you changed while the turn ran is among these. " +
		"Git's index and commits stay as they are, the agent is not told, and you can take this back."
	notes := strings.Join(append(slices.Clone(preview.Notes), warning), "\n")
	content := container.NewVBox(p.stepList(preview.Undo), shell.ScrollingText(notes))
	choices := []shell.Labelled{{Label: "Cancel"}, {Label: "Undo", Run: func() { p.apply(id, preview.Turn, false) }}}
	if anyActs(preview.Redo) {
		choices = slices.Insert(choices, 0, shell.Labelled{Label: "Redo instead…", Run: func() { p.confirmRedo(id, preview) }})
	}
	p.services.Dialogs.Offer(fmt.Sprintf("Undo the changes of turn %d?", preview.Turn), content, choices...)
}

func (p *Pane) confirmRedo(id string, preview client.UndoPreview) {
	note := shell.ScrollingText("They have been undone. This brings the files back to how the turn left them.")
	p.services.Dialogs.Confirm(shell.Confirmation{
		Title: fmt.Sprintf("Make the changes of turn %d again?", preview.Turn), Yes: "Redo", Content: container.NewVBox(p.stepList(preview.Redo), note),
		Then: func() { p.apply(id, preview.Turn, true) },
	})
}

func (p *Pane) apply(id string, turn int, redo bool) {
	s := p.services
	s.Tasks.InOrder(func(_ context.Context, c *client.Client) func() {
		steps, err := c.Undo(id, turn, redo)
		done, left := divide(steps)
		files := words.Plural(len(done), "file")
		return func() {
			switch {
			case err != nil:
				s.Dialogs.Tell("Nothing was changed", words.Sentence(err.Error())+".")
			case slices.ContainsFunc(left, func(step client.UndoStep) bool { return step.Effect == client.UndoFailed }):
				s.Dialogs.Show("Some files could not be changed", "Close", p.stepList(left))
			case redo:
				s.Remarks.Say(fmt.Sprintf("The changes of turn %d are back, in %s.", turn, files))
			default:
				s.Remarks.Say(fmt.Sprintf("Turn %d is undone: %s put back. You can redo this.", turn, files))
			}
		}
	})
}

// stepList puts first what is left alone, which must not be missed.
func (p *Pane) stepList(steps []client.UndoStep) fyne.CanvasObject {
	acting, leaving := divide(steps)
	steps = slices.Concat(leaving, acting)
	newRow := func() fyne.CanvasObject { return widgets.Inset(widgets.NewLine(theme.SizeNameText), 2, 2) }
	list := widgets.NewList(p.services.Keys, func() int { return len(steps) }, newRow, func(i int, row fyne.CanvasObject) {
		row.(*fyne.Container).Objects[0].(*widgets.Line).Set(describe(steps[i])...)
	})
	list.OnSelected = func(int) { list.UnselectAll() }
	rowHeight := newRow().MinSize().Height + theme.Padding()
	room := container.NewGridWrap(fyne.NewSize(0, rowHeight*float32(min(len(steps), maxStepsOnView))), widgets.NewTapArea(func() {}))
	return container.NewStack(widgets.NewSwatch(5, theme.ColorNameInputBackground), container.NewPadded(container.NewStack(room, list)))
}

func describe(step client.UndoStep) []widgets.Run {
	file := widgets.Bold(endOf(step.Path))
	if step.Acts() {
		return []widgets.Run{widgets.Quiet(words.Sentence(string(step.Effect)) + "  "), file}
	}
	why := widgets.Run{Text: "  which " + string(step.Effect), Color: theme.ColorNameError}
	if step.Effect == client.UndoNotNeeded {
		why.Color = widgets.ColorQuietText
	} else if step.Err != nil {
		why.Text = "  " + step.Err.Error()
	}
	return []widgets.Run{widgets.Quiet("Leave  "), file, why}
}

// endOf leaves out as many folders as keep a path's name on view.
func endOf(path string) string {
	const maxShown = 44
	short := path
	for len([]rune(short)) > maxShown && strings.Contains(short, "/") {
		_, short, _ = strings.Cut(short, "/")
	}
	if short != path {
		return "…/" + short
	}
	return path
}
