package acp

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"turnview/session/internal/files"
)

// The protocol does not tell where an agent keeps a session, so a file of ours stands in for its record.
// It appears with the first prompt and holds the session's id. For an agent that
// cannot resume it is empty, and so volatile, and it goes with the runtime.

func (s *session) newRecordPath() string {
	return filepath.Join(s.options.Home.Folder, "acp-"+strings.ToLower(rand.Text()[:8])+".id")
}

func (s *session) canResume() bool {
	return s.abilities.LoadSession || s.abilities.SessionCapabilities.Resume != nil
}

func (s *session) hasRecord() bool { return s.CheckRecord(s.native.Record) == nil }

func (s *session) writeRecord() error {
	switch {
	case s.hasRecord():
		return nil
	case s.canResume():
		return files.Replace(s.native.Record, []byte(s.native.ID+"\n"))
	default:
		return files.Replace(s.native.Record, nil)
	}
}

func (s *session) dropVolatileRecord() {
	if info, err := os.Stat(s.native.Record); err == nil && info.Size() == 0 {
		_ = os.Remove(s.native.Record) // the next start tries again
	}
}

// CheckRecord cannot know whether the agent still has the session. A start that finds it gone removes the file.
func (Adapter) CheckRecord(path string) error {
	// A built-in agent of the same name may have begun the conversation, and its record is not ours to remove.
	if path != "" && filepath.Ext(path) != ".id" {
		return errors.New("it was written by another agent of this name")
	}
	_, err := os.Stat(path)
	return err
}

// Branch always fails, since the protocol cannot cut a session at a turn.
func (a Adapter) Branch([]byte) ([]byte, error) {
	return nil, errors.New(a.Name + " cannot branch a session")
}
