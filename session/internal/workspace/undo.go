package workspace

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"turnview/session/internal/diff"
	"turnview/session/internal/undo"
	"turnview/session/store"
)

const errTurnRunning = store.Refusal("a turn is running; wait for its end, or cancel it")

func refuse(format string, args ...any) error { return store.Refusal(fmt.Sprintf(format, args...)) }

// An UndoRequest says what to undo. The zero one means all of the latest turn that changed a file.
type UndoRequest struct {
	Turn int
	// Files, if any, are the only files or folders to undo. A Hunk, from 1, is the only one of the one file.
	Files []string
	Hunk  int
	// All takes in what changed meanwhile, and Also takes in that of some files.
	All  bool
	Also []string
	// Redo takes the turn's undos back.
	Redo bool
}

// An Undo takes back one turn's changes, or a part of them.
type Undo struct {
	UndoRequest
	// Notes are those that the turn ended with.
	Notes []string
	// Meanwhile has the files that changed during the turn, but not by it.
	Meanwhile []diff.Entry

	store *store.Store
	id    string
	set   diff.Set
}

// FindUndo finds the turn that a request means. It changes no file.
func FindUndo(ctx context.Context, s *store.Store, id string, r UndoRequest) (Undo, error) {
	c, err := recovered(ctx, s, id)
	if err != nil {
		return Undo{}, err
	}
	if err := CheckFolder(ctx, c); err != nil {
		return Undo{}, err
	}
	if r.Turn == 0 && r.Redo {
		undos, _ := s.Undos(id) // the search below fails too
		for _, u := range undos {
			r.Turn = cmp.Or(max(u.Turn, 0), r.Turn)
		}
	}
	first, last := r.Turn, r.Turn
	problem := refuse("turn %d has no changes that can be undone", r.Turn)
	if r.Turn == 0 {
		first, last = 1, c.Turns
		problem = refuse("no turn has changes that can be undone")
	}
	for number := last; number >= first && c.Project != ""; number-- {
		turn, err := s.Turn(id, number)
		if err != nil {
			return Undo{}, err
		}
		set, summary, err := changesOf(s, id, turn)
		switch {
		case err != nil:
			return Undo{}, err
		case set != nil && (r.Turn != 0 || r.All || r.Redo || len(set.Files) > 0 || len(summary.Notes) > 0):
			r.Turn = number
			return Undo{UndoRequest: r, Notes: summary.Notes, Meanwhile: summary.Meanwhile, store: s, id: id, set: *set}, nil
		case turn.Status == store.Running:
			return Undo{}, errTurnRunning
		case set == nil && (turn.Status == store.Interrupted && mayHaveWritten(turn) || len(summary.Notes) > 0):
			// Going further back would undo another turn than the one that is meant.
			return Undo{}, store.Refusal(strings.Join(append([]string{fmt.Sprintf("turn %d has no recorded changes that can be undone.", number)}, summary.Notes...), " "))
		}
	}
	return Undo{}, problem
}

func mayHaveWritten(turn store.Turn) bool {
	return slices.ContainsFunc(turn.Items, func(item store.Item) bool { return item.Kind == store.Tool })
}

// Preview says what Apply would do now.
func (u Undo) Preview(ctx context.Context) ([]undo.Step, error) {
	c, err := u.store.Get(u.id)
	if err != nil {
		return nil, err
	}
	plan, err := u.plan(ctx, c)
	if err != nil {
		return nil, err
	}
	return plan.Steps(), nil
}

// earlier returns what the turn's undos have changed, the oldest first.
func (u Undo) earlier() (sets []diff.Set, err error) {
	undos, err := u.store.Undos(u.id)
	for _, done := range undos {
		if done.Turn != u.Turn {
			continue
		}
		set, err := readRecord(u.store, u.id, done.Record)
		if err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	return sets, err
}

// changes returns all that the Undo could take back.
func (u Undo) changes() ([]diff.Set, error) {
	set := u.set
	if !u.All {
		set.Meanwhile = slices.DeleteFunc(slices.Clone(set.Meanwhile), func(f diff.File) bool { return !slices.Contains(u.Also, f.Path.Spelled()) })
	}
	set = set.All()
	if !u.Redo {
		return []diff.Set{set}, nil
	}
	earlier, err := u.earlier()
	if len(earlier) == 0 { // it was undone by hand, by version 0.1, or where this is a copy of
		earlier = []diff.Set{set.Reversed()}
	}
	return earlier, err
}

func (u Undo) plan(ctx context.Context, c store.Conversation) (*undo.Plan, error) {
	changes, err := u.changes()
	if err != nil {
		return nil, err
	}
	request := undo.Request{Folder: c.Folder, Changes: changes}
	if !u.Redo {
		request.Staying = u.set.All()
	}
	if len(u.Files) > 0 {
		if request.Changes, err = u.narrow(ctx, c.Folder, changes); err != nil {
			return nil, err
		}
	}
	return undo.Prepare(ctx, request)
}

// narrow keeps the files that were asked for, and both names of one that was renamed.
func (u Undo) narrow(ctx context.Context, folder string, changes []diff.Set) ([]diff.Set, error) {
	compared, err := u.set.Compare(ctx)
	if err != nil {
		return nil, err
	}
	chosen := map[diff.Path]bool{}
	for _, name := range u.Files {
		isMeant := func(path diff.Path) bool { return means(folder, name, path) }
		found := false
		for _, set := range changes {
			for _, f := range set.Files {
				if isMeant(f.Path) {
					chosen[f.Path] = true
					found = true
				}
			}
		}
		if !found && slices.ContainsFunc(pathsOf(u.set.Meanwhile), isMeant) && !u.Redo {
			return nil, refuse("%s changed during turn %d, but not by it; --all undoes that too", diff.Spell(name), u.Turn)
		} else if !found {
			return nil, refuse("%s is not among the files of turn %d", diff.Spell(name), u.Turn)
		}
	}
	if u.Hunk > 0 {
		return u.onlyHunk(compared, chosen)
	}
	for _, c := range compared {
		if c.From != "" && (chosen[c.From] || chosen[c.File.Path]) {
			chosen[c.From], chosen[c.File.Path] = true, true
		}
	}
	changes = slices.Clone(changes)
	for i, set := range changes {
		changes[i].Files = slices.DeleteFunc(slices.Clone(set.Files), func(f diff.File) bool { return !chosen[f.Path] })
	}
	return changes, nil
}

// means reports whether a name, which is absolute or starts in the folder, is that of a file or of a folder above it.
func means(folder, name string, path diff.Path) bool {
	if name == path.Spelled() {
		return true
	}
	if inside, err := filepath.Rel(folder, name); err == nil {
		name = inside
	}
	name = filepath.ToSlash(filepath.Clean(name))
	return name == "." || path.IsIn(diff.Path(name))
}

func (u Undo) onlyHunk(compared []diff.Comparison, chosen map[diff.Path]bool) ([]diff.Set, error) {
	i := slices.IndexFunc(compared, func(c diff.Comparison) bool { return chosen[c.File.Path] })
	if len(chosen) != 1 || i < 0 || u.All || u.Redo {
		return nil, refuse("a hunk is undone in one file of the turn's own, and redone with its file")
	}
	change, err := u.set.Contents.OnlyHunk(compared[i], u.Hunk-1)
	if err != nil {
		return nil, store.Refusal(err.Error())
	}
	return []diff.Set{{Files: []diff.File{change}, Contents: u.set.Contents}}, nil
}

// Apply saves whatever it is going to overwrite, and then puts the files back.
func (u Undo) Apply(ctx context.Context) (steps []undo.Step, err error) {
	err = withFiles(ctx, u.store, u.id, func(c store.Conversation) error {
		plan, err := u.plan(ctx, c)
		if err != nil {
			return err
		}
		if err := u.recordUnknownUndo(plan); err != nil {
			return err
		}
		if steps, err = carryOut(u.store, c, u.Turn, plan); err != nil || !u.Redo && len(plan.Record().Files) == 0 && !slices.ContainsFunc(steps, hasFailed) {
			return err
		}
		return u.noteExtent(context.WithoutCancel(ctx), c)
	})
	return steps, err
}

func hasFailed(step undo.Step) bool { return step.Effect == undo.Failed }

// recordUnknownUndo stores the undo that a redo is about to take back, if there is no record of that.
func (u Undo) recordUnknownUndo(plan *undo.Plan) error {
	earlier, err := u.earlier()
	if err != nil || !u.Redo || len(earlier) > 0 || len(plan.Record().Files) == 0 {
		return err
	}
	changes, _ := u.changes()
	return u.store.BeginUndo(u.id, u.Turn, store.NewAttachment("undo", ".zip", changes[0].Encode()))
}

// withFiles runs work while nothing else of ours changes a conversation's files.
func withFiles(ctx context.Context, s *store.Store, id string, work func(store.Conversation) error) error {
	c, err := s.Get(id)
	if err != nil {
		return err
	}
	unlock, err := s.LockFiles(ctx, c)
	if err != nil {
		return err
	}
	defer unlock()
	if c, err = s.Get(id); err != nil {
		return err
	}
	if c.Last == store.Running {
		return errTurnRunning
	}
	return work(c)
}

// carryOut touches no file before all that a Plan overwrites is on disk.
func carryOut(s *store.Store, c store.Conversation, turn int, plan *undo.Plan) ([]undo.Step, error) {
	record := plan.Record()
	if len(record.Files) == 0 {
		return plan.Steps(), nil
	}
	if !record.Fits() {
		return nil, refuse("nothing was changed, since the files are too large to save all at once; undo a few at a time")
	}
	if err := s.BeginUndo(c.ID, turn, store.NewAttachment("undo", ".zip", record.Encode())); err != nil {
		return nil, fmt.Errorf("nothing was changed, since the files could not be saved first: %w", err)
	}
	return plan.Apply(s.ConversationFolder(c.ID))
}

// noteExtent stores how much of the turn is undone, by looking at the files.
func (u Undo) noteExtent(ctx context.Context, c store.Conversation) error {
	earlier, err := u.earlier()
	if err != nil {
		return err
	}
	undone, err := stillToTakeBack(ctx, c.Folder, earlier)
	if err != nil {
		return err
	}
	left, err := stillToTakeBack(ctx, c.Folder, []diff.Set{u.set})
	if err != nil {
		return err
	}
	var extent store.Extent
	switch {
	case len(undone) == 0:
	case len(left) == 0:
		extent = store.Wholly
	default:
		extent = store.Partly
	}
	return u.store.SetUndone(u.id, u.Turn, extent, diff.Names(undone))
}

// stillToTakeBack returns the files that have some changes in them.
func stillToTakeBack(ctx context.Context, folder string, changes []diff.Set) ([]diff.Path, error) {
	plan, err := undo.Prepare(ctx, undo.Request{Folder: folder, Changes: changes})
	if err != nil {
		return nil, err
	}
	return plan.Outstanding(), nil
}

// finishUndos tidies up after any that were killed.
func finishUndos(ctx context.Context, s *store.Store, c store.Conversation) error {
	undos, err := s.Undos(c.ID)
	undos = slices.DeleteFunc(undos, func(u store.Undo) bool { return u.Finished })
	if len(undos) == 0 || CheckFolder(ctx, c) != nil {
		return err
	}
	unlock, err := s.LockFiles(ctx, c)
	if err != nil {
		return err
	}
	defer unlock()
	for _, cut := range undos {
		record, err := readRecord(s, c.ID, cut.Record)
		if err != nil {
			return err
		}
		undo.RemoveDrafts(c.Folder, record)
		if cut.Turn == store.Reverted || cut.Turn == store.Moved {
			if err := s.SetUndone(c.ID, cut.Turn, store.Partly, ""); err != nil {
				return err
			}
			continue
		}
		u := Undo{UndoRequest: UndoRequest{Turn: cut.Turn}, store: s, id: c.ID}
		if turn, err := s.Turn(c.ID, cut.Turn); err == nil {
			if set, _, _ := changesOf(s, c.ID, turn); set != nil {
				u.set = *set
			}
		}
		if err := u.noteExtent(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

// TellOfUndos returns what the model has to know before the next prompt.
func TellOfUndos(untold []store.Untold) string {
	var text strings.Builder
	for _, u := range untold {
		switch u.Extent {
		case store.Wholly:
			fmt.Fprintf(&text, "The user undid the file changes of turn %d.", u.Turn)
		case store.Partly:
			fmt.Fprintf(&text, "The user undid a part of the file changes of turn %d.", u.Turn)
		default:
			fmt.Fprintf(&text, "The user redid the file changes of turn %d, which had been undone.", u.Turn)
		}
		if u.Files != "" {
			text.WriteString(" These files were put back: " + u.Files + ".")
		}
		text.WriteString("\n")
	}
	return text.String() + readAgain
}

const readAgain = "Read a file again before you rely on it."
