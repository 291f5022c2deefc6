package workspace

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"turnview/session/internal/snapshot"
	"turnview/session/store"
)

// releasedSnapshots is where version 0.1 kept each conversation's own.
func releasedSnapshots(s *store.Store, id string) string {
	return filepath.Join(s.ConversationFolder(id), "snapshots")
}

// tidy removes the snapshots that have expired or whose project has no conversation. With all, it keeps only those that a turn still needs.
func tidy(s *store.Store, all bool) {
	if projects, err := s.Projects(); err == nil && s.CheckWritable() == nil {
		snapshot.Tidy(snapshotsFolder(s), projects, all)
	}
}

// Tidy frees the space of snapshots that no turn needs: with all of every such one, and otherwise of those that are unlikely to be used again. No diff or undo depends on them.
func Tidy(s *store.Store, all bool) {
	if s.CheckWritable() != nil {
		return
	}
	released, _ := filepath.Glob(releasedSnapshots(s, "*")) // a folder with a bracket in its name keeps them until each conversation's next turn
	for _, folder := range released {
		_ = os.RemoveAll(folder) // one that stays is tried again
	}
	tidy(s, all)
}

// Space is what is kept of projects' files, in bytes.
type Space struct {
	// Snapshots make the next turn's quick. Changes are what turns and undos have changed.
	Snapshots, Changes, Worktrees int64
}

// MeasureSpace leaves out whatever it cannot read.
func MeasureSpace(ctx context.Context, s *store.Store) (space Space) {
	data := dataFolder(s)
	_ = filepath.WalkDir(data, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return context.Cause(ctx)
		}
		info, err := entry.Info()
		if err != nil {
			return nil
		}
		switch parts := strings.Split(filepath.ToSlash(path[len(data)+1:]), "/"); {
		case parts[0] == "worktrees":
			space.Worktrees += info.Size()
		case parts[0] == "snapshots", len(parts) > 3 && parts[2] == "snapshots":
			space.Snapshots += info.Size()
		case len(parts) > 3 && parts[2] == "attachments" && filepath.Ext(path) == ".zip":
			space.Changes += info.Size()
		}
		return nil
	})
	return space
}
