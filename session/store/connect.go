package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

const (
	// writing syncs each commit, so that an accepted prompt outlives a power cut too. On macOS only a full sync reaches the disk.
	writing = "&_txlock=immediate&_pragma=synchronous(full)&_pragma=fullfsync(on)&_pragma=checkpoint_fullfsync(on)&_pragma=foreign_keys(on)" +
		"&_pragma=secure_delete(on)&_pragma=journal_size_limit(8388608)"
	// inWAL does not make the file, which would put an empty store in the place of a removed one.
	inWAL    = "&mode=rw&_pragma=journal_mode(wal)"
	readOnly = "&mode=ro&_pragma=schema_version"
	// alone needs no file of shared memory, and shuts every other connection out.
	alone = "&_pragma=locking_mode(exclusive)"
	// A store in a folder that cannot be written can have no locks and no file of shared memory.
	// frozen reads one that has no log, and frozenWithLog one that has.
	frozen        = "&mode=ro&immutable=1"
	frozenWithLog = "&mode=ro&vfs=unix-none" + alone

	idleConnections = 2
)

// connect returns a database that can be read on a full disk too. Each connection first runs the statements in setUp.
func (s *Store) connect(mode string, setUp ...string) *sql.DB {
	path := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(s.Path()), "/")}
	c := &connector{address: fmt.Sprintf("%s?_pragma=busy_timeout(%d)", path.String(), busyWait.Milliseconds()), mode: mode, setUp: setUp}
	c.db = sql.OpenDB(c)
	return c.db
}

type connector struct {
	address, mode string
	setUp         []string
	db            *sql.DB
}

func (*connector) Driver() driver.Driver { return &sqlite.Driver{} }

func (c *connector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.open()
	if err != nil {
		return nil, err
	}
	for _, statement := range c.setUp {
		if _, err := conn.(driver.ExecerContext).ExecContext(ctx, statement, nil); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return conn, nil
}

func (c *connector) open() (driver.Conn, error) {
	conn, err := c.Driver().Open(c.address + c.mode)
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && (failure.Code() == codes.SQLITE_IOERR_SHMSIZE || failure.Code() == codes.SQLITE_IOERR_SHMOPEN) {
		c.db.SetMaxIdleConns(0) // so it lasts for one query
		return c.Driver().Open(c.address + alone + writing)
	}
	c.db.SetMaxIdleConns(idleConnections)
	return conn, err
}
