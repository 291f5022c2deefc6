//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session"
	"turnview/session/control"
)

func TestModelAndEffortChangeBetweenTurns(t *testing.T) {
	onEach(t, native, func(t *testing.T, s subject) {
		u, model := s.install(t, byOrder)
		u.home.Write("pi/models.json", strings.Replace(u.home.Read("pi/models.json"), `}]}}}`, `},{"id":"m2","reasoning":true,"cost":{"input":2000,"output":2000,"cacheRead":0,"cacheWrite":0}},{"id":"plain"}]}}}`, 1))
		u.home.Write("project/.pi/extensions/its.ts", `throw new Error("the project was loaded")`)
		doctor := u.home.Command(u.home.Dir+"/project", self(t), "doctor", "--agent", s.agent)
		report, err := doctor.Output()
		testkit.Check(t, err)
		wantIn(t, string(report), s.version+": ready", "Tested with", "!older", "!fails to load")
		found := decoded[[]session.Examination](u, "doctor", "--json", "--agent", s.agent)[0]
		first, other := found.Default, found.Listed()[1].ID // Codex compacts before it goes to a model of another family

		id := s.inProject(u, "--effort", "low")
		c := u.watches(id)
		for turn, want := range [][2]string{{first, "low"}, {other, "high"}, {other, "medium"}} {
			if turn > 0 {
				u.does("set", id, "--model", want[0], "--effort", want[1])
			}
			c.send(prompt("go"))
			if status := c.next(control.Model); status.Text != want[0] || status.Effort != want[1] {
				t.Errorf("status = %+v, want %q", status, want)
			}
			c.ends(control.Completed)
			wantIn(t, lastRequest(model).Body, `"model":"`+filepath.Base(want[0])+`"`, `effort":"`+want[1]+`"`)
		}
		stored, err := u.store().Get(id)
		if use := stored.Usage; err != nil || use.Tokens != 3*testkit.Tokens || use.Context != testkit.Tokens || use.Window == 0 || (use.Cost == 4) != (s.agent == "pi") {
			t.Errorf("usage = %+v, %v", use, err)
		}
		u.fails(2, "choose one of: "+found.Models[0].ID, "set", id, "--model", "typo")
		lacking := map[string]string{"pi": "max", "codex": "off", "claude": "off"}[s.agent]
		u.fails(2, ` effort "`+lacking+`"; choose one of: `, "set", id, "--model", first, "--effort", lacking)
		for _, typo := range []string{"typo", "nobody/typo", "m"} {
			if s == realClaude {
				break // it takes any name, and leaves the refusal to its provider
			}
			u.fails(1, "choose one of: "+found.Models[0].ID, "send", s.inProject(u, "--model", typo), "refused")
		}
		if len(lastRequest(model).Prompts) != 3 {
			t.Errorf("the model got %q", lastRequest(model).Prompts)
		}
	})
}

func TestCompacting(t *testing.T) {
	onEach(t, native, func(t *testing.T, s subject) {
		u, model := s.install(t, func(request testkit.Request, reply *testkit.Reply) {
			if strings.HasPrefix(request.Prompt(), "turn") {
				reply.Answer(strings.Repeat(request.Prompt()+"'s words ", 6000))
			} else {
				reply.Answer("THE SUMMARY")
			}
		})
		id := s.inProject(u)
		u.fails(2, "nothing here that it can compact", "compact", id)
		for _, command := range [][]string{{"send", id, "turn A"}, {"send", id, "turn B"}, {"send", id, "turn C"}, {"compact", id}, {"send", id, "turn D"}} {
			u.does(command...)
		}
		wantIn(t, lastRequest(model).Body, "THE SUMMARY", "!turn A's words")
		wantIn(t, u.does("export", id), "/compact", "the model sees only a summary")
		u.does("send", u.does("fork", id, "--turn", "4"), "turn E")
		wantIn(t, lastRequest(model).Body, "THE SUMMARY", "!turn A's words", "!turn D")
	})
}

func TestASteerThatWasCancelledComesBack(t *testing.T) {
	onEach(t, native, func(t *testing.T, s subject) {
		u, model := s.install(t, byOrder)
		c := u.watches(s.inProject(u))
		c.send(prompt("outside: true"))
		c.next(control.Asked)
		c.send(steer("never mind"))
		c.await("never mind")
		c.send(cancel)
		wantIn(t, c.next(control.Returned).Text, "never mind")
		c.ends(control.Cancelled)
		c.completes("next")
		wantIn(t, lastRequest(model).Body, "!never mind")
	})
}

func TestDoctorSaysWhatToDo(t *testing.T) {
	t.Parallel()
	s := realAgents[2]
	u, _ := s.install(t, byOrder)
	u.home.Write("codex/config.toml", strings.Replace(u.home.Read("codex/config.toml"), "wire_api", "requires_openai_auth = true\nwire_api", 1))
	s.wrap(u, `[ "$1" = --version ] && exec echo codex-cli 0.99.0; exec "$real" "$@"`)
	u.home.Write(".config/turnview/settings.toml", `pi_program = "~/nowhere/pi"`)
	wantIn(t, u.does("doctor"), "Codex 0.99.0: not ready", "older than any version", "Run “codex login”", "Pi: not found", "remove pi_program", "Demo: ready", "in good order")
	u.fails(1, "Run “codex login”", "send", s.inProject(u), "one")
}

func TestAgentAndNodeAreFoundWithABarePath(t *testing.T) {
	onEach(t, newest, func(t *testing.T, s subject) {
		u, _ := s.install(t, byOrder)
		program := map[string]string{"pi": testkit.PiProgram(t, testkit.NewPi), "codex": testkit.CodexProgram(t)}[s.agent]
		u.home.Write(".nvm/versions/node/v9.11.0/bin/node", "#!/bin/sh\nexit 9")
		u.home.Write(".nvm/versions/node/v9.11.0/bin/"+s.agent, "#!/bin/sh\nexit 9")
		folder := filepath.Dir(u.home.Write(".nvm/versions/node/v24.1.0/bin/npm", ""))
		testkit.Check(t, os.Symlink(program, folder+"/"+s.agent))
		testkit.Check(t, os.Symlink(testkit.Tool(t, "node/bin/node"), folder+"/node"))
		u.home.Setenv("PATH", "/usr/bin:/bin")
		id := s.inProject(u)
		wantIn(t, u.does("send", id, "one"), "echo of one")

		u.home.Write("named", "#!/usr/bin/env -S no-such-node --flag\n")
		u.home.Write(".config/turnview/settings.toml", s.agent+`_program = "~/named"`)
		u.fails(1, "needs “no-such-node”, and there is none", "send", id, "two")
	})
}

func TestCodexSessionsImport(t *testing.T) {
	t.Parallel()
	s := realAgents[2]
	u, model := s.install(t, func(request testkit.Request, reply *testkit.Reply) {
		reply.Think("hmm")
		byOrder(request, reply)
	})
	project := filepath.Dir(u.home.Write("project/a", "old\n"))
	outside := func(args ...string) {
		t.Helper()
		if output, err := u.home.Command(project, testkit.CodexProgram(t), append([]string{"exec", "--skip-git-repo-check", "--sandbox", "workspace-write"}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("codex: %v: %s", err, output)
		}
	}
	outside("edit: a|old|new")
	outside("resume", "--last", "run: cat a; exit 3")
	files, _ := filepath.Glob(u.home.Dir + "/codex/sessions/*/*/*/*.jsonl")
	original, err := os.ReadFile(files[0])
	testkit.Check(t, err)
	torn := u.home.Write("torn.jsonl", "\uFEFF"+strings.ReplaceAll(string(original), "\n", "\r\n\r\n")+`{"type":"resp`)
	id, stderr, _ := u.start("", "import", torn).wait()
	wantIn(t, stderr, "added, with 2 turns", "cut short", "!unknown")
	id = strings.TrimSpace(id)
	wantIn(t, u.does("export", id), "**Thinking**", "```diff\n--- a\n+++ a\n@@ -1 +1 @@\n-old\n+new\n", "**Tool: shell** (failed)", "```text\nnew\nExit status 3\n```", "!This turn:")
	if u.does("import", files[0]) != id {
		t.Error("it was imported twice")
	}
	u.does("send", id, "three")
	wantPrompts(t, model, "edit: a|old|new", "run: cat a; exit 3", "three")
	u.does("send", u.does("fork", id, "--turn", "1"), "instead")
	wantPrompts(t, model, "edit: a|old|new", "instead")
	if after, _ := os.ReadFile(files[0]); string(after) != string(original) {
		t.Error("the original changed")
	}
}
