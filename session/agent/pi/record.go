package pi

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"turnview/session/agent"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/files"
)

// maxHeader is far more than a header needs, and keeps us from reading all of some other file.
const maxHeader = 64 << 10

// A header is the first line of a session file.
type header struct{ Type, ID, Cwd string }

func parseHeader(line []byte) (h header, ok bool) {
	ok = json.Unmarshal(line, &h) == nil && h.Type == "session" && h.ID != ""
	return h, ok
}

var errNoHeader = errors.New("it does not start as a session of Pi's does")

func readHeader(path string) (header, error) {
	file, err := os.Open(path)
	if err != nil {
		return header{}, err
	}
	defer func() { _ = file.Close() }()
	for lines := bufio.NewScanner(io.LimitReader(file, maxHeader)); lines.Scan(); {
		if line := bytes.Trim(lines.Bytes(), " \t\r\uFEFF"); len(line) > 0 {
			if h, ok := parseHeader(line); ok {
				return h, nil
			}
			break
		}
	}
	return header{}, errNoHeader
}

// CheckRecord reads only the header, since Pi passes over any other line that is bad.
func (Adapter) CheckRecord(path string) error {
	_, err := readHeader(path)
	return err
}

// relocate makes our own record name the working folder. Pi runs in the one
// that the header names, which is gone if the store has been moved.
func relocate(record, dir string) error {
	if h, err := readHeader(record); err != nil || h.Cwd == dir {
		return nil // an empty record has no header yet
	}
	data, err := os.ReadFile(record)
	if err != nil {
		return err
	}
	if data, err = withHeader(data, "cwd", dir); err != nil {
		return err
	}
	return files.Replace(record, data)
}

func withHeader(record []byte, field, value string) ([]byte, error) {
	first, rest, _ := bytes.Cut(record, []byte{'\n'})
	var fields map[string]any
	if _, ok := parseHeader(first); !ok || json.Unmarshal(first, &fields) != nil {
		return nil, errNoHeader
	}
	fields[field] = value
	first, err := json.Marshal(fields)
	return bytes.Join([][]byte{first, rest}, []byte{'\n'}), err
}

// Branch gives the copy an id of its own, as Pi's own fork does.
func (Adapter) Branch(record []byte) ([]byte, error) {
	return withHeader(record, "id", strings.ToLower(rand.Text()))
}

// Recognises implements [agent.Importer].
func (Adapter) Recognises(line []byte) bool {
	_, ok := parseHeader(line)
	return ok
}

// Sessions looks in Pi's usual folder, and in one that its environment or settings name.
func (Adapter) Sessions() (found []agent.Found, err error) {
	var settings struct{ SessionDir string }
	if data, err := os.ReadFile(filepath.Join(agentDir(), "settings.json")); err == nil {
		_ = json.Unmarshal(data, &settings) // Pi itself reports bad settings
	}
	seen := map[string]bool{}
	for _, dir := range []string{filepath.Join(agentDir(), "sessions"), os.Getenv("PI_CODING_AGENT_SESSION_DIR"), settings.SessionDir} {
		// A relative one is inside each project, where we cannot look for it.
		if !filepath.IsAbs(dir) && !strings.HasPrefix(dir, "~") {
			continue
		}
		for _, pattern := range []string{"*.jsonl", "*/*.jsonl"} {
			names, problem := fs.Glob(os.DirFS(install.Absolute(dir)), pattern)
			err = errors.Join(err, problem)
			for _, name := range names {
				path := filepath.Join(install.Absolute(dir), name)
				if h, err := readHeader(path); err == nil && !seen[path] {
					found, seen[path] = append(found, agent.Found{Path: path, ID: h.ID, Project: h.Cwd}), true
				}
			}
		}
	}
	return found, err
}
