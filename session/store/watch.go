package store

import (
	"context"
	"errors"
	"runtime"

	"github.com/fsnotify/fsnotify"
)

// Watch signals whenever anybody writes, until ctx ends. A signal may come before its write has been committed.
// It works only on Linux: macOS has to open the files, and closing one drops SQLite's locks; Windows reports a write late.
func (s *Store) Watch(ctx context.Context) (<-chan struct{}, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.ErrUnsupported
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	if err := watcher.Add(s.dir); err != nil {
		return nil, errors.Join(err, watcher.Close())
	}
	context.AfterFunc(ctx, func() { _ = watcher.Close() })
	writes := make(chan struct{}, 1)
	go func() {
		for open := true; open; {
			select {
			case _, open = <-watcher.Events:
			case _, open = <-watcher.Errors: // events have been lost
			}
			select {
			case writes <- struct{}{}:
			default:
			}
		}
	}()
	return writes, nil
}
