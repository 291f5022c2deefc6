package snapshot

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"turnview/session/internal/diff"
)

// maxSeenBytes bounds what is kept of the versions between a file's first and last.
const maxSeenBytes = 16 << 20

// A Write is a version that a file has had since a Snapshot.
type Write struct {
	diff.Version
	// It came about between From and To. With Exact, To is when the file was last written, and otherwise only a bound.
	From, To time.Time
	Exact    bool
}

// A sighting is a Write with the stamp that it left. That is zero for a file that has gone.
type sighting struct {
	Write
	Stamp stamp
}

// Look notes the files that have changed since the last look. It lets [Snapshot.Since] tell apart two changes to one file.
func (s *Snapshot) Look(ctx context.Context) error {
	earlier := maps.Clone(s.seen)
	if _, err := s.look(ctx, true); err != nil {
		return err
	}
	record := lookRecord{Began: s.looked, Seen: map[string][]sighting{}, Contents: diff.Contents{}}
	for name, seen := range s.seen {
		if !slices.Equal(seen, earlier[name]) {
			hash := seen[len(seen)-1].Hash
			record.Seen[name] = seen
			record.Contents[hash] = s.seenContents[hash]
		}
	}
	s.writeLook(record)
	return nil
}

func (s *Snapshot) look(ctx context.Context, keepContents bool) (manifest, error) {
	began := time.Now()
	now, unchanged, err := s.listAgain(ctx)
	if err != nil {
		return now, err
	}
	for name, f := range now.Files {
		old := s.Files[name]
		if seen := s.seen[name]; len(seen) > 0 {
			old.Stamp = seen[len(seen)-1].Stamp
		}
		if !old.Stamp.vouchesFor(f.Stamp) {
			s.note(name, f.Stamp, keepContents)
		}
	}
	for name := range s.Files {
		if !unchanged[folderOf(name)] {
			s.noteIfGone(name, now)
		}
	}
	for name := range s.seen {
		s.noteIfGone(name, now)
	}
	s.looked = began
	return now, nil
}

func (s *Snapshot) noteIfGone(name string, now manifest) {
	_, exists := now.Files[name]
	if seen := s.seen[name]; exists || len(seen) > 0 && !seen[len(seen)-1].Exists {
		return
	}
	s.seen[name] = append(s.seen[name], sighting{Write: Write{From: s.looked, To: s.lastChangeAround(name)}})
}

func (s *Snapshot) note(name string, now stamp, keepContent bool) {
	seen := s.seen[name]
	w := Write{Version: now.version(), From: s.looked, To: now.time(), Exact: true}
	last := len(seen) - 1
	if unmoved := now; last >= 0 {
		unmoved.Fresh = seen[last].Stamp.Fresh
		// It is read again only because its stamp was too new to vouch for it.
		if unmoved == seen[last].Stamp {
			w.From = seen[last].From
			seen = slices.Clone(seen[:last])
		}
	}
	if w.To.Before(w.From.Add(-now.grain())) { // its folder was moved, or the system keeps a file's old time
		w.To = s.lastChangeAround(name)
		w.Exact = false
	} else if now.grain() > time.Second {
		w.To = w.To.Add(now.grain())
		w.Exact = false
	}
	if keepContent && s.seenBytes+now.Size <= maxSeenBytes && now.Size <= diff.MaxFile {
		if content, err := s.read(name, now); err == nil && s.isStill(name, now) {
			s.seenBytes += now.Size
			w.Hash = s.seenContents.Add(content)
		}
	}
	s.seen[name] = append(seen, sighting{w, now})
}

// isStill reports whether a file has kept its stamp.
func (s *Snapshot) isStill(name string, then stamp) bool {
	info, err := os.Lstat(filepath.Join(s.Folder, name))
	then.Fresh = false
	return err == nil && then.vouchesFor(stampOf(info, time.Now()))
}

// lastChangeAround returns the time of the nearest folder above a file that has changed since the last look.
func (s *Snapshot) lastChangeAround(name string) time.Time {
	for name != "." {
		name = path.Dir(name)
		if info, err := os.Lstat(filepath.Join(s.Folder, name)); err == nil {
			if folder := stampOf(info, time.Now()); folder.time().After(s.looked.Add(-folder.grain())) {
				return folder.time()
			}
		}
	}
	return time.Now()
}
