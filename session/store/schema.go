package store

import (
	"database/sql"
	"fmt"
	"math"
	"strings"
)

// applicationID is "TnVw", which tells our file from any other SQLite database.
const applicationID = 0x546E5677

// migrations[n] takes a store from version n to n+1. A released one never changes.
var migrations = []string{version1, version2}

// docs/storage.md explains each table. Times are Unix milliseconds.
const version1 = `
CREATE TABLE conversations (
	id TEXT PRIMARY KEY,
	name TEXT NOT NULL,
	agent TEXT NOT NULL, model TEXT NOT NULL, effort TEXT NOT NULL, project TEXT NOT NULL, access TEXT NOT NULL,
	left_out TEXT NOT NULL,
	created INTEGER NOT NULL, updated INTEGER NOT NULL,
	archived INTEGER NOT NULL DEFAULT 0,
	native_id TEXT NOT NULL DEFAULT '', record TEXT NOT NULL DEFAULT '',
	origin TEXT NOT NULL DEFAULT '', edition INTEGER NOT NULL DEFAULT 0,
	tokens INTEGER NOT NULL DEFAULT 0, cost REAL NOT NULL DEFAULT 0,
	context INTEGER NOT NULL DEFAULT 0, context_window INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX conversations_by_origin ON conversations (origin);

CREATE TABLE turns (
	id INTEGER PRIMARY KEY,
	conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
	number INTEGER NOT NULL,
	started INTEGER NOT NULL, duration INTEGER NOT NULL,
	status TEXT NOT NULL, cause TEXT NOT NULL, delivery TEXT NOT NULL,
	fresh INTEGER NOT NULL, model TEXT NOT NULL,
	mark_record TEXT NOT NULL, mark_lines INTEGER NOT NULL,
	UNIQUE (conversation, number)
) STRICT;
CREATE INDEX fresh_turns ON turns (conversation, number) WHERE fresh;

CREATE TABLE items (
	id INTEGER PRIMARY KEY AUTOINCREMENT,
	turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
	position INTEGER NOT NULL,
	kind TEXT NOT NULL, tool TEXT NOT NULL, subject TEXT NOT NULL, result TEXT NOT NULL,
	UNIQUE (turn, position)
) STRICT;

CREATE TABLE pieces (
	id INTEGER PRIMARY KEY,
	item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
	text TEXT NOT NULL
) STRICT;
CREATE INDEX pieces_by_item ON pieces (item);

CREATE VIRTUAL TABLE search USING fts5 (grams, content = '', contentless_delete = 1, detail = none, tokenize = ascii);
CREATE TABLE unindexed (item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE) STRICT;
CREATE TRIGGER item_added AFTER INSERT ON items WHEN new.kind IN ('prompt', 'answer', 'tool', 'steer') BEGIN
	INSERT INTO unindexed VALUES (new.id);
END;
CREATE TRIGGER item_deleted AFTER DELETE ON items BEGIN
	DELETE FROM search WHERE rowid = old.id;
END;

CREATE TABLE operations (id TEXT PRIMARY KEY, digest BLOB NOT NULL, conversation TEXT NOT NULL, turn INTEGER NOT NULL) STRICT;

CREATE TABLE holders (
	conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
	who TEXT NOT NULL, runtime INTEGER NOT NULL
) STRICT;

CREATE TABLE drafts (
	conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
	operation TEXT NOT NULL, typed TEXT NOT NULL, images TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE TABLE pastes (
	conversation TEXT NOT NULL REFERENCES drafts ON DELETE CASCADE,
	position INTEGER NOT NULL, text TEXT NOT NULL,
	PRIMARY KEY (conversation, position)
) STRICT;

CREATE TABLE places (
	conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
	turn INTEGER NOT NULL, block TEXT NOT NULL, line INTEGER NOT NULL, offset INTEGER NOT NULL
) STRICT;

CREATE TABLE projects (
	path TEXT PRIMARY KEY, used INTEGER NOT NULL, trusted INTEGER NOT NULL DEFAULT 0, access TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE TABLE grants (
	conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE, key TEXT NOT NULL,
	PRIMARY KEY (conversation, key)
) STRICT;
CREATE TRIGGER access_changed AFTER UPDATE ON conversations WHEN new.access != old.access OR new.project != old.project BEGIN
	DELETE FROM grants WHERE conversation = new.id;
END;

CREATE TABLE window (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
CREATE TABLE launches (id INTEGER PRIMARY KEY AUTOINCREMENT, request TEXT NOT NULL) STRICT;

CREATE TABLE revision (number INTEGER NOT NULL) STRICT;
INSERT INTO revision VALUES (0);
`

// Version 2 changes no row of a conversation, so the migration takes no longer for a large store,
// and a store of version 1 can be read through stand-ins for the new tables.
const version2 = tablesOfVersion2 + `
DROP TRIGGER item_deleted;
-- With its pages gone, dropping the old index takes no time. See leaveOldIndex.
ALTER TABLE search_data RENAME TO old_index;
DROP TABLE search;
CREATE INDEX turns_by_shard ON shard_turns (shard);
CREATE INDEX queue_by_conversation ON queue (conversation);
CREATE INDEX undos_by_conversation ON undos (conversation);
CREATE INDEX branches_by_tree ON branches (tree);
CREATE INDEX comments_by_turn ON comments (turn);
CREATE INDEX users_by_worktree ON worktree_users (worktree);
CREATE UNIQUE INDEX rules_by_owner ON rules (project, ifnull(conversation, ''), words);
CREATE TRIGGER rules_ended AFTER UPDATE OF access, project ON conversations WHEN new.access != old.access OR new.project != old.project BEGIN
	DELETE FROM rules WHERE conversation = new.id;
END;
CREATE TRIGGER worktree_left AFTER DELETE ON worktree_users BEGIN
	DELETE FROM worktrees WHERE name = old.worktree AND name NOT IN (SELECT worktree FROM worktree_users);
END;
CREATE TRIGGER project_changed AFTER UPDATE OF project ON conversations WHEN new.project != old.project BEGIN
	DELETE FROM worktree_users WHERE conversation = new.id AND (new.project = '' OR worktree IN (SELECT name FROM worktrees WHERE state = 'wanted'));
END;
CREATE TRIGGER turn_not_completed AFTER UPDATE OF status ON turns WHEN new.status NOT IN ('running', 'completed') BEGIN
	UPDATE queue SET held = TRUE WHERE conversation = new.conversation;
END;
`

const tablesOfVersion2 = `
CREATE TABLE queue (
	id INTEGER PRIMARY KEY,
	conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
	operation TEXT NOT NULL UNIQUE, text TEXT NOT NULL, images TEXT NOT NULL,
	fresh INTEGER NOT NULL, compact INTEGER NOT NULL, held INTEGER NOT NULL DEFAULT 0, parked INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE TABLE runners (conversation TEXT PRIMARY KEY REFERENCES holders ON DELETE CASCADE, process INTEGER NOT NULL) STRICT;
CREATE TABLE questions (conversation TEXT PRIMARY KEY REFERENCES holders ON DELETE CASCADE, title TEXT NOT NULL) STRICT;
CREATE TABLE forks (
	conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
	parent TEXT NOT NULL, parent_turn INTEGER NOT NULL, retold INTEGER NOT NULL
) STRICT;
CREATE TABLE goals (conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE, objective TEXT NOT NULL, state TEXT NOT NULL) STRICT;
CREATE TABLE allowances (agent TEXT PRIMARY KEY, limits TEXT NOT NULL) STRICT;
CREATE TABLE readings (conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE, reader INTEGER NOT NULL, turns INTEGER NOT NULL) STRICT;
CREATE TABLE hidden (conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE) STRICT;
CREATE TABLE agent_turns (turn INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE) STRICT;
CREATE TABLE pins (conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE) STRICT;
CREATE TABLE modes (conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE, mode TEXT NOT NULL) STRICT;
CREATE TABLE chips (conversation TEXT PRIMARY KEY REFERENCES drafts ON DELETE CASCADE, places TEXT NOT NULL) STRICT;
CREATE TABLE stale_index (last_item INTEGER NOT NULL) STRICT;
INSERT INTO stale_index SELECT ifnull(max(id), 0) FROM items;
CREATE TABLE shards (id INTEGER PRIMARY KEY AUTOINCREMENT, first_item INTEGER NOT NULL, last_item INTEGER NOT NULL, weight INTEGER NOT NULL) STRICT;
CREATE TABLE shard_members (shard INTEGER PRIMARY KEY REFERENCES shards ON DELETE CASCADE, members BLOB NOT NULL) STRICT;
CREATE TABLE shard_groups (id INTEGER PRIMARY KEY, postings BLOB NOT NULL) STRICT;
CREATE TABLE shard_turns (
	turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE, shard INTEGER NOT NULL REFERENCES shards ON DELETE CASCADE,
	PRIMARY KEY (turn, shard)
) STRICT, WITHOUT ROWID;
CREATE TABLE call_times (item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE, began INTEGER NOT NULL, ended INTEGER NOT NULL) STRICT;
CREATE TABLE undos (
	id INTEGER PRIMARY KEY,
	conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
	turn INTEGER NOT NULL, after_turn INTEGER NOT NULL, record TEXT NOT NULL, finished INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE TABLE undone (
	turn INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
	extent TEXT NOT NULL, files TEXT NOT NULL, told TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE TABLE worktrees (name TEXT PRIMARY KEY, inside TEXT NOT NULL, base TEXT NOT NULL, branch TEXT NOT NULL, state TEXT NOT NULL, copied INTEGER NOT NULL) STRICT;
CREATE TABLE worktree_users (
	conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
	worktree TEXT NOT NULL REFERENCES worktrees ON DELETE CASCADE
) STRICT;
CREATE TABLE rules (project TEXT NOT NULL, conversation TEXT REFERENCES conversations ON DELETE CASCADE, words TEXT NOT NULL) STRICT;
CREATE TABLE branches (conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE, tree TEXT NOT NULL) STRICT;
CREATE TABLE contests (conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE, contest TEXT NOT NULL) STRICT;
CREATE TABLE comments (
	name TEXT NOT NULL, conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
	path BLOB NOT NULL, text TEXT NOT NULL, anchor BLOB NOT NULL, turn INTEGER REFERENCES turns ON DELETE CASCADE, behind TEXT NOT NULL DEFAULT '',
	UNIQUE (conversation, name)
) STRICT;
CREATE TABLE reviewed (
	conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE, path BLOB NOT NULL,
	present INTEGER NOT NULL, link INTEGER NOT NULL, mode INTEGER NOT NULL, content BLOB,
	UNIQUE (conversation, path)
) STRICT;
CREATE TABLE asides (
	id INTEGER PRIMARY KEY, conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE, text TEXT NOT NULL, notice TEXT NOT NULL, turn INTEGER
) STRICT;
CREATE TABLE item_details (
	item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
	action TEXT NOT NULL, cause TEXT NOT NULL, exit_status INTEGER NOT NULL, parent INTEGER NOT NULL
) STRICT;
`

// standIns returns the statements that let a connection read a store which cannot be migrated.
func standIns(version int) []string {
	if version > 1 {
		return nil
	}
	return []string{
		"PRAGMA temp_store = memory", strings.ReplaceAll(tablesOfVersion2, "CREATE TABLE", "CREATE TEMP TABLE"),
		// An older Turnview may go on adding items, which search has to read too.
		fmt.Sprint("UPDATE stale_index SET last_item = ", int64(math.MaxInt64)),
	}
}

// migrate is one transaction, so a failure or a crash leaves the old version whole.
func (s *Store) migrate(from int) error {
	return s.write(func(tx *sql.Tx) error {
		for _, step := range s.migrations[from:] {
			if err := exec(tx, step); err != nil {
				return err
			}
		}
		return exec(tx, fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, len(s.migrations)))
	})
}
