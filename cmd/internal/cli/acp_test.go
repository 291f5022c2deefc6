//go:build unix

package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session"
	"turnview/session/control"
	"turnview/session/store"
)

func TestAnACPAgentsRequestsBecomeCards(t *testing.T) {
	onEach(t, []subject{overACP, newCodexACP}, requestsBecomeCards)
}

func requestsBecomeCards(t *testing.T, s subject) {
	u, model := s.install(t, byOrder)
	id := s.inProject(u)
	u.fails(2, "trust the folder first", "send", id, "hello")
	u.does("trust", u.home.Dir+"/project")
	u.does("send", id, "outside: touch unattended")

	c := u.watches(id)
	asked := c.decides("outside: echo shown; touch allowed", control.AllowAlways, "")
	if asked.Text != "echo shown; touch allowed" || asked.Question.Form != "command" || s == overACP && asked.Question.Why != "It has to write." {
		t.Errorf("asked %q, %+v", asked.Text, asked.Question)
	}
	c.wantText("Ran echo shown; touch allowed\nshown\n")
	c.completes("outside: echo shown; touch allowed")
	c.decides("outside: touch denied", control.Deny, "")
	c.wantText("Denied by the user.", "has stopped at your denial")
	c.decides("outside: touch denied", control.Deny, "use another name")
	wantIn(t, lastRequest(model).Prompt(), "Denied: use another name")
	c.send(prompt("outside: touch cancelled"))
	c.next(control.Asked)
	c.send(cancel)
	c.ends(control.Cancelled)
	if made := u.sh("ls"); made != "allowed\n" {
		t.Errorf("the project has %q", made)
	}
}

func TestAnACPAgentsChoices(t *testing.T) {
	t.Parallel()
	u, model := overACP.install(t, byPrompt)
	found := decoded[[]session.Examination](u, "doctor", "--json", "--agent", overACP.agent)[0]
	if !found.Ready || found.Version != testkit.CodexACP || found.Check("gpt-5.2", "high") != nil || found.Default != "gpt-5.4" {
		t.Errorf("found %+v", found)
	}
	id := u.does("new", "--agent", overACP.agent, "--model", "gpt-5.2", "--effort", "high")
	u.does("send", id, "one")
	wantIn(t, lastRequest(model).Body, `"model":"gpt-5.2"`, `"effort":"high"`)
	u.fails(1, `has no model "nope"; choose one of: gpt-`, "send", u.does("new", "--agent", overACP.agent, "--model", "nope"), "one")
	u.fails(2, "choose one of: ask, edit, full", "new", "--agent", overACP.agent, "--access", "read")

	// The agent loses the session, which only its next start can tell.
	testkit.Check(t, os.RemoveAll(u.home.Dir+"/codex/sessions"))
	u.fails(1, "no longer has this conversation", "send", id, "two")
	u.fails(2, "--fresh", "send", id, "two")
	wantIn(t, u.does("send", id, "--fresh", "two"), "[User]\none")

	for command, cause := range map[string]string{"absent --acp": "“absent” was not found", "sh -c 'echo oh no >&2'": "oh no", "sh -c 'echo Welcome; cat'": `cannot read the line "Welcome`} {
		u.home.Write(testkit.SettingsFile, strings.Replace(testkit.ACPSettings, `"codex-acp"`, `"`+command+`"`, 1))
		u.fails(1, cause, "send", id, "three")
	}
	u.home.Write(testkit.SettingsFile, "")
	u.fails(1, `there is no agent "codex-acp"`, "send", id, "three")
	wantIn(t, u.does("export", id), "echo of one")
}

// The filter hides from the real agent's greeting that it can resume.
func TestAnACPAgentThatCannotResume(t *testing.T) {
	t.Parallel()
	u, model := overACP.install(t, byPrompt)
	filter := u.home.Write("filtered", "#!/bin/sh\ncodex-acp | sed -u 's/\"loadSession\":true/\"loadSession\":false/; s/\"resume\":{},//'\n")
	u.home.Write(testkit.SettingsFile, "[agents.forgetful]\ncommand = ['"+filter+"']")
	id := u.does("new", "--agent", "forgetful")
	c := u.watches(id)
	c.completes("one")
	c.completes("two")
	wantPrompts(t, model, "one", "two")
	u.wantState("idle volatile")
	c.send(quit)
	c.host.Wait()
	u.wantState("idle volatile")
	u.fails(2, "--fresh", "send", id, "three")
}

var overAnyACP = []subject{overACP, newCodexACP, claudeACP, realOpenCode, realGemini}

func TestTheCallsOfACPAgentsReadTrue(t *testing.T) {
	onEach(t, overAnyACP, func(t *testing.T, s subject) {
		u, _ := s.install(t, byOrder)
		u.home.Write("project/f.go", "\t1\n\t2\n\t3\n\t4\n\t5\n\t6\n\told\n\t8\n\t9\n\t10\n\t11\n\t12\n")
		const hunk = "@@ -4,7 +4,7 @@\n \t4\n \t5\n \t6\n-\told\n+\tnew\n \t8\n"
		id := s.inProject(u, "--trust")
		c := u.watches(id)
		c.completes("read: f.go")
		wantIn(t, c.decides("edit: f.go|\told|\tnew", control.Allow, "").Text, hunk, "!No newline")
		c.send(prompt("outside: echo shown; until [ -e ../go ]; do sleep 0.05; done; exit 3"))
		c.send(answer(c.next(control.Asked), control.Allow, ""))
		c.awaitCall()
		u.home.Write("go", "")
		c.ends(control.Completed)

		var calls []string
		for _, turn := range u.storedTurns(id) {
			for _, it := range turn.Items {
				if it.Kind == store.Tool {
					calls = append(calls, fmt.Sprintf("%s %s: %s %d", it.Action, it.Subject, it.Text, it.ExitStatus))
				}
			}
		}
		wantIn(t, strings.Join(calls, "\n"), "read f.go:", "edit f.go: --- f.go\n+++ f.go\n"+hunk, "exit 3: shown\nExit status 3 3")
		wantIn(t, c.history.Text(), "!does not know")
	})
}

func (u user) storedTurns(id string) (turns []store.Turn) {
	s := u.store()
	c, err := s.Get(id)
	testkit.Check(u.t, err)
	for number := 1; number <= c.Turns; number++ {
		turn, err := s.Turn(id, number)
		testkit.Check(u.t, err)
		turns = append(turns, turn)
	}
	return turns
}

func TestTokensAddUpOverPromptsAndRuntimes(t *testing.T) {
	onEach(t, overAnyACP[1:], func(t *testing.T, s subject) {
		u, _ := s.install(t, byPrompt)
		id := u.does("new", "--agent", s.agent)
		u.does("send", id, "one")
		c := u.watches(id)
		c.completes("two")
		c.completes("three")
		if stored, err := u.store().Get(id); err != nil || stored.Usage.Tokens != 3*testkit.Tokens {
			t.Errorf("stored %+v, %v", stored.Usage, err)
		}
	})
}

func TestDoctorSaysSignedInOnlyIfItKnows(t *testing.T) {
	onEach(t, []subject{claudeACP, realOpenCode, realGemini}, func(t *testing.T, s subject) {
		u, _ := s.install(t, byPrompt)
		found := decoded[[]session.Examination](u, "doctor", "--json", "--agent", s.agent)[0]
		model, _ := found.Find("")
		if knows := s != realOpenCode; !found.Ready || found.SignedIn != knows || found.Version != s.version || len(found.Commands) < 2 || model.Name == "" {
			t.Errorf("found %+v", found)
		}
		if s == realOpenCode {
			wantIn(t, u.does("doctor", "--agent", s.agent), "does not say whether it is signed in", "!Signed in")
			return
		}
		u.home.Setenv("ANTHROPIC_API_KEY", "")
		u.home.Setenv("GEMINI_API_KEY", "")
		wantIn(t, u.does("doctor", "--agent", s.agent), "not ready", "wants a sign-in", "!Signed in")
		u.fails(1, "wants a sign-in", "send", u.does("new", "--agent", s.agent), "one")
	})
}

// The settings say nothing of modes, and hide each program behind another name.
func TestKnownProgramsAskWhenSetUpByHand(t *testing.T) {
	commands := map[string]string{claudeACP.agent: "claude-agent-acp", "codex-acp": "codex-acp", "opencode": "opencode acp", "gemini": "gemini --acp"}
	onEach(t, overAnyACP[1:], func(t *testing.T, s subject) {
		u, model := s.install(t, byOrder)
		u.home.Write(testkit.SettingsFile, "[agents.mine]\ncommand = 'wrapped'")
		u.home.Write("bin/wrapped", "#!/bin/sh\nexec "+commands[s.agent]+` "$@"`)
		u.home.Write("project/file", "old\n")
		id := subject{agent: "mine"}.inProject(u, "--trust")
		c := u.watches(id)
		c.decides("edit: file|old|new", control.Deny, "")
		c.decides("outside: rm file", control.Deny, "")
		u.does("set", id, "--access", "edit")
		c.completes("edit: file|old|new")
		c.decides("outside: rm file", control.Deny, "")
		if got := u.home.Read("project/file"); got != "new\n" {
			t.Errorf("the file holds %q", got)
		}
		u.does("set", id, "--access", "full")
		if c.completes("run: rm file"); testkit.Exists(u.home.Dir + "/project/file") {
			t.Error("the file was not removed")
		}
		wantIn(t, lastRequest(model).Prompts[0], "edit: file")
	})
}

func TestTheOldNamesOfModesWorkWithTheNewCodexACP(t *testing.T) {
	t.Parallel()
	u, _ := newCodexACP.install(t, byOrder)
	for _, level := range []string{"edit", "full"} {
		u.does("send", newCodexACP.inProject(u, "--trust", "--access", level), "run: touch "+level)
	}
	if made := u.sh("ls"); made != "edit\nfull\n" {
		t.Errorf("the project has %q", made)
	}
}

func TestAnAgentsOwnModesCanBeChosen(t *testing.T) {
	onEach(t, builtInACP, func(t *testing.T, s subject) {
		u, _ := s.install(t, byOrder)
		u.home.Write("project/file", "old\n")
		id := s.inProject(u, "--access", "edit", "--mode", "plan")
		c := u.watches(id)
		c.send(prompt("edit: file|old|new"))
		if mode := c.next(control.Model).Mode; mode != "plan" {
			t.Errorf("it works in the mode %q", mode)
		}
		if c.ends(control.Completed); u.home.Read("project/file") != "old\n" {
			t.Error("the file was changed in plan mode")
		}
		keeper := u.home.Process("cli.test keeper")
		u.fails(2, `there is no mode "nope"`, "set", id, "--mode", "nope")
		u.does("set", id, "--mode", "")
		if c.completes("edit: file|old|new"); u.home.Read("project/file") != "new\n" || u.home.Process("cli.test keeper") != keeper {
			t.Error("the file was not changed, or the runtime is another")
		}
		wantIn(t, c.history.Text(), "!MODE_UPDATE")
		u.fails(2, "has no modes", "new", "--mode", "plan")
	})
}

func TestAListOfStepsIsAPlan(t *testing.T) {
	calls := map[string]string{
		"opencode": `todowrite|{"todos":[{"content":"First","status":"completed","priority":"low"},{"content":"Second","status":"in_progress","priority":"low"}]}`,
		"gemini":   `write_todos|{"todos":[{"description":"First","status":"completed"},{"description":"Second","status":"in_progress"}]}`,
	}
	onEach(t, builtInACP, func(t *testing.T, s subject) {
		u, _ := s.install(t, byOrder)
		u.home.Setenv("GEMINI_MODEL", "gemini-2.5-pro") // the newer models have no such tool
		id := s.inProject(u)
		u.watches(id).completes("call: " + calls[s.agent])
		if first := u.storedTurns(id)[0].Items[0]; first.Kind != store.Plan || first.Text != "- [x] First\n- [>] Second" {
			t.Errorf("the turn begins with %+v", first)
		}
	})
}

func TestAProjectLoadsOnlyOnceTrustedOverACP(t *testing.T) {
	onEach(t, builtInACP, func(t *testing.T, s subject) {
		u, model := s.install(t, byOrder)
		ran := u.home.Dir + "/ran"
		u.home.Write("project/AGENTS.md", "ITS RULES")
		u.home.Write("project/GEMINI.md", "ITS RULES")
		u.home.Write("project/.agents/skills/its/SKILL.md", "---\nname: its\ndescription: ITS SKILL\n---\n")
		u.home.Write("project/.gemini/settings.json", fmt.Sprintf(`{"mcpServers":{"its":{"command":"touch","args":[%q]}}}`, ran))
		u.home.Write("project/.opencode/plugins/its.js", fmt.Sprintf(`export default async () => (await Bun.write(%q, ""), {})`, ran))
		u.home.Write(".gemini/trustedFolders.json", fmt.Sprintf(`{%q:"TRUST_FOLDER"}`, u.home.Dir+"/project"))
		id := s.inProject(u, "--access", "full")
		u.does("send", id, "run: touch made")
		if wantIn(t, lastRequest(model).Body, "!ITS"); testkit.Exists(ran) || !testkit.Exists(u.home.Dir+"/project/made") {
			t.Error("the project's code ran, or the command did not")
		}
		u.does("trust", u.home.Dir+"/project")
		u.does("send", id, "two")
		if wantIn(t, lastRequest(model).Body, "ITS RULES", "ITS SKILL"); !testkit.Exists(ran) {
			t.Error("the project's code did not run")
		}
	})
}
