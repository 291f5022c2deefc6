package workspace

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"turnview/session/internal/diff"
	"turnview/session/internal/files"
	"turnview/session/internal/snapshot"
	"turnview/session/store"
)

// A reckoning works out the list of a turn's changes.
type reckoning struct {
	store        *store.Store
	conversation store.Conversation
	turn         int
	began        time.Time
	// before is nil if there was a problem.
	before  *snapshot.Snapshot
	problem error
	// agentEnded is set for a turn that was cut off, and hasJobs if a process of the agent's is still running.
	agentEnded time.Time
	hasJobs    bool
}

// sumUp stores the changes, and returns the name of that attachment. Without a snapshot it lists what the agent has reported.
func (r reckoning) sumUp(ctx context.Context) (record string, summary diff.Summary) {
	ctx, cancel := withSnapshotTime(ctx)
	defer cancel()
	calls, err := r.calls()
	own := activityOf(calls, r.conversation.Folder, r.conversation.Folder, r.agentEnded)
	var reports []diff.Report
	for _, call := range calls {
		if call.Result == store.Diff {
			reports = append(reports, diff.Reports(call.Subject, call.Text)...)
		}
	}
	if err = cmp.Or(err, r.problem); err == nil {
		record, summary, err = r.compare(ctx, own, reports)
	}
	if err == nil {
		return record, summary
	}
	var patches []diff.Patch
	for _, report := range reports {
		patches = append(patches, report.Patch)
	}
	summary = diff.Summarise(patches)
	if len(patches) > 0 {
		summary.Notes = []string{"These are only the edits that the agent reported, and they cannot be undone, since " + err.Error() + "."}
	} else if len(own.commands) > 0 {
		summary.Notes = []string{"What the turn changed is not known, since " + err.Error() + "."}
	}
	return "", summary
}

func (r reckoning) calls() ([]store.Call, error) {
	calls, err := r.store.Calls(r.conversation.ID, r.began)
	return slices.DeleteFunc(calls, func(c store.Call) bool { return c.Turn != r.turn }), err
}

// changesSoFar returns what a conversation's running turn has changed, from any process. It stores nothing, and reports false if that is not known.
func changesSoFar(ctx context.Context, s *store.Store, c store.Conversation) (diff.Set, bool) {
	turn, err := s.Turn(c.ID, c.Turns)
	if err != nil {
		return diff.Set{}, false
	}
	before, err := cacheOf(s, c).Reopen(snapshotName(c.ID, c.Turns), turn.Started)
	if err != nil {
		return diff.Set{}, false
	}
	defer before.Release()
	r := reckoning{store: s, conversation: c, turn: c.Turns, began: turn.Started, before: before}
	calls, _ := r.calls() // with none, no change counts as the turn's
	a, _, err := r.attribute(ctx, activityOf(calls, c.Folder, c.Folder, time.Time{}))
	if err != nil {
		return diff.Set{}, false
	}
	return a.divide(ctx), true
}

// attribute gathers all that tells who has made each change. It also returns the names of the other conversations at work in the folder.
func (r reckoning) attribute(ctx context.Context, own activity) (a attribution, neighbours []string, err error) {
	edited := map[diff.Path]bool{}
	for path := range own.edits {
		edited[path] = true
	}
	a.own = own
	if a.Changes, err = r.before.Since(ctx, edited); len(a.Files) > 0 {
		a.neighbours, neighbours = r.neighbours()
	}
	return a, neighbours, err
}

func (r reckoning) compare(ctx context.Context, own activity, reports []diff.Report) (record string, summary diff.Summary, err error) {
	a, neighbours, err := r.attribute(ctx, own)
	if err != nil {
		return "", summary, err
	}
	changes := a.Changes
	a.Vanished = append(slices.Clip(a.Vanished), r.goneFromIgnored(own)...)
	set := a.divide(ctx)
	if summary, err = summarise(ctx, set); err != nil {
		return "", summary, err
	}
	summary.Notes = slices.Concat(changes.Notes, r.notesOnMeanwhile(set, neighbours), r.noteUnseenEdits(reports, changes))
	if guessed := a.guesses(set.Files); len(guessed) > 0 {
		summary.Notes = append(summary.Notes, "These were written during a long command, and count as the turn's unless you saved them yourself: "+diff.Names(guessed))
	}
	if len(changes.Vanished) > 0 && len(own.commands) > 0 {
		summary.Notes = append(summary.Notes, "These have gone too, and cannot be brought back, since git ignores them: "+diff.Names(changes.Vanished))
	}
	if len(summary.Entries)+len(summary.Meanwhile) == 0 {
		return "", summary, nil
	}
	attachment := store.NewAttachment("changes", ".zip", set.Encode())
	return attachment.Name, summary, r.store.Attach(r.conversation.ID, attachment)
}

// goneFromIgnored returns the paths in ignored folders that a command has named, and that are not there. A snapshot knows only such a folder as a whole.
func (r reckoning) goneFromIgnored(own activity) (gone []diff.Path) {
	folder := r.conversation.Folder
	for _, command := range own.commands {
		for _, word := range command.words() {
			if inside, err := filepath.Rel(folder, word); err == nil {
				word = filepath.ToSlash(inside)
			}
			if filepath.IsLocal(word) && r.before.Ignores(word) && !files.Exists(filepath.Join(folder, word)) {
				gone = append(gone, diff.Path(word))
			}
		}
	}
	return gone
}

// neighbours returns what the other conversations in the folder have been doing, and their names.
func (r reckoning) neighbours() (activities []activity, names []string) {
	others, _ := r.store.ActiveBeside(r.conversation.ID, r.conversation.Folder, r.began) // saving the turn reports a store that fails
	for _, other := range others {
		if calls, _ := r.store.Calls(other.ID, r.began); len(calls) > 0 {
			activities = append(activities, activityOf(calls, other.Folder, r.conversation.Folder, time.Time{}))
			names = append(names, "“"+store.Shorten(other.Name, 40)+"”")
		}
	}
	return activities, names
}

var originRemarks = map[diff.Origin]string{
	diff.Unknown: "perhaps by the turn", diff.Neighbour: "by another conversation", diff.HeadMoved: "perhaps with HEAD",
}

func summarise(ctx context.Context, set diff.Set) (diff.Summary, error) {
	patches, err := set.Diff(ctx)
	summary := diff.Summarise(patches)
	own := map[diff.Path]bool{}
	for _, f := range set.Files {
		own[f.Path] = true
	}
	for _, f := range set.Meanwhile {
		remark := originRemarks[f.Origin]
		if own[f.Path] {
			remark = strings.TrimSuffix("other lines, "+remark, ", ")
		}
		summary.Meanwhile = append(summary.Meanwhile, diff.Entry{Verb: f.Verb(), Path: f.Path.Spelled(), Remark: remark})
	}
	return summary, err
}

func (r reckoning) notesOnMeanwhile(set diff.Set, neighbours []string) (notes []string) {
	has := func(origin diff.Origin) bool {
		return slices.ContainsFunc(set.Meanwhile, func(f diff.File) bool { return f.Origin == origin })
	}
	if has(diff.Neighbour) || has(diff.Unknown) && len(neighbours) > 0 {
		notes = append(notes, "Another conversation was at work in this folder: "+strings.Join(neighbours, ", ")+".")
	}
	if has(diff.Unknown) || has(diff.HeadMoved) {
		notes = append(notes, "It cannot be told whether the turn made the changes that are marked “perhaps”, so undo leaves them unless you ask.")
	}
	if has("") && r.hasJobs {
		notes = append(notes, "A command was still running in the background, and may have made some of the changes meanwhile.")
	}
	return notes
}

// noteUnseenEdits tells of the reported edits to files that no snapshot has.
func (r reckoning) noteUnseenEdits(reports []diff.Report, changes snapshot.Changes) []string {
	folder := r.conversation.Folder
	var names []string
	for _, report := range reports {
		path, _ := pathIn(folder, folder, report.To)
		isSeen := r.before.Has(string(path)) || changes.Writes[path] != nil
		if report.To != "" && !isSeen && files.Exists(filepath.Join(folder, string(path))) && !slices.Contains(names, report.To) {
			names = append(names, report.To)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{"The agent also edited what git ignores or is outside the project, which cannot be undone: " + diff.Names(names)}
}
