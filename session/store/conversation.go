package store

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"turnview/session/agent"
)

// Choices are what a conversation was set up with. Each may be empty for its default.
type Choices struct {
	Agent, Model, Effort, Project, Access string
	// Without names, a line each, the extensions and servers that are not to load.
	Without string
	// Mode is one of the agent's own.
	Mode string
}

// A Conversation is what is known of one, apart from its turns.
type Conversation struct {
	// Name is empty until the person or the first prompt gives one.
	ID, Name string
	// Opening is the start of the unsent prompt of a conversation that has no name yet.
	Opening string
	Choices
	Created, Updated time.Time
	Archived         bool
	Native           agent.Native
	Usage            agent.Usage
	// Trusted is whether the project is.
	Trusted bool
	// Durable is whether the agent's own record is there now.
	Durable bool
	// Edition changes when turns that have ended do, as by an import or an undo.
	Edition int

	Turns int
	// Last is the status of the last turn, and LastModel its model.
	Last      Status
	LastModel string
	// SessionStart is the first turn of the native session, and Prompted whether
	// that session has received a prompt.
	SessionStart int
	Prompted     bool

	Goal Goal
	// LastImported is whether the last turn was held elsewhere, and read from its agent's session.
	LastImported bool
	// Runner is the process id of the Writer if that is a runner, and otherwise 0.
	Runner int
	// Holder describes the Writer, if there is one, and Resident is whether it has a runtime.
	Holder   string
	Resident bool

	// Waiting is the title of the question that waits for an answer, if one does.
	Waiting string
	// Queued counts the prompts in the queue, and Held those of them that wait for the person.
	Queued, Held int
	// Parent is the conversation that this one was forked from, after ParentTurn. It may have been deleted since.
	Parent     string
	ParentTurn int
	// Retold is whether a fork goes on from our transcript, with no question, if the agent has no record of it.
	Retold bool
	// Tree is the same for all the branches of a conversation, and Contest for all the tries at one prompt. Either may be empty.
	Tree, Contest string
	// Comments counts those that wait for the next prompt.
	Comments int
	// Folder is where the agent works: its worktree, or the project, or else a scratch folder.
	Folder   string
	Worktree Worktree
	// Pinned keeps it at the top of the list.
	Pinned bool
}

// A Goal is what the agent begins turns for. The zero Goal is none.
type Goal struct {
	Objective string
	// State is never active with no Writer, since the next runtime pauses the goal.
	State agent.GoalState
}

// A State is what a conversation is doing.
type State string

// A conversation is a Draft until its first prompt, and Busy during a turn.
// Between turns it is Dormant if only the agent's record carries it, and otherwise Idle.
const (
	Draft   State = "draft"
	Idle    State = "idle"
	Busy    State = "busy"
	Dormant State = "dormant"
)

// State never calls a conversation Dormant that has no record to wake from.
func (c Conversation) State() State {
	switch {
	case c.Turns == 0:
		return Draft
	case c.Last == Running:
		return Busy
	case c.Durable && !c.Resident:
		return Dormant
	default:
		return Idle
	}
}

// Persistence is "durable" or "volatile".
func (c Conversation) Persistence() string {
	if c.Durable {
		return "durable"
	}
	return "volatile"
}

// NewID returns an id for a conversation or an operation.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }

// Create adds a draft and returns its id. The name and the operation's id may be empty.
func (s *Store) Create(operationID, name string, choices Choices) (id string, err error) {
	return s.CreateIn(operationID, name, choices, Worktree{})
}

// CreateIn is Create for a conversation that is to have a Worktree, unless that is zero.
func (s *Store) CreateIn(operationID, name string, choices Choices, w Worktree) (id string, err error) {
	if name != "" {
		if name, err = CheckName(name); err != nil {
			return "", err
		}
	}
	content := []string{"create", name, choices.Agent, choices.Model, choices.Effort, choices.Project, choices.Access}
	if w.Name != "" {
		content = append(content, "worktree from "+w.Base)
	}
	if choices.Mode != "" {
		content = append(content, "in the mode "+choices.Mode)
	}
	op := newOperation(operationID, content...)
	err = s.change(func(tx *sql.Tx) (err error) {
		if id, _, err = op.result(tx); err != nil || id != "" {
			return err
		}
		id = NewID()
		if err := insertConversation(tx, Conversation{ID: id, Name: name, Choices: choices, Created: time.Now(), Updated: time.Now()}); err != nil {
			return err
		}
		return errors.Join(useWorktree(tx, id, w), op.record(tx, id, 0))
	})
	return id, err
}

func insertConversation(tx *sql.Tx, c Conversation) error {
	err := exec(tx, `INSERT INTO conversations (id, name, agent, model, effort, project, access, left_out, created, updated, archived)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		c.ID, c.Name, c.Agent, c.Model, c.Effort, c.Project, c.Access, c.Without, c.Created.UnixMilli(), c.Updated.UnixMilli(), c.Archived)
	if err != nil {
		return err
	}
	return setMode(tx, c.ID, c.Mode)
}

func setMode(tx *sql.Tx, id, mode string) error {
	if mode == "" {
		return exec(tx, "DELETE FROM modes WHERE conversation = ?", id)
	}
	return exec(tx, "INSERT OR REPLACE INTO modes VALUES (?, ?)", id, mode)
}

// List returns every conversation, archived ones too, the most recently used first.
func (s *Store) List() ([]Conversation, error) { return s.conversations("TRUE") }

// Get returns one conversation.
func (s *Store) Get(id string) (Conversation, error) {
	found, err := s.conversations("c.id = ?", id)
	if err != nil {
		return Conversation{}, err
	} else if len(found) == 0 {
		return Conversation{}, unknown(id)
	}
	return found[0], nil
}

func unknown(id string) error { return refuse("there is no conversation %.40q", id) }

func (s *Store) conversations(condition string, args ...any) (list []Conversation, err error) {
	abandoned := s.recoverAbandoned()
	var c Conversation
	var created, updated int64
	err = each(s.db, `
		SELECT c.id, c.name, agent, c.model, effort, project, access, left_out, created, updated, archived, native_id, record, edition,
			tokens, cost, context, context_window, project IN (SELECT path FROM projects WHERE trusted),
			ifnull(last.number, 0), ifnull(last.status, ''), ifnull(last.model, ''), session_start,
			EXISTS (SELECT 1 FROM turns WHERE conversation = c.id AND number >= session_start AND delivery = 'received'),
			ifnull(who, ''), ifnull(process, 0), ifnull(objective, ''), ifnull(goals.state, ''), ifnull(last.number <= readings.turns, FALSE),
			ifnull(runtime, 0), ifnull(title, ''), ifnull(queued, 0), ifnull(held, 0), ifnull(parent, ''), ifnull(parent_turn, 0),
			iif(c.name = '', ifnull((SELECT substr(typed, 1, 200) FROM drafts WHERE conversation = c.id), ''), ''), c.id IN (SELECT conversation FROM pins),
			ifnull(w.name, ''), ifnull(inside, ''), ifnull(base, ''), ifnull(branch, ''), ifnull(w.state, ''), ifnull(copied, FALSE),
			ifnull((SELECT mode FROM modes WHERE conversation = c.id), ''), ifnull(retold, FALSE),
			ifnull((SELECT tree FROM branches WHERE conversation = c.id), ''), ifnull((SELECT contest FROM contests WHERE conversation = c.id), ''),
			(SELECT count(*) FROM comments WHERE conversation = c.id AND `+waits+`)
		FROM (SELECT rowid, *, (SELECT ifnull(max(number), 1) FROM turns WHERE conversation = conversations.id AND fresh) AS session_start FROM conversations) c
		LEFT JOIN turns last ON last.conversation = c.id AND last.number = (SELECT max(number) FROM turns WHERE conversation = c.id)
		LEFT JOIN holders ON holders.conversation = c.id
		LEFT JOIN runners ON runners.conversation = c.id
		LEFT JOIN goals ON goals.conversation = c.id
		LEFT JOIN readings ON readings.conversation = c.id
		LEFT JOIN questions ON questions.conversation = c.id
		LEFT JOIN worktree_users u ON u.conversation = c.id
		LEFT JOIN worktrees w ON w.name = u.worktree
		LEFT JOIN forks ON forks.conversation = c.id
		LEFT JOIN (SELECT conversation, count(*) AS queued, sum(held) AS held FROM queue GROUP BY conversation) q ON q.conversation = c.id
		WHERE c.id`+visible+`AND `+condition+` ORDER BY updated DESC, c.rowid DESC`, args,
		[]any{
			&c.ID, &c.Name, &c.Agent, &c.Model, &c.Effort, &c.Project, &c.Access, &c.Without, &created, &updated, &c.Archived, &c.Native.ID, &c.Native.Record, &c.Edition,
			&c.Usage.Tokens, &c.Usage.Cost, &c.Usage.Context, &c.Usage.Window, &c.Trusted,
			&c.Turns, &c.Last, &c.LastModel, &c.SessionStart, &c.Prompted, &c.Holder, &c.Runner, &c.Goal.Objective, &c.Goal.State, &c.LastImported,
			&c.Resident, &c.Waiting, &c.Queued, &c.Held, &c.Parent, &c.ParentTurn, &c.Opening, &c.Pinned,
			&c.Worktree.Name, &c.Worktree.Inside, &c.Worktree.Base, &c.Worktree.Branch, &c.Worktree.State, &c.Worktree.Copied,
			&c.Mode, &c.Retold, &c.Tree, &c.Contest, &c.Comments,
		}, func() {
			c.Created, c.Updated, c.Durable = time.UnixMilli(created), time.UnixMilli(updated), false
			if c.Native.Record != "" {
				c.Native.Record = s.located(c.ID, c.Native.Record)
				info, err := os.Stat(c.Native.Record)
				c.Durable = err == nil && info.Size() > 0
			}
			if abandoned[c.ID] {
				c.Holder, c.Resident, c.Waiting = "", false, ""
				c.Runner = 0
				c.Last = c.Last.abandoned()
				c.Held = c.Queued
			}
			if noRuntime := c.Holder == "" || !c.Resident && c.Last != Running; noRuntime && c.Goal.State == agent.GoalActive {
				c.Goal.State = agent.GoalPaused
			}
			c.Folder = c.Project
			switch {
			case c.Worktree.Name != "":
				c.Folder = filepath.Join(s.WorktreeRoot(c.Worktree), c.Worktree.Inside)
			case c.Project == "" && s.dir != "":
				c.Folder = filepath.Join(s.folder(c.ID), "work")
			}
			list = append(list, c)
		})
	return list, s.explain(err)
}

// folder is where the agent keeps its record of a conversation. It is empty in memory.
func (s *Store) folder(id string) string {
	if s.dir == "" {
		return ""
	}
	return filepath.Join(s.dir, "conversations", id)
}

func (s *Store) update(id, assignments string, values ...any) error {
	return s.change(updating(id, assignments, values...))
}

func updating(id, assignments string, values ...any) writeFunc {
	return func(tx *sql.Tx) error {
		result, err := tx.Exec("UPDATE conversations SET "+assignments+" WHERE id = ? AND id"+visible, append(values, id)...)
		if err != nil {
			return err
		}
		if changed, err := result.RowsAffected(); err != nil || changed > 0 {
			return err
		}
		return unknown(id)
	}
}

// Rename names all of a conversation's branches, and needs no Writer. The agent learns of the name when it next runs.
func (s *Store) Rename(id, name string) error {
	name, err := CheckName(name)
	if err != nil {
		return err
	}
	return s.change(func(tx *sql.Tx) error {
		return errors.Join(updating(id, "name = ?", name)(tx), exec(tx, "UPDATE conversations SET name = ? WHERE id"+inTree, name, id, id))
	})
}

// SetArchived puts a conversation away, or brings it back. A prompt brings it back too.
func (s *Store) SetArchived(id string, archived bool) error {
	return s.update(id, "archived = ?", archived)
}

// SetPinned keeps a conversation and its branches at the top of the list, or lets them go.
func (s *Store) SetPinned(id string, pinned bool) error {
	return s.change(func(tx *sql.Tx) error {
		if !pinned {
			return exec(tx, "DELETE FROM pins WHERE conversation"+inTree, id, id)
		}
		return exec(tx, "INSERT OR IGNORE INTO pins SELECT id FROM conversations WHERE id"+inTree, id, id)
	})
}

// Choose changes a conversation's choices, which its Writer takes up at the next prompt.
func (s *Store) Choose(id string, c Choices) error {
	update := updating(id, "agent = ?, model = ?, effort = ?, project = ?, access = ?, left_out = ?, updated = ?",
		c.Agent, c.Model, c.Effort, c.Project, c.Access, c.Without, time.Now().UnixMilli())
	return s.change(func(tx *sql.Tx) error {
		if err := update(tx); err != nil {
			return err
		}
		return setMode(tx, id, c.Mode)
	})
}

// ChooseMode changes that choice alone.
func (s *Store) ChooseMode(id, mode string) error {
	return s.change(func(tx *sql.Tx) error { return setMode(tx, id, mode) })
}
