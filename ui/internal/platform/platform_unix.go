//go:build unix

package platform

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// InBackground has a command that is cancelled tidy up.
func InBackground(cmd *exec.Cmd) {
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
}

// CheckDisplay says why no window can open, if that is known without trying.
func CheckDisplay() error {
	if runtime.GOOS != "darwin" && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return errors.New("there is no display to open the window on: neither DISPLAY nor WAYLAND_DISPLAY is set")
	}
	return nil
}

// Alert shows a message without OpenGL, through the first of the desktop's own programs that can.
func Alert(title, text string) {
	text = title + ".\n\n" + text // a plain first line also keeps kdialog from reading markup
	for _, command := range [][]string{
		{"osascript", "-e", "on run {message}", "-e", "display alert message as critical", "-e", "end run", text},
		{"zenity", "--error", "--no-markup", "--width=480", "--title=" + title, "--text=" + text},
		{"kdialog", "--title", title, "--error", text},
		{"xmessage", "-center", "-title", title, "-default", "okay", "-xrm", "*message.wrap: word", "-geometry", "640x200", text},
		{"notify-send", "--urgency=critical", text}, // a summary has no markup, and needs no display
	} {
		began := time.Now()
		// Closing some of them gives the status of a failure, but not as quickly.
		if exec.Command(command[0], command[1:]...).Run() == nil || time.Since(began) > time.Second {
			return
		}
	}
}
