package store

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"unicode/utf8"
)

const maxOperationID = 200

// An operation is a request that must take effect once, however often it is made.
type operation struct {
	id     string // empty if the caller will not repeat it
	digest []byte
}

func newOperation(id string, content ...string) operation {
	hash := sha256.New()
	for _, part := range content {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return operation{id, hash.Sum(nil)}
}

// result returns what the operation made the first time, if it has been done. For a queued prompt the turn is 0.
func (o operation) result(from reader) (conversation string, turn int, err error) {
	if len(o.id) > maxOperationID || !utf8.ValidString(o.id) {
		return "", 0, refuse("an operation id is at most %d bytes of UTF-8", maxOperationID)
	}
	var digest []byte
	var exists bool
	err = from.QueryRow("SELECT digest, conversation, turn, conversation IN (SELECT id FROM conversations) AND conversation"+visible+"FROM operations WHERE id = ?", o.id).
		Scan(&digest, &conversation, &turn, &exists)
	switch {
	case err != nil:
		return "", 0, optional(err)
	case !bytes.Equal(digest, o.digest):
		return "", 0, refuse("the operation id %q has been used for other content", o.id)
	case !exists:
		return "", 0, refuse("the operation %q has been done, and its conversation has since been deleted", o.id)
	}
	return conversation, turn, nil
}

func (o operation) record(tx *sql.Tx, conversation string, turn int) error {
	if o.id == "" {
		return nil
	}
	return exec(tx, "INSERT OR REPLACE INTO operations VALUES (?, ?, ?, ?)", o.id, o.digest, conversation, turn)
}

// A Prompt is a request for a turn.
type Prompt struct {
	Text   string
	Images []Attachment
	// Operation, if set, makes a repeat of the request start no second turn.
	Operation string
	// Fresh leaves the agent's session behind, and starts another.
	Fresh bool
	// Compact has the agent summarise the conversation in place of answering.
	Compact bool
	// Comments go with it, and Appendix has them in words. Neither is a part of the Operation.
	Comments []Comment
	Appendix string
}

// Full is all that the turn has as its prompt.
func (p Prompt) Full() string { return p.Text + p.Appendix }

func (p Prompt) operation(conversation string) operation {
	content := []string{"send", conversation, p.Text}
	for _, image := range p.Images {
		content = append(content, image.Name)
	}
	return newOperation(p.Operation, content...)
}

// MadeBy returns the conversation that an operation made or added to, or "".
func (s *Store) MadeBy(operationID string) (conversation string, err error) {
	err = s.db.QueryRow("SELECT conversation FROM operations WHERE id = ?", operationID).Scan(&conversation)
	return conversation, s.explain(optional(err))
}

// Accepted returns the number of the turn that an earlier try of the prompt
// started, or 0. The same operation id with other content is a [Refusal].
func (s *Store) Accepted(conversation string, p Prompt) (turn int, err error) {
	_, turn, err = p.operation(conversation).result(s.db)
	return turn, s.explain(err)
}
