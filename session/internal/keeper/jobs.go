package keeper

import (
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
