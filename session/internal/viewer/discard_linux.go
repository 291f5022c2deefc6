package viewer

import (
	"os"

	"golang.org/x/sys/unix"
)

func discardOutput(terminal *os.File) {
	_ = unix.IoctlSetInt(int(terminal.Fd()), unix.TCFLSH, unix.TCOFLUSH)
}
