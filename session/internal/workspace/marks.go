package workspace

import (
	"context"
	"errors"

	"turnview/session/internal/diff"
	"turnview/session/internal/undo"
	"turnview/session/store"
)

func versionOf(mark store.Reviewed, contents diff.Contents) diff.Version {
	if !mark.Exists {
		return diff.Version{}
	}
	return diff.Version{Exists: true, Link: mark.Link, Mode: mark.Mode, Hash: contents.Add(mark.Content)}
}

func (r *reviewer) markReviewed(ctx context.Context) {
	for _, f := range r.Files {
		mark, isMarked := r.marks[f.Name()]
		if !isMarked {
			continue
		}
		if f.checkOut != nil && r.isAsMarked(mark) { // which spares asking git for each file
			f.Reviewed = true
		} else if change, contents, err := f.versions(ctx); err == nil {
			f.Reviewed = versionOf(mark, contents).Is(change.After)
		}
	}
}

func (r *reviewer) isAsMarked(mark store.Reviewed) bool {
	contents := diff.Contents{}
	now, err := undo.Inspect(r.root, contents, diff.Path(mark.Path))
	return err == nil && versionOf(mark, contents).Is(now)
}

// SetReviewed marks a file as the ReviewFile has it, and not as it may have become since. With false it removes the mark.
func SetReviewed(ctx context.Context, s *store.Store, id string, f *ReviewFile, reviewed bool) error {
	if !reviewed {
		return s.ClearReviewed(id, f.Name())
	}
	change, contents, err := f.versions(ctx)
	if err != nil {
		return err
	}
	if f.From != "" {
		if err := s.SetReviewed(id, store.Reviewed{Path: string(f.From)}); err != nil {
			return err
		}
	}
	v := change.After
	return s.SetReviewed(id, store.Reviewed{Path: f.Name(), Exists: v.Exists, Link: v.Link, Mode: v.Mode, Content: contents[v.Hash]})
}

// copyMarks leaves out the files that later turns have changed, since their marks may be of those changes.
func copyMarks(s *store.Store, from store.Conversation, id string, turns int) error {
	marks, err := s.ReviewedFiles(from.ID)
	if len(marks) == 0 {
		return err
	}
	later, err := changesAfter(s, from, turns)
	for _, set := range later {
		for _, f := range set.Files {
			delete(marks, string(f.Path))
		}
	}
	for _, mark := range marks {
		err = errors.Join(err, s.SetReviewed(id, mark))
	}
	return err
}
