package codex

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
)

// maxHeader leaves room for the instructions that a header holds.
const maxHeader = 1 << 20

// A header is the first line of a rollout, as Codex calls a thread's file.
type header struct {
	ID, Cwd, Originator, Timestamp string
	// bare is whether the line is the header itself, as in the first format.
	bare bool
	// Source is a string, or an object for a subagent.
	Source any
	// Base is where a fork's earlier lines are.
	Base struct {
		Thread string `json:"thread_id"`
		Bytes  int64  `json:"end_byte_offset"`
	} `json:"history_base"`
}

func parseHeader(line []byte) (header, bool) {
	var first struct {
		Type    string
		Payload header
	}
	if jsonrpc.Loosely(line, &first) != nil {
		return header{}, false
	}
	if first.Type != "" {
		return first.Payload, first.Type == "session_meta" && first.Payload.ID != ""
	}
	h := header{bare: true}
	_ = jsonrpc.Loosely(line, &h) // it has just been read
	_, err := time.Parse(time.RFC3339Nano, h.Timestamp)
	return h, h.ID != "" && err == nil
}

var errNoHeader = errors.New("it does not start as a session of Codex's does")

func readHeader(path string) (header, error) {
	file, err := os.Open(path)
	if err != nil {
		return header{}, err
	}
	defer func() { _ = file.Close() }()
	line, _ := bufio.NewReader(io.LimitReader(file, maxHeader)).ReadBytes('\n')
	if h, ok := parseHeader(bytes.TrimPrefix(line, []byte("\uFEFF"))); ok {
		return h, nil
	}
	return header{}, errNoHeader
}

// CheckRecord reads only the header.
func (Adapter) CheckRecord(path string) error {
	_, err := readHeader(cmp.Or(archived(path), path))
	return err
}

// archived returns where a rollout is if Codex has moved it to its archive, and otherwise "".
func archived(path string) string {
	moved := filepath.Join(home(), "archived_sessions", filepath.Base(path))
	if _, err := os.Stat(moved); err != nil {
		return ""
	}
	return moved
}

// Branch has nothing to change, since a copy becomes a new thread when it is first resumed.
func (Adapter) Branch(record []byte) ([]byte, error) { return record, nil }

// Recognises implements [agent.Importer].
func (Adapter) Recognises(line []byte) bool {
	_, ok := parseHeader(line)
	return ok
}

// rollouts lists the files in Codex's folder that may be threads whose ids match a pattern.
func rollouts(id string) (paths []string) {
	for _, folder := range []string{"sessions/*/*/*", "sessions", "archived_sessions"} {
		names, _ := fs.Glob(os.DirFS(home()), folder+"/rollout-*"+id+".jsonl") // a bad pattern finds nothing
		for _, name := range names {
			paths = append(paths, filepath.Join(home(), name))
		}
	}
	return paths
}

// Sessions leaves out sub-agents' threads, and those of Turnview's own conversations.
// A thread that was rewound has a file from before that too, so only the newest of each counts.
func (Adapter) Sessions() (found []agent.Found, err error) {
	paths := rollouts("")
	slices.SortFunc(paths, func(a, b string) int { return strings.Compare(filepath.Base(b), filepath.Base(a)) }) // the names start with the time
	seen := map[string]bool{}
	for _, path := range paths {
		h, err := readHeader(path)
		_, bySubagent := h.Source.(map[string]any)
		if err == nil && !bySubagent && h.Originator != clientName && !seen[h.ID] {
			seen[h.ID] = true
			found = append(found, agent.Found{Path: path, ID: h.ID, Project: h.Cwd})
		}
	}
	slices.Reverse(found)
	return found, nil
}

// nameOf returns the last name that Codex's index has for a thread.
func nameOf(id string) (name string) {
	index, _ := os.ReadFile(filepath.Join(home(), "session_index.jsonl")) // there is none until a thread has a name
	for line := range bytes.Lines(index) {
		var entry struct {
			ID   string
			Name string `json:"thread_name"`
		}
		if bytes.Contains(line, []byte(id)) && json.Unmarshal(line, &entry) == nil && entry.ID == id {
			name = strings.TrimSpace(entry.Name)
		}
	}
	return name
}
