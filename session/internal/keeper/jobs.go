package keeper

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"time"
)

// Started notes that the agent is up. What it runs by then, such as an MCP server, is a part of it.
func (r *Runtime) Started() { r.own = r.Processes() }

// HasJobs reports whether a process that began after Started is still running.
func (r *Runtime) HasJobs() bool {
	return !r.Exited() && slices.ContainsFunc(r.Processes(), func(pid int) bool { return !slices.Contains(r.own, pid) })
}

// HasOrphans reports whether a process is running that has outlived what started it.
func (r *Runtime) HasOrphans() bool { return len(r.orphans(r.own)) > 0 }

// Processes lists the keeper and its descendants.
func (r *Runtime) Processes() []int {
	return withDescendants(childrenOf(r.keeper.Process.Pid), r.keeper.Process.Pid)
}

// KillOrphans ends the processes that have outlived what started them, and are not among known.
func (r *Runtime) KillOrphans(known []int) { killAll(func() []int { return r.orphans(known) }) }

// KillNew ends every process that is not among known, for an agent that has no way to be asked to.
func (r *Runtime) KillNew(known []int) {
	killAll(func() []int {
		if r.Exited() {
			return nil
		}
		return slices.DeleteFunc(r.Processes(), func(pid int) bool { return slices.Contains(known, pid) })
	})
}

// tidyingTime is how long a command that has been told to stop may take to clean up after itself.
const tidyingTime = time.Second

// EndCommands is KillOrphans for an agent that only tells its commands to stop. It waits for them to go, and kills those that do not.
func (r *Runtime) EndCommands(known []int) {
	left := func() []int { return r.commands(known) }
	for deadline := time.Now().Add(tidyingTime); len(left()) > 0 && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
	killAll(left)
}

// commands lists the new orphans and the agent's new shells, with their descendants.
// It leaves what the agent's servers have started, such as a browser.
func (r *Runtime) commands(known []int) []int {
	if r.Exited() {
		return nil
	}
	children := childrenOf(r.keeper.Process.Pid)
	var roots []int
	for _, child := range children[r.keeper.Process.Pid] {
		switch {
		case !slices.Contains(known, child):
			roots = append(roots, child)
		case slices.Contains(r.own, child):
			for _, agent := range r.withLaunched(children, child) {
				roots = append(roots, newShells(children[agent], known)...)
			}
		}
	}
	return withDescendants(children, roots...)
}

// withLaunched lists a process and, if it is only a launcher such as Volta's, the agent behind it.
// A launcher hands its input on, while an agent gives each of its servers another.
func (r *Runtime) withLaunched(children map[int][]int, first int) []int {
	return slices.DeleteFunc(withDescendants(maps.Clone(children), first), func(pid int) bool {
		isLaunched := slices.Contains(r.own, pid) && shareInput(first, pid)
		return pid != first && !isLaunched
	})
}

// shareInput is false where there is no /proc.
func shareInput(pid, other int) bool {
	first, firstErr := os.Stat(fmt.Sprintf("/proc/%d/fd/0", pid))
	second, secondErr := os.Stat(fmt.Sprintf("/proc/%d/fd/0", other))
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// HasNewShell reports whether some part of the agent has started a command that is not among known.
func (r *Runtime) HasNewShell(known []int) bool {
	children := childrenOf(r.keeper.Process.Pid)
	return slices.ContainsFunc(r.own, func(parent int) bool {
		return parent != r.keeper.Process.Pid && len(newShells(children[parent], known)) > 0
	})
}

// newShells tells a command from an MCP server by the process session of its own that an agent gives it.
func newShells(pids, known []int) []int {
	return slices.DeleteFunc(slices.Clone(pids), func(pid int) bool { return slices.Contains(known, pid) || !leadsSession(pid) })
}

func killAll(list func() []int) {
	// The keeper reaps them, and each may have started another since it was listed.
	for range 20 {
		left := list()
		if len(left) == 0 {
			return
		}
		for _, pid := range left {
			killProcess(pid)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func killProcess(pid int) {
	if process, err := os.FindProcess(pid); err == nil {
		_, _ = process.Kill(), process.Release()
	}
}

func (r *Runtime) orphans(known []int) []int {
	if r.Exited() {
		return nil
	}
	children := childrenOf(r.keeper.Process.Pid)
	adopted := slices.DeleteFunc(children[r.keeper.Process.Pid], func(pid int) bool { return slices.Contains(known, pid) })
	return withDescendants(children, adopted...)
}

func withDescendants(children map[int][]int, found ...int) []int {
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
		delete(children, found[i]) // the list is no snapshot, so a reused id could make a loop
	}
	return found
}
