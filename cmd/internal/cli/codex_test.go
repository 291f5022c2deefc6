//go:build unix

package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
	"turnview/session/control"
)

// These tests are of what only Codex does, on its default model and with its default features.

func withCodex(t *testing.T, access string, script script) (u user, id string, model *testkit.Model) {
	t.Parallel()
	u, model = realCodex.install(t, script)
	t.Cleanup(u.stopsRunners)
	return u, realCodex.inProject(u, "--access", access), model
}

func lastBody(model *testkit.Model) string {
	requests := model.Requests()
	return requests[len(requests)-1].Body
}

func TestCodexIsAskedForItsThinking(t *testing.T) {
	u, id, model := withCodex(t, "read", byPrompt)
	u.does("send", id, "one")
	wantIn(t, lastBody(model), `"model":"`+testkit.CodexModel+`"`, `"summary":"auto"`)
	u.home.Write("codex/config.toml", "model_reasoning_summary = \"concise\"\n"+u.home.Read("codex/config.toml"))
	u.does("send", id, "two")
	wantIn(t, lastBody(model), `"summary":"concise"`)
}

// trustHook does what a person does once in Codex's own UI.
func trustHook(u user) {
	server := u.home.Command(u.home.Dir, testkit.CodexProgram(u.t), "app-server")
	in, err := server.StdinPipe()
	testkit.Check(u.t, err)
	out, err := server.StdoutPipe()
	testkit.Check(u.t, err)
	testkit.Check(u.t, server.Start())
	defer func() { _, _ = in.Close(), server.Wait() }()
	_, err = fmt.Fprintf(in, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}
{"id":2,"method":"hooks/list","params":{"cwds":[%q]}}
`, u.home.Dir)
	testkit.Check(u.t, err)
	var reply struct {
		ID     int
		Result struct {
			Data []struct {
				Hooks []struct{ Key, CurrentHash string }
			}
		}
	}
	for replies := json.NewDecoder(bufio.NewReader(out)); reply.ID != 2; {
		testkit.Check(u.t, replies.Decode(&reply))
	}
	hook := reply.Result.Data[0].Hooks[0]
	u.home.Write("codex/config.toml", u.home.Read("codex/config.toml")+fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = %q\n", hook.Key, hook.CurrentHash))
}

func TestAPromptThatAHookBlocksIsNotSent(t *testing.T) {
	u, id, model := withCodex(t, "read", byPrompt)
	u.home.Write("codex/hooks.json", `{"hooks":{"UserPromptSubmit":[{"hooks":[{"type":"command","command":"grep -q password && { echo no secrets >&2; exit 2; }; exit 0"}]}]}}`)
	trustHook(u)
	u.fails(1, "has blocked the prompt: no secrets", "send", id, "my password")
	wantIn(t, u.does("export", id, "--format", "json"), `"delivery": "unsent"`)
	if u.does("send", id, "harmless"); len(model.Requests()) != 1 {
		t.Errorf("requests = %+v", model.Requests())
	}
}

func TestACommandThatEndsInALaterTurnIsReported(t *testing.T) {
	u, id, _ := withCodex(t, "full", func(request testkit.Request, reply *testkit.Reply) {
		switch {
		case len(request.Results) > 0:
			reply.Answer("noted")
		case request.Prompt() == "start":
			reply.Script(`store("id", (await tools.exec_command({cmd: "stty -echo; read x; echo $x TESTS FAILED; exit 1", tty: true, yield_time_ms: 1000})).session_id)`)
		default:
			reply.Script(`text(await tools.write_stdin({session_id: load("id"), chars: "three\n", yield_time_ms: 5000}))`)
		}
	})
	c := u.attaches(id)
	c.completes("start")
	c.completes("look")
	c.wantText("It goes on in the background.", "look", "Typed into stty -echo", "three\n", "From an earlier turn: stty", "three TESTS FAILED\nExit status 1")
}

func TestAWarningAboutSettingsAppearsOnce(t *testing.T) {
	u, id, _ := withCodex(t, "read", byPrompt)
	u.home.Write("codex/rules/default.rules", "prefix_rule(patern = oops")
	u.does("send", id, "one")
	u.does("send", id, "two")
	if export := u.does("export", id, "--format", "json"); strings.Count(export, "custom rules not applied") != 1 {
		t.Errorf("export = %s", export)
	}
}

func TestARefusedSignInIsNamedAsThat(t *testing.T) {
	u, id, _ := withCodex(t, "read", func(_ testkit.Request, reply *testkit.Reply) { reply.Fail(401, "expired") })
	c := u.attaches(id)
	c.send(prompt("one"))
	c.next(control.TurnEnded)
	if failure := c.next(control.Failure); !failure.SignedOut {
		t.Errorf("failure = %+v", failure)
	}
}

func TestCodexsQuestionThatDoesNotBlockIsAChoice(t *testing.T) {
	u, id, model := withCodex(t, "read", func(request testkit.Request, reply *testkit.Reply) {
		if request.Prompt() == "paint it" && len(request.Results) == 0 {
			reply.Call("request_user_input_async", `{"questions":[{"title":"Which colour?","options":["red","blue"]}]}`)
		} else {
			reply.Answer("echo of " + request.Prompt())
		}
	})
	c := u.attaches(id)
	c.send(prompt("paint it"))
	asked := c.next(control.Asked)
	c.await("echo of paint it")
	c.send(answer(asked, control.Allow, "blue"))
	c.ends(control.Completed)
	c.wantText("Your answer: blue", "echo of To “Which colour?” my answer is: blue")
	if strings.Join(asked.Question.Options, " ") != "red blue" || len(model.Requests()) != 3 {
		t.Errorf("the question is %+v, and there were %d requests", asked.Question, len(model.Requests()))
	}
}

// inPlanMode goes by the last instructions on the mode that the model was given.
func inPlanMode(request testkit.Request) bool {
	return strings.HasPrefix(request.Body[max(strings.LastIndex(request.Body, "<collaboration_mode>"), 0):], "<collaboration_mode># Plan Mode")
}

func planning(request testkit.Request, reply *testkit.Reply) {
	if inPlanMode(request) {
		reply.Answer("<proposed_plan>\n# A plan for " + request.Prompt() + "\n</proposed_plan>")
	} else {
		reply.Answer("doing: " + request.Prompt())
	}
}

func TestAPlanIsSentBackAndThenApproved(t *testing.T) {
	u, id, _ := withCodex(t, "full", planning)
	c := u.attaches(id)
	c.send(prompt("/plan the harbour"))
	asked := c.next(control.Asked)
	if asked.Question.Form != string(agent.Proceed) {
		t.Fatalf("the question is %+v", asked.Question)
	}
	c.send(answer(asked, control.Deny, "a smaller one"))
	c.send(answer(c.next(control.Asked), control.Allow, ""))
	c.ends(control.Completed)
	c.wantText("A plan for the harbour", "Your answer: a smaller one", "A plan for a smaller one", "Your answer: yes", "doing: Carry out the plan.")

	c.decides("/plan the pier", control.Deny, "")
	c.completes("something else")
	c.wantText("Your answer: not now", "doing: something else")

	c.send(prompt("/plan the quay"))
	c.next(control.Asked)
	u.home.Kill(filepath.Base(self(t)) + " runner")
	wantIn(t, u.does("send", id, "after a crash"), "doing: after a crash")
}

func TestAReview(t *testing.T) {
	u, id, model := withCodex(t, "read", func(request testkit.Request, reply *testkit.Reply) {
		if request.Prompt() == "for ever" {
			reply.Hang()
			return
		}
		reply.Answer(`{"findings":[{"title":"[P1] Off by one","body":"It skips the last.","confidence_score":0.9,"priority":1,` +
			`"code_location":{"absolute_file_path":"/p/a.go","line_range":{"start":1,"end":2}}}],` +
			`"overall_correctness":"patch is incorrect","overall_explanation":"One fault.","overall_confidence_score":0.9}`)
	})
	u.fails(1, "Codex could not begin", "send", id, "/review branch trunk")
	git := u.home.Command(u.home.Dir+"/project", "sh", "-c", "git init -qb trunk && git -c user.name=A -c user.email=a@b commit -qm first --allow-empty")
	testkit.Check(t, git.Run())
	for command, asked := range map[string]string{"/review": "staged, unstaged", "/review commit abc123": "commit abc123", "/review branch trunk": "trunk"} {
		wantIn(t, u.does("send", id, command), "One fault.", "Off by one", "!confidence_score")
		wantIn(t, model.Requests()[len(model.Requests())-1].Prompt(), asked)
	}
	c := u.attaches(id)
	c.send(prompt("/review for ever"))
	testkit.Eventually(t, "the request", func() bool { return len(model.Requests()) == 4 })
	codex := u.home.Process("codex app-server")
	u.does("cancel", id)
	if c.ends(control.Cancelled); u.home.Process("codex app-server") != codex {
		t.Error("Codex had to be killed")
	}
}

func TestASkillIsACommand(t *testing.T) {
	u, id, model := withCodex(t, "read", byPrompt)
	u.home.Write("codex/skills/knots/SKILL.md", "---\nname: knots\ndescription: Ties them\n---\nUSE A BOWLINE")
	wantIn(t, u.does("doctor", "--agent", "codex", "--json"), "skill:knots", "Ties them", `"review"`, `"effort_notes"`)
	u.does("send", id, "/skill:knots on the jetty")
	wantIn(t, lastBody(model), "USE A BOWLINE", "$knots on the jetty")
}

func TestAGoalIsSetPausedResumedAndDropped(t *testing.T) {
	u, id, model := withCodex(t, "read", func(request testkit.Request, reply *testkit.Reply) {
		if reply.Text("at it"); request.TowardsGoal {
			reply.Hang()
		}
		reply.Finish("stop")
	})
	c := u.attaches(id)
	for n, command := range []string{"/goal dredge the harbour", agent.ResumeGoal} {
		c.send(prompt(command))
		testkit.Eventually(t, "a turn towards the goal", func() bool { return len(model.Requests()) == n+1 })
		u.does("cancel", id)
		c.ends(control.Cancelled)
	}
	c.completes("/goal")
	c.completes(agent.ClearGoal)
	c.wantText("until that is reached: dredge the harbour", "The goal is paused.", "The goal is paused: dredge the harbour", "The goal has been dropped.")

	c.send(prompt("/goal another"))
	testkit.Eventually(t, "a turn towards the goal", func() bool { return len(model.Requests()) == 3 })
	u.home.Kill(filepath.Base(self(t)) + " runner")
	if u.does("send", id, "after a crash"); len(model.Requests()) != 4 || model.Requests()[3].TowardsGoal {
		t.Error("the goal went on by itself")
	}
}

func TestAThreadThatCodexHasArchivedGoesOn(t *testing.T) {
	u, id, model := withCodex(t, "read", byPrompt)
	u.does("send", id, "one")
	output, err := u.home.Command("", testkit.CodexProgram(t), "archive", u.export(id).NativeID).CombinedOutput()
	if archived, _ := os.ReadDir(u.home.Dir + "/codex/archived_sessions"); err != nil || len(archived) != 1 {
		t.Fatalf("%v: %s", err, output)
	}
	if u.does("send", id, "two"); len(model.Requests()[1].Prompts) != 2 {
		t.Errorf("the model got %q", model.Requests()[1].Prompts)
	}
}

func TestTheModelChangesWithNoRestart(t *testing.T) {
	onEach(t, slices.Concat([]subject{realClaude, realOpenCode}, newest), func(t *testing.T, s subject) {
		u, model := s.install(t, byPrompt)
		t.Cleanup(u.stopsRunners)
		u.home.Write("pi/models.json", strings.Replace(u.home.Read("pi/models.json"), `"models":[`, `"models":[{"id":"m2","reasoning":true},`, 1))
		models := map[string][2]string{
			"pi": {"mock/m1", "mock/m2"}, "opencode": {"mock/m1", "mock/m2"},
			"codex": {testkit.CodexModel, "gpt-5.5"}, "claude": {testkit.ClaudeModel, "claude-sonnet-5-5"},
		}[s.agent]
		id := s.inProject(u, "--access", "read", "--model", models[0])
		c := u.attaches(id)
		c.completes("one")
		keeper, settings := u.home.Process(filepath.Base(self(t))+" keeper"), u.home.Read("pi/settings.json")+u.home.Read("codex/config.toml")
		u.does("set", id, "--model", models[1], "--effort", "high")
		c.completes("two")
		wantIn(t, lastBody(model), `"model":"`+strings.TrimPrefix(models[1], "mock/")+`"`, `effort":"high"`)
		if u.home.Process(filepath.Base(self(t))+" keeper") != keeper || u.home.Read("pi/settings.json")+u.home.Read("codex/config.toml") != settings {
			t.Error("the runtime is another, or the person's settings have changed")
		}
	})
}

func TestCommandsWorkInAFreshSession(t *testing.T) {
	u, id, model := withCodex(t, "full", func(request testkit.Request, reply *testkit.Reply) {
		reply.Answer(fmt.Sprint("planning: ", inPlanMode(request)))
	})
	u.does("send", id, "the first words")
	wantIn(t, u.does("send", id, "--fresh", "/plan the harbour"), "planning: true")
	wantIn(t, lastBody(model), "the first words", "the harbour", "!/plan the harbour")
	u.does("send", id, "--fresh", "/goal")
	u.does("send", id, "and then")
	wantIn(t, lastBody(model), "the first words")
}

func TestAPlanOrAReviewDuringAGoalWaitsForItsTurn(t *testing.T) {
	for _, command := range []string{"/plan", "/review"} {
		t.Run(command[1:], func(t *testing.T) {
			t.Parallel()
			w := newTireless(t, realCodex, "full", 1000)
			w.does("send", w.id, "--detach", keepGoing)
			testkit.Eventually(t, "a file", func() bool { return len(w.files()) > 0 })
			w.does("send", w.id, "--detach", command+" the harbour")
			w.does("watch", w.id)
			last := w.model.Requests()[len(w.model.Requests())-1]
			if !strings.Contains(last.Prompt(), "the harbour") || inPlanMode(last) != (command == "/plan") {
				t.Errorf("the model was last asked %q, and plan mode is %v", last.Prompt(), inPlanMode(last))
			}
			wantIn(t, w.does("export", w.id), "The goal is paused.")
		})
	}
}

func TestTheCallsOfAScriptThatOutlastsItsTurnAreShown(t *testing.T) {
	var u user
	u, id, _ := withCodex(t, "full", func(request testkit.Request, reply *testkit.Reply) {
		if request.Prompt() == "go" && len(request.Results) == 0 {
			reply.Script(`text("x"); yield_control(); await new Promise(r => setTimeout(r, 1500)); await tools.exec_command({cmd: "echo late >file1"})`)
			return
		}
		for end := time.Now().Add(testkit.Patience); request.Prompt() == "next" && len(u.files()) == 0 && time.Now().Before(end); {
			time.Sleep(50 * time.Millisecond)
		}
		reply.Answer("done")
	})
	c := u.attaches(id)
	c.completes("go")
	c.completes("next")
	c.wantText("echo late >file1")
}
