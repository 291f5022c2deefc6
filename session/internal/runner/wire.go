// Package runner puts an engine behind a socket that only this user can open, and
// connects clients to it. A runner is a detached process that does nothing else.
//
// Each side writes JSON, one value a line. The first is a greeting. After it the client
// sends [engine.Request]s and gets [engine.Update]s. Unknown fields and types are ignored.
package runner

import (
	"encoding/json"
	"io"
	"path/filepath"
	"time"

	"turnview/session/internal/engine"
	"turnview/session/store"
)

// version goes up only for a change that an older program would misread.
const version = 1

const (
	// greetingWait bounds the wait for the other side's greeting.
	greetingWait = 10 * time.Second
	// maxGreeting and maxRequest bound a client's lines. A request has room for a prompt and its images.
	maxGreeting = 4 << 10
	maxRequest  = 64 << 20
)

type greeting struct {
	Version int `json:"turnview"`
	// Process is the holder's id, and Role the client's.
	Process int `json:"process,omitzero"`
	engine.Role
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// address returns the file by which a conversation's holder is found.
func address(s *store.Store, conversation string) string {
	return filepath.Join(filepath.Dir(s.Path()), "sockets", conversation)
}
