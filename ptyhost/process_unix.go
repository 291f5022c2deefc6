//go:build unix

package ptyhost

import (
	"errors"
	"io"
	"math"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// drainLimit is far more than a PTY buffers. It stops a descendant that keeps
// writing from holding the connection open after the child has exited.
const drainLimit = 1 << 20

type unixProcess struct {
	cmd     *exec.Cmd
	master  *os.File
	gone    chan struct{}
	drained int
}

func startProcess(command, env []string, cols, rows int) (process, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = env
	cmd.Env = append(cmd.Environ(), "TERM=dumb")
	blocking, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: dimension(cols), Rows: dimension(rows)})
	if err != nil {
		return nil, err
	}
	master, err := pollable(blocking)
	if err = errors.Join(err, blocking.Close()); err != nil {
		return nil, errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	p := &unixProcess{cmd: cmd, master: master, gone: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // status reads the outcome
		_ = master.SetDeadline(time.Now())
		close(p.gone)
	}()
	return p, nil
}

func dimension(cells int) uint16 { return uint16(min(max(cells, 1), math.MaxUint16)) }

// pollable returns a copy of file whose reads and writes Close can interrupt.
func pollable(file *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.SetNonblock(fd, true); err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	return os.NewFile(uintptr(fd), file.Name()), nil
}

func (p *unixProcess) Read(buffer []byte) (int, error) {
	n, err := p.master.Read(buffer)
	if errors.Is(err, syscall.EIO) || errors.Is(err, io.EOF) {
		// Nobody has the terminal open, but the child may open it again.
		select {
		case <-p.gone:
			return p.drain(buffer)
		case <-time.After(50 * time.Millisecond):
			return 0, nil
		}
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return p.drain(buffer)
	case errors.Is(err, os.ErrClosed):
		return n, io.EOF
	default:
		return n, err
	}
}

// drain reads what the exited child left behind, without waiting for more.
func (p *unixProcess) drain(buffer []byte) (n int, err error) {
	err = p.control(func(fd int) (err error) {
		for n, err = unix.Read(fd, buffer); errors.Is(err, unix.EINTR); {
			n, err = unix.Read(fd, buffer)
		}
		return err
	})
	if err != nil || n == 0 || p.drained > drainLimit {
		return 0, io.EOF
	}
	p.drained += n
	return n, nil
}

func (p *unixProcess) Write(data []byte) (int, error) { return p.master.Write(data) }

func (p *unixProcess) resize(cols, rows int) error {
	return p.control(func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: dimension(cols), Row: dimension(rows)})
	})
}

// control avoids File.Fd, which would make the file blocking again.
func (p *unixProcess) control(call func(fd int) error) error {
	conn, err := p.master.SyscallConn()
	if err != nil {
		return err
	}
	var callErr error
	err = conn.Control(func(fd uintptr) { callErr = call(int(fd)) })
	return errors.Join(err, callErr)
}

func (p *unixProcess) hangUp()                 { _ = p.master.Close() }
func (p *unixProcess) kill()                   { _ = p.cmd.Process.Kill() }
func (p *unixProcess) exited() <-chan struct{} { return p.gone }

func (p *unixProcess) status() (code int, signal string) {
	if status, ok := p.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), unix.SignalName(status.Signal())
	}
	return p.cmd.ProcessState.ExitCode(), ""
}
