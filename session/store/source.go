package store

import (
	"bytes"
	"io"
)

// A Source gives the content of an [Import] a turn at a time, so that it need not fit in memory.
type Source interface {
	// Len counts the turns.
	Len() int
	// Turn counts from 0. It also returns the files that the turn's items name.
	Turn(index int) (Turn, []Attachment, error)
	// Record reads the copy of the agent's record from its start. It is nil if there is none.
	Record() io.Reader
}

// ScratchFolder is where a Source may set data aside, in files with no name. It is empty for a store in memory.
func (s *Store) ScratchFolder() string { return s.dir }

func (in Import) source() Source {
	if in.Source != nil {
		return in.Source
	}
	return inMemory{in.Turns, in.Record}
}

type inMemory struct {
	turns  []Turn
	record []byte
}

func (m inMemory) Len() int { return len(m.turns) }

func (m inMemory) Turn(index int) (Turn, []Attachment, error) { return m.turns[index], nil, nil }

func (m inMemory) Record() io.Reader {
	if m.record == nil {
		return nil
	}
	return bytes.NewReader(m.record)
}

// firstTurns is the beginning of a Source, without its record.
type firstTurns struct {
	Source
	count int
}

func (f firstTurns) Len() int        { return f.count }
func (firstTurns) Record() io.Reader { return nil }

// storedTurns is a conversation as a Source, to compare an import with.
type storedTurns struct {
	store *Store
	id    string
	count int
}

func (s *Store) turnsOf(id string) (storedTurns, error) {
	c, err := s.Get(id)
	return storedTurns{s, id, c.Turns}, err
}

func (t storedTurns) Len() int        { return t.count }
func (storedTurns) Record() io.Reader { return nil }

func (t storedTurns) Turn(index int) (Turn, []Attachment, error) {
	turn, err := t.store.Turn(t.id, index+1)
	return turn, nil, err
}

// turnsAt returns the turn that each of two Sources has at an index.
func turnsAt(first, second Source, index int) (a, b Turn, err error) {
	if a, _, err = first.Turn(index); err == nil {
		b, _, err = second.Turn(index)
	}
	return a, b, err
}
