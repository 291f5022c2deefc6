package snapshot

import (
	"io/fs"
	"os"
	"syscall"
	"time"
)

func changeOf(info fs.FileInfo) (changed int64, inode uint64) {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ctimespec.Nano(), stat.Ino
}

// birthOf returns when a file was made, or the zero time if it has gone.
func birthOf(path string) time.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(info.Sys().(*syscall.Stat_t).Birthtimespec.Unix())
}
