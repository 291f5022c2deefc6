//go:build !linux && !windows

package chooser

import (
	"context"
	"os/exec"
	"strings"
)

// Ask returns the path, or "" if the person has chosen none. It fails anywhere but on macOS.
func Ask(ctx context.Context, r Request) (string, error) {
	kind := "file"
	if r.Folder {
		kind = "folder"
	}
	const cancelled = "-128"
	script := []string{"on run {title}", "activate", "try", "POSIX path of (choose " + kind + " with prompt title)", "on error number " + cancelled, `""`, "end try", "end run"}
	output, err := exec.CommandContext(ctx, "osascript", "-e", strings.Join(script, "\n"), r.Title).Output()
	return strings.TrimSuffix(string(output), "\n"), err
}
