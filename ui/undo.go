package ui

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session"
	"turnview/session/changes"
	"turnview/ui/internal/conversation"
)

const maxStepsOnView = 9

// offerUndo shows what would be put back. Where that has been done, it offers to make the changes again.
func (w *window) offerUndo(turn int) {
	id := w.id
	w.background.Go(func() {
		undoing, err := session.Undo(w.store, id, turn)
		var back, forth []changes.Step
		if err == nil {
			back, err = undoing.Preview()
		}
		if err == nil {
			forth, err = undoing.Reversed().Preview()
		}
		w.post(func() {
			switch {
			case id != w.id || w.dialog != nil:
			case err != nil:
				w.tell("Nothing can be undone", conversation.Sentence(err.Error())+".")
			case slices.ContainsFunc(back, changes.Step.Acts):
				w.confirmUndo(undoing, back, forth, false)
			case slices.ContainsFunc(forth, changes.Step.Acts):
				w.confirmUndo(undoing.Reversed(), forth, nil, true)
			default:
				w.ask(dialog.NewCustom("Nothing can be undone", "Close", stepList(back), w))
			}
		})
	})
}

func (w *window) confirmUndo(undoing session.Undoing, steps, otherWay []changes.Step, redo bool) {
	title, verb, note := "Undo the changes of turn %d?", "Undo", strings.Join(append(slices.Clone(undoing.Notes),
		"Anything that you changed while the turn ran is among these. Git's index and commits stay as they are, the agent is not told, and you can take this back."), "\n")
	if redo {
		title, verb, note = "Make the changes of turn %d again?", "Redo", "They have been undone. This brings the files back to how the turn left them."
	}
	content := container.NewVBox(stepList(steps), scrollingText(note))
	if slices.ContainsFunc(otherWay, changes.Step.Acts) {
		content.Add(widget.NewButtonWithIcon("Redo what has been undone instead…", theme.ContentRedoIcon(), func() { w.confirmUndo(undoing.Reversed(), otherWay, nil, true) }))
	}
	w.ask(dialog.NewCustomConfirm(fmt.Sprintf(title, undoing.Turn), verb, "Cancel", content, func(confirmed bool) {
		if confirmed {
			w.background.Go(func() {
				done, err := undoing.Apply()
				w.post(func() { w.reportUndo(undoing.Turn, verb, done, err) })
			})
		}
	}, w))
}

func (w *window) reportUndo(turn int, verb string, steps []changes.Step, err error) {
	left := slices.DeleteFunc(slices.Clone(steps), changes.Step.Acts)
	switch done := plural(len(steps)-len(left), "file"); {
	case err != nil:
		w.tell("Nothing was changed", conversation.Sentence(err.Error())+".")
	case slices.ContainsFunc(left, func(s changes.Step) bool { return s.Effect == changes.Failed }):
		w.ask(dialog.NewCustom("Some files could not be changed", "Close", stepList(left), w))
	case verb == "Undo":
		w.mention(fmt.Sprintf("Turn %d is undone: %s put back. The same Undo takes that back.", turn, done))
	default:
		w.mention(fmt.Sprintf("The changes of turn %d are back, in %s.", turn, done))
	}
}

// stepList puts first what is left alone, which must not be missed.
func stepList(steps []changes.Step) fyne.CanvasObject {
	steps = slices.Concat(slices.DeleteFunc(slices.Clone(steps), changes.Step.Acts), slices.DeleteFunc(slices.Clone(steps), func(s changes.Step) bool { return !s.Acts() }))
	row := func() fyne.CanvasObject { return inset(newLine(theme.SizeNameText), 2, 2) }
	list := widget.NewList(func() int { return len(steps) }, row, func(i int, object fyne.CanvasObject) {
		s := steps[i]
		verb, why := run{conversation.Sentence(string(s.Effect)) + "  ", colorQuietText, false}, run{}
		if !s.Acts() {
			verb.text, why = "Leave  ", run{"  which " + string(s.Effect), theme.ColorNameError, false}
		}
		if s.Effect == changes.Already {
			why.color = colorQuietText
		} else if s.Err != nil {
			why.text = "  " + s.Err.Error()
		}
		object.(*fyne.Container).Objects[0].(*line).set(verb, run{endOf(s.Path), theme.ColorNameForeground, true}, why)
	})
	list.HideSeparators, list.OnSelected = true, func(int) { list.UnselectAll() }
	paper, room := newSwatch(5), fyne.NewSize(0, (row().MinSize().Height+theme.Padding())*float32(min(len(steps), maxStepsOnView)))
	paper.set(theme.ColorNameInputBackground)
	return container.NewStack(paper, container.NewPadded(container.NewStack(container.NewGridWrap(room, newTapArea(func() {})), list)))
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
