package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	codes "modernc.org/sqlite/lib"
)

const (
	fileName = "turnview.db"
	// checkedAtOpen is the size up to which reading every page is quick enough for each command.
	checkedAtOpen = 8 << 20
)

// Open opens the store in a folder, and creates or migrates it if need be. One that is damaged or
// from a newer Turnview is not written to. One that cannot be written is opened for reading.
func Open(dir string) (*Store, error) { return open(dir, migrations) }

func open(dir string, migrations []string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir) // as agents report it
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make the folder for conversations: %w", err)
	}
	s := &Store{dir: dir, migrations: migrations, sharding: usualSharding}
	if err := s.prepareLocks(); err != nil {
		return s.openFrozen(err)
	}
	// SQLite does not wait for others when it turns a new file to WAL.
	opening := s.lock("store")
	if held, err := acquire(context.Background(), opening, busyWait); err != nil {
		return nil, s.explain(err)
	} else if !held {
		return nil, fmt.Errorf("another process has been opening %s for %g s", s.Path(), busyWait.Seconds())
	}
	defer release(opening)
	version, err := s.inspect(readOnly)
	if err == nil {
		s.file, err = os.Stat(s.Path())
	}
	if err != nil {
		return nil, s.explain(err)
	}
	if version == 1 && s.inUse() {
		// After a migration the older program could store nothing, and its turn or draft would be lost.
		return s.forReading(readOnly, version, errors.New("an older Turnview is using it; close that one, and start this one again")), nil
	}
	s.db = s.connect(inWAL + writing)
	if version == len(migrations) {
		return s, nil
	}
	if err = s.migrate(version); err == nil {
		return s, nil
	}
	if version > 0 && hasCode(err, codes.SQLITE_FULL, codes.SQLITE_IOERR, codes.SQLITE_READONLY) && s.Close() == nil {
		return s.forReading(readOnly, version, err), nil
	}
	return nil, errors.Join(err, s.Close())
}

// prepareLocks fails if the folder cannot be written.
func (s *Store) prepareLocks() error {
	path := s.lock("store").Path()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// openFrozen opens a store whose folder cannot be written, as on a read-only mount.
func (s *Store) openFrozen(why error) (*Store, error) {
	if info, err := os.Stat(s.Path()); err != nil || info.Size() == 0 {
		return nil, fmt.Errorf("cannot make the folder for conversations: %w", why)
	}
	mode := frozen
	if info, err := os.Stat(s.Path() + "-wal"); err == nil && info.Size() > 0 {
		mode = frozenWithLog
	}
	version, err := s.inspect(mode)
	if err != nil {
		return nil, s.explain(err)
	}
	return s.forReading(mode, version, why), nil
}

func (s *Store) forReading(mode string, version int, why error) *Store {
	s.readMode = mode
	s.db = s.connect(mode, standIns(version)...)
	s.unwritable.Store(new(fmt.Errorf("%s can only be read: %w", s.Path(), why)))
	return s
}

// inUse reports whether a window or a Writer has the store open.
func (s *Store) inUse() bool {
	entries, _ := os.ReadDir(filepath.Join(s.dir, "locks")) // it has just been made
	for _, entry := range entries {
		if name := entry.Name(); name == "window" || strings.HasSuffix(name, ".writer") {
			lock := s.lock(name)
			if free, err := lock.TryLock(); err == nil && !free {
				return true
			}
			release(lock)
		}
	}
	return false
}

// InMemory returns a store that writes nothing to disk, and that no other process shares.
func InMemory() (*Store, error) {
	db, err := sql.Open("sqlite", "file::memory:?_pragma=temp_store(memory)"+writing)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // each connection would be a database of its own
	s := &Store{db: db, migrations: migrations, sharding: usualSharding}
	return s, s.migrate(0)
}

// inspect returns the version. It only reads, since closing a writable connection would checkpoint.
func (s *Store) inspect(mode string) (version int, err error) {
	info, err := os.Stat(s.Path())
	if errors.Is(err, fs.ErrNotExist) {
		// SQLite gives its other files the permissions of this one.
		return 0, os.WriteFile(s.Path(), nil, 0o600)
	} else if err != nil || info.Size() == 0 {
		return 0, err
	}
	db := s.connect(mode)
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
	// A connection that has used the index of format 1 finds false damage once another process has merged it.
	db := s.connect(cmp.Or(s.readMode, readOnly))
	return s.explain(errors.Join(check(ctx, db), db.Close()))
}

func check(ctx context.Context, db *sql.DB) error {
	var verdict string
	if err := db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return damage(verdict[strings.LastIndexByte(verdict, '\n')+1:])
}
