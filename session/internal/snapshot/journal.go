package snapshot

import (
	"encoding/gob"
	"maps"
	"os"
	"time"

	"turnview/session/internal/diff"
)

// looksPrefix starts the name of the file that keeps an open Snapshot's looks, in case of a crash.
const looksPrefix = "looks-"

// A lookRecord is what one look has found.
type lookRecord struct {
	Began    time.Time
	Seen     map[string][]sighting
	Contents diff.Contents
}

// writeLook fails silently, since a turn that crashes then only has less to go by.
func (s *Snapshot) writeLook(record lookRecord) {
	if s.journal == nil {
		file, err := os.OpenFile(s.cache.path(looksPrefix+s.name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return
		}
		s.journal, s.encoder = file, gob.NewEncoder(file)
	}
	_ = s.encoder.Encode(record)
}

// readLooks takes the records up to any that a crash has torn.
func (s *Snapshot) readLooks() {
	file, err := os.Open(s.cache.path(looksPrefix + s.name))
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	for decoder := gob.NewDecoder(file); ; {
		var record lookRecord
		if decoder.Decode(&record) != nil {
			return
		}
		s.looked = record.Began
		maps.Copy(s.seen, record.Seen)
		maps.Copy(s.seenContents, record.Contents)
	}
}
