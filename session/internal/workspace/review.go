package workspace

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"turnview/session/internal/diff"
	"turnview/session/store"
)

// A Scope says which changes a [Review] has.
type Scope struct {
	Kind ScopeKind
	// Turn is for OneTurn.
	Turn int
}

// A ScopeKind is the kind of a [Scope].
type ScopeKind int

// All but OneTurn end in the files as they are now.
const (
	// Unreviewed has the conversation's files, each from where it was last marked as reviewed.
	Unreviewed ScopeKind = iota
	OneTurn
	// AllTurns has what the conversation's turns have changed, and is still there.
	AllTurns
	AllUncommitted
	// WholeBranch has all since the branch left its Base.
	WholeBranch
)

// A Review is some changes, with all that the person has noted on them.
type Review struct {
	Files []*ReviewFile
	// Notes say what the Files leave out.
	Notes []string
	// Comments are all that wait, whether their files are among the Files or not.
	Comments []Comment
	// Base is the branch that a WholeBranch is compared with.
	Base string
}

// A ReviewFile is one file's change. It never changes, and any goroutine may use it.
type ReviewFile struct {
	diff.Comparison
	// Generated is whether a program is likely to have written it. Reviewed is whether it has been marked as it is here.
	Generated, Reviewed bool
	// Mixed is whether it has other edits too, in a scope that is about the conversation's.
	Mixed bool
	// checkOut, if set, makes a Set of its versions fit to be written.
	checkOut func(context.Context, diff.Set) error
	// load is nil if there is only a tool's report of the change.
	load func(context.Context) (diff.File, diff.Contents, error)
}

// Name is the file's path in the project.
func (f *ReviewFile) Name() string { return string(f.File.Path) }

func (f *ReviewFile) versions(ctx context.Context) (diff.File, diff.Contents, error) {
	if f.load == nil {
		return f.File, nil, refuse("there is only the agent's report of the change to %s", f.Path)
	}
	change, contents, err := f.load(ctx)
	if err == nil && !change.Kept() {
		err = refuse("%s is too large, or its content could not be kept", f.Path)
	}
	return change, contents, err
}

// Contents returns the file before and after the change.
func (f *ReviewFile) Contents(ctx context.Context) (before, after []byte, err error) {
	change, contents, err := f.versions(ctx)
	return contents[change.Before.Hash], contents[change.After.Hash], err
}

// A reviewer works one Review out.
type reviewer struct {
	store        *store.Store
	conversation store.Conversation
	// root is the conversation's folder. It is nil for a OneTurn whose folder has gone.
	root  *os.Root
	marks map[string]store.Reviewed
	// early is nil once it has been called, or if nobody waits.
	early func(Review)
	Review
}

// Of more than manyFiles, the firstFiles are compared ahead of the rest.
const manyFiles, firstFiles = 200, 40

// NewReview reads a conversation's changes as they are now, with those of a running turn.
// If they are many, it first gives the first files to early, unless that is nil.
func NewReview(ctx context.Context, s *store.Store, id string, scope Scope, early func(Review)) (Review, error) {
	c, err := recovered(ctx, s, id)
	if err != nil {
		return Review{}, err
	}
	r := reviewer{store: s, conversation: c, early: early}
	if r.marks, err = s.ReviewedFiles(id); err != nil {
		return Review{}, err
	}
	problem := CheckFolder(ctx, c)
	if problem == nil && c.Project != "" {
		r.root, problem = os.OpenRoot(c.Folder)
	}
	if r.root != nil {
		defer func() { _ = r.root.Close() }()
	}
	switch {
	case scope.Kind == OneTurn:
		err = r.addTurn(ctx, scope.Turn)
	case r.root == nil && (scope.Kind == AllTurns || scope.Kind == Unreviewed):
		err = r.addTurn(ctx, 0)
	case r.root == nil:
		err = cmp.Or(problem, refuse("the conversation has no project"))
	case scope.Kind == AllTurns || scope.Kind == Unreviewed:
		var h history
		if h, err = r.readTurns(ctx, 0); err == nil {
			err = r.addOwnWork(ctx, h, scope.Kind == Unreviewed)
		}
	default:
		err = r.addRepository(ctx, scope.Kind == WholeBranch)
	}
	if err != nil {
		return Review{}, err
	}
	return r.finish(ctx)
}

func (r *reviewer) finish(ctx context.Context) (Review, error) {
	slices.SortStableFunc(r.Files, func(a, b *ReviewFile) int { return strings.Compare(a.Path, b.Path) })
	r.markGenerated(ctx)
	r.markReviewed(ctx)
	err := r.placeComments(ctx)
	return r.Review, err
}

// sendFirstFiles leaves any failure for the whole review to report.
func (r *reviewer) sendFirstFiles(ctx context.Context, set diff.Set) {
	early := r.early
	r.early = nil
	first := *r
	first.Files = slices.Clone(r.Files)
	for i, f := range first.Files {
		first.Files[i] = new(*f)
	}
	set.Files = slices.SortedFunc(slices.Values(set.Files), func(a, b diff.File) int { return cmp.Compare(a.Path, b.Path) })[:firstFiles]
	if first.addSet(ctx, set) != nil {
		return
	}
	if review, err := first.finish(ctx); err == nil {
		early(review)
	}
}

// addSet adds the Files of a Set.
func (r *reviewer) addSet(ctx context.Context, set diff.Set) error {
	if r.early != nil && len(set.Files) > manyFiles {
		r.sendFirstFiles(ctx, set)
	}
	compared, err := set.Compare(ctx)
	for _, c := range compared {
		load := func(context.Context) (diff.File, diff.Contents, error) {
			return c.File, diff.Contents{c.File.Before.Hash: set.Contents[c.File.Before.Hash], c.File.After.Hash: set.Contents[c.File.After.Hash]}, nil
		}
		r.Files = append(r.Files, &ReviewFile{Comparison: c, load: load, Generated: saysGenerated(set.Contents[c.File.After.Hash])})
	}
	return err
}

func (r *reviewer) addReports(reports []diff.Report) {
	for _, report := range reports {
		path, _ := pathIn(r.conversation.Folder, r.conversation.Folder, cmp.Or(report.To, report.From))
		r.Files = append(r.Files, &ReviewFile{Comparison: diff.Comparison{Patch: report.Patch, File: diff.File{Path: cmp.Or(path, diff.Path(report.Path))}}})
	}
}

// readTurns is [readHistory] with what a running turn has changed so far.
func (r *reviewer) readTurns(ctx context.Context, number int) (history, error) {
	c := r.conversation
	if c.Last != store.Running || number != 0 && number != c.Turns {
		return readHistory(r.store, c, number)
	}
	running, known := changesSoFar(ctx, r.store, c)
	if !known { // as when it has just ended
		return readHistory(r.store, c, number)
	}
	var h history
	var err error
	if c.Turns--; number == 0 {
		h, err = readHistory(r.store, c, 0)
	}
	h.sets = append(h.sets, running)
	return h, err
}

// addTurn adds a turn's changes as they were recorded, or with 0 those of all turns.
func (r *reviewer) addTurn(ctx context.Context, number int) error {
	h, err := r.readTurns(ctx, number)
	if err != nil {
		return err
	}
	r.Notes = h.notes
	for _, set := range diff.Join(h.sets) {
		if err := r.addSet(ctx, set); err != nil {
			return err
		}
	}
	r.addReports(h.reports)
	return nil
}
