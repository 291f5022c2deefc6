//go:build unix

package keeper

import (
	"os/exec"
	"path/filepath"
	"testing"

	"turnview/fixtures/testkit"
)

// This is what macOS has in place of a subreaper. The agent ignores SIGTERM, and its command is in a process session of its own.
func TestCommandsAreEndedWithoutASubreaper(t *testing.T) {
	testkit.Need(t, "flock", "setsid")
	lock := filepath.Join(t.TempDir(), "lock")
	agent := exec.Command("sh", "-c", `trap '' TERM; setsid flock "$0" sleep 300 & read -r line`, lock)
	input, err := agent.StdinPipe()
	testkit.Check(t, err)
	testkit.Check(t, agent.Start())
	defer func() { _, _ = input.Close(), agent.Wait() }()
	testkit.AwaitLock(t, lock, true)
	testkit.Eventually(t, "the command", func() bool { return len(withDescendants(childrenOf(0), agent.Process.Pid)) == 3 })
	(&family{agent: agent.Process.Pid, status: -1}).endWithoutSubreaper()
	testkit.AwaitLock(t, lock, false)
}
