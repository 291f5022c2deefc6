package chooser

import (
	"context"
	"errors"

	"github.com/sqweek/dialog"
)

// Ask returns the path, or "" if the person has chosen none.
func Ask(ctx context.Context, r Request) (string, error) {
	var path string
	done := make(chan error, 1)
	go func() { // nothing can close the dialog, so the window must not wait for it
		var err error
		if r.Folder {
			path, err = dialog.Directory().Title(r.Title).SetStartDir(r.Start).Browse()
		} else {
			path, err = dialog.File().Title(r.Title).SetStartDir(r.Start).Load()
		}
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", nil
	case err := <-done:
		if errors.Is(err, dialog.ErrCancelled) {
			return "", nil
		}
		return path, err
	}
}
