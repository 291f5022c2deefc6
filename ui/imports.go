package ui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session/exchange"
	"turnview/session/store"
)

// offerImportOnce is for the first run, and says nothing if there is nothing to bring.
func (w *window) offerImportOnce() {
	if w.remembered(importOffered) != "" {
		return
	}
	w.discover(func(projects []exchange.Project, _ error) {
		if w.keepInMind(importOffered, "yes"); len(projects) > 0 && w.dialog == nil {
			w.showProjects(projects, nil)
		}
	})
}

func (w *window) offerImport() { w.discover(w.showProjects) }

func (w *window) discover(then func([]exchange.Project, error)) {
	w.background.Go(func() {
		projects, err := exchange.Discover(w.store)
		w.post(func() { then(projects, err) })
	})
}

func (w *window) showProjects(projects []exchange.Project, problem error) {
	fromFile := widget.NewButtonWithIcon("From a file…", theme.FileIcon(), func() {
		w.dialog.Dismiss()
		w.chooseImport()
	})
	intro := wrapped("These sessions can be searched and continued here. Turnview works on copies, and leaves the originals as they are.")
	if len(projects) == 0 {
		intro.SetText("No sessions were found in your agents' usual folders. A session file or a JSON export can still be imported.")
	}
	if problem != nil {
		intro.SetText(intro.Text + "\n\n" + problem.Error())
	}
	content := container.NewVBox(intro)
	if len(projects) == 0 {
		content.Add(container.NewHBox(fromFile))
		w.ask(dialog.NewCustom("Import sessions", "Close", content, w))
		return
	}
	checks, rows := make([]*widget.Check, len(projects)), container.NewVBox()
	for i, project := range projects {
		checks[i] = widget.NewCheck("", func(bool) { w.Canvas().Unfocus() }) // so that Enter and Escape reach the dialog
		checks[i].Checked = project.New > 0
		detail := plural(len(project.Files), "session")
		if project.New < len(project.Files) {
			detail += fmt.Sprintf(", %d imported", len(project.Files)-project.New)
		}
		r := newRow()
		r.set(filepath.Base(project.Folder), detail+" · "+shortPath(project.Folder), noMark)
		r.onTap = func() { checks[i].SetChecked(!checks[i].Checked) }
		rows.Add(container.NewBorder(nil, nil, checks[i], nil, r))
	}
	scroll := container.NewVScroll(rows)
	scroll.SetMinSize(fyne.NewSize(0, min(rows.MinSize().Height, 280)))
	content.Objects = append(content.Objects, scroll, container.NewHBox(fromFile))
	w.ask(dialog.NewCustomConfirm("Import your earlier sessions?", "Import", "Not now", content, func(confirmed bool) {
		var files []string
		for i, project := range projects {
			if confirmed && checks[i].Checked {
				files = append(files, project.Files...)
			}
		}
		w.importFiles(files)
	}, w))
}

func (w *window) chooseImport() {
	w.askForPath(pathQuestion{
		title: "Import a file", verb: "Import", note: "A session file of Pi's or Codex's, or a JSON export.", browse: w.browseFiles,
		use: func(path string) error {
			_, err := os.Stat(path)
			if err == nil {
				w.importFiles([]string{path})
			}
			return err
		},
	}, "")
}

// importFiles can be stopped at any point, and keeps the files that it has finished.
func (w *window) importFiles(files []string) {
	if len(files) == 0 {
		return
	}
	ctx, stop := context.WithCancel(w.running)
	bar := widget.NewProgressBar()
	progress := dialog.NewCustom("Importing "+plural(len(files), "session"), "Stop", bar, w)
	w.ask(progress)
	progress.SetOnClosed(stop)
	w.background.Go(func() {
		var tally importTally
		shown := 0
		for i, path := range files {
			report, err := exchange.Import(ctx, w.store, path, func(share float64) {
				if percent := int(100 * (float64(i) + share) / float64(len(files))); percent > shown {
					shown = percent
					w.post(func() { bar.SetValue(float64(percent) / 100) })
				}
			})
			if err != nil && ctx.Err() != nil {
				break
			}
			tally.add(path, report, err)
		}
		w.post(func() {
			progress.Hide()
			if w.reloadList(); len(files) == 1 && tally.last != "" {
				w.goTo(tally.last)
			}
			w.tell("Import finished", tally.String())
		})
	})
}

type importTally struct {
	added, extended, unchanged, empty, failed int
	last                                      string
	notes                                     []string
}

func (t *importTally) add(path string, report exchange.Report, err error) {
	switch t.last = report.ID; {
	case errors.Is(err, exchange.ErrNoPrompt):
		t.empty++
	case err != nil:
		t.failed++
		t.notes = append([]string{filepath.Base(path) + " was not imported: " + err.Error()}, t.notes...)
	case report.Effect == store.Added:
		t.added++
	case report.Effect == store.Extended:
		t.extended++
	default:
		t.unchanged++
		return
	}
	if len(report.Skipped) > 0 {
		t.notes = append(t.notes, "Left out of "+filepath.Base(path)+":\n"+strings.Join(report.Skipped, "\n"))
	}
}

func (t *importTally) String() string {
	const maxNotes = 50
	counts := []string{plural(t.added, "conversation") + " added"}
	for i, count := range []int{t.extended, t.unchanged, t.empty, t.failed} {
		if count > 0 {
			counts = append(counts, fmt.Sprint(count, []string{" brought up to date", " imported already", " with no prompt", " failed"}[i]))
		}
	}
	notes := t.notes
	if len(notes) > maxNotes {
		notes = append(notes[:maxNotes:maxNotes], fmt.Sprintf("%d more files have such notes; “turnview import” prints them all.", len(notes)-maxNotes))
	}
	return strings.Join(append([]string{strings.Join(counts, ", ") + "."}, notes...), "\n\n")
}
