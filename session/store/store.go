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
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"turnview/session/internal/gramindex"
)

// A Store is safe for concurrent use.
type Store struct {
	db         *sql.DB
	dir        string // empty in memory
	migrations []string
	sharding   sharding
	// readMode is how a store that is open only for reading is connected to.
	readMode string
	// writing spares our own goroutines SQLite's polling for its lock.
	writing sync.Mutex
	// file is the database file as it was opened. It is nil in memory.
	file os.FileInfo
	// unwritable is why nothing may be written: the store is damaged, or open only for reading.
	unwritable atomic.Pointer[error]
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

// hasCode reports whether err is SQLite's, with one of these primary codes.
func hasCode(err error, primary ...int) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && slices.Contains(primary, failure.Code()&0xFF)
}

// explain names the store in an error, and remembers damage.
func (s *Store) explain(err error) error {
	if _, refused := errors.AsType[Refusal](err); err == nil || refused || errors.Is(err, context.Canceled) {
		return err
	}
	_, damaged := errors.AsType[damage](err)
	damaged = damaged || errors.Is(err, gramindex.ErrDamaged) || hasCode(err, codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB)
	if hasCode(err, codes.SQLITE_IOERR) {
		err = fmt.Errorf("%w; the disk may be full", err)
	}
	if version, ok := errors.AsType[newer](err); ok {
		return fmt.Errorf("%s is from a newer Turnview: it has %w, and this one reads up to %d. It is left untouched; upgrade Turnview to open it",
			s.Path(), version, len(s.migrations))
	} else if damaged {
		err = fmt.Errorf("%s is damaged (%w). It is left untouched; restore it from a backup, or move its folder away to start anew", s.Path(), err)
		s.unwritable.Store(&err)
		return err
	}
	return fmt.Errorf("%s: %w", s.Path(), err)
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
