package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	fileName = "turnview.db"
	// busyWait bounds the wait for another process's write.
	busyWait = 30 * time.Second
	lockPoll = 10 * time.Millisecond
	// checkedAtOpen is the size up to which reading every page is quick enough for each command.
	checkedAtOpen = 8 << 20
)

// Open opens the store in a folder, and creates or migrates it if need be. One
// that is damaged or from a newer Turnview is not written to.
func Open(dir string) (*Store, error) { return open(dir, migrations) }

func open(dir string, migrations []string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(filepath.Join(dir, "locks"), 0o700)
	}
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir) // as agents report it
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make the folder for conversations: %w", err)
	}
	s := &Store{dir: dir, migrations: migrations}
	// SQLite does not wait for others when it turns a new file to WAL.
	opening := s.lock("store")
	if held, err := acquire(context.Background(), opening, busyWait); err != nil {
		return nil, s.explain(err)
	} else if !held {
		return nil, fmt.Errorf("another process has been opening %s for %g s", s.Path(), busyWait.Seconds())
	}
	defer release(opening)
	version, err := s.inspect()
	if err != nil {
		return nil, s.explain(err)
	}
	if s.db = s.connect(inWAL + writing); version < len(migrations) {
		if err := s.migrate(version); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

// InMemory returns a store that writes nothing to disk, and that no other process shares.
func InMemory() (*Store, error) {
	db, err := sql.Open("sqlite", "file::memory:?_pragma=temp_store(memory)"+writing)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // each connection would be a database of its own
	s := &Store{db: db, migrations: migrations}
	return s, s.migrate(0)
}

// inspect returns the version. It only reads, since closing a writable connection would checkpoint.
func (s *Store) inspect() (version int, err error) {
	info, err := os.Stat(s.Path())
	if errors.Is(err, fs.ErrNotExist) {
		// SQLite gives its other files the permissions of this one.
		return 0, os.WriteFile(s.Path(), nil, 0o600)
	} else if err != nil || info.Size() == 0 {
		return 0, err
	}
	db := s.connect(readOnly)
	defer func() { err = errors.Join(err, db.Close()) }()
	var application, tables int
	err = db.QueryRow("SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version, pragma_application_id").
		Scan(&version, &application, &tables)
	switch {
	case err != nil, tables == 0 && application == 0 && version == 0:
		return 0, err
	case application != applicationID || version < 1:
		return 0, damage("it is not a Turnview store")
	case version > len(s.migrations):
		return 0, newer(version)
	case info.Size() <= checkedAtOpen:
		return version, check(context.Background(), db)
	default:
		return version, nil
	}
}

// Check reads every page, which Open does only for a small store. After it has
// found damage, nothing more is written.
func (s *Store) Check(ctx context.Context) error {
	// A connection that has used the index finds false damage once another process has merged it.
	db := s.connect(readOnly)
	return s.explain(errors.Join(check(ctx, db), db.Close()))
}

func check(ctx context.Context, db *sql.DB) error {
	var verdict string
	if err := db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return damage(verdict[strings.LastIndexByte(verdict, '\n')+1:])
}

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
