package workspace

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
	"turnview/session/internal/files"
	"turnview/session/store"
	"turnview/session/transcript"
)

const (
	// snapshotTime bounds the look at a project before a turn, and again after it.
	snapshotTime = 30 * time.Second
	// maxNamesBytes bounds a note's list of files.
	maxNamesBytes = 4096

	reportedNote = "These are the edits that the agent reported. Only in a git repository are a command's changes seen, and can a turn be undone."
)

// A Tracker finds out what one turn does to the project's files.
type Tracker struct {
	store        *store.Store
	conversation string
	project      string
	// home is the conversation's own folder, which holds the snapshots.
	home string

	began  time.Time
	before *changes.Snapshot
	// snapshotErr is why a git project has no Snapshot.
	snapshotErr error

	// subjects holds the subject of each running tool call.
	subjects map[string]string
	reported []changes.Patch
}

// NewTracker returns the Tracker for one turn.
func NewTracker(s *store.Store, conversation, project, home string) *Tracker {
	return &Tracker{store: s, conversation: conversation, project: project, home: home, subjects: map[string]string{}}
}

func withSnapshotTime(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, snapshotTime, fmt.Errorf("git took more than %g s", snapshotTime.Seconds()))
}

// Begin takes a snapshot, just before the agent gets the prompt. It gives up when cancelled is closed. A second call does nothing.
func (t *Tracker) Begin(ctx context.Context, cancelled <-chan struct{}) {
	if !t.began.IsZero() {
		return
	}
	t.began = time.Now()
	if t.project == "" {
		return
	}
	ctx, cancel := withSnapshotTime(ctx)
	defer cancel()
	go func() {
		select {
		case <-cancelled:
			cancel()
		case <-ctx.Done():
		}
	}()
	before, err := changes.TakeWithout(ctx, t.project, filepath.Join(t.home, "snapshots"), filepath.Dir(t.store.Path()))
	if err == nil {
		t.before = before
	} else if !errors.Is(err, changes.ErrNoRepository) && !(agent.Turn{Cancel: cancelled}).Cancelled() {
		t.snapshotErr = err
	}
}

// Note gathers the edits that the agent reports.
func (t *Tracker) Note(event agent.Event) {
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

// End sums the turn's changes up, once the agent has stopped. The event has no Text if there is nothing to tell.
func (t *Tracker) End(ctx context.Context) agent.Event {
	event := agent.Event{Kind: agent.Changed}
	patches, err := t.reported, t.snapshotErr
	if t.before != nil {
		var found []changes.Patch
		if event.Item, found, err = t.compare(ctx); err == nil {
			patches = found
		}
	}
	summary := changes.Summarise(patches)
	summary.Notes = t.notes(patches, err)
	event.Text = summary.String()
	return event
}

// compare stores the changes since the snapshot, and returns the name of that attachment.
func (t *Tracker) compare(ctx context.Context) (attachment string, patches []changes.Patch, err error) {
	ctx, cancel := withSnapshotTime(ctx)
	defer cancel()
	set, err := t.before.Since(ctx)
	if err != nil || set.Empty() {
		return "", nil, err
	}
	patches, err = set.Diff(ctx)
	if err != nil || len(patches) == 0 {
		return "", nil, err
	}
	record := store.NewAttachment("changes", ".zip", set.Encode())
	if err := t.store.Attach(t.conversation, record); err != nil {
		return "", nil, err
	}
	return record.Name, patches, nil
}

// notes says what the list of patches leaves out, or may have too much.
func (t *Tracker) notes(patches []changes.Patch, err error) []string {
	switch {
	case err != nil && len(patches) > 0:
		return []string{"These are only the edits that the agent reported, since the changes could not be worked out: " + err.Error()}
	case err != nil:
		return []string{"The changes could not be worked out: " + err.Error()}
	case t.before != nil && len(patches) > 0:
		return append(t.noteUnseenEdits(patches), t.noteNeighbours()...)
	case t.before != nil:
		return t.noteUnseenEdits(patches)
	case len(patches) > 0:
		return []string{reportedNote}
	default:
		return nil
	}
}

// noteUnseenEdits tells of the reported edits to files that no snapshot has.
func (t *Tracker) noteUnseenEdits(found []changes.Patch) []string {
	var names []string
	for _, entry := range changes.Summarise(t.reported).Entries {
		path := entry.Path
		if !filepath.IsAbs(path) {
			path = filepath.Join(t.project, path)
		}
		name, _ := filepath.Rel(t.project, files.WithoutLinks(path))
		name = filepath.ToSlash(name)
		seen := t.before.Has(name) || slices.ContainsFunc(found, func(p changes.Patch) bool { return p.Path == name })
		if _, err := os.Lstat(path); err == nil && !seen {
			names = append(names, entry.Path)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{"The agent also edited what git ignores or is outside the project, which cannot be undone: " + transcript.Clip(strings.Join(names, ", "), maxNamesBytes)}
}

func (t *Tracker) noteNeighbours() []string {
	names, _ := t.store.Neighbours(t.conversation, t.project, t.began) // saving the turn reports a store that fails
	if len(names) == 0 {
		return nil
	}
	for i, name := range names {
		names[i] = "“" + store.Shorten(name, 40) + "”"
	}
	return []string{"Another conversation was running in this folder meanwhile (" + strings.Join(names, ", ") + "), so some of these changes may be from there."}
}
