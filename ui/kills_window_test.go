//go:build linux

package ui

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/ui/internal/shell"
)

// The test starts its own binary with these, to have a window that it can kill.
var (
	windowNumber  = flag.Int("window-number", 0, "makes TestRandomKills the nth window of a round; only the test itself sets this")
	windowProgram = flag.String("window-program", "", "the program of that window's runners and viewers")
)

const (
	// reportMark starts each line in which the window's person tells the test what they have done or seen.
	reportMark = "person: "
	// jobsPerWindow keeps the numbers of each window's jobs apart. The command line has those below the first window's.
	jobsPerWindow = 10_000
)

// A windowProcess is the real window on Fyne's test driver, with a person who works in it until it is killed.
type windowProcess struct {
	t      *testing.T
	number int
	cmd    *exec.Cmd
	// output has the lines that are no reports. It is whole once ended is closed.
	output strings.Builder
	ended  chan struct{}
	killed bool
}

func (r *round) openWindow() {
	self, err := os.Executable()
	testkit.Check(r.t, err)
	w := &windowProcess{t: r.t, number: 1, ended: make(chan struct{})}
	if r.window != nil {
		w.number = r.window.number + 1
	}
	w.cmd = r.home.Command(r.home.Dir, self, "-test.run=^TestRandomKills$",
		fmt.Sprint("-window-number=", w.number), "-window-program="+r.program, fmt.Sprint("-seed=", r.random.Uint64()))
	output, err := w.cmd.StdoutPipe()
	testkit.Check(r.t, err)
	w.cmd.Stderr = w.cmd.Stdout
	_, err = w.cmd.StdinPipe() // its end tells the window that the test has gone
	testkit.Check(r.t, err)
	testkit.Check(r.t, w.cmd.Start())
	r.window = w
	go func() {
		defer close(w.ended)
		for lines := bufio.NewScanner(output); lines.Scan(); {
			if report, ok := strings.CutPrefix(lines.Text(), reportMark); ok {
				r.takeReport(report)
			} else {
				fmt.Fprintln(&w.output, lines.Text())
			}
		}
		_ = w.cmd.Wait() // any end but a kill is a failure
	}()
}

func (r *round) takeReport(report string) {
	event, job, _ := strings.Cut(report, "\t")
	r.counts.add("window: " + event)
	if number, err := strconv.Atoi(job); err == nil {
		r.jobs.noteAccepted(number)
	}
}

func (w *windowProcess) wantAlive() {
	select {
	case <-w.ended:
		w.killed = true
		w.t.Fatalf("window %d has ended by itself:\n%s", w.number, &w.output)
	default:
	}
}

func (w *windowProcess) kill() {
	if w.killed {
		return
	}
	w.killed = true
	_ = w.cmd.Process.Kill() // one that has ended says why in its output
	<-w.ended
	if w.output.Len() > 0 {
		w.t.Errorf("window %d has complained:\n%s", w.number, &w.output)
	}
}

// A busyPerson goes from one conversation to another, and keeps each at work.
type busyPerson struct {
	person
	random  *rand.Rand
	lastJob int
}

// workInWindow is all that a window's process does. It returns only by failing.
func workInWindow(t *testing.T) {
	go func() {
		_, _ = os.Stdin.Read(make([]byte, 1))
		os.Exit(1)
	}()
	log.SetOutput(io.Discard) // it tells of each turn that a kill has ended
	c, err := client.Open(client.Config{Program: *windowProgram})
	testkit.Check(t, err)
	leave, err := c.ClaimWindow("{}")
	if leave == nil {
		t.Fatalf("the killed window still has its claim: %v", err)
	}
	defer leave()
	env := environment{client: c, settingsPath: "settings.toml", program: *windowProgram}
	p := busyPerson{launchIn(t, nil, env, Opening{}), rand.New(rand.NewPCG(*killSeed, 0)), *windowNumber * jobsPerWindow}
	for {
		p.loaded()
		p.attends()
		p.waits(upTo(p.random, 400*time.Millisecond))
		p.goTo(p.nextConversation())
	}
}

// nextConversation is one that asks a question, or else any.
func (p *busyPerson) nextConversation() string {
	all := p.sidebar.List()
	if i := slices.IndexFunc(all, func(c client.Conversation) bool { return c.Waiting != "" }); i >= 0 {
		return all[i].ID
	}
	return all[p.random.IntN(len(all))].ID
}

func (p *busyPerson) reports(event string) { fmt.Println(reportMark + event) }

// waits lets the window work for a time.
func (p *busyPerson) waits(duration time.Duration) {
	end := time.Now().Add(duration)
	p.Until("the time to pass", func() bool { return time.Now().After(end) })
}

// attends does what the conversation on view needs most.
func (p *busyPerson) attends() {
	state := p.current().State()
	switch {
	case p.Dialogs.IsOpen(): // a kill has made something fail
		p.Keys.Press(escape)
	case state.Waiting:
		p.answers()
	case p.TapsNow("Go on in a fresh session"):
		p.sendsJobs(1)
	case !p.current().Draft().IsBlank():
		p.Focus.Set(p.chat.Home())
		p.Presses(enter)
		p.reports("sent what was in the form")
	case p.TapsNow("Send it") || p.TapsNow("Send them"):
		p.reports("sent the held prompts")
	case len(state.Queue) == 0:
		p.sendsJobs(1 + p.random.IntN(3))
	}
}

// answers allows what a card asks for, unless a kill or the command line takes the card away first.
func (p *busyPerson) answers() {
	p.waits(500 * time.Millisecond) // a new card takes no approval
	questions := p.current().State().Questions
	if len(questions) == 0 {
		return
	}
	p.Presses(shell.Ctrl(fyne.Key1))
	if !slices.Contains(p.current().State().Questions, questions[0]) {
		p.reports("answered")
	}
}

// sendsJobs types prompts with no pause between them. Each must then show in the history or the queue, or come back to the form.
func (p *busyPerson) sendsJobs(count int) {
	p.Focus.Set(p.chat.Home())
	first := p.lastJob + 1
	for range count {
		p.lastJob++
		p.Sends(jobPrompt(p.lastJob))
	}
	for job := first; job <= p.lastJob; job++ {
		hasJob := func(text string) bool { return strings.Contains(text, jobPrompt(job)) }
		p.Until(jobPrompt(job)+" to show anywhere", func() bool {
			switch {
			case hasJob(p.History().Text()):
				p.reports(fmt.Sprint("accepted\t", job))
			case slices.ContainsFunc(p.current().State().Queue, func(q client.Queued) bool { return hasJob(q.Text) }):
				p.reports(fmt.Sprint("queued\t", job))
			case hasJob(p.current().Draft().Text()):
				p.reports("got a prompt back")
			default:
				return false
			}
			return true
		})
	}
}
