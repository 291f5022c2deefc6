//go:build unix

package cli

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session"
	"turnview/session/agent/demo"
	"turnview/session/control"
	"turnview/session/settings"
)

// Nothing in this file asks which agent it has. The real ones get a model that behaves as the demo does.

// A trial is one agent, in one runtime mode, with a conversation.
type trial struct {
	user
	model *testkit.Model
	plan  session.Plan
	id    string
	// steered lets the model end an answer that it is holding.
	steered chan string
	// inRunner has a runner hold the conversation, where otherwise `agent` or `send` does.
	inRunner bool
}

func (tr *trial) likeTheDemo(request testkit.Request, reply *testkit.Reply) {
	previous := "There is no previous prompt."
	if n := len(request.Prompts); n > 1 {
		previous = "Your previous prompt was: " + request.Prompts[n-2]
	}
	switch prompt := request.Prompt(); {
	case prompt == demo.HoldAtStart:
		reply.Hang()
	case prompt == demo.HoldInTool:
		reply.Run("sleep 304")
	case prompt == demo.HoldInAnswer:
		reply.Text("You asked: " + prompt)
		reply.Relay(tr.steered)
	case strings.HasPrefix(prompt, "rather"):
		reply.Answer("You steered: " + prompt)
	default:
		reply.Answer("You asked: " + prompt + "\n" + previous)
	}
}

func newTrial(t *testing.T, s subject, mode string) *trial {
	tr := &trial{steered: make(chan string)}
	tr.user, tr.model = s.install(t, tr.likeTheDemo)
	tr.home.Write("pi/extensions/loop.ts", loopExtension) // which is loaded, and sees every prompt
	tr.setRuntime(mode)
	var err error
	tr.plan, err = session.Options{Agent: s.agent}.Plan()
	testkit.Check(t, err)
	tr.id = tr.create()
	t.Cleanup(tr.stopsRunners)
	return tr
}

// create chooses the widest access, so that nothing asks.
func (tr *trial) create() string {
	levels := tr.plan.Description.Access
	return tr.does("new", "--agent", tr.plan.Options.Agent, "--access", string(levels[len(levels)-1]), "--operation-id", "create")
}

func (tr *trial) view() *child {
	tr.t.Helper()
	if tr.inRunner {
		return tr.attaches(tr.id)
	}
	return tr.watches(tr.id)
}

// says runs a turn, and returns its answer.
func (tr *trial) says(id string, args ...string) string {
	tr.t.Helper()
	if !tr.inRunner {
		return tr.does(append([]string{"send", id}, args...)...)
	}
	tr.does(append([]string{"send", id, "--detach"}, args...)...)
	tr.does("watch", id)
	turns := tr.export(id).Turns
	return turns[len(turns)-1].Answer
}

func (tr *trial) refuses(cause, id, prompt string) {
	tr.t.Helper()
	tr.fails(2, cause, "send", id, fmt.Sprint("--detach=", tr.inRunner), prompt)
}

func (tr *trial) wantMemory(id, prompt, previous string) {
	tr.t.Helper()
	wantIn(tr.t, tr.says(id, prompt), "You asked: "+prompt+"\nYour previous prompt was: "+previous)
}

// wantFork wants the model to know the turn "one" and no later.
func (tr *trial) wantFork(id, prompt string) {
	tr.t.Helper()
	if !tr.plan.Description.ForksAfresh { // the released flag has to stay true to the behaviour
		tr.wantMemory(id, prompt, "one")
		return
	}
	tr.refuses("cannot take up a copy of a session", id, prompt)
	wantIn(tr.t, tr.says(id, "--fresh", prompt), "[User]\none\n", "![User]\ntwo\n")
}

// stored waits until the running turn, as the store has it, shows something.
func (tr *trial) stored(text string) {
	tr.t.Helper()
	tr.awaitsExport(tr.id, text, func(export string) bool {
		return strings.Contains(export[strings.LastIndex(export, `"prompt"`)+1:], text)
	})
}

var modes = []string{settings.Resident, settings.PerTurn}

func inBothModes(t *testing.T, test func(*testing.T, *trial)) {
	onEach(t, allAgents, func(t *testing.T, s subject) {
		for _, mode := range modes {
			for _, inRunner := range []bool{false, true} {
				t.Run(fmt.Sprintf("%s, in a runner: %v", mode, inRunner), func(t *testing.T) {
					t.Parallel()
					tr := newTrial(t, s, mode)
					tr.inRunner = inRunner
					test(t, tr)
				})
			}
		}
	})
}

func TestConformanceOfTurns(t *testing.T) {
	inBothModes(t, func(t *testing.T, tr *trial) {
		tr.wantState("draft volatile")
		c := tr.view()
		c.send(prompt("never sent") + cancel)
		c.ends(control.Cancelled)
		c.completes("one")
		c.send(prompt(demo.HoldInAnswer))
		c.await("You asked: " + demo.HoldInAnswer)
		c.send(prompt("too early"))
		c.next(control.Refused)
		c.send(cancel)
		c.ends(control.Cancelled)
		c.send(prompt(demo.HoldInTool))
		c.awaitCall()
		c.send(cancel)
		c.ends(control.Cancelled)
		testkit.Eventually(t, "the command to end", func() bool { return !strings.Contains(fmt.Sprint(tr.home.Processes()), "sleep 304") })
		c.completes("two")
		kept := len(tr.model.Requests()) > 0 && strings.Contains(lastRequest(tr.model).Body, "You asked: "+demo.HoldInAnswer)

		c.send(prompt(demo.HoldInAnswer))
		tr.stored("You asked")
		c.send(steer("rather this"))
		if tr.plan.CanSteer() {
			tr.stored("rather this")
			close(tr.steered)
			c.ends(control.Completed)
			c.wantText("You · during the turn\nrather this", "You steered: rather this")
		}
		c.send(steer("rather late"))
		wantIn(t, c.next(control.Returned).Text, "rather late")
		c.send(`{"type":"compact"}` + "\n")
		if tr.plan.CanCompact() {
			c.ends(control.Completed)
		} else {
			c.next(control.Refused)
		}
		c.completes("three")
		c.send(quit)
		if tr.inRunner {
			tr.leavesNothing() // the runner exits a moment after its viewer
		}
		if c.host.Wait().Code != 0 || len(tr.home.Leftovers()) > 0 {
			t.Errorf("exit %+v, leaving %q", c.host.Wait(), tr.home.Leftovers())
		}
		c.wantText("There is no previous prompt.", "Your previous prompt was: "+demo.HoldInTool)
		if said := strings.Contains(c.history.Text(), "The model will not see the unfinished answer again."); said == kept {
			t.Errorf("the model has kept the unfinished answer: %v, and the history says otherwise", kept)
		}
		tr.wantState("dormant durable")
		tr.wantMemory(tr.id, "four", "three")
	})
}

func TestConformanceOfForksAndLostRecords(t *testing.T) {
	inBothModes(t, func(t *testing.T, tr *trial) {
		tr.says(tr.id, "one")
		tr.wantMemory(tr.id, "two", "one")
		before := tr.does("export", tr.id, "--format", "json")
		early, late := tr.does("fork", tr.id, "--turn", "1"), tr.does("fork", tr.id)
		tr.wantFork(early, "instead")
		tr.wantFork(tr.does("fork", late, "--turn", "1"), "fork of a fork")
		if forked := tr.export(early); tr.does("export", tr.id, "--format", "json") != before || len(forked.Turns) != 2 || forked.NativeID == tr.export(tr.id).NativeID {
			t.Errorf("the original changed, or the fork is %+v", forked)
		}
		tr.wantMemory(tr.id, "three", "two")

		stored, err := tr.store().Get(tr.id)
		testkit.Check(t, err)
		testkit.Check(t, os.Remove(stored.Native.Record))
		tr.refuses("the model has lost it", tr.id, "refused")
		wantIn(t, tr.says(tr.id, "--fresh", "four"), "[User]\nthree\n")
	})
}

func TestConformanceOfRewinding(t *testing.T) {
	onEach(t, gated, func(t *testing.T, s subject) {
		tr := newTrial(t, s, settings.Resident)
		for _, prompt := range []string{"keep-apple", "drop-banana", "drop-cherry"} {
			tr.says(tr.id, prompt)
		}
		before := tr.does("export", tr.id, "--format", "json")
		sent := func(id, prompt string) (bodies string) {
			earlier := len(tr.model.Requests())
			tr.says(id, prompt)
			for _, request := range tr.model.Requests()[earlier:] {
				bodies += request.Body
			}
			return bodies
		}
		branch := tr.does("rewind", tr.id, "--turn", "2")
		wantIn(t, sent(branch, "new-date"), "You asked: keep-apple", "new-date", "!drop-")
		wantIn(t, sent(branch, "new-elder"), "keep-apple", "new-date", "!drop-")
		wantIn(t, sent(tr.does("rewind", tr.id, "--turn", "1"), "new-fig"), "new-fig", "!keep-", "!drop-")
		if tr.does("export", tr.id, "--format", "json") != before {
			t.Error("the old branch has changed")
		}
		wantIn(t, sent(tr.id, "old-grape"), "keep-apple", "You asked: drop-cherry", "!new-")
	})
}

type crashStep struct {
	name, prompt string
	// stored is what the store shows once the turn is at this step.
	stored, status string
}

var crashSteps = []crashStep{
	{name: "created"},
	{"accepted", demo.HoldAtStart, "", "interrupted"},
	{"sent", demo.HoldAtStart, `"received"`, "interrupted"},
	{"streaming", demo.HoldInAnswer, "You asked", "interrupted"},
	{"in a tool", demo.HoldInTool, `"tool"`, "interrupted"},
	{"settled", "plain", `"completed"`, "completed"},
}

// Each step is tried with each victim and in each mode, which are paired off in turn.
func TestConformanceAfterACrash(t *testing.T) {
	onEach(t, allAgents, func(t *testing.T, s subject) {
		for i, step := range crashSteps {
			for j, victim := range []string{"child", "tree", "runner"} {
				mode := modes[(i+j)%2]
				t.Run(step.name+" "+victim+" "+mode, func(t *testing.T) {
					t.Parallel()
					newTrial(t, s, mode).crash(victim, step)
				})
			}
		}
	})
}

func (tr *trial) crash(victim string, step crashStep) {
	t, random := tr.t, seeded(tr.t)
	tr.inRunner = victim == "runner"
	turns, previous := 1, "There is no previous prompt."
	if random.IntN(2) == 0 {
		tr.says(tr.id, "earlier")
		turns, previous = 2, "Your previous prompt was: earlier"
	}
	c := tr.view()
	child := tr.home.Process("cli.test agent")
	if tr.inRunner {
		child = tr.home.Process("cli.test runner")
	}
	if step.prompt != "" {
		c.send(operation("K", step.prompt))
		c.next(control.Accepted)
	}
	if step.stored != "" {
		tr.stored(step.stored)
		time.Sleep(time.Duration(50+random.IntN(30)) * time.Millisecond)
		previous = "Your previous prompt was: " + step.prompt
	}
	if victim == "tree" {
		killAll(tr.home)
	} else {
		testkit.Check(t, syscall.Kill(child, syscall.SIGKILL))
	}
	c.host.Wait()

	if again := tr.create(); again != tr.id || len(decoded[[]listed](tr.user, "list", "--json")) != 1 {
		t.Errorf("creating again gave %s, after %s", again, tr.id)
	}
	crashed := tr.export(tr.id)
	if step.prompt != "" {
		last := crashed.Turns[len(crashed.Turns)-1]
		if turns++; last.Prompt != step.prompt || last.Status != step.status || step.name == "streaming" && !strings.HasPrefix(last.Answer, "You asked") {
			t.Errorf("after the crash the last turn is %+v", last)
		} else if step.stored == "" && last.Delivery != "unsent" {
			previous = "" // the agent may or may not have it
		}
		stdout, stderr, code := tr.start("", "send", tr.id, "--operation-id", "K", step.prompt).wait()
		if strings.TrimSpace(stdout) != strings.TrimSpace(last.Answer) || (code == 0) != (step.status == "completed") {
			t.Errorf("the repeat gave exit %d with %q %q", code, stdout, stderr)
		}
	}
	wantIn(t, tr.says(tr.id, "next"), "You asked: next\n"+previous)
	if requests := tr.model.Requests(); step.name == "streaming" && len(requests) > 0 {
		wantIn(t, lastRequest(tr.model).Body, "!You asked: "+step.prompt) // as the history says
	}
	if after := tr.export(tr.id); len(after.Turns) != turns || asked(tr.model, step.prompt) > 1 || step.stored != "" && after.NativeID != crashed.NativeID {
		t.Errorf("%d turns, want %d; %d requests; the session %q, after %q", len(after.Turns), turns, asked(tr.model, step.prompt), after.NativeID, crashed.NativeID)
	}
	tr.leavesNothing()
	tr.wantState("dormant durable")
	testkit.Check(t, tr.store().Check(t.Context()))
}
