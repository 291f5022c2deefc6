// Package past holds a session while it is imported. Only its last turn is in memory, however long it is.
package past

import (
	"errors"
	"io"

	"turnview/session/agent"
	"turnview/session/internal/spool"
)

// A Reader is an Importer that can do with little memory.
type Reader interface {
	agent.Importer
	// ReadSession is Import into a new Session.
	ReadSession(file io.Reader, into *Session) error
}

// A Session has the meaning of an [agent.Past].
type Session struct {
	ID, Name, Project string
	Record            spool.File
	Branches          []*Session
	Skipped           []string

	spooled spool.File
	earlier []spooledTurn
	last    *agent.PastTurn
}

// A spooledTurn keeps its result in memory, since an error would not come back as itself.
type spooledTurn struct {
	span   spool.Span
	result error
}

// New returns a Session that is set aside in a folder, or with none is kept in memory.
func New(folder string) *Session {
	return &Session{Record: spool.File{Folder: folder}, spooled: spool.File{Folder: folder}}
}

// NewBranch returns an empty Session that is kept where s is.
func (s *Session) NewBranch() *Session { return New(s.Record.Folder) }

// Keep adds a line to the Record.
func (s *Session) Keep(line []byte) spool.Span { return s.Record.Add(line, []byte{'\n'}) }

// Add begins a turn.
func (s *Session) Add(turn agent.PastTurn) {
	if s.last != nil {
		result := s.last.Result
		s.last.Result = nil
		s.earlier = append(s.earlier, spooledTurn{s.spooled.Put(s.last), result})
	}
	s.last = &turn
}

// Last returns the turn that can still be changed, or nil if there is none.
func (s *Session) Last() *agent.PastTurn { return s.last }

// Len counts the turns.
func (s *Session) Len() int {
	if s.last == nil {
		return 0
	}
	return len(s.earlier) + 1
}

// Turn counts from 0.
func (s *Session) Turn(index int) (turn agent.PastTurn) {
	if index == len(s.earlier) {
		return *s.last
	}
	s.spooled.Get(s.earlier[index].span, &turn)
	turn.Result = s.earlier[index].result
	return turn
}

// Truncate keeps the first turns.
func (s *Session) Truncate(count int) {
	if count == 0 {
		s.last, s.earlier = nil, nil
		return
	}
	s.last = new(s.Turn(count - 1))
	s.earlier = s.earlier[:count-1]
}

// Err says whether anything that was set aside has been lost.
func (s *Session) Err() error {
	for _, err := range []error{s.Record.Err(), s.spooled.Err()} {
		if err != nil {
			return err
		}
	}
	for _, branch := range s.Branches {
		if err := branch.Err(); err != nil {
			return err
		}
	}
	return nil
}

// Close frees the room on disk.
func (s *Session) Close() {
	s.Record.Close()
	s.spooled.Close()
	for _, branch := range s.Branches {
		branch.Close()
	}
}

// Import implements [agent.Importer] for a Reader.
func Import(reader Reader, file io.Reader) (agent.Past, error) {
	s := New("")
	err := reader.ReadSession(file, s)
	whole := s.whole()
	return whole, errors.Join(err, s.Err())
}

func (s *Session) whole() agent.Past {
	whole := agent.Past{ID: s.ID, Name: s.Name, Project: s.Project, Skipped: s.Skipped}
	if s.Record.Size() > 0 {
		whole.Record, _ = io.ReadAll(s.Record.Reader()) // it is in memory
	}
	for index := range s.Len() {
		whole.Turns = append(whole.Turns, s.Turn(index))
	}
	for _, branch := range s.Branches {
		whole.Branches = append(whole.Branches, branch.whole())
	}
	return whole
}
