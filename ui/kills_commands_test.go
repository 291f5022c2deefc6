//go:build linux

package ui

import (
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/session/store"
)

func (r *round) command(args ...string) *exec.Cmd {
	return r.home.Command(r.project, r.program, args...)
}

// try runs a subcommand, which may well be refused: the window can begin a turn at any moment.
func (r *round) try(args ...string) error {
	began := time.Now()
	output, err := r.command(args...).CombinedOutput()
	if strings.Contains(string(output), "goroutine ") {
		r.t.Fatalf("%q has crashed:\n%s", args, output)
	}
	if err != nil {
		return fmt.Errorf("%q: %w\n%s", args, err, output)
	}
	r.counts.add("done: " + args[0])
	r.took[args[0]] = time.Since(began)
	return nil
}

// insist repeats a step until it succeeds, and meanwhile lets the turns end that are in its way.
func (r *round) insist(step func() error) {
	r.t.Helper()
	deadline := time.Now().Add(testkit.Patience)
	for err := step(); err != nil; err = step() {
		if time.Now().After(deadline) {
			r.t.Fatalf("this keeps failing: %v", err)
		}
		r.answerOne()
		time.Sleep(50 * time.Millisecond)
	}
}

// runAndKill kills a subcommand as soon as isTime says so, and reports false if it has ended first.
func (r *round) runAndKill(c client.Conversation, isTime func() bool, args ...string) bool {
	cmd := r.command(args...)
	testkit.Check(r.t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // it may be refused, or killed
		close(ended)
	}()
	for !isTime() {
		select {
		case <-ended:
			return false
		case <-time.After(time.Millisecond):
		}
	}
	_ = cmd.Process.Kill() // its state tells whether this came in time
	<-ended
	killed := !cmd.ProcessState.Exited()
	if killed {
		r.countKill(args[0], c)
	}
	return killed
}

// anyMomentOf picks a moment within the time that a subcommand takes.
func (r *round) anyMomentOf(subcommand string) (isTime func() bool) {
	moment := time.Now().Add(upTo(r.random, cmp.Or(r.took[subcommand], 100*time.Millisecond)))
	return func() bool { return time.Now().After(moment) }
}

func anyConversation(client.Conversation) bool { return true }
func isAtRest(c client.Conversation) bool      { return c.Turns > 0 && c.Last != client.Running }
func isRestingWorktree(c client.Conversation) bool {
	return isAtRest(c) && c.Worktree.IsOpen()
}

// workOnCommandLine does one thing that no kill is aimed at.
func (r *round) workOnCommandLine() {
	switch r.random.IntN(8) {
	case 0:
		r.answerOne()
	case 1, 2:
		c, _ := r.pick(anyConversation)
		r.send(c.ID, r.newJob())
	case 3:
		if c, found := r.pick(func(c client.Conversation) bool { return c.Held > 0 }); found {
			_ = r.try("queue", c.ID, "--send")
		}
	case 4, 5:
		if c, found := r.pick(isAtRest); found {
			args, turn := r.undoOrRedo(c)
			_ = r.try(args...)
			r.checkFiles(fmt.Sprintf("%q", args))
			r.showIfFailed(c, turn)
		}
	case 6:
		if c, found := r.pick(isRestingWorktree); found {
			if r.try("merge", c.ID) == nil {
				r.checkNothingStaged(c.Folder)
			}
			r.checkFiles("a merge")
		}
	case 7:
		if c, found := r.pick(isRestingWorktree); found {
			_ = r.try("archive", c.ID)
			r.restore(c.ID)
		}
	}
}

func (r *round) answerOne() {
	if c, found := r.pick(func(c client.Conversation) bool { return c.Waiting != "" }); found {
		_ = r.try("answer", c.ID, "allow")
	}
}

func (r *round) newJob() int {
	r.jobs.last++
	return r.jobs.last
}

func sendArguments(id string, job int) []string {
	return []string{"send", id, "--detach", fmt.Sprint("--operation-id=job-", job), jobPrompt(job)}
}

// send repeats a job under one operation id until it is accepted. A kill can cost an agent its record, and then it takes a fresh session.
func (r *round) send(id string, job int) {
	r.insist(func() error {
		err := r.try(sendArguments(id, job)...)
		if err != nil && strings.Contains(err.Error(), "--fresh") {
			return r.try(append(sendArguments(id, job), "--fresh")...)
		}
		return err
	})
	r.jobs.noteAccepted(job)
}

func (r *round) killSend() bool {
	c, _ := r.pick(anyConversation)
	job := r.newJob()
	killed := r.runAndKill(c, r.anyMomentOf("send"), sendArguments(c.ID, job)...)
	r.send(c.ID, job)
	return killed
}

// undoOrRedo returns the arguments that do one or the other to one of the latest turns.
func (r *round) undoOrRedo(c client.Conversation) (args []string, turn client.Turn) {
	const latest = 3
	turn, err := r.store.Turn(c.ID, c.Turns-r.random.IntN(min(c.Turns, latest)))
	testkit.Check(r.t, err)
	args = []string{"undo", c.ID, fmt.Sprint("--turn=", turn.Number)}
	if turn.Undone != "" {
		args = append(args, "--redo")
	}
	return args, turn
}

func (r *round) showIfFailed(c client.Conversation, turn client.Turn) {
	if r.t.Failed() {
		r.t.Logf("the turn is %s's, and %s %s: %+v", c.Agent, turn.Status, turn.Cause, turn.Items)
	}
}

// killUndo mostly waits until the undo is at the files, since that is a small part of its time.
func (r *round) killUndo() bool {
	c, found := r.pick(isAtRest)
	if !found {
		return false
	}
	isUnfinished := func() bool {
		undos, err := r.store.Undos(c.ID)
		testkit.Check(r.t, err)
		return slices.ContainsFunc(undos, func(u store.Undo) bool { return !u.Finished })
	}
	isTime := r.anyMomentOf("undo")
	if r.random.IntN(3) > 0 && !isUnfinished() {
		delay := upTo(r.random, 10*time.Millisecond)
		isTime = func() bool {
			begun := isUnfinished()
			if begun {
				time.Sleep(delay)
			}
			return begun
		}
	}
	args, turn := r.undoOrRedo(c)
	killed := r.runAndKill(c, isTime, args...)
	if killed && isUnfinished() {
		r.counts.add("at a kill: an unfinished undo")
	}
	r.checkFiles(fmt.Sprintf("a killed %q", args))
	r.showIfFailed(c, turn)
	return killed
}

func (r *round) killMerge() bool {
	c, found := r.pick(isRestingWorktree)
	if !found {
		return false
	}
	killed := r.runAndKill(c, r.anyMomentOf("merge"), "merge", c.ID)
	r.checkFiles("a killed merge")
	return killed
}

// killArchive kills the putting away of a worktree, or else the bringing back.
func (r *round) killArchive() bool {
	c, found := r.pick(isRestingWorktree)
	if !found {
		return false
	}
	args := []string{"archive", c.ID}
	if r.random.IntN(2) == 0 && r.try(args...) == nil {
		args = append(args, "--restore")
	}
	killed := r.runAndKill(c, r.anyMomentOf("archive"), args...)
	r.restore(c.ID)
	return killed
}

func (r *round) restore(id string) {
	r.insist(func() error {
		if output, err := r.command("archive", id, "--restore").CombinedOutput(); err != nil {
			return fmt.Errorf("restoring: %w\n%s", err, output)
		}
		return nil
	})
	r.checkFiles("archiving and restoring")
}
