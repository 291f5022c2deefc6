package store

import (
	"context"
	"errors"
	"regexp"
	"slices"
)

// An Import is a whole conversation from elsewhere.
type Import struct {
	// Conversation gives the name, choices, times, parent and native id. Its ID is kept if it is free.
	Conversation Conversation
	// Origin is the same for every copy and every later state of the source.
	Origin string
	Turns  []Turn
	// Record is a copy of the agent's record, if there is one. The turns' marks count its lines.
	Record      []byte
	Attachments []Attachment
	// Source, unless it is nil, takes the place of Turns and Record.
	Source Source
	// Reader numbers the way in which an agent's session has been read. It is 0 for any other source.
	Reader int
	// Besides has the ids of the source's other branches, which this one must not extend.
	Besides []string
}

// An Effect is what an import did.
type Effect string

// A source that has grown Extends its conversation, unless that has been continued here.
const (
	Added     Effect = "added"
	Extended  Effect = "extended"
	Unchanged Effect = "unchanged"
)

// idPattern keeps an imported id fit to name a folder.
var idPattern = regexp.MustCompile(`^[a-z0-9]{12}$`)

// Import stores a conversation whole or not at all, and returns its id.
func (s *Store) Import(ctx context.Context, in Import) (id string, effect Effect, err error) {
	err = s.importing(ctx, func() (err error) {
		if err = s.reread(ctx, in); err == nil {
			id, effect, err = s.addOrExtend(ctx, in)
		}
		return err
	})
	return id, effect, err
}

// importing runs work under the import lock, so that two imports of one source cannot both find that it is new.
func (s *Store) importing(ctx context.Context, work func() error) error {
	if err := s.CheckWritable(); err != nil {
		return err
	}
	lock := s.lock("import")
	if held, err := acquire(ctx, lock, 10*busyWait); !held {
		return errors.Join(errors.New("cannot wait for another import"), err)
	}
	defer release(lock)
	if err := s.eraseHidden(ctx); err != nil {
		return err
	}
	// What stays hidden is a copy that failed, or the turns that were replaced. A later sweep retries.
	defer func() { _ = s.eraseHidden(ctx) }()
	return work()
}

func (s *Store) addOrExtend(ctx context.Context, in Import) (id string, effect Effect, err error) {
	related, err := column[string](s.db, "SELECT id FROM conversations WHERE origin = ? OR id = ? ORDER BY rowid", in.Origin, in.Conversation.ID)
	if err != nil {
		return "", "", s.explain(err)
	}
	var outgrown string
	for _, id := range related {
		stored, err := s.turnsOf(id)
		if err != nil {
			return "", "", err
		}
		if hasAll, err := covers(stored, in.source()); hasAll || err != nil {
			return id, Unchanged, err
		}
		if hasGrown, err := covers(in.source(), stored); err != nil {
			return "", "", err
		} else if hasGrown && !slices.Contains(in.Besides, id) {
			outgrown = id
		}
	}
	if outgrown != "" {
		return outgrown, Extended, s.extend(ctx, outgrown, in)
	}
	if !idPattern.MatchString(in.Conversation.ID) || slices.Contains(related, in.Conversation.ID) {
		in.Conversation.ID = NewID()
	}
	return in.Conversation.ID, Added, s.add(ctx, in)
}

// covers reports whether later is earlier, or has grown out of it.
func covers(later, earlier Source) (bool, error) {
	if later.Len() < earlier.Len() {
		return false, nil
	}
	for i := range earlier.Len() {
		turn, old, err := turnsAt(later, earlier, i)
		if err != nil {
			return false, err
		}
		// The last may have been running, with any of its items still to change.
		grown := i == earlier.Len()-1 && old.Status != Completed && (progress(old) < progress(turn) || old.Duration.Milliseconds() < turn.Duration.Milliseconds())
		whole := len(old.Items) <= len(turn.Items) && slices.EqualFunc(old.Items, turn.Items[:len(old.Items)], sameContent)
		if turn.Prompt != old.Prompt || turn.Started.UnixMilli() != old.Started.UnixMilli() || !whole && !grown {
			return false, nil
		}
	}
	return true, nil
}

// sameContent leaves out the details, which an import by an earlier release lacks.
func sameContent(a, b Item) bool {
	return a.Kind == b.Kind && a.Tool == b.Tool && a.Subject == b.Subject && a.Result == b.Result && a.Text == b.Text
}

// progress grows as a turn runs.
func progress(t Turn) (steps int) {
	for _, item := range t.Items {
		steps += 1 + len(item.Text) + len(item.Result)
	}
	return steps
}

// Origins returns the origin of each imported conversation.
func (s *Store) Origins() ([]string, error) {
	origins, err := column[string](s.db, "SELECT DISTINCT origin FROM conversations WHERE origin != '' AND id"+visible)
	return origins, s.explain(err)
}
