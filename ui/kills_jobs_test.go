//go:build linux

package ui

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/client"
)

// jobPrompt is the prompt of a job, which has a number of its own within a round.
func jobPrompt(number int) string { return fmt.Sprintf("job %d.", number) }

var jobPattern = regexp.MustCompile(`job (\d+)\.`)

// jobsIn may find several, since prompts that come back to the form are joined there.
func jobsIn(text string) (numbers []int) {
	for _, match := range jobPattern.FindAllStringSubmatch(text, -1) {
		number, _ := strconv.Atoi(match[1])
		numbers = append(numbers, number)
	}
	return numbers
}

// A jobLog has what is known of the jobs from outside the store.
type jobLog struct {
	mu sync.Mutex
	// accepted has those that the person has seen accepted.
	accepted map[int]bool
	// received counts how often the model has got each as a new prompt.
	received map[int]int
	// last is the number of the command line's latest.
	last int
}

func newJobLog() *jobLog { return &jobLog{accepted: map[int]bool{}, received: map[int]int{}} }

func (l *jobLog) noteAccepted(job int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.accepted[job] = true
}

func (l *jobLog) noteReceived(jobs []int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, job := range jobs {
		l.received[job]++
	}
}

// backgroundJob outlasts any round, so only Turnview can have ended it.
const backgroundJob = "sleep 3600"

// playModel has a job edit one of the person's files, run a command, or only talk.
// Commands run only in worktrees, so that in the project nothing excuses taking the person's edit for a turn's.
func (r *round) playModel(request testkit.Request, reply *testkit.Reply) {
	jobs := jobsIn(request.Prompt())
	if len(jobs) == 0 { // a kill has cut the typing short
		reply.Answer("Pardon?")
		return
	}
	job := jobs[0]
	if request.AfterTool {
		r.files.takeBack(job)
		talk(reply)
		return
	}
	r.jobs.noteReceived(jobs)
	c := r.sender(request)
	if c.Worktree.Name != "" && job%3 != 0 {
		reply.Run(fmt.Sprintf("mkdir -p made/%[1]s; for n in $(seq 20); do echo %[2]d >>made/%[1]s/$n; done; %[3]s >/dev/null 2>&1 & sleep 0.1", c.ID, job, backgroundJob))
		return
	}
	if path, found := r.files.lend(c.Folder, job); found {
		reply.EditFile(path, agentsLine, fmt.Sprint("The agent did ", job))
		return
	}
	talk(reply)
}

// sender finds the conversation by its folder, which each agent tells the model. Those in the project cannot be told apart, and need not be.
func (r *round) sender(request testkit.Request) client.Conversation {
	all, _ := r.store.List() // the checks report a store that cannot be read
	for _, c := range all {
		if c.Worktree.Name != "" && strings.Contains(request.Body, c.Worktree.Name) {
			return c
		}
	}
	return client.Conversation{Folder: r.project}
}

// talk takes its time, so that kills fall into answers too.
func talk(reply *testkit.Reply) {
	for range 4 {
		reply.Text("Some **words**. ")
		time.Sleep(40 * time.Millisecond)
	}
	reply.Answer("Done.")
}
