// Package store keeps conversations in SQLite. Any number of processes may use
// one store at once; a conversation has one [Writer] at a time.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// A Store is safe for concurrent use.
type Store struct {
	db         *sql.DB
	dir        string // empty in memory
	migrations []string
	// writing spares our own goroutines SQLite's polling for its lock.
	writing sync.Mutex
	damaged atomic.Pointer[error]
}

// Path returns the name of the database file.
func (s *Store) Path() string { return filepath.Join(s.dir, fileName) }

// Close waits for queries that have begun.
func (s *Store) Close() error { return s.explain(s.db.Close()) }

// A Refusal is an error in what was asked, where the store itself is well.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

type (
	damage string
	newer  int
)

func (d damage) Error() string { return string(d) }
func (n newer) Error() string  { return fmt.Sprint("format version ", int(n)) }

// explain names the store in an error, and remembers damage.
func (s *Store) explain(err error) error {
	if _, refused := errors.AsType[Refusal](err); err == nil || refused || errors.Is(err, context.Canceled) {
		return err
	}
	_, damaged := errors.AsType[damage](err)
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		code := failure.Code() & 0xFF
		damaged = code == codes.SQLITE_CORRUPT || code == codes.SQLITE_NOTADB
		if code == codes.SQLITE_IOERR {
			err = fmt.Errorf("%w; the disk may be full", err)
		}
	}
	if version, ok := errors.AsType[newer](err); ok {
		return fmt.Errorf("%s is from a newer Turnview: it has %w, and this one reads up to %d. It is left untouched; upgrade Turnview to open it",
			s.Path(), version, len(s.migrations))
	} else if damaged {
		err = fmt.Errorf("%s is damaged (%w). It is left untouched; restore it from a backup, or move its folder away to start anew", s.Path(), err)
		s.damaged.Store(&err)
		return err
	}
	return fmt.Errorf("%s: %w", s.Path(), err)
}

func (s *Store) transact(work func(*sql.Tx) error) error {
	if err := s.damaged.Load(); err != nil {
		return *err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	tx, err := s.db.Begin()
	if err != nil {
		return s.explain(err)
	}
	defer func() { _ = tx.Rollback() }()
	if err = work(tx); err == nil {
		err = tx.Commit()
	}
	return s.explain(err)
}

// write checks the version, since a newer Turnview may have migrated the store under us.
func (s *Store) write(work func(*sql.Tx) error) error {
	return s.transact(func(tx *sql.Tx) error {
		var version int
		if err := tx.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
			return err
		} else if version > len(s.migrations) {
			return newer(version)
		}
		return work(tx)
	})
}

// change is a write that shows in the list of conversations.
func (s *Store) change(work func(*sql.Tx) error) error {
	return s.write(func(tx *sql.Tx) error {
		if err := work(tx); err != nil {
			return err
		}
		return exec(tx, "UPDATE revision SET number = number + 1")
	})
}

// Revision returns a number that changes whenever the result of List may have.
func (s *Store) Revision() (int, error) {
	s.recoverAbandoned()
	var number int
	err := s.db.QueryRow("SELECT number FROM revision").Scan(&number)
	return number, s.explain(err)
}

// Written returns when anybody last wrote, as far as the file system tells. It costs far less than a query.
func (s *Store) Written() time.Time {
	info, err := os.Stat(s.Path() + "-wal")
	if err != nil {
		return time.Now()
	}
	return info.ModTime()
}

func exec(tx *sql.Tx, statement string, args ...any) error {
	_, err := tx.Exec(statement, args...)
	return err
}

// A reader is the database or a transaction.
type reader interface {
	Query(query string, args ...any) (*sql.Rows, error)
	QueryRow(query string, args ...any) *sql.Row
}

// each calls use after scanning each row into fields.
func each(from reader, query string, args, fields []any, use func()) error {
	rows, err := from.Query(query, args...)
	if err != nil {
		return err
	}
	return scanEach(rows, fields, use)
}

func scanEach(rows *sql.Rows, fields []any, use func()) error {
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		use()
	}
	return rows.Err()
}

// column returns the values of a query that has one column.
func column[T any](from reader, query string, args ...any) (values []T, err error) {
	var value T
	err = each(from, query, args, []any{&value}, func() { values = append(values, value) })
	return values, err
}

// optional makes a missing row no error, and leaves the fields as they were.
func optional(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}
