package viewer

import (
	"fmt"
	"os"

	"golang.org/x/sys/windows"
)

// OrConsole stands in for a standard handle that is invalid, as on Wine's pseudo-console.
func OrConsole(file *os.File, device string) *os.File {
	if kind, _ := windows.GetFileType(windows.Handle(file.Fd())); kind == windows.FILE_TYPE_UNKNOWN {
		if console, err := os.OpenFile(device, os.O_RDWR, 0); err == nil {
			return console
		}
	}
	return file
}

// rawOutput has the console pass escape sequences on, and add nothing to a line feed.
func rawOutput(out *os.File) (restore func(), err error) {
	console := windows.Handle(out.Fd())
	var saved uint32
	if err = windows.GetConsoleMode(console, &saved); err == nil {
		err = windows.SetConsoleMode(console, saved|windows.ENABLE_PROCESSED_OUTPUT|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING|windows.DISABLE_NEWLINE_AUTO_RETURN)
	}
	if err != nil {
		return nil, fmt.Errorf("the console takes no escape sequences: %w", err)
	}
	return func() { _ = windows.SetConsoleMode(console, saved) }, nil
}
