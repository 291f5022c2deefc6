package store

import (
	"database/sql"
	"slices"
	"time"

	"turnview/session/internal/files"
)

// A Project is what the person has chosen for a folder.
type Project struct {
	// Path is canonical.
	Path string
	// Trusted lets the folder's own instructions, skills and extensions load.
	Trusted bool
	// Access is the level last chosen there, if any.
	Access string
}

// Project returns the zero choices for a folder that has none.
func (s *Store) Project(path string) (Project, error) {
	p := Project{Path: path}
	err := s.db.QueryRow("SELECT trusted, access FROM projects WHERE path = ?", path).Scan(&p.Trusted, &p.Access)
	return p, s.explain(optional(err))
}

// SetTrust gives or withdraws trust. Conversations in the folder follow at their next prompt.
func (s *Store) SetTrust(path string, trusted bool) error {
	return s.setProject(path, "trusted", trusted)
}

// RememberAccess keeps a level to offer for the folder's next conversation.
func (s *Store) RememberAccess(path, access string) error {
	return s.setProject(path, "access", access)
}

func (s *Store) setProject(path, column string, value any) error {
	return s.change(func(tx *sql.Tx) error {
		return exec(tx, "INSERT INTO projects (path, used, "+column+") VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET used = ?2, "+column+" = ?3",
			path, time.Now().UnixMilli(), value)
	})
}

// RecentProjects returns folders, the most recently used first.
func (s *Store) RecentProjects(limit int) ([]string, error) {
	paths, err := column[string](s.db, `SELECT path FROM (SELECT path, used FROM projects UNION ALL SELECT project, updated FROM conversations WHERE id`+visible+`)
		WHERE path != '' GROUP BY path ORDER BY max(used) DESC LIMIT ?`, limit)
	return paths, s.explain(err)
}

// Grant allows what a key stands for, for the rest of the conversation or until its access changes.
func (w *Writer) Grant(key string) error {
	return w.change(func(tx *sql.Tx) error { return grant(tx, w.id, key) })
}

func grant(tx *sql.Tx, conversation, key string) error {
	return exec(tx, "INSERT OR IGNORE INTO grants VALUES (?, ?)", conversation, key)
}

// Granted is false on an error too.
func (w *Writer) Granted(key string) bool {
	found, _ := column[int](w.store.db, "SELECT 1 FROM grants WHERE conversation = ? AND key = ?", w.id, key)
	return len(found) > 0
}

// Neighbours names the other conversations that have had a turn running since a time, in a folder or in one above or below it.
func (s *Store) Neighbours(conversation, folder string, since time.Time) (names []string, err error) {
	neighbours, err := s.ActiveBeside(conversation, folder, since)
	for _, c := range neighbours {
		names = append(names, c.Name)
	}
	return names, err
}

// ActiveBeside returns the conversations that [Store.Neighbours] names.
func (s *Store) ActiveBeside(conversation, folder string, since time.Time) ([]Conversation, error) {
	active, err := s.conversations("c.id != ? AND project != '' AND (last.status = ? OR last.started + last.duration >= ?)", conversation, Running, since.UnixMilli())
	return slices.DeleteFunc(active, func(c Conversation) bool {
		return !files.Contains(c.Folder, folder) && !files.Contains(folder, c.Folder)
	}), err
}
