// Package changes works out what happened to a project's files, and can take that back.
//
// Turnview itself no longer uses it. It is kept for the programs that do; see package client for what a front end needs.
package changes

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"

	"turnview/session/internal/diff"
	"turnview/session/internal/snapshot"
	"turnview/session/internal/undo"
)

// ErrNoRepository is the result of [Take] for a folder that git does not look after, or where there is no git.
var ErrNoRepository = snapshot.ErrNoRepository

// A Snapshot is a project's files at one moment.
type Snapshot struct{ inner snapshot.Snapshot }

// Take writes only to repository, a folder of ours that makes the project's next Snapshot quick.
//
// Deprecated: a Snapshot cannot tell a turn's changes from any others. Use the Diff of package client.
func Take(ctx context.Context, project, repository string) (*Snapshot, error) {
	cache := snapshot.Cache(filepath.Join(repository, "cache"))
	taken, err := cache.Take(ctx, snapshot.Request{Folder: project, Name: "released", NeedsRepository: true})
	if errors.Is(err, exec.ErrNotFound) {
		return nil, ErrNoRepository
	}
	if err != nil {
		return nil, err
	}
	taken.Release() // this Snapshot has no Close
	return &Snapshot{*taken}, nil
}

// Has reports whether the Snapshot has a file, by its path from the project with slashes.
func (s *Snapshot) Has(name string) bool { return s.inner.Has(name) }

// Since returns what has changed since the Snapshot, less what has only come along with HEAD.
func (s *Snapshot) Since(ctx context.Context) (Set, error) {
	changes, err := s.inner.Since(ctx, nil)
	return Set{changes.Set}, err
}

// A Set is some files as they were before a change, and after it.
type Set struct{ inner diff.Set }

// Decode trusts nothing, since a Set may have come with somebody's export.
func Decode(data []byte) (Set, error) {
	inner, err := diff.Decode(data)
	return Set{inner}, err
}

// Join returns the net effect of turns in order. Where somebody else changed a file
// between two of them, the later change goes in a further Set, so that theirs is in none.
func Join(turns []Set) []Set {
	joined := diff.Join(convert(turns, func(turn Set) diff.Set { return turn.inner }))
	return convert(joined, func(set diff.Set) Set { return Set{set} })
}

// Empty reports whether nothing changed.
func (s Set) Empty() bool { return len(s.inner.Files) == 0 }

// Encode returns a zip archive, which docs/storage.md describes.
func (s Set) Encode() []byte { return s.inner.Encode() }

// Diff has git compare the two sides. It finds renames.
func (s Set) Diff(ctx context.Context) ([]Patch, error) {
	patches, err := s.inner.Diff(ctx)
	return convert(patches, patchOf), err
}

// Reversed returns the Set whose undoing takes back that of s.
func (s Set) Reversed() Set { return Set{s.inner.Reversed()} }

func (s Set) plan(project string) (*undo.Plan, error) {
	return undo.Prepare(context.Background(), undo.Request{Folder: project, Changes: []diff.Set{s.inner}, Exact: true})
}

// Preview says what Undo would do now.
func (s Set) Preview(project string) ([]Step, error) {
	plan, err := s.plan(project)
	if err != nil {
		return nil, err
	}
	return convert(plan.Steps(), stepOf), nil
}

// Undo puts back each file that is still as the change left it. So nothing is overwritten that the Set does not hold.
//
// Deprecated: the Undo of package client also keeps later edits, and tells the model.
func (s Set) Undo(project string) ([]Step, error) {
	plan, err := s.plan(project)
	if err != nil {
		return nil, err
	}
	steps, err := plan.Apply("")
	return convert(steps, stepOf), err
}
