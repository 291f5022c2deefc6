//go:build !linux

package worktree

import (
	"context"
	"os/exec"
	"strconv"
	"strings"
)

// workingFolders asks lsof. Windows has none, and refuses by itself to move a folder that is in use.
func workingFolders(ctx context.Context) (found []process) {
	output, _ := exec.CommandContext(ctx, "lsof", "-w", "-n", "-P", "-d", "cwd", "-F", "pcn").Output() // it fails if it may not look at some process
	var p process
	for line := range strings.Lines(string(output)) {
		switch value := strings.TrimSuffix(line[1:], "\n"); line[0] {
		case 'p':
			p.id, _ = strconv.Atoi(value)
		case 'c':
			p.name = value
		case 'n':
			p.folder = value
			found = append(found, p)
		}
	}
	return found
}
