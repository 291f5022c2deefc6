package store

import (
	"database/sql"
	"errors"
	"time"
)

// launchWait is how long a second launch waits for the first window to answer.
const launchWait = 10 * time.Second

// ClaimWindow makes the caller the store's one window, until it calls leave. If
// there is one already, it hands that the request, and leave is nil.
func (s *Store) ClaimWindow(request string) (leave func(), err error) {
	lock := s.lock("window")
	var id int64
	for deadline := time.Now().Add(launchWait); ; time.Sleep(5 * lockPoll) {
		if first, err := lock.TryLock(); err != nil {
			return nil, s.explain(err)
		} else if first {
			s.withdraw(id)
			return func() { release(lock) }, nil
		}
		waiting := true
		if id == 0 {
			err = s.write(func(tx *sql.Tx) error {
				return tx.QueryRow("INSERT INTO launches (request) VALUES (?) RETURNING id", request).Scan(&id)
			})
		} else {
			err = s.explain(s.db.QueryRow("SELECT ? IN (SELECT id FROM launches)", id).Scan(&waiting))
		}
		if err != nil || !waiting {
			return nil, err
		}
		if time.Now().After(deadline) {
			s.withdraw(id)
			return nil, errors.New("a Turnview window is open already, and does not answer")
		}
	}
}

// withdraw can fail at worst in that a window later acts on the request.
func (s *Store) withdraw(launch int64) {
	if launch != 0 {
		_ = s.write(func(tx *sql.Tx) error { return exec(tx, "DELETE FROM launches WHERE id = ?", launch) })
	}
}

// TakeLaunches returns the requests of later launches, each once. It is cheap while there are none.
func (s *Store) TakeLaunches() (requests []string, err error) {
	if requests, err = column[string](s.db, "SELECT request FROM launches"); err != nil || len(requests) == 0 {
		return nil, s.explain(err)
	}
	err = s.write(func(tx *sql.Tx) (err error) {
		requests, err = column[string](tx, "DELETE FROM launches RETURNING request")
		return err
	})
	if err != nil {
		return nil, err
	}
	return requests, nil
}
