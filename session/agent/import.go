package agent

import (
	"io"
	"time"
)

// An Importer is an [Adapter] whose agent keeps sessions that people may want to bring along.
type Importer interface {
	// Sessions lists the person's own, without reading more than their beginnings.
	Sessions() ([]Found, error)
	// Recognises reports whether a file's first line of JSON is that of a session.
	Recognises(line []byte) bool
	// Import reads a session, whose byte order mark has been removed.
	Import(file io.Reader) (Past, error)
}

// Found is a session on disk.
type Found struct{ Path, ID, Project string }

// Past is a session that was held outside Turnview.
type Past struct {
	ID, Name, Project string
	Turns             []PastTurn
	// Record is a copy from which the agent can resume.
	Record []byte
	// Branches are the other ways that the session has gone, the oldest first. They have only Turns and a Record.
	Branches []Past
	// Skipped says, for people, what was left out.
	Skipped []string
}

// A PastTurn is a prompt and what came of it.
type PastTurn struct {
	Prompt, Model string
	// Request is the person's own part of the Prompt, if a program has added to that.
	Request        string
	Started, Ended time.Time
	// Before is how many lines of the copy make the session as it was before this turn, and BeforeInFile how many of the file.
	Before, BeforeInFile int
	Events               []Event
	// Result is as that of [Session.Run]. Unfinished is whether the record ends before there is one.
	Result     error
	Unfinished bool
}
