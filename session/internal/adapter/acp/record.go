package acp

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"turnview/session/internal/files"
)

// The protocol does not tell where an agent keeps a session, so a file of ours stands in for its record.
// It appears with the first prompt, and has a line with the session's id and then one with a record.
// For an agent whose conversation ends with its runtime the file is empty, and goes with that.

// A record is what a later runtime cannot learn from the agent.
type record struct {
	Tokens int `json:"tokens,omitzero"`
	// FirstMode is the one in which the agent began the session, since it resumes in the last.
	FirstMode string `json:"first_mode,omitzero"`
	// Refused is whether the last try to resume has failed.
	Refused bool `json:"refused,omitzero"`
}

func (s *session) newRecordPath() string {
	return filepath.Join(s.options.Home.Folder, "acp-"+strings.ToLower(rand.Text()[:8])+".id")
}

func (s *session) canResume() bool {
	abilities := s.greeting.AgentCapabilities
	return abilities.LoadSession || abilities.SessionCapabilities.Resume != nil
}

func (s *session) hasRecord() bool { return s.CheckRecord(s.native.Record) == nil }

// readRecord keeps the zero record for a file that has only the id, as the first release wrote it.
func (s *session) readRecord() {
	data, _ := os.ReadFile(s.native.Record)
	_, second, _ := bytes.Cut(data, []byte("\n"))
	_ = json.Unmarshal(second, &s.record)
}

func (s *session) writeRecord() error {
	if !s.canResume() && !s.profile.NeverResume {
		return files.Replace(s.native.Record, nil)
	}
	s.record.FirstMode = cmp.Or(s.record.FirstMode, s.choices.firstMode)
	second, _ := json.Marshal(s.record) // it is plain data
	return files.Replace(s.native.Record, fmt.Appendf(nil, "%s\n%s\n", s.native.ID, second))
}

func (s *session) dropVolatileRecord() {
	if info, err := os.Stat(s.native.Record); err == nil && info.Size() == 0 {
		_ = os.Remove(s.native.Record) // the next start tries again
	}
}

// CheckRecord cannot know whether the agent still has the session. A start that finds it gone removes the file.
func (adapter) CheckRecord(path string) error {
	// An agent of the same name with an adapter of its own may have begun the conversation, and its record is not ours to remove.
	if path != "" && filepath.Ext(path) != ".id" {
		return errors.New("it was written by another agent of this name")
	}
	_, err := os.Stat(path)
	return err
}

// Branch always fails, since the protocol cannot cut a session at a turn.
func (a adapter) Branch([]byte) ([]byte, error) {
	return nil, errors.New(a.title + " cannot branch a session")
}
