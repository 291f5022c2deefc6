package worktree

import (
	"context"
	"os"
	"strconv"
	"strings"
)

// workingFolders leaves out other users' processes, whose folders cannot be read.
func workingFolders(context.Context) (found []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		id, notProcess := strconv.Atoi(entry.Name())
		folder, err := os.Readlink("/proc/" + entry.Name() + "/cwd")
		if notProcess == nil && err == nil {
			name, _ := os.ReadFile("/proc/" + entry.Name() + "/comm")
			found = append(found, process{id, strings.TrimSpace(string(name)), folder})
		}
	}
	return found
}
