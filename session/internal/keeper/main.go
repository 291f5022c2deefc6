package keeper

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/gofrs/flock"

	"turnview/session/internal/idle"
)

// cannotRun is the shell's status for a program that could not be started.
const cannotRun = 127

// Main is the keeper. Its arguments are the scratch folder and the lock, each
// of which may be empty, and then the agent's command. It returns the agent's exit status.
func Main(args []string) int {
	lifeline := takeLifeline()
	if len(args) < 3 || lifeline == nil {
		fmt.Fprintln(os.Stderr, "turnview: the keeper is started by Turnview itself")
		return 2
	}
	if args[1] != "" {
		lock := flock.New(args[1])
		ctx, cancel := context.WithTimeout(context.Background(), keeperGrace)
		defer cancel()
		if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
			fmt.Fprintln(os.Stderr, "an earlier agent still has this conversation:", err)
			return cannotRun
		}
		defer func() {
			_ = os.Chtimes(lock.Path(), time.Time{}, time.Now()) // after a crash, it tells until when the agent's commands ran
			_ = lock.Unlock()
		}()
	}
	agent := exec.Command(args[2], args[3:]...)
	agent.Stdin, agent.Stdout, agent.Stderr = os.Stdin, os.Stdout, os.Stderr
	family, err := startFamily(agent)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return cannotRun
	}
	closeAll(os.Stdin, os.Stdout)
	idle.TrimSoon()

	var farewell []byte
	cut := make(chan struct{})
	go func() {
		farewell, _ = io.ReadAll(lifeline)
		close(cut)
	}()
	family.wait(cut)
	status := family.end()
	// A parent's death also closes the agent's input, so the agent may have gone first.
	select {
	case <-cut:
		if len(farewell) == 0 {
			_, _ = os.Chdir(os.TempDir()), os.RemoveAll(args[0]) // Windows keeps a working folder
		}
	default:
	}
	return status
}
