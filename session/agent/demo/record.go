package demo

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"turnview/session/agent"
)

// A record is all that the demo remembers. Each line of its file sets some of the fields.
type record struct {
	ID       string `json:"id,omitempty"`
	Name     string `json:"name,omitempty"`
	Previous string `json:"previous,omitempty"`
}

type session struct {
	record record
	// path is the record's, and empty for a conversation that is not stored.
	path             string
	proposed         string
	live             bool
	reads, readLimit int
	restricted       bool
	// remindAt is when the demo will begin a turn of its own, or zero.
	remindAt time.Time
}

// Open starts or resumes a conversation.
func (Adapter) Open(options agent.Options) (agent.Session, error) {
	s := &session{readLimit: options.SampleReads, restricted: options.NoRetries, path: options.Resume.Record}
	if s.path != "" {
		return s, load(s.path, &s.record)
	}
	if s.proposed = cmp.Or(options.Resume.ID, rand.Text()); options.Home.Folder != "" {
		s.path = filepath.Join(options.Home.Folder, "demo-"+strings.ToLower(rand.Text()[:8])+".jsonl")
	}
	return s, nil
}

// CheckRecord reads the whole file, which is small.
func (Adapter) CheckRecord(path string) error { return load(path, &record{}) }

// Branch gives the copy an id of its own.
func (Adapter) Branch(lines []byte) ([]byte, error) {
	return fmt.Appendf(lines, "{\"id\":%q}\n", rand.Text()), nil
}

func load(path string, into *record) error {
	data, err := os.ReadFile(path)
	for line := range bytes.Lines(data) {
		_ = json.Unmarshal(line, into) // a crash may have torn one
	}
	if err == nil && into.ID == "" {
		return errors.New("it is not a record of the demo's")
	}
	return err
}

func (s *session) add(change record) error {
	line, err := json.Marshal(change)
	if err = errors.Join(err, json.Unmarshal(line, &s.record)); err != nil || s.path == "" {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(s.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

func (s *session) Start(context.Context, agent.Turn) error {
	if s.live = true; s.record.ID != "" {
		return nil
	}
	return s.add(record{ID: s.proposed})
}

func (s *session) SetName(_ context.Context, name string) error {
	if name == s.record.Name {
		return nil
	}
	return s.add(record{Name: name})
}

func (s *session) Native() agent.Native        { return agent.Native{ID: s.record.ID, Record: s.path} }
func (s *session) Live() bool                  { return s.live }
func (s *session) HasJobs() bool               { return !s.remindAt.IsZero() }
func (s *session) Stop(context.Context)        { s.live, s.remindAt = false, time.Time{} }
func (s *session) Close(context.Context) error { return nil }
