package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"turnview/session/agent"
	"turnview/session/changes"
	"turnview/session/store"
	"turnview/session/transcript"
)

// snapshotTime bounds the look at a project before a turn, and that after it.
const snapshotTime = 30 * time.Second

const reportedNote = "These are the edits that the agent reported. Only in a git repository are a command's changes seen, and can a turn be undone."

// A tracker finds out what one turn does to the project's files.
type tracker struct {
	holder *holder
	began  time.Time
	before *changes.Snapshot
	// trouble is why a git project has no Snapshot.
	trouble error

	// subjects holds that of each running tool call.
	subjects map[string]string
	reported []changes.Patch
}

func withSnapshotTime(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, snapshotTime, fmt.Errorf("git took more than %g s", snapshotTime.Seconds()))
}

// begin comes just before the agent gets the prompt.
func (t *tracker) begin(ctx context.Context, turn agent.Turn) {
	options := t.holder.plan.Options
	if t.began = time.Now(); options.Project == "" || options.Access == string(agent.Read) || turn.Compact {
		return
	}
	ctx, cancel := withSnapshotTime(ctx)
	defer cancel()
	go func() {
		select {
		case <-turn.Cancel:
			cancel()
		case <-ctx.Done():
		}
	}()
	before, err := changes.Take(ctx, options.Project, filepath.Join(t.holder.writer.Home().Folder, "snapshots"))
	if err == nil {
		t.before = before
	} else if !errors.Is(err, changes.ErrNoRepository) && !turn.Cancelled() {
		t.trouble = err
	}
}

func (t *tracker) note(event agent.Event) {
	switch event.Kind {
	case agent.ToolStarted:
		t.subjects[event.Item] = event.Text
	case agent.ToolEnded:
		if event.Diff && !event.Failed {
			t.reported = append(t.reported, changes.Reported(t.subjects[event.Item], event.Text)...)
		}
		delete(t.subjects, event.Item)
	}
}

// end comes once the agent has stopped. Its event has no Text if there is nothing to tell.
func (t *tracker) end(ctx context.Context) agent.Event {
	event, patches, notes := agent.Event{Kind: agent.Changed}, t.reported, []string(nil)
	if t.before != nil {
		var found []changes.Patch
		if event.Item, found, t.trouble = t.compare(ctx); t.trouble == nil {
			patches = found
		}
	}
	switch {
	case t.trouble != nil && len(patches) > 0:
		notes = append(notes, "These are only the edits that the agent reported, since the changes could not be worked out: "+t.trouble.Error())
	case t.trouble != nil:
		notes = append(notes, "The changes could not be worked out: "+t.trouble.Error())
	case t.before != nil:
		if notes = t.unseen(patches); len(patches) > 0 {
			notes = append(notes, t.neighbours()...)
		}
	case len(patches) > 0:
		notes = append(notes, reportedNote)
	}
	summary := changes.Summarise(patches)
	summary.Notes = notes
	event.Text = summary.String()
	return event
}

func (t *tracker) compare(ctx context.Context) (attachment string, patches []changes.Patch, err error) {
	ctx, cancel := withSnapshotTime(ctx)
	defer cancel()
	set, err := t.before.Since(ctx)
	if err == nil && !set.Empty() {
		patches, err = set.Diff(ctx)
	}
	if err != nil || len(patches) == 0 {
		return "", nil, err
	}
	record := store.NewAttachment("changes", ".zip", set.Encode())
	if err := t.holder.store.Attach(t.holder.id, record); err != nil {
		return "", nil, err
	}
	return record.Name, patches, nil
}

// unseen tells of the reported edits to files that no snapshot has.
func (t *tracker) unseen(found []changes.Patch) []string {
	var names []string
	project := t.holder.plan.Options.Project
	for _, e := range changes.Summarise(t.reported).Entries {
		path := e.Path
		if !filepath.IsAbs(path) {
			path = filepath.Join(project, path)
		}
		name, _ := filepath.Rel(project, withoutLinks(path))
		name = filepath.ToSlash(name)
		if _, err := os.Lstat(path); err == nil && !t.before.Has(name) && !slices.ContainsFunc(found, func(p changes.Patch) bool { return p.Path == name }) {
			names = append(names, e.Path)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{"The agent also edited what git ignores or is outside the project, which cannot be undone: " + transcript.Clip(strings.Join(names, ", "), maxCause)}
}

func (t *tracker) neighbours() []string {
	names, _ := t.holder.store.Neighbours(t.holder.id, t.holder.plan.Options.Project, t.began) // saving the turn reports a store that fails
	for i, name := range names {
		names[i] = "“" + store.Shorten(name, 40) + "”"
	}
	if len(names) == 0 {
		return nil
	}
	return []string{"Another conversation was running in this folder meanwhile (" + strings.Join(names, ", ") + "), so some of these changes may be from there."}
}
