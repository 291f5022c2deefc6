package sidebar

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"turnview/session/client"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// OfferImport lists the sessions that the person's agents have kept.
func (s *Sidebar) OfferImport() {
	s.services.Tasks.Go(func(_ context.Context, c *client.Client) func() {
		projects, err := c.Discover()
		return func() { s.showSessions(projects, err) }
	})
}

func (s *Sidebar) showSessions(projects []client.Sessions, problem error) {
	intro := "These sessions can be searched and continued here. Turnview works on copies, and leaves the originals as they are."
	if len(projects) == 0 {
		intro = "No sessions were found in your agents' usual folders. A session file or a JSON export can still be imported."
	}
	if problem != nil {
		intro += "\n\n" + problem.Error()
	}
	fromFile := shell.Labelled{Label: "From a file…", Run: s.askForFile}
	if len(projects) == 0 {
		s.services.Dialogs.Offer("Import sessions", widgets.Paragraph(intro), shell.Labelled{Label: "Close"}, fromFile)
		return
	}
	checks := make([]*widgets.Check, len(projects))
	rows := container.NewVBox()
	for i, project := range projects {
		checks[i] = widgets.NewCheck(s.services.Keys, project.New > 0)
		rows.Add(projectRow(project, checks[i]))
	}
	scroll := container.NewVScroll(rows)
	scroll.SetMinSize(fyne.NewSize(0, min(rows.MinSize().Height, 280)))
	importChecked := func() {
		var files []string
		for i, project := range projects {
			if checks[i].Checked {
				files = append(files, project.Files...)
			}
		}
		s.importFiles(files)
	}
	s.services.Dialogs.Offer("Import your earlier sessions?", container.NewVBox(widgets.Paragraph(intro), scroll),
		fromFile, shell.Labelled{Label: "Not now"}, shell.Labelled{Label: "Import", Run: importChecked})
}

func projectRow(project client.Sessions, check *widgets.Check) fyne.CanvasObject {
	detail := words.Plural(len(project.Files), "session")
	if imported := len(project.Files) - project.New; imported > 0 {
		detail += fmt.Sprintf(", %d imported", imported)
	}
	r := widgets.NewRow()
	r.Set(filepath.Base(project.Folder), detail+" · "+words.ShortPath(project.Folder), widgets.ColorNone)
	r.Mark.Hide()
	r.OnTap = func() { check.SetChecked(!check.Checked) }
	return container.NewBorder(nil, nil, check, nil, r)
}

func (s *Sidebar) askForFile() {
	s.services.Dialogs.AskForPath(shell.PathQuestion{
		Title: "Import a file", Verb: "Import", Note: "A session file of Pi's, Codex's or Claude Code's, or a JSON export.",
		Use: func(c *client.Client, path string) (func(), error) {
			return func() { s.importFiles([]string{path}) }, c.CheckPath(path)
		},
	}, "")
}

// importFiles can be stopped at any point, and keeps the files that it has finished.
func (s *Sidebar) importFiles(files []string) {
	if len(files) == 0 {
		return
	}
	wanted, stop := context.WithCancel(context.Background())
	bar := widget.NewProgressBar()
	progress := s.services.Dialogs.Show("Importing "+words.Plural(len(files), "session"), "Stop", bar)
	progress.SetOnClosed(stop)
	s.services.Tasks.Go(func(ctx context.Context, c *client.Client) func() {
		defer context.AfterFunc(ctx, stop)()
		tally := importAll(wanted, c, files, func(share float64) { s.services.Tasks.Post(func() { bar.SetValue(share) }) })
		list, err := c.List()
		return func() {
			progress.Hide()
			s.services.Tasks.Go(index)
			if err == nil {
				s.SetList(list)
			}
			if len(files) == 1 && tally.last != "" {
				s.links.GoTo(tally.last)
			}
			s.services.Dialogs.Tell("Import finished", tally.String())
		}
	})
}

// index is a [shell.Task]. If the window closes first, its next start goes on with it.
func index(ctx context.Context, c *client.Client) func() {
	c.Index(ctx)
	return nil
}

// importAll calls progress once for each percent.
func importAll(ctx context.Context, c *client.Client, files []string, progress func(share float64)) *importTally {
	tally := &importTally{}
	shown := 0
	for i, path := range files {
		report, err := c.Import(ctx, path, func(share float64) {
			if percent := int(100 * (float64(i) + share) / float64(len(files))); percent > shown {
				shown = percent
				progress(float64(percent) / 100)
			}
		})
		if err != nil && ctx.Err() != nil {
			break
		}
		tally.add(path, report, err)
	}
	return tally
}

type importTally struct {
	added, extended, unchanged, empty, failed int
	// last is the id of the conversation that the last file made.
	last  string
	notes []string
}

func (t *importTally) add(path string, report client.ImportReport, err error) {
	t.last = report.ID
	switch {
	case errors.Is(err, client.ErrNoPrompt):
		t.empty++
	case err != nil:
		t.failed++
		t.notes = append([]string{filepath.Base(path) + " was not imported: " + err.Error()}, t.notes...)
	case report.Effect == client.Added:
		t.added++
	case report.Effect == client.Extended:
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
	counts := words.Plural(t.added, "conversation") + " added"
	mention := func(count int, what string) {
		if count > 0 {
			counts += fmt.Sprintf(", %d %s", count, what)
		}
	}
	mention(t.extended, "brought up to date")
	mention(t.unchanged, "imported already")
	mention(t.empty, "with no prompt")
	mention(t.failed, "failed")
	paragraphs := append([]string{counts + "."}, t.notes[:min(len(t.notes), maxNotes)]...)
	if more := len(t.notes) - maxNotes; more > 0 {
		paragraphs = append(paragraphs, fmt.Sprintf("%d more files have such notes; “turnview import” prints them all.", more))
	}
	return strings.Join(paragraphs, "\n\n")
}
