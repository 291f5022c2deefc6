//go:build linux

package ui

import (
	"database/sql"
	"fmt"
	"strings"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/session/store"
)

// finishWork shows that the kills have left nothing stuck: each conversation empties its queue and completes a turn, and each worktree can be merged.
func (r *round) finishWork() {
	if r.t.Failed() {
		r.t.FailNow()
	}
	for _, id := range r.ids {
		r.send(id, r.newJob())
	}
	for _, id := range r.ids {
		r.insist(func() error { return r.comeToRest(id) })
		if r.conversation(id).Worktree.Name == "" {
			continue
		}
		testkit.Check(r.t, r.try("stop", id)) // a background job keeps its runner, but the others must end unasked
		testkit.Check(r.t, r.try("merge", id))
	}
}

// comeToRest takes a conversation a step nearer to having completed all its work. It returns nil once that is so.
func (r *round) comeToRest(id string) error {
	c := r.conversation(id)
	switch {
	case c.Last == client.Running:
	case c.Queued > 0:
		if r.try("queue", id, "--send") != nil || r.conversation(id).Held > 0 {
			r.send(id, r.newJob()) // it may need a fresh session first
		}
	case c.Last != client.Completed:
		r.send(id, r.newJob())
	default:
		return nil
	}
	turn, _ := r.store.Turn(id, c.Turns) // only for the message
	return fmt.Errorf("%s has %d queued prompts, and its last turn is %s %s", c.Agent, c.Queued, c.Last, turn.Cause)
}

func (r *round) checkAll() {
	r.wantNoneLeft("the round", func(process) bool { return true })
	r.checkJobs()
	r.checkFiles("the round")
	r.checkRepository()
	r.checkStore()
}

// A place is where the store has a job.
type place struct {
	name string
	// Both are empty for a job that waits in a form.
	status   store.Status
	delivery store.Delivery
}

// placesOfJobs has each job's places in the order of their turns.
func (r *round) placesOfJobs() map[int][]place {
	places := map[int][]place{}
	add := func(text string, p place) {
		for _, job := range jobsIn(text) {
			places[job] = append(places[job], p)
		}
	}
	for i, id := range r.ids {
		for number := range r.conversation(id).Turns {
			turn, err := r.store.Turn(id, number+1)
			testkit.Check(r.t, err)
			r.counts.add("turns: " + string(turn.Status))
			add(turn.Prompt, place{fmt.Sprintf("conversation %d, turn %d %s", i+1, turn.Number, turn.Cause), turn.Status, turn.Delivery})
		}
		draft, err := r.store.Draft(id)
		testkit.Check(r.t, err)
		add(draft.Typed, place{name: fmt.Sprintf("the form of conversation %d", i+1)})
	}
	return places
}

// checkJobs wants each job stored once. Only a turn that never sent its prompt may give it back, so that it is stored again.
func (r *round) checkJobs() {
	places := r.placesOfJobs()
	l := r.jobs
	l.mu.Lock()
	defer l.mu.Unlock()
	for job := range l.accepted {
		if len(places[job]) == 0 {
			r.t.Errorf("job %d was accepted, and is lost", job)
		}
	}
	for job := range l.received {
		if len(places[job]) == 0 {
			r.t.Errorf("job %d reached the model, and is not stored", job)
		}
	}
	for job, all := range places {
		last := all[len(all)-1]
		for _, earlier := range all[:len(all)-1] {
			if earlier.delivery != client.Unsent {
				r.t.Errorf("job %d is stored twice: %q", job, all)
			}
			r.counts.add("jobs: given back by a turn that had not sent them")
		}
		mayBeOut := last.delivery == client.Handed || last.delivery == client.Received
		received := l.received[job]
		if received > 1 || received == 1 && !mayBeOut || received == 0 && last.status == client.Completed {
			r.t.Errorf("job %d reached the model %d times, and is stored as %q", job, received, all)
		}
	}
}

// checkRepository wants git to have no damage and no lock.
func (r *round) checkRepository() {
	r.git(r.project, "fsck", "--no-dangling")
	for _, id := range r.ids {
		r.checkNothingStaged(r.conversation(id).Folder)
	}
	locks, err := r.home.Command(r.project, "find", ".git", "-name", "*.lock").Output()
	testkit.Check(r.t, err)
	if len(locks) > 0 {
		r.t.Errorf("git has locks left:\n%s", locks)
	}
}

// checkNothingStaged finds an index that a kill has left behind its HEAD. The person never stages anything.
func (r *round) checkNothingStaged(folder string) {
	if staged := r.git(folder, "diff", "--cached", "--name-status"); staged != "" {
		r.t.Errorf("the index of %s differs from its HEAD:\n%s", folder, staged)
	}
}

func (r *round) checkStore() {
	db, err := sql.Open("sqlite", r.store.Path())
	testkit.Check(r.t, err)
	defer func() { _ = db.Close() }() // it was only read
	var verdict string
	testkit.Check(r.t, db.QueryRow("PRAGMA integrity_check").Scan(&verdict))
	if verdict != "ok" {
		r.t.Errorf("the store is damaged: %s", verdict)
	}
	if log := r.home.Read(".local/share/turnview/runners.log"); strings.Contains(log, "goroutine ") {
		r.t.Errorf("a runner has crashed:\n%s", log)
	}
}
