//go:build !linux && !darwin

package snapshot

import (
	"io/fs"
	"time"
)

// changeOf has nothing to add to the time of the last write.
func changeOf(fs.FileInfo) (changed int64, inode uint64) { return 0, 0 }

// birthOf is not known. Windows has such a time, but gives a new file that of one which had its name just before.
func birthOf(string) time.Time { return time.Time{} }
