//go:build !unix

package keeper

import (
	"fmt"
	"os"
	"syscall"
)

func ownSession() *syscall.SysProcAttr { return nil }

func childrenOf() map[int][]int { return nil }

// Main reports that runtimes cannot be kept on this system.
func Main([]string) int {
	fmt.Fprintln(os.Stderr, "turnview: agents need a Unix system; on Windows, run Turnview under WSL")
	return 2
}
