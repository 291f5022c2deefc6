package keeper

import (
	"bytes"
	"os"
	"strconv"
)

// strays lists the processes that have a variable in their environment, with their descendants.
func strays(variable string) []int {
	var found []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		environment, _ := os.ReadFile("/proc/" + entry.Name() + "/environ") // another user's cannot be read
		if bytes.Contains(environment, []byte(variable+"\x00")) {
			found = append(found, pid)
		}
	}
	return withDescendants(childrenOf(0), found...)
}
