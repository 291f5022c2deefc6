//go:build unix

package session

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// shareTerminal passes a hang-up on. With no shell above us to continue it, a program that suspends itself is continued at once.
func shareTerminal(cmd *exec.Cmd) (done func()) {
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGHUP) }
	stops := make(chan os.Signal, 1)
	if leader, _ := unix.Getsid(0); leader == os.Getpid() {
		signal.Notify(stops, syscall.SIGTSTP)
	}
	go func() {
		for range stops {
			_ = syscall.Kill(0, syscall.SIGCONT)
		}
	}()
	return func() {
		signal.Stop(stops)
		close(stops)
	}
}
