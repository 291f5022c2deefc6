package platform

import (
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

// InBackground keeps a console window from flashing up.
func InBackground(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}

// CheckDisplay finds nothing wrong, since Windows always has a display.
func CheckDisplay() error { return nil }

// Alert shows a message without OpenGL.
func Alert(title, text string) {
	_, _ = windows.MessageBox(0, windows.StringToUTF16Ptr(strings.ReplaceAll(text, "\x00", "")), windows.StringToUTF16Ptr(title), windows.MB_ICONERROR)
}
