//go:build unix

package changes

import (
	"os/exec"
	"syscall"
)

// withoutConsole keeps a Ctrl+C that cancels the turn from ending git too.
func withoutConsole(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
