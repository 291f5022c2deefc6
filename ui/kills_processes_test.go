//go:build linux

package ui

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/client"
)

// A process is one that has the round's home, and so was started by the test.
type process struct {
	id, parent int
	command    string
}

func (r *round) processes() (all []process) {
	commands := r.home.Processes()
	for _, id := range slices.Sorted(maps.Keys(commands)) {
		// The line is "id (name) state parent …", and the name may hold anything.
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		if len(fields) < 2 {
			continue // it has just ended
		}
		parent, _ := strconv.Atoi(string(fields[1]))
		all = append(all, process{id, parent, commands[id]})
	}
	return all
}

func childrenOf(parents, all []process) (children []process) {
	for _, p := range all {
		if slices.ContainsFunc(parents, func(parent process) bool { return parent.id == p.parent }) {
			children = append(children, p)
		}
	}
	return children
}

// running returns the processes that run one of Turnview's subcommands.
func (r *round) running(subcommand string, all []process) (found []process) {
	for _, p := range all {
		if strings.HasPrefix(p.command, r.program+" "+subcommand+" ") {
			found = append(found, p)
		}
	}
	return found
}

func (r *round) killViewer() bool { return r.killOneOf("viewer", r.running("agent", r.processes())) }
func (r *round) killRunner() bool { return r.killOneOf("runner", r.running("runner", r.processes())) }
func (r *round) killKeeper() bool { return r.killOneOf("keeper", r.running("keeper", r.processes())) }

func (r *round) killAgent() bool {
	all := r.processes()
	adopted := func(p process) bool { return p.command == backgroundJob }
	return r.killOneOf("agent", slices.DeleteFunc(childrenOf(r.running("keeper", all), all), adopted))
}

// killOneOf kills a process, and wants all that it has started to end too.
func (r *round) killOneOf(kind string, candidates []process) bool {
	if len(candidates) == 0 {
		return false
	}
	victim := candidates[r.random.IntN(len(candidates))]
	all := r.processes()
	var family []process
	for generation := []process{victim}; len(generation) > 0; generation = childrenOf(generation, all) {
		family = append(family, generation...)
	}
	affected := r.affectedBy(victim, all)
	if syscall.Kill(victim.id, syscall.SIGKILL) != nil {
		return false // it has ended by itself
	}
	r.countKill(kind, affected)
	r.wantGone("a killed "+kind, family)
	return true
}

// affectedBy returns the conversation that a process or one of its parents names. It is the zero one if there is none.
func (r *round) affectedBy(p process, all []process) client.Conversation {
	for _, id := range r.ids {
		if strings.Contains(p.command, id) {
			return r.conversation(id)
		}
	}
	if i := slices.IndexFunc(all, func(other process) bool { return other.id == p.parent }); i >= 0 {
		return r.affectedBy(all[i], all)
	}
	return client.Conversation{}
}

// countKill takes the conversation that the kill has hit, as that was just before.
func (r *round) countKill(kind string, c client.Conversation) {
	r.counts.add("killed: " + kind)
	for state, holds := range map[string]bool{
		"a turn": c.Last == client.Running, "a queue": c.Queued > 0, "a question": c.Waiting != "", "a worktree": c.Worktree.Name != "",
	} {
		if holds {
			r.counts.add("at a kill: " + state)
		}
	}
}

// killWindow opens the next one. The viewers have to go with the window, but the runners stay.
func (r *round) killWindow() bool {
	all := r.processes()
	viewers := r.running("agent", all)
	var onView client.Conversation
	if len(viewers) > 0 {
		onView = r.affectedBy(viewers[0], all)
	}
	r.window.kill()
	r.countKill("window", onView)
	r.wantGone("a killed window", viewers)
	r.openWindow()
	return true
}

// wantGone waits for some processes to end.
func (r *round) wantGone(cause string, doomed []process) {
	r.t.Helper()
	r.wantNoneLeft(cause, func(p process) bool {
		return slices.ContainsFunc(doomed, func(other process) bool { return other.id == p.id })
	})
}

func (r *round) wantNoneLeft(cause string, mustEnd func(process) bool) {
	r.t.Helper()
	for deadline := time.Now().Add(testkit.Patience); ; time.Sleep(20 * time.Millisecond) {
		left := slices.DeleteFunc(r.processes(), func(p process) bool { return !mustEnd(p) })
		if len(left) == 0 {
			return
		}
		if time.Now().After(deadline) {
			r.t.Fatalf("%s has left processes: %+v", cause, left)
		}
	}
}

// killWhatIsLeft has work to do only after a failure.
func (r *round) killWhatIsLeft() {
	if r.window != nil {
		r.window.kill()
	}
	testkit.Eventually(r.t, "the round's processes to end", func() bool {
		left := r.home.Processes()
		for id := range left {
			_ = syscall.Kill(id, syscall.SIGKILL) // it may have ended with its parent
		}
		return len(left) == 0
	})
}
