//go:build unix

package runner

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
)

// maxSocketPath is the shortest limit of any Unix on a socket's path.
const maxSocketPath = 103

// listen replaces any socket that a killed holder has left. The caller holds the conversation, so it cannot be a live one.
func listen(path string) (listener net.Listener, err error) {
	folder := filepath.Dir(path)
	if err := errors.Join(os.MkdirAll(folder, 0o700), os.Chmod(folder, 0o700), os.RemoveAll(path)); err != nil {
		return nil, err
	}
	err = withShortPath(path, func(short string) error {
		socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: short})
		if err != nil {
			return err
		}
		socket.SetUnlinkOnClose(false) // the short path is gone by then
		if err := os.Chmod(path, 0o600); err != nil {
			return errors.Join(err, socket.Close())
		}
		listener = socket
		return nil
	})
	return listener, err
}

func dial(ctx context.Context, path string) (conn net.Conn, err error) {
	err = withShortPath(path, func(short string) error {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", short)
		return err
	})
	return conn, err
}

// withShortPath reaches a socket whose path is too long through a link, which lasts only for the call.
func withShortPath(path string, use func(short string) error) error {
	if len(path) <= maxSocketPath {
		return use(path)
	}
	folder, err := os.MkdirTemp("/tmp", "turnview-") // $TMPDIR may be long too
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	link := filepath.Join(folder, "s")
	if err := os.Symlink(filepath.Dir(path), link); err != nil {
		return err
	}
	return use(filepath.Join(link, filepath.Base(path)))
}

// detach gives a runner a process session of its own, so that no hang-up or Ctrl+C reaches it.
// It gets none of the files that we have inherited, or a script's lock or pipe would stay open for as long as it runs.
func detach(runner *exec.Cmd) {
	runner.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}

func asHelper(helper *exec.Cmd) {
	helper.Cancel = func() error { return helper.Process.Signal(os.Interrupt) }
}
