//go:build unix && !linux

package keeper

import (
	"fmt"
	"os/exec"
	"strings"
	"syscall"
)

// Without a subreaper, a process whose parent has gone can no longer be told from any other.
const hasSubreaper = false

func adoptOrphans(*syscall.SysProcAttr) error { return nil }

// childrenOf lists the processes by parent.
func childrenOf(int) map[int][]int {
	children := map[int][]int{}
	table, _ := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=").Output()
	for line := range strings.Lines(string(table)) {
		var pid, parent int
		if _, err := fmt.Sscan(line, &pid, &parent); err == nil {
			children[parent] = append(children[parent], pid)
		}
	}
	return children
}
