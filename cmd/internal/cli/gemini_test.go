//go:build unix

package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/store"
)

func TestGeminiGoesOnFromOurTranscript(t *testing.T) {
	t.Parallel()
	u, model := realGemini.install(t, byPrompt)
	id := realGemini.inProject(u)
	for _, text := range []string{"one", "two"} {
		u.does("send", id, text)
	}
	c := u.watches(id)
	c.completes("/about")
	c.completes("three")
	c.completes("four")
	wantPrompts(t, model, "one", "two", "/about", "three", "four")
	if asked(model, "/about") > 0 {
		t.Error("the command went to the model")
	}
	if n := strings.Count(u.does("export", id), "cannot safely take up its earlier session"); n != 2 {
		t.Errorf("the history tells of %d new sessions", n)
	}
	var own string
	records, _ := filepath.Glob(u.home.Dir + "/.gemini/tmp/*/chats/*.jsonl")
	for _, path := range records {
		own += u.home.Read(strings.TrimPrefix(path, u.home.Dir))
	}
	wantIn(t, own, `"content":"echo of one"`, `"content":"echo of two"`)
}

func TestGeminiIsToldWhatACancelMadeItDrop(t *testing.T) {
	t.Parallel()
	u, model := realGemini.install(t, byOrder)
	c := u.watches(realGemini.inProject(u, "--access", "full"))
	c.completes("one")
	for n := range 2 {
		c.send(prompt("hang"))
		testkit.Eventually(t, "the answer", func() bool { return strings.Count(c.history.Text(), "partial text") > n })
		c.send(cancel)
		c.ends(control.Cancelled)
	}
	c.completes("two")
	wantPrompts(t, model, "one", "hang", "hang", "two")

	c.send(prompt("run: sleep 307"))
	u.home.Process("sleep 307")
	c.send(cancel)
	c.ends(control.Cancelled)
	c.completes("three")
	wantPrompts(t, model, "one", "hang", "hang", "two", "run: sleep 307", "three")
	wantIn(t, lastRequest(model).Body, `!"functionCall"`)
}

func TestGeminisRefusalsThoughtsAndModels(t *testing.T) {
	t.Parallel()
	u, model := realGemini.install(t, func(request testkit.Request, reply *testkit.Reply) {
		reply.Think("**First** a")
		reply.Think("**Second** b")
		byOrder(request, reply)
	})
	outside := u.home.Write("outside", "")
	id := realGemini.inProject(u, "--model", "gemini-2.5-pro")
	c := u.watches(id)
	c.completes("read: " + outside)
	wantIn(t, lastRequest(model).Path, "gemini-2.5-pro")
	items := u.storedTurns(id)[0].Items
	if wantIn(t, items[0].Text, "a\n\n**Second**"); items[1].Action != agent.Reading || items[1].Subject != outside || !strings.Contains(items[1].Text, "not in workspace") {
		t.Errorf("the refused call is %+v", items[1])
	}
	if asked := c.decides(`call: run_shell_command|{"command":"make","dir_path":"."}`, control.Deny, ""); asked.Question.Rule != "" || !strings.Contains(asked.Text, "[in .]") {
		t.Errorf("asked %q, %+v", asked.Text, asked.Question)
	}
}

func TestAModeThatAsksLessNeedsFullAccess(t *testing.T) {
	t.Parallel()
	u, _ := realGemini.install(t, byOrder)
	id := realGemini.inProject(u, "--trust")
	u.fails(2, "needs the access level full", "set", id, "--mode", "yolo")
	u.does("set", id, "--access", "full", "--mode", "autoEdit")
	u.does("set", id, "--access", "ask")
	u.home.Write("project/file", "old\n")
	c := u.watches(id)
	c.decides("edit: file|old|new", control.Deny, "")
	c.wantText("needs the access level")
}

func TestGeminisPlanIsShownAndEndsPlanMode(t *testing.T) {
	t.Parallel()
	u, _ := realGemini.install(t, func(request testkit.Request, reply *testkit.Reply) {
		switch len(request.Results) {
		case 0:
			reply.Call("write_file", `{"file_path":"plan.md","content":"# The plan\n\n1. Begin.\n"}`)
		case 1:
			reply.Call("exit_plan_mode", `{"plan_filename":"plan.md"}`)
		default:
			reply.Answer("Begun.")
		}
	})
	id := realGemini.inProject(u, "--mode", "plan")
	c := u.watches(id)
	c.send(prompt("plan it"))
	c.send(answer(c.next(control.Asked), control.Allow, ""))
	wantPlanAgreed(c, u, id)
}

// wantPlanAgreed wants the next question to be about a plan, and agreeing to it to end the mode.
func wantPlanAgreed(c *child, u user, id string) {
	asked := c.next(control.Asked)
	c.send(answer(asked, control.Allow, ""))
	c.ends(control.Completed)
	var answers string
	for _, it := range u.storedTurns(id)[0].Items {
		if it.Kind == store.Answer {
			answers += it.Text
		}
	}
	wantIn(c.t, answers, "# The plan\n\n1. Begin.")
	if stored, err := u.store().Get(id); err != nil || stored.Mode != "" || asked.Question.Form != "plan" {
		c.t.Errorf("asked %+v; the mode is then %q, %v", asked.Question, stored.Mode, err)
	}
}

func TestGeminisSubAgentsRunUnderFullAccess(t *testing.T) {
	t.Parallel()
	u, _ := realGemini.install(t, func(request testkit.Request, reply *testkit.Reply) {
		switch isSubAgent := strings.Contains(strings.Join(request.Tools, " "), "complete_task"); {
		case isSubAgent && !request.AfterTool:
			reply.Run("touch made")
		case isSubAgent:
			reply.Call("complete_task", `{"result":{"response":"It is made."}}`)
		default:
			byOrder(request, reply)
		}
	})
	id := realGemini.inProject(u, "--trust")
	for _, level := range []string{"ask", "full"} {
		u.does("set", id, "--access", level)
		u.does("send", id, `call: invoke_agent|{"agent_name":"generalist","prompt":"Make it"}`)
		if testkit.Exists(u.home.Dir+"/project/made") != (level == "full") {
			t.Errorf("under %s:\n%s", level, u.does("export", id))
		}
	}
	if call := u.storedTurns(id)[0].Items[0]; call.Action != agent.Delegating || !strings.Contains(call.Text, "denied by policy") {
		t.Errorf("the refused sub-agent is %+v", call)
	}
}

func TestGeminiKeepsItsOwnDenials(t *testing.T) {
	t.Parallel()
	u, model := realGemini.install(t, byOrder)
	u.home.Write(".gemini/policies/mine.toml", `rule = [
		{toolName = ["read_file", "replace"], argsPattern = "secret", decision = "deny", priority = 100},
		{toolName = "run_shell_command", argsPattern = ".", decision = "deny", priority = 100},
		{toolName = "run_shell_command", commandPrefix = "touch", decision = "allow", priority = 200},
	]`)
	u.home.Write("project/secret", "HIDDEN\n")
	c := u.watches(realGemini.inProject(u, "--access", "edit"))
	for _, order := range []string{"read: secret", "edit: secret|HID|x", "run: rm secret"} {
		c.completes(order)
	}
	if wantIn(t, lastRequest(model).Body, "!HIDDEN"); u.home.Read("project/secret") != "HIDDEN\n" {
		t.Error("the file was changed")
	}
	c.decides("run: touch made", control.Deny, "")
}

func TestGeminiDoesNothingBeforeItHasHeardAReason(t *testing.T) {
	t.Parallel()
	u, model := realGemini.install(t, func(request testkit.Request, reply *testkit.Reply) {
		if len(request.Results) == 1 && request.Prompt() == "run: make" {
			reply.EditFile("file", "old", "new")
		} else {
			byOrder(request, reply)
		}
	})
	u.home.Write("project/file", "old\n")
	id := realGemini.inProject(u, "--access", "edit")
	c := u.watches(id)
	c.decides("run: make", control.Deny, "change nothing")
	if wantIn(t, lastRequest(model).Prompt(), "change nothing"); u.home.Read("project/file") != "old\n" {
		t.Error("the file was changed")
	}
	c.decides("run: echo $(date) >made", control.Allow, "")
	if call := u.storedTurns(id)[1].Items[0]; call.Result != store.Error {
		t.Errorf("the command that Gemini CLI blocked is %+v", call)
	}
	u.fails(1, "may only read", "send", realGemini.inProject(u, "--access", "read"), "/init")
}

func TestAGeminiThatLacksOurFlagsStillStarts(t *testing.T) {
	t.Parallel()
	u, _ := realGemini.install(t, byPrompt)
	u.home.Write("bin/older", "#!/bin/sh\n[ $# = 0 ] && exec gemini --acp")
	u.home.Write(testkit.SettingsFile, "[agents.mine]\ncommand = 'older'")
	id := u.does("new", "--agent", "mine")
	u.does("send", id, "one")
	wantIn(t, u.does("export", id), "Take care", "echo of one")
}
