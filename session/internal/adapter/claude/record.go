package claude

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/google/uuid"

	"turnview/session/agent"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/adapter/jsonrpc"
	"turnview/session/internal/files"
	"turnview/session/internal/keeper"
	"turnview/session/internal/lines"
)

// A new session's transcript is in Claude Code's own folder. That of a fork or an
// import is in the conversation's, since Claude Code goes on in whichever file it is given.

func configFolder() string {
	return install.Absolute(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), "~/.claude"))
}

func projectsFolder() string { return filepath.Join(configFolder(), "projects") }

var notInFolderNames = regexp.MustCompile(`[^a-zA-Z0-9]`)

// locate finds a transcript that is not where it was expected. Claude Code shortens the name of a deep folder in a way of its own.
func locate(path string) string {
	if files.Exists(path) || filepath.Dir(filepath.Dir(path)) != projectsFolder() {
		return path
	}
	names, _ := fs.Glob(os.DirFS(projectsFolder()), "*/"+filepath.Base(path)) // the name is an id, so the pattern is sound
	if len(names) == 0 {
		return path
	}
	return filepath.Join(projectsFolder(), names[0])
}

// prepareRecord returns the arguments that begin the session or go on with it.
func (s *session) prepareRecord() ([]string, error) {
	s.native.Record = locate(s.native.Record)
	_, err := readHeader(s.native.Record)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, errNoMessage):
		id := uuid.NewString()
		// Claude Code refuses an id that has a file, even one with no message in it.
		s.native = agent.Native{ID: id, Record: filepath.Join(projectsFolder(), notInFolderNames.ReplaceAllString(s.folder, "-"), id+".jsonl")}
		return []string{"--session-id", id}, nil
	case err != nil:
		return nil, err
	case filepath.Base(s.native.Record) != s.native.ID+".jsonl":
		if err := s.adoptCopy(); err != nil {
			return nil, err
		}
	}
	return []string{"--resume", s.native.Record}, nil
}

// adoptCopy makes a session of its own out of a copy, in a file that is named after its id, as Claude Code needs it to be.
func (s *session) adoptCopy() error {
	copied, err := os.ReadFile(s.native.Record)
	if err != nil {
		return err
	}
	id := uuid.NewString()
	var adopted []byte
	for data := range bytes.Lines(copied) {
		var h header
		_ = jsonrpc.Loosely(data, &h) // Claude Code passes over a bad line
		if h.SessionID != "" {
			data = bytes.ReplaceAll(data, []byte(`"`+h.SessionID+`"`), []byte(`"`+id+`"`))
		}
		// That line would take Claude Code back to a worktree of its own.
		if h.Type != "worktree-state" {
			adopted = append(adopted, data...)
		}
	}
	path := filepath.Join(s.options.Home.Folder, id+".jsonl")
	if err := files.Replace(path, adopted); err != nil {
		return err
	}
	s.native = agent.Native{ID: id, Record: path}
	return nil
}

// A header is what most lines of a transcript say of their session.
type header struct {
	Type, SessionID, Cwd, Entrypoint string
	IsSidechain                      bool
}

func (h header) isMessage() bool { return h.Type == "user" || h.Type == "assistant" }

// errNoMessage is for a session with nothing to resume, as when a hook has blocked its only prompt.
var errNoMessage = errors.New("it has no message")

// readHeader reads as far as the first message.
func readHeader(path string) (h header, err error) {
	file, err := os.Open(path)
	if err != nil {
		return header{}, err
	}
	defer func() { _ = file.Close() }()
	var named bool
	err = lines.Each(file, keeper.MaxEventBytes, func(data []byte, _ int, _ bool) error {
		h = header{}
		_ = jsonrpc.Loosely(data, &h) // a bad line leaves it empty
		named = named || h.SessionID != ""
		if h.isMessage() {
			return io.EOF
		}
		return nil
	})
	switch {
	case err != nil, h.isMessage():
		return h, err
	case named:
		return h, errNoMessage
	default:
		return h, errors.New("it is no transcript of Claude Code's")
	}
}

// CheckRecord implements [agent.Adapter]. Claude Code passes over any line that is bad.
func (Adapter) CheckRecord(path string) error {
	_, err := readHeader(locate(path))
	if errors.Is(err, errNoMessage) {
		return nil
	}
	return err
}

// Branch has nothing to change, since a copy gets an id of its own when it is first resumed.
func (Adapter) Branch(record []byte) ([]byte, error) { return record, nil }

// Recognises implements [agent.Importer]. A transcript has no first line of its own, and may start with any.
func (Adapter) Recognises(data []byte) bool {
	var first struct{ Type, SessionID, LeafUUID, MessageID string }
	if jsonrpc.Loosely(data, &first) != nil || first.Type == "" {
		return false
	}
	return first.SessionID != "" || first.Type == "summary" && first.LeafUUID != "" || first.Type == "file-history-snapshot" && first.MessageID != ""
}

// Sessions leaves out those of sub-agents, and those that a program has held through -p, as Turnview does.
func (Adapter) Sessions() (found []agent.Found, err error) {
	names, err := fs.Glob(os.DirFS(projectsFolder()), "*/*.jsonl")
	for _, name := range names {
		path := filepath.Join(projectsFolder(), name)
		if h, err := readHeader(path); err == nil && !h.IsSidechain && h.Entrypoint != "sdk-cli" {
			found = append(found, agent.Found{Path: path, ID: h.SessionID, Project: h.Cwd})
		}
	}
	return found, err
}
