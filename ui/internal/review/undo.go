package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

const nothingChanged = "Nothing was changed"

func anyActs(steps []client.UndoStep) bool { return slices.ContainsFunc(steps, client.UndoStep.Acts) }

// OfferUndo shows what would be put back, or with redo brought back. If an undo has nothing left to do, it offers the redo.
func (p *Pane) OfferUndo(subject Subject, turn int, redo bool) {
	p.offerUndo(subject, client.UndoRequest{Turn: turn, Redo: redo})
}

func (p *Pane) offerUndo(subject Subject, request client.UndoRequest) {
	id := subject.ID()
	p.services.Tasks.Go(func(ctx context.Context, c *client.Client) func() {
		preview, err := c.PreviewUndo(ctx, id, request)
		request.Turn = preview.Turn
		if stored, _ := c.Turn(id, request.Turn); err == nil && request.Hunk == 0 && !request.Redo && stored.Undone != "" && !anyActs(preview.Steps) {
			request.Redo = true
			preview, err = c.PreviewUndo(ctx, id, request)
		}
		return func() {
			switch {
			case !p.links.IsInFront(subject) || p.services.Dialogs.IsOpen():
			case err != nil:
				p.services.Dialogs.Tell("Nothing can be undone", sentenceOf(err))
			default:
				(&undoDialog{services: p.services, id: id, request: request}).show(preview)
			}
		}
	})
}

// An undoDialog shows what an undo would do to the files that are ticked.
type undoDialog struct {
	services shell.Services
	id       string
	request  client.UndoRequest
	files    *fileList
	// meanwhile has the remark for each file that changed during the turn, but not by it. Its key starts with meanwhileKey.
	meanwhile map[string]string
	// previews counts those that were asked for, so that only the latest is shown.
	previews int
}

const meanwhileKey = "\x00"

func (d *undoDialog) show(preview client.UndoResult) {
	var files []listedFile
	for _, step := range ranked(preview.Steps) {
		files = append(files, listedFile{step.Path, describe(step), true})
	}
	title, verb := fmt.Sprintf("Make the changes of turn %d again?", preview.Turn), "Redo"
	notes := []string{"This brings the files back to how they were before the undo."}
	if !d.request.Redo {
		title, verb = fmt.Sprintf("Undo the changes of turn %d?", preview.Turn), "Undo"
		notes = append(slices.Clone(preview.Notes), "Whatever this overwrites is saved first, so you can redo it. The agent is told with your next prompt. Git's index and commits stay as they are.")
	}
	if d.request.Hunk > 0 {
		title = fmt.Sprintf("Undo hunk %d of this file?", d.request.Hunk)
	}
	if !d.request.Redo && d.request.Files == nil {
		d.meanwhile = map[string]string{}
		for _, f := range preview.Meanwhile {
			d.meanwhile[f.Path] = strings.TrimSuffix("changed meanwhile, "+f.Remark, ", ")
			files = append(files, listedFile{key: meanwhileKey + f.Path, text: d.describeUnticked(meanwhileKey + f.Path)})
		}
	}
	d.files = newFileList(d.services.Keys, files)
	d.files.onChange = d.preview
	content := widgets.TightColumn(d.files.Container, shell.ScrollingText(strings.Join(notes, "\n")))
	d.services.Dialogs.Widen(d.services.Dialogs.Confirm(shell.Confirmation{Title: title, Yes: verb, Content: content, Then: d.apply})).OnKey = d.files.takeKey
}

// ranked puts first what is left alone, since that must not be missed.
func ranked(steps []client.UndoStep) []client.UndoStep {
	return slices.SortedStableFunc(slices.Values(steps), func(a, b client.UndoStep) int { return rank(a) - rank(b) })
}

func rank(step client.UndoStep) int {
	switch {
	case step.Acts():
		return 1
	case step.Effect == client.UndoNotNeeded:
		return 2
	default:
		return 0
	}
}

// chosen returns the request for the files that are ticked, and false if there are none.
func (d *undoDialog) chosen() (client.UndoRequest, bool) {
	request := d.request
	request.Files = nil
	for _, key := range d.files.ticked() {
		if path, isMeanwhile := strings.CutPrefix(key, meanwhileKey); isMeanwhile {
			request.Also = append(request.Also, path)
		} else {
			request.Files = append(request.Files, key)
		}
	}
	request.Files = append(request.Files, request.Also...)
	return request, len(request.Files) > 0
}

// preview works the steps out again, since one file's may depend on which others are undone.
func (d *undoDialog) preview() {
	request, hasFiles := d.chosen()
	d.previews++
	asked := d.previews
	d.services.Tasks.Go(func(ctx context.Context, c *client.Client) func() {
		var preview client.UndoResult
		if hasFiles {
			preview, _ = c.PreviewUndo(ctx, d.id, request) // the undo itself reports what is wrong
		}
		return func() {
			if asked == d.previews {
				d.describeAll(preview.Steps)
			}
		}
	})
}

func (d *undoDialog) describeAll(steps []client.UndoStep) {
	byPath := map[string]client.UndoStep{}
	for _, step := range steps {
		byPath[step.Path] = step
	}
	for i, f := range d.files.files {
		path, isMeanwhile := strings.CutPrefix(f.key, meanwhileKey)
		step, planned := byPath[path]
		switch {
		case !planned || isMeanwhile && !f.ticked:
			d.files.files[i].text = d.describeUnticked(f.key)
		case isMeanwhile:
			d.files.files[i].text = append(describe(step), widgets.Quiet("  "+d.meanwhile[path]))
		default:
			d.files.files[i].text = describe(step)
		}
	}
	d.files.list.Refresh()
}

func (d *undoDialog) describeUnticked(key string) []widgets.Run {
	path, isMeanwhile := strings.CutPrefix(key, meanwhileKey)
	runs := []widgets.Run{widgets.Quiet("Leave  "), widgets.Plain(endOf(path))}
	if isMeanwhile {
		runs = append(runs, widgets.Quiet("  "+d.meanwhile[path]))
	}
	return runs
}

func describe(step client.UndoStep) []widgets.Run {
	runs := []widgets.Run{widgets.Quiet("Leave  "), widgets.Plain(endOf(step.Path))}
	why := widgets.Run{Text: "  which " + string(step.Effect), Color: widgets.ColorWaiting}
	switch {
	case step.Acts():
		runs[0].Text = words.Sentence(string(step.Effect)) + "  "
		why = widgets.Quiet(" ")
	case step.Effect == client.UndoNotNeeded:
		why.Color = widgets.ColorQuietText
	case step.Err != nil:
		why = widgets.Run{Text: "  " + step.Err.Error(), Color: theme.ColorNameError}
	}
	if step.Remark != "" {
		why.Text += " (" + step.Remark + ")"
	}
	return append(runs, why)
}

func (d *undoDialog) apply() {
	request, hasFiles := d.chosen()
	if !hasFiles {
		return
	}
	d.services.Tasks.InOrder(func(ctx context.Context, c *client.Client) func() {
		result, err := c.Undo(ctx, d.id, request)
		done := "Turn %d is undone: %s put back. You can redo this."
		if request.Redo {
			done = "The changes of turn %d are back, in %s."
		}
		return func() {
			reportUndo(d.services, result.Steps, err, func(files string) string { return fmt.Sprintf(done, request.Turn, files) })
		}
	})
}

// reportUndo says how many files were changed, or else what went wrong.
func reportUndo(s shell.Services, steps []client.UndoStep, err error, done func(files string) string) {
	var failures []string
	changed := 0
	for _, step := range steps {
		if step.Acts() {
			changed++
		} else if step.Effect == client.UndoFailed {
			failures = append(failures, step.String())
		}
	}
	switch {
	case err != nil:
		s.Dialogs.Tell(nothingChanged, words.Sentence(err.Error())+".")
	case len(failures) > 0:
		s.Dialogs.Tell("Some files could not be changed", strings.Join(failures, "\n"))
	case changed == 0:
		s.Remarks.Say("No file was changed.")
	default:
		s.Remarks.Say(done(words.Plural(changed, "file")))
	}
}
