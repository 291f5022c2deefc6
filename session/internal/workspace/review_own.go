package workspace

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"turnview/session/internal/diff"
	"turnview/session/internal/undo"
	"turnview/session/store"
)

// addOwnWork compares each of the conversation's files with what it would be without the turns' changes. So the person's own edits are left out.
func (r *reviewer) addOwnWork(ctx context.Context, h history, sinceMarks bool) error {
	r.Notes = h.notes
	set := diff.Set{Contents: diff.Contents{}}
	changes := map[diff.Path][]diff.File{}
	for _, turn := range h.sets {
		maps.Copy(set.Contents, turn.Contents)
		for _, f := range turn.Files {
			changes[f.Path] = append(changes[f.Path], f)
		}
	}
	for path := range r.marks {
		if _, listed := changes[diff.Path(path)]; sinceMarks && !listed {
			changes[diff.Path(path)] = nil
		}
	}
	var mixed []diff.Path
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		now, err := undo.Inspect(r.root, set.Contents, path)
		if err != nil {
			r.Notes = append(r.Notes, fmt.Sprintf("%s cannot be read: %v", path.Spelled(), err))
			continue
		}
		mark, isMarked := r.marks[string(path)]
		before := versionOf(mark, set.Contents)
		var alone bool
		if sinceMarks && isMarked && !before.Is(now) {
			alone = leadsTo(before, changes[path], now)
		} else {
			before, alone = without(ctx, set.Contents, changes[path], now)
		}
		if before.Is(now) {
			continue
		}
		if !alone {
			mixed = append(mixed, path)
		}
		set.Files = append(set.Files, diff.File{Path: path, Before: before, After: now, Moved: len(changes[path]) > 0 && changes[path][0].Moved && !before.Exists})
	}
	if len(mixed) > 0 {
		r.Notes = append(r.Notes, "Other edits are shown with the conversation's in "+diff.Names(mixed)+".")
	}
	r.addReports(h.reports)
	err := r.addSet(ctx, set)
	for _, f := range r.Files {
		f.Mixed = slices.Contains(mixed, f.File.Path)
	}
	return err
}

// leadsTo reports whether the latest of some changes are all that lies between two versions.
func leadsTo(from diff.Version, changes []diff.File, to diff.Version) bool {
	for _, change := range slices.Backward(changes) {
		if to.Is(from) || !to.Is(change.After) {
			break
		}
		to = change.Before
	}
	return to.Is(from)
}

// without takes changes out of a version. If other edits overlap them, it returns the version before the first, and false.
func without(ctx context.Context, contents diff.Contents, changes []diff.File, now diff.Version) (before diff.Version, alone bool) {
	before = now
	for _, change := range slices.Backward(changes) {
		if !change.Kept() {
			return changes[0].Before, true
		}
		if before, alone, _ = contents.TakeBack(ctx, change, before); !alone { // a git that fails is reported by the comparison
			return changes[0].Before, false
		}
	}
	return before, true
}

// CountLines returns how many lines the recorded changes of a conversation add and remove, as far as they are still there.
// It reads only the turns that have such a record.
func CountLines(ctx context.Context, s *store.Store, id string) (added, removed int, err error) {
	numbers, err := s.TurnsWithChanges(id)
	if err != nil || len(numbers) == 0 {
		return 0, 0, err
	}
	r := reviewer{store: s}
	if r.conversation, err = s.Get(id); err != nil {
		return 0, 0, err
	}
	h, err := readNumbered(s, id, numbers, false)
	if err != nil {
		return 0, 0, err
	}
	if r.root, err = os.OpenRoot(r.conversation.Folder); err != nil {
		return 0, 0, err
	}
	defer func() { _ = r.root.Close() }()
	err = r.addOwnWork(ctx, h, false)
	for _, f := range r.Files {
		added, removed = added+f.Added, removed+f.Removed
	}
	return added, removed, err
}
