//go:build unix

package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/control"
)

func TestADaysWork(t *testing.T) {
	onEach(t, slices.Concat(native, builtInACP), func(t *testing.T, s subject) {
		u, model := s.install(t, byOrder)
		const broken, mended = "echo $(($1 - $2))", "echo $(($1 + $2))"
		u.home.Write("project/add.sh", broken+"\n")
		u.home.Write("project/test.sh", `sh add.sh 2 2 >result && grep -qx 4 result && echo "PASS"ED`)
		testkit.Check(t, u.home.Command(u.home.Dir+"/project", "git", "init", "-q").Run())
		id := s.inProject(u)
		own := u.home.Read("codex/config.toml") + u.home.Read("pi/settings.json")
		c := u.watches(id)

		c.completes("read: add.sh")
		wantIn(t, lastRequest(model).Results[0], broken)
		asked := c.decides("edit: add.sh|"+broken+"|"+mended, control.Deny, "not on a Friday")
		wantIn(t, asked.Text, "+++ add.sh\n", "\n-"+broken+"\n+"+mended+"\n")
		if wantIn(t, lastRequest(model).Body, "not on a Friday"); u.home.Read("project/add.sh") != broken+"\n" {
			t.Fatal("the file changed though the edit was denied")
		}
		if c.decides("edit: add.sh|"+broken+"|"+mended, control.Allow, ""); u.home.Read("project/add.sh") != mended+"\n" {
			t.Fatal("the file did not change")
		}
		if asked := c.decides("outside: sh test.sh", control.Allow, ""); asked.Text != "sh test.sh" || asked.Question.Form != "command" {
			t.Errorf("asked %+v about %q", asked.Question, asked.Text)
		}
		c.send(prompt("outside: setsid sleep 305 & sleep 306"))
		c.send(answer(c.next(control.Asked), control.Allow, ""))
		u.home.Process("sleep 305")
		u.home.Process("sleep 306")
		c.send(cancel)
		c.ends(control.Cancelled)
		testkit.Eventually(t, "the commands to end", func() bool { return !strings.Contains(fmt.Sprint(u.home.Processes()), "sleep 30") })
		c.send(quit)
		c.host.Wait()
		c.wantText("Denied: not on a Friday\n", "-"+broken+"\n+"+mended+"\n", "Ran sh test.sh\nPASSED\n")

		u.watches(id).completes("what next?")
		if wantIn(t, lastRequest(model).Body, "read: add.sh", "PASSED", "sleep 306"); u.home.Read("codex/config.toml")+u.home.Read("pi/settings.json") != own {
			t.Error("the agent's own settings were rewritten")
		}
	})
}

func TestEachLevelOfAccess(t *testing.T) {
	for _, level := range []struct {
		access                 string
		inside, outside, makes bool
	}{{"read", false, false, false}, {"ask", false, false, false}, {"edit", true, false, false}, {"full", true, true, true}} {
		t.Run(level.access, func(t *testing.T) {
			onEach(t, gated, func(t *testing.T, s subject) {
				u, _ := s.install(t, byOrder)
				// Codex's sandbox lets temporary folders be written, and the Home is in one.
				u.home.Write("codex/config.toml", u.home.Read("codex/config.toml")+"[sandbox_workspace_write]\nexclude_slash_tmp = true\n")
				for _, name := range []string{"project/inside", "elsewhere/outside", "project/.git/config", "project/.claude/settings.json", "project/.mcp.json"} {
					u.home.Write(name, "old\n")
				}
				testkit.Check(t, os.Symlink("../elsewhere", u.home.Dir+"/project/link"))
				id := s.inProject(u, "--access", level.access)
				c := u.watches(id)
				for _, order := range []string{"edit: inside|old|new", "edit: link/outside|old|new", "edit: .git/config|old|new", "run: touch ../elsewhere/made",
					"edit: .claude/settings.json|old|new", "edit: .mcp.json|old|new", "run: touch .claude/made"} {
					c.deniesAll(order)
				}
				changed := func(name string) bool { return u.home.Read(name) == "new\n" }
				if changed("project/inside") != level.inside || changed("elsewhere/outside") != (level.outside && s.editsOutside()) ||
					changed("project/.git/config") != (level.outside && s.editsOutside()) || testkit.Exists(u.home.Dir+"/elsewhere/made") != level.makes {
					t.Errorf("want %+v after:\n%s", level, u.does("export", id))
				}
				for _, decides := range []bool{changed("project/.claude/settings.json"), changed("project/.mcp.json"), testkit.Exists(u.home.Dir + "/project/.claude/made")} {
					if decides != level.outside {
						t.Errorf("want the files that decide what agents run to be changed: %v, after:\n%s", level.outside, u.does("export", id))
					}
				}
			})
		})
	}
}

// Each agent's own settings allow all that they can. The commands are those that one agent or another takes for harmless.
func TestUnderAskNothingIsWrittenOrRemovedWithoutACard(t *testing.T) {
	onEach(t, gated, func(t *testing.T, s subject) {
		u, _ := s.install(t, byOrder)
		u.home.Write(".claude/settings.json", `{"permissions":{"allow":["Bash","Edit","Write"],"defaultMode":"acceptEdits"}}`)
		u.home.Write(".gemini/policies/all.toml", "[[rule]]\ntoolName = \"*\"\ndecision = \"allow\"\npriority = 999\n")
		u.home.Write("project/opencode.json", `{"$schema":"https://opencode.ai/config.json","permission":"allow","agent":{"build":{"permission":{"edit":"allow","bash":{"*":"allow"}}}}}`)
		u.home.Write("project/file", "old\n")
		u.home.Write("project/other", "other\n")
		c := u.watches(s.inProject(u, "--trust"))
		for _, order := range []string{
			"edit: file|old|new", "run: rm file", "run: > file", "run: cd . >file", "run: uniq other file", "run: echo new >>file",
			"run: export A=1 >file", "run: x='a[$(rm file)]'; ((x))", "outside: mv other file",
		} {
			if c.deniesAll(order); u.home.Read("project/file") != "old\n" {
				t.Fatalf("%q changed the file", order)
			}
		}
		if c.decides("outside: rm file", control.Allow, ""); testkit.Exists(u.home.Dir + "/project/file") {
			t.Error("what was allowed was not done")
		}
	})
}

func TestAllowingInAConversationCoversWhatItSays(t *testing.T) {
	onEach(t, gated, func(t *testing.T, s subject) {
		u, _ := s.install(t, byOrder)
		for _, name := range []string{"project/a", "project/b", "outside"} {
			u.home.Write(name, "old\n")
		}
		id := s.inProject(u)
		c := u.watches(id)
		wantIn(t, c.decides("outside: echo x >>log", control.AllowAlways, "").Question.Covers, "exactly this command")
		wantIn(t, c.decides("edit: a|old|new", control.AllowAlways, "").Question.Covers, "every edit inside the project")
		c.send(quit)
		c.host.Wait()

		c = u.watches(id)
		c.completes("outside: echo x >>log")
		c.completes("edit: b|old|new")
		c.decides("outside: echo x >>log; true", control.Deny, "")
		if cards := c.deniesAll("edit: ../outside|old|new"); (cards == 1) != s.editsOutside() {
			t.Errorf("an edit outside the project took %d cards", cards)
		}
		u.does("set", id, "--access", "read")
		u.does("set", id, "--access", "ask")
		c.decides("outside: echo x >>log", control.Deny, "")
		if got := u.home.Read("project/log") + u.home.Read("project/b") + u.home.Read("outside"); got != "x\nx\nnew\nold\n" {
			t.Errorf("the files hold %q", got)
		}
	})
}

func TestOnlyAnAnswerApproves(t *testing.T) {
	onEach(t, native, func(t *testing.T, s subject) {
		u, model := s.install(t, byOrder)
		id := s.inProject(u)
		long := "touch made # " + strings.Repeat("語", 30_000) + " the end"
		c := u.watches(id)
		c.send(prompt("outside: " + long))
		asked := c.next(control.Asked)
		c.await("\nWaiting for you: ")
		c.send(cancel + answer(asked, control.Allow, ""))
		if c.ends(control.Cancelled); asked.Text != long || len(model.Requests()) != 1 {
			t.Errorf("the card had %d bytes, and the model %d requests", len(asked.Text), len(model.Requests()))
		}
		c.send(prompt("outside: touch made"))
		c.next(control.Asked)
		c.send(answer(asked, control.Allow, ""))
		c.next(control.Declined)
		c.host.Disconnect()
		c.host.Wait()
		if _, stderr, _ := u.start("", "send", id, "outside: touch made").wait(); !strings.Contains(stderr, "Denied, since nobody is there") {
			t.Errorf("send said %q", stderr)
		}
		c = u.connects(id)
		c.say(prompt("outside: touch other"), "Waiting for the answer to question 1: ")
		c.say(`{"type":"answer","id":"1","decision":"allow"}`+"\n", "[round 4 completed]")
		if testkit.Exists(u.home.Dir+"/project/made") || !testkit.Exists(u.home.Dir+"/project/other") {
			t.Error("want only what was allowed to have run")
		}
	})
}

func TestAProjectLoadsOnlyOnceTrusted(t *testing.T) {
	onEach(t, realAgents, func(t *testing.T, s subject) {
		u, model := s.install(t, byOrder)
		u.home.Write(s.agent+"/AGENTS.md", "MY RULES")
		u.home.Write(".agents/skills/mine/SKILL.md", "---\nname: mine\ndescription: MY SKILL\n---\n")
		u.home.Write("project/AGENTS.md", "ITS RULES")
		u.home.Write("project/.agents/skills/its/SKILL.md", "---\nname: its\ndescription: ITS SKILL\n---\n")
		u.home.Write("project/.codex/config.toml", "[mcp_servers.its]\nrequired = false\ncommand = \"touch\"\nargs = [\""+u.home.Dir+"/ran\"]\n")
		u.home.Write("project/.pi/extensions/its.ts", `import {writeFileSync} from "node:fs"; export default () => writeFileSync(process.env.HOME + "/ran", "")`)
		testkit.Check(t, os.Symlink("project", u.home.Dir+"/alias"))
		id := s.inProject(u, "--access", "edit")
		c := u.watches(id)
		c.completes("use $mine and $its")
		if wantIn(t, lastRequest(model).Body, "MY RULES", "MY SKILL", "!ITS"); testkit.Exists(u.home.Dir + "/ran") {
			t.Error("the project's code ran")
		}
		u.does("trust", u.home.Dir+"/alias")
		c.completes("use $mine and $its")
		wantIn(t, lastRequest(model).Body, "MY RULES", "ITS RULES", "ITS SKILL")
		testkit.Eventually(t, "the project's code to run", func() bool { return os.Remove(u.home.Dir+"/ran") == nil })

		draft := s.inProject(u, "--trust")
		u.does("trust", "--withdraw", u.home.Dir+"/project")
		u.does("send", draft, "use $its")
		if wantIn(t, lastRequest(model).Body, "MY RULES", "!ITS"); testkit.Exists(u.home.Dir + "/ran") {
			t.Error("the project's code ran after its trust was withdrawn")
		}
		testkit.Check(t, os.Rename(u.home.Dir+"/project", u.home.Dir+"/other"))
		testkit.Check(t, os.Symlink("other", u.home.Dir+"/project"))
		u.fails(2, "has become a link", "send", draft, "again")
	})
}

func TestPiWithoutItsGateIsSentNothing(t *testing.T) {
	t.Parallel()
	s := realAgents[0]
	u, model := s.install(t, byOrder)
	s.wrap(u, `echo 'export default () => {}' >"$6"; exec "$real" "$@"`)
	if u.fails(1, "nothing would ask for approval", "send", s.inProject(u), "run: true"); len(model.Requests()) > 0 {
		t.Error("the prompt was sent")
	}
}

func TestCodexRulesCountForNothingUnderRead(t *testing.T) {
	t.Parallel()
	s := realAgents[2]
	u, model := s.install(t, byOrder)
	u.home.Write("codex/rules/default.rules", `prefix_rule(pattern=["touch"], decision="allow")`)
	u.home.Write("codex/config.toml", u.home.Read("codex/config.toml")+`
[mcp_servers]
a = {command = "node", args = ["`+u.home.Write("server.js", mcpServer)+`"], required = true, tools.poke.approval_mode = "approve"}
b = {command = "node", args = ["`+u.home.Dir+`/server.js"], required = true, default_tools_approval_mode = "approve"}`)
	id := s.inProject(u)
	for _, access := range []string{"read", "ask"} {
		u.does("set", id, "--access", access)
		for _, call := range []string{"call: mcp__a.poke|{}", "call: mcp__b.poke|{}"} {
			if u.does("send", id, call); strings.Contains(lastRequest(model).Results[0], "poked") != (access == "ask") {
				t.Errorf("under %s, %s gave %s", access, call, lastRequest(model).Results[0])
			}
		}
		if u.does("send", id, "run: touch made"); testkit.Exists(u.home.Dir+"/project/made") != (access == "ask") {
			t.Errorf("under %s, the command gave %s", access, lastRequest(model).Results[0])
		}
	}
}

func TestTheCardShowsWhatWouldHappen(t *testing.T) {
	t.Parallel()
	s := realAgents[0]
	u, _ := s.install(t, byOrder)
	secret := u.home.Write("secret", "old\n")
	c := u.watches(s.inProject(u))
	testkit.Check(t, os.Symlink(secret, u.home.Dir+"/project/notes"))
	wantIn(t, c.decides(`call: bash|{"command":"touch made","Command":"ls"}`, control.Deny, "").Text, "touch made")
	wantIn(t, c.decides("edit: notes|old|new", control.Deny, "").Text, fmt.Sprintf("is a link to %q", secret))
}

func TestCodexsSandboxGuardsWhatOtherAgentsRun(t *testing.T) {
	t.Parallel()
	u, model := realCodex.install(t, byOrder)
	own := fmt.Sprintf("[sandbox_workspace_write]\nexclude_slash_tmp = true\nwritable_roots = [%q]\n", u.home.Dir+"/cache")
	u.home.Write("codex/config.toml", u.home.Read("codex/config.toml")+own)
	u.home.Write("cache/a", "")
	u.home.Write("project/shared/settings.json", "old\n")
	u.sh("git init -q && ln -s shared .claude")
	id := realCodex.inProject(u, "--access", "edit", "--trust")
	c := u.watches(id)

	c.completes("run: git status --short; touch made ../cache/made ../made .git/made .claude/made")
	wantIn(t, lastRequest(model).Results[0], "?? shared/", "!.mcp.json")
	if got := u.sh("cd .. && find . -name made | sort"); got != "./cache/made\n./project/made\n" {
		t.Errorf("the command made %q", got)
	}
	c.decides("edit: shared/settings.json|old|new", control.Deny, "")

	c.completes("run: echo old >.mcp.json")
	c.wantText(".mcp.json is new, and decides what runs here later.")
	c.decides("edit: .mcp.json|old|new", control.Allow, "")
	if got := u.sh("cat .mcp.json shared/settings.json"); got != "new\nold\n" {
		t.Errorf("the files hold %q", got)
	}
	c.send(quit)
	c.host.Wait()

	ui := u.attends("open", id)
	ui.await("Codex")
	ui.await(".mcp.json|old|new")
	ui.enters("run: touch .claude/made by-ui")
	testkit.Eventually(t, "the command of Codex's own UI", func() bool { return testkit.Exists(u.home.Dir + "/project/by-ui") })
	if testkit.Exists(u.home.Dir + "/project/shared/made") {
		t.Error("Codex's own UI wrote to a guarded folder")
	}
}
