package keeper

import "slices"

// Started notes that the agent is up. What it runs by then, such as an MCP server, is a part of it.
func (r *Runtime) Started() { r.own = r.descendants() }

// HasJobs reports whether a process that began after Started is still running.
func (r *Runtime) HasJobs() bool {
	return !r.Exited() && slices.ContainsFunc(r.descendants(), func(pid int) bool { return !slices.Contains(r.own, pid) })
}

func (r *Runtime) descendants() []int {
	children := childrenOf()
	found := []int{r.keeper.Process.Pid}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
		delete(children, found[i]) // the list is no snapshot, so a reused id could make a loop
	}
	return found
}
