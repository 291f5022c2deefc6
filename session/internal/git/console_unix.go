//go:build unix

package git

import (
	"os/exec"
	"syscall"
)

// prepare keeps a Ctrl+C that cancels a turn from ending git too, unless git is attended.
func prepare(cmd *exec.Cmd, attended bool) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: !attended}
	// This signal lets git remove its lock files.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if attended {
		endWithUs(cmd.SysProcAttr)
	}
}
