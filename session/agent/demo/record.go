package demo

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"turnview/session/agent"
)

// A record is all that the demo remembers.
type record struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Previous string `json:"previous"`
}

type session struct {
	record record
	// path is the record's, and empty for a conversation that is not stored.
	path             string
	live             bool
	reads, readLimit int
}

// Open starts or resumes a conversation.
func (Adapter) Open(options agent.Options) (agent.Session, error) {
	s := &session{readLimit: options.SampleReads, path: options.Resume.Record}
	if s.path != "" {
		return s, load(s.path, &s.record)
	}
	if s.record.ID = cmp.Or(options.Resume.ID, rand.Text()); options.Home.Folder != "" {
		s.path = filepath.Join(options.Home.Folder, "demo.json")
	}
	return s, nil
}

// CheckRecord reads the whole file, which is small.
func (Adapter) CheckRecord(path string) error { return load(path, &record{}) }

func load(path string, into *record) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// save replaces the file in one step, so that a crash leaves the old record or the new.
func (s *session) save() error {
	if s.path == "" {
		return nil
	}
	data, err := json.Marshal(s.record)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(s.path), 0o700), os.WriteFile(s.path+".new", data, 0o600)); err != nil {
		return err
	}
	return os.Rename(s.path+".new", s.path)
}

func (s *session) Start(context.Context, agent.Turn) error {
	s.live = true
	return s.save()
}

func (s *session) SetName(_ context.Context, name string) error {
	if name == s.record.Name {
		return nil
	}
	s.record.Name = name
	return s.save()
}

func (s *session) Native() agent.Native        { return agent.Native{ID: s.record.ID, Record: s.path} }
func (s *session) Live() bool                  { return s.live }
func (s *session) HasJobs() bool               { return false }
func (s *session) Stop(context.Context)        { s.live = false }
func (s *session) Close(context.Context) error { return nil }
