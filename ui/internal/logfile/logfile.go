// Package logfile keeps what goes wrong in a window that has no terminal to say it to.
package logfile

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
)

const (
	name = "turnview.log"
	// maxBytes bounds what one run adds, and is the size from which the next run sets the file aside.
	maxBytes = 1 << 20
)

// Start sends the standard logger's lines, and any crash, to a file: in folder, or else
// in a temporary one. It returns the path, or "" if neither can be written.
func Start(folder string) string {
	file, err := open(folder)
	if err != nil {
		if file, err = os.CreateTemp("", "turnview-*.log"); err != nil {
			return ""
		}
	}
	_ = debug.SetCrashOutput(file, debug.CrashOptions{}) // a crash still goes to stderr
	log.SetOutput(&bounded{file: file, room: maxBytes})
	return file.Name()
}

func open(folder string) (*os.File, error) {
	if folder == "" {
		return nil, errors.New("no folder")
	} else if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	path := filepath.Join(folder, name)
	if info, err := os.Stat(path); err == nil && info.Size() >= maxBytes {
		_ = os.Rename(path, path+".old") // or it grows until the next run
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

type bounded struct {
	file *os.File
	room int
}

func (b *bounded) Write(line []byte) (int, error) {
	if b.room > 0 {
		_, _ = b.file.Write(line[:min(len(line), b.room)]) // a full disk must not stop the window
		b.room -= len(line)
	}
	return len(line), nil
}
