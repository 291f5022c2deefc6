//go:build unix

package settings

import (
	"os/exec"
	"syscall"
)

// detach keeps an interactive shell from any terminal of ours, and has a time-out end what it has started too.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
