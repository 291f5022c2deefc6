package ui

import (
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

// inBackground keeps a console window from flashing up.
func inBackground(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}

func checkDisplay() error { return nil }

// alert shows a message without OpenGL.
func alert(title, text string) {
	_, _ = windows.MessageBox(0, windows.StringToUTF16Ptr(strings.ReplaceAll(text, "\x00", "")), windows.StringToUTF16Ptr(title), windows.MB_ICONERROR)
}
