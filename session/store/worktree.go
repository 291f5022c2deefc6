package store

import (
	"database/sql"
	"errors"
	"path/filepath"
)

// A Worktree is a git worktree that a conversation has for itself, or shares with its forks. The zero Worktree is none.
type Worktree struct {
	// Name is that of its folder. Inside is the way from there to the project's counterpart.
	Name, Inside string
	// Branch is empty until the first prompt.
	Base, Branch string
	State        WorktreeState
	// Copied is whether it began with a copy of the uncommitted files of another folder.
	Copied bool
}

// A WorktreeState is how far a Worktree has come.
type WorktreeState string

// A Worktree is Wanted until it has been Made, and is Ready once it has been set up too.
const (
	Wanted   WorktreeState = "wanted"
	Made     WorktreeState = "made"
	Ready    WorktreeState = "ready"
	Archived WorktreeState = "archived"
)

// IsOpen reports whether the Worktree's folder should be there.
func (w Worktree) IsOpen() bool { return w.State == Made || w.State == Ready }

// WorktreeRoot returns the top of a Worktree. It is outside the conversation's folder, so that nothing removes it along with that.
func (s *Store) WorktreeRoot(w Worktree) string { return filepath.Join(s.dir, "worktrees", w.Name) }

// ChooseWorktree gives a conversation that has no turn yet a Worktree, or with the zero one has it work in its project.
func (s *Store) ChooseWorktree(conversation string, w Worktree) error {
	return s.change(func(tx *sql.Tx) error {
		if begun, err := column[int](tx, "SELECT 1 FROM turns WHERE conversation = ? LIMIT 1", conversation); err != nil || len(begun) > 0 {
			return errors.Join(err, refuse("a conversation that has begun stays in its folder"))
		}
		if err := exec(tx, "DELETE FROM worktree_users WHERE conversation = ?", conversation); err != nil {
			return err
		}
		return useWorktree(tx, conversation, w)
	})
}

func useWorktree(tx *sql.Tx, conversation string, w Worktree) error {
	if w.Name == "" {
		return nil
	}
	return errors.Join(
		exec(tx, "INSERT OR IGNORE INTO worktrees (name, inside, base, branch, state, copied) VALUES (?, ?, ?, ?, ?, ?)", w.Name, w.Inside, w.Base, w.Branch, w.State, w.Copied),
		exec(tx, "INSERT INTO worktree_users VALUES (?, ?)", conversation, w.Name))
}

// UpdateWorktree stores a Worktree's Branch and State.
func (s *Store) UpdateWorktree(w Worktree) error {
	return s.change(func(tx *sql.Tx) error {
		return exec(tx, "UPDATE worktrees SET branch = ?, state = ? WHERE name = ?", w.Branch, w.State, w.Name)
	})
}

// WithWorktrees returns the conversations that have one.
func (s *Store) WithWorktrees() ([]Conversation, error) { return s.conversations("w.name IS NOT NULL") }

// Projects returns the folders that conversations have as their projects.
func (s *Store) Projects() ([]string, error) {
	projects, err := column[string](s.db, "SELECT DISTINCT project FROM conversations WHERE project != '' AND id"+visible)
	return projects, s.explain(err)
}
