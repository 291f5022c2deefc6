//go:build unix

package ptyhost

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// drainLimit is far more than a PTY buffers. It stops a descendant that keeps
// writing from holding the connection open after the child has exited.
const drainLimit = 1 << 20

// Kind names the terminal that a child gets.
func Kind() string { return "PTY" }

type unixProcess struct {
	cmd *exec.Cmd
	// in and out are one file for a PTY.
	in, out *os.File
	gone    chan struct{}
	drained int
}

// ignoredSignals takes those that we were started ignoring. A child inherits ignoring, but not a handler.
var ignoredSignals = make(chan os.Signal, 1)

func startProcess(config Config) (process, error) {
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGHUP} {
		if signal.Ignored(s) {
			signal.Notify(ignoredSignals, s)
		}
	}
	p := &unixProcess{cmd: exec.Command(config.Command[0], config.Command[1:]...), gone: make(chan struct{})}
	p.cmd.Env, p.cmd.Dir = config.environment(), config.Dir
	var err error
	if config.Pipes {
		err = p.startOnPipes()
	} else {
		err = p.startOnPTY(config.History.Size())
	}
	if err != nil {
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // status reads the outcome
		_, _ = p.in.SetDeadline(time.Now()), p.out.SetDeadline(time.Now())
		close(p.gone)
	}()
	return p, nil
}

func (p *unixProcess) startOnPTY(cols, rows int) error {
	blocking, err := pty.StartWithSize(p.cmd, &pty.Winsize{Cols: dimension(cols), Rows: dimension(rows)})
	if err != nil {
		return err
	}
	p.in, err = pollable(blocking)
	if p.out, err = p.in, errors.Join(err, blocking.Close()); err != nil {
		return errors.Join(err, p.cmd.Process.Kill(), p.cmd.Wait())
	}
	return nil
}

func (p *unixProcess) startOnPipes() error {
	ends, err := newPipes()
	if err != nil {
		return err
	}
	defer ends.closeTheirs()
	p.in, p.out = ends.in, ends.out
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr, p.cmd.SysProcAttr = ends.theirIn, ends.theirOut, ends.theirOut, &syscall.SysProcAttr{Setsid: true}
	if err = p.cmd.Start(); err != nil {
		ends.closeOurs()
	}
	return err
}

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
	n, err := p.out.Read(buffer)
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

func (p *unixProcess) Write(data []byte) (int, error) { return p.in.Write(data) }

func (p *unixProcess) resize(cols, rows int) error {
	if p.in != p.out {
		return nil
	}
	return p.control(func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: dimension(cols), Row: dimension(rows)})
	})
}

// control avoids File.Fd, which would make the file blocking again.
func (p *unixProcess) control(call func(fd int) error) error {
	conn, err := p.out.SyscallConn()
	if err != nil {
		return err
	}
	var callErr error
	err = conn.Control(func(fd uintptr) { callErr = call(int(fd)) })
	return errors.Join(err, callErr)
}

func (p *unixProcess) hangUp()                 { _, _ = p.in.Close(), p.out.Close() }
func (p *unixProcess) kill()                   { _ = p.cmd.Process.Kill() }
func (p *unixProcess) exited() <-chan struct{} { return p.gone }

func (p *unixProcess) status() (code int, signalName string) {
	if status, ok := p.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), unix.SignalName(status.Signal())
	}
	return p.cmd.ProcessState.ExitCode(), ""
}
