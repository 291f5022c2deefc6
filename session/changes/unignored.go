package changes

import (
	"context"
	"os"
	"path/filepath"
)

// Unignored returns the files in a folder that git does not ignore, with slashes. It fails in a folder that has neither a repository nor a .gitignore.
func Unignored(ctx context.Context, folder string) ([]string, error) {
	list := []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}
	files, err := theirs(folder).list(ctx, list...)
	if _, missing := os.Stat(filepath.Join(folder, ".gitignore")); err == nil || missing != nil {
		return files, err
	}
	empty, err := os.MkdirTemp("", "turnview-list-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(empty) }() // it holds nothing of the person's
	if err := create(ctx, empty, ""); err != nil {
		return nil, err
	}
	return ours(empty, folder).list(ctx, list...)
}
