package diff

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"

	"turnview/session/internal/git"
)

// maxConflicts is the highest status with which git counts conflicts. Any above it is a failure.
const maxConflicts = 127

// TakeBack returns what a file that is now in one version would be without a change. It
// keeps whatever has been edited since, and reports false if that overlaps the change.
func (c Contents) TakeBack(ctx context.Context, change File, now Version) (without Version, ok bool, err error) {
	switch {
	case now.Is(change.Before):
		return now, true, nil
	case now.Is(change.After):
		return change.Before, true, nil
	case !now.IsFile() || !change.Before.IsFile() || !change.After.IsFile():
		return now, false, nil
	}
	without = now
	if change.Before.GitMode() != change.After.GitMode() {
		without.Mode = change.Before.Mode
	}
	switch {
	case change.Before.Hash == change.After.Hash, now.Hash == change.Before.Hash:
		return without, true, nil
	case now.Hash == change.After.Hash:
		without.Hash = change.Before.Hash
		return without, true, nil
	}
	merged, ok, err := merge(ctx, c[now.Hash], c[change.After.Hash], c[change.Before.Hash])
	if !ok {
		return now, false, err
	}
	without.Hash = c.Add(merged)
	return without, true, nil
}

// merge makes in ours the changes that lead from base to theirs.
func merge(ctx context.Context, ours, base, theirs []byte) (merged []byte, ok bool, err error) {
	if IsBinary(ours) || IsBinary(base) || IsBinary(theirs) {
		return nil, false, nil
	}
	scratch, err := git.Scratch("")
	defer func() { _ = os.RemoveAll(scratch) }()
	if err != nil {
		return nil, false, err
	}
	write := func(name string, content []byte) error {
		return os.WriteFile(filepath.Join(scratch, name), content, 0o600)
	}
	if err := errors.Join(write("ours", ours), write("base", base), write("theirs", theirs)); err != nil {
		return nil, false, err
	}
	output, err := git.Private(scratch, "").Run(ctx, "merge-file", "--stdout", "--quiet", "ours", "base", "theirs")
	if conflicts := git.Status(err); conflicts > 0 && conflicts <= maxConflicts {
		return nil, false, nil
	}
	return []byte(output), err == nil, err
}

// LinesOnlyIn returns the lines that a content has and none of the others does. It goes by their text without indentation.
func LinesOnlyIn(content []byte, others ...[]byte) map[string]bool {
	lines := map[string]bool{}
	for line := range bytes.Lines(content) {
		lines[string(bytes.TrimSpace(line))] = true
	}
	for _, other := range others {
		for line := range bytes.Lines(other) {
			delete(lines, string(bytes.TrimSpace(line)))
		}
	}
	delete(lines, "")
	return lines
}
