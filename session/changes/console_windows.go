package changes

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

func withoutConsole(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
