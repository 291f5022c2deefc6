package notify

import (
	"context"
	"os/exec"
)

// send passes the texts as arguments, so that they are no part of the script.
func send(ctx context.Context, title, body string) error {
	return exec.CommandContext(ctx, "osascript",
		"-e", "on run argv",
		"-e", "display notification (item 2 of argv) with title (item 1 of argv)",
		"-e", "end run",
		"--", title, body).Run()
}
