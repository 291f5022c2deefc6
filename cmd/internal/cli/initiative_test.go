//go:build unix

package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/control"
)

// This file is the part of the conformance suite for work that no prompt has asked for: turns that the agent begins, and sub-agents.

const (
	// keepGoing has the agent begin turn after turn, each of which writes a file.
	keepGoing = "keep going"
	// thinkingTime is what the model takes before it acts, as any real one does.
	thinkingTime = 300 * time.Millisecond
)

// loopExtension does for Pi what a goal does for Codex, until a file tells it to stop.
const loopExtension = `import { existsSync } from "node:fs";
export default (pi) => {
	let looping = false;
	pi.on("input", async (input) => {
		looping ||= input.text === "keep going";
		await new Promise((resolve) => setTimeout(resolve, 20));
	});
	pi.on("agent_settled", () => {
		if (looping && !existsSync("enough")) pi.sendUserMessage("once more");
	});
}`

// A tireless is an agent that goes on by itself, in a git project.
type tireless struct {
	user
	id    string
	model *testkit.Model
}

func newTireless(t *testing.T, s subject, access string, rounds int) *tireless {
	w := &tireless{}
	w.user, w.model = s.install(t, func(request testkit.Request, reply *testkit.Reply) {
		byItself := request.TowardsGoal || request.Prompt() == "once more"
		written := len(w.files())
		switch {
		case !byItself && request.Prompt() == keepGoing && s.agent == "codex" && len(request.Results) == 0:
			reply.Call("goals.create_goal", `{"objective":"write files"}`)
		case !byItself:
			reply.Answer("echo of " + request.Prompt())
		case len(request.Results) == 0:
			time.Sleep(thinkingTime)
			runAt(access, reply, fmt.Sprint("echo x >file", written+1))
		case written >= rounds && s.agent == "codex" && len(request.Results) == 1:
			reply.Call("goals.update_goal", `{"status":"complete"}`)
		default:
			if written >= rounds {
				w.home.Write("project/enough", "")
			}
			reply.Answer(fmt.Sprint("wrote file", written))
		}
	})
	w.home.Write("pi/extensions/loop.ts", loopExtension)
	w.home.Write("project/.gitignore", "enough\n")
	testkit.Check(t, w.home.Command("", "git", "init", "-q", w.home.Dir+"/project").Run())
	w.id = s.inProject(w.user, "--access", access)
	t.Cleanup(w.stopsRunners)
	return w
}

// runAt runs a command that writes. Under full access Codex refuses a request to leave the sandbox, since there is none.
func runAt(access string, reply *testkit.Reply, command string) {
	if access == "full" {
		reply.Run(command)
	} else {
		reply.RunOutside(command)
	}
}

func (u user) files() (names []string) {
	entries, _ := os.ReadDir(u.home.Dir + "/project")
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "file") {
			names = append(names, entry.Name())
		}
	}
	return names
}

// staysSilent watches for far longer than the model takes to act.
func (u user) staysSilent(model *testkit.Model) {
	u.t.Helper()
	files := u.files()
	time.Sleep(thinkingTime) // a request that was on its way at the cancel may yet arrive, but must lead to nothing
	requests := len(model.Requests())
	time.Sleep(8 * thinkingTime)
	if !slices.Equal(u.files(), files) || len(model.Requests()) != requests {
		u.t.Errorf("the files have gone from %q to %q, and the requests from %d to %d", files, u.files(), requests, len(model.Requests()))
	}
}

func TestConformanceOfTurnsThatTheAgentBegins(t *testing.T) {
	onEach(t, realAgents, func(t *testing.T, s subject) {
		w := newTireless(t, s, "ask", 2)
		c := w.attaches(w.id)
		c.send(prompt(keepGoing))
		for turn := 2; turn <= 3; turn++ {
			c.next(control.TurnEnded)
			asked := c.next(control.Asked)
			if len(w.files()) != turn-2 {
				t.Fatalf("before the approval in turn %d there are %q", turn, w.files())
			}
			c.send(answer(asked, control.Allow, ""))
		}
		c.ends(control.Completed)
		c.completes("and now?")
		turns := w.export(w.id).Turns
		if len(turns) != 4 || turns[1].Answer != "wrote file1" || turns[2].Answer != "wrote file2" || turns[3].Answer != "echo of and now?" {
			t.Fatalf("turns = %+v", turns)
		}
		why := map[string]string{"codex": "towards its goal: write files", "pi": "An extension has told Pi: once more"}[s.agent]
		c.wantCount(why, 2)
		wantIn(t, w.does("export", w.id, "--format", "json"), `"begun_by": "agent"`)
		wantIn(t, w.does("changes", w.id, "--turn", "3"), "file2", "!file1")
	})
}

func TestConformanceOfSilenceAfterCancel(t *testing.T) {
	onEach(t, realAgents, func(t *testing.T, s subject) {
		w := newTireless(t, s, "full", 1000)
		w.attaches(w.id) // which keeps the runtime
		w.does("send", w.id, "--detach", keepGoing)
		testkit.Eventually(t, "two files", func() bool { return len(w.files()) >= 2 })
		w.does("cancel", w.id)
		w.staysSilent(w.model)
		for _, file := range w.files() {
			wantIn(t, w.does("changes", w.id), file)
		}
		w.home.Write("project/enough", "")
		w.does("stop", w.id)
		if answer := w.does("send", w.id, "still there?"); answer != "echo of still there?" {
			t.Errorf("a new runtime answers %q", answer)
		}
	})
}

func TestConformanceOfAPromptAmidTheAgentsOwnTurns(t *testing.T) {
	onEach(t, realAgents, func(t *testing.T, s subject) {
		w := newTireless(t, s, "full", 1000)
		w.does("send", w.id, "--detach", keepGoing)
		testkit.Eventually(t, "a file", func() bool { return len(w.files()) > 0 })
		w.does("send", w.id, "--detach", "mine")
		w.awaitsStored(w.id, "echo of mine")
		w.does("cancel", w.id)
		for _, turn := range w.export(w.id).Turns {
			if strings.Contains(turn.Answer, "echo of mine") != (turn.Prompt == "mine") {
				t.Errorf("%q has the answer %q", turn.Prompt, turn.Answer)
			}
		}
	})
}

// Nobody listens after `send`, so the work has to be in its turn.
func TestConformanceOfSendWithWorkThatGoesOn(t *testing.T) {
	onEach(t, newest, func(t *testing.T, s subject) {
		w := newTireless(t, s, "full", 2)
		wantIn(t, w.does("send", w.id, keepGoing), "wrote file1", "wrote file2")
		wantIn(t, w.does("changes", w.id, "--turn", "1"), "file1", "file2")
	})
}

// delegating has Codex start the sub-agent "scout", and not wait for it. That runs a command so many times, and then reports.
func delegating(t *testing.T, access string, rounds int) (u user, id string, model *testkit.Model) {
	u, model = realCodex.install(t, func(request testkit.Request, reply *testkit.Reply) {
		switch done := len(request.Results); {
		case request.BySubAgent && done < rounds:
			time.Sleep(thinkingTime)
			runAt(access, reply, fmt.Sprintf("echo x >file%d; (sleep 1; echo x >file%[1]d-late) >/dev/null 2>&1 &", done+1))
		case request.BySubAgent:
			reply.Answer("the scout's report")
		case done == 0 && request.Prompt() == "delegate":
			reply.Call("collaboration.spawn_agent", `{"task_name":"scout","message":"look around","fork_turns":"none"}`)
		default:
			reply.Answer("the parent is done")
		}
	})
	testkit.Check(t, u.home.Command("", "git", "init", "-q", u.home.Dir+"/project").Run())
	t.Cleanup(u.stopsRunners)
	return u, realCodex.inProject(u, "--access", access), model
}

func TestConformanceOfSubAgents(t *testing.T) {
	t.Parallel()
	u, id, _ := delegating(t, "ask", 1)
	c := u.attaches(id)
	if asked := c.decides("delegate", control.Allow, ""); asked.Question.Asker != "scout" {
		t.Errorf("the question is %+v", asked.Question)
	}
	c.wantText("Asked the sub-agent scout\nthe scout's report\n", "↳ scout · Ran echo x >file1")
	wantIn(t, u.does("export", id, "--format", "json"), `"answer": "the parent is done"`, `"action": "sub-agent"`, `"parent": 1`)
	wantIn(t, u.does("changes", id), "file1")
}

func TestConformanceOfCancelWithASubAgent(t *testing.T) {
	t.Parallel()
	u, id, model := delegating(t, "full", 1000)
	c := u.attaches(id)
	c.send(prompt("delegate"))
	testkit.Eventually(t, "two files", func() bool { return len(u.files()) >= 2 })
	u.does("cancel", id)
	u.staysSilent(model)
	c.ends(control.Cancelled)
	c.wantText("Asked the sub-agent scout\nIt was stopped.")
	c.completes("next")
}
