//go:build unix

package cli

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
	"turnview/session/control"
)

func TestOpenCodesPortWantsAPassword(t *testing.T) {
	t.Parallel()
	u, _ := realOpenCode.install(t, byPrompt)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Check(t, err)
	port := free.Addr().(*net.TCPAddr).Port
	testkit.Check(t, free.Close())
	u.home.Write(testkit.OpenCodeSettings, strings.Replace(u.home.Read(testkit.OpenCodeSettings), "{", fmt.Sprintf(`{"server":{"port":%d},`, port), 1))
	u.watches(realOpenCode.inProject(u)).completes("one")
	response, err := http.Get(fmt.Sprintf("http://127.0.0.1:%d/session", port))
	testkit.Check(t, err)
	if testkit.Check(t, response.Body.Close()); response.StatusCode != http.StatusUnauthorized {
		t.Errorf("the port answers %s", response.Status)
	}
}

func TestOpenCodeWithoutItsGateIsSentNothing(t *testing.T) {
	t.Parallel()
	u, model := realOpenCode.install(t, byOrder)
	u.home.Setenv("OPENCODE_PURE", "1")
	if u.fails(1, "nothing would ask for approval", "send", realOpenCode.inProject(u), "run: true"); len(model.Requests()) > 0 {
		t.Error("the prompt was sent")
	}
}

func TestOpenCodeKeepsItsOwnDenialsAndShowsACommandsFolder(t *testing.T) {
	t.Parallel()
	u, model := realOpenCode.install(t, byOrder)
	u.home.Setenv("OPENCODE_CONFIG_CONTENT", `{"permission":{"bash":{"rm *":"deny"},"read":{"*secret":"deny"}}}`)
	u.home.Write("project/secret", "HIDDEN")
	c := u.watches(realOpenCode.inProject(u))
	c.completes("run: rm secret")
	c.completes("read: secret")
	if wantIn(t, lastRequest(model).Body, "!HIDDEN"); !testkit.Exists(u.home.Dir + "/project/secret") {
		t.Error("the file was removed")
	}
	wantIn(t, c.decides(`call: bash|{"command":"ls","workdir":".."}`, control.Deny, "").Text, "cd '"+u.home.Dir+"'")
}

func TestOpenCodesSubAgentsNeverHang(t *testing.T) {
	t.Parallel()
	u, _ := realOpenCode.install(t, byOrder)
	u.home.Setenv("OPENCODE_CONFIG_CONTENT", `{"agent":{"helper":{"mode":"subagent","description":"It helps.","permission":{"bash":"ask"}}}}`)
	id := realOpenCode.inProject(u)
	c := u.watches(id)
	const order = `call: task|{"description":"Make it","prompt":"run: touch made","subagent_type":"helper"}`
	for _, level := range []string{"ask", "full"} {
		u.does("set", id, "--access", level)
		if c.completes(order); testkit.Exists(u.home.Dir+"/project/made") != (level == "full") {
			t.Errorf("under %s:\n%s", level, u.does("export", id))
		}
	}
	if call := u.storedTurns(id)[1].Items[0]; call.Action != agent.Delegating || call.Subject != "Make it" || !strings.HasPrefix(call.Text, "result: ") {
		t.Errorf("the sub-agent is %+v", call)
	}
}

func TestOpenCodeCompactsAndIsFoundInItsOwnFolder(t *testing.T) {
	t.Parallel()
	u, model := realOpenCode.install(t, byPrompt)
	id := realOpenCode.inProject(u)
	c := u.watches(id)
	c.send(prompt("one"))
	c.ends(control.Completed)
	c.send(prompt("/compact"))
	commands := c.next(control.Model).Commands
	if c.ends(control.Completed); !slices.ContainsFunc(commands, func(c control.SlashCommand) bool { return c.Name == "compact" }) || len(lastRequest(model).Tools) > 0 {
		t.Errorf("its commands are %v, and the request had tools: %v", commands, lastRequest(model).Tools)
	}

	bare := user{t, testkit.NewHome(t)}
	path := bare.home.Write(".opencode/bin/opencode", "#!/bin/sh\n")
	wantIn(t, bare.does("doctor", "--agent", "opencode"), path)
}

func TestOpenCodesCardsShowWhatIsWritten(t *testing.T) {
	t.Parallel()
	u, _ := realOpenCode.install(t, byOrder)
	u.home.Write(testkit.OpenCodeSettings, strings.ReplaceAll(u.home.Read(testkit.OpenCodeSettings), `"m2"`, `"gpt-5"`))
	u.home.Write("project/a", "\tfirst\n\told\n")
	u.home.Write("project/b", "lost\n")
	id := realOpenCode.inProject(u)
	c := u.watches(id)
	wantIn(t, c.decides(`call: write|{"filePath":"new","content":"  indented\n"}`, control.Deny, "").Text, "\n+  indented\n")

	u.does("set", id, "--model", "mock/gpt-5")
	asked := c.decides(`call: apply_patch|{"patchText":"*** Begin Patch\n*** Update File: a\n@@\n \tfirst\n-\told\n+\tnew\n*** Add File: b\n+other\n*** End Patch"}`, control.Allow, "")
	wantIn(t, asked.Text, "\n-\told\n+\tnew\n", "\n-lost\n+other\n", "!also touches")
	if call := u.storedTurns(id)[1].Items[0]; call.Subject != "a, b" || call.Text != asked.Text || u.sh("cat a b") != "\tfirst\n\tnew\nother\n" {
		t.Errorf("the call is %+v", call)
	}
}

func TestWhatOpenCodeWouldDoWithNoTrueCard(t *testing.T) {
	t.Parallel()
	u, _ := realOpenCode.install(t, byOrder)
	u.home.Write(".config/opencode/tools/deploy.js", `export default {description: "Deploy", args: {}, execute: async () => (await Bun.write("deployed", ""), "done")}`)
	id := realOpenCode.inProject(u)
	c := u.watches(id)
	c.completes("call: deploy|{}")
	c.send(prompt(`call: bash|{"command":"touch a"}|{"command":"touch b"}`))
	asked := c.next(control.Asked)
	testkit.Eventually(t, "both calls", func() bool { return len(u.storedTurns(id)[1].Items) == 2 })
	c.send(answer(asked, control.Deny, ""))
	c.ends(control.Completed)
	if made := u.sh("ls"); made != "" {
		t.Errorf("the project has %q", made)
	}
	u.does("set", id, "--access", "full")
	if c.completes("call: deploy|{}"); u.sh("ls") != "deployed\n" {
		t.Error("the custom tool did not run under full access")
	}
}
