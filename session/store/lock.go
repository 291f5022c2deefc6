package store

import (
	"context"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const lockPoll = 10 * time.Millisecond

// lock returns a lock that the system frees when its process dies. It is nil in memory.
func (s *Store) lock(name string) *flock.Flock {
	if s.dir == "" {
		return nil
	}
	return flock.New(filepath.Join(s.dir, "locks", name))
}

// acquire reports whether the lock came free within patience, which may be 0.
func acquire(ctx context.Context, lock *flock.Flock, patience time.Duration) (bool, error) {
	if lock == nil {
		return true, nil
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(lockPoll) {
		if held, err := lock.TryLock(); held || err != nil || time.Now().After(deadline) {
			return held, err
		} else if ctx.Err() != nil {
			return false, context.Cause(ctx)
		}
	}
}

func release(lock *flock.Flock) {
	if lock != nil {
		_ = lock.Unlock() // our exit frees it in any case
	}
}
