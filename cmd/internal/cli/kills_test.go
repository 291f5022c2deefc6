//go:build unix

package cli

import (
	"database/sql"
	"flag"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/ptyhost"
	"turnview/ptyhost/history"
	"turnview/session/control"
)

var kills = flag.Int("kills", 15, "how often TestKills kills, with and without room on the disk, and with and without a runner")

// TestKills shares the kills among the agents. The demo asks no model, but dies most often inside Turnview's own code.
func TestKills(t *testing.T) {
	t.Parallel()
	for _, full := range []bool{false, true} {
		for lane, s := range []subject{newest[0], newest[1], newest[1], allAgents[0], allAgents[0]} {
			for _, inRunner := range []bool{false, true} {
				t.Run(fmt.Sprintf("%s %d, full disk: %v, in a runner: %v", s.agent, lane, full, inRunner), func(t *testing.T) {
					t.Parallel()
					killOften(t, s, *kills/5, full, inRunner)
				})
			}
		}
	}
}

// A victim is a child that a person keeps busy, who sends a prompt again for as long as they have not seen it accepted.
type victim struct {
	mu sync.Mutex
	// accepted counts the prompts that the person has seen accepted. The nth is "prompt n".
	accepted int
	fresh    bool
	// command starts the child.
	command []string
}

// connect closes reached at the first status of a type.
func (v *victim) connect(u user, awaited control.StatusType) (host *ptyhost.Host, reached chan struct{}) {
	reached = make(chan struct{})
	reach := sync.OnceFunc(func() { close(reached) })
	v.mu.Lock()
	defer v.mu.Unlock()
	host, err := ptyhost.Start(ptyhost.Config{
		Command: v.command, Env: u.home.Env(), Guarded: true, History: history.New(80, 24, 1<<20),
		OnOSC: func(payload []byte) {
			v.mu.Lock()
			defer v.mu.Unlock()
			status, _ := control.ParseStatus(payload)
			if status.Type == awaited {
				reach()
			}
			switch status.Type {
			case control.Accepted:
				v.accepted, v.fresh = v.accepted+1, false
				return
			case control.Repeated:
				v.accepted++
			case control.Refused:
				v.fresh = true // a kill can cost the agent its own record
				time.Sleep(5 * time.Millisecond)
			case control.Ready:
			default:
				return
			}
			text := fmt.Sprint("prompt ", v.accepted+1)
			_ = host.Send(control.Command{Type: control.Prompt, Text: text, OperationID: text, Fresh: v.fresh}.Line()) // it may be dead
		},
	})
	testkit.Check(u.t, err)
	return host, reached
}

func killOften(t *testing.T, s subject, rounds int, full, inRunner bool) {
	u, model := s.install(t, byPrompt)
	id, random, v := u.does("new", "--agent", s.agent), seeded(t), &victim{}
	v.command = []string{self(t), "agent", "--status", "--conversation", id}
	holder := strings.Join(v.command, " ")
	if inRunner {
		v.command = append(v.command, "--attach")
		holder = self(t) + " runner " + id
	}
	for round := range rounds {
		// The delay runs from the child's start, from its being ready, or from the agent's: so kills fall into each step on any machine.
		from, span := []control.StatusType{"", control.Ready, control.Model, control.Model, control.Model}[round%5], 400*time.Millisecond
		if s.agent == "demo" && from != "" {
			from, span = control.Ready, 30*time.Millisecond
		}
		host, reached := v.connect(u, from)
		if from != "" {
			select {
			case <-reached:
			case <-host.Done():
				t.Fatalf("in round %d the child did not get that far: %+v", round, host.Wait())
			}
		}
		time.Sleep(time.Duration(random.Float64() * float64(span)))
		for pid, command := range u.home.Processes() {
			if command != holder {
				continue
			} else if full {
				_ = exec.Command("prlimit", "--pid", strconv.Itoa(pid), "--fsize=0:").Run() // it may have failed by itself
				time.Sleep(time.Duration(random.Float64() * float64(200*time.Millisecond)))
			}
			if round%2 == 0 {
				killAll(u.home)
			}
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		host.Disconnect()
		host.Wait()
	}
	testkit.Eventually(t, "nothing to be left", func() bool { return len(u.home.Processes()) == 0 })

	turns, outcomes := u.export(id).Turns, map[string]int{}
	if len(turns) < v.accepted || len(turns) > v.accepted+1 {
		t.Errorf("%d prompts were accepted, and %d are stored", v.accepted, len(turns))
	}
	requests := map[string]int{}
	for _, request := range model.Requests() {
		var n int
		text := request.Prompt()
		_, _ = fmt.Sscanf(text[strings.LastIndex(text, "prompt "):], "prompt %d", &n) // a fresh session has a transcript first
		requests[fmt.Sprint("prompt ", n)]++
	}
	for i, turn := range turns {
		if outcomes[turn.Status+" "+turn.Delivery]++; turn.Prompt != fmt.Sprint("prompt ", i+1) || requests[turn.Prompt] > 1 || turn.Delivery == "unsent" && requests[turn.Prompt] > 0 {
			t.Errorf("turn %d is %q, %s, and the model got it %d times", i+1, turn.Prompt, turn.Delivery, requests[turn.Prompt])
		}
		delete(requests, turn.Prompt)
	}
	if len(requests) > 0 {
		t.Errorf("the model got prompts that are not stored: %v", requests)
	}
	db, err := sql.Open("sqlite", u.store().Path())
	testkit.Check(t, err)
	defer func() { _ = db.Close() }()
	var verdict string
	if testkit.Check(t, db.QueryRow("PRAGMA integrity_check").Scan(&verdict)); verdict != "ok" {
		t.Error(verdict)
	}
	t.Logf("after %d kills: %v", rounds, outcomes)
}
